//! Folders of JSON Schemas, laid out as kubeconform's users have them.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use podwright_document::{Document, Printable, Sources, parse};

use super::resource::Resource;
use crate::names::Name;

/// A kind's schema, or why its file is unusable. `None` if there is no file.
type Found = Option<Result<Resource, String>>;

/// Shared, so that a file can be read without holding the lock on the table.
type Slot = Arc<OnceLock<Found>>;

#[derive(Default)]
pub(super) struct Catalogues {
    folders: Vec<PathBuf>,
    /// By `apiVersion` and `kind`.
    found: RwLock<HashMap<(String, String), Slot>>,
}

impl Catalogues {
    pub(super) fn add(&mut self, folder: PathBuf) {
        self.folders.push(folder);
        self.found = RwLock::default();
    }

    /// Gives `read` the schema of a kind, whose file is read only the first time.
    pub(super) fn with<T>(&self, api_version: &str, kind: &str, read: impl FnOnce(&Found) -> T) -> T {
        if self.folders.is_empty() {
            return read(&None);
        }
        let key = (api_version.to_owned(), kind.to_owned());
        let known = self.found.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let cell = known.unwrap_or_else(|| {
            Arc::clone(self.found.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_default())
        });
        read(cell.get_or_init(|| self.find(api_version, kind)))
    }

    fn find(&self, api_version: &str, kind: &str) -> Found {
        let ((group, version), kind) = (api_version.split_once('/')?, kind.to_lowercase());
        // These become part of a path, which must stay inside the folder.
        if !(Name::Subdomain.accepts(group) && Name::Label.accepts(version) && Name::Label.accepts(&kind)) {
            return None;
        }
        let short_group = group.split('.').next()?;
        let names = [
            format!("{group}/{kind}_{version}.json"),
            format!("{kind}-{short_group}-{version}.json"),
            format!("{kind}_{version}.json"),
        ];
        let path = self
            .folders
            .iter()
            .flat_map(|folder| names.iter().map(|name| folder.join(name)))
            .find(|path| path.is_file())?;
        Some(load(&path).map_err(|reason| format!("{}: {reason}", Printable(&path.to_string_lossy()))))
    }
}

fn load(path: &Path) -> Result<Resource, String> {
    let first_document = || -> io::Result<Option<Document>> {
        let mut sources = Sources::new(&*path.to_string_lossy(), BufReader::new(File::open(path)?));
        sources.find_map(|source| source.map(|source| parse(&source)).transpose()).transpose()
    };
    match first_document().map_err(|error| error.to_string())? {
        Some(Document { root: Some(root), .. }) if root.as_map().is_some() => {
            Ok(Resource::from_catalogue(&root))
        }
        Some(Document { root: None, findings }) => {
            Err(findings.into_iter().next().map(|finding| finding.message).unwrap_or_default())
        }
        _ => Err("it does not hold a schema".into()),
    }
}
