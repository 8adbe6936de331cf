//! Seeded choices, to build valid inputs from.

use std::ops::Range;

use podwright::convert::Imported;
use podwright::document::has_errors;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

/// Text that is special to a shell, to YAML or to Kubernetes.
const AWKWARD: [&str; 22] = [
    "'", "\"", "$$", "$", "$(X)", "$$(X)", "$(", "`id`", "\n", "\\", "\\n", " #", ": ", "%s", "-n", "é✓",
    "\t", "*", "on", "---", "${X}", "plain",
];

pub(super) struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(super) fn flag(&mut self) -> bool {
        self.0.random()
    }

    /// Awkward text, never empty.
    pub(super) fn text(&mut self) -> String {
        (0..self.0.random_range(1..6)).map(|_| *AWKWARD.choose(&mut self.0).unwrap()).collect()
    }

    /// One item of a list.
    pub(super) fn pick(&mut self, choices: Value) -> Value {
        choices.as_array().unwrap().choose(&mut self.0).unwrap().clone()
    }

    pub(super) fn list(
        &mut self,
        length: Range<usize>,
        mut item: impl FnMut(&mut Self, usize) -> Value,
    ) -> Value {
        (0..self.0.random_range(length)).map(|index| item(self, index)).collect()
    }

    /// `map` with about half the entries of `optional`.
    pub(super) fn with_some(&mut self, mut map: Value, optional: Value) -> Value {
        let chosen = optional.as_object().unwrap().clone().into_iter().filter(|_| self.flag());
        map.as_object_mut().unwrap().extend(chosen);
        map
    }
}

/// The objects made from `input`, which must have no error.
pub(super) fn objects_of(imported: Imported, input: &Value) -> Vec<Value> {
    assert!(!has_errors(&imported.findings), "{:#?}\nin {input}", imported.findings);
    imported.objects.iter().map(|object| serde_json::to_value(object).unwrap()).collect()
}
