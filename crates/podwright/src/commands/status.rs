//! `podwright status`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Say what state pods are in, and why
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
