//! Merging lists: item by item where the API gives them a merge key, and otherwise whole.

use foldhash::{HashMap, HashSet};
use podwright_document::view::{Field, View};
use podwright_document::{Findings, Node};

use super::directives::{self, PATCH, Patch};
use super::maps::Change;
use super::order::{self, Item};
use super::rules::{MERGE_DIRECTIVE, MERGE_KEY};
use crate::slot::Slot;
use crate::text::scalar_text;

pub(super) fn merge(base: &mut Node, change: Change<'_>, slot: Slot, findings: &mut Findings) {
    let (markers, written): (Vec<_>, Vec<_>) =
        change.value.into_iter().flat_map(Field::items).partition(|&item| is_replace_marker(item));
    if let Some(overlay) = change.value
        && (!markers.is_empty() || !slot.is_merged_list() || base.as_list().is_none())
    {
        *base = copy(&written, slot, findings).at(overlay.origin());
        apply_items(base, &[], change, slot, findings);
    } else {
        apply_items(base, &written, change, slot, findings);
    }
}

/// `- $patch: replace`, on its own, makes the other items replace the base's.
fn is_replace_marker(item: Field<'_>) -> bool {
    item.entries().len() == 1 && item.child(PATCH).node().and_then(Node::as_str) == Some("replace")
}

/// The overlay's items as a list of their own, without directives.
fn copy(written: &[Field<'_>], list: Slot, findings: &mut Findings) -> Node {
    let mut items = Vec::with_capacity(written.len());
    for &item in written {
        let directive = item.child(PATCH);
        if directive.node().and_then(Node::as_str) != Some("delete") {
            Change::to(item).apply(items.push_mut(Node::default().at(item.origin())), list.item(), findings);
        } else if list.is_merged_list() {
            directives::warn_nothing_to_delete(directive, findings);
        } else {
            findings
                .error(MERGE_DIRECTIVE, directive, "this list is replaced whole, so no item can be deleted")
                .help("write out the items that should stay");
        }
    }
    items.into()
}

fn apply_items(
    base: &mut Node,
    written: &[Field<'_>],
    change: Change<'_>,
    slot: Slot,
    findings: &mut Findings,
) {
    let Some(nodes) = base.as_list_mut() else { return };
    if written.is_empty() && change.order.is_none() && change.deletions.is_none() {
        return;
    }
    let keys = Keys::new(slot.merge_key(), nodes, written);
    let mut doomed: HashMap<Key, Field<'_>> = HashMap::default();
    let mut updates = Vec::with_capacity(written.len());
    for &item in written {
        let Some(key) = keys.require(item, findings) else { continue };
        if item.child(PATCH).exists() && Patch::of(item, findings) == Patch::Delete {
            doomed.insert(key, item);
        } else {
            updates.push((key, item));
        }
    }
    let deletions = change.deletions.into_iter().flat_map(Field::items);
    doomed.extend(deletions.filter_map(|item| Some((keys.require(item, findings)?, item))));

    let mut list = Keyed::new(std::mem::take(nodes), &keys, &doomed, findings);
    for (rank, (key, overlay)) in updates.into_iter().enumerate() {
        if let Some(item) = list.find_or_add(key) {
            item.rank.get_or_insert(rank);
            Change::to(overlay).apply(&mut item.node, slot.item(), findings);
        }
    }
    if let Some(order) = change.order {
        list.rank_by(order, &keys, findings);
    }
    *nodes = order::arrange(list.items);
}

/// The items of a list, which can be found by key.
struct Keyed {
    items: Vec<Item>,
    indices: HashMap<Key, usize>,
}

impl Keyed {
    fn new(base: Vec<Node>, keys: &Keys, doomed: &HashMap<Key, Field<'_>>, findings: &mut Findings) -> Self {
        let mut list = Self { items: Vec::with_capacity(base.len()), indices: HashMap::default() };
        let mut deleted = HashSet::default();
        for node in base {
            match keys.of(&node) {
                Some(key) if doomed.contains_key(&key) => _ = deleted.insert(key),
                // A list of scalars merges as a set.
                Some(key) if node.is_scalar() && list.indices.contains_key(&key) => {}
                key => {
                    let index = list.items.len();
                    if let Some(key) = key {
                        list.indices.entry(key).or_insert(index);
                    }
                    list.items.push(Item { node, position: Some(index), rank: None });
                }
            }
        }
        for (_, &item) in doomed.iter().filter(|(key, _)| !deleted.contains(key)) {
            directives::warn_nothing_to_delete(item, findings);
        }
        list
    }

    fn find_or_add(&mut self, key: Key) -> Option<&mut Item> {
        let index = *self.indices.entry(key).or_insert_with(|| {
            self.items.push(Item::default());
            self.items.len() - 1
        });
        self.items.get_mut(index)
    }

    /// Follows `$setElementOrder`. What the overlay sets without listing it comes last.
    fn rank_by(&mut self, order: Field<'_>, keys: &Keys, findings: &mut Findings) {
        for rank in self.items.iter_mut().filter_map(|item| item.rank.as_mut()) {
            *rank += order.items().len();
        }
        for (rank, named) in order.items().enumerate().rev() {
            let index = keys.require(named, findings).and_then(|key| self.indices.get(&key));
            if let Some(item) = index.and_then(|&index| self.items.get_mut(index)) {
                item.rank = Some(rank);
            }
        }
    }
}

/// What tells an item from the others in its list.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    value: String,
    /// Empty unless the list has this port under several protocols.
    protocol: String,
}

/// How to get the [`Key`] of an item of one list.
struct Keys {
    /// `None` for a list of scalars.
    field: Option<&'static str>,
    /// Ports that one side lists for both TCP and UDP, say. By its number alone one would overwrite the other.
    shared_ports: HashSet<String>,
}

impl Keys {
    fn new(field: Option<&'static str>, base: &[Node], overlay: &[Field<'_>]) -> Self {
        let in_base = base.iter().map(|item| (true, item));
        let in_overlay = overlay.iter().filter_map(|item| Some((false, item.peek()?)));
        let mut protocols = HashMap::default();
        let mut shared_ports = HashSet::default();
        for (side, item) in in_base.chain(in_overlay) {
            let Some(port) = field.and_then(|field| item.get(field)?.as_int()) else { continue };
            if *protocols.entry((side, port)).or_insert(protocol(item)) != protocol(item) {
                shared_ports.insert(port.to_string());
            }
        }
        Self { field, shared_ports }
    }

    fn of(&self, item: &Node) -> Option<Key> {
        // A key of the wrong type still finds its item, and the check of the result then says what is wrong.
        let value = scalar_text(self.field.map_or(Some(item), |field| item.get(field))?)?.into_owned();
        let protocol = if self.shared_ports.contains(&value) { protocol(item) } else { "" };
        Some(Key { value, protocol: protocol.to_owned() })
    }

    fn require(&self, item: Field<'_>, findings: &mut Findings) -> Option<Key> {
        let key = item.peek().and_then(|node| self.of(node));
        match (&key, self.field) {
            (Some(_), _) => {}
            (None, Some(field)) => {
                let message = format!("this item needs `{field}`, which says what it merges into");
                findings.error(MERGE_KEY, item.child(field), message);
            }
            (None, None) => _ = findings.error(MERGE_KEY, item, format!("expected text, found {item}")),
        }
        key
    }
}

fn protocol(port: &Node) -> &str {
    port.get("protocol").and_then(Node::as_str).unwrap_or("TCP")
}
