//! One module for each command, with its `Args` and a `run`. An `Err` from `run` is exit status 2.

mod check;
mod compose;
mod drift;
mod explain;
mod export;
mod import_gameci;
mod import_juju;
mod import_yuanrong;
mod importing;
mod manual;
mod relabel;
#[cfg(feature = "cluster")]
mod run;
#[cfg(feature = "cluster")]
mod status;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

const AFTER_HELP: &str = "\
Examples:
  podwright check .
  helm template . | podwright check -
  podwright import gameci build.yaml | podwright run -

Exit status: 0 no errors, 1 errors in the input, 2 bad usage, an unreadable path or nothing to check.";

/// Checks, composes, converts and runs Kubernetes workloads
#[derive(Parser)]
#[command(name = "podwright", version, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the arguments of the command that runs are built. A doc comment on any `Args` that it flattens would
// then replace the one here.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Give the API server's verdict on manifests, offline
    Check(Box<check::Args>),
    /// Join a user's template with a platform's profile
    Compose(compose::Args),
    /// Turn another system's description of a workload into Kubernetes objects
    #[command(subcommand, after_help = "Example:\n  podwright import gameci build.yaml")]
    Import(Import),
    /// Turn Kubernetes objects into another system's resources
    #[command(subcommand, after_help = export::EXAMPLES)]
    Export(Export),
    /// Give an openYuanrong pod's labels after an instance's change of state
    Relabel(relabel::Args),
    /// Show what a cluster changed that it should not have
    Drift(drift::Args),
    /// Run a job on a cluster, stream its logs and clean up
    #[cfg(feature = "cluster")]
    Run(Box<run::Args>),
    /// Say what state pods are in, and why
    #[cfg(feature = "cluster")]
    Status(status::Args),
    /// Say what a rule checks, with a wrong and a right sample
    Explain(explain::Args),
    /// Write a shell's completion script
    Completions(manual::CompletionsArgs),
    /// Write the man pages
    Man(manual::ManArgs),
}

#[derive(Subcommand)]
enum Import {
    Gameci(import_gameci::Args),
    Yuanrong(import_yuanrong::Args),
    Juju(Box<import_juju::Args>),
}

#[derive(Subcommand)]
enum Export {
    Controlplane(export::Args),
}

impl Cli {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self.command {
            Command::Check(args) => check::run(*args),
            Command::Compose(args) => compose::run(args),
            Command::Import(Import::Gameci(args)) => import_gameci::run(args),
            Command::Import(Import::Yuanrong(args)) => import_yuanrong::run(args),
            Command::Import(Import::Juju(args)) => import_juju::run(*args),
            Command::Export(Export::Controlplane(args)) => export::run(args),
            Command::Relabel(args) => relabel::run(args),
            Command::Drift(args) => drift::run(args),
            #[cfg(feature = "cluster")]
            Command::Run(args) => run::run(*args),
            #[cfg(feature = "cluster")]
            Command::Status(args) => status::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Completions(args) => manual::completions(&args),
            Command::Man(args) => manual::man(&args),
        }
    }
}
