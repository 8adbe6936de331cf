//! An instance's `createOptions`: text, most of which holds JSON.

use podwright_document::view::Text;
use podwright_document::{Node, closest, view_type};

use super::report::Report;
use crate::shape::Shape;

pub(super) const CONTAINER: &str = "DELEGATE_CONTAINER";
pub(super) const SIDECARS: &str = "DELEGATE_SIDECARS";
pub(super) const INIT_CONTAINERS: &str = "DELEGATE_INIT_CONTAINERS";
pub(super) const RUNTIME_MANAGER: &str = "DELEGATE_RUNTIME_MANAGER";
pub(super) const INIT_ENV: &str = "DELEGATE_INIT_ENV";
pub(super) const DECRYPT: &str = "DELEGATE_DECRYPT";
pub(super) const ENCRYPT: &str = "DELEGATE_ENCRYPT";
pub(super) const VOLUMES: &str = "DELEGATE_VOLUMES";
pub(super) const MOUNTS: &str = "DELEGATE_VOLUME_MOUNTS";
pub(super) const AGENT_MOUNTS: &str = "DELEGATE_AGENT_VOLUME_MOUNTS";
pub(super) const INIT_MOUNTS: &str = "DELEGATE_INIT_VOLUME_MOUNTS";
pub(super) const HOST_ALIASES: &str = "DELEGATE_HOST_ALIASES";
pub(super) const TOLERATIONS: &str = "DELEGATE_TOLERATIONS";
pub(super) const AFFINITY: &str = "DELEGATE_AFFINITY";
pub(super) const NODE_AFFINITY: &str = "DELEGATE_NODE_AFFINITY";
pub(super) const NODE_AFFINITY_POLICY: &str = "DELEGATE_NODE_AFFINITY_POLICY";
pub(super) const SECCOMP_PROFILE: &str = "DELEGATE_POD_SECCOMP_PROFILE";
pub(super) const ANNOTATIONS: &str = "DELEGATE_POD_ANNOTATIONS";
pub(super) const INIT_LABELS: &str = "DELEGATE_POD_INIT_LABELS";
pub(super) const POD_LABELS: &str = "DELEGATE_POD_LABELS";
pub(super) const OWNER: &str = "resource.owner";
pub(super) const POOL_ID: &str = "AFFINITY_POOL_ID";

/// The options that change a new pod.
pub(super) const SHAPING: [&str; 20] = [
    CONTAINER,
    SIDECARS,
    INIT_CONTAINERS,
    RUNTIME_MANAGER,
    INIT_ENV,
    DECRYPT,
    ENCRYPT,
    VOLUMES,
    MOUNTS,
    AGENT_MOUNTS,
    INIT_MOUNTS,
    HOST_ALIASES,
    TOLERATIONS,
    AFFINITY,
    NODE_AFFINITY,
    NODE_AFFINITY_POLICY,
    SECCOMP_PROFILE,
    ANNOTATIONS,
    INIT_LABELS,
    OWNER,
];

/// The options of the platform's other components.
const FOREIGN: [&str; 10] = [
    "DELEGATE_BOOTSTRAP",
    "DELEGATE_CONTAINER_ID",
    "DELEGATE_DIRECTORY_INFO",
    "DELEGATE_DIRECTORY_QUOTA",
    "DELEGATE_DOWNLOAD",
    "DELEGATE_ENV_VAR",
    "DELEGATE_LAYER_DOWNLOAD",
    "DELEGATE_MOUNT",
    "DELEGATE_SHARED_DIRECTORY",
    "DELEGATE_SHARED_DIRECTORY_TTL",
];

view_type!(pub(super) CreateOptions: "An instance's `createOptions`.");

impl<'a> CreateOptions<'a> {
    pub(super) fn text(self, option: &'a str) -> Text<'a> {
        self.0.get(option)
    }

    /// The JSON of an option that is set.
    pub(super) fn json(self, option: &'a str, shape: Shape, report: &mut Report) -> Option<Node> {
        report.json(self.text(option), shape)
    }

    /// Warns of `DELEGATE_` options that nothing reads, and of any other that looks like a slip.
    pub(super) fn report_unknown(self, report: &mut Report) {
        let known = || SHAPING.into_iter().chain([POD_LABELS, POOL_ID]).chain(FOREIGN);
        for (entry, _) in self.0.entries().filter(|(entry, _)| known().all(|name| entry.key != name)) {
            let meant = closest(&entry.key, known());
            if meant.is_some() || entry.key.starts_with("DELEGATE_") {
                report.unknown("option", entry, meant);
            }
        }
    }
}

/// Whether `key` is, or is a slip for, an option with variables to decrypt or another component's credentials.
pub(super) fn may_hold_secret(key: &str) -> bool {
    FOREIGN.contains(&key)
        || key.to_uppercase().contains("CRYPT")
        || closest(key, [DECRYPT, ENCRYPT]).is_some()
}
