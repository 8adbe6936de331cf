//! A pod under construction.

use podwright_check::Checker;
use podwright_check::api::apps_v1::Deployment;
use podwright_check::api::core_v1::{Container, PodSpec};
use podwright_document::view::{Field, Text, View};
use podwright_document::{Entry, Map, Node, Origin, Related, map};

use super::report::Report;
use super::strings::Strings;
use crate::Input;
use crate::objects::{copy, copy_text, take};
use crate::rules::{IMPORT_FORMAT, IMPORT_REFERENCE};

/// The part of a pod that a change is aimed at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Spec,
    /// The container of this name, in this list.
    Container {
        list: &'static str,
        name: &'static str,
    },
}

pub(super) const RUNTIME: Part = Part::Container { list: "containers", name: "runtime" };
pub(super) const MANAGER: Part = Part::Container { list: "containers", name: "runtime-manager" };
pub(super) const AGENT: Part = Part::Container { list: "containers", name: "function-agent" };
pub(super) const AGENT_INIT: Part = Part::Container { list: "initContainers", name: "function-agent-init" };

/// A pod, with its metadata taken apart.
#[derive(Clone, Default)]
pub(super) struct Pod {
    pub(super) namespace: Node,
    pub(super) labels: Strings,
    pub(super) annotations: Strings,
    pub(super) spec: Node,
    finalizers: Node,
}

impl Pod {
    /// The pod of the platform's Deployment.
    pub(super) fn from_template(input: Input, checker: &Checker, report: &mut Report) -> Option<Self> {
        let root = report.root(input)?;
        let kind: Text = Field::root(&root).get("kind");
        if kind != "Deployment" {
            report.error(
                IMPORT_FORMAT,
                kind.origin(),
                format!("the template's `kind` must be `Deployment`, not {kind}"),
            );
            return None;
        }
        report.decodes(&root, &Deployment::SCHEMA, checker);
        let deployment = Deployment::of(&root);
        let template = deployment.spec().template();
        if template.spec().containers().is_empty() {
            report.missing(template.spec().containers(), "in the template's pod");
            return None;
        }
        Some(Self {
            namespace: copy_text(deployment.metadata().namespace()),
            labels: Strings::of(template.metadata().labels().node()),
            annotations: Strings::of(template.metadata().annotations().node()),
            spec: copy(template.spec()),
            finalizers: copy(template.metadata().finalizers()),
        })
    }

    pub(super) fn view(&self) -> PodSpec<'_> {
        PodSpec::of(&self.spec)
    }

    pub(super) fn container(&self, part: Part) -> Option<Container<'_>> {
        let Part::Container { list, name } = part else { return None };
        self.spec.get(list)?.items().iter().map(Container::of).find(|container| container.name() == name)
    }

    /// The spec or a container, if the pod has it.
    pub(super) fn find(&mut self, part: Part) -> Option<&mut Node> {
        let Part::Container { list, name } = part else { return Some(&mut self.spec) };
        self.spec.get_mut(list)?.as_list_mut()?.iter_mut().find(|node| Container::of(node).name() == name)
    }

    /// Like [`find`](Self::find), but a missing container is an error at the text that wants it.
    pub(super) fn require(
        &mut self,
        part: Part,
        wanted_by: &Origin,
        report: &mut Report,
    ) -> Option<&mut Node> {
        if let Part::Container { list, name } = part
            && self.container(part).is_none()
        {
            let message = format!("this is for the container `{name}`, which the template's `{list}` lack");
            let pod = Related { origin: self.spec.origin.clone(), label: "the template's pod".into() };
            report.error(IMPORT_REFERENCE, wanted_by, message).related.push(pod);
        }
        self.find(part)
    }

    /// Like [`find`](Self::find), but a missing container is added.
    pub(super) fn find_or_add(&mut self, part: Part) -> Option<&mut Node> {
        if let Part::Container { list, name } = part
            && self.container(part).is_none()
        {
            Change::Append(vec![map! { "name" => name }].into()).apply(&mut self.spec, &[list]);
        }
        self.find(part)
    }

    /// Sets the account. A template saved from a cluster has it under an older name too.
    pub(super) fn run_as(&mut self, account: Node) {
        Change::Set(account).apply(&mut self.spec, &["serviceAccountName"]);
        take(&mut self.spec, "serviceAccount");
    }

    /// The pod as a Deployment holds it.
    pub(super) fn into_template(self) -> Node {
        let metadata = map! { "labels" => self.labels, "annotations" => self.annotations, "finalizers" => self.finalizers };
        map! { "metadata" => metadata, "spec" => self.spec }
    }

    pub(super) fn into_object(self, name: Node) -> Node {
        let metadata = map! {
            "name" => name,
            "namespace" => self.namespace,
            "labels" => self.labels,
            "annotations" => self.annotations,
            "finalizers" => self.finalizers,
        };
        map! { "apiVersion" => "v1", "kind" => "Pod", "metadata" => metadata, "spec" => self.spec }
    }
}

/// What to do to one field.
#[derive(Clone)]
pub(super) enum Change {
    /// Replaces it. Null removes it.
    Set(Node),
    /// Adds the items of a list after its own.
    Append(Node),
    /// Adds the entries of a map of text, which win.
    Merge(Node),
}

impl Change {
    /// The text that asks for the change.
    pub(super) fn origin(&self) -> &Origin {
        let (Self::Set(node) | Self::Append(node) | Self::Merge(node)) = self;
        &node.origin
    }

    /// Whether this adds nothing, and so needs no place to add it to.
    pub(super) fn is_idle(&self) -> bool {
        match self {
            Self::Set(_) => false,
            Self::Append(list) => list.items().is_empty(),
            Self::Merge(map) => map.entries().is_empty(),
        }
    }

    /// Changes the field at `path` below `parent`, making the maps on the way.
    pub(super) fn apply(self, parent: &mut Node, path: &[&str]) {
        let Some((&key, rest)) = path.split_first() else { return self.apply_to(parent) };
        if parent.as_map().is_none() {
            *parent = Map::default().into();
        }
        let Some(map) = parent.as_map_mut() else { return };
        if map.get(key).is_none() {
            map.entries_mut().push(Entry::new(key, Node::default()));
        }
        let Some(child) = map.get_mut(key) else { return };
        self.apply(child, rest);
        if child.is_null() {
            map.remove(key);
        }
    }

    fn apply_to(self, field: &mut Node) {
        match self {
            _ if self.is_idle() => {}
            Self::Set(value) => *field = value,
            Self::Append(list) => {
                *field = field.items().iter().chain(list.items()).collect::<Node>().at(&list.origin)
            }
            Self::Merge(map) => {
                let mut merged = Strings::of(Some(field));
                merged.extend(Strings::of(Some(&map)));
                *field = Node::from(merged).at(&map.origin);
            }
        }
    }
}

/// The template's pod with the changes so far, and beside it a pod of only what the record asked for.
pub(super) struct Draft<'r> {
    pub(super) pod: Pod,
    /// What the platform's profile judges.
    pub(super) asked: Pod,
    pub(super) checker: &'r Checker,
    pub(super) report: &'r mut Report,
}

impl<'r> Draft<'r> {
    pub(super) fn new(pod: Pod, checker: &'r Checker, report: &'r mut Report) -> Self {
        Self { pod, asked: Pod { spec: map! {}, ..Pod::default() }, checker, report }
    }

    /// Makes a change that the profile has a say in.
    pub(super) fn ask(&mut self, part: Part, path: &[&str], change: Change) {
        self.note(part, path, change.clone());
        self.make(part, path, change);
    }

    /// Makes a change on the platform's own authority.
    pub(super) fn make(&mut self, part: Part, path: &[&str], change: Change) {
        if !change.is_idle()
            && let Some(node) = self.pod.require(part, change.origin(), self.report)
        {
            change.apply(node, path);
        }
    }

    /// Only shows a change to the profile.
    pub(super) fn note(&mut self, part: Part, path: &[&str], change: Change) {
        if !change.is_idle()
            && let Some(node) = self.asked.find_or_add(part)
        {
            change.apply(node, path);
        }
    }
}
