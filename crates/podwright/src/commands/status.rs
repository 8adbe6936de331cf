//! `podwright status`.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::styling::{AnsiColor, Style};
use jiff::Timestamp;
use podwright::check::Checker;
use podwright::check::api::core_v1::{Pod, PodStatus};
use podwright::check::api::meta_v1::ObjectMeta;
use podwright::check::rules::WRONG_TYPE;
use podwright::cluster::Resource;
use podwright::cluster::status::{PodReport, Query, State, Survey, Update};
use podwright::document::view::View;
use podwright::document::{Finding, Findings, Node, Printable, has_errors};
use serde::Serialize;

use crate::shell::cluster::{ClusterArgs, block_on, print_warning};
use crate::shell::input::read_objects;
use crate::shell::{exit, output};

const AFTER_HELP: &str = "\
Examples:
  podwright status
  podwright status deployment/web --watch
  kubectl get pods,events -o json | podwright status -";

#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// A pod's name, a workload such as job/build, or a file or `-` with the output of `kubectl get`
    #[arg(value_name = "NAME|KIND/NAME|FILE")]
    subject: Option<String>,

    /// Only the pods with these labels
    #[arg(short = 'l', long)]
    selector: Option<String>,

    /// The pods of every namespace
    #[arg(short = 'A', long, conflicts_with_all = ["namespace", "subject"])]
    all_namespaces: bool,

    /// Go on, with a line for each change
    #[arg(short, long)]
    watch: bool,

    /// How to write the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    output: Format,

    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Pretty,
    Json,
}

/// One pod, as it is written.
#[derive(Serialize)]
struct Row<'a> {
    namespace: Option<&'a str>,
    name: &'a str,
    state: &'static str,
    reason: Option<&'a str>,
    container: Option<&'a str>,
    message: Option<&'a str>,
    restarts: i64,
    node: Option<&'a str>,
    #[serde(skip)]
    cause: String,
    #[serde(skip)]
    style: Style,
}

#[derive(Serialize)]
struct Table<'a> {
    pods: Vec<Row<'a>>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    match args.subject.as_deref().filter(|subject| is_file(subject)) {
        Some(path) => args.report_on_file(Path::new(path)),
        None => block_on(args.report_on_cluster())?,
    }
}

/// A folder never counts, since it often has the name of the application in it.
fn is_file(subject: &str) -> bool {
    let path = Path::new(subject);
    let has_extension =
        path.extension().is_some_and(|found| ["yaml", "yml", "json"].iter().any(|known| found == *known));
    let is_path = subject.contains('/') && Resource::parse_reference(subject).is_none();
    subject == "-" || has_extension || is_path || path.exists() && !path.is_dir()
}

/// A value of the wrong type would read as absent. An unknown field may be a newer server's, and is no fault.
fn mistyped(pod: &Node, checker: &Checker) -> impl Iterator<Item = Finding> + use<> {
    let mut findings = Findings::new();
    checker.decode(Pod::of(pod).metadata(), &ObjectMeta::SCHEMA, &mut findings);
    checker.decode(Pod::of(pod).status(), &PodStatus::SCHEMA, &mut findings);
    findings.finish(pod).into_iter().filter(|finding| finding.rule == WRONG_TYPE)
}

impl Args {
    fn report_on_file(&self, path: &Path) -> Result<ExitCode> {
        ensure!(!self.watch && self.selector.is_none(), "--watch and --selector need a cluster, not a file");
        let mut findings = Vec::new();
        let objects = read_objects(&[path], &mut findings)?;
        let checker = Checker::default();
        let pods = objects.iter().filter(|object| Resource::of(object) == Some(Resource::POD));
        findings.extend(pods.flat_map(|pod| mistyped(pod, &checker)));
        output::print_findings(&findings);
        if has_errors(&findings) {
            return Ok(exit::INVALID.into());
        }
        let (mut survey, is_empty_list) = (Survey::default(), objects.is_empty());
        objects.into_iter().for_each(|object| survey.add(object));
        let mut reports = survey.reports(Timestamp::now());
        ensure!(
            is_empty_list || !reports.is_empty(),
            "the input holds no Pod; pass the output of `kubectl get pods -o json`"
        );
        if let Some(wanted) = &self.cluster.namespace {
            reports.retain(|report| report.namespace.as_ref().is_none_or(|namespace| namespace == wanted));
        }
        self.write_table(&reports, "the input")
    }

    async fn report_on_cluster(&self) -> Result<ExitCode> {
        let subject = self
            .subject
            .as_deref()
            .map(|name| Resource::parse_reference(name).unwrap_or((Resource::POD, name)));
        let subject = subject.map(|(resource, name)| (resource, name.to_owned()));
        let query = Query { subject, selector: self.selector.clone() };
        let cluster = self.cluster.connect().await?;
        let cluster = if self.all_namespaces { cluster.in_all_namespaces() } else { cluster };
        if !self.watch {
            return self.write_table(&query.reports(&cluster).await?, &cluster.to_string());
        }
        let tell = |update| self.write_update(&update).map_or_else(ControlFlow::Break, ControlFlow::Continue);
        Err(query.watch(&cluster, tell).await?.into())
    }

    fn write_table(&self, reports: &[PodReport], place: &str) -> Result<ExitCode> {
        if reports.is_empty() {
            output::eprint_line(format_args!("no pods in {place}"));
        }
        let pods: Vec<_> = reports.iter().map(Row::new).collect();
        if self.output == Format::Json {
            output::print(serde_json::to_string_pretty(&Table { pods })? + "\n")?;
            return Ok(ExitCode::SUCCESS);
        }
        let first_namespace = pods.first().map(|row| row.namespace);
        let is_spread = self.all_namespaces || pods.iter().any(|row| Some(row.namespace) != first_namespace);
        let name_width = pods.iter().map(|row| row.label(is_spread).len()).max().unwrap_or_default();
        let state_width = pods.iter().map(|row| row.state.len()).max().unwrap_or_default();
        let is_colored = output::wants_color(&io::stdout());
        let lines = pods.iter().map(|row| row.line(is_spread, (name_width, state_width), is_colored));
        output::print(lines.collect::<String>())?;
        Ok(ExitCode::SUCCESS)
    }

    fn write_update(&self, update: &Update) -> io::Result<()> {
        let row = match update {
            Update::Changed(report) => Row::new(report),
            Update::Gone(report) => Row::gone(report),
            Update::Disconnected(cause) => {
                print_warning(format_args!("lost the connection ({}); trying again", Printable(cause)));
                return Ok(());
            }
        };
        output::print(match self.output {
            Format::Json => serde_json::to_string(&row)? + "\n",
            Format::Pretty => row.line(self.all_namespaces, (0, 0), output::wants_color(&io::stdout())),
        })
    }
}

impl<'a> Row<'a> {
    fn new(report: &'a PodReport) -> Self {
        let PodReport { namespace, name, node, restarts, diagnosis } = report;
        let color = match diagnosis.state {
            State::Ready | State::Succeeded => AnsiColor::Green,
            State::Pending | State::Starting | State::Terminating => AnsiColor::Yellow,
            State::PendingTooLong | State::CrashLooping | State::Failed => AnsiColor::Red,
        };
        Self {
            namespace: namespace.as_deref(),
            name,
            state: diagnosis.state.name(),
            reason: diagnosis.reason.as_deref(),
            container: diagnosis.container.as_deref(),
            message: diagnosis.message.as_deref(),
            restarts: *restarts,
            node: node.as_deref(),
            cause: diagnosis.to_string(),
            style: color.on_default(),
        }
    }

    fn gone(report: &'a PodReport) -> Self {
        let (reason, container, message, cause, style) = Default::default();
        Self { state: "deleted", reason, container, message, cause, style, ..Self::new(report) }
    }

    fn label(&self, with_namespace: bool) -> String {
        match self.namespace.filter(|_| with_namespace) {
            Some(namespace) => format!("{}/{}", Printable(namespace), Printable(self.name)),
            None => Printable(self.name).to_string(),
        }
    }

    fn line(
        &self,
        with_namespace: bool,
        (name_width, state_width): (usize, usize),
        is_colored: bool,
    ) -> String {
        let (name, state) = (self.label(with_namespace), self.state);
        let style = if is_colored { self.style } else { Style::new() };
        // A formatter's own padding panics on a width that only a malformed name has.
        let pad = |text: &str, width: usize| " ".repeat(width.saturating_sub(text.len()) + 2);
        let (after_name, after_state) = (pad(&name, name_width), pad(state, state_width));
        let line =
            format!("{name}{after_name}{style}{state}{style:#}{after_state}{}", Printable(&self.cause));
        format!("{}\n", line.trim_end())
    }
}
