//! Every container must have a seccomp profile, its own or the pod's.

use podwright_document::view::View;

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "required seccomp", level: Level::Restricted, since: 19, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    let inherited = audit.spec.security_context().seccomp_profile();
    if audit.is_windows() || inherited.is_set() {
        return;
    }
    for profile in audit.container_contexts().map(|context| context.seccomp_profile()) {
        if !profile.is_set() {
            audit
                .require(profile, "a seccomp profile")
                .given(inherited)
                .help("set `securityContext.seccompProfile.type: RuntimeDefault` on the pod");
        }
    }
}
