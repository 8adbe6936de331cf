//! Looking ahead in an input that can be read only once.
//!
//! A custom resource may come before its definition. When the first one is met, the rest of the stream is
//! put aside and searched. A stream with no custom resource is never copied.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::sync::Arc;

use podwright_document::{Position, Source, Sources};
use tempfile::SpooledTempFile;

use super::definitions::may_hold_definition;
use crate::input::Input;

/// More than this goes to a temporary file that has no name.
const SPOOL_MEMORY_BYTES: usize = 16 << 20;

pub(super) type Documents<'a> = Box<dyn Iterator<Item = io::Result<Arc<Source>>> + Send + 'a>;

/// Standard input or a pipe.
pub(super) struct Stream {
    rest: Documents<'static>,
    /// Those among the documents so far, until they are asked for.
    definitions: Option<Spool>,
}

/// Documents put aside, to be read back in order.
struct Spool {
    name: Arc<str>,
    text: BufWriter<SpooledTempFile>,
    entries: Vec<Entry>,
}

enum Entry {
    Written { start: Position, length: usize },
    Kept(io::Result<Arc<Source>>),
}

impl Stream {
    pub(super) fn new(input: Input) -> Self {
        let definitions = Some(Spool::new(input.name()));
        // Opening a pipe waits for its writer, so it is left until its turn.
        let rest = std::iter::once(input).flat_map(|input| open(&input));
        Self { rest: Box::new(rest), definitions }
    }

    /// Every document of the whole stream that may hold a definition. Only the first call gives any.
    pub(super) fn take_definitions(&mut self) -> Documents<'static> {
        let Some(name) = self.definitions.as_ref().map(|spool| Arc::clone(&spool.name)) else {
            return Box::new(std::iter::empty());
        };
        let mut rest = Spool::new(name);
        while self.next().is_some_and(|document| rest.push(document)) {}
        self.rest = rest.into_documents();
        Box::new(self.definitions.take().into_iter().flat_map(Spool::into_documents))
    }
}

impl Iterator for Stream {
    type Item = io::Result<Arc<Source>>;

    fn next(&mut self) -> Option<Self::Item> {
        let document = self.rest.next()?;
        if let Some(definitions) = &mut self.definitions {
            match &document {
                Ok(source) if !may_hold_definition(source) => true,
                Ok(source) => definitions.push(Ok(Arc::clone(source))),
                Err(error) => definitions.push(Err(io::Error::new(error.kind(), error.to_string()))),
            };
        }
        Some(document)
    }
}

/// The documents of an input, or the error from opening it.
pub(super) fn open(input: &Input) -> Documents<'static> {
    match input.open() {
        Ok(sources) => Box::new(sources),
        Err(unreadable) => Box::new(std::iter::once(Err(unreadable.source))),
    }
}

impl Spool {
    fn new(name: Arc<str>) -> Self {
        Self { name, text: BufWriter::new(SpooledTempFile::new(SPOOL_MEMORY_BYTES)), entries: Vec::new() }
    }

    /// Returns whether all is still well. A failure is kept, and read back in the document's place.
    fn push(&mut self, document: io::Result<Arc<Source>>) -> bool {
        // A document that was too large, not UTF-8 or cut off a Secret would not read the same again.
        let is_intact = |source: &Arc<Source>| {
            let text = source.text();
            !text.is_empty()
                && (text.is_ascii() || !text.contains(['\u{fffd}', '\u{feff}']))
                && !source.origin(0..1).is_secret()
        };
        let entry = match document {
            Ok(source) if is_intact(&source) => match self.text.write_all(source.text().as_bytes()) {
                Ok(()) => Entry::Written { start: source.start(), length: source.text().len() },
                Err(error) => Entry::Kept(Err(without_room(&error))),
            },
            other => Entry::Kept(other),
        };
        !matches!(self.entries.push_mut(entry), Entry::Kept(Err(_)))
    }

    fn into_documents(self) -> Documents<'static> {
        let Self { name, text, entries } = self;
        let rewound =
            text.into_inner().map_err(io::Error::from).and_then(|mut file| file.rewind().map(|()| file));
        let mut text = match rewound {
            Ok(file) => BufReader::new(file),
            Err(error) => return Box::new(std::iter::once(Err(without_room(&error)))),
        };
        Box::new(entries.into_iter().flat_map(move |entry| match entry {
            Entry::Written { start, length } => {
                Sources::new(Arc::clone(&name), (&mut text).take(length as u64)).starting_at(start).collect()
            }
            Entry::Kept(document) => vec![document],
        }))
    }
}

fn without_room(error: &io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("a long stream with custom resources needs a temporary file: {error}"),
    )
}
