//! The random parts of names.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

const ALPHABET: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// A source of text that is fit for any Kubernetes name, and for no secret.
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    /// The same `seed` gives the same text on every platform.
    pub(crate) fn new(seed: Option<u64>) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed.unwrap_or_else(rand::random)))
    }

    /// `length` digits and lower-case letters.
    pub(crate) fn text(&mut self, length: usize) -> String {
        self.text_of(ALPHABET, length)
    }

    /// `length` characters of an ASCII `alphabet`.
    pub(crate) fn text_of(&mut self, alphabet: &[u8], length: usize) -> String {
        (0..length)
            .filter_map(|_| alphabet.get((self.0.next_u32() as usize).checked_rem(alphabet.len())?))
            .map(|&byte| char::from(byte))
            .collect()
    }
}
