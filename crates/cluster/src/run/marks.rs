//! What a run writes on its objects, to know them again.

use podwright_check::api::batch_v1::Job;
use podwright_check::api::core_v1::Pod;
use podwright_document::Node;
use podwright_document::view::{Field, Text, View};
use rand::seq::IndexedRandom;

use super::RunOptions;
use super::edit::set;
use super::plan::Step;
use crate::api::Resource;

/// The label on all that a run creates and means to delete. Its value is the run's ID.
pub const RUN_LABEL: &str = "podwright.dev/run";
/// Random for each create request, so that an object whose reply was lost can be told from any other.
pub(super) const NONCE: &str = "podwright.dev/nonce";
/// On a step: the container whose status counts.
pub(super) const MAIN_CONTAINER: &str = "podwright.dev/container";
/// On a step: the companions that go with it, as `secret/token=UID`, separated by commas.
pub(super) const COMPANIONS: &str = "podwright.dev/companions";
/// `"true"` on a step that is meant to stay, so that attaching to it deletes nothing.
pub(super) const KEPT: &str = "podwright.dev/kept";

/// How long a finished Job stays if its run is killed, in seconds.
const DEFAULT_TTL: i64 = 3600;
/// A Job that is collected sooner could take its logs with it.
const SHORTEST_TTL: i64 = 300;

/// No vowels, so that no word is spelt.
const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz23456789";
const SUFFIX_LENGTH: usize = 5;
/// A Job's name becomes a label value.
const LONGEST_NAME: usize = 63;

pub(super) fn random_text(length: usize) -> String {
    ALPHABET
        .choose_iter(&mut rand::rng())
        .into_iter()
        .flatten()
        .take(length)
        .map(|&byte| char::from(byte))
        .collect()
}

/// `prefix`, cut to fit, and a random suffix.
pub(super) fn unique_name(prefix: &str) -> String {
    prefix.chars().take(LONGEST_NAME - SUFFIX_LENGTH).chain(random_text(SUFFIX_LENGTH).chars()).collect()
}

pub(super) fn annotation<'a>(object: &'a Node, key: &'a str) -> &'a str {
    Field::root(object).child("metadata").child("annotations").get::<Text>(key).as_str()
}

pub(super) fn annotate(object: &mut Node, key: &str, value: &str) {
    set(object, &["metadata", "annotations", key], value);
}

pub(super) fn label(object: &mut Node, run: &str) {
    set(object, &["metadata", "labels", RUN_LABEL], run);
}

/// The object to create for a step.
pub(super) fn marked(step: &Step, run: &str, companions: &str, options: &RunOptions) -> Node {
    let mut object = step.object.clone();
    label(&mut object, run);
    annotate(&mut object, MAIN_CONTAINER, &step.main);
    annotate(&mut object, COMPANIONS, companions);
    let is_long_lived =
        step.resource == Resource::POD && Pod::of(&object).spec().restart_policy().or("Always") == "Always";
    if options.keep || options.detach && is_long_lived {
        annotate(&mut object, KEPT, "true");
    }
    if step.resource == Resource::JOB {
        set(&mut object, &["spec", "template", "metadata", "labels", RUN_LABEL], run);
        let ttl = match Job::of(&object).spec().ttl_seconds_after_finished().get() {
            Some(own) => Some(own.max(SHORTEST_TTL)),
            None => (!options.keep).then_some(DEFAULT_TTL),
        };
        ttl.into_iter().for_each(|ttl| set(&mut object, &["spec", "ttlSecondsAfterFinished"], ttl));
    } else if !options.detach && Pod::of(&object).spec().restart_policy().is_empty() {
        // By default the kubelet would do the work a second time before the pod could be deleted.
        set(&mut object, &["spec", "restartPolicy"], "Never");
    }
    object
}
