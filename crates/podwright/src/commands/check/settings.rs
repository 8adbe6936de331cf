//! The options of `check` that `podwright.toml` can also give.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use podwright::check::Target;
use podwright::check::custom::Definitions;
use podwright::check::pod_security::Level;
use podwright::compose::{Parameters, Profile, Refusal};
use podwright::document::{Printable, has_errors};
use podwright::explain::Explanation;
use podwright::input::Exclusions;
use podwright::pipeline::{Options, read_definitions};

use super::config::{Config, Parsed};
use crate::shell::profile::{self, ProfileArgs};
use crate::shell::target::TargetArgs;

#[derive(Debug, clap::Args)]
pub(super) struct Settings {
    #[command(flatten)]
    target: TargetArgs,

    /// Also enforce a Pod Security Standard: baseline or restricted
    #[arg(long, value_name = "LEVEL")]
    pod_security: Option<Level>,

    #[command(flatten)]
    profile: ProfileArgs,

    /// A file or folder of CustomResourceDefinitions, besides those in the input
    #[arg(long, value_name = "PATH")]
    pub(super) crds: Vec<PathBuf>,

    /// A catalogue of JSON Schemas for custom resources, laid out as `group/kind_version.json`
    #[arg(long, value_name = "DIR")]
    schemas: Vec<PathBuf>,

    /// Make it an error if a custom resource has no schema
    #[arg(long)]
    require_schemas: bool,

    /// Make every warning an error
    #[arg(long)]
    strict: bool,

    /// Turn off the warnings of these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    allow: Vec<Explanation>,

    /// Skip these kinds, each as Kind, Kind.group or apiVersion/Kind
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    skip: Vec<String>,

    /// Leave out the paths that match, as a line of .gitignore would
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
}

impl Settings {
    /// A single value replaces the file's, and a list adds to it.
    pub(super) fn over(self, config: Config) -> Result<Options> {
        let from_file =
            |paths: &[PathBuf]| paths.iter().map(|path| config.folder.join(path)).collect::<Vec<_>>();
        let profile = self.profile(&config)?;
        let mut definitions = Definitions::new();
        // The last definition counts, but the first catalogue.
        for path in from_file(&config.crds).iter().chain(&self.crds) {
            read_definitions(path, &mut definitions)?;
        }
        for folder in self.schemas.into_iter().chain(from_file(&config.schemas)) {
            ensure!(folder.is_dir(), "{} is not a folder of schemas", Printable(&folder.to_string_lossy()));
            definitions.add_catalogue(folder);
        }
        let mut exclusions = Exclusions::default();
        exclusions.add(&config.folder, &config.exclude)?;
        exclusions.add(".".as_ref(), &self.exclude)?;

        let allowed = config.allow.into_iter().map(|Parsed(rule)| rule).chain(self.allow);
        Ok(Options {
            target: self
                .target
                .or(Target { version: config.kubernetes_version.0, gates: config.feature_gates.0 }),
            pod_security: self.pod_security.or(config.pod_security.map(|Parsed(level)| level)),
            profile,
            definitions,
            require_schemas: self.require_schemas || config.require_schemas,
            strict: self.strict || config.strict,
            allow: allowed.map(|page| page.rule.into()).collect(),
            skip: [config.skip, self.skip].concat(),
            exclusions,
        })
    }

    fn profile(&self, config: &Config) -> Result<Option<(Profile, Parameters)>> {
        let profile = match (self.profile.load()?, &config.profile) {
            (Some(profile), _) => profile,
            (None, Some(name)) if config.folder.join(name).is_file() => {
                profile::load(&config.folder.join(name))?
            }
            (None, Some(built_in)) => profile::load(built_in)?,
            (None, None) => return Ok(None),
        };
        let parameters = self.profile.parameters.read()?;
        let findings = profile.check_parameters(&parameters);
        ensure!(!has_errors(&findings), Refusal { findings });
        Ok(Some((profile, parameters)))
    }
}
