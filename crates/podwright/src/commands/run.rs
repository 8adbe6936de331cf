//! `podwright run`.

use std::cell::Cell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use clap::ArgGroup;
use podwright::check::Checker;
use podwright::cluster::run::{
    Guard, NEVER_RAN, Note, Outcome, Overrides, Plan, RunError, RunOptions, Runner,
};
use podwright::cluster::{Cluster, Resource};
use podwright::document::{Finding, Node, Printable, Quoted};
use tokio::sync::Notify;

use crate::shell::cluster::{ClusterArgs, block_on, print_warning};
use crate::shell::exit;
use crate::shell::input::read_objects;
use crate::shell::output::{self, OutputArgs};
use crate::shell::profile::ProfileArgs;
use crate::shell::signals::Signals;
use crate::shell::target::TargetArgs;

/// As for timeout(1).
const TIMED_OUT: u8 = 124;
/// The kinds that `--from` takes.
const TEMPLATE_KINDS: [Resource; 2] = [Resource::CRON_JOB, Resource::DEPLOYMENT];

const AFTER_HELP: &str = "\
Examples:
  podwright run job.yaml
  podwright run --from deployment/web --image web:1.8 -- ./migrate up
  podwright import gameci build.yaml | podwright run --timeout 2h -

Exit status: the main container's, 124 after --timeout, or 125 if the job never ran.";

#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP, group(ArgGroup::new("source").required(true)))]
pub(crate) struct Args {
    /// Jobs and Pods to run in order, and what they need; `-` for standard input
    #[arg(group = "source")]
    file: Option<PathBuf>,

    /// Run the template of cronjob/NAME or deployment/NAME once, or of the one in a file
    #[arg(long, value_name = "KIND/NAME|FILE", group = "source")]
    from: Option<PathBuf>,

    /// Follow a Job or Pod that was left running
    #[arg(long, value_name = "NAME", group = "source", conflicts_with_all = ["image", "env", "command", "dry_run", "profile"])]
    attach: Option<String>,

    /// The container whose status counts [default: the first]
    #[arg(short, long, value_name = "NAME")]
    container: Option<String>,

    /// Another image for that container
    #[arg(long)]
    image: Option<String>,

    /// A variable for that container
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = parse_variable)]
    env: Vec<(String, String)>,

    /// Another command for that container
    #[arg(last = true)]
    command: Vec<String>,

    /// Print the objects and create nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    profile: ProfileArgs,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    course: CourseArgs,

    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Waiting and cleaning up")]
struct CourseArgs {
    /// The limit on the whole run, such as 90s or 2h [default: none]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// How long a step may wait to start
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "10m")]
    start_timeout: Duration,

    /// How long to try to reach the cluster again before leaving the job to itself
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "5m")]
    reconnect_timeout: Duration,

    /// How long a pod's other containers may go on after the main one
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "2s")]
    sidecar_grace: Duration,

    /// Return once the last step is running, and leave it
    #[arg(short, long)]
    detach: bool,

    /// Delete nothing
    #[arg(long)]
    keep: bool,

    /// What Ctrl-C and SIGTERM do to a running job
    #[arg(long, value_enum, value_name = "ACTION", default_value_t)]
    on_interrupt: OnInterrupt,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum OnInterrupt {
    #[default]
    Delete,
    Leave,
}

enum Task {
    Run(Plan),
    Attach(String),
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    if args.dry_run {
        let mut findings = Vec::new();
        let (plan, _) = block_on(args.plan(&mut findings))??;
        return args.output.write_objects(plan.iter().flat_map(Plan::objects).cloned().collect(), &findings);
    }
    // Every other status could be a container's.
    Ok(block_on(args.execute())?.unwrap_or_else(|error| fail(&error, NEVER_RAN)))
}

impl Args {
    async fn execute(&self) -> Result<ExitCode> {
        let parameters = self.profile.parameters.read()?;
        let guard = self.profile.load()?.map(|profile| Guard { profile, parameters });
        let (task, cluster) = if let Some(name) = &self.attach {
            (Task::Attach(name.clone()), None)
        } else {
            let mut findings = Vec::new();
            let (plan, cluster) = self.plan(&mut findings).await?;
            output::print_findings(&findings);
            (Task::Run(plan.ok_or_else(|| anyhow!("nothing was run, since the input has errors"))?), cluster)
        };
        let cluster = match cluster {
            Some(cluster) => cluster,
            None => self.cluster.connect().await?,
        };
        let runner = Runner::new(cluster, self.course.options(guard), tokio::io::stdout(), print_note);

        let (mut signals, interrupt, signalled) = (Signals::catch()?, Notify::new(), Cell::new(NEVER_RAN));
        let work = async {
            match task {
                Task::Run(plan) => runner.run(plan, interrupt.notified()).await,
                Task::Attach(name) => {
                    runner.attach(&name, self.container.as_deref(), interrupt.notified()).await
                }
            }
        };
        let insistence = async {
            signalled.set(signals.next().await);
            interrupt.notify_one();
            // CI systems and timeout(1) send a second signal on the heels of the first.
            let _ = tokio::time::timeout(Duration::from_secs(1), async {
                loop {
                    signals.next().await;
                }
            })
            .await;
            signals.next().await
        };
        tokio::select! {
            result = work => conclude(result, signalled.get()),
            status = insistence => Ok(fail(&anyhow!("interrupted again, so the clean-up is not complete"), status)),
        }
    }

    /// The plan, unless a finding is an error, and the cluster if it had to be asked.
    async fn plan(&self, findings: &mut Vec<Finding>) -> Result<(Option<Plan>, Option<Cluster>)> {
        let reference = self.from.as_deref().filter(|path| !path.exists()).and_then(Path::to_str);
        let (objects, cluster) = match (reference.and_then(Resource::parse_reference), &self.from) {
            (Some((resource, name)), _) => {
                ensure!(
                    TEMPLATE_KINDS.contains(&resource),
                    "--from takes a cronjob or a deployment, not a {}",
                    resource.kind
                );
                let cluster = self.cluster.connect().await?;
                (vec![cluster.get(resource, name).await?], Some(cluster))
            }
            (None, Some(path)) => (only_template(read_objects(&[path], findings)?, findings)?, None),
            (None, None) => {
                (read_objects(&[self.file.as_deref().unwrap_or(Path::new("-"))], findings)?, None)
            }
        };
        let checker: Option<Checker> = cluster.is_none().then(|| self.target.checker());
        let plan = Plan::new(objects, &self.overrides(), checker.as_ref(), findings);
        if let (Some(asked), Some(named)) = (&self.cluster.namespace, plan.as_ref().and_then(Plan::namespace))
        {
            ensure!(
                asked == named,
                "--namespace is {}, but the input names {}",
                Quoted(asked),
                Quoted(named)
            );
        }
        Ok((plan, cluster))
    }

    fn overrides(&self) -> Overrides {
        Overrides {
            container: self.container.clone(),
            image: self.image.clone(),
            env: self.env.clone(),
            command: self.command.clone(),
        }
    }
}

impl CourseArgs {
    fn options(&self, guard: Option<Guard>) -> RunOptions {
        RunOptions {
            timeout: self.timeout.filter(|limit| !limit.is_zero()),
            start_timeout: self.start_timeout,
            reconnect_timeout: self.reconnect_timeout,
            sidecar_grace: self.sidecar_grace,
            keep: self.keep,
            detach: self.detach,
            leave_on_interrupt: self.on_interrupt == OnInterrupt::Leave,
            guard: guard.map(Arc::new),
        }
    }
}

/// An application's file also holds what is already in the cluster, so only the template is taken.
fn only_template(mut objects: Vec<Node>, findings: &[Finding]) -> Result<Vec<Node>> {
    objects.retain(|object| Resource::of(object).is_some_and(|resource| TEMPLATE_KINDS.contains(&resource)));
    if objects.len() != 1 && findings.is_empty() {
        bail!("--from needs a file with one CronJob or Deployment, and this has {}", objects.len());
    }
    Ok(objects)
}

fn conclude(result: Result<Outcome, RunError>, signalled: u8) -> Result<ExitCode> {
    match result {
        Ok(Outcome::Finished(status)) => Ok(status.into()),
        Ok(Outcome::Detached(step)) => {
            output::print(format_args!("{}\n", Printable(&step)))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(RunError::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {
            Ok(exit::after(&error.into()))
        }
        Err(error @ RunError::Interrupted) => Ok(fail(&error.into(), signalled)),
        Err(error @ RunError::TimedOut(_)) => Ok(fail(&error.into(), TIMED_OUT)),
        Err(error) => {
            if let RunError::Drift { findings, .. } = &error {
                output::print_findings(findings);
            }
            Err(error.into())
        }
    }
}

fn fail(error: &anyhow::Error, status: u8) -> ExitCode {
    output::print_error(error);
    status.into()
}

fn print_note(note: Note) {
    match note {
        Note::Progress(words) => output::eprint_line(words),
        Note::Warning(words) => print_warning(words),
        Note::Failure(words) => output::print_error(&anyhow!(words)),
    }
}

fn parse_variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// A bare number is seconds.
fn parse_duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}
