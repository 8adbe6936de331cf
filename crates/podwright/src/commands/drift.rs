//! `podwright drift`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Show what a cluster changed that it should not have
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
