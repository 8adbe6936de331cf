//! `podwright.toml`: the options of `check` that a repository keeps.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use podwright::check::pod_security::Level;
use podwright::check::{FeatureGates, Version};
use podwright::document::Printable;
use podwright::explain::Explanation;
use serde::{Deserialize, Deserializer, de};

const FILE_NAME: &str = "podwright.toml";

/// Each key is an option's name. Paths count from `folder`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Config {
    #[serde(skip)]
    pub(super) folder: PathBuf,
    pub(super) kubernetes_version: Parsed<Version>,
    pub(super) feature_gates: Parsed<FeatureGates>,
    pub(super) pod_security: Option<Parsed<Level>>,
    pub(super) profile: Option<PathBuf>,
    pub(super) crds: Vec<PathBuf>,
    pub(super) schemas: Vec<PathBuf>,
    pub(super) require_schemas: bool,
    pub(super) strict: bool,
    pub(super) allow: Vec<Parsed<Explanation>>,
    pub(super) skip: Vec<String>,
    pub(super) exclude: Vec<String>,
}

/// Text that is read as the command line reads it.
#[derive(Default)]
pub(super) struct Parsed<T>(pub(super) T);

impl Config {
    /// The file in or above the working folder, but not above a repository's root.
    pub(super) fn nearest() -> Option<PathBuf> {
        let working_folder = std::env::current_dir().ok()?;
        let is_last = |folder: &&Path| folder.join(FILE_NAME).is_file() || folder.join(".git").exists();
        Some(working_folder.ancestors().find(is_last)?.join(FILE_NAME)).filter(|file| file.is_file())
    }

    pub(super) fn read(file: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let config = toml::from_str(&std::fs::read_to_string(file)?)?;
            let folder = std::path::absolute(file)?.parent().map(Path::to_owned).unwrap_or_default();
            Ok(Self { folder, ..config })
        };
        read().with_context(|| format!("cannot use {}", Printable(&file.to_string_lossy())))
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(de::Error::custom)
    }
}
