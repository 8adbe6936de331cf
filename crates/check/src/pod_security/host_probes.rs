//! Probes and hooks, which the node makes, may not be sent to another host.

use podwright_document::view::Text;

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "host probes", level: Level::Baseline, since: 34, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    for container in audit.spec.all_containers() {
        let probes = [container.liveness_probe(), container.readiness_probe(), container.startup_probe()]
            .map(|probe| [probe.http_get().host(), probe.tcp_socket().host()]);
        let hooks = [container.lifecycle().post_start(), container.lifecycle().pre_stop()]
            .map(|hook| [hook.http_get().host(), hook.tcp_socket().host()]);
        for host in probes.into_iter().chain(hooks).flatten().filter_map(Text::non_empty) {
            audit.forbid(host, "`host` in a probe or hook").help("leave it out, to use the pod's address");
        }
    }
}
