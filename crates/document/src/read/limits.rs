//! What bounds the time and memory that one document can take.
//!
//! An API server refuses a request over 3 MiB, so only a `List` of thousands of objects comes near these.

use std::sync::Arc;

use super::{Fatal, rules};
use crate::{Finding, Origin, Source};

/// The size of one document, in bytes. A stream may hold any number of them.
pub const DOCUMENT_BYTES: usize = 64 << 20;
/// The number of keys and values in one document.
pub const VALUES: usize = 3_000_000;
/// How deep lists and maps may nest.
pub const DEPTH: usize = 128;
/// The memory that the copies made by one document's anchors and aliases may take, in bytes.
pub const ALIAS_BYTES: usize = 64 << 20;
/// How many times the size of the document itself that memory may be, so that many small ones cost little too.
pub const ALIAS_GROWTH: usize = 1000;
/// The number of findings about one object. One more stands for all the rest.
pub const FINDINGS: usize = 50_000;
/// From this many values on, memory matters more than time.
const MANY_VALUES: usize = 100_000;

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
            (_, true) => Err(too_many_values(at())),
        }
    }

    /// Gives back a list's or map's spare room once the document is large. Spare room is most of a small one.
    #[inline]
    pub(super) fn trim<T>(&self, items: &mut Vec<T>) {
        if self.values > MANY_VALUES {
            items.shrink_to_fit();
        }
    }
}

pub(super) fn too_large(source: &Arc<Source>) -> Fatal {
    let message = format!("the document is larger than {} MiB; reading stopped here", DOCUMENT_BYTES >> 20);
    split_up(source.origin(0..0), message)
}

pub(super) fn too_many_values(at: Origin) -> Fatal {
    split_up(at, format!("the document has more than {VALUES} values"))
}

pub(super) fn too_deep(at: Origin) -> Fatal {
    Finding::error(rules::INPUT_LIMIT, at, format!("lists and maps nest more than {DEPTH} deep")).into()
}

/// Admits `copied` bytes of copies in all, in a document of `written` bytes.
pub(super) fn admit_copies(copied: usize, written: usize, at: &Origin) -> Result<(), Fatal> {
    let limit = match copied {
        _ if copied > ALIAS_BYTES => format!("{} MiB", ALIAS_BYTES >> 20),
        _ if copied / ALIAS_GROWTH > written => format!("{ALIAS_GROWTH} times the document's size"),
        _ => return Ok(()),
    };
    let message = format!("anchors and aliases expand to more than {limit}");
    Err(Finding::error(rules::INPUT_LIMIT, at.clone(), message).into())
}

pub(crate) fn too_many_findings(at: Origin) -> Finding {
    Finding::error(
        rules::INPUT_LIMIT,
        at,
        format!("there are more than {FINDINGS} findings; the rest are left out"),
    )
}

fn split_up(at: Origin, message: String) -> Fatal {
    Finding::error(rules::INPUT_LIMIT, at, message)
        .with_help("write it as several documents, with `---` between them")
        .into()
}
