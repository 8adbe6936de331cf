//! No template or overlay that a profile accepts changes what the profile owns.

#![cfg(test)]

use std::cell::Cell;

use podwright_check::Checker;
use podwright_compose::{Parameters, Profile, Request, merge};
use podwright_document::{Map, Node, has_errors, parse_str};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const BASE: &str = "
apiVersion: v1
kind: PodTemplate
template:
  spec:
    containers: [{name: kandev-agent, image: a}, {name: side, image: b}]
    volumes: [{name: tmp, emptyDir: {}}]
";
const VALUES: &str = "{namespace: team, platform: linux/arm64, workspace: {mode: managed_pvc, size: 1Gi},
    instance_id: i, executor_id: e, profile_id: p, task_id: t, session_id: s, environment_id: v}";

/// Ways to write a field of the pod, harmless and not, with `%` for a value.
const IN_POD: &[&str] = &[
    "metadata: {name: %}",
    "metadata: {namespace: %}",
    "metadata: {labels: %}",
    "metadata: {labels: {team: %}}",
    "metadata: {labels: {kandev.ai/task-id: %}}",
    "metadata: {labels: {app.kubernetes.io/name: %}}",
    "metadata: {annotations: {kandev.ai/create-nonce: %}}",
    "metadata: %",
    "spec: {restartPolicy: %}",
    "spec: {os: %}",
    "spec: {os: {name: %}}",
    "spec: {nodeSelector: %}",
    "spec: {nodeSelector: {kubernetes.io/arch: %}}",
    "spec: {volumes: [%]}",
    "spec: {volumes: [{name: kandev-auth, emptyDir: %}]}",
    "spec: {volumes: [{name: kandev-auth, $patch: delete}]}",
    "spec: {$retainKeys: [containers]}",
    "spec: {$setElementOrder/containers: [{name: side}, {name: kandev-agent}]}",
];
const AT_ROOT: &[&str] = &["apiVersion: %", "kind: %", "metadata: {name: %}", "spec: %", "template: %"];
const IN_CONTAINER: &[&str] = &[
    "command: %",
    "args: %",
    "workingDir: %",
    "ports: %",
    "ports: [%]",
    "ports: [{containerPort: 8765.0, name: %}]",
    "ports: [{containerPort: 80, name: %}]",
    "volumeMounts: %",
    "volumeMounts: [{name: tmp, mountPath: %}]",
    "volumeMounts: [{name: %, mountPath: /data}]",
    "volumeMounts: [{name: %, mountPath: /workspace}]",
    "$patch: replace",
    "$patch: delete",
];
const FILLERS: &[&str] = &[
    "null",
    "''",
    "[]",
    "{}",
    "{$patch: replace}",
    "{$patch: delete}",
    "{$default: x}",
    "[x]",
    "x",
    "Never",
    "other.example/v1",
    "tmp",
    "/data",
    "/opt",
    "/workspace/",
    "kandev-auth",
    "kandev-workspace",
    "kandev-agentctl",
];

fn node(text: &str) -> Node {
    parse_str("test", text).remove(0).root.unwrap()
}

fn overlay() -> impl Strategy<Value = String> {
    let in_container = (select(&["kandev-agent", "side"][..]), select(IN_CONTAINER))
        .prop_map(|(name, field)| format!("spec: {{containers: [{{name: {name}, {field}}}]}}"));
    let in_pod = prop_oneof![select(IN_POD).prop_map(str::to_owned), in_container];
    let anywhere = prop_oneof![
        4 => in_pod.prop_map(|fields| format!("template: {{{fields}}}")),
        1 => select(AT_ROOT).prop_map(str::to_owned),
    ];
    (anywhere, select(FILLERS)).prop_map(|(fields, filler)| fields.replace('%', filler))
}

fn parameters() -> Parameters {
    Parameters::default().set_all(&node(VALUES)).unwrap().clone()
}

/// All that Kandev relies on, picked out without the profile's help.
fn owned_view(pod: &Node) -> Vec<Option<Node>> {
    let at = |from: &Node, path: &str| path.split(' ').try_fold(from, |node, key| node.get(key)).cloned();
    let all = |from: &Node, path: &str, keep: &dyn Fn(&str) -> bool| {
        let items = at(from, path).unwrap_or_default().items().to_vec();
        Some(items.into_iter().filter(|item| keep(&serde_json::to_string(item).unwrap())).collect())
    };
    let containers = at(pod, "spec containers").unwrap();
    let (main, others): (Vec<_>, Vec<_>) =
        containers.items().iter().partition(|it| at(it, "name") == Some("kandev-agent".into()));
    let labels = at(pod, "metadata labels").unwrap();
    let labels: Map = labels.entries().iter().filter(|entry| entry.key.contains('/')).cloned().collect();
    let nonce = at(pod, "metadata annotations kandev.ai/create-nonce").unwrap();

    let mut view = vec![Some(labels.into()), nonce.as_str().map(|nonce| (nonce.len() == 64).into())];
    let in_pod = [
        "apiVersion",
        "kind",
        "metadata name",
        "metadata namespace",
        "spec restartPolicy",
        "spec os",
        "spec nodeSelector kubernetes.io/arch",
    ];
    view.extend(in_pod.map(|path| at(pod, path)));
    view.extend(["command", "args", "workingDir"].map(|key| at(main[0], key)));
    view.push(all(pod, "spec volumes", &|volume| volume.contains("kandev")));
    view.push(all(main[0], "ports", &|port| port.contains("8765") || port.contains("agentctl")));
    view.push(all(main[0], "volumeMounts", &|mount| {
        ["kandev", "/opt", "/workspace"].iter().any(|it| mount.contains(it))
    }));
    for (list, reserved) in [("volumeMounts", r#""name":"kandev-auth""#), ("ports", "8765")] {
        let uses = |other: &&Node| serde_json::to_string(&at(other, list)).unwrap().contains(reserved);
        view.push(Some(others.iter().any(uses).into()));
    }
    view
}

#[test]
fn no_accepted_template_or_overlay_changes_an_owned_field() {
    let (profile, checker) = (Profile::load("kandev").unwrap(), Checker::default());
    let compose = |template, overlays| {
        profile.compose(Request { overlays, parameters: parameters(), ..Request::new(template) }, &checker)
    };
    let expected = owned_view(compose(node(BASE), Vec::new()).unwrap().objects.last().unwrap());
    let schema = podwright_check::api::core_v1::PodTemplate::SCHEMA;
    let (accepted, refused) = (Cell::new(0), Cell::new(0));

    let config =
        Config { cases: 2000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() };
    let edits = |most| proptest::collection::vec(overlay(), 0..=most);
    let outcome = TestRunner::new(config).run(&(edits(1), edits(2)), |(edits, overlays)| {
        let mut template = node(BASE);
        for edit in &edits {
            merge::strategic(&mut template, &node(edit), Some(&schema));
        }
        match compose(template, overlays.iter().map(|text| node(text)).collect()) {
            Ok(composition) => {
                prop_assert_eq!(&owned_view(composition.objects.last().unwrap()), &expected);
                accepted.set(accepted.get() + usize::from(edits.len() + overlays.len() > 0));
            }
            Err(refusal) => {
                prop_assert!(has_errors(&refusal.findings));
                refused.set(refused.get() + 1);
            }
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() > 100 && refused.get() > 100, "{accepted:?} accepted, {refused:?} refused");
}

#[test]
fn renewing_changes_each_nonce_and_nothing_else() {
    let profile = Profile::load("kandev").unwrap();
    let request = Request { parameters: parameters(), ..Request::new(node(BASE)) };
    for object in profile.compose(request, &Checker::default()).unwrap().objects {
        let mut renewed = object.clone();
        profile.renew(&mut renewed);
        assert_ne!(renewed, object);
        let annotations = object.get("metadata").unwrap().get("annotations").unwrap();
        renewed.get_mut("metadata").unwrap().as_map_mut().unwrap().insert("annotations", annotations);
        assert_eq!(renewed, object);
    }
}

#[test]
fn a_part_is_held_to_the_rules_but_need_not_be_complete() {
    let profile = Profile::load("notebook").unwrap();
    let part =
        node("spec: {containers: [{name: helper, volumeMounts: [{name: home, mountPath: /home/user}]}]}");
    let fields = |parameters: &Parameters| -> Vec<_> {
        profile.inspect(&part, parameters).iter().map(|finding| finding.field.to_string()).collect()
    };
    let mount = "spec.containers[0].volumeMounts[0].readOnly";
    assert_eq!(fields(Parameters::default().set("user", "ada")), [mount]);
    assert_eq!(fields(&Parameters::default()), ["user", mount]);
}
