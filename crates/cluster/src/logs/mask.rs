//! Keeping the values of Secrets out of output.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, BuildError};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podwright_check::api::core_v1::Secret;
use podwright_check::decode_bytes;
use podwright_document::Node;
use podwright_document::view::View;

const COVER: &[u8] = b"***";
/// A shorter part of a value, such as the `{` that opens a JSON key file, gives nothing away.
const SHORTEST_PART: usize = 4;

/// Covers secret values in a line.
#[derive(Debug)]
pub(crate) struct Mask(Option<AhoCorasick>);

impl Mask {
    pub(crate) const NONE: Self = Self(None);

    /// Covers each value of these Secrets, its base64 form and, if it has several lines, each of them.
    pub(crate) fn of<'a>(secrets: impl IntoIterator<Item = &'a Node>) -> Result<Self, BuildError> {
        let mut patterns = BTreeSet::new();
        for value in secrets.into_iter().flat_map(values) {
            let encoded = STANDARD.encode(&value);
            let lines = value.trim_ascii().split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
            let is_one_line = lines.clone().nth(1).is_none();
            let parts = lines.filter(|line| line.len() >= if is_one_line { 1 } else { SHORTEST_PART });
            patterns.extend(parts.map(<[u8]>::to_vec));
            if value.len() >= SHORTEST_PART {
                patterns.insert(encoded.into_bytes());
            }
        }
        Ok(Self((!patterns.is_empty()).then(|| AhoCorasick::new(patterns)).transpose()?))
    }

    pub(crate) fn bytes<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        let Some(finder) = self.0.as_ref().filter(|finder| finder.is_match(line)) else {
            return line.into();
        };
        // Values may overlap, and covering only the first would leave the end of the second.
        let mut covered: Vec<Range<usize>> = Vec::new();
        for found in finder.find_overlapping_iter(line) {
            let mut range = found.range();
            while let Some(earlier) = covered.pop_if(|earlier| earlier.end >= range.start) {
                range.start = range.start.min(earlier.start);
            }
            covered.push(range);
        }
        let (mut masked, mut done) = (Vec::with_capacity(line.len()), 0);
        for range in covered {
            masked.extend_from_slice(line.get(done..range.start).unwrap_or_default());
            masked.extend_from_slice(COVER);
            done = range.end;
        }
        masked.extend_from_slice(line.get(done..).unwrap_or_default());
        masked.into()
    }

    pub(crate) fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.bytes(text.as_bytes())).into_owned()
    }
}

fn values(secret: &Node) -> impl Iterator<Item = Vec<u8>> {
    let secret = Secret::of(secret);
    let decoded = secret.data().iter().filter_map(|(_, value)| decode_bytes(value.node()?));
    let plain = secret.string_data().iter().map(|(_, value)| value.as_str().into());
    decoded.chain(plain)
}

#[cfg(test)]
mod tests {
    use podwright_document::map;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn covers_values_their_lines_and_their_base64() {
        let secret = map! {
            "data" => map! { "token" => "aHVudGVyMg==" },
            "stringData" => map! { "key" => "{\n  \"pin\": 1234\r\n}\n", "blank" => " ", "tail" => "r2d2" },
        };
        let mask = Mask::of([&secret]).unwrap();
        assert_eq!(mask.text("a hunter2 b aHVudGVyMg== c"), "a *** b *** c");
        assert_eq!(mask.text("{ \"pin\": 1234 }"), "{ *** }");
        assert_eq!(mask.text("hunter2d2!"), "***!");
    }

    #[test]
    fn covers_every_spelling_of_bytes_that_the_server_reads() {
        let data = map! { "stray-bits" => "aHVudGVyMh==", "numbers" => vec![112_i64, 105, 110] };
        let mask = Mask::of([&map! { "data" => data }]).unwrap();
        assert_eq!(mask.text("hunter2 pin"), "*** ***");
    }

    proptest! {
        #[test]
        fn no_value_survives(first in "[ab]{1,4}", second in "[ab]{1,4}", line in "[abc]{0,24}") {
            let secret = map! { "stringData" => map! { "first" => &*first, "second" => &*second } };
            let masked = Mask::of([&secret]).unwrap().text(&line);
            prop_assert!(!masked.contains(&first) && !masked.contains(&second));
            prop_assert_eq!(masked.matches('c').count(), line.matches('c').count());
        }
    }
}
