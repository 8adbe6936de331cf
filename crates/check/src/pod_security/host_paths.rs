//! A pod may not mount the node's files.

use podwright_document::view::View;

use super::{Audit, Check, Level};

pub(super) const CHECK: Check = Check { name: "host paths", level: Level::Baseline, since: 0, run };

fn run(audit: &mut Audit<'_, '_, '_>) {
    for source in audit.spec.volumes().iter().filter_map(|volume| volume.host_path().present()) {
        audit.forbid(source, "a `hostPath` volume").on_key().help("use `emptyDir` or a claim");
    }
}
