//! Drift in what the profile injected.

use podwright_check::api::core_v1::PodTemplateSpec;
use podwright_document::Node;
use podwright_document::view::{Field, View};

use super::compare::{Additions, Comparison, Pair};
use crate::inject::{is_default, settled};
use crate::layout::{CONTAINER_LISTS, containers, find_mut, name_of};
use crate::profile::Plan;
use crate::slot::Slot;

impl Plan<'_> {
    /// Takes from the pod that was sent what parameters decided and reservations rest on: which container
    /// has a role, the ports and the volumes.
    pub(super) fn adopt(&mut self, sent: PodTemplateSpec<'_>) {
        let sent_containers = || containers(sent.spec()).filter_map(|it| Some((it.key(), it.node()?)));
        for (index, part) in &mut self.injected.containers {
            let role = self.profile.policy.roles.get(*index);
            let Some((role, name)) = role.zip(self.names.get_mut(*index)) else { continue };
            let candidates =
                sent_containers().filter(|(list, _)| role.lists.contains(list)).map(|(_, it)| it);
            let wanted = settled(part.clone());
            let has_name = |container: &Node| {
                name.as_ref().is_some_and(|name| name.as_str() == Some(name_of(container)))
            };
            let is_open = role.name.as_ref().is_some_and(|name| self.values.is_open(name));
            let best = candidates
                .filter(|it| is_open || role.name.is_none() || has_name(it))
                .map(|it| (likeness(&wanted, it), has_name(it), it))
                .filter(|(likeness, ..)| *likeness > 0)
                .max_by_key(|&(likeness, has_name, _)| (likeness, has_name));
            if let Some((.., container)) = best {
                if is_open {
                    *name = container.get("name").cloned();
                }
                adopt_items(part.get_mut("ports"), container.get("ports"));
            }
        }
        adopt_items(find_mut(&mut self.injected.pod, &["spec", "volumes"]), sent.spec().volumes().node());
    }
}

/// How many of a part's values a container has.
fn likeness(part: &Node, container: &Node) -> usize {
    let in_map = part.entries().iter().filter_map(|it| Some(likeness(&it.node, container.get(&it.key)?)));
    let in_list = part.items().iter().filter(|item| container.items().contains(item));
    in_map.sum::<usize>() + in_list.count() + usize::from(part.is_scalar() && part == container)
}

fn adopt_items(parts: Option<&mut Node>, sent: Option<&Node>) {
    for part in
        parts.and_then(Node::as_list_mut).into_iter().flatten().filter(|part| part.get("name").is_some())
    {
        if let Some(item) = sent.into_iter().flat_map(Node::items).find(|item| name_of(item) == name_of(part))
        {
            part.value = item.value.clone();
        }
    }
}

impl Comparison {
    /// Compares the places that `part` fills.
    pub(super) fn owned<'a>(&mut self, pair: Pair<'a>, part: &'a Node) {
        for entry in
            part.entries().iter().filter(|entry| !is_default(&entry.node) && !entry.key.starts_with('$'))
        {
            let child = pair.child(&entry.key);
            if pair.slot.has_free_keys() {
                self.free_key(child);
            } else if entry.node.as_map().is_some() {
                self.owned(child, &entry.node);
            } else if child.slot.is_collection() {
                entry
                    .node
                    .items()
                    .iter()
                    .filter(|item| !is_default(item))
                    .for_each(|it| self.owned_item(child, it));
            } else if entry.key == "accessModes" {
                self.same_set(child);
            } else if child.sent.is_set() {
                self.compare(child, Additions::Refused);
            }
        }
    }

    fn owned_item<'a>(&mut self, lists: Pair<'a>, part: &'a Node) {
        let wanted = settled(part.clone());
        let Some(sent) = find(lists.sent, &wanted, lists.slot) else { return };
        if CONTAINER_LISTS.contains(&lists.sent.key()) {
            if let Some(admitted) = self.counterpart(lists, sent) {
                self.owned(lists.items(sent, admitted), part);
            }
        } else {
            self.same_item(lists, sent);
        }
    }

    /// Reports an item that is gone or in any way changed.
    fn same_item<'a>(&mut self, lists: Pair<'a>, sent: Field<'a>) {
        let is_same = |admitted| lists.items(sent, admitted).difference(Additions::Refused).is_none();
        if !lists.admitted.items().any(is_same)
            && let Some(admitted) = self.counterpart(lists, sent)
        {
            self.compare(lists.items(sent, admitted), Additions::Refused);
        }
    }

    /// The admitted item with the key of this one. That there is none is reported.
    fn counterpart<'a>(&mut self, lists: Pair<'a>, sent: Field<'a>) -> Option<Field<'a>> {
        let admitted = find(lists.admitted, sent.peek()?, lists.slot);
        if admitted.is_none() {
            self.removed_item(lists, sent);
        }
        admitted
    }

    pub(super) fn removed_item(&mut self, lists: Pair<'_>, sent: Field<'_>) {
        let item =
            lists.slot.merge_key().map_or_else(|| "an item".to_owned(), |key| sent.child(key).to_string());
        self.report(lists.admitted, sent, &format!("removed {item} from `{}`", lists.sent.key()));
    }
}

fn find<'a>(list: Field<'a>, item: &Node, slot: Slot) -> Option<Field<'a>> {
    list.items().find(|other| other.peek().is_some_and(|other| slot.is_same_item(item, other)))
}
