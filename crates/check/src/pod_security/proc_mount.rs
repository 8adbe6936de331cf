//! `/proc` stays masked, unless the pod has a user namespace.

use super::{Audit, Check, Level};
use crate::Gate;

pub(super) const CHECK: Check = Check { name: "proc mount", level: Level::Baseline, since: 0, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    if !audit.trusts_user_namespace() {
        forbid_unmasked(audit);
    }
}

pub(super) fn forbid_unmasked(audit: &mut Audit<'_, '_, '_>) {
    for context in audit.container_contexts() {
        let mount = audit.cx.gated(Gate::ProcMountType, context.proc_mount());
        if let Some(mount) = mount.filter(|&mount| mount != "Default") {
            let host_users = audit.spec.host_users();
            audit.forbid(mount, format_args!("the mount type {mount}")).given(host_users).help("remove it");
        }
    }
}
