//! PriorityClass and RuntimeClass.

use podwright_document::one_of;

use crate::api::node_v1::RuntimeClass;
use crate::api::scheduling_v1::PriorityClass;
use crate::context::Context;
use crate::kinds::{metadata, pod};
use crate::names::Name;
use crate::rules;

const HIGHEST_USER_PRIORITY: i64 = 1_000_000_000;
const SYSTEM_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub(super) fn priority(class: PriorityClass<'_>, cx: &mut Context<'_>) {
    cx.choice(class.preemption_policy(), &["PreemptLowerPriority", "Never"]);
    let ((name, text), value) = (metadata::final_name(class.metadata()), class.value());
    match SYSTEM_PRIORITIES.into_iter().find(|&(system, _)| system == text) {
        Some((_, fixed)) if value.or(0) != fixed => {
            cx.error(rules::OUT_OF_RANGE, value, format!("the `value` of {name} must be {fixed}"));
        }
        Some(_) if class.global_default().is_true() => {
            cx.forbid(class.global_default(), "on one of Kubernetes' own classes");
        }
        Some(_) => {}
        None if text.starts_with("system-") => {
            let reserved = one_of(SYSTEM_PRIORITIES.map(|(system, _)| system));
            cx.error(rules::INVALID_NAME, name, format!("only {reserved} may start with `system-`"));
        }
        None if value.or(0) > HIGHEST_USER_PRIORITY => {
            let message = format!("`value` must be at most {HIGHEST_USER_PRIORITY}, not {value}");
            cx.error(rules::OUT_OF_RANGE, value, message).given(name);
        }
        None => {}
    }
}

pub(super) fn runtime(class: RuntimeClass<'_>, cx: &mut Context<'_>) {
    cx.required_name(class.handler(), Name::Label);
    pod::resources::overhead(class.overhead().pod_fixed(), cx);
    metadata::labels(class.scheduling().node_selector(), cx);
    let tolerations = class.scheduling().tolerations();
    pod::scheduling::tolerations(tolerations, cx);
    let identified = tolerations.iter().map(|item| {
        ([item.key(), item.operator(), item.value(), item.effect()].map(|text| text.as_str()), item)
    });
    cx.unique("toleration", identified);
}
