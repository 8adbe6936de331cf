//! A container may not be privileged.

use super::{Audit, Check, Level};

pub(super) const CHECK: Check =
    Check { name: "privileged containers", level: Level::Baseline, since: 0, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    for context in audit.container_contexts() {
        audit.forbid_true(context.privileged());
    }
}
