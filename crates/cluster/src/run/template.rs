//! A one-off Job from a Deployment or a CronJob, and changes to a step's main container.

use podwright_check::api::apps_v1::Deployment;
use podwright_check::api::batch_v1::CronJob;
use podwright_compose::escape_references;
use podwright_document::view::View;
use podwright_document::{Node, map};

use super::edit::{items, push, set, take};
use super::marks::unique_name;
use crate::api::{Resource, metadata_text};

/// Nothing sets this condition, so the pod never becomes a Service's endpoint.
const NEVER_READY: &str = "podwright.dev/never-ready";

/// Changes to the main container of each step. The text is passed on as it is: `$(NAME)` is not expanded.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The main container, if not the one that `kubectl.kubernetes.io/default-container` names or the first.
    pub container: Option<String>,
    /// Another image.
    pub image: Option<String>,
    /// Variables to add or replace.
    pub env: Vec<(String, String)>,
    /// What to run in place of `command` and `args`, unless it is empty.
    pub command: Vec<String>,
}

/// A Job that runs the template of a Deployment or a CronJob once. Any other object is given back.
pub(super) fn into_job(source: Node) -> Node {
    let (metadata, spec) = match Resource::of(&source) {
        Some(Resource::DEPLOYMENT) => (None, Some(one_off_spec(Deployment::of(&source)))),
        Some(Resource::CRON_JOB) => {
            let template = CronJob::of(&source).spec().job_template();
            (Some(template.metadata()), template.spec().node().cloned())
        }
        _ => return source,
    };
    let base = [metadata_text(&source, "name"), metadata_text(&source, "generateName"), "job"];
    let base = base.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    let metadata = map! {
        "name" => unique_name(&format!("{}-", base.trim_end_matches('-').replace('.', "-"))),
        "namespace" => Deployment::of(&source).metadata().namespace().node(),
        "labels" => metadata.and_then(|metadata| metadata.labels().node()),
        "annotations" => metadata.and_then(|metadata| metadata.annotations().node()),
    };
    map! { "apiVersion" => "batch/v1", "kind" => "Job", "metadata" => metadata, "spec" => spec }
        .at(&source.origin)
}

fn one_off_spec(deployment: Deployment<'_>) -> Node {
    let mut template = deployment.spec().template().node().cloned().unwrap_or_default();
    let selector = deployment.spec().selector();
    let required = selector.match_expressions().iter().map(|requirement| requirement.key().as_str());
    for key in selector.match_labels().iter().map(|(key, _)| key).chain(required) {
        take(&mut template, &["metadata", "labels", key]);
    }
    // A Service may select on any label, and the others can carry an identity or a network policy.
    if template.get("metadata").and_then(|metadata| metadata.get("labels")?.entries().first()).is_some() {
        push(&mut template, &["spec", "readinessGates"], map! { "conditionType" => NEVER_READY });
    } else {
        take(&mut template, &["metadata", "labels"]);
    }
    // A sidecar keeps its startup probe, which holds the main container back until the sidecar is up.
    let probes = ["startupProbe", "livenessProbe", "readinessProbe"];
    for (list, kept) in [("containers", 0), ("initContainers", 1)] {
        for container in items(&mut template, &["spec", list]) {
            probes.iter().skip(kept).for_each(|probe| drop(take(container, &[probe])));
        }
    }
    set(&mut template, &["spec", "restartPolicy"], "Never");
    map! { "backoffLimit" => 0, "template" => template }
}

impl Overrides {
    pub(super) fn apply(&self, container: &mut Node) {
        if let Some(image) = &self.image {
            set(container, &["image"], &**image);
        }
        if !self.command.is_empty() {
            set(
                container,
                &["command"],
                self.command.iter().map(|word| escape_references(word)).collect::<Node>(),
            );
            take(container, &["args"]);
        }
        for (name, value) in &self.env {
            let variable = map! { "name" => &**name, "value" => escape_references(value) };
            let mut is_new = true;
            // In its old place, since later variables may refer to it.
            for old in items(container, &["env"]).filter(|old| old.get("name") == variable.get("name")) {
                (*old, is_new) = (variable.clone(), false);
            }
            if is_new {
                push(container, &["env"], variable);
            }
        }
    }
}
