//! `podwright import gameci`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use podwright::convert::gameci::{self, Caller};

use super::importing;
use crate::shell::output::OutputArgs;
use crate::shell::target::TargetArgs;

const EXAMPLES: &str = "\
Examples:
  podwright import gameci build.yaml --seed 1
  podwright import gameci build.yaml | podwright run -";

/// Import a GameCI build, as a claim, a Secret and a Job for each step
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The action's inputs with `script` and `image`, or `-` for standard input
    file: PathBuf,
    /// The folder that holds `game-ci/command-hooks` and `game-ci/container-hooks`
    #[arg(long, value_name = "DIR", default_value = ".")]
    repository: PathBuf,
    /// Read only the environment variables that a secret in the file names
    #[arg(long)]
    named_variables_only: bool,
    /// Make the random parts of names repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    target: TargetArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let input = importing::read(&args.file)?;
    // A variable that is not text counts as unset, so a secret that names it is an error.
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let caller = Caller {
        environment: variables.collect(),
        named_variables_only: args.named_variables_only,
        repository: Some(args.repository),
        seed: args.seed,
    };
    let imported = gameci::import(input, &caller, &args.target.checker());
    args.output.write_objects(imported.objects, &imported.findings)
}
