//! `podwright relabel`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use podwright::convert::yuanrong::{self, Event, Outcome};
use podwright::document::{Node, map};

use super::importing;
use crate::shell::input;
use crate::shell::output::{self, OutputArgs};
use crate::shell::target::TargetArgs;

const EXAMPLES: &str = "\
Examples:
  podwright relabel pod.yaml --record instance.json
  podwright relabel pod.yaml --record instance.json --deleted
  podwright relabel pod.yaml --live job-7f3 --live job-9a1

Writes the Pod with its new labels and annotations, or `DeleteOptions` if the pod is to be deleted.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The Pod as it is now, or `-` for standard input
    pod: PathBuf,
    /// The record of an instance on the pod
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The record has been deleted
    #[arg(long, requires = "record")]
    deleted: bool,
    /// An instance that exists. The labels of all others are removed, as they are without `--record`
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    live: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    target: TargetArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    input::stdin_at_most_once(&[&args.pod].into_iter().chain(&args.record).collect::<Vec<_>>())?;
    let pod = importing::read(&args.pod)?;
    let record = args.record.as_deref().map(importing::read).transpose()?;
    let live = (record.is_none() || !args.live.is_empty()).then_some(args.live);
    let event = Event { record, is_deleted: args.deleted, live };

    let relabelled = yuanrong::relabel(pod, event, &args.target.checker());
    let object = relabelled.outcome.map(|outcome| match outcome {
        Outcome::Keep(pod) => pod,
        Outcome::Delete(pod) => {
            output::eprint_line("delete the pod: its instance has ended");
            delete_options(&pod)
        }
    });
    args.output.write_objects(object.into_iter().collect(), &relabelled.findings)
}

/// The body of a request that deletes this very pod, and no later one of its name.
fn delete_options(pod: &Node) -> Node {
    let preconditions =
        pod.get("metadata").and_then(|metadata| metadata.get("uid")).map(|uid| map! { "uid" => uid });
    map! { "apiVersion" => "v1", "kind" => "DeleteOptions", "preconditions" => preconditions }
}
