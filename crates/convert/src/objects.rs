//! Small pieces of the objects that importers make.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use podwright_document::view::{Text, View};
use podwright_document::{Entry, Node, Value, map};

/// Text that Kubernetes will not expand when it is put in `command`, `args` or a variable's `value`.
pub(crate) fn literal(text: &str) -> String {
    text.replace('$', "$$")
}

/// The value of a Secret's `data` entry.
pub(crate) fn secret_data(value: &str) -> String {
    BASE64_STANDARD.encode(value)
}

/// A copy of a field, which keeps its origin. It is null if the field is absent, so `map!` leaves it out.
pub(crate) fn copy<'a>(field: impl View<'a>) -> Node {
    field.node().cloned().unwrap_or_default()
}

/// A value that was worked out from `source`, where a finding about it will point.
pub(crate) fn derived<'a>(value: impl Into<Node>, source: impl View<'a>) -> Node {
    value.into().at(source.origin())
}

/// A copy of text, or null if it is absent or empty.
pub(crate) fn copy_text(text: Text<'_>) -> Node {
    text.non_empty().map(copy).unwrap_or_default()
}

/// An entry whose key is the text of `key`, where a finding about that key will point.
pub(crate) fn keyed(key: &Node, value: impl Into<Node>) -> Entry {
    Entry { key_origin: key.origin.clone(), ..Entry::new(key.as_str().unwrap_or_default(), value) }
}

/// An entry's key as a value.
pub(crate) fn key_of(entry: &Entry) -> Node {
    Node::from(entry.key.as_str()).at(&entry.key_origin)
}

/// Null in place of an empty list or map, so that `map!` leaves it out.
pub(crate) fn unless_empty(collection: impl Into<Node>) -> Node {
    let node = collection.into();
    if node.is_scalar() || node.children().next().is_some() { node } else { Node::default() }
}

/// The text of a scalar as it was typed: `1.10` and `on` stay what they are.
pub(crate) fn as_typed(node: &Node) -> Option<&str> {
    match &node.value {
        Value::Text(text) => Some(text),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => node.origin.spelling(),
        Value::Null | Value::List(_) | Value::Map(_) => None,
    }
}

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
const RBAC_VERSION: &str = "rbac.authorization.k8s.io/v1";

pub(crate) fn service_account(metadata: Node, mounts_token: Node) -> Node {
    map! {
        "apiVersion" => "v1",
        "kind" => "ServiceAccount",
        "metadata" => metadata,
        "automountServiceAccountToken" => mounts_token,
    }
}

/// `kind` is `Role` or `ClusterRole`.
pub(crate) fn role(kind: &str, metadata: Node, rules: Node) -> Node {
    map! { "apiVersion" => RBAC_VERSION, "kind" => kind, "metadata" => metadata, "rules" => rules }
}

/// Grants a role to one ServiceAccount.
pub(crate) fn binding(
    role_kind: &str,
    role: &Node,
    metadata: Node,
    account: &Node,
    namespace: &Node,
) -> Node {
    map! {
        "apiVersion" => RBAC_VERSION,
        "kind" => format!("{role_kind}Binding"),
        "metadata" => metadata,
        "roleRef" => map! { "apiGroup" => RBAC_GROUP, "kind" => role_kind, "name" => role },
        "subjects" => vec![map! { "kind" => "ServiceAccount", "name" => account, "namespace" => namespace }],
    }
}
