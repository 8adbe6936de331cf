//! Maps of text: labels, annotations and selectors.

use std::collections::BTreeMap;

use podwright_document::{Entry, Map, Node, Origin, Value};

use crate::objects::unless_empty;

/// A map of text in the order of its keys, which is the order in which the platform walks one.
#[derive(Clone, Default)]
pub(super) struct Strings(BTreeMap<String, Entry>);

impl Strings {
    /// Null reads as empty text. Values of other types are left out, for a check of shapes to report.
    pub(super) fn of(map: Option<&Node>) -> Self {
        let mut strings = Self::default();
        for entry in map.map_or(&[][..], Node::entries) {
            match entry.node.value {
                Value::Text(_) => strings.put(entry.clone()),
                Value::Null => {
                    strings.put(Entry { node: Node::from("").at(&entry.key_origin), ..entry.clone() })
                }
                _ => {}
            }
        }
        strings
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.entry(key).map(text)
    }

    pub(super) fn entry(&self, key: &str) -> Option<&Entry> {
        self.0.get(key)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn set(&mut self, key: &str, value: impl Into<Node>) {
        self.put(Entry::new(key, value));
    }

    pub(super) fn put(&mut self, entry: Entry) {
        self.0.insert(entry.key.to_string(), entry);
    }

    /// Adds all of `other`, which wins.
    pub(super) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(super) fn remove(&mut self, key: &str) -> Option<Entry> {
        self.0.remove(key)
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Entry) -> bool) {
        self.0.retain(|_, entry| keep(entry));
    }
}

/// Null if there are no entries, so that the field is left out.
impl From<Strings> for Node {
    fn from(strings: Strings) -> Self {
        unless_empty(strings.0.into_values().collect::<Map>())
    }
}

/// The value of an entry of [`Strings`].
pub(super) fn text(entry: &Entry) -> &str {
    entry.node.as_str().unwrap_or_default()
}

/// An entry whose key and value were both worked out from the text `at`.
pub(super) fn entry_at(key: &str, value: impl Into<Node>, at: &Origin) -> Entry {
    Entry { key: key.into(), key_origin: at.clone(), node: value.into().at(at) }
}

/// JSON with sorted keys and no spaces. A number keeps its spelling, and so all its digits.
pub(super) fn compact_json(node: &Node) -> String {
    let quote = |text: &str| serde_json::Value::from(text).to_string();
    match &node.value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(_) | Value::Float(_) => node.origin.spelling().unwrap_or_default().to_owned(),
        Value::Text(text) => quote(text),
        Value::List(items) => format!("[{}]", items.iter().map(compact_json).collect::<Vec<_>>().join(",")),
        Value::Map(_) => {
            let member = |entry: &Entry| format!("{}:{}", quote(&entry.key), compact_json(&entry.node));
            format!("{{{}}}", sorted(node).map(member).collect::<Vec<_>>().join(","))
        }
    }
}

/// The entries of any map, in the order of their keys.
pub(super) fn sorted(map: &Node) -> impl Iterator<Item = &Entry> {
    let mut entries: Vec<_> = map.entries().iter().collect();
    entries.sort_unstable_by_key(|entry| &entry.key);
    entries.into_iter()
}
