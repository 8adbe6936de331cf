//! Adding the platform's parts to what the user wrote.

use std::mem::take;

use podwright_check::Checker;
use podwright_document::{Finding, Node, Value};

use crate::layout::{CONTAINER_LISTS, Layout, descend, name_of};
use crate::overlay::{NODE_AFFINITY, intersect};
use crate::profile::{DEFAULT, FIRST, Plan};
use crate::slot::Slot;
use crate::text::is_blank;

struct Injector<'a> {
    checker: &'a Checker,
    found: &'a mut Vec<Finding>,
}

/// Moves the parts of `plan` into `object`. A value that is already there stays: it is an override of a default, a
/// trusted overlay's, or has been refused.
pub(crate) fn inject(
    object: &mut Node,
    plan: &mut Plan<'_>,
    layout: Layout,
    checker: &Checker,
    found: &mut Vec<Finding>,
) {
    let mut injector = Injector { checker, found };
    if let Some(pod) = descend(object, layout.path) {
        if let Some(spec) = descend(pod, &["spec"]) {
            for list in CONTAINER_LISTS {
                for container in spec.get_mut(list).and_then(Node::as_list_mut).into_iter().flatten() {
                    let part = plan.injected.part_for(&plan.roles_of(list, name_of(container)));
                    injector.map(container, part.into_owned(), Slot::CONTAINER);
                }
            }
        }
        injector.map(pod, take(&mut plan.injected.pod), Slot::POD);
    }
    injector.map(object, take(&mut plan.injected.object), Slot::new(layout.schema()));

    move_to_front(object, &["apiVersion", "kind", "metadata"]);
    if let Some(metadata) = object.get_mut("metadata") {
        move_to_front(metadata, &["name", "generateName", "namespace"]);
    }
    if let Some(pod) = descend(object, layout.path).filter(|_| !layout.path.is_empty()) {
        move_to_front(pod, &["metadata"]);
    }
}

/// The part as Kubernetes reads it, without the marks that steer injection.
pub(crate) fn settled(mut part: Node) -> Node {
    settle(&mut part);
    part
}

fn settle(part: &mut Node) {
    if let Some(default) = part.get_mut(DEFAULT) {
        *part = take(default);
    }
    match &mut part.value {
        Value::List(items) => items.iter_mut().for_each(settle),
        Value::Map(map) => map.entries_mut().retain_mut(|entry| {
            settle(&mut entry.node);
            entry.key != FIRST
        }),
        _ => {}
    }
}

pub(crate) fn is_default(part: &Node) -> bool {
    part.get(DEFAULT).is_some()
}

/// Whether the user's value leaves the field to the profile, as `command: []` does.
pub(crate) fn is_vacant(value: &Node, part: &Node, parent: Slot) -> bool {
    let part = part.get(DEFAULT).unwrap_or(part);
    !parent.has_free_keys()
        && (value.is_null() || is_blank(value) && (part.is_null() || value.sort() == part.sort()))
}

impl Injector<'_> {
    /// A value of the wrong type is left as it is, for the checker to report.
    fn map(&mut self, target: &mut Node, part: Node, slot: Slot) {
        let Value::Map(part) = part.value else { return };
        for mut entry in part {
            let Some(map) = target.as_map_mut() else { return };
            let child = slot.child(&entry.key);
            if child.is_collection() && is_blank(&entry.node) {
                continue;
            }
            let Some(value) = map.get_mut(&entry.key) else {
                settle(&mut entry.node);
                map.entries_mut().push(entry);
                continue;
            };
            match value {
                _ if is_vacant(value, &entry.node, slot) => *value = settled(entry.node),
                _ if is_default(&entry.node) => {}
                _ if entry.key == NODE_AFFINITY && !slot.has_free_keys() => {
                    intersect(target, &settled(entry.node), self.checker, self.found);
                }
                Node { value: Value::List(items), .. } if child.is_collection() => {
                    append(items, entry.node.as_list_mut().map(take).unwrap_or_default(), child);
                }
                _ => self.map(value, entry.node, child),
            }
        }
    }
}

fn append(items: &mut Vec<Node>, parts: Vec<Node>, list: Slot) {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for part in parts {
        let (yields, is_first) = (is_default(&part), goes_first(&part));
        let item = settled(part);
        if yields && items.iter().any(|own| list.is_same_item(own, &item)) {
            continue;
        }
        // A clash has been reported, and would be again as a duplicate.
        items.retain(|own| !list.is_same_item(own, &item));
        if is_first { before.push(item) } else { after.push(item) }
    }
    items.splice(..0, before);
    items.append(&mut after);
}

fn goes_first(item: &Node) -> bool {
    item.get(DEFAULT).unwrap_or(item).get(FIRST).and_then(Node::as_bool) == Some(true)
}

fn move_to_front(node: &mut Node, keys: &[&str]) {
    if let Some(map) = node.as_map_mut() {
        map.entries_mut()
            .sort_by_key(|entry| keys.iter().position(|&key| entry.key == key).unwrap_or(keys.len()));
    }
}
