//! System call filtering may not be turned off.

use podwright_document::view::View;

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "seccomp", level: Level::Baseline, since: 19, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    for profile in audit.contexts().filter_map(|context| context.seccomp_profile().r#type().present()) {
        if !matches!(profile.as_str(), "RuntimeDefault" | "Localhost") {
            audit
                .forbid(profile, format_args!("the profile type {profile}"))
                .help("use `RuntimeDefault` or `Localhost`");
        }
    }
}
