//! The text of one document.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::{Origin, Position};

/// Lines and columns are counted from the start of a block of this size.
const BLOCK_BYTES: usize = 2048;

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
    /// The position after each block, once a place beyond the first is asked for.
    block_ends: OnceLock<Vec<Position>>,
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
        let (secrets, block_ends) = Default::default();
        Self { name, text, start, content, host: None, secrets, block_ends }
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

    /// The position of a byte offset in the file.
    ///
    /// Takes constant time, since a file of JSON may be one line with a finding every few bytes.
    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let block = offset / BLOCK_BYTES;
        let block_ends = || {
            let pass = |position: &mut Position, block: &[u8]| {
                *position = position.after(block);
                Some(*position)
            };
            self.text.as_bytes().chunks_exact(BLOCK_BYTES).scan(self.start, pass).collect()
        };
        let start =
            block.checked_sub(1).and_then(|before| self.block_ends.get_or_init(block_ends).get(before));
        start
            .unwrap_or(&self.start)
            .after(self.text.as_bytes().get(block * BLOCK_BYTES..offset).unwrap_or_default())
    }

    /// The line that holds `offset`, without its line break, as far as it lies within `reach` bytes.
    /// Also whether that is all of it.
    pub(crate) fn line_around(&self, offset: usize, reach: usize) -> (Range<usize>, bool) {
        let from = self.text.ceil_char_boundary(offset.saturating_sub(reach));
        let to = self.text.floor_char_boundary(offset.saturating_add(reach));
        let start = memchr::memrchr(b'\n', self.slice(from..offset).as_bytes()).map(|at| from + at + 1);
        let end = memchr::memchr(b'\n', self.slice(offset..to).as_bytes()).map(|at| offset + at);
        let is_whole = (start.is_some() || from == 0) && (end.is_some() || to == self.text.len());
        let start = start.unwrap_or(from);
        (start..start + self.slice(start..end.unwrap_or(to)).trim_end_matches('\r').len(), is_whole)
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
