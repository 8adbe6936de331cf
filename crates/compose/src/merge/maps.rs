//! Merging values, and maps key by key.

use foldhash::{HashMap, HashSet};
use podwright_check::schema::Type;
use podwright_document::view::{Field, View};
use podwright_document::{Entry, Findings, Map, Node, Quoted, Value, closest};

use super::directives::{self, DELETE_FROM, PATCH, Patch, RETAIN_KEYS, SET_ORDER, is_directive};
use super::lists;
use super::rules::MERGE_DIRECTIVE;
use crate::slot::Slot;

/// All that an overlay says about one field.
#[derive(Clone, Copy, Default)]
pub(super) struct Change<'a> {
    pub(super) value: Option<Field<'a>>,
    /// From `$setElementOrder`.
    pub(super) order: Option<Field<'a>>,
    /// From `$deleteFromPrimitiveList`.
    pub(super) deletions: Option<Field<'a>>,
}

impl<'a> Change<'a> {
    pub(super) fn to(value: Field<'a>) -> Self {
        Self { value: Some(value), ..Self::default() }
    }

    /// Changes `base`. Null stands for a field that is absent, before and after.
    pub(super) fn apply(self, base: &mut Node, slot: Slot, findings: &mut Findings) {
        let Some(overlay) = self.value else {
            return lists::merge(base, self, slot, findings);
        };
        match overlay.peek().map(|node| &node.value) {
            Some(Value::Map(_)) => merge(base, overlay, slot, findings),
            Some(Value::List(_)) => lists::merge(base, self, slot, findings),
            _ => *base = overlay.peek().into(),
        }
    }
}

fn merge(base: &mut Node, overlay: Field<'_>, slot: Slot, findings: &mut Findings) {
    let patch = Patch::of(overlay, findings);
    if patch == Patch::Delete {
        if base.is_null() {
            return directives::warn_nothing_to_delete(overlay.child(PATCH), findings);
        }
        // kubectl empties the map. It is null that removes one.
        *base = Node::from(Map::default()).at(overlay.origin());
        return;
    }
    if patch == Patch::Replace || slot.is_replaced() || base.as_map().is_none() {
        *base = Node::from(Map::default()).at(overlay.origin());
    }
    let Some(entries) = base.as_map_mut().map(Map::entries_mut) else { return };
    retain_keys(entries, overlay, findings);

    let mut changes = changes(overlay, findings);
    entries.retain_mut(|entry| {
        let Some(change) = changes.remove(&*entry.key) else { return true };
        change.apply(&mut entry.node, slot.child(&entry.key), findings);
        !entry.node.is_null()
    });
    for (written, field) in overlay.entries() {
        let Some(change) = changes.remove(field.key()) else { continue };
        let mut node = Node::default();
        change.apply(&mut node, slot.child(field.key()), findings);
        if node.is_null() {
            warn_if_unknown(field, slot, findings);
        } else {
            entries.push(Entry { key: written.key.clone(), key_origin: written.key_origin.clone(), node });
        }
    }
}

fn changes<'a>(overlay: Field<'a>, findings: &mut Findings) -> HashMap<&'a str, Change<'a>> {
    let mut changes: HashMap<_, Change<'_>> = HashMap::default();
    for (_, field) in overlay.entries() {
        if let Some(list) = field.key().strip_prefix(SET_ORDER) {
            changes.entry(list).or_default().order = directives::listed(field, findings);
        } else if let Some(list) = field.key().strip_prefix(DELETE_FROM) {
            changes.entry(list).or_default().deletions = directives::listed(field, findings);
        } else if !is_directive(field.key()) {
            changes.entry(field.key()).or_default().value = Some(field);
        }
    }
    changes
}

fn retain_keys(entries: &mut Vec<Entry>, overlay: Field<'_>, findings: &mut Findings) {
    let Some(directive) = directives::listed(overlay.child(RETAIN_KEYS), findings) else { return };
    let retained: HashSet<&str> = directive.items().filter_map(|key| key.node()?.as_str()).collect();
    entries.retain(|entry| retained.contains(&*entry.key));
    for (_, field) in overlay.entries() {
        if field.is_set() && !is_directive(field.key()) && !retained.contains(field.key()) {
            let message = format!("{} is set, but `$retainKeys` does not list it", Quoted(field.key()));
            findings.error(MERGE_DIRECTIVE, field, message).on_key().see(directive, "the keys to keep");
        }
    }
}

/// A removal leaves no trace in the result, so no later check could tell that it was misspelt.
fn warn_if_unknown(removal: Field<'_>, parent: Slot, findings: &mut Findings) {
    let Type::Object(object) = parent.of else { return };
    let names = object.fields.iter().map(|field| field.name);
    if removal.is_set() || names.clone().any(|name| name == removal.key()) {
        return;
    }
    let message = format!("there is no field {} to remove", Quoted(removal.key()));
    let draft = findings.warning(MERGE_DIRECTIVE, removal, message).on_key();
    if let Some(meant) = closest(removal.key(), names) {
        draft.help(format!("did you mean `{meant}`?"));
    }
}
