//! Telling a manifest, however broken, from other YAML and JSON.

use podwright_check::schema::{Kind, group_of, is_built_in_group};
use podwright_document::{Node, closest};

/// Whether this was meant as a Kubernetes object.
pub(crate) fn is_manifest(root: &Node) -> bool {
    let text = |key| root.get(key).and_then(Node::as_str);
    let has = |key: &str| root.entries().iter().any(|entry| entry.key.eq_ignore_ascii_case(key));
    match (text("apiVersion"), text("kind"), root.as_str()) {
        (Some(api_version), Some(kind), _) => is_kubernetes(api_version, kind),
        (.., Some(text)) => mentions_manifest(text),
        (api_version, kind, None) => {
            let signs = ["apiVersion", "kind", "metadata", "spec"].map(has);
            let is_named = root.get("metadata").is_some_and(|metadata| metadata.get("name").is_some());
            matches!(signs, [true, true, ..] | [true, _, true, _] | [_, true, true, _])
                || has("spec") && (is_named || api_version.or(kind).is_some())
                || root.items().iter().any(is_manifest)
        }
    }
}

/// The same, for text that has no tree.
pub(crate) fn mentions_manifest(text: &str) -> bool {
    // UTF-16 without a byte order mark has a zero byte beside each letter.
    let text = text.replace('\0', "");
    ["apiVersion", "kind", "metadata"].iter().filter(|key| text.contains(*key)).count() >= 2
}

/// Whether kustomize uses this object itself, and leaves it out of its result.
pub(crate) fn is_only_for_kustomize(object: &Node) -> bool {
    let annotation = || object.get("metadata")?.get("annotations")?.get("config.kubernetes.io/local-config");
    object.get("apiVersion").and_then(Node::as_str) == Some("builtin")
        || annotation().is_some_and(|value| value.as_str() != Some("false"))
}

/// Other tools borrow `apiVersion` and `kind`, with values that no cluster could serve.
fn is_kubernetes(api_version: &str, kind: &str) -> bool {
    let (group, kinds) = (group_of(api_version), Kind::all());
    let is_kubeconfig = (api_version, kind) == ("v1", "Config");
    let is_servable =
        || api_version == "v1" || group.contains('.') || !group.is_empty() && is_built_in_group(group);
    !is_kubeconfig && (is_servable() || closest(kind, kinds.iter().map(|own| own.name)).is_some())
}
