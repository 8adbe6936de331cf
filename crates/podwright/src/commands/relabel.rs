//! `podwright relabel`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Give an openYuanrong pod's labels after an instance's change of state
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
