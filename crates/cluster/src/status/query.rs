//! Finding pods in a cluster, once or as they change.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::time::Duration;

use futures_util::StreamExt;
use jiff::Timestamp;
use podwright_check::api::batch_v1::Job;
use podwright_check::api::core_v1::Event;
use podwright_document::view::View;
use podwright_document::{Node, Printable};

use super::{PodReport, State, Survey};
use crate::api::{ApiError, Change, Cluster, Resource, Selection, uid_of};

/// How long a watch tries to reach the server again.
const PATIENCE: Duration = Duration::from_secs(300);
/// Pending turns into pending too long with no change to the pod, at a whole second of its age.
const CLOCK_RESOLUTION: Duration = Duration::from_secs(1);

/// Which pods to report on. By default, all in the namespace.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// A pod, or a workload whose pods are meant.
    pub subject: Option<(Resource, String)>,
    /// A label selector, as kubectl takes it.
    pub selector: Option<String>,
}

/// What a watch has to tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Update {
    /// A pod is new, or its line has changed.
    Changed(PodReport),
    /// A pod no longer exists. The report is its last.
    Gone(PodReport),
    /// The server is out of reach for this reason, and the watch is trying again.
    Disconnected(String),
}

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StatusError {
    /// A request failed.
    #[error(transparent)]
    Api(#[from] ApiError),
    /// The subject is of a kind that selects no pods.
    #[error("a {} has no pods of its own; name a pod, job, deployment, statefulset or daemonset", .0.kind)]
    NoPods(Resource),
    /// The subject has no pod, and its controller has said why.
    #[error("{} has no pod: {}", Printable(.subject), Printable(.cause))]
    PodsRefused {
        /// Such as `job/build`.
        subject: String,
        /// The controller's words.
        cause: String,
    },
}

/// The pods under watch by UID, each with what was last told about it.
#[derive(Default)]
struct Board {
    pods: BTreeMap<String, (Node, Option<PodReport>)>,
    survey: Survey,
    updates: Vec<Update>,
}

impl Query {
    /// A report on each pod.
    pub async fn reports(&self, cluster: &Cluster) -> Result<Vec<PodReport>, StatusError> {
        let (selection, owner) = self.resolve(cluster).await?;
        let pods = match &self.subject {
            Some((Resource::POD, name)) if self.selector.is_none() && cluster.namespace().is_some() => {
                vec![cluster.get(Resource::POD, name).await?]
            }
            _ => cluster.list(&selection).await?.items,
        };
        let mut survey = Survey::default();
        pods.into_iter().for_each(|pod| survey.add_pod(pod));
        let reports = survey.reports(Timestamp::now());
        let podless = owner.filter(|_| reports.is_empty());
        if podless.is_none() && !reports.iter().any(|report| report.diagnosis.is_vague()) {
            return Ok(reports);
        }
        // Events only add detail, and many accounts may not read them.
        let events = cluster.list(&warnings()).await.map(|listing| listing.items).unwrap_or_default();
        events.into_iter().for_each(|event| survey.add_event(event));
        if let (Some((resource, name)), Some(cause)) =
            (&self.subject, podless.and_then(|owner| refusal(&owner, &survey)))
        {
            return Err(StatusError::PodsRefused { subject: resource.reference(name), cause });
        }
        Ok(survey.reports(Timestamp::now()))
    }

    /// Tells of each pod, and then of each change, until `tell` breaks.
    pub async fn watch<B>(
        &self,
        cluster: &Cluster,
        mut tell: impl FnMut(Update) -> ControlFlow<B>,
    ) -> Result<B, StatusError> {
        let (selection, _) = self.resolve(cluster).await?;
        // A server that was never reached is more likely the wrong one than down for a moment.
        cluster.list(&selection).await?;
        let mut pods = cluster.watch(selection, PATIENCE);
        let mut events = cluster.watch(warnings().with_field("involvedObject.kind", "Pod"), PATIENCE);
        let (mut board, mut clock) = (Board::default(), tokio::time::interval(CLOCK_RESOLUTION));
        loop {
            tokio::select! {
                Some(change) = pods.next() => board.apply(change?),
                Some(Ok(change)) = events.next() => change.into_objects().into_iter().for_each(|event| board.warn(event)),
                _ = clock.tick() => board.age(),
            }
            if let ControlFlow::Break(result) = board.updates.drain(..).try_for_each(&mut tell) {
                return Ok(result);
            }
        }
    }

    /// The pods, and the workload that they belong to if one was named.
    async fn resolve(&self, cluster: &Cluster) -> Result<(Selection, Option<Node>), StatusError> {
        let (selection, owner) = match &self.subject {
            None => (Selection::all(Resource::POD), None),
            Some((Resource::POD, name)) => (Selection::named(Resource::POD, name), None),
            Some((resource, name)) if resource.selects_pods() => {
                let owner = cluster.get(*resource, name).await?;
                // Every workload keeps its selector where a Job does.
                (Selection::pods_of(Job::of(&owner).spec().selector()), Some(owner))
            }
            Some((resource, _)) => return Err(StatusError::NoPods(*resource)),
        };
        Ok((selection.with_labels(self.selector.as_deref().unwrap_or_default()), owner))
    }
}

fn warnings() -> Selection {
    Selection::all(Resource::EVENT).with_field("type", "Warning")
}

/// Why a workload's controller could not make a pod.
fn refusal(owner: &Node, survey: &Survey) -> Option<String> {
    let mut conditions = Job::of(owner).status().conditions().iter();
    let in_status =
        conditions.find(|condition| condition.reason() == "FailedCreate").map(|found| found.message());
    let in_event = || survey.warning_about(uid_of(owner)).map(|event| Event::of(event).message());
    Some(in_status.or_else(in_event)?.as_str().to_owned())
}

impl Board {
    fn apply(&mut self, change: Change) {
        match change {
            Change::Listed(pods) => {
                let present: HashSet<_> = pods.iter().map(uid_of).collect();
                let gone: Vec<_> =
                    self.pods.keys().filter(|uid| !present.contains(&***uid)).cloned().collect();
                gone.iter().for_each(|uid| self.remove(uid));
                pods.into_iter().for_each(|pod| self.store(pod));
            }
            Change::Applied(pod) => self.store(pod),
            Change::Deleted(pod) => self.remove(uid_of(&pod)),
            Change::Disconnected(cause) => self.updates.push(Update::Disconnected(cause)),
            Change::Reconnected => {}
        }
    }

    fn store(&mut self, pod: Node) {
        let uid = uid_of(&pod).to_owned();
        self.pods.entry(uid.clone()).or_default().0 = pod;
        self.review(&uid);
    }

    fn remove(&mut self, uid: &str) {
        self.survey.forget(uid);
        self.updates.extend(self.pods.remove(uid).and_then(|(_, told)| told).map(Update::Gone));
    }

    fn warn(&mut self, event: Node) {
        let uid = Event::of(&event).involved_object().uid().as_str().to_owned();
        self.survey.add_event(event);
        self.review(&uid);
    }

    fn age(&mut self) {
        let is_pending = |told: &PodReport| told.diagnosis.state == State::Pending;
        let pending = self.pods.iter().filter(|(_, (_, told))| told.as_ref().is_some_and(is_pending));
        pending.map(|(uid, _)| uid.clone()).collect::<Vec<_>>().iter().for_each(|uid| self.review(uid));
    }

    fn review(&mut self, uid: &str) {
        let Some((pod, told)) = self.pods.get_mut(uid) else { return };
        let report = self.survey.report(pod, Timestamp::now());
        if told.as_ref().is_none_or(|told| told.diagnosis != report.diagnosis) {
            self.updates.push(Update::Changed(report.clone()));
        }
        *told = Some(report);
    }
}
