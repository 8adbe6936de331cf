//! `podwright run`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Run a job on a cluster, stream its logs and clean up
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
