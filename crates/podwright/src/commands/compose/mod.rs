//! `podwright compose`.

mod explain;
mod serve;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use podwright::check::Checker;
use podwright::check::pod_security::Level;
use podwright::compose::merge::NodeAffinityPolicy;
use podwright::compose::{Composition, Profile, Refusal, Request, json_schema, plain};
use podwright::document::{Finding, Node};

use crate::shell::input;
use crate::shell::output::{self, OutputArgs};
use crate::shell::profile::{ProfileArgs, read_only_document};
use crate::shell::target::TargetArgs;

const EXAMPLES: &str = "\
Examples:
  podwright compose --profile notebook --set user=ada template.yaml more-memory.yaml
  podwright compose base.yaml patch.yaml";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A workload, or a pod's `metadata` and `spec`; without a profile, any objects
    #[arg(required_unless_present_any = ["serve", "print_schema", "print_profile"])]
    template: Option<PathBuf>,

    /// Strategic merge patches, applied in order and held to the profile
    #[arg(value_name = "OVERLAY")]
    overlays: Vec<PathBuf>,

    #[command(flatten)]
    profile: ProfileArgs,

    /// The operator's overlay: applied last, and free to set what the profile reserves
    #[arg(long, value_name = "FILE", visible_alias = "trusted-overlay")]
    trusted: Vec<PathBuf>,

    /// How an overlay's node affinity merges [default: as the profile says, or override]
    #[arg(long, value_enum, value_name = "HOW")]
    node_affinity: Option<Affinity>,

    /// Hold the result to a Pod Security Standard: baseline or restricted
    #[arg(long, value_name = "LEVEL")]
    pod_security: Option<Level>,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// In place of the objects, list each field with the file and line that set it
    #[arg(long)]
    explain: bool,

    /// Answer JSON requests on standard input, one a line
    #[arg(long, conflicts_with_all = ["template", "explain"])]
    serve: bool,

    /// Write the JSON Schema of the profile format, for editors
    #[arg(long, exclusive = true)]
    print_schema: bool,

    /// Write a built-in profile, to start your own from
    #[arg(long, exclusive = true, value_name = "NAME", value_parser = Vec::from_iter(Profile::built_in_names()))]
    print_profile: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Affinity {
    /// The overlay's terms replace the earlier ones
    Override,
    /// A node must satisfy both
    Intersect,
}

/// What is the same for every request.
struct Composer {
    profile: Option<Profile>,
    checker: Checker,
    /// The parameters, trusted overlays and policy from the command line.
    base: Request,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    if args.print_schema {
        output::print(serde_json::to_string_pretty(&json_schema())? + "\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(text) = args.print_profile.as_deref().and_then(Profile::built_in_text) {
        output::print(text)?;
        return Ok(ExitCode::SUCCESS);
    }
    // Without a template, standard input is taken by requests.
    let first = args.template.clone().unwrap_or_else(|| "-".into());
    let others = args.overlays.iter().chain(&args.trusted).chain(&args.profile.parameters.values);
    input::stdin_at_most_once(&others.chain([&first]).collect::<Vec<_>>())?;

    let mut found = Vec::new();
    let composer = Composer::new(&args, &mut found)?;
    if args.serve {
        Refusal::on_errors(found)?;
        serve::answer_requests(&composer)?;
        return Ok(ExitCode::SUCCESS);
    }
    let templates = match composer.profile {
        Some(_) => read_only_document(&first)?
            .map_err(|refusal| found.extend(refusal.findings))
            .into_iter()
            .collect(),
        None => input::read_objects(&[first], &mut found)?,
    };
    let overlays = input::read_objects(&args.overlays, &mut found)?;
    let mut findings = Refusal::on_errors(found)?;

    let Composition { objects, findings: mut warnings } =
        composer.compose(templates, Request { overlays, ..composer.base.clone() })?;
    findings.append(&mut warnings);
    if args.explain {
        output::print_findings(&findings);
        explain::print(&objects, args.output.output)?;
        return Ok(ExitCode::SUCCESS);
    }
    args.output.write_objects(objects, &findings)
}

impl Composer {
    fn new(args: &Args, found: &mut Vec<Finding>) -> Result<Self> {
        let profile = args.profile.load()?;
        let base = Request {
            parameters: args.profile.parameters.read()?,
            trusted: input::read_objects(&args.trusted, found)?,
            node_affinity: args.node_affinity.map(|how| match how {
                Affinity::Override => NodeAffinityPolicy::Override,
                Affinity::Intersect => NodeAffinityPolicy::Intersect,
            }),
            ..Request::default()
        };
        Ok(Self { profile, checker: args.target.checker().with_pod_security(args.pod_security), base })
    }

    /// With a profile there is one template.
    fn compose(&self, mut templates: Vec<Node>, mut request: Request) -> Result<Composition, Refusal> {
        let Some(profile) = &self.profile else {
            request.overlays.append(&mut request.trusted);
            return plain(
                templates,
                &request.overlays,
                request.node_affinity.unwrap_or_default(),
                &self.checker,
            );
        };
        profile.compose(Request { template: templates.pop().unwrap_or_default(), ..request }, &self.checker)
    }
}
