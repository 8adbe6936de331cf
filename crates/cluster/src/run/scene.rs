//! All that is known about a step, and what follows from it. Nothing here talks to the cluster.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use podwright_check::api::batch_v1::{Job, JobCondition};
use podwright_check::api::core_v1::Event;
use podwright_document::Node;
use podwright_document::view::View;

use super::NEVER_RAN;
use super::attempt::{Attempt, End, Ending, FAILED};
use super::marks::annotation;
use crate::api::{is_terminating, name_of, uid_of};
use crate::pod::{Member, members};
use crate::status::{Diagnosis, classify, event_time};

const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";
const SIDECAR_ADVICE: &str = "make it an init container with `restartPolicy: Always`";

/// A step and its pods.
#[derive(Debug)]
pub(super) struct Scene<'a> {
    main: &'a str,
    /// `None` if the step is a Pod.
    pub(super) job: Option<Node>,
    /// Whether the step's own object no longer exists.
    pub(super) is_gone: bool,
    /// In the order that they were first seen.
    pub(super) attempts: Vec<Attempt>,
    positions: HashMap<String, usize>,
    /// Why the Job could not make its next pod.
    refusal: Option<String>,
    /// The latest warning Event about a pod.
    warning: Option<Node>,
}

/// How a step has ended.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    pub(super) ending: Ending,
    /// If not, containers still run or news is on its way, and a short wait is in order.
    pub(super) is_final: bool,
}

impl<'a> Scene<'a> {
    pub(super) fn new(job: Option<Node>, main: &'a str) -> Self {
        let (attempts, positions, refusal, warning) = Default::default();
        Self { main, job, is_gone: false, attempts, positions, refusal, warning }
    }

    pub(super) fn attempt(&self, uid: &str) -> Option<&Attempt> {
        self.attempts.get(*self.positions.get(uid)?)
    }

    /// Takes in the state of a pod; `None` for one that went while the watch was down.
    pub(super) fn observe(&mut self, uid: &str, pod: Option<Node>, is_gone: bool) {
        if let Some(pod) = pod.as_ref().filter(|_| !self.positions.contains_key(uid)) {
            self.positions.insert(uid.to_owned(), self.attempts.len());
            self.attempts.push(Attempt::new(pod.clone(), self.main));
            self.refusal = None;
        }
        if let Some(attempt) = self.positions.get(uid).and_then(|&position| self.attempts.get_mut(position)) {
            attempt.update(pod, is_gone, self.main);
        }
    }

    /// Takes in a warning Event about the step or one of its pods.
    pub(super) fn warn(&mut self, event: Node) {
        let view = Event::of(&event);
        if view.reason() == "FailedCreate" {
            self.refusal = Some(view.message().as_str().to_owned());
        } else if self.warning.as_ref().is_none_or(|known| event_time(known) <= event_time(&event)) {
            self.warning = Some(event);
        }
    }

    pub(super) fn diagnose(&self, attempt: &Attempt) -> Diagnosis {
        let is_about_it = |event: &&Node| Event::of(event).involved_object().uid() == uid_of(&attempt.pod);
        classify(&attempt.pod, Timestamp::now()).with_warning(self.warning.as_ref().filter(is_about_it))
    }

    /// The first pod whose main container has yet to start.
    pub(super) fn first_waiting(&self) -> Option<&Attempt> {
        self.unfinished().find(|attempt| !attempt.is_under_way(self.main))
    }

    /// What the step waits for, if none of its work is being done.
    pub(super) fn obstacle(&self, until_up: bool) -> Option<String> {
        let is_at_work = |attempt: &Attempt| {
            if until_up { attempt.is_initializing() } else { attempt.is_under_way(self.main) }
        };
        if self.unfinished().any(is_at_work) {
            return None;
        }
        let waiting = if until_up {
            self.attempts.iter().find(|attempt| !attempt.is_over())
        } else {
            self.first_waiting()
        };
        let is_suspended = self.job.as_ref().is_some_and(|job| Job::of(job).spec().suspend().is_true());
        let held = || {
            Some(format!(
                "container {} keeps its pod from ending; {SIDECAR_ADVICE}",
                self.lingering().next()?
            ))
        };
        // With none of these, a Job is between two pods, which can take minutes of back-off.
        waiting
            .map(|attempt| self.diagnose(attempt).to_string())
            .or_else(|| self.refusal.clone())
            .or_else(|| is_suspended.then(|| "the Job is suspended".into()))
            .or_else(held)
            .or_else(|| self.attempts.is_empty().then(|| "no pod has been made".into()))
    }

    /// The regular containers that run on after their pod's main one.
    pub(super) fn lingering(&self) -> impl Iterator<Item = &str> {
        self.attempts.iter().flat_map(|attempt| attempt.lingering(self.main))
    }

    pub(super) fn verdict(&self) -> Option<Verdict> {
        if let Some(cause) = self.dead_end() {
            return Some(Verdict { ending: Ending { status: NEVER_RAN, cause }, is_final: true });
        }
        let is_settled = self.attempts.iter().all(|attempt| attempt.is_settled(self.main));
        let (ending, is_informed) = match self.job.as_ref().map(Job::of) {
            None => (self.ends().next().map(|(_, end)| end.ending.clone()), true),
            Some(job) => {
                let counted = job.status().succeeded().or(0) + job.status().failed().or(0);
                (self.job_ending(job), count(self.ends()) >= counted.max(1))
            }
        };
        let is_deleted = self.is_gone || self.job.as_ref().is_some_and(is_terminating);
        let deleted = || is_deleted.then(|| Ending { status: NEVER_RAN, cause: "it was deleted".into() });
        Some(Verdict { ending: ending.or_else(deleted)?, is_final: is_settled && is_informed })
    }

    /// What rules out that the step will ever start.
    fn dead_end(&self) -> Option<String> {
        let refusal =
            self.refusal.as_ref().filter(|refusal| self.attempts.is_empty() && is_for_good(refusal));
        refusal.cloned().or_else(|| {
            let mut causes = self.unfinished().map(|attempt| classify(&attempt.pod, Timestamp::now()));
            causes.find(Diagnosis::is_hopeless).map(|cause| cause.to_string())
        })
    }

    /// The controller's verdict comes a second or more after a container's end, so where the pods
    /// settle the matter, this does not wait for it.
    fn job_ending(&self, job: Job<'_>) -> Option<Ending> {
        let spec = job.spec();
        if let Some(failure) = condition(job, "Failed").or(condition(job, "FailureTarget")) {
            let is_stopping =
                self.unfinished().any(|attempt| members(attempt.view()).any(Member::is_running));
            return (failure.r#type() == "Failed" || !is_stopping).then(|| self.failure(Some(failure)));
        }
        let successes =
            self.ends().filter(|(_, end)| end.ending.status == 0).map(|(attempt, _)| &attempt.pod);
        let index_of = |pod| Some(annotation(pod, COMPLETION_INDEX)).filter(|index| !index.is_empty());
        let done: HashSet<_> = successes.map(|pod| index_of(pod).unwrap_or(uid_of(pod))).collect();
        let is_complete = match spec.completions().get() {
            Some(completions) => count(done.iter()) >= completions,
            None => !done.is_empty() && self.unfinished().next().is_none(),
        };
        if is_complete || condition(job, "Complete").is_some() {
            return Some(Ending { status: 0, cause: String::new() });
        }
        let failures = self.ends().filter(|(_, end)| end.ending.status != 0 && !end.is_disrupted);
        if !spec.pod_failure_policy().is_set() && count(failures.clone()) > spec.backoff_limit().or(i64::MAX)
        {
            return Some(self.failure(None));
        }
        let blocker = failures.flat_map(|(attempt, _)| attempt.lingering(self.main)).next()?;
        let Ending { status, cause } = self.unfinished().next().is_none().then(|| self.failure(None))?;
        let cause = format!("{cause}; it is not retried while container {blocker} runs: {SIDECAR_ADVICE}");
        Some(Ending { status, cause })
    }

    /// The last pod to fail by itself gives the status, unless the Job's deadline ended them.
    fn failure(&self, condition: Option<JobCondition<'_>>) -> Ending {
        let is_late = condition.is_some_and(|condition| condition.reason() == "DeadlineExceeded");
        let failures = self.ends().filter(|(_, end)| end.ending.status != 0);
        let last = failures.max_by_key(|(_, end)| (!end.is_disrupted && !is_late, &end.at));
        let of_job =
            condition.map(|found| format!("{}: {}", found.reason().as_str(), found.message().as_str()));
        let of_pod = last.map(|(attempt, end)| match self.attempts.len() {
            1 => end.ending.cause.clone(),
            _ => format!("in pod/{}, {}", name_of(&attempt.pod), end.ending.cause),
        });
        let has_run = self.attempts.iter().any(|attempt| attempt.is_under_way(self.main))
            || self
                .job
                .as_ref()
                .is_some_and(|job| self.attempts.is_empty() && Job::of(job).status().failed().or(0) > 0);
        Ending {
            status: last.map_or(if has_run { FAILED } else { NEVER_RAN }, |(_, end)| end.ending.status),
            cause: of_job.into_iter().chain(of_pod).collect::<Vec<_>>().join("; "),
        }
    }

    fn ends(&self) -> impl Iterator<Item = (&Attempt, &End)> + Clone {
        self.attempts.iter().filter_map(|attempt| Some((attempt, attempt.end.as_ref()?)))
    }

    fn unfinished(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.end.is_none())
    }
}

fn condition<'a>(job: Job<'a>, name: &str) -> Option<JobCondition<'a>> {
    job.status()
        .conditions()
        .iter()
        .find(|condition| condition.r#type() == name && condition.status() == "True")
}

fn count(items: impl Iterator) -> i64 {
    items.count().try_into().unwrap_or(i64::MAX)
}

/// Whether the server will go on refusing a Job's pods. A quota frees up, and a new namespace gets its account.
fn is_for_good(refusal: &str) -> bool {
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| refusal.contains(phrase));
    mentions(&["is forbidden", "is invalid", "denied"])
        && !mentions(&["exceeded quota", "status unknown for quota", "serviceaccount \"default\" not found"])
}

#[cfg(test)]
mod tests;
