//! The options that name a profile and give its parameters. A [`Refusal`] from here is exit status 1.

use std::path::{Path, PathBuf};

use anyhow::Result;
use podwright::compose::{LoadError, Parameters, Profile, Refusal, only_document};
use podwright::document::Node;
use podwright::input;

use super::input::name;

// `--profile`, with `--set` and `--values`.
#[derive(Debug, clap::Args)]
pub(crate) struct ProfileArgs {
    /// The platform's profile: a file, or the built-in kandev, ci-runner or notebook
    #[arg(short, long, value_name = "NAME|FILE")]
    profile: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) parameters: ParameterArgs,
}

// `--set` and `--values`, for a command that has a `profile` argument.
#[derive(Debug, clap::Args)]
pub(crate) struct ParameterArgs {
    /// A parameter of the profile; write a list or map as JSON
    #[arg(long, value_name = "KEY=VALUE", requires = "profile")]
    set: Vec<String>,

    /// A YAML or JSON file of parameters; later files and --set win
    #[arg(long, value_name = "FILE", requires = "profile")]
    pub(crate) values: Vec<PathBuf>,
}

impl ProfileArgs {
    /// The profile, if one was named.
    pub(crate) fn load(&self) -> Result<Option<Profile>> {
        self.profile.as_deref().map(load).transpose()
    }
}

impl ParameterArgs {
    pub(crate) fn read(&self) -> Result<Parameters> {
        let mut parameters = Parameters::default();
        for path in &self.values {
            let documents = input::read(path)?;
            if !documents.is_empty() {
                parameters.set_all(&only_document(&name(path), documents).inspect_err(hide_text)?)?;
            }
        }
        for (index, assignment) in self.set.iter().enumerate() {
            // It is not quoted back, since it may be a secret.
            let Some((name, value)) = assignment.split_once('=') else {
                anyhow::bail!("`--set` takes KEY=VALUE, but number {} has no `=`", index + 1);
            };
            parameters.set(name, value);
        }
        Ok(parameters)
    }
}

pub(crate) fn load(name_or_path: &Path) -> Result<Profile> {
    Profile::load(name_or_path).map_err(|error| match error {
        LoadError::Invalid(refusal) => refusal.into(),
        unreadable => unreadable.into(),
    })
}

/// The one document of a file or `-`, or what is wrong with its text.
pub(crate) fn read_only_document(path: &Path) -> Result<Result<Node, Refusal>> {
    Ok(only_document(&name(path), input::read(path)?))
}

/// In values that could not be read, there is no telling which are secret.
fn hide_text(refusal: &Refusal) {
    for source in refusal.findings.iter().filter_map(|finding| finding.origin.source()) {
        source.origin(0..source.text().len()).mark_secret();
    }
}
