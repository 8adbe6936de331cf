//! From an instance record to its Pod.

use podwright_document::view::{Field, Text, View};
use podwright_document::{Node, Origin, map};

use super::options::{self, CreateOptions};
use super::pod::{AGENT, AGENT_INIT, Change, Draft, MANAGER, Part, RUNTIME};
use super::record::{Instance, OBJECT, OBJECTS, integer};
use super::resources::{self, Limits};
use super::strings::{Strings, compact_json, entry_at, sorted};
use super::{Platform, affinity, containers, decrypt, labels, names};
use crate::objects::{copy, derived, key_of, literal};
use crate::rules::{IMPORT_SURPRISE, IMPORT_VALUE};
use crate::shape::{Shape, optional};

/// The options that are lists, and the list that each is appended to.
const APPENDED: [(&str, Part, &str); 6] = [
    (options::VOLUMES, Part::Spec, "volumes"),
    (options::TOLERATIONS, Part::Spec, "tolerations"),
    (options::MOUNTS, MANAGER, "volumeMounts"),
    (options::AGENT_MOUNTS, AGENT, "volumeMounts"),
    (options::INIT_MOUNTS, AGENT_INIT, "volumeMounts"),
    (options::INIT_ENV, AGENT_INIT, "env"),
];
const MANAGER_CHANGES: Shape = Shape::Record(&[&[optional("image", Shape::Text), optional("env", OBJECTS)]]);
const HOST_ALIASES: Shape = Shape::Dict(&Shape::List(&Shape::Text));
const ETCD_VOLUME: &str = "etcd-client-certs";

/// What an instance has beside its pod's labels and spec.
pub(super) struct Built {
    pub(super) name: String,
    /// The Secret of its decrypted variables.
    pub(super) secret: Option<Node>,
    pub(super) has_runtime: bool,
}

/// Shapes the draft's pod.
pub(super) fn build(instance: Instance<'_>, platform: &Platform<'_>, draft: &mut Draft<'_>) -> Built {
    let options = instance.options();
    let limits = Limits::read(instance, draft.report);
    let requirements = limits.requirements().at(instance.resources().origin());
    // Only the template's variables are read and rewritten, so this comes before any are added.
    let datasystem_port = datasystem_port(draft);
    resources::announce(&requirements, draft);
    announce_selector(instance.resource_selector(), draft);

    add_lists(options, draft);
    change_manager(options, draft);
    add_host_aliases(options, draft);
    if let Some(profile) = options.json(options::SECCOMP_PROFILE, OBJECT, draft.report) {
        draft.ask(Part::Spec, &["securityContext", "seccompProfile"], Change::Set(profile));
    }
    draft.ask(Part::Spec, &["nodeSelector"], Change::Merge(copy(instance.node_selector())));
    affinity::of_instance(instance, draft);
    add_metadata(instance, draft);

    let runtime = containers::add_runtime(options, draft);
    let has_runtime = runtime.is_some();
    let name = name(instance, &limits, has_runtime, platform.seed);
    let variables = decrypt::read(options, platform.decrypt, draft.report);
    let mut secret = None;
    if let Some(runtime) = runtime {
        draft.ask(RUNTIME, &["resources"], Change::Set(requirements));
        limits.bind_cores(draft);
        if platform.has_datasystem {
            add_datasystem(datasystem_port, &runtime, draft);
        }
        secret = variables.map(|variables| variables.add(&name, draft));
        set_grace_period(instance.graceful_shutdown_time(), draft);
    } else {
        draft.ask(MANAGER, &["resources"], Change::Set(requirements));
        if let Some(variables) = variables.filter(|_| options.text(options::CONTAINER).is_empty()) {
            let message = "these variables are for `DELEGATE_CONTAINER`, and there is none";
            draft.report.ignored(variables.option(), message);
        }
    }
    containers::add_others(options, draft);
    if is_system(options) {
        make_system(options.text(options::OWNER).origin(), platform.etcd_secret, draft);
    }
    Built { name, secret, has_runtime }
}

fn is_system(options: CreateOptions<'_>) -> bool {
    options.text(options::OWNER) == "system"
}

fn name(instance: Instance<'_>, limits: &Limits, has_runtime: bool, seed: Option<u64>) -> String {
    let prefix = if has_runtime { "custom-function-agent" } else { "function-agent" };
    let id = instance.id().as_str().rsplit('-').next();
    let function = function_name(instance.function().as_str()).filter(|_| is_system(instance.options()));
    names::pod([prefix].into_iter().chain(id).chain(limits.amounts()).chain(function), seed)
}

/// The `name` of `tenant/x-y-name/version`.
fn function_name(function: &str) -> Option<&str> {
    fn three(text: &str, separator: char) -> Option<[&str; 3]> {
        text.split(separator).collect::<Vec<_>>().try_into().ok()
    }
    let [_, qualified, _] = three(function, '/')?;
    three(qualified, '-').map(|[.., name]| name).filter(|name| !name.is_empty())
}

fn announce_selector(selector: Field<'_>, draft: &mut Draft<'_>) {
    let mut labels = Strings::of(selector.node());
    if labels.is_empty() {
        labels.set(options::OWNER, "default");
    }
    let json = literal(&compact_json(&labels.into()));
    resources::rewrite_variable(&mut draft.pod, entry_at("INIT_LABELS", json, selector.origin()));
}

fn add_lists(options: CreateOptions<'_>, draft: &mut Draft<'_>) {
    for (option, part, key) in APPENDED {
        if let Some(list) = options.json(option, OBJECTS, draft.report) {
            draft.ask(part, &[key], Change::Append(list));
        }
    }
}

fn change_manager(options: CreateOptions<'_>, draft: &mut Draft<'_>) {
    let Some(changes) = options.json(options::RUNTIME_MANAGER, MANAGER_CHANGES, draft.report) else { return };
    let changes = Field::root(&changes);
    if let Some(image) = changes.get::<Text>("image").non_empty() {
        draft.ask(MANAGER, &["image"], Change::Set(copy(image)));
    }
    draft.ask(MANAGER, &["env"], Change::Append(copy(changes.child("env"))));
}

fn add_host_aliases(options: CreateOptions<'_>, draft: &mut Draft<'_>) {
    let Some(hosts) = options.json(options::HOST_ALIASES, HOST_ALIASES, draft.report) else { return };
    let mut aliases = Vec::new();
    for host in sorted(&hosts) {
        if host.node.is_null() || host.node.as_list().is_some_and(<[_]>::is_empty) {
            draft.report.error(IMPORT_VALUE, &host.node.origin, "an address needs at least one host name");
        }
        aliases.push(map! { "ip" => key_of(host), "hostnames" => &host.node }.at(&host.key_origin));
    }
    draft.ask(Part::Spec, &["hostAliases"], Change::Append(Node::from(aliases).at(&hosts.origin)));
}

fn add_metadata(instance: Instance<'_>, draft: &mut Draft<'_>) {
    draft.asked.labels = labels::at_creation(instance, draft.report);
    draft.pod.labels.extend(draft.asked.labels.clone());
    draft.pod.labels.set(labels::APP, "function-agent-dynamic");
    draft.asked.annotations = labels::annotations(instance.options(), draft.report);
    draft.pod.annotations.extend(draft.asked.annotations.clone());
    draft.pod.annotations.set(labels::PLACEHOLDER, labels::PLACEHOLDER);
}

/// The template's variable for the port of the data system's worker.
fn datasystem_port(draft: &Draft<'_>) -> Option<Node> {
    draft.pod.container(MANAGER)?.env().iter().rfind(|variable| variable.name() == "DS_WORKER_PORT").map(copy)
}

fn add_datasystem(port: Option<Node>, runtime: &Origin, draft: &mut Draft<'_>) {
    let name = |name: &str| Node::from(name).at(runtime);
    let host_ip = map! { "fieldRef" => map! { "apiVersion" => "v1", "fieldPath" => "status.hostIP" } };
    let mut env = vec![map! { "name" => name("DATASYSTEM_HOST"), "valueFrom" => host_ip }];
    if let Some(mut port) = port {
        Change::Set(name("DATASYSTEM_PORT")).apply(&mut port, &["name"]);
        env.push(port.at(runtime));
    } else {
        let message =
            "`DATASYSTEM_PORT` is not set, as the template's `runtime-manager` has no `DS_WORKER_PORT`";
        draft.report.warning(IMPORT_SURPRISE, runtime, message);
    }
    draft.make(RUNTIME, &["env"], Change::Append(Node::from(env).at(runtime)));
}

fn set_grace_period(time: Field<'_>, draft: &mut Draft<'_>) {
    match integer(time).unwrap_or(0) {
        0 => {}
        ..0 => _ = draft.report.error(IMPORT_VALUE, time.origin(), format!("the time cannot be {time}")),
        seconds => {
            draft.ask(Part::Spec, &["terminationGracePeriodSeconds"], Change::Set(derived(seconds, time)))
        }
    }
}

/// The profile sees a system function by its priority class, which nothing else can set.
fn make_system(owner: &Origin, etcd_secret: Option<&str>, draft: &mut Draft<'_>) {
    let set = |value: Node| Change::Set(value.at(owner));
    draft.ask(Part::Spec, &["priorityClassName"], set("system-cluster-critical".into()));
    if let Some(account) = draft.asked.view().service_account_name().present() {
        draft.report.ignored(account.origin(), "a system function always runs as `system-function`");
    }
    draft.note(Part::Spec, &["serviceAccountName"], Change::Set(Node::default()));
    draft.pod.run_as(Node::from("system-function").at(owner));
    draft.make(Part::Spec, &["automountServiceAccountToken"], set(true.into()));
    let Some(secret) = etcd_secret else { return };
    let append = |item: Node| Change::Append(Node::from(vec![item.at(owner)]).at(owner));
    let source =
        map! { "secretName" => crate::input::argument("--etcd-secret", secret), "defaultMode" => 0o440 };
    draft.make(Part::Spec, &["volumes"], append(map! { "name" => ETCD_VOLUME, "secret" => source }));
    let mount = map! { "name" => ETCD_VOLUME, "mountPath" => "/home/snuser/resource/etcd" };
    draft.make(MANAGER, &["volumeMounts"], append(mount));
}
