//! How a workload's replicas are replaced.

use podwright_check::api::IntOrString;
use podwright_document::view::{Int, Text, View};
use podwright_document::{Node, map};

use super::values::{caused_by, cover, glance, int};
use super::workload::Workload;

/// The `rolloutOptions`, if the workload says anything about them.
pub(super) fn convert(workload: &Workload<'_>) -> Option<Node> {
    let spec = workload.spec;
    let grace_period = int(workload.pod.termination_grace_period_seconds());
    let strategy = spec.child("strategy").present().unwrap_or(spec.child("updateStrategy"));
    let (policy, min_ready): (Text, Int) = (spec.get("podManagementPolicy"), spec.get("minReadySeconds"));
    if !strategy.is_set() && policy.is_empty() && min_ready.or(0) == 0 {
        return Some(map! { "terminationGracePeriodSeconds" => grace_period? });
    }

    let strategy_type: Text = strategy.get("type");
    // `OnDelete` has no equivalent.
    if glance(strategy_type) != "OnDelete" {
        cover(strategy_type);
    }
    let (unavailable, surge) = match workload.object.kind_name {
        _ if glance(strategy_type) == "Recreate" => (caused_by(strategy_type, "100%"), "0"),
        "Deployment" => ("25%".into(), "25%"),
        _ => ("1".into(), "25%"),
    };
    let rolling = strategy.child("rollingUpdate");
    Some(map! {
        "minReadySeconds" => min_ready.or(0),
        "maxUnavailableReplicas" => count(rolling.get("maxUnavailable")).unwrap_or(unavailable),
        "maxSurgeReplicas" => count(rolling.get("maxSurge")).unwrap_or(surge.into()),
        "scalingPolicy" => policy.or("OrderedReady"),
        "terminationGracePeriodSeconds" => grace_period,
    })
}

/// A number or a percentage, as text.
fn count(field: IntOrString<'_>) -> Option<Node> {
    let number = field.int().get().map(|number| number.to_string());
    Some(caused_by(field, number.or(field.text().get().map(str::to_owned))?))
}
