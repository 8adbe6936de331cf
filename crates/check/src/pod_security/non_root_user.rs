//! Neither the pod nor a container may ask for user 0.

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "non-root user", level: Level::Restricted, since: 23, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    if audit.trusts_user_namespace() {
        return;
    }
    for user in audit.contexts().map(|context| context.run_as_user()).filter(|user| user.get() == Some(0)) {
        audit.forbid(user, "`runAsUser: 0`").help("choose another user, or leave it to the image");
    }
}
