//! Every container must give up gaining privileges, as setuid programs do.

use super::{Audit, Check, Level};

pub(super) const CHECK: Check =
    Check { name: "privilege escalation", level: Level::Restricted, since: 8, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    if audit.is_windows() {
        return;
    }
    for flag in audit.container_contexts().map(|context| context.allow_privilege_escalation()) {
        if !flag.is_false() {
            audit
                .require(flag, "`allowPrivilegeEscalation: false`")
                .help("set it in each container's `securityContext`");
        }
    }
}
