//! Kubernetes objects as Control Plane resources.
//!
//! [`export`] converts [`Manifests`], and reports at the input's own lines each field that was
//! left out and each result that the platform would refuse.
//!
//! ```
//! use podwright_check::Checker;
//! use podwright_convert::controlplane::{Checked, Manifests, Options, export};
//! use podwright_document::{parse_str, to_yaml};
//!
//! let text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {tax: low}, immutable: true}";
//! let checked = Checked::new(parse_str("shop.yaml", text).remove(0), &Checker::default());
//! let exported = export(&Manifests::from_iter([checked]), &Options::default());
//!
//! assert_eq!(to_yaml(&exported.resources[0]), "kind: secret\nname: shop\ntype: dictionary\ndata:\n  tax: low\n");
//! assert_eq!(exported.findings[0].field.to_string(), "immutable");
//! ```

mod checked;
mod container;
mod context;
mod domains;
mod env;
mod identities;
mod inputs;
mod job;
mod limits;
mod losses;
mod mounts;
mod options;
mod ports;
mod probes;
mod protocol;
mod rollout;
pub mod rules;
mod scaling;
mod secrets;
mod services;
mod values;
mod volume_sets;
mod workload;

use podwright_document::view::Reads;
use podwright_document::{Finding, Node, Step, has_errors};

pub use checked::{Checked, Manifests};
use context::Context;
use identities::Identities;
use inputs::{Inputs, Kind};
pub use options::{Gvc, GvcError, Options, WorkloadType};
pub use protocol::Protocol;
use scaling::Autoscalers;
use secrets::Secrets;
use services::Services;
use volume_sets::Claims;
use workload::{Surroundings, Workload};

/// The result of an [`export`].
#[derive(Clone, Debug)]
pub struct Exported {
    /// The resources in the order of their objects, then identities, then policies. None if there is an error.
    pub resources: Vec<Node>,
    /// The errors or, if there is none, the warnings, in reading order.
    pub findings: Vec<Finding>,
}

/// Converts the objects of `manifests`, which may refer to each other in any order.
pub fn export(manifests: &Manifests, options: &Options) -> Exported {
    let Manifests { objects, verdicts, strays } = manifests;
    let reads = Reads::default();
    let inputs = Inputs::new(objects, &reads);
    let workloads: Vec<_> = inputs.of(Kind::Workload).filter_map(Workload::new).collect();
    let mut cx = Context::new(&inputs, options);
    for (object, verdict) in inputs.all().iter().zip(verdicts) {
        cx.doubt(object, verdict);
    }
    let mut findings: Vec<_> = strays.iter().chain(verdicts.iter().flatten()).cloned().collect();

    inputs.check_names(&mut cx);
    volume_sets::check_names(&workloads, &mut cx);
    let mut resources = convert(&workloads, &mut cx);
    if !has_errors(&findings) {
        losses::report(objects, &reads, &mut cx);
        limits::report(&resources, objects, &mut cx);
    }
    findings.extend(cx.finish(objects).into_iter().map(from_own_object));

    if has_errors(&findings) {
        resources.clear();
        findings.retain(|finding| has_errors([finding]));
    }
    Finding::sort(&mut findings);
    Exported { resources, findings }
}

fn convert<'a>(workloads: &'a [Workload<'a>], cx: &mut Context<'a>) -> Vec<Node> {
    let inputs = cx.inputs;
    let mut around = Surroundings {
        secrets: Secrets::new(cx),
        services: Services::new(workloads, cx),
        autoscalers: Autoscalers::new(inputs),
        claims: Claims::default(),
        identities: Identities::default(),
    };

    if cx.is_over_limit() {
        return Vec::new();
    }

    // Each resource goes with the position of the object that it comes from.
    let mut placed = Vec::new();
    for workload in workloads {
        let resource = workload::convert(workload, &mut around, cx);
        let volume_sets = volume_sets::of_templates(workload, cx);
        placed.extend([resource].into_iter().chain(volume_sets).map(|node| (workload.object.position, node)));
    }
    for object in inputs.all() {
        let resource = match object.kind {
            Kind::Secret | Kind::ConfigMap => around.secrets.convert(object, cx),
            Kind::Claim => around.claims.convert(object, cx),
            _ => continue,
        };
        placed.push((object.position, resource));
    }
    placed.extend(domains::convert(&around.services, cx));
    placed.sort_by_key(|&(position, _)| position);

    placed.into_iter().map(|(_, resource)| resource).chain(around.identities.into_resources()).collect()
}

/// Findings are made about the list of all objects, but a path starts at its own.
fn from_own_object(mut finding: Finding) -> Finding {
    if matches!(finding.field.steps.first(), Some(Step::Index(_))) {
        finding.field.steps.remove(0);
    }
    finding
}
