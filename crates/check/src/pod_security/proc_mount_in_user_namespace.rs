//! `/proc` stays masked even in a user namespace.

use super::{Audit, Check, Level, proc_mount};

pub(super) const CHECK: Check =
    Check { name: "proc mount in a user namespace", level: Level::Restricted, since: 35, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    if audit.trusts_user_namespace() {
        proc_mount::forbid_unmasked(audit);
    }
}
