//! Where a node was written.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::Source;

/// How many bytes of a long line an excerpt keeps on each side of the place that it shows.
const EXCERPT_REACH: usize = 200;

/// A span of a [`Source`], or nowhere for a node that a program made.
#[derive(Clone, Default)]
pub struct Origin {
    source: Option<Arc<Source>>,
    // A document's size limit is far below 4 GiB, and there are two origins in every map entry.
    start: u32,
    end: u32,
}

/// A line and a column in a file. Both count from 1, columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// The line on which an [`Origin`] begins, with secrets masked, ready to be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Where the origin begins.
    pub position: Position,
    /// The line's text, or the part of a very long line that is near the origin.
    pub text: String,
    /// The origin's part of `text`.
    pub span: Range<usize>,
    /// Whether `text` is the whole line.
    pub is_whole: bool,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The position after some UTF-8 that begins at this one. Either end may be inside a character.
    pub(crate) fn after(self, text: &[u8]) -> Self {
        let characters = |bytes: &[u8]| bytes.iter().filter(|byte| !matches!(byte, 0x80..0xc0)).count();
        match memchr::memrchr(b'\n', text) {
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', text).count(),
                column: 1 + text.get(last + 1..).map_or(0, characters),
            },
            None => Self { column: self.column + characters(text), ..self },
        }
    }
}

impl Origin {
    /// The origin of what nobody wrote.
    pub const GENERATED: Self = Self { source: None, start: 0, end: 0 };

    pub(crate) fn new(source: Arc<Source>, span: Range<usize>) -> Self {
        let narrow = |offset: usize| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { source: Some(source), start: narrow(span.start), end: narrow(span.end) }
    }

    /// The document that holds this place.
    pub fn source(&self) -> Option<&Arc<Source>> {
        self.source.as_ref()
    }

    /// Whether nobody wrote this.
    pub fn is_generated(&self) -> bool {
        self.source.is_none()
    }

    /// The byte range in the source's text.
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The text as it was typed, quotes and all: `0644` for the number 420.
    pub fn spelling(&self) -> Option<&str> {
        Some(self.source()?.slice(self.span()))
    }

    /// This place in a real file: itself, or the string that holds its document.
    pub fn in_file(&self) -> &Self {
        self.source().and_then(|source| source.host()).map_or(self, Self::in_file)
    }

    /// The name of the real file.
    pub fn file(&self) -> Option<&Arc<str>> {
        Some(self.in_file().source()?.name())
    }

    /// The position in the real file.
    pub fn position(&self) -> Option<Position> {
        let outer = self.in_file();
        Some(outer.source()?.position(outer.span().start))
    }

    /// Keeps this text out of every excerpt and message, and so too a string that holds it.
    pub fn mark_secret(&self) {
        if let Some(source) = self.source() {
            source.mark_secret(self.span());
            if let Some(host) = source.host() {
                host.mark_secret();
            }
        }
    }

    /// Whether any of this text is secret.
    pub fn is_secret(&self) -> bool {
        self.source().is_some_and(|source| !source.secrets_in(&self.span()).is_empty())
    }

    /// The line of its own source on which this begins.
    pub fn line(&self) -> Option<Line> {
        let source = self.source()?;
        let Range { start, end } = self.span();
        let (position, (line, is_whole)) = (source.position(start), source.line_around(start, EXCERPT_REACH));
        let start = start.min(line.end);
        let end = end.clamp(start, line.end);
        // A document may begin in the middle of a line.
        let is_whole = is_whole && position.column - 1 <= start - line.start;

        let (secrets, mut text) = (source.secrets_in(&line), String::with_capacity(line.len()));
        write_masked(source, line.start..start, &secrets, &mut text);
        let span_start = text.len();
        write_masked(source, start..end, &secrets, &mut text);
        let span = span_start..text.trim_end().len().max(span_start);
        write_masked(source, end..line.end, &secrets, &mut text);
        Some(Line { position, text, span, is_whole })
    }

    /// The line `distance` lines below this one's first, in the same source.
    pub fn line_below(&self, distance: usize) -> Option<Line> {
        let source = self.source()?;
        let rest = source.text().as_bytes().get(self.span().start..)?;
        let start = self.span().start + memchr::memchr_iter(b'\n', rest).nth(distance.checked_sub(1)?)? + 1;
        source.origin(start..start).line()
    }
}

/// One `*` for each secret character, so that columns stay true.
fn write_masked(source: &Source, span: Range<usize>, secrets: &[Range<usize>], text: &mut String) {
    let mut done = span.start;
    for secret in secrets {
        let (from, to) = (secret.start.clamp(done, span.end), secret.end.clamp(done, span.end));
        *text += source.slice(done..from);
        text.extend(source.slice(from..to).chars().map(|_| '*'));
        done = to;
    }
    *text += source.slice(done..span.end);
}

/// The same span of the same source.
impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        self.span() == other.span() && self.source().map(Arc::as_ptr) == other.source().map(Arc::as_ptr)
    }
}

impl Eq for Origin {}

/// `file:line:column`.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file().zip(self.position()) {
            Some((file, Position { line, column })) => {
                write!(f, "{}:{line}:{column}", crate::Printable(file))
            }
            None => f.write_str("<generated>"),
        }
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
