//! Remembering a place without keeping its document in memory.

use std::ops::Range;
use std::sync::Arc;

use crate::source::Content;
use crate::{Origin, Position, Source};

/// The place of an [`Origin`] and a copy of its one line, with secrets masked.
#[derive(Clone, Debug)]
pub struct Bookmark {
    file: Arc<str>,
    start: Position,
    line: Box<str>,
    span: Range<usize>,
}

impl Bookmark {
    /// Remembers `origin`, unless nobody wrote it.
    pub fn of(origin: &Origin) -> Option<Self> {
        let line = origin.in_file().line()?;
        let indent = line.text.get(..line.span.start)?.chars().count();
        let start = Position { column: line.position.column.saturating_sub(indent).max(1), ..line.position };
        Some(Self { file: Arc::clone(origin.file()?), start, line: line.text.into(), span: line.span })
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The same position again, in a source that has only that line.
    pub fn origin(&self) -> Origin {
        let source = Source::new(Arc::clone(&self.file), self.line.to_string(), self.start, Content::Yaml);
        Arc::new(source).origin(self.span.clone())
    }
}
