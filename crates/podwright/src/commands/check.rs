//! `podwright check`.

use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use podwright::pipeline::{self, Options};
use podwright::report::{Format, Reporter};

use crate::shell::target::TargetArgs;
use crate::shell::{exit, input, output};

/// Give the API server's verdict on manifests, offline
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  podwright check deploy/\n  helm template . | podwright check -")]
pub(crate) struct Args {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    target: TargetArgs,

    /// How to write the verdicts
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    input::stdin_at_most_once(&args.paths)?;
    let colored = output::wants_color(&io::stdout());
    let mut reporter = Reporter::new(args.output, colored, BufWriter::new(io::stdout().lock()))?;
    let options = Options { target: args.target.target() };
    let summary = pipeline::check(&args.paths, options, |resources| reporter.write(resources))?;
    reporter.finish(&summary)?;

    if !summary.unreadable.is_empty() {
        summary.unreadable.into_iter().for_each(|error| output::print_error(&error.into()));
        return Ok(exit::UNUSABLE.into());
    }
    ensure!(summary.objects() > 0, "there is no manifest to check");
    Ok(if summary.invalid > 0 { exit::INVALID.into() } else { ExitCode::SUCCESS })
}
