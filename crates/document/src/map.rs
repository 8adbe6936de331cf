//! The maps of the tree.

use std::fmt;

use compact_str::CompactString;

use crate::{Node, Origin};

/// A mapping that keeps its keys in order. Look-up is linear, which is fastest for an object's few fields.
#[derive(Clone, Default)]
pub struct Map {
    entries: Vec<Entry>,
    /// Has the [`key_bit`] of every key. Rules mostly ask for fields that are not there, and this tells them.
    key_bits: u64,
}

/// One key of a [`Map`] and its value.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The key.
    pub key: CompactString,
    /// Where the key was written.
    pub key_origin: Origin,
    /// The value.
    pub node: Node,
}

impl Entry {
    /// An entry whose key nobody wrote.
    pub fn new(key: impl Into<CompactString>, value: impl Into<Node>) -> Self {
        Self { key: key.into(), key_origin: Origin::GENERATED, node: value.into() }
    }
}

impl Map {
    /// The entry for `key`.
    #[inline]
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        if self.key_bits & key_bit(key) == 0 {
            return None;
        }
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// Whether the keys are distinct, where that shows without comparing them.
    pub(crate) fn is_plainly_distinct(&self) -> bool {
        self.key_bits.count_ones() as usize == self.entries.len()
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// The value of `key`, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.node)
    }

    /// Sets `key`, in its old place if it has one.
    pub fn insert(&mut self, key: &str, value: impl Into<Node>) {
        match self.get_mut(key) {
            Some(node) => *node = value.into(),
            None => {
                self.key_bits |= key_bit(key);
                self.entries.push(Entry::new(key, value));
            }
        }
    }

    /// Takes `key` out.
    pub fn remove(&mut self, key: &str) -> Option<Entry> {
        let index = self.entries.iter().position(|entry| entry.key == key)?;
        Some(self.entries.remove(index))
    }

    /// The entries, in order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries, to change. Keys must stay distinct.
    pub fn entries_mut(&mut self) -> &mut Vec<Entry> {
        self.key_bits = u64::MAX;
        &mut self.entries
    }
}

/// The caller vouches that the keys are distinct.
impl From<Vec<Entry>> for Map {
    fn from(entries: Vec<Entry>) -> Self {
        Self { key_bits: entries.iter().fold(0, |bits, entry| bits | key_bit(&entry.key)), entries }
    }
}

/// The caller vouches that the keys are distinct.
impl FromIterator<Entry> for Map {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Vec::from_iter(entries).into()
    }
}

impl IntoIterator for Map {
    type Item = Entry;
    type IntoIter = std::vec::IntoIter<Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

/// Order does not count.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        fn sorted(map: &Map) -> Vec<(&str, &Node)> {
            let mut pairs: Vec<_> = map.entries.iter().map(|entry| (&*entry.key, &entry.node)).collect();
            pairs.sort_unstable_by_key(|&(key, _)| key);
            pairs
        }
        self.entries.len() == other.entries.len() && sorted(self) == sorted(other)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Map").field("entries", &self.entries).finish()
    }
}

/// One of 64 bits, which for a key that is a literal the compiler works out.
#[inline]
fn key_bit(key: &str) -> u64 {
    let byte = |at: usize| u32::from(key.as_bytes().get(at).copied().unwrap_or(0));
    let sample = byte(0) | byte(key.len().wrapping_sub(1)) << 8 | (key.len() as u32) << 16;
    1 << (sample.wrapping_mul(0x9e37_79b1) >> 26)
}
