//! A Windows container may not run as a process of the node.

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "host process", level: Level::Baseline, since: 0, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    for context in audit.contexts() {
        audit.forbid_true(context.windows_options().host_process());
    }
}
