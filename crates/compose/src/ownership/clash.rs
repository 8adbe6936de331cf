//! Fields that both the user and the profile set.

use podwright_document::view::{Field, View};
use podwright_document::{Entry, Node, Quoted};

use super::reservation::owned_items;
use super::{Inspection, Subject, Terms};
use crate::inject::{is_default, is_vacant};
use crate::layout::CONTAINER_LISTS;
use crate::overlay::NODE_AFFINITY;
use crate::profile::Injection;
use crate::rules::RESERVED;
use crate::slot::Slot;

impl<'a> Inspection<'a> {
    pub(super) fn clashes(&mut self, parts: &Injection) {
        let layout = self.ownership.layout;
        if !matches!(self.subject, Subject::Added(_)) {
            let outer =
                parts.object.entries().iter().filter(|entry| !matches!(&*entry.key, "apiVersion" | "kind"));
            outer.for_each(|entry| self.clash(self.object, entry, Slot::new(layout.schema())));
            parts.pod.entries().iter().for_each(|entry| self.clash(self.pod.field(), entry, Slot::POD));
            self.container_names(parts);
        }
        let pod_security = parts.pod.get("spec").and_then(|spec| spec.as_map()?.entry("securityContext"));
        for (container, roles) in self.members {
            if self.sent.as_ref().is_some_and(|sent| !sent.contains_key(container.name().as_str())) {
                continue;
            }
            for entry in parts.part_for(roles).entries() {
                self.clash(container.field(), entry, Slot::CONTAINER);
            }
            // A container's own security settings would override the pod's.
            if let Some(entry) = pod_security {
                self.clash(container.field(), entry, Slot::CONTAINER);
            }
        }
    }

    /// A pod's containers share their names, whichever list they are in.
    fn container_names(&mut self, parts: &Injection) {
        let spec = self.pod.spec().field();
        for list in CONTAINER_LISTS {
            let Some(added) = parts.pod.get("spec").and_then(|spec| spec.get(list)) else { continue };
            for other in CONTAINER_LISTS.into_iter().filter(|&other| other != list) {
                self.clashing_items(spec.child(other), added, Slot::POD.child("spec").child(other));
            }
        }
    }

    fn clash(&mut self, parent: Field<'a>, part: &Entry, parent_slot: Slot) {
        let Some((written, field)) = parent.entries().find(|(entry, _)| entry.key == part.key) else {
            return;
        };
        let slot = parent_slot.child(&part.key);
        if is_default(&part.node) || part.key == NODE_AFFINITY && !parent_slot.has_free_keys() {
            return;
        }
        if slot.is_map() {
            part.node.entries().iter().for_each(|entry| self.clash(field, entry, slot));
        } else if slot.is_collection() {
            self.clashing_items(field, &part.node, slot);
        } else if match self.subject {
            Subject::Overlay | Subject::Trusted => written.node.is_null(),
            _ => !is_vacant(&written.node, &part.node, parent_slot),
        } {
            let message = format!("{} is set by {}", Quoted(&part.key), self.ownership.plan.profile);
            self.report(RESERVED, field, message, Terms::INJECTED, &part.key_origin)
                .on_key()
                .help("remove it");
        }
    }

    fn clashing_items(&mut self, list: Field<'a>, parts: &Node, slot: Slot) {
        let Some(key) = slot.merge_key() else { return };
        for item in list.items() {
            let is_judged = !matches!(self.subject, Subject::Overlay) || item.child("$patch").is_set();
            let is_same = |part: &&Node| item.peek().is_some_and(|item| slot.is_same_item(part, item));
            if let Some(part) = owned_items(Some(parts)).find(is_same).filter(|_| is_judged) {
                let (id, profile) = (item.child(key), self.ownership.plan.profile);
                let message = format!("{id} in {} clashes with what {profile} adds", Quoted(list.key()));
                self.report(RESERVED, id, message, Terms::INJECTED, &part.origin);
            }
        }
    }
}
