//! The text of one document.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::{Origin, Position};

/// The characters of a longer line are counted in blocks of this size.
const BLOCK_BYTES: usize = 1024;

/// The text of one document, and where in its file it begins.
///
/// Nodes and findings share it, so it lives exactly as long as something may still quote it.
pub struct Source {
    name: Arc<str>,
    text: String,
    start: Position,
    pub(crate) content: Content,
    host: Option<Origin>,
    secrets: Mutex<Secrets>,
    line_starts: OnceLock<Vec<usize>>,
    /// The number of characters before each block, once a place far into a line is asked for.
    block_starts: OnceLock<Vec<usize>>,
}

/// What cutting the stream found out about a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Json,
    Yaml,
    /// Had bytes that are not UTF-8, which now read U+FFFD.
    Damaged,
    TooLarge,
}

#[derive(Default)]
struct Secrets {
    ranges: Vec<Range<usize>>,
    /// Whether `ranges` is sorted and free of overlaps.
    tidy: bool,
}

impl Source {
    pub(crate) fn new(name: Arc<str>, text: String, start: Position, content: Content) -> Self {
        let (secrets, line_starts, block_starts) = Default::default();
        Self { name, text, start, content, host: None, secrets, line_starts, block_starts }
    }

    /// Text that is in no file, such as an argument, so that findings can still mark it.
    pub fn from_text(name: &str, text: String) -> Arc<Self> {
        Arc::new(Self::new(name.into(), text, Position::START, Content::Yaml))
    }

    pub(crate) fn inside(self, host: Origin) -> Self {
        if host.is_secret() {
            self.mark_secret(0..self.text.len());
        }
        Self { host: Some(host), ..self }
    }

    /// The file's name, or for a document inside a string, what that string is called.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// The document's text, secrets included. Show users [`Origin::line`] instead.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where in its file the document begins.
    pub fn start(&self) -> Position {
        self.start
    }

    /// The string that holds this document, if it is inside another one.
    pub fn host(&self) -> Option<&Origin> {
        self.host.as_ref()
    }

    /// The place of a range of [`text`](Self::text).
    pub fn origin(self: &Arc<Self>, span: Range<usize>) -> Origin {
        Origin::new(Arc::clone(self), span)
    }

    /// The position of a byte offset in the file, and the span of its line without the line break.
    pub(crate) fn locate(&self, offset: usize) -> (Position, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let after_breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        let index = starts.partition_point(|&start| start <= offset).saturating_sub(1);
        let start = starts.get(index).copied().unwrap_or(0);
        let end = starts.get(index + 1).copied().unwrap_or(self.text.len());
        let length = self.slice(start..end).trim_end_matches(['\r', '\n']).len();
        let first_column = if index == 0 { self.start.column } else { 1 };
        let column = first_column + self.count_characters(start..offset);
        (Position { line: self.start.line + index, column }, start..start + length)
    }

    /// Takes constant time, since a file of JSON may be one line with a finding every few bytes.
    fn count_characters(&self, span: Range<usize>) -> usize {
        if span.len() <= BLOCK_BYTES {
            return self.slice(span).chars().count();
        }
        let boundary = |block: usize| self.text.floor_char_boundary(block * BLOCK_BYTES);
        let starts = self.block_starts.get_or_init(|| {
            let running_total = |total: &mut usize, block: usize| {
                let length = self.slice(boundary(block)..boundary(block + 1)).chars().count();
                Some(std::mem::replace(total, *total + length))
            };
            (0..=self.text.len() / BLOCK_BYTES).scan(0, running_total).collect()
        });
        let [start, end] = [span.start, span.end].map(|offset| {
            let block = offset / BLOCK_BYTES;
            starts.get(block).unwrap_or(&0) + self.slice(boundary(block)..offset).chars().count()
        });
        end.saturating_sub(start)
    }

    pub(crate) fn slice(&self, span: Range<usize>) -> &str {
        self.text.get(span).unwrap_or_default()
    }

    pub(crate) fn mark_secret(&self, span: Range<usize>) {
        if !span.is_empty() {
            let mut secrets = self.lock_secrets();
            secrets.ranges.push(span);
            secrets.tidy = false;
        }
    }

    /// The secret ranges that overlap `span`, in order.
    pub(crate) fn secrets_in(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        let mut secrets = self.lock_secrets();
        if !std::mem::replace(&mut secrets.tidy, true) {
            secrets.ranges.sort_unstable_by_key(|range| range.start);
            secrets.ranges.dedup_by(|next, kept| {
                let overlaps = next.start <= kept.end;
                if overlaps {
                    kept.end = kept.end.max(next.end);
                }
                overlaps
            });
        }
        let first = secrets.ranges.partition_point(|range| range.end <= span.start);
        secrets.ranges.iter().skip(first).take_while(|range| range.start < span.end).cloned().collect()
    }

    fn lock_secrets(&self) -> MutexGuard<'_, Secrets> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Leaves the text out, since it may hold secrets.
impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("name", &self.name).field("start", &self.start).finish_non_exhaustive()
    }
}
