//! The state of a pod, and its cause.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use podwright_check::api::core_v1::{ContainerStateTerminated, Event, Pod, PodCondition};
use podwright_document::Node;
use podwright_document::view::{Text, View};

use super::facts;
use crate::api::is_terminating;
use crate::pod::{Member, Stage, condition, is_failure, is_made_up, members};

/// Where a pod is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// Not all of its containers have started.
    Pending,
    /// Pending, for longer than its [threshold](facts::pending_threshold).
    PendingTooLong,
    /// Running, but not ready.
    Starting,
    /// Running and ready.
    Ready,
    /// A container keeps ending and being started again.
    CrashLooping,
    /// It is being deleted, or one of its containers has ended while it runs.
    Terminating,
    /// All of its containers have exited with 0.
    Succeeded,
    /// It ended in another way, or its node no longer reports on it.
    Failed,
}

/// A pod's state and its cause. As text, it is the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnosis {
    /// The state.
    pub state: State,
    /// One word for the cause, Kubernetes' own where it has one: `Unschedulable`, `OOMKilled`.
    pub reason: Option<String>,
    /// The container that the cause is about.
    pub container: Option<String>,
    /// The cause in full.
    pub message: Option<String>,
}

/// The state of `pod` at the time `now`. A pod counts as pending from its creation.
pub fn classify(pod: &Node, now: Timestamp) -> Diagnosis {
    let view = Pod::of(pod);
    if is_terminating(pod) {
        return disruption(view, State::Terminating).unwrap_or_else(|| being_deleted(view));
    }
    match view.status().phase().as_str() {
        "Succeeded" => Diagnosis::plain(State::Succeeded),
        "Failed" => disruption(view, State::Failed).unwrap_or_else(|| failed(view)),
        "Unknown" => disruption(view, State::Failed)
            .unwrap_or_else(|| Diagnosis::new(State::Failed, "Unknown", "its node no longer reports on it")),
        "Running" => crash_loop(view).unwrap_or_else(|| running(view)),
        _ => crash_loop(view).unwrap_or_else(|| {
            let is_late = facts::is_pending_too_long(pod, age(view, now));
            pending(view, if is_late { State::PendingTooLong } else { State::Pending })
        }),
    }
}

impl State {
    /// `pending`, `pending-too-long`, `crash-looping` and so on.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::PendingTooLong => "pending-too-long",
            Self::Starting => "starting",
            Self::Ready => "ready",
            Self::CrashLooping => "crash-looping",
            Self::Terminating => "terminating",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
        }
    }

    /// Whether it is pending, for however long.
    pub const fn is_pending(self) -> bool {
        matches!(self, Self::Pending | Self::PendingTooLong)
    }
}

impl Diagnosis {
    /// Whether the pod will never start, whatever else changes in the cluster.
    pub fn is_hopeless(&self) -> bool {
        match self.reason.as_deref() {
            Some("InvalidImageName" | "ErrImageNeverPull") => true,
            // The same reason is given for a missing Secret, which may yet be made.
            Some("CreateContainerConfigError") => {
                self.message.as_ref().is_some_and(|message| message.contains("runAsNonRoot"))
            }
            _ => false,
        }
    }

    /// Whether only an Event can say more: a pod's status has no word on mounts, sandboxes or probes.
    pub fn is_vague(&self) -> bool {
        matches!(self.reason.as_deref(), Some("ContainerCreating" | "PodInitializing" | "ContainersNotReady"))
    }

    /// Takes the cause from the pod's latest warning Event, if its own [is vague](Self::is_vague).
    #[must_use]
    pub fn with_warning(self, event: Option<&Node>) -> Self {
        let explains = |event: &Event<'_>| match event.reason().as_str() {
            "Unhealthy" => true,
            // A pod that is being made has been scheduled since.
            "FailedScheduling" => false,
            _ => self.state.is_pending(),
        };
        match event.map(Event::of).filter(|_| self.is_vague()).filter(explains) {
            Some(event) => Self::new(self.state, event.reason().as_str(), event.message().as_str()),
            None => self,
        }
    }

    fn plain(state: State) -> Self {
        Self { state, reason: None, container: None, message: None }
    }

    fn new(state: State, reason: &str, message: &str) -> Self {
        let text = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        Self { state, reason: text(reason), container: None, message: text(message) }
    }

    fn of_condition(state: State, condition: PodCondition<'_>) -> Self {
        Self::new(state, condition.reason().as_str(), condition.message().as_str())
    }

    fn of_exit(state: State, member: Member<'_>, exit: ContainerStateTerminated<'_>) -> Self {
        let reason = exit.reason().or(if is_failure(exit) { "Error" } else { "" });
        Self::new(state, reason, &member.describe(exit)).about(member)
    }

    fn about(self, member: Member<'_>) -> Self {
        Self { container: Some(member.name().into()), ..self }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.reason, &self.message) {
            (Some(reason), Some(message)) if !message.contains(&format!("({reason}")) => {
                write!(f, "{reason}: {message}")
            }
            (_, Some(only)) | (Some(only), None) => f.write_str(only),
            (None, None) => Ok(()),
        }
    }
}

/// What ended the pod from outside: an eviction, a deadline, preemption or the node's refusal.
pub(crate) fn disruption(pod: Pod<'_>, state: State) -> Option<Diagnosis> {
    let status = pod.status();
    if let Some(reason) = status.reason().non_empty() {
        return Some(Diagnosis::new(state, reason.as_str(), status.message().as_str()));
    }
    let target = condition(pod, "DisruptionTarget").filter(|target| target.status() == "True")?;
    Some(Diagnosis::of_condition(state, target))
}

fn age(pod: Pod<'_>, now: Timestamp) -> Duration {
    let created = pod.metadata().creation_timestamp().as_str().parse().unwrap_or(now);
    now.duration_since(created).try_into().unwrap_or_default()
}

fn being_deleted(pod: Pod<'_>) -> Diagnosis {
    let finalizers: Vec<_> = pod.metadata().finalizers().iter().map(Text::as_str).collect();
    let message = match members(pod).find(|member| member.is_running()) {
        Some(member) => format!("container {} has yet to stop", member.name()),
        None if finalizers.is_empty() => String::new(),
        None => format!("held by finalizer {}", finalizers.join(", ")),
    };
    Diagnosis::new(State::Terminating, "Deleted", &message)
}

fn failed(pod: Pod<'_>) -> Diagnosis {
    let failures = members(pod).filter_map(|member| Some((member, member.latest_exit()?)));
    // A sidecar is killed once the others have ended, so it is rarely the cause.
    let cause = failures
        .filter(|&(_, exit)| is_failure(exit))
        .min_by_key(|&(member, exit)| (is_made_up(exit), member.stage == Stage::Sidecar));
    match cause {
        Some((member, exit)) => Diagnosis::of_exit(State::Failed, member, exit),
        None => Diagnosis::new(State::Failed, "", pod.status().message().as_str()),
    }
}

fn crash_loop(pod: Pod<'_>) -> Option<Diagnosis> {
    // Between an exit and the back-off, a looping container shows as terminated.
    let member = members(pod).find(|&member| {
        let will_restart = member.exit().is_some() && member.final_exit().is_none();
        member.waiting_reason() == "CrashLoopBackOff" || will_restart && member.restarts() > 0
    })?;
    let cause = match member.latest_exit() {
        Some(exit) => member.describe(exit),
        None => format!("container {} keeps ending", member.name()),
    };
    let message = format!("{cause}; restarts: {}", member.restarts());
    Some(Diagnosis::new(State::CrashLooping, "CrashLoopBackOff", &message).about(member))
}

fn running(pod: Pod<'_>) -> Diagnosis {
    let lasting = members(pod).filter(|member| member.stage != Stage::Init);
    let ended = lasting.clone().filter_map(|member| Some((member, member.exit()?)));
    if let Some((member, exit)) = ended.min_by_key(|&(_, exit)| !is_failure(exit)) {
        let state = if member.stage == Stage::Sidecar { State::Starting } else { State::Terminating };
        return Diagnosis::of_exit(state, member, exit);
    }
    let unready = lasting.clone().find(|member| !member.status.ready().is_true());
    match (condition(pod, "Ready"), unready) {
        (Some(ready), _) if ready.status() == "True" => Diagnosis::plain(State::Ready),
        (_, Some(member)) => waiting(pod, State::Starting).unwrap_or_else(|| {
            let earlier = member.earlier_exit().map(|exit| format!("; before, {}", member.describe(exit)));
            let message = format!("container {} is not ready{}", member.name(), earlier.unwrap_or_default());
            Diagnosis::new(State::Starting, "ContainersNotReady", &message).about(member)
        }),
        // The node's controller turns the condition off, and gives no reason.
        (Some(ready), None) if ready.reason().is_empty() && lasting.clone().count() > 0 => {
            Diagnosis::new(State::Starting, "NotReady", "its containers are ready, but its node may be lost")
        }
        (Some(ready), None) => Diagnosis::of_condition(State::Starting, ready),
        (None, None) if lasting.count() > 0 => Diagnosis::plain(State::Ready),
        (None, None) => Diagnosis::plain(State::Starting),
    }
}

fn pending(pod: Pod<'_>, state: State) -> Diagnosis {
    if let Some(scheduled) = condition(pod, "PodScheduled").filter(|scheduled| scheduled.status() == "False")
    {
        return Diagnosis::of_condition(state, scheduled);
    }
    let mut steps = members(pod).filter(|member| member.stage == Stage::Init);
    let mut exits = steps.clone().filter_map(|member| Some((member, member.exit()?)));
    if let Some((member, exit)) = exits.find(|&(_, exit)| is_failure(exit)) {
        return Diagnosis::of_exit(state, member, exit);
    }
    if let Some(member) = steps.find(|member| member.is_running()) {
        let message = format!("init container {} is running", member.name());
        return Diagnosis::new(state, "Initializing", &message).about(member);
    }
    waiting(pod, state).unwrap_or_else(|| match pod.spec().node_name().non_empty() {
        Some(node) => {
            Diagnosis::new(state, "Scheduled", &format!("node {} has yet to start it", node.as_str()))
        }
        None => Diagnosis::new(state, "NotScheduled", "no node has been chosen yet"),
    })
}

/// Why a container waits, preferring one that is in trouble to those that wait their turn.
fn waiting(pod: Pod<'_>, state: State) -> Option<Diagnosis> {
    let causes = members(pod).filter(|member| !member.waiting_reason().is_empty()).map(|member| {
        let detail = member.status.state().waiting().message().non_empty();
        let message = detail.map(|detail| format!("container {}: {}", member.name(), detail.as_str()));
        Diagnosis::new(state, member.waiting_reason(), &message.unwrap_or_default()).about(member)
    });
    causes.min_by_key(|cause| (!cause.is_hopeless(), cause.is_vague()))
}
