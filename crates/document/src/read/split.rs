//! Cutting a stream into documents before any is parsed, so that they can be parsed in parallel, in
//! bounded memory, and one syntax error hides nothing else.

use std::io::{self, Read};
use std::sync::{Arc, LazyLock};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use jiter::{Jiter, JiterErrorType, JsonErrorType};
use memchr::memmem::Finder;

use super::limits::DOCUMENT_BYTES;
use crate::secrets::Preceding;
use crate::source::Content;
use crate::{Position, Source};

/// Most files end within the first read. A stream is soon read in larger steps.
const FIRST_READ: usize = 4 << 10;
const USUAL_READ: usize = 64 << 10;
/// Only UTF-16 passes through this buffer, but every file pays for clearing it.
const TRANSCODED_BYTES: usize = 1024;

/// The documents of a YAML or JSON stream in UTF-8, or in UTF-16 with a byte order mark, not yet parsed.
pub struct Sources<R> {
    name: Arc<str>,
    /// Making it fails only for a buffer of under four bytes.
    reader: io::Result<DecodeReaderBytes<R, Vec<u8>>>,
    buffer: Vec<u8>,
    /// How much of `buffer` was handed out.
    consumed: usize,
    position: Position,
    at_end: bool,
    preceding: Preceding,
}

/// Where a document ends.
struct Cut {
    length: usize,
    /// Of the `---` line that follows it.
    separator: usize,
    content: Content,
}

impl<R: Read> Sources<R> {
    /// Reads from `reader`. `name` stands for the file in findings.
    pub fn new(name: impl Into<Arc<str>>, reader: R) -> Self {
        let reader = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build_with_buffer(reader, vec![0; TRANSCODED_BYTES]);
        let (buffer, consumed, at_end, preceding) = Default::default();
        Self { name: name.into(), reader, buffer, consumed, position: Position::START, at_end, preceding }
    }

    /// Counts lines and columns from `position`, for a stream that is the later part of a file.
    #[must_use]
    pub fn starting_at(self, position: Position) -> Self {
        Self { position, ..self }
    }

    fn rest(&self) -> &[u8] {
        self.buffer.get(self.consumed..).unwrap_or_default()
    }

    /// Doubles what is buffered, so that searching it again each time stays linear.
    fn fill(&mut self) -> io::Result<()> {
        let least = if self.buffer.capacity() == 0 { FIRST_READ } else { USUAL_READ };
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        let wanted = self.buffer.len().min(DOCUMENT_BYTES.saturating_sub(self.buffer.len())).max(least);
        self.buffer.reserve_exact(wanted);
        let reader = self.reader.as_mut().map_err(|error| error.kind())?;
        self.at_end = reader.take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        Ok(())
    }

    fn stop(&mut self) {
        (self.buffer, self.consumed, self.at_end) = (Vec::new(), 0, true);
    }

    fn take(&mut self, cut: &Cut) -> Option<Arc<Source>> {
        let taken = self.rest().get(..cut.length + cut.separator)?;
        let bytes = taken.get(..cut.length)?;
        let source = (!bytes.trim_ascii_start().is_empty()).then(|| {
            let (text, content) = match str::from_utf8(bytes) {
                Ok(text) => (text.to_owned(), cut.content),
                Err(_) => (String::from_utf8_lossy(bytes).into_owned(), Content::Damaged),
            };
            Arc::new(Source::new(Arc::clone(&self.name), text, self.position, content))
        });
        if !self.at_end || taken.len() < self.rest().len() {
            self.position = self.position.after(taken);
        }
        self.consumed += cut.length + cut.separator;
        source.inspect(|source| self.preceding.pass_on(source))
    }
}

impl<R: Read> Iterator for Sources<R> {
    type Item = io::Result<Arc<Source>>;

    fn next(&mut self) -> Option<Self::Item> {
        while !(self.at_end && self.rest().is_empty()) {
            let cut = find_cut(self.rest(), self.at_end);
            if cut.as_ref().map_or(self.rest().len(), |cut| cut.length) > DOCUMENT_BYTES {
                // The stream may be endless, so there is no skipping to the next document.
                self.stop();
                let name = Arc::clone(&self.name);
                return Some(Ok(Arc::new(Source::new(
                    name,
                    String::new(),
                    self.position,
                    Content::TooLarge,
                ))));
            }
            if let Some(cut) = cut {
                if let Some(source) = self.take(&cut) {
                    return Some(Ok(source));
                }
            } else if let Err(error) = self.fill() {
                self.stop();
                return Some(Err(error));
            }
        }
        None
    }
}

/// The end of the first document, or `None` if that takes more input.
fn find_cut(rest: &[u8], at_end: bool) -> Option<Cut> {
    let yaml = |length, separator| Cut { length, separator, content: Content::Yaml };
    if rest.trim_ascii_start().starts_with(b"{") {
        let mut json = Jiter::new(rest);
        return match json.next_skip() {
            Ok(()) => Some(Cut { length: json.current_index(), separator: 0, content: Content::Json }),
            Err(error) if !at_end && is_cut_short(&error.error_type) => None,
            // YAML's flow style, which kubectl also falls back to.
            Err(_) => flow_document_end(rest, at_end).map(|(length, separator)| yaml(length, separator)),
        };
    }
    static DASHES: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\n---"));
    let separator = DASHES.find_iter(rest).map(|at| at + 1);
    let mut cuts =
        std::iter::once(0).chain(separator).filter_map(|at| Some(yaml(at, separator_at(rest, at, at_end)?)));
    cuts.next().or_else(|| at_end.then(|| yaml(rest.len(), 0)))
}

/// Ends at a separator, or where the next object of a broken JSON stream begins.
fn flow_document_end(rest: &[u8], at_end: bool) -> Option<(usize, usize)> {
    let end_at = |at: usize| {
        let (before, line) = rest.split_at_checked(at)?;
        let next_object = line.starts_with(b"{") && before.trim_ascii_end().ends_with(b"}");
        Some((at, if next_object { 0 } else { separator_at(rest, at, at_end)? }))
    };
    memchr::memchr_iter(b'\n', rest)
        .find_map(|at| end_at(at + 1))
        .or_else(|| at_end.then_some((rest.len(), 0)))
}

/// The length of the line at `at`, if it is `---` and perhaps a comment.
fn separator_at(rest: &[u8], at: usize, at_end: bool) -> Option<usize> {
    let after = rest.get(at..)?.strip_prefix(b"---")?;
    let length = memchr::memchr(b'\n', after).map(|end| end + 1).or(at_end.then_some(after.len()))?;
    matches!(after.get(..length)?.trim_ascii_start(), [] | [b'#', ..]).then_some(3 + length)
}

fn is_cut_short(error: &JiterErrorType) -> bool {
    use JsonErrorType::{
        EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue,
    };
    matches!(
        error,
        JiterErrorType::JsonError(
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue
        )
    )
}
