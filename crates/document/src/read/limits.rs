//! What bounds the time and memory that one document can take.
//!
//! An API server refuses a request over 3 MiB, so only a `List` of thousands of objects comes near these.

use std::sync::Arc;

use super::{Fatal, rules};
use crate::{Finding, Origin, Source};

/// The size of one document, in bytes. A stream may hold any number of them.
pub const DOCUMENT_BYTES: usize = 64 << 20;
/// The number of values in one document.
pub const VALUES: usize = 3_000_000;
/// How deep lists and maps may nest.
pub const DEPTH: usize = 128;
/// The memory that the copies made by one document's anchors and aliases may take, in bytes.
pub const ALIAS_BYTES: usize = 64 << 20;

/// Counts a document's values as they are read.
#[derive(Default)]
pub(super) struct Budget {
    values: usize,
}

impl Budget {
    /// Admits one more value, `depth` levels down.
    #[inline]
    pub(super) fn admit(&mut self, depth: usize, at: impl FnOnce() -> Origin) -> Result<(), Fatal> {
        self.values += 1;
        match (depth > DEPTH, self.values > VALUES) {
            (false, false) => Ok(()),
            (true, _) => Err(too_deep(at())),
            (_, true) => Err(split_up(at(), format!("the document has more than {VALUES} values"))),
        }
    }
}

pub(super) fn too_large(source: &Arc<Source>) -> Fatal {
    let message = format!("the document is larger than {} MiB; reading stopped here", DOCUMENT_BYTES >> 20);
    split_up(source.origin(0..0), message)
}

pub(super) fn too_deep(at: Origin) -> Fatal {
    Finding::error(rules::INPUT_LIMIT, at, format!("lists and maps nest more than {DEPTH} deep")).into()
}

pub(super) fn too_many_copies(at: Origin) -> Fatal {
    let message = format!("anchors and aliases expand to more than {} MiB", ALIAS_BYTES >> 20);
    Finding::error(rules::INPUT_LIMIT, at, message).into()
}

fn split_up(at: Origin, message: String) -> Fatal {
    Finding::error(rules::INPUT_LIMIT, at, message)
        .with_help("write it as several documents, with `---` between them")
        .into()
}
