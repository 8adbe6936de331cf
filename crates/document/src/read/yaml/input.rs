//! The text that the parser is given, and the way back from its offsets to the user's.

use std::ops::Range;
use std::sync::Arc;

use oxc_yaml_parser::ast;

use super::errors;
use crate::read::Fatal;
use crate::read::rules::SYNTAX;
use crate::{Finding, Origin, Source};

/// A document that goes before the user's. Until the parser has seen a `{`, it misreads `[a: {b: 1, c: 2}]`.
const PREAMBLE: &str = "{}\n...\n";
/// The parser has no limit on nesting or memory. Up to these figures, it needs none.
const FEW_OPENERS: usize = 500;
const FEW_BYTES: usize = 64 << 10;

pub(super) struct Input<'a> {
    pub(super) source: &'a Arc<Source>,
    text: String,
    /// Where the user's text begins in `text`.
    start: usize,
    /// How much of the user's text is left out.
    heading: usize,
    is_ordinary: bool,
}

impl<'a> Input<'a> {
    pub(super) fn new(source: &'a Arc<Source>) -> Result<Self, Fatal> {
        let written = source.text();
        // kubectl ends a file's last line, which a block of text on it then keeps.
        let ending = if source.host().is_some() || written.ends_with('\n') { "" } else { "\n" };
        let Census { openers, has_rare_bytes } = Census::of(written);
        let body = if has_rare_bytes { written } else { after_heading(written) };
        let preamble = if body.contains('[') { PREAMBLE } else { "" };
        let mut text = [preamble, body, ending].concat();
        let mut is_ordinary = openers <= FEW_OPENERS && written.len() <= FEW_BYTES;
        if has_rare_bytes {
            if let Some(at) = written.find(is_control) {
                return Err(errors::control_character(source, at));
            }
            is_ordinary &= !written.contains(['\t', '\u{2028}', '\u{2029}', '\u{feff}']);
            if source.host().is_none() && written.contains('\u{85}') {
                // A line break to kubectl, and as long as this one.
                text = text.replace('\u{85}', "\r\n");
            }
        }
        Ok(Self { source, text, start: preamble.len(), heading: written.len() - body.len(), is_ordinary })
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn start(&self) -> usize {
        self.start
    }

    /// Whether the text is within the limits, and kubectl means by it what YAML 1.2 does, if that can read it.
    pub(super) fn is_ordinary(&self) -> bool {
        self.is_ordinary
    }

    /// A document inside a string is for some other program, so only YAML's own rules hold for it.
    pub(super) fn is_for_kubectl(&self) -> bool {
        self.source.host().is_none()
    }

    /// The root of the user's one document, unless it is empty.
    pub(super) fn document<'s, 't>(
        &self,
        stream: &'s ast::Root<'t>,
    ) -> Result<Option<&'s ast::Node<'t>>, Fatal> {
        let mut root = None;
        for document in stream.children.iter().skip(usize::from(self.start > 0)) {
            let (marker, content) = (document.directives_end_marker, document.body.content.as_deref());
            if marker.is_some() && (root.is_some() || self.is_for_kubectl()) || root.and(content).is_some() {
                return Err(errors::second_document(self.origin(range(marker.unwrap_or(document.span)))));
            }
            root = root.or(content);
        }
        Ok(root)
    }

    #[inline]
    pub(super) fn slice(&self, span: Range<usize>) -> &str {
        self.text.get(span).unwrap_or_default()
    }

    pub(super) fn after(&self, at: usize) -> &str {
        self.text.get(at..).unwrap_or_default()
    }

    /// How many characters of indentation and punctuation come before `at` on its line.
    pub(super) fn column(&self, at: usize) -> usize {
        let before = self.slice(0..at);
        let start = memchr::memrchr2(b'\n', b'\r', before.as_bytes()).map_or(0, |end| end + 1);
        self.slice(start..at).trim_start_matches('\u{feff}').len()
    }

    /// The offset in the user's text.
    #[inline]
    pub(super) fn offset(&self, at: usize) -> usize {
        (at.saturating_sub(self.start) + self.heading).min(self.source.text().len())
    }

    #[inline]
    pub(super) fn origin(&self, span: Range<usize>) -> Origin {
        self.source.origin(self.offset(span.start)..self.offset(span.end))
    }

    #[cold]
    pub(super) fn refuse(&self, at: Range<usize>, message: &str, help: &str) -> Fatal {
        Finding::error(SYNTAX, self.origin(at), message).with_help(help).into()
    }
}

#[inline]
pub(super) fn range(span: oxc_yaml_parser::Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// Many files open with a licence, and the parser steps through comments a byte at a time.
fn after_heading(mut text: &str) -> &str {
    while text.starts_with(['#', '\n', '\r'])
        && let Some(rest) = memchr::memchr2(b'\n', b'\r', text.as_bytes()).and_then(|end| text.get(end + 1..))
    {
        text = rest;
    }
    text
}

struct Census {
    /// Every level of nesting takes one of these.
    openers: usize,
    /// Anything but printable ASCII and line breaks.
    has_rare_bytes: bool,
}

impl Census {
    /// Counts in bytes and without branches, so that the compiler takes many at a time.
    fn of(text: &str) -> Self {
        let mut census = Self { openers: 0, has_rare_bytes: false };
        for chunk in text.as_bytes().chunks(224) {
            let (openers, rare) = chunk.iter().fold((0_u8, 0_u8), |(openers, rare), &byte| {
                let opens =
                    (byte == b'[') | (byte == b'{') | (byte == b'-') | (byte == b'?') | (byte == b':');
                let is_usual = (b' '..=b'~').contains(&byte) | (byte == b'\n') | (byte == b'\r');
                (openers + u8::from(opens), rare | u8::from(!is_usual))
            });
            census.openers += usize::from(openers);
            census.has_rare_bytes |= rare > 0;
        }
        census
    }
}

fn is_control(character: char) -> bool {
    character.is_control() && !matches!(character, '\t' | '\n' | '\r' | '\u{85}')
        || matches!(character, '\u{fffe}' | '\u{ffff}')
}
