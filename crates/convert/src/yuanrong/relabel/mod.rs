//! The life cycle of a pod's labels, as a function of the pod and what happened.

mod monopoly;
mod shared;

use podwright_check::Checker;
use podwright_check::api::core_v1::Pod;
use podwright_check::api::meta_v1::ObjectMeta;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Finding, Node, Step, has_errors};

use super::pod::Change;
use super::record::{Instance, integer};
use super::report::Report;
use super::strings::Strings;
use crate::Input;
use crate::rules::IMPORT_FORMAT;

const SAFE_TO_EVICT: &str = "cluster-autoscaler.kubernetes.io/safe-to-evict";

/// What has happened to the instances on a pod.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// The record of one of them, as it is now.
    pub record: Option<Input>,
    /// Whether that record was deleted.
    pub is_deleted: bool,
    /// The ids of all other instances that exist, if they are known. The labels of the rest are removed.
    pub live: Option<Vec<String>>,
}

/// What is to become of the pod.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// It stays, with the labels and annotations that it has here.
    Keep(Node),
    /// Its only instance has ended. This is the pod as it was.
    Delete(Node),
}

/// The result of [`relabel`].
#[derive(Clone, Debug)]
pub struct Relabelled {
    /// `None` if any finding is an error.
    pub outcome: Option<Outcome>,
    /// Errors and warnings in reading order.
    pub findings: Vec<Finding>,
}

/// The values of `instanceStatus.code` that move labels, and the end of a record.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Creating,
    Running,
    SubHealth,
    Exiting,
    Evicting,
    /// FATAL or SCHEDULE_FAILED.
    Failed,
    Evicted,
    Deleted,
    Other,
}

impl State {
    fn of(instance: Instance<'_>) -> Self {
        match integer(instance.status_code()).unwrap_or(0) {
            2 => Self::Creating,
            3 => Self::Running,
            5 => Self::Exiting,
            6 | 7 => Self::Failed,
            9 => Self::Evicting,
            10 => Self::Evicted,
            11 => Self::SubHealth,
            _ => Self::Other,
        }
    }
}

/// The part of a pod that changes.
struct Marks {
    labels: Strings,
    annotations: Strings,
}

impl Marks {
    /// A pod that has been relabelled hosts an instance, which a scale-down must not end.
    fn pin(&mut self) {
        self.annotations.set(SAFE_TO_EVICT, "false");
    }
}

/// Applies `event` to the labels and annotations of a Pod. It reads no clock and no cluster.
pub fn relabel(pod: Input, event: Event, checker: &Checker) -> Relabelled {
    let mut report = Report::default();
    let outcome = read_pod(pod, checker, &mut report).map(|pod| follow(pod, event, &mut report));
    if let Some(Outcome::Keep(pod)) = &outcome {
        check_marks(pod, checker, &mut report);
    }
    let findings = report.finish();
    Relabelled { outcome: outcome.filter(|_| !has_errors(&findings)), findings }
}

fn read_pod(input: Input, checker: &Checker, report: &mut Report) -> Option<Node> {
    let pod = report.root(input)?;
    let kind: Text = Field::root(&pod).get("kind");
    if kind != "Pod" {
        report.error(IMPORT_FORMAT, kind.origin(), format!("`kind` must be `Pod`, not {kind}"));
        return None;
    }
    let is_readable =
        pod.get("metadata").is_none_or(|metadata| report.decodes(metadata, &ObjectMeta::SCHEMA, checker));
    is_readable.then_some(pod)
}

fn follow(mut pod: Node, event: Event, report: &mut Report) -> Outcome {
    let metadata = Pod::of(&pod).metadata();
    let mut marks = Marks {
        labels: Strings::of(metadata.labels().node()),
        annotations: Strings::of(metadata.annotations().node()),
    };
    let Event { record, is_deleted, live } = event;
    let record = record.and_then(|input| report.root(input));
    let instance = record.as_ref().map(|record| Instance::read(record, report));
    // This comes first, so that the claim of an instance that has gone stands in nobody's way.
    if let Some(live) = &live {
        let own = instance.map(|instance| instance.id().as_str());
        shared::sweep(&mut marks, live.iter().map(String::as_str).chain(own), report);
    }
    if let Some(instance) = instance {
        let state = if is_deleted { State::Deleted } else { State::of(instance) };
        if !instance.is_monopoly() {
            shared::follow(&mut marks, instance, state, report);
        } else if monopoly::has_ended(instance, state) {
            return Outcome::Delete(pod);
        } else {
            monopoly::follow(&mut marks, instance, state, metadata.name(), report);
        }
    }
    Change::Set(marks.labels.into()).apply(&mut pod, &["metadata", "labels"]);
    Change::Set(marks.annotations.into()).apply(&mut pod, &["metadata", "annotations"]);
    Outcome::Keep(pod)
}

/// The rest of the pod is the cluster's business: it is running, and may be given only in part.
fn check_marks(pod: &Node, checker: &Checker, report: &mut Report) {
    let is_about_marks = |finding: &Finding| {
        matches!(&*finding.field.steps, [Step::Key(parent), Step::Key(key), ..]
            if parent == "metadata" && (key == "labels" || key == "annotations"))
    };
    let errors = checker.check(pod).findings.into_iter().filter(|finding| has_errors([finding]));
    report.adopt(errors.filter(is_about_marks));
}
