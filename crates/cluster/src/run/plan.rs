//! What a run will create, worked out and checked before anything is sent.

use std::collections::HashSet;

use podwright_check::Checker;
use podwright_check::annotations::{ALLOW_FAILURE, RETAIN};
use podwright_check::api::Workload;
use podwright_check::api::batch_v1::Job;
use podwright_check::api::meta_v1::ObjectMeta;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Finding, Findings, Node, Origin, Quoted, has_errors, one_of};

use super::edit::{items, set};
use super::marks::{annotation, unique_name};
use super::rules::{DEFAULT_RETRIES, NOT_RUNNABLE};
use super::template::{Overrides, into_job};
use crate::api::{Resource, name_of};

const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";

/// The kinds that are created before the first step, in this order: each may refer to those before it.
const COMPANION_KINDS: [Resource; 8] = [
    Resource::CLAIM,
    Resource::SECRET,
    Resource::CONFIG_MAP,
    Resource::SERVICE_ACCOUNT,
    Resource::ROLE,
    Resource::ROLE_BINDING,
    Resource::SERVICE,
    Resource::NETWORK_POLICY,
];

/// Companions to create, and then Jobs and Pods to run in order. There is at least one of the latter.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub(super) companions: Vec<Companion>,
    pub(super) steps: Vec<Step>,
    namespace: Option<Node>,
}

#[derive(Clone, Debug)]
pub(super) struct Companion {
    pub(super) resource: Resource,
    pub(super) object: Node,
    pub(super) is_retained: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) resource: Resource,
    pub(super) object: Node,
    pub(super) main: String,
    pub(super) may_fail: bool,
}

impl Plan {
    /// Plans a run of `objects`, in which a Deployment or a CronJob stands for a one-off Job.
    ///
    /// What is wrong with them joins `findings`, and if any of it is an error there is no plan.
    /// Objects that came from the cluster need no `checker`.
    pub fn new(
        objects: Vec<Node>,
        overrides: &Overrides,
        checker: Option<&Checker>,
        findings: &mut Vec<Finding>,
    ) -> Option<Self> {
        let (mut plan, mut names) = (Self::default(), HashSet::new());
        let start = objects.first().map_or(Origin::GENERATED, |first| first.origin.clone());
        for object in objects {
            let object = prepare(into_job(object), overrides);
            let verdict = checker.map(|checker| checker.check(&object).findings).unwrap_or_default();
            let mut own = Findings::new();
            match Resource::of(&object).filter(|&resource| is_step(resource) || rank(resource).is_some()) {
                Some(resource) => {
                    plan.review(resource, &object, overrides, &mut own);
                    if !names.insert((resource, name_of(&object).to_owned())) {
                        let name = metadata(&object).name();
                        own.error(
                            NOT_RUNNABLE,
                            name,
                            format!("an earlier {} is also named {name}", resource.kind),
                        );
                    }
                }
                None if has_errors(&verdict) => {}
                None => refuse_kind(&object, &mut own),
            }
            findings.extend(own.finish(&object).into_iter().chain(verdict));
            plan.add(object, overrides);
        }
        if plan.steps.is_empty() && !has_errors(&*findings) {
            let finding = Finding::error(NOT_RUNNABLE, start, "there is nothing to run");
            findings.push(finding.with_help("add a Job, a Pod, a CronJob or a Deployment"));
        }
        plan.companions.sort_by_key(|companion| rank(companion.resource));
        Finding::sort(findings);
        (!has_errors(&*findings)).then_some(plan)
    }

    /// The namespace that the objects name, if any does.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_ref()?.as_str()
    }

    /// The objects, in the order of their creation.
    pub fn objects(&self) -> impl Iterator<Item = &Node> {
        let companions = self.companions.iter().map(|companion| &companion.object);
        companions.chain(self.steps.iter().map(|step| &step.object))
    }

    fn review(&mut self, resource: Resource, object: &Node, overrides: &Overrides, findings: &mut Findings) {
        if let Some(namespace) = metadata(object).namespace().non_empty() {
            let first = self.namespace.get_or_insert_with(|| namespace.node().into());
            if namespace.node() != Some(first) {
                findings
                    .error(
                        NOT_RUNNABLE,
                        namespace,
                        format!("a run has one namespace, and {namespace} is a second"),
                    )
                    .see_origin(&first.origin, "the first");
            }
        }
        let annotations = metadata(object).annotations();
        let flags = [
            (ALLOW_FAILURE, is_step(resource), "a Job or a Pod"),
            (RETAIN, resource == Resource::CLAIM, "a claim"),
        ];
        for (key, applies, holder) in flags {
            let Some(flag) = annotations.get(key).non_empty() else { continue };
            if !applies {
                findings.error(NOT_RUNNABLE, flag, format!("`{key}` applies only to {holder}")).on_key();
            } else if !["true", "false"].contains(&flag.as_str()) {
                findings.error(NOT_RUNNABLE, flag, format!("{flag} is not `true` or `false`"));
            }
        }
        if let Some(workload) = Workload::of(object) {
            self.review_step(workload, overrides, findings);
        }
    }

    fn review_step(&self, step: Workload<'_>, overrides: &Overrides, findings: &mut Findings) {
        let containers = step.spec().containers();
        let names = containers.iter().map(|container| container.name().as_str());
        let main = main_container(step, overrides.container.as_deref());
        if !containers.is_empty() && !names.clone().any(|name| name == main) {
            findings
                .error(NOT_RUNNABLE, containers, format!("there is no container {}", Quoted(main)))
                .help(format!("pass --container with {}", one_of(names)));
        }
        if self.steps.len() == 1 && (overrides.image.is_some() || !overrides.command.is_empty()) {
            let message = "--image and a command change one step, and this is a second";
            findings.error(NOT_RUNNABLE, step.object.child("kind"), message);
        }
        let spec = Job::new(step.object).spec();
        if step.kind == "Job" && !spec.backoff_limit().is_set() && !spec.backoff_limit_per_index().is_set() {
            findings
                .warning(
                    DEFAULT_RETRIES,
                    spec.backoff_limit(),
                    "`backoffLimit` is unset, which means six retries",
                )
                .help("set `backoffLimit: 0` to run it once");
        }
    }

    fn add(&mut self, object: Node, overrides: &Overrides) {
        let Some(resource) = Resource::of(&object) else { return };
        if let Some(workload) = Workload::of(&object) {
            let main = main_container(workload, overrides.container.as_deref()).to_owned();
            let may_fail = annotation(&object, ALLOW_FAILURE) == "true";
            self.steps.push(Step { resource, object, main, may_fail });
        } else {
            let is_retained = annotation(&object, RETAIN) == "true";
            self.companions.push(Companion { resource, object, is_retained });
        }
    }
}

/// The container whose status counts: the one that was asked for, kubectl's default, or the first.
pub(super) fn main_container<'a>(step: Workload<'a>, wanted: Option<&'a str>) -> &'a str {
    let first = step.spec().containers().first().map_or("", |first| first.name().as_str());
    wanted.unwrap_or_else(|| step.metadata().annotations().get(DEFAULT_CONTAINER).or(first))
}

/// Settles the name, since an object whose reply was lost must be looked up by it, and applies the overrides.
fn prepare(mut object: Node, overrides: &Overrides) -> Node {
    let prefix = metadata(&object).generate_name();
    if name_of(&object).is_empty() && !prefix.is_empty() {
        let name = Node::from(unique_name(prefix.as_str())).at(prefix.origin());
        set(&mut object, &["metadata", "name"], name);
    }
    let Some(step) = Workload::of(&object) else { return object };
    let main = Node::from(main_container(step, overrides.container.as_deref()));
    let path: &[&str] = if step.kind == "Pod" {
        &["spec", "containers"]
    } else {
        &["spec", "template", "spec", "containers"]
    };
    items(&mut object, path)
        .filter(|container| container.get("name") == Some(&main))
        .for_each(|main| overrides.apply(main));
    object
}

fn refuse_kind(object: &Node, findings: &mut Findings) {
    let kind: Text<'_> = Field::root(object).get("kind");
    let companions = one_of(COMPANION_KINDS.iter().map(|resource| resource.kind));
    findings
        .error(NOT_RUNNABLE, kind, format!("`run` does not create a {kind}"))
        .help(format!("use `kubectl apply` for it; a step's companion can be a {companions}"));
}

fn metadata(object: &Node) -> ObjectMeta<'_> {
    Field::root(object).get("metadata")
}

fn is_step(resource: Resource) -> bool {
    [Resource::JOB, Resource::POD].contains(&resource)
}

fn rank(resource: Resource) -> Option<usize> {
    COMPANION_KINDS.iter().position(|&kind| kind == resource)
}
