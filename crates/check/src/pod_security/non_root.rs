//! Every container must refuse to start as root, by its own setting or the pod's.

use podwright_document::view::View;

use super::{Audit, Check, Level};

pub(super) const CHECK: Check =
    Check { name: "running as non-root", level: Level::Restricted, since: 0, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    if audit.trusts_user_namespace() {
        return;
    }
    for flag in audit.contexts().map(|context| context.run_as_non_root()).filter(|flag| flag.is_false()) {
        audit.forbid(flag, "`runAsNonRoot: false`").help("set it to `true`");
    }
    let inherited = audit.spec.security_context().run_as_non_root();
    for flag in audit.container_contexts().map(|context| context.run_as_non_root()) {
        if !flag.is_set() && !inherited.is_set() {
            audit
                .require(flag, "`runAsNonRoot: true`")
                .given(inherited)
                .help("set `securityContext.runAsNonRoot: true` on the pod");
        }
    }
}
