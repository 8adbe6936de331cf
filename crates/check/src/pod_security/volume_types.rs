//! A pod may reach storage only through the cluster's own objects and drivers.

use podwright_document::Quoted;
use podwright_document::view::View;

use super::{Audit, Check, Level};
use crate::Gate;

pub(super) const CHECK: Check = Check { name: "volume types", level: Level::Restricted, since: 0, run };

const ALLOWED: [&str; 8] = [
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

fn run(audit: &mut Audit<'_, '_, '_>) {
    for (_, source) in audit.spec.volumes().iter().flat_map(|volume| volume.field().entries()) {
        let passes = match source.key() {
            // The baseline standard reports host paths.
            "name" | "hostPath" => true,
            "image" => audit.cx.since(33) || !audit.cx.enabled(Gate::ImageVolume),
            key => ALLOWED.contains(&key),
        };
        if source.is_set() && !passes {
            audit
                .forbid(source, format_args!("a volume of type {}", Quoted(source.key())))
                .on_key()
                .help("mount it through a `persistentVolumeClaim`");
        }
    }
}
