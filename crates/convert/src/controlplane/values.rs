//! Taking values from the input.
//!
//! Whatever is read through a view counts as carried over, and the rest is reported as lost. So code that
//! only looks at a value, and may not use it, goes through [`glance`].

use std::hash::Hash;

use foldhash::HashSet;
use podwright_document::view::{Dict, Int, List, Text, View};
use podwright_document::{Entry, Map, Node};

/// The same place, to be read without counting as carried over.
pub(super) fn glance<'a, V: View<'a>>(view: V) -> V {
    view.field().peek().map_or(view, V::of)
}

/// Counts all of a field as carried over, because the output says the same in another way.
pub(super) fn cover<'a>(view: impl View<'a>) {
    view.node();
}

/// A value of the output that a breach of a limit will blame on `cause`.
pub(super) fn caused_by<'a>(cause: impl View<'a>, value: impl Into<Node>) -> Node {
    value.into().at(cause.origin())
}

/// The text, which is empty where the input has null.
pub(super) fn text(view: Text<'_>) -> Node {
    caused_by(view, view.as_str())
}

/// The number, if there is one.
pub(super) fn int(view: Int<'_>) -> Option<Node> {
    Some(caused_by(view, view.get()?))
}

/// The list, if there is one.
pub(super) fn texts<'a>(list: List<'a, Text<'a>>) -> Option<Node> {
    Some(list.present()?.iter().map(text).collect())
}

/// Labels as tags, if there are any.
pub(super) fn tags<'a>(labels: Dict<'a, Text<'a>>) -> Option<Map> {
    Some(labels.present()?.iter().map(|(key, value)| Entry::new(key, text(value))).collect())
}

/// The items in order, without those whose key comes again later.
pub(super) fn last_of_each<K: Hash + Eq, T>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut kept = first_of_each(items.into_iter().rev(), key);
    kept.reverse();
    kept
}

/// The items in order, without those whose key came before.
pub(super) fn first_of_each<K: Hash + Eq, T>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut seen = HashSet::default();
    items.into_iter().filter(|item| seen.insert(key(item))).collect()
}
