//! Turning the paths that a user names into documents.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use podwright_document::{Document, Printable, Sources, parse};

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
        let parsed = self.open()?.filter_map(|source| source.map(|source| parse(&source)).transpose());
        parsed.collect::<Result<_, _>>().map_err(|source| self.unreadable(source))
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
    if path == Path::new("-") {
        return Box::new(std::iter::once(Ok(Input::Stdin)));
    }
    if !path.is_dir() {
        return Box::new(std::iter::once(Ok(Input::Named(path.to_owned()))));
    }
    let folder = name_of(path);
    let walk = WalkBuilder::new(path).require_git(false).sort_by_file_path(Path::cmp).build();
    Box::new(walk.filter_map(move |entry| match entry {
        Ok(entry) => {
            let is_file = entry.file_type()?.is_file() || entry.path_is_symlink() && entry.path().is_file();
            (is_file && is_yaml_or_json(entry.path())).then(|| Ok(Input::Found(entry.into_path())))
        }
        Err(error) => Some(Err(Unreadable { name: Arc::clone(&folder), source: io::Error::other(error) })),
    }))
}

/// Parses every document at a path, as [`find`] understands it.
pub fn read(path: &Path) -> Result<Vec<Document>, Unreadable> {
    let mut documents = Vec::new();
    for input in find(path) {
        documents.append(&mut input?.documents()?);
    }
    Ok(documents)
}

fn is_yaml_or_json(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub(crate) fn name_of(path: &Path) -> Arc<str> {
    let name = path.to_string_lossy();
    name.strip_prefix("./").unwrap_or(&name).into()
}
