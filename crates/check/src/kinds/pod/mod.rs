//! The one validator for a pod's spec, in a Pod or in any template.

mod annotations;
mod containers;
mod dns;
mod env;
mod files;
mod mounts;
mod pod_resources;
mod ports;
mod probes;
pub(crate) mod resources;
mod restarts;
pub(crate) mod scheduling;
mod security;
pub(crate) mod storage;
mod volumes;
mod windows;

use podwright_document::view::List;

use super::metadata;
use crate::api::core_v1::{Container, PersistentVolumeClaim, PodSpec, PodTemplateSpec};
use crate::api::meta_v1::ObjectMeta;
use crate::context::Context;
use crate::names::Name;
use crate::{Gate, rules};

/// A Pod, or a template for pods.
#[derive(Clone, Copy)]
pub(crate) struct Pod<'a> {
    metadata: ObjectMeta<'a>,
    spec: PodSpec<'a>,
    is_template: bool,
    /// A StatefulSet's claims, each of which becomes a volume.
    claims: Option<List<'a, PersistentVolumeClaim<'a>>>,
}

impl<'a> Pod<'a> {
    pub(crate) fn alone(pod: PodTemplateSpec<'a>) -> Self {
        Self { metadata: pod.metadata(), spec: pod.spec(), is_template: false, claims: None }
    }

    pub(crate) fn template(template: PodTemplateSpec<'a>) -> Self {
        Self { is_template: true, ..Self::alone(template) }
    }

    pub(crate) fn with_claims(self, claims: List<'a, PersistentVolumeClaim<'a>>) -> Self {
        Self { claims: Some(claims), ..self }
    }

    pub(crate) fn check(self, cx: &mut Context<'_>) {
        self.check_metadata(cx);
        self.check_spec(cx);
    }

    pub(crate) fn check_metadata(self, cx: &mut Context<'_>) {
        if self.is_template {
            metadata::labels(self.metadata.labels(), cx);
            metadata::annotations(self.metadata.annotations(), cx);
        }
        annotations::check(self, cx);
    }

    pub(crate) fn check_spec(self, cx: &mut Context<'_>) {
        let spec = self.spec;
        let volumes = volumes::check(self, cx);
        containers::check(self, &volumes, cx);
        pod_resources::check(self, cx);
        scheduling::check(self, cx);
        dns::check(self, cx);
        security::pod(spec, cx);
        windows::check(spec, cx);
        annotations::agree_with_fields(self, cx);

        cx.optional_choice(spec.restart_policy(), &restarts::POLICIES);
        cx.within(spec.active_deadline_seconds(), 1..=i32::MAX.into());
        let account = spec.service_account_name().non_empty().unwrap_or(spec.service_account());
        cx.optional_name(account, Name::Subdomain);
        cx.name(spec.runtime_class_name(), Name::Subdomain);
        for gate in spec.readiness_gates().iter() {
            cx.required_name(gate.condition_type(), Name::Qualified);
        }
        if let Some(responders) = cx.gated(Gate::EvictionRequestAPI, spec.eviction_responders()) {
            cx.at_most_items(responders, 10);
            cx.unique_texts("responder", responders.iter().map(|responder| responder.name()));
        }
        if !spec.ephemeral_containers().is_empty() {
            let message = "ephemeral containers can only be added to a running pod";
            cx.error(rules::CONFLICT, spec.ephemeral_containers(), message).help("use `kubectl debug`");
        }
    }

    /// Runs checks that the server makes on a Pod, but not on a template.
    fn once_created(self, cx: &mut Context<'_>, check: impl FnOnce(&mut Context<'_>)) {
        if self.is_template { cx.deferred(check) } else { check(cx) }
    }
}

/// The containers that a pod starts with.
fn declared(spec: PodSpec<'_>) -> impl Iterator<Item = Container<'_>> + Clone {
    spec.init_containers().iter().chain(spec.containers().iter())
}
