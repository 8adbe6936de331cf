//! Respelling what kubectl reads and YAML 1.2 forbids, so that the parser can try again.
//!
//! Every repair keeps the length of the text, so no place moves.

use std::ops::Range;

use granit_parser::ErrorKind;

/// Text for the parser to read in place of some of the source.
pub(super) struct Repair {
    at: usize,
    text: String,
}

impl Repair {
    /// The repair for an error at the offset `at`, if kubectl might read on.
    pub(super) fn after(error: &ErrorKind, text: &str, at: usize) -> Option<Self> {
        let (before, rest) = text.split_at_checked(at)?;
        match error {
            // `"a"# note`
            ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
                Some(Self { at, text: " ".repeat(rest.lines().next()?.len()) })
            }
            // `[cat, -]`
            ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with('-') => {
                Some(Self::word(at))
            }
            // Right only between brackets, which the dialect sees to.
            ErrorKind::TabInBlockIndentation => {
                let at = before.rfind('\n').map_or(0, |end| end + 1);
                let lines = text.get(at..)?.split_inclusive('\n');
                let text: String = lines.map_while(indented_with_spaces).collect();
                (!text.is_empty()).then_some(Self { at, text })
            }
            // A `|` on the line below its key, and indented no further, moves up.
            ErrorKind::SimpleKeyExpected if rest.starts_with(['|', '>']) => {
                let above = before.trim_ascii_end();
                let awaits_value = above.ends_with([':', '-']) && !above.lines().next_back()?.contains('#');
                (awaits_value && before.get(above.len()..)?.contains('\n'))
                    .then(|| Self { at: above.len(), text: " ".repeat(at - above.len()) })
            }
            // `"it\'s"`
            ErrorKind::UnknownQuotedScalarEscape => {
                let quoted = text.get(quoted_span(text, at)?)?;
                let plain = quoted.split("\\\\").map(|part| part.replace("\\'", "'")).collect::<Vec<_>>();
                let plain = plain.join("\\\\");
                let padding = quoted.len() - plain.len();
                (padding > 0).then(|| Self { at, text: plain + &" ".repeat(padding) })
            }
            _ => None,
        }
    }

    /// Makes the punctuation at `at` a part of unquoted text.
    pub(super) fn word(at: usize) -> Self {
        Self { at, text: "x".into() }
    }

    pub(super) fn apply(&self, text: &mut String) {
        text.replace_range(self.at..self.at + self.text.len(), &self.text);
    }
}

fn indented_with_spaces(line: &str) -> Option<String> {
    let content = line.trim_start_matches([' ', '\t']);
    let indent = line.strip_suffix(content).filter(|indent| indent.contains('\t'))?;
    Some(indent.replace('\t', " ") + content)
}

/// The double-quoted text that starts at `start`, with its quotes.
pub(super) fn quoted_span(text: &str, start: usize) -> Option<Range<usize>> {
    let mut is_escaped = false;
    let length = text.get(start..)?.strip_prefix('"')?.bytes().position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    })?;
    Some(start..start + length + 2)
}
