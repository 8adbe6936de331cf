//! A container must drop every capability, and may add back only the one for low ports.

use super::{Audit, Check, Level, capabilities};

pub(super) const CHECK: Check =
    Check { name: "dropped capabilities", level: Level::Restricted, since: 22, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    if audit.is_windows() {
        return;
    }
    for set in audit.container_contexts().map(|context| context.capabilities()) {
        if !set.drop().iter().any(|dropped| dropped == "ALL") {
            audit
                .require(set.drop(), "each container to drop `ALL`")
                .help("set `securityContext.capabilities.drop: [ALL]`");
        }
        for added in
            set.add().iter().filter(|&added| capabilities::is_ordinary(added) && added != "NET_BIND_SERVICE")
        {
            audit.forbid(added, format_args!("adding {added}")).help("add nothing but `NET_BIND_SERVICE`");
        }
    }
}
