//! Refusing what YAML 1.2 allows and kubectl cannot read.

use std::ops::Range;
use std::sync::Arc;

use granit_parser::{Event, ScalarStyle, Span, StructureStyle};

use super::Fatal;
use super::rules::SYNTAX;
use crate::{Finding, Source};

/// Follows the events of one document.
pub(super) struct Dialect<'a> {
    source: &'a Arc<Source>,
    /// How many `[` and `{` are open.
    brackets: usize,
    /// The next tab that only indentation comes before.
    tab: Option<usize>,
    /// The column of each open list and map that has no brackets, for as long as there is a `tab`.
    indents: Vec<usize>,
    /// The end of the last unquoted text, and the indent of the list or map that holds it.
    last_plain: Option<(usize, usize)>,
}

impl<'a> Dialect<'a> {
    pub(super) fn new(source: &'a Arc<Source>) -> Self {
        Self { source, brackets: 0, tab: leading_tab(source, 0), indents: Vec::new(), last_plain: None }
    }

    pub(super) fn is_in_brackets(&self) -> bool {
        self.brackets > 0
    }

    #[inline]
    pub(super) fn follow(
        &mut self,
        event: &Event<'_>,
        span: &Span,
        bytes: &Range<usize>,
    ) -> Result<(), Fatal> {
        if self.tab.is_some() {
            self.follow_tabs(event, span, bytes)?;
        }
        match event {
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                self.brackets += usize::from(self.is_in_brackets() || *style == StructureStyle::Flow);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                self.brackets = self.brackets.saturating_sub(1)
            }
            // A document inside a string is not for kubectl to read.
            _ if self.source.host().is_some() => {}
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. }
                if self.is_in_brackets() && (value.starts_with(':') || value.contains('?')) =>
            {
                let message = "between brackets, kubectl cannot read text that starts with `:` or holds `?`";
                return Err(self.refuse(bytes.clone(), message, "put it in quotes"));
            }
            Event::Scalar { value, style: ScalarStyle::DoubleQuoted { .. }, .. }
                if value.len() + 2 != bytes.len() && has_json_escape(self.source.slice(bytes.clone())) =>
            {
                let message = "in YAML, kubectl cannot read JSON's `\\/` or a pair such as `\\ud83d\\ude00`";
                return Err(self.refuse(bytes.clone(), message, "write the character itself"));
            }
            Event::Alias { .. } if !self.source.slice(bytes.clone()).bytes().skip(1).all(is_name_byte) => {
                let message = "kubectl cannot read the name of this anchor";
                return Err(self.refuse(bytes.clone(), message, "use only letters, digits, `-` and `_`"));
            }
            _ => {}
        }
        Ok(())
    }

    /// A tab may begin a line only inside a value, between brackets, or where unquoted text might go on.
    fn follow_tabs(&mut self, event: &Event<'_>, span: &Span, bytes: &Range<usize>) -> Result<(), Fatal> {
        while let Some(tab) = self.tab.filter(|&tab| tab < bytes.start) {
            if !self.is_in_brackets() && !self.might_continue_text(tab) {
                let message = "kubectl cannot read a tab here, even on a line that is blank or a comment";
                return Err(self.refuse(
                    tab..tab + 1,
                    message,
                    "indent with spaces; YAML does not allow tabs there",
                ));
            }
            self.tab = leading_tab(self.source, tab + 1);
        }
        let indent = self.indents.last().copied();
        match event {
            Event::Scalar { value, style, .. } if !bytes.is_empty() => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                self.last_plain = is_plain.then_some(bytes.end).zip(indent);
                if let Some(tab) = self.tab.filter(|&tab| tab < bytes.end) {
                    if value.trim_start_matches('\n').starts_with('\t')
                        && opens_block(self.source.slice(0..tab))
                    {
                        let message = "kubectl cannot read a block of text that starts with a tab";
                        return Err(self.refuse(
                            tab..tab + 1,
                            message,
                            "state the block's indentation, as in `|2`",
                        ));
                    }
                    self.tab = leading_tab(self.source, bytes.end);
                }
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } => self.indents.push(span.start.col()),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => drop(self.indents.pop()),
            _ => {}
        }
        Ok(())
    }

    fn might_continue_text(&mut self, tab: usize) -> bool {
        let Some((end, indent)) = &mut self.last_plain else { return false };
        let gap = self.source.slice(std::mem::replace(end, tab)..tab);
        gap.trim_ascii().is_empty() && gap.rsplit('\n').next().is_some_and(|line| line.len() > *indent)
    }

    #[cold]
    fn refuse(&self, at: Range<usize>, message: &str, help: &str) -> Fatal {
        Finding::error(SYNTAX, self.source.origin(at), message).with_help(help).into()
    }
}

/// The first tab from `from` on that has only spaces and the dashes of items before it on its line.
fn leading_tab(source: &Source, from: usize) -> Option<usize> {
    let text = source.text().as_bytes();
    memchr::memchr_iter(b'\t', text.get(from..)?).map(|at| from + at).find(|&tab| {
        let before = source.slice(0..tab);
        let above = before.trim_end_matches([' ', '-']);
        (above.is_empty() || above.ends_with('\n')) && !source.slice(above.len()..tab).contains("--")
    })
}

/// Whether the text ends in the header of a block whose indentation is left to be detected.
fn opens_block(text: &str) -> bool {
    text.trim_ascii_end().trim_end_matches(['+', '-']).ends_with(['|', '>'])
}

fn has_json_escape(quoted: &str) -> bool {
    let mut escapes = quoted.split("\\\\").flat_map(|part| part.split('\\').skip(1));
    escapes.any(|escape| {
        matches!(escape.as_bytes(), [b'/', ..] | [b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', ..])
    })
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}
