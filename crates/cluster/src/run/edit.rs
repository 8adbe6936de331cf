//! Changing a tree at a path of keys.

use podwright_document::{Map, Node, Value};

/// The node at `path`, if there is one.
pub(super) fn at<'a>(node: &'a mut Node, path: &[&str]) -> Option<&'a mut Node> {
    path.iter().try_fold(node, |node, key| node.get_mut(key))
}

/// The items of the list at `path`.
pub(super) fn items<'a>(node: &'a mut Node, path: &[&str]) -> impl Iterator<Item = &'a mut Node> + use<'a> {
    at(node, path).and_then(Node::as_list_mut).into_iter().flatten()
}

/// Sets `path`, making the maps on the way. A parent of another type stays, for the check to report.
pub(super) fn set(node: &mut Node, path: &[&str], value: impl Into<Node>) {
    if let Some(place) = make(node, path) {
        *place = value.into();
    }
}

/// Adds to the list at `path`, making it if need be.
pub(super) fn push(node: &mut Node, path: &[&str], item: Node) {
    match make(node, path).map(|place| &mut place.value) {
        Some(Value::List(items)) => items.push(item),
        Some(place @ Value::Null) => *place = Value::List(vec![item]),
        _ => {}
    }
}

/// Takes out the node at `path`.
pub(super) fn take(node: &mut Node, path: &[&str]) -> Option<Node> {
    let (key, parent) = path.split_last()?;
    Some(at(node, parent)?.as_map_mut()?.remove(key)?.node)
}

fn make<'a>(node: &'a mut Node, path: &[&str]) -> Option<&'a mut Node> {
    path.iter().try_fold(node, |node, key| {
        if node.is_null() {
            node.value = Value::Map(Map::default());
        }
        let map = node.as_map_mut()?;
        if map.get(key).is_none() {
            map.insert(key, Node::default());
        }
        map.get_mut(key)
    })
}
