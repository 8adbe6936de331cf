//! `podwright.toml`: the options of `check` that a repository keeps.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use podwright::check::pod_security::Level;
use podwright::check::{FeatureGates, Version};
use podwright::document::Printable;
use podwright::explain::Explanation;
use serde::{Deserialize, Deserializer, de};

const FILE_NAME: &str = "podwright.toml";
const MOST_BYTES: u64 = 1 << 20;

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
            let mut text = String::new();
            let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(file)?);
            decoded.take(MOST_BYTES + 1).read_to_string(&mut text)?;
            ensure!(text.len() as u64 <= MOST_BYTES, "it is larger than {} MiB", MOST_BYTES >> 20);
            let config = toml::from_str(&text).map_err(|error| without_excerpt(&error, &text))?;
            let folder = std::path::absolute(file)?.parent().map(Path::to_owned).unwrap_or_default();
            Ok(Self { folder, ..config })
        };
        read().with_context(|| format!("cannot use {}", Printable(&file.to_string_lossy())))
    }
}

/// The library would quote the line as it is, control characters and all.
fn without_excerpt(error: &toml::de::Error, text: &str) -> anyhow::Error {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    anyhow!("line {}, column {column}: {}", before.matches('\n').count() + 1, Printable(error.message()))
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(de::Error::custom)
    }
}
