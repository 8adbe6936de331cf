//! The order of a merged list.

use foldhash::HashMap;
use podwright_document::Node;

/// An item of a merged list.
#[derive(Default)]
pub(super) struct Item {
    pub(super) node: Node,
    /// Its place in the base, unless it is new.
    pub(super) position: Option<usize>,
    /// Its place in the overlay, if that names it.
    pub(super) rank: Option<usize>,
}

/// Interleaves the items as kubectl does: those that the overlay names keep the overlay's order, and
/// each of the others goes ahead of the first named one that it preceded in the base.
///
/// That puts new items first. A variable is the exception: it expands `$(NAME)` only from those above
/// it, so it waits for them.
pub(super) fn arrange(items: Vec<Item>) -> Vec<Node> {
    let (mut named, others): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| item.rank.is_some());
    named.sort_by_key(|item| item.rank);
    let positions: HashMap<&str, usize> =
        others.iter().filter_map(|item| Some((item.node.get("name")?.as_str()?, item.position?))).collect();
    let follows: Vec<Option<usize>> = named
        .iter()
        .map(|item| references(&item.node).filter_map(|name| positions.get(name).copied()).max())
        .collect();

    let mut arranged = Vec::with_capacity(named.len() + others.len());
    let mut others = others.into_iter().peekable();
    for (item, follows) in named.into_iter().zip(follows) {
        while let Some(other) = others.next_if(|other| other.position <= item.position.max(follows)) {
            arranged.push(other.node);
        }
        arranged.push(item.node);
    }
    arranged.extend(others.map(|other| other.node));
    arranged
}

/// The names that a variable's value expands. `$$` is an escaped `$`.
fn references(variable: &Node) -> impl Iterator<Item = &str> {
    let value = variable.get("value").and_then(Node::as_str).unwrap_or_default();
    value.split("$$").flat_map(|run| run.split("$(").skip(1)).filter_map(|rest| Some(rest.split_once(')')?.0))
}
