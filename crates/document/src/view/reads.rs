//! Telling which parts of a tree a conversion never looked at.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;

use super::Field;
use crate::{Node, NodeId};

/// The values that were taken through a [tracked](Field::tracked) view.
///
/// Taking a value counts. Walking past a field, or asking whether it is set, does not.
#[derive(Debug, Default)]
pub struct Reads(Mutex<HashSet<NodeId>>);

impl Reads {
    #[cold]
    pub(super) fn record(&self, node: &Node) {
        self.lock().insert(node.id());
    }

    /// The outermost fields of `root` that have a value, of which nothing was read.
    pub fn unread<'a>(&self, root: &'a Node) -> Vec<Field<'a>> {
        let mut unread = Vec::new();
        collect(Field::root(root), &self.lock(), &mut unread);
        unread
    }

    fn lock(&self) -> MutexGuard<'_, HashSet<NodeId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns whether anything at or below `field` was read.
fn collect<'a>(field: Field<'a>, read: &HashSet<NodeId>, unread: &mut Vec<Field<'a>>) -> bool {
    let Some(node) = field.peek() else { return false };
    if read.contains(&node.id()) {
        return true;
    }
    let before = unread.len();
    let mut any_read = false;
    for child in field.items().chain(field.entries().map(|(_, child)| child)) {
        any_read |= collect(child, read, unread);
    }
    if !any_read {
        unread.truncate(before);
        unread.push(field);
    }
    any_read
}
