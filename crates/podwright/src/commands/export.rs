//! `podwright export`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use podwright::convert::controlplane::{self, Checked, Gvc, Manifests, Options, Protocol, WorkloadType};
use podwright::document::{Node, has_errors, to_yaml};
use podwright::{input, parallel};

use crate::shell::target::TargetArgs;
use crate::shell::{self, exit, output};

pub(super) const EXAMPLES: &str = "\
Examples:
  podwright export controlplane --gvc shop k8s/
  helm template . | podwright export controlplane --strict -";

/// Write Control Plane resources, and warn of all that does not carry over
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "PATH", required_unless_present = "files")]
    paths: Vec<PathBuf>,

    /// A path to read before those; can be repeated
    #[arg(short = 'f', long = "file", value_name = "PATH")]
    files: Vec<PathBuf>,

    /// The GVC that links name [default: {{GVC}}]
    #[arg(long, env = "CPLN_GVC", value_name = "NAME")]
    gvc: Option<Gvc>,

    /// The protocol of every container port [default: inferred for each]
    #[arg(long, value_parser = protocols())]
    protocol: Option<Protocol>,

    /// The type of a workload that has neither a volume set nor a schedule
    #[arg(long, value_enum, value_name = "TYPE", default_value_t)]
    workload_type: TypeChoice,

    /// How to write the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,

    /// Fail, and write nothing, if there is a warning
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    target: TargetArgs,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum TypeChoice {
    /// Always `standard`
    #[default]
    Standard,
    /// `serverless` if each container has one port and no gRPC probe, and there are no rollout options
    Auto,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    /// One document for each resource
    #[default]
    Yaml,
    /// The same, as the resources have no read-only fields
    YamlSlim,
    /// One array
    #[value(alias = "text")]
    Json,
    /// The same
    JsonSlim,
    /// One name on each line
    Names,
}

fn protocols() -> impl TypedValueParser<Value = Protocol> {
    let named = |name: String| {
        Protocol::ALL.into_iter().find(|protocol| protocol.name() == name).ok_or("no such protocol")
    };
    PossibleValuesParser::new(Protocol::ALL.map(Protocol::name)).try_map(named)
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let workload_type = match args.workload_type {
        TypeChoice::Standard => WorkloadType::Standard,
        TypeChoice::Auto => WorkloadType::Auto,
    };
    let options = Options { gvc: args.gvc.unwrap_or_default(), protocol: args.protocol, workload_type };
    let (paths, checker) = ([args.files, args.paths].concat(), args.target.checker());
    shell::input::stdin_at_most_once(&paths)?;
    // An empty file among others is no mistake: a chart often renders one.
    let documents = input::read_with(&paths, |document| Checked::new(document, &checker))?;
    ensure!(!documents.is_empty(), "the input holds no document");
    // The process is about to end, and freeing these trees node by node would only hold it up.
    let manifests = ManuallyDrop::new(Manifests::from_iter(documents));
    let exported = ManuallyDrop::new(controlplane::export(&manifests, &options));
    let (resources, findings) = (&exported.resources, &exported.findings);

    output::print_findings(findings);
    if has_errors(findings) {
        return Ok(exit::INVALID.into());
    }
    if args.strict && !findings.is_empty() {
        output::print_error(&anyhow!("nothing is written, as `--strict` allows no warnings"));
        return Ok(exit::INVALID.into());
    }
    output::print(args.output.render(resources)?)?;
    Ok(ExitCode::SUCCESS)
}

impl Format {
    fn render(self, resources: &[Node]) -> Result<String> {
        Ok(match self {
            Self::Yaml | Self::YamlSlim => parallel::map(resources, to_yaml).join("\n---\n"),
            Self::Json | Self::JsonSlim => serde_json::to_string_pretty(resources)? + "\n",
            Self::Names => resources
                .iter()
                .filter_map(|resource| resource.get("name")?.as_str())
                .flat_map(|name| [name, "\n"])
                .collect(),
        })
    }
}
