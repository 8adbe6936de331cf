//! Delegated containers: Kubernetes containers with four fields of the platform's own.

use foldhash::HashMap;
use podwright_check::api::core_v1::Container;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Entry, Node, Origin, Related};

use super::options::{self, CreateOptions};
use super::pod::{Change, Draft, Part};
use super::record::{OBJECT, OBJECTS, below};
use super::report::Report;
use crate::rules::IMPORT_CONFLICT;

/// The platform's fields, and where Kubernetes has them.
const RENAMED: [(&str, &[&str]); 3] = [
    ("resourceRequirements", &["resources"]),
    ("uid", &["securityContext", "runAsUser"]),
    ("gid", &["securityContext", "runAsGroup"]),
];
const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];
const ACCOUNT: &str = "serviceAccountName";

/// Adds the instance's own container. Returns where it was written, if there is one.
///
/// A check blames the later of two containers that clash, so it follows the template's until
/// [`lead_with_runtime`].
pub(super) fn add_runtime(options: CreateOptions<'_>, draft: &mut Draft<'_>) -> Option<Origin> {
    let mut runtime = options.json(options::CONTAINER, OBJECT, draft.report)?;
    let origin = runtime.origin.clone();
    let fields = runtime.as_map_mut()?;
    if let Some(name) =
        fields.remove("name").filter(|name| !is_blank(&name.node) && name.node.as_str() != Some("runtime"))
    {
        draft.report.ignored(&name.node.origin, "this container is always named `runtime`");
    }
    fields.entries_mut().insert(0, Entry::new("name", Node::from("runtime").at(&origin)));
    for dropped in ["resourceRequirements", "resources"].into_iter().filter_map(|key| fields.remove(key)) {
        if !is_blank(&dropped.node) {
            draft.report.ignored(&dropped.key_origin, "the record's `resources` take the place of these");
        }
    }
    if let Some(account) = fields.remove(ACCOUNT).filter(|account| !is_blank(&account.node)) {
        draft.note(Part::Spec, &[ACCOUNT], Change::Set(account.node.clone()));
        draft.pod.run_as(account.node);
    }
    let list = translate_all(&[runtime], draft).at(&origin);
    draft.ask(Part::Spec, &["containers"], Change::Append(list));
    Some(origin)
}

/// Moves the instance's own container to the front of a Pod.
pub(super) fn lead_with_runtime(pod: &mut Node) {
    if let Some(containers) = pod.get_mut("spec").and_then(|spec| spec.get_mut("containers")?.as_list_mut()) {
        containers.sort_by_key(|container| Container::of(container).name() != "runtime");
    }
}

/// Appends the sidecars and the init containers.
pub(super) fn add_others(options: CreateOptions<'_>, draft: &mut Draft<'_>) {
    for (option, key) in [(options::SIDECARS, "containers"), (options::INIT_CONTAINERS, "initContainers")] {
        if let Some(written) = options.json(option, OBJECTS, draft.report) {
            let list = translate_all(written.items(), draft).at(&written.origin);
            draft.ask(Part::Spec, &[key], Change::Append(list));
        }
    }
}

/// Leaves out a container whose name is taken: a check of the pod might blame the template's for it.
fn translate_all(written: &[Node], draft: &mut Draft<'_>) -> Node {
    let names = draft.pod.view().all_containers().map(|container| container.name());
    let taken: HashMap<&str, &Origin> = names.filter_map(|name| Some((name.get()?, name.origin()))).collect();
    let mut containers = Vec::new();
    for container in written.iter().filter(|container| container.as_map().is_some()) {
        let name: Text = Field::root(container).get("name");
        if let Some(&first) = taken.get(name.as_str()) {
            let message = format!("the pod already has a container named {name}");
            let first = Related { origin: first.clone(), label: "first used here".into() };
            draft.report.error(IMPORT_CONFLICT, name.origin(), message).related.push(first);
        } else {
            containers.push(translate(container.clone(), draft.report));
        }
    }
    containers.into()
}

fn translate(mut container: Node, report: &mut Report) -> Node {
    if let Some(account) = take(&mut container, ACCOUNT) {
        report.ignored(
            &account.key_origin,
            "a pod has one account, and only `DELEGATE_CONTAINER` can choose it",
        );
    }
    for (key, path) in RENAMED {
        let Some(own) = take(&mut container, key) else { continue };
        let native = below(Field::root(&container), path);
        let is_misshapen = |node: &Node| path.len() > 1 && !node.is_null() && node.as_map().is_none();
        if native.node().is_some_and(|native| *native != own.node) {
            let message = format!("`{key}` and `{}` differ", path.join("."));
            let other = Related { origin: native.origin().clone(), label: "the other one".into() };
            report.error(IMPORT_CONFLICT, &own.key_origin, message).related.push(other);
        } else if !container.get("securityContext").is_some_and(is_misshapen) {
            Change::Set(own.node).apply(&mut container, path);
        }
    }
    if let Some(fields) = container.as_map_mut() {
        fields.entries_mut().retain(|entry| !(PROBES.contains(&&*entry.key) && is_blank(&entry.node)));
    }
    container
}

/// Takes a field out, and gives it back unless it says nothing.
fn take(container: &mut Node, key: &str) -> Option<Entry> {
    container.as_map_mut()?.remove(key).filter(|entry| !is_blank(&entry.node))
}

fn is_blank(node: &Node) -> bool {
    node.is_null() || node.as_str() == Some("") || node.as_map().is_some_and(|map| map.entries().is_empty())
}
