//! Turning the paths that a user names into documents.

mod exclusions;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder};
use podwright_document::{Document, Printable, Source, Sources, parse};

pub use self::exclusions::{BadPattern, Exclusions};

/// What findings call standard input.
pub const STDIN_NAME: &str = "<stdin>";

/// A path that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}", Printable(.name))]
pub struct Unreadable {
    /// The path, as findings would name it.
    pub name: Arc<str>,
    /// Why not.
    pub source: io::Error,
}

/// A file or standard input, not yet opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// `-`.
    Stdin,
    /// A path that the user named, which may be a pipe.
    Named(PathBuf),
    /// A file that was found in a folder.
    Found(PathBuf),
}

impl Input {
    /// What findings call it.
    pub fn name(&self) -> Arc<str> {
        self.path().map_or_else(|| STDIN_NAME.into(), name_of)
    }

    /// Its path, unless it is standard input.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Stdin => None,
            Self::Named(path) | Self::Found(path) => Some(path),
        }
    }

    /// Opens it, to be cut into documents as it is read.
    pub fn open(&self) -> Result<Sources<Box<dyn Read + Send>>, Unreadable> {
        let reader: Box<dyn Read + Send> = match self.path() {
            Some(path) => Box::new(File::open(path).map_err(|source| self.unreadable(source))?),
            None => Box::new(io::stdin()),
        };
        Ok(Sources::new(self.name(), reader))
    }

    /// Parses all of its documents, leaving out empty ones.
    pub fn documents(&self) -> Result<Vec<Document>, Unreadable> {
        Ok(self.sources()?.iter().filter_map(parse).collect())
    }

    fn sources(&self) -> Result<Vec<Arc<Source>>, Unreadable> {
        self.open()?.collect::<Result<_, _>>().map_err(|source| self.unreadable(source))
    }

    pub(crate) fn unreadable(&self, source: io::Error) -> Unreadable {
        Unreadable { name: self.name(), source }
    }
}

/// The inputs at a path: standard input for `-`, a file, or the YAML and JSON files of a folder by name.
///
/// In a folder, hidden paths and what `.gitignore` and `.ignore` list are left out, and links to folders
/// are not followed.
pub fn find(path: &Path) -> Box<dyn Iterator<Item = Result<Input, Unreadable>> + Send> {
    find_except(path, &Exclusions::default())
}

/// As [`find`], without what `exclusions` match.
pub fn find_except(
    path: &Path,
    exclusions: &Exclusions,
) -> Box<dyn Iterator<Item = Result<Input, Unreadable>> + Send> {
    if path == Path::new("-") {
        return Box::new(std::iter::once(Ok(Input::Stdin)));
    }
    let is_folder = path.is_dir();
    if exclusions.contain(path, path, is_folder) {
        return Box::new(std::iter::empty());
    }
    if !is_folder {
        return Box::new(std::iter::once(Ok(Input::Named(path.to_owned()))));
    }
    let (exclusions, root, name) = (exclusions.clone(), path.to_owned(), name_of(path));
    let is_wanted = move |entry: &DirEntry| {
        !exclusions.contain(entry.path(), &root, entry.file_type().is_some_and(|sort| sort.is_dir()))
    };
    let mut walk = WalkBuilder::new(path);
    // Siblings differ only at the end, and bytes compare much faster than components.
    walk.require_git(false)
        .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
        .filter_entry(is_wanted);
    Box::new(walk.build().filter_map(move |entry| match entry {
        Ok(entry) => is_document_file(&entry).then(|| Ok(Input::Found(entry.into_path()))),
        Err(error) => Some(Err(unreadable_in_walk(&name, error))),
    }))
}

/// Parses every document at a path, as [`find`] understands it.
pub fn read(path: &Path) -> Result<Vec<Document>, Unreadable> {
    read_with(&[path], |document| document)
}

/// Parses every document at some paths and passes it through `work`, on all cores.
pub fn read_with<T: Send>(
    paths: &[impl AsRef<Path>],
    work: impl Fn(Document) -> T + Sync,
) -> Result<Vec<T>, Unreadable> {
    let mut sources = Vec::new();
    for input in paths.iter().flat_map(|path| find(path.as_ref())) {
        sources.append(&mut input?.sources()?);
    }
    Ok(crate::parallel::map(&sources, |source| parse(source).map(&work)).into_iter().flatten().collect())
}

/// A broken link counts, so that it is reported.
fn is_document_file(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    let is_file = || {
        entry.file_type().is_some_and(|sort| sort.is_file())
            || entry.path_is_symlink() && entry.path().metadata().map_or(true, |target| target.is_file())
    };
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known)) && is_file()
}

fn unreadable_in_walk(name: &Arc<str>, error: ignore::Error) -> Unreadable {
    match error {
        ignore::Error::WithPath { path, err } => unreadable_in_walk(&name_of(&path), *err),
        ignore::Error::WithDepth { err, .. } => unreadable_in_walk(name, *err),
        ignore::Error::Io(error) => Unreadable { name: Arc::clone(name), source: error.kind().into() },
        other => Unreadable {
            name: Arc::clone(name),
            source: io::Error::other(Printable(&other.to_string()).to_string()),
        },
    }
}

pub(crate) fn name_of(path: &Path) -> Arc<str> {
    let name = path.to_string_lossy();
    name.strip_prefix("./").unwrap_or(&name).into()
}
