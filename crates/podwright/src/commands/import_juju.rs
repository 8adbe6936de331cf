//! `podwright import juju`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Import a Juju pod spec
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
