//! `podwright import yuanrong`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Import an openYuanrong pool
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
