//! Watching one step until it has ended or, for a detached run, until it is up.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use podwright_check::api::batch_v1::Job;
use podwright_check::api::core_v1::{Event, Pod};
use podwright_document::Node;
use podwright_document::view::View;
use tokio::time::{Instant, sleep};

use super::attempt::Ending;
use super::plan::Step;
use super::scene::{Scene, Verdict};
use super::{Context, NEVER_RAN, RunError};
use crate::api::{ApiError, Change, Changes, Outage, Resource, Selection, metadata_text, name_of, uid_of};
use crate::logs::Transcript;
use crate::pod::{is_failure, members};

/// A step that exists.
pub(super) struct Supervisor<'a> {
    cx: Context<'a>,
    /// As the server stored it.
    step: &'a Step,
    /// What to hold a Job's pods to, if this run created it.
    sent: Option<&'a Node>,
    until_up: bool,
    scene: Scene<'a>,
    transcript: Transcript<'a>,
}

/// Measures for how long something has been so without a break.
#[derive(Default)]
struct Timer(Option<Instant>);

impl<'a> Supervisor<'a> {
    pub(super) fn new(cx: Context<'a>, step: &'a Step, sent: Option<&'a Node>, until_up: bool) -> Self {
        let job = (step.resource == Resource::JOB).then(|| step.object.clone());
        let spec = Job::of(&step.object).spec();
        let is_parallel = spec.parallelism().or(1).min(spec.completions().or(i64::MAX)) > 1;
        let transcript =
            Transcript::new(cx.cluster, cx.output, cx.options.reconnect_timeout, &step.main, is_parallel);
        Self { cx, step, sent, until_up, scene: Scene::new(job, &step.main), transcript }
    }

    /// How the step ended, once all of its logs are written. `None` if it is up and that was enough.
    pub(super) async fn run(mut self) -> Result<Option<Ending>, RunError> {
        let Some(ending) = self.watch().await? else { return Ok(None) };
        for attempt in &self.scene.attempts {
            self.transcript.observe(&attempt.pod, attempt.is_gone);
        }
        self.transcript.finish().await.map_err(RunError::Lost)?;
        for container in self.scene.lingering().collect::<HashSet<_>>() {
            self.cx
                .output
                .say(format_args!("not waiting for container {container}; --sidecar-grace gives it longer"));
        }
        Ok(Some(ending))
    }

    async fn watch(&mut self) -> Result<Option<Ending>, RunError> {
        let (options, step) = (self.cx.options, self.step);
        let mut pods = self.changes(self.pod_selection());
        let (mut job, mut job_events) = match step.resource {
            Resource::JOB => (
                self.changes(Selection::named(step.resource, name_of(&step.object))),
                self.events(uid_of(&step.object)),
            ),
            _ => (stream::empty().boxed(), stream::empty().boxed()),
        };
        let (mut waiting_pod, mut pod_events) = (String::new(), stream::empty().boxed());
        let (mut blocked, mut decided, mut is_listed) = (Timer::default(), Timer::default(), false);
        loop {
            let verdict = self.verdict().filter(|_| is_listed);
            let obstacle = self.scene.obstacle(self.until_up).filter(|_| verdict.is_none());
            match &verdict {
                Some(Verdict { ending, is_final: true }) => return Ok(Some(ending.clone())),
                None if self.until_up && self.scene.attempts.iter().any(|attempt| attempt.is_up()) => {
                    return Ok(None);
                }
                _ => {}
            }
            // One pod's Events are enough to show why a step waits, and each watch takes a connection.
            if let Some(uid) = self.scene.first_waiting().map(|attempt| uid_of(&attempt.pod))
                && uid != waiting_pod
            {
                (waiting_pod, pod_events) = (uid.to_owned(), self.events(uid));
            }
            tokio::select! {
                Some(change) = pods.next() => {
                    let change = change.map_err(RunError::Lost)?;
                    is_listed |= matches!(change, Change::Listed(_));
                    self.on_pods(change)?;
                }
                Some(change) = job.next() => self.on_job(change.map_err(RunError::Lost)?),
                Some(change) = job_events.next() => self.on_events(change),
                Some(change) = pod_events.next() => self.on_events(change),
                result = self.transcript.advance() => result.map_err(RunError::Lost)?,
                () = blocked.expiry(obstacle.is_some(), options.start_timeout) => {
                    self.refresh().await?;
                    if let Some(obstacle) = self.scene.obstacle(self.until_up).filter(|_| self.verdict().is_none()) {
                        let cause = format!("not started within {:?} (--start-timeout): {obstacle}", options.start_timeout);
                        return Ok(Some(Ending { status: NEVER_RAN, cause }));
                    }
                }
                () = decided.expiry(verdict.is_some(), options.sidecar_grace) => {
                    self.refresh().await?;
                    if let Some(verdict) = self.verdict() {
                        return Ok(Some(verdict.ending));
                    }
                }
            }
        }
    }

    fn verdict(&self) -> Option<Verdict> {
        let restarts = Pod::of(&self.step.object).spec().restart_policy() == "Always";
        // A long-lived pod whose container exits with 0 has not done its work.
        self.scene.verdict().filter(|verdict| !(self.until_up && restarts && verdict.ending.status == 0))
    }

    /// Lists the pods again, so that no timer decides on what a broken watch last saw.
    async fn refresh(&mut self) -> Result<(), RunError> {
        let (cx, selection) = (self.cx, self.pod_selection());
        let listing = Outage::outlast(cx.options.reconnect_timeout, || cx.cluster.list(&selection)).await;
        self.on_pods(Change::Listed(listing.map_err(RunError::Lost)?.items))
    }

    fn on_pods(&mut self, change: Change) -> Result<(), RunError> {
        match change {
            Change::Listed(mut pods) => {
                pods.retain(|pod| self.owns(pod));
                pods.sort_by_cached_key(|pod| metadata_text(pod, "creationTimestamp").to_owned());
                self.scene.is_gone |= self.step.resource == Resource::POD && pods.is_empty();
                let present: HashSet<_> = pods.iter().map(uid_of).collect();
                let known = self.scene.attempts.iter().map(|attempt| uid_of(&attempt.pod));
                let gone: Vec<_> = known.filter(|uid| !present.contains(uid)).map(str::to_owned).collect();
                gone.iter().for_each(|uid| self.observe(uid, None, true));
                pods.into_iter().try_for_each(|pod| self.on_pod(pod, false))?;
            }
            Change::Applied(pod) => self.on_pod(pod, false)?,
            Change::Deleted(pod) => self.on_pod(pod, true)?,
            Change::Disconnected(cause) => {
                self.cx.output.warn(format_args!("lost the connection ({cause}); trying again"))
            }
            Change::Reconnected => self.cx.output.say("connected again"),
        }
        Ok(())
    }

    fn on_pod(&mut self, pod: Node, is_gone: bool) -> Result<(), RunError> {
        if !self.owns(&pod) {
            return Ok(());
        }
        let uid = uid_of(&pod).to_owned();
        if let (Some(guard), Some(sent)) = (&self.cx.options.guard, self.sent)
            && self.step.resource == Resource::JOB
            && self.scene.attempt(&uid).is_none()
        {
            guard.verify_pod_of_job(sent, &self.step.object, &pod, self.cx.output)?;
        }
        self.observe(&uid, Some(pod), is_gone);
        Ok(())
    }

    fn observe(&mut self, uid: &str, pod: Option<Node>, is_gone: bool) {
        self.scene.observe(uid, pod, is_gone);
        let Some(attempt) = self.scene.attempt(uid) else { return };
        if !self.until_up {
            self.transcript.observe(&attempt.pod, attempt.is_gone);
        }
        let mut news = Vec::new();
        if attempt.end.is_none() {
            let diagnosis = self.scene.diagnose(attempt);
            match diagnosis.reason.as_deref() {
                _ if !diagnosis.state.is_pending() => news.push("running".into()),
                // Every pod passes through these.
                Some("NotScheduled" | "Scheduled" | "ContainerCreating" | "PodInitializing") => {}
                _ => news.push(diagnosis.to_string()),
            }
        }
        // The step's own ending is told once its logs are written.
        if self.scene.verdict().is_none() {
            for member in members(attempt.view()) {
                news.extend(
                    member.latest_exit().filter(|&exit| is_failure(exit)).map(|exit| member.describe(exit)),
                );
            }
            news.extend(
                attempt.end.iter().filter(|end| end.is_disrupted).map(|end| end.ending.cause.clone()),
            );
        }
        let subject = Resource::POD.reference(name_of(&attempt.pod));
        news.iter().for_each(|news| self.cx.output.say_once(format_args!("{subject}: {news}")));
    }

    fn on_job(&mut self, change: Change) {
        let (is_list, is_deletion) =
            (matches!(change, Change::Listed(_)), matches!(change, Change::Deleted(_)));
        match change.into_objects().into_iter().find(|job| uid_of(job) == uid_of(&self.step.object)) {
            Some(job) => self.scene.job = Some(job),
            None => self.scene.is_gone |= is_list || is_deletion,
        }
    }

    fn on_events(&mut self, change: Result<Change, ApiError>) {
        let events = match change {
            Ok(change) => change.into_objects(),
            Err(error) => {
                if error.is_forbidden() {
                    self.cx.output.warn_once(format_args!("some causes of a wait cannot be shown: {error}"));
                }
                return;
            }
        };
        for event in events {
            let view = Event::of(&event);
            let (subject, reason) = (view.involved_object(), view.reason().as_str());
            let is_warning = view.r#type() == "Warning";
            // A pod's status or the verdict has the same words as these.
            let is_repeat = ["FailedScheduling", "Failed", "ErrImageNeverPull", "InspectFailed"]
                .contains(&reason)
                || subject.kind() == "Job" && reason != "FailedCreate";
            let line = format!(
                "{}/{}: {reason}: {}",
                subject.kind().as_str().to_ascii_lowercase(),
                subject.name().as_str(),
                view.message().as_str()
            );
            let is_news = reason == "Pulling" || is_warning && !is_repeat;
            if is_warning {
                self.scene.warn(event);
            }
            if is_news && self.scene.verdict().is_none() {
                self.cx.output.say_once(line);
            }
        }
    }

    /// Names and labels can be reused, and UIDs cannot.
    fn owns(&self, pod: &Node) -> bool {
        let step = uid_of(&self.step.object);
        uid_of(pod) == step
            || Pod::of(pod).metadata().owner_references().iter().any(|owner| owner.uid() == step)
            || self.scene.attempt(uid_of(pod)).is_some()
    }

    fn pod_selection(&self) -> Selection {
        match self.step.resource {
            Resource::JOB => Selection::pods_of(Job::of(&self.step.object).spec().selector()),
            _ => Selection::named(Resource::POD, name_of(&self.step.object)),
        }
    }

    fn events(&self, uid: &str) -> Changes {
        self.changes(Selection::all(Resource::EVENT).with_field("involvedObject.uid", uid))
    }

    fn changes(&self, selection: Selection) -> Changes {
        self.cx.cluster.watch(selection, self.cx.options.reconnect_timeout)
    }
}

impl Timer {
    /// Completes once `holds` has been true for `limit`, over this call and those before it.
    fn expiry(&mut self, holds: bool, limit: Duration) -> impl Future<Output = ()> + use<> {
        self.0 = holds.then(|| self.0.unwrap_or_else(Instant::now));
        sleep(self.0.map_or(Duration::MAX, |since| limit.saturating_sub(since.elapsed())))
    }
}
