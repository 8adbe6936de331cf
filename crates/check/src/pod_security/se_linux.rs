//! SELinux options may name only a container type, and no user or role.

use podwright_document::one_of;
use podwright_document::view::{Text, View};

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "SELinux", level: Level::Baseline, since: 0, run };

const TYPES: [&str; 4] = ["container_t", "container_init_t", "container_kvm_t", "container_engine_t"];

fn run(audit: &mut Audit<'_, '_, '_>) {
    for options in audit.contexts().map(|context| context.se_linux_options()) {
        if let Some(name) = options.r#type().non_empty().filter(|name| !TYPES.contains(&name.as_str())) {
            audit.forbid(name, format_args!("the type {name}")).help(format!("use {}", one_of(TYPES)));
        }
        for name in [options.user(), options.role()].into_iter().filter_map(Text::non_empty) {
            audit.forbid(name, format_args!("setting `{}`", name.key())).help("remove it");
        }
    }
}
