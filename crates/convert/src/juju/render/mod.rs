//! From a version 3 spec, or from raw manifests, to an application's objects.

mod accounts;
mod custom;
mod metadata;
mod pod;
mod raw;
mod resources;
mod services;
mod volumes;
mod workload;

use foldhash::HashMap;
use podwright_check::api::meta_v1::ObjectMeta;
use podwright_check::names::Name;
use podwright_check::schema::group_of;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Finding, Findings, Node, Quoted};

use super::Application;
use super::read::Spec;
use crate::imported::{add_later, finish_traced};
use crate::input::argument;
use crate::rules::{IMPORT_CONFLICT, IMPORT_IGNORED, IMPORT_VALUE};

/// What every part of the rendering needs. Each sort of object has its methods in a file of its own.
struct Renderer<'r> {
    application: &'r Application,
    app: Node,
    namespace: Node,
    model: Node,
    /// The objects so far, in the order in which to create them.
    objects: Vec<Node>,
    /// About the tree that is being rendered.
    findings: Findings,
    /// About the application's settings, and all that was found before.
    problems: &'r mut Vec<Finding>,
}

/// The objects of a pod spec.
pub(super) fn spec(spec: &Spec, application: &Application, problems: &mut Vec<Finding>) -> Vec<Node> {
    let root = Field::root(&spec.root);
    let resources = root.child("kubernetesResources");
    let mut renderer = Renderer::new(application, problems);
    renderer.add_services(resources.child("services"));
    renderer.add_config_maps(root.child("configMaps"));
    renderer.add_secrets(resources.child("secrets"));
    renderer.add_custom(resources);
    renderer.add_webhooks(resources);
    renderer.add_ingresses(resources.child("ingressResources"));
    renderer.add_accounts(root);
    let pull_secrets = renderer.add_pull_secrets(root);
    renderer.add_own_services(root, spec.omits_service.is_some());
    let template = renderer.pod_template(root, pull_secrets);
    renderer.add_workload(root, template);
    renderer.finish(&spec.root)
}

/// A list of raw manifests, as objects of the application.
pub(super) fn manifests(list: &Node, application: &Application, problems: &mut Vec<Finding>) -> Vec<Node> {
    let mut renderer = Renderer::new(application, problems);
    renderer.add_manifests(Field::root(list));
    renderer.finish(list)
}

impl<'r> Renderer<'r> {
    fn new(application: &'r Application, problems: &'r mut Vec<Finding>) -> Self {
        let mut name = |option: &str, text: &str| {
            let given = argument(option, text);
            let Err(flaw) = Name::Label.check(text) else { return given };
            let message = format!("{} is not valid for `{option}`: it {flaw}", Quoted(text));
            problems.push(Finding::error(IMPORT_VALUE, given.origin.clone(), message));
            // Or the fault would be found again in each name that is made from this one.
            Node::from("valid").at(&given.origin)
        };
        let (app, namespace) =
            (name("--app", &application.name), name("--namespace", &application.namespace));
        let model =
            application.model.as_ref().map_or_else(|| namespace.clone(), |model| name("--model", model));
        Self { application, app, namespace, model, objects: Vec::new(), findings: Findings::new(), problems }
    }

    fn app_name(&self) -> &str {
        self.app.as_str().unwrap_or_default()
    }

    /// `<namespace>-<name>`, which keeps an application's cluster-wide objects from those of others.
    fn prefixed(&self, name: &Node) -> Node {
        let [namespace, text] = [&self.namespace, name].map(|node| node.as_str().unwrap_or_default());
        Node::from(format!("{namespace}-{text}")).at(&name.origin)
    }

    fn warn_of_unused(&mut self, option: &str, value: &str, because: &str) {
        let message = format!("`{option}` has no effect: {because}");
        self.problems.push(Finding::warning(IMPORT_IGNORED, argument(option, value).origin, message));
    }

    fn finish(self, rendered: &Node) -> Vec<Node> {
        add_later(self.problems, finish_traced(self.findings, rendered));
        let mut objects = Node::from(self.objects);
        add_later(self.problems, finish_traced(name_clashes(&objects, &self.app), &objects));
        objects.as_list_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// Finds the objects that would overwrite an earlier one.
fn name_clashes(objects: &Node, app: &Node) -> Findings {
    let (mut findings, mut seen) = (Findings::new(), HashMap::default());
    for object in Field::root(objects).items() {
        let Some(name) = object.get::<ObjectMeta>("metadata").name().non_empty() else { continue };
        let [api_version, kind] = ["apiVersion", "kind"].map(|key| object.get::<Text>(key).as_str());
        if let Some(earlier) = seen.insert((group_of(api_version), kind, name.as_str()), name) {
            // The one to rename is the one that is in a file.
            let (written, other) =
                if *name.origin() == app.origin { (earlier, name) } else { (name, earlier) };
            let message = format!("two objects of the kind {} would be named {name}", Quoted(kind));
            findings.error(IMPORT_CONFLICT, written, message).see(other, "the other gets its name from here");
        }
    }
    findings
}
