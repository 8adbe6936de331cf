//! Running Jobs and Pods: create, stream the logs, work out the status, clean up.
//!
//! A [`Plan`] says what to create, and a [`Runner`] carries it out.

mod access;
mod attempt;
mod conduct;
mod edit;
mod error;
mod guard;
mod ledger;
mod marks;
mod output;
mod plan;
pub mod rules;
mod scene;
mod supervise;
mod template;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWrite;
use tokio::sync::mpsc;

use self::conduct::Conductor;
pub use self::error::RunError;
pub use self::guard::Guard;
pub use self::marks::RUN_LABEL;
pub use self::output::Note;
pub(crate) use self::output::Output;
pub use self::plan::Plan;
pub use self::template::Overrides;
use crate::Cluster;

/// The status of a step that never ran, or whose end was not seen.
pub const NEVER_RAN: u8 = 125;

/// How to run a plan.
#[derive(Clone, Debug)]
pub struct RunOptions {
    /// The limit on the whole run.
    pub timeout: Option<Duration>,
    /// How long a step may wait with none of its work being done.
    pub start_timeout: Duration,
    /// How long to try to reach the server again.
    pub reconnect_timeout: Duration,
    /// How long a pod's other regular containers may go on after the main one.
    pub sidecar_grace: Duration,
    /// Whether to delete nothing.
    pub keep: bool,
    /// Whether to return once the last step is running, and leave it.
    pub detach: bool,
    /// Whether an interrupt leaves the current step and the companions in place.
    pub leave_on_interrupt: bool,
    /// What to verify the admitted objects against. A breach rolls the run back.
    pub guard: Option<Arc<Guard>>,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// With the status of the step that failed, or 0.
    Finished(u8),
    /// With this step, such as `pod/agent`, left in place.
    Detached(String),
}

/// Carries out one run.
pub struct Runner<'a> {
    cluster: Cluster,
    options: RunOptions,
    output: Output<'a>,
    write_failures: mpsc::Receiver<io::Error>,
}

/// What every part of a run has at hand.
#[derive(Clone, Copy)]
struct Context<'a> {
    cluster: &'a Cluster,
    options: &'a RunOptions,
    output: &'a Output<'a>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            timeout: None,
            start_timeout: Duration::from_secs(600),
            reconnect_timeout: Duration::from_secs(300),
            sidecar_grace: Duration::from_secs(2),
            keep: false,
            detach: false,
            leave_on_interrupt: false,
            guard: None,
        }
    }
}

impl<'a> Runner<'a> {
    /// A runner that writes the containers' lines to `logs`, and gives its own to `notes`.
    pub fn new(
        cluster: Cluster,
        options: RunOptions,
        logs: impl AsyncWrite + Send + Unpin + 'a,
        notes: impl Fn(Note) + Send + Sync + 'a,
    ) -> Self {
        let (output, write_failures) = Output::new(logs, notes);
        Self { cluster, options, output, write_failures }
    }

    /// Runs a plan, in the namespace that its objects name or else in the cluster's.
    ///
    /// To stop it early, complete `interrupt`. Dropping the future skips the clean-up.
    pub async fn run(mut self, plan: Plan, interrupt: impl Future<Output = ()>) -> Result<Outcome, RunError> {
        if let Some(namespace) = plan.namespace() {
            self.cluster = self.cluster.in_namespace(namespace);
        }
        self.conduct(Task::Run(&plan), interrupt).await
    }

    /// Follows a step that exists, named `build`, `job/build` or `pod/agent`, from its first line.
    ///
    /// If a run created it and did not mean to keep it, this cleans up. Anything else is never deleted.
    pub async fn attach(
        self,
        name: &str,
        container: Option<&str>,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Outcome, RunError> {
        self.conduct(Task::Attach { name, container }, interrupt).await
    }

    async fn conduct(
        mut self,
        task: Task<'_>,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Outcome, RunError> {
        let cx = Context { cluster: &self.cluster, options: &self.options, output: &self.output };
        cx.output.say(format_args!("using {}", cx.cluster));
        let mut conductor = Conductor::new(cx);
        let work = async {
            match task {
                Task::Run(plan) => conductor.run(plan).await,
                Task::Attach { name, container } => conductor.attach(name, container).await,
            }
        };
        let limit = cx.options.timeout.unwrap_or(Duration::MAX);
        let result = tokio::select! {
            biased;
            Some(error) = self.write_failures.recv() => Err(RunError::Output(error)),
            () = interrupt => Err(RunError::Interrupted),
            () = tokio::time::sleep(limit) => Err(RunError::TimedOut(limit)),
            result = work => result,
        };
        let result = self.write_failures.try_recv().map_or(result, |error| Err(RunError::Output(error)));
        conductor.wind_up(&result).await;
        result.map_err(|error| match error {
            RunError::Api(error) => error.reworded(|words| cx.output.mask().text(words)).into(),
            other => other,
        })
    }
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Run(&'a Plan),
    Attach { name: &'a str, container: Option<&'a str> },
}
