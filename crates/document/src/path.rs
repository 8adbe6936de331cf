//! The way from a document's root to one of its nodes.

use std::fmt;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::{Node, NodeId, Origin, Printable};

/// A path such as `spec.containers[0].image` or `metadata.labels["app.kubernetes.io/name"]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath {
    /// The steps, from the root down.
    pub steps: Vec<Step>,
}

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Into a map.
    Key(CompactString),
    /// Into a list.
    Index(usize),
}

impl FieldPath {
    /// The node at this path.
    pub fn find<'a>(&self, root: &'a Node) -> Option<&'a Node> {
        self.steps.iter().try_fold(root, |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.items().get(*index),
        })
    }
}

/// Follows many paths through the same trees, without searching a large map for each.
#[derive(Debug, Default)]
pub struct Lookup<'a>(HashMap<NodeId, HashMap<&'a str, &'a Node>>);

impl<'a> Lookup<'a> {
    /// As [`FieldPath::find`].
    pub fn find(&mut self, root: &'a Node, path: &FieldPath) -> Option<&'a Node> {
        path.steps.iter().try_fold(root, |node, step| match step {
            Step::Key(key) => self.get(node, key),
            Step::Index(index) => node.items().get(*index),
        })
    }

    /// As [`Node::get`].
    pub fn get(&mut self, map: &'a Node, key: &str) -> Option<&'a Node> {
        const FEW_KEYS: usize = 32;
        if map.entries().len() <= FEW_KEYS {
            return map.get(key);
        }
        let by_key = || map.entries().iter().map(|entry| (&*entry.key, &entry.node)).collect();
        self.0.entry(map.id()).or_insert_with(by_key).get(key).copied()
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word =
            |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c));
        for (depth, step) in self.steps.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) if is_word(key) => write!(f, "{}{key}", if depth == 0 { "" } else { "." })?,
                Step::Key(key) => {
                    write!(f, "[\"{}\"]", Printable(&key.replace('\\', "\\\\").replace('"', "\\\"")))?;
                }
            }
        }
        Ok(())
    }
}

/// A node met on a [`walk`].
pub(crate) struct Visit<'a, 'p> {
    pub(crate) node: &'a Node,
    pub(crate) path: &'p FieldPath,
    /// The node's key, or failing that the nearest place at or above it that somebody wrote.
    pub(crate) heading: &'a Origin,
}

/// Visits every node, parents first.
pub(crate) fn walk<'a>(root: &'a Node, visit: &mut dyn FnMut(Visit<'a, '_>)) {
    fn descend<'a>(
        node: &'a Node,
        key: Option<&'a Origin>,
        above: &'a Origin,
        path: &mut FieldPath,
        visit: &mut dyn FnMut(Visit<'a, '_>),
    ) {
        let heading = key.into_iter().chain([&node.origin]).find(|at| !at.is_generated()).unwrap_or(above);
        visit(Visit { node, path, heading });
        for (index, item) in node.items().iter().enumerate() {
            path.steps.push(Step::Index(index));
            descend(item, None, heading, path, visit);
            path.steps.pop();
        }
        for entry in node.entries() {
            // A mistyped secret can end up in a key, and paths are shown.
            let key = if entry.key_origin.is_secret() { "***".into() } else { entry.key.clone() };
            path.steps.push(Step::Key(key));
            descend(&entry.node, Some(&entry.key_origin), heading, path, visit);
            path.steps.pop();
        }
    }
    descend(root, None, &root.origin, &mut FieldPath::default(), visit);
}
