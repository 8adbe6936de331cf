//! A container may add only the capabilities that runtimes grant anyway.

use podwright_document::view::Text;

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "capabilities", level: Level::Baseline, since: 0, run };

const ORDINARY: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

pub(super) fn is_ordinary(capability: Text<'_>) -> bool {
    ORDINARY.contains(&capability.as_str())
}

fn run(audit: &mut Audit<'_, '_, '_>) {
    let added = audit.container_contexts().flat_map(|context| context.capabilities().add().iter());
    for capability in added.filter(|&capability| !is_ordinary(capability)) {
        let usual = capability.as_str().to_uppercase();
        let help = match ORDINARY.iter().find(|&&name| name == usual.trim_start_matches("CAP_")) {
            Some(name) => format!("write `{name}`"),
            None => "remove it".to_owned(),
        };
        audit.forbid(capability, format_args!("adding {capability}")).help(help);
    }
}
