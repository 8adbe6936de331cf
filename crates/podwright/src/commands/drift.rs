//! `podwright drift`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use podwright::document::has_errors;
use podwright::report::JsonFinding;
use serde_json::json;

use crate::shell::profile::ProfileArgs;
use crate::shell::{exit, input, output};

const EXAMPLE: &str = "\
Example:
  kubectl create --dry-run=server -o yaml -f pod.yaml | podwright drift --profile kandev pod.yaml -";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Args {
    /// The objects as they were sent
    sent: PathBuf,

    /// The objects as the server returned them
    admitted: PathBuf,

    #[command(flatten)]
    profile: ProfileArgs,

    /// How to write the findings
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    /// With their lines of both files, on standard error
    #[default]
    Pretty,
    /// One object, on standard output
    Json,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let paths = args.profile.parameters.values.iter().chain([&args.sent, &args.admitted]);
    input::stdin_at_most_once(&paths.collect::<Vec<_>>())?;
    let profile = args.profile.load()?.unwrap_or_default();
    let parameters = args.profile.parameters.read()?;

    let mut findings = profile.check_parameters(&parameters);
    let sent = input::read_objects(&[&args.sent], &mut findings)?;
    let admitted = input::read_objects(&[&args.admitted], &mut findings)?;
    if !has_errors(&findings) {
        anyhow::ensure!(!sent.is_empty(), "no object was sent");
        findings.extend(profile.drift_of_all(&sent, &admitted, &parameters));
    }
    match args.output {
        Format::Pretty => output::print_findings(&findings),
        Format::Json => {
            let entries: Vec<_> = findings.iter().map(JsonFinding::new).collect();
            output::print(format_args!(
                "{:#}\n",
                json!({ "ok": !has_errors(&findings), "findings": entries })
            ))?;
        }
    }
    Ok(exit::for_findings(&findings))
}
