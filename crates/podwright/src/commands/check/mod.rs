//! `podwright check`.

mod config;
mod progress;
mod settings;

use std::io::{self, BufWriter, IsTerminal, StdoutLock};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use podwright::pipeline::{self, Observer, Resource, Summary};
use podwright::report::{Format, Reporter, Totals};

use self::config::Config;
use self::progress::Progress;
use self::settings::Settings;
use crate::shell::{exit, input, output};

const AFTER_HELP: &str = "\
Examples:
  podwright check .
  podwright check --kubernetes-version 1.34 --crds crds/ apps/
  helm template . | podwright check -

Exit status: 0 no errors, 1 errors in the input, 2 bad usage, an unreadable path or nothing to check.";

#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// Files, folders, or `-` for standard input [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// How to write the verdicts
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,

    #[command(flatten)]
    settings: Settings,

    /// The settings to start from [default: the nearest podwright.toml in or above the working folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Read no podwright.toml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

/// The report on standard output, and the progress on standard error.
struct Screen {
    reporter: Reporter<BufWriter<StdoutLock<'static>>>,
    progress: Progress,
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode> {
    if args.paths.is_empty() {
        ensure!(
            !io::stdin().is_terminal(),
            "name a file or a folder, as in `podwright check .`, or pipe manifests in"
        );
        args.paths.push("-".into());
    }
    input::stdin_at_most_once(&[args.paths.as_slice(), &args.settings.crds].concat())?;
    let config = match args.config.or_else(|| Config::nearest().filter(|_| !args.no_config)) {
        Some(file) => Config::read(&file)?,
        None => Config::default(),
    };
    let options = args.settings.over(config)?;

    let colored = output::wants_color(&io::stdout());
    let reporter = Reporter::new(args.output, colored, BufWriter::new(io::stdout().lock()))?;
    let mut screen = Screen { reporter, progress: Progress::start() };
    let summary = pipeline::check(&args.paths, options, &mut screen)?;
    screen.reporter.finish(&summary)?;
    conclude(summary, args.output)
}

fn conclude(summary: Summary, format: Format) -> Result<ExitCode> {
    match (format, summary.rules.first()) {
        (Format::Sarif | Format::Junit, _) => {
            Totals(&summary).to_string().lines().for_each(output::eprint_line)
        }
        (Format::Pretty, Some(rule)) if io::stdout().is_terminal() => {
            output::eprint_line(format_args!("For more on a rule, run `podwright explain {rule}`."));
        }
        _ => {}
    }
    if !summary.unreadable.is_empty() {
        summary.unreadable.into_iter().for_each(|error| output::print_error(&error.into()));
        return Ok(exit::UNUSABLE.into());
    }
    ensure!(summary.objects() > 0, "there is no manifest to check");
    Ok(if summary.invalid > 0 { exit::INVALID.into() } else { ExitCode::SUCCESS })
}

impl Observer for Screen {
    fn verdicts(&mut self, resources: &[Resource]) -> io::Result<()> {
        self.progress.clear();
        self.reporter.write(resources)
    }

    fn progress(&mut self, resources: usize) {
        self.progress.show(resources);
    }
}
