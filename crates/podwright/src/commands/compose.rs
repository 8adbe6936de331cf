//! `podwright compose`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Join a user's template with a platform's profile
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
