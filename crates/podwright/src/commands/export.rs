//! `podwright export`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Turn Kubernetes objects into another system's resources
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
