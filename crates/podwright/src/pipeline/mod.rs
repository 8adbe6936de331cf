//! Checking files, folders and streams on all cores, in bounded memory, with verdicts in input order.

mod judge;
mod read;
mod resource;
mod summary;

use std::io;
use std::path::Path;

use podwright_check::Target;

use self::judge::Judge;
pub use self::resource::{Resource, Skip};
pub use self::summary::Summary;
use crate::input;

/// What to check for.
#[derive(Default)]
pub struct Options {
    /// The server whose verdict is wanted.
    pub target: Target,
}

/// Checks every document at `paths`, and passes the verdicts to `report` a batch at a time.
///
/// A path that cannot be read does not end the run: it is listed in the summary. Only `report` can fail.
pub fn check(
    paths: &[impl AsRef<Path>],
    options: Options,
    mut report: impl FnMut(&[Resource]) -> io::Result<()>,
) -> io::Result<Summary> {
    let mut summary = Summary { version: options.target.version, ..Summary::default() };
    let found = paths.iter().flat_map(|path| input::find(path.as_ref()));
    let inputs: Vec<_> =
        found.filter_map(|input| input.map_err(|error| summary.unreadable.push(error)).ok()).collect();
    let judge = Judge::new(options);
    read::for_each_document(
        &inputs,
        |_, source, resources| judge.document(source, resources),
        |_, part| {
            let resources = part.map_err(|error| summary.unreadable.push(error)).unwrap_or_default();
            resources.iter().for_each(|resource| summary.count(resource));
            report(&resources)
        },
    )?;
    Ok(summary)
}
