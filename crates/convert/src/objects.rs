//! Small pieces of the objects that importers make.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Entry, Map, Node, Value, map, plain_scalar};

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

/// Whether this is null, empty text or an empty list.
pub(crate) fn is_blank(node: &Node) -> bool {
    node.is_null() || node.as_str() == Some("") || node.as_list().is_some_and(<[_]>::is_empty)
}

/// The text of a scalar as it was typed: `1.10` and `on` stay what they are.
pub(crate) fn as_typed(node: &Node) -> Option<&str> {
    match &node.value {
        Value::Text(text) => Some(text),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => node.origin.spelling(),
        Value::Null | Value::List(_) | Value::Map(_) => None,
    }
}

/// A key as it was typed, if YAML made something else of it: `N` is `false`, and `010` is `8`.
pub(crate) fn changed_key(entry: &Entry) -> Option<&str> {
    let is_changed =
        |typed: &&str| *typed != entry.key && plain_scalar(typed).is_some_and(|it| it != Value::Null);
    entry.key_origin.spelling().filter(is_changed)
}

/// The fields of `from` that have these keys and are set.
pub(crate) fn picked(from: Field<'_>, keys: &[&str]) -> Node {
    renamed(from, &keys.iter().map(|&key| (key, key)).collect::<Vec<_>>())
}

/// Like [`picked`], with each field under the second key of its pair.
pub(crate) fn renamed(from: Field<'_>, keys: &[(&str, &str)]) -> Node {
    let entry = |&(old, new): &(&str, &str)| {
        let entry = from.node()?.as_map()?.entry(old).filter(|entry| !entry.node.is_null())?;
        Some(Entry { key: new.into(), ..entry.clone() })
    };
    derived(keys.iter().filter_map(entry).collect::<Map>(), from)
}

/// The entries of a map in the order of their keys.
pub(crate) fn sorted_entries(map: Field<'_>) -> Vec<(&Entry, Field<'_>)> {
    let mut entries: Vec<_> = map.entries().collect();
    entries.sort_unstable_by_key(|&(entry, _)| &entry.key);
    entries
}

/// A copy of a field with some changes.
pub(crate) fn edited(field: Field<'_>, edit: impl FnOnce(&mut Node)) -> Node {
    let mut node = copy(field);
    edit(&mut node);
    node
}

/// Takes a field out of a map, and returns its value unless that is null.
pub(crate) fn take(map: &mut Node, key: &str) -> Option<Node> {
    Some(map.as_map_mut()?.remove(key)?.node).filter(|node| !node.is_null())
}

/// Gives a field of a map another key.
pub(crate) fn rename(map: &mut Node, old: &str, new: &str) {
    let entries = map.as_map_mut().into_iter().flat_map(Map::entries_mut);
    entries.filter(|entry| entry.key == old).for_each(|entry| entry.key = new.into());
}

/// Sets a field of a map that is absent, null or an empty list, unless `value` is null too.
pub(crate) fn set_default(map: &mut Node, key: &str, value: impl Into<Node>) {
    let is_unset = |node: &Node| node.is_null() || node.as_list().is_some_and(<[_]>::is_empty);
    let value = value.into();
    if let Some(map) = map.as_map_mut().filter(|map| !value.is_null() && map.get(key).is_none_or(is_unset)) {
        map.insert(key, value);
    }
}

/// The items of the list at `key`, to change.
pub(crate) fn items_mut<'n>(map: &'n mut Node, key: &str) -> impl Iterator<Item = &'n mut Node> + use<'n> {
    map.get_mut(key).and_then(Node::as_list_mut).into_iter().flatten()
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
