//! AppArmor may not be turned off, by the field or by the older annotation.

use podwright_document::view::View;

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "AppArmor", level: Level::Baseline, since: 0, run };

const ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";

fn run(audit: &mut Audit<'_, '_, '_>) {
    for profile in audit.contexts().filter_map(|context| context.app_armor_profile().r#type().present()) {
        if !matches!(profile.as_str(), "RuntimeDefault" | "Localhost") {
            audit
                .forbid(profile, format_args!("the profile type {profile}"))
                .help("use `RuntimeDefault` or `Localhost`");
        }
    }
    for (_, profile) in audit.metadata.annotations().iter().filter(|(key, _)| key.starts_with(ANNOTATION)) {
        if !matches!(profile.as_str(), "" | "runtime/default") && !profile.as_str().starts_with("localhost/")
        {
            audit
                .forbid(profile, format_args!("the profile {profile}"))
                .help("use `runtime/default` or `localhost/NAME`");
        }
    }
}
