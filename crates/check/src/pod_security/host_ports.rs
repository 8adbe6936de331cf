//! A container may not listen on a port of the node.

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "host ports", level: Level::Baseline, since: 0, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    let ports = audit.spec.all_containers().flat_map(|container| container.ports().iter());
    for port in ports.filter_map(|port| port.host_port().non_zero()) {
        audit.forbid(port, format_args!("the host port {port}")).help("reach the pod through a Service");
    }
}
