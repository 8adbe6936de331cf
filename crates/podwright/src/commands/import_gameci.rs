//! `podwright import gameci`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Import a GameCI build
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
