//! A set of pods and the warnings about them.

use std::collections::HashMap;

use jiff::Timestamp;
use podwright_check::api::core_v1::{Event, Pod};
use podwright_document::Node;
use podwright_document::view::View;

use super::{Diagnosis, classify};
use crate::api::{Resource, metadata_text, name_of, uid_of};
use crate::pod::members;

/// Pods to report on, and the latest warning Event about each.
#[derive(Debug, Default)]
pub struct Survey {
    pods: Vec<Node>,
    /// By the UID of the object that it is about.
    warnings: HashMap<String, Node>,
}

/// One pod's line in a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodReport {
    /// The pod's namespace, if it names one.
    pub namespace: Option<String>,
    /// The pod's name.
    pub name: String,
    /// The node that it is on.
    pub node: Option<String>,
    /// How often its containers were started again, in all.
    pub restarts: i64,
    /// Its state and the cause.
    pub diagnosis: Diagnosis,
}

impl Survey {
    /// Takes in a Pod or an Event. Any other object is left out.
    pub fn add(&mut self, object: Node) {
        match Resource::of(&object) {
            Some(Resource::POD) => self.add_pod(object),
            Some(Resource::EVENT) => self.add_event(object),
            _ => {}
        }
    }

    /// A report on each pod, in the order that they were added.
    pub fn reports(&self, now: Timestamp) -> Vec<PodReport> {
        self.pods.iter().map(|pod| self.report(pod, now)).collect()
    }

    pub(super) fn add_pod(&mut self, pod: Node) {
        self.pods.push(pod);
    }

    pub(super) fn add_event(&mut self, event: Node) {
        let subject = Event::of(&event).involved_object().uid().as_str();
        let is_latest =
            self.warning_about(subject).is_none_or(|known| event_time(known) <= event_time(&event));
        if Event::of(&event).r#type() == "Warning" && !subject.is_empty() && is_latest {
            self.warnings.insert(subject.to_owned(), event);
        }
    }

    pub(super) fn warning_about(&self, uid: &str) -> Option<&Node> {
        self.warnings.get(uid)
    }

    pub(super) fn forget(&mut self, uid: &str) {
        self.warnings.remove(uid);
    }

    pub(super) fn report(&self, pod: &Node, now: Timestamp) -> PodReport {
        let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        PodReport {
            namespace: text(metadata_text(pod, "namespace")),
            name: name_of(pod).to_owned(),
            node: text(Pod::of(pod).spec().node_name().as_str()),
            restarts: members(Pod::of(pod)).fold(0, |sum, member| member.restarts().saturating_add(sum)),
            diagnosis: classify(pod, now).with_warning(self.warning_about(uid_of(pod))),
        }
    }
}

/// When an Event last happened. Its writers use one of three fields.
pub(crate) fn event_time(event: &Node) -> Option<Timestamp> {
    let event = Event::of(event);
    let times = [event.series().last_observed_time(), event.last_timestamp(), event.event_time()];
    times.into_iter().find_map(|time| time.as_str().parse().ok())
}
