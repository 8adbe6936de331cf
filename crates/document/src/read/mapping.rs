//! Making a map of the entries that were read for it.

use foldhash::HashMap;

use super::limits::{self, Budget};
use super::rules::REPEATED_KEY;
use crate::{Entry, Finding, Map};

/// Up to this many keys, comparing each pair is faster than hashing.
const FEW_KEYS: usize = 16;

/// The entries of one map, in the order written.
#[derive(Default)]
pub(super) struct Mapping {
    entries: Vec<Entry>,
    /// The indices of the entries that came through `<<`, ascending.
    merged: Vec<usize>,
}

impl Mapping {
    pub(super) fn with_capacity(entries: usize) -> Self {
        Self { entries: Vec::with_capacity(entries), merged: Vec::new() }
    }

    #[inline]
    pub(super) fn push(&mut self, entry: Entry) -> &mut Entry {
        self.entries.push_mut(entry)
    }

    pub(super) fn merge(&mut self, map: Map) {
        for entry in map {
            self.merged.push(self.entries.len());
            self.entries.push(entry);
        }
    }

    /// As for kubectl, the last value of a key wins, wherever it came from.
    pub(super) fn finish(mut self, budget: &Budget, findings: &mut Vec<Finding>) -> Map {
        budget.trim(&mut self.entries);
        let map = Map::from(self.entries);
        if map.entries().len() <= FEW_KEYS && (map.is_plainly_distinct() || !has_repeats(map.entries())) {
            return map;
        }
        let mut places = HashMap::default();
        let mut kept: Vec<(Entry, bool)> = Vec::with_capacity(map.entries().len());
        for (index, entry) in map.into_iter().enumerate() {
            let is_merged = self.merged.binary_search(&index).is_ok();
            let place = *places.entry(entry.key.clone()).or_insert(kept.len());
            let Some(earlier) = kept.get_mut(place) else {
                kept.push((entry, is_merged));
                continue;
            };
            match (earlier.1, is_merged) {
                (true, _) => {}
                _ if findings.len() > limits::FINDINGS => {}
                (false, false) => findings.push(repeated(&earlier.0, &entry)),
                (false, true) => findings.extend(overridden(&earlier.0, &entry)),
            }
            *earlier = (entry, is_merged);
        }
        kept.into_iter().map(|(entry, _)| entry).collect()
    }
}

fn has_repeats(mut entries: &[Entry]) -> bool {
    while let [first, rest @ ..] = entries {
        if rest.iter().any(|other| other.key == first.key) {
            return true;
        }
        entries = rest;
    }
    false
}

// The messages leave the key to the path and the excerpt, as it is not yet known whether it is secret.
fn repeated(first: &Entry, again: &Entry) -> Finding {
    Finding::error(REPEATED_KEY, again.key_origin.clone(), "this key is already in the map")
        .with_related(first.key_origin.clone(), "first written here")
        .with_help("remove one of them; kubectl would silently drop the first")
}

fn overridden(written: &Entry, merged: &Entry) -> Option<Finding> {
    (written.node != merged.node).then(|| {
        Finding::warning(
            REPEATED_KEY,
            written.key_origin.clone(),
            "kubectl replaces this value through the `<<` below it",
        )
        .with_related(merged.key_origin.clone(), "this value is used")
        .with_help("move `<<` above the keys that should override it")
    })
}
