//! Paths to leave out.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use podwright_document::Printable;

use crate::repository::join;

/// Patterns in the syntax of `.gitignore`.
#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    working_folder: PathBuf,
    /// Each set with the folder that it counts from.
    sets: Vec<(PathBuf, Gitignore)>,
}

/// A pattern that cannot be parsed.
#[derive(Debug, thiserror::Error)]
#[error("cannot exclude paths: {}", Printable(&.0.to_string()))]
pub struct BadPattern(ignore::Error);

impl Exclusions {
    /// Adds patterns that count from `folder`.
    pub fn add(&mut self, folder: &Path, patterns: &[String]) -> Result<(), BadPattern> {
        if patterns.is_empty() {
            return Ok(());
        }
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns {
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            builder.add_line(None, anchored.unwrap_or(pattern)).map_err(BadPattern)?;
        }
        self.working_folder = std::env::current_dir().unwrap_or_default();
        self.sets.push((join(&self.working_folder, folder), builder.build().map_err(BadPattern)?));
        Ok(())
    }

    /// Outside a set's folder, `path` is matched as it was typed, and from `root`, where its walk began.
    pub(super) fn contain(&self, path: &Path, root: &Path, is_folder: bool) -> bool {
        self.sets.iter().any(|(folder, set)| {
            let matches = |path: &Path| {
                !path.as_os_str().is_empty() && set.matched_path_or_any_parents(path, is_folder).is_ignore()
            };
            match join(&self.working_folder, path).strip_prefix(folder) {
                Ok(inside) => matches(inside),
                Err(_) => {
                    set.matched(path.strip_prefix("/").unwrap_or(path), is_folder).is_ignore()
                        || path.strip_prefix(root).is_ok_and(matches)
                }
            }
        })
    }
}
