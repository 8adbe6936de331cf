//! A pod may not share the node's network, processes or shared memory.

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "host namespaces", level: Level::Baseline, since: 0, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    for shared in [audit.spec.host_network(), audit.spec.host_pid(), audit.spec.host_ipc()] {
        audit.forbid_true(shared);
    }
}
