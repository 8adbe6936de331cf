//! What a check is given: the pod as admission sees it, and somewhere to report.

use std::fmt::Display;
use std::iter::once;

use podwright_document::Draft;
use podwright_document::view::{Flag, View};

use super::Check;
use crate::Gate;
use crate::api::Workload;
use crate::api::core_v1::{PodSpec, SecurityContext};
use crate::api::meta_v1::ObjectMeta;
use crate::context::Context;

/// One check's look at one pod.
pub(super) struct Audit<'a, 'r, 'c> {
    pub(super) metadata: ObjectMeta<'a>,
    pub(super) spec: PodSpec<'a>,
    pub(super) cx: &'r mut Context<'c>,
    check: &'r Check,
}

impl<'a, 'r, 'c> Audit<'a, 'r, 'c> {
    pub(super) fn new(check: &'r Check, workload: Workload<'a>, cx: &'r mut Context<'c>) -> Self {
        Self { metadata: workload.metadata(), spec: workload.spec(), cx, check }
    }

    /// The security context of each container.
    pub(super) fn container_contexts(&self) -> impl Iterator<Item = SecurityContext<'a>> + use<'a> {
        self.spec.all_containers().map(|container| container.security_context())
    }

    /// The pod's security context and each container's, for the fields that both types have.
    pub(super) fn contexts(&self) -> impl Iterator<Item = SecurityContext<'a>> + use<'a> {
        once(SecurityContext::new(self.spec.security_context().field())).chain(self.container_contexts())
    }

    /// Windows pods are excused from the settings that only Linux has.
    pub(super) fn is_windows(&self) -> bool {
        self.spec.os().name() == "windows"
    }

    /// Whether the pod's root is not the node's, and the standards make allowance for that.
    pub(super) fn trusts_user_namespace(&self) -> bool {
        let host_users = self.cx.gated(Gate::UserNamespacesSupport, self.spec.host_users());
        host_users.is_some_and(Flag::is_false)
            && (self.cx.since(35) || self.cx.enabled(Gate::UserNamespacesPodSecurityStandards))
    }

    /// Reports that the standard forbids `what`, which is at `field`.
    pub(super) fn forbid(&mut self, field: impl View<'a>, what: impl Display) -> &mut Draft {
        self.report(field, "forbids", &what)
    }

    /// Reports that the standard requires `what`, which belongs at `field`.
    pub(super) fn require(&mut self, field: impl View<'a>, what: impl Display) -> &mut Draft {
        self.report(field, "requires", &what)
    }

    /// Reports `flag` if it is on.
    pub(super) fn forbid_true(&mut self, flag: Flag<'a>) {
        if flag.is_true() {
            self.forbid(flag, format_args!("`{}: true`", flag.key())).help("remove it");
        }
    }

    fn report(&mut self, field: impl View<'a>, verb: &str, what: &dyn Display) -> &mut Draft {
        let Check { name, level, .. } = self.check;
        self.cx.error(level.rule(), field, format!("the {level} standard {verb} {what} ({name})"))
    }
}
