//! A pod may set only the kernel parameters that cannot affect its neighbours.

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "sysctls", level: Level::Baseline, since: 0, run };

/// Each with the minor version that first allows it.
const SAFE: [(&str, u8); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.tcp_wmem", 32),
];

fn run(audit: &mut Audit<'_, '_, '_>) {
    for name in audit.spec.security_context().sysctls().iter().map(|sysctl| sysctl.name()) {
        let help = match SAFE.iter().find(|&&(safe, _)| name == safe) {
            Some(&(_, minor)) if audit.cx.since(minor) => continue,
            Some((_, minor)) => format!("it is allowed from Kubernetes 1.{minor}"),
            None => "remove it".to_owned(),
        };
        audit.forbid(name, format_args!("setting {name}")).help(help);
    }
}
