//! Reading the documents that a command is given.

use std::path::Path;

use anyhow::{Result, ensure};
use podwright::check::manifest;
use podwright::document::{Document, Finding, Node, Printable};
use podwright::input::{self, STDIN_NAME};

/// The documents of a file, a folder or `-`. It is an error if there is none.
pub(crate) fn read(path: &Path) -> Result<Vec<Document>> {
    let documents = input::read(path)?;
    ensure!(!documents.is_empty(), "{} holds no document", name(path));
    Ok(documents)
}

/// The documents of several paths, in order.
pub(crate) fn read_all(paths: &[impl AsRef<Path>]) -> Result<Vec<Document>> {
    stdin_at_most_once(paths)?;
    let documents: Vec<_> = paths.iter().map(|path| read(path.as_ref())).collect::<Result<_>>()?;
    Ok(documents.into_iter().flatten().collect())
}

/// The objects of several paths, with lists unpacked. What is wrong with their text joins `found`.
pub(crate) fn read_objects(paths: &[impl AsRef<Path>], found: &mut Vec<Finding>) -> Result<Vec<Node>> {
    let objects = read_all(paths)?.into_iter().flat_map(manifest::objects);
    let roots = objects.filter_map(|object| {
        found.extend(object.findings);
        object.root
    });
    Ok(roots.collect())
}

/// Refuses a second `-`, which would read as empty.
pub(crate) fn stdin_at_most_once(paths: &[impl AsRef<Path>]) -> Result<()> {
    let uses = paths.iter().filter(|path| path.as_ref() == Path::new("-")).count();
    ensure!(uses <= 1, "`-` is given {uses} times, but standard input can be read only once");
    Ok(())
}

/// What messages call a path.
pub(super) fn name(path: &Path) -> String {
    if path == Path::new("-") { STDIN_NAME.into() } else { Printable(&path.to_string_lossy()).to_string() }
}
