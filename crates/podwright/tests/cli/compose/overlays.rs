//! Templates of any shape, overlays, and the plain merge.

use serde_json::json;

use super::{ask, yaml};
use crate::support::{Folder, repository};

const JOB: &str = "
inject:
  object: {apiVersion: batch/v1, kind: Job, spec: {backoffLimit: 0}}
  pod: {spec: {restartPolicy: Never, volumes: [{name: own, emptyDir: {}}]}}
rules: [{fields: [spec.nodeName]}]
";
const POD: &str = "{metadata: {name: a}, spec: {containers: [{name: app, image: a}]}}";

fn affinity(key: &str) -> String {
    let terms = format!("{{nodeSelectorTerms: [{{matchExpressions: [{{key: {key}, operator: Exists}}]}}]}}");
    format!(
        "spec: {{affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {terms}}}}}}}"
    )
}

#[test]
fn a_template_of_any_shape_gives_the_same_object() {
    let spec = "spec: {containers: [{name: app, image: a}]}";
    let expected = ask(JOB, json!({"template": POD})).workload().clone();
    assert_eq!((&expected["kind"], &expected["metadata"]), (&json!("Job"), &json!({"name": "a"})));
    for template in [
        format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, {spec}}}"),
        format!("{{apiVersion: v1, kind: PodTemplate, metadata: {{name: a}}, template: {{{spec}}}}}"),
        format!("{{apiVersion: batch/v1, kind: Job, metadata: {{name: a}}, spec: {{template: {{{spec}}}}}}}"),
        format!("{{metadata: {{name: a}}, spec: {{template: {{{spec}}}}}}}"),
    ] {
        let mut job = ask(JOB, json!({"template": template})).workload().clone();
        job["spec"]["template"]["metadata"] = expected["spec"]["template"]["metadata"].clone();
        assert_eq!(job["spec"]["template"]["spec"], expected["spec"]["template"]["spec"], "{template}");
        assert_eq!(job["metadata"], expected["metadata"], "{template}");
    }
    let deployment =
        format!("{{kind: Deployment, metadata: {{name: a}}, spec: {{replicas: 2, template: {{{spec}}}}}}}");
    assert_eq!(ask(JOB, json!({"template": deployment})).warnings(), ["spec.replicas"]);
}

#[test]
fn overlays_apply_in_order_each_in_its_own_shape() {
    let overlays = [
        "spec: {hostname: a, subdomain: a, containers: [{name: log, image: b}, {name: app, env: [{name: A}]}]}",
        "template: {spec: {hostname: b, subdomain: null, containers: [{name: log, $patch: delete}]}}",
        "spec: {parallelism: 2}",
    ];
    let expected = "{parallelism: 2, backoffLimit: 0, template: {spec: {hostname: b, restartPolicy: Never,
        containers: [{name: app, image: a, env: [{name: A}]}], volumes: [{name: own, emptyDir: {}}]}}}";
    assert_eq!(ask(JOB, json!({"template": POD, "overlays": overlays})).workload()["spec"], yaml(expected));
}

#[test]
fn only_a_trusted_overlay_may_set_what_is_owned_and_none_may_remove_or_merge_into_it() {
    for (overlay, field, is_for_operators) in [
        ("spec: {nodeName: a}", "spec.nodeName", true),
        ("spec: {restartPolicy: OnFailure}", "spec.restartPolicy", true),
        ("spec: {backoffLimit: 3}", "spec.backoffLimit", true),
        ("spec: {restartPolicy: null}", "spec.restartPolicy", false),
        ("spec: {volumes: [{name: own, $patch: delete}]}", "spec.volumes[0].name", false),
        ("spec: {volumes: [{name: own, emptyDir: {medium: Memory}}]}", "spec.volumes[0].name", false),
        ("spec: {hostname: A_b}", "spec.hostname", false),
    ] {
        let answer = ask(JOB, json!({"template": POD, "overlays": [overlay]}));
        assert_eq!(
            (answer.errors(), &answer.0["findings"][0]["file"]),
            (vec![field.to_owned()], &json!("overlays[0]"))
        );
        let trusted = ask(JOB, json!({"template": POD, "trusted": [overlay]}));
        assert_eq!(trusted.errors().join(" "), if is_for_operators { "" } else { field }, "{overlay}");
    }
    let answer = ask(JOB, json!({"template": POD, "trusted": ["spec: {restartPolicy: OnFailure}"]}));
    assert_eq!(answer.workload()["spec"]["template"]["spec"]["restartPolicy"], "OnFailure");
}

#[test]
fn replacing_a_list_leaves_the_platforms_items() {
    let overlays = ["spec: {volumes: [{$patch: replace}, {name: mine, emptyDir: {}}]}"];
    let volumes = yaml("[{name: mine, emptyDir: {}}, {name: own, emptyDir: {}}]");
    let answer = ask(JOB, json!({"template": POD, "overlays": overlays}));
    assert_eq!(answer.workload()["spec"]["template"]["spec"]["volumes"], volumes);
}

#[test]
fn node_affinity_is_overridden_or_intersected_and_the_platforms_always_holds() {
    let keys = |profile: &str| {
        let answer = ask(profile, json!({"template": POD, "overlays": [affinity("a"), affinity("b")]}));
        let required = &answer.workload()["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
        let [term] = required["nodeSelectorTerms"].as_array().unwrap().as_slice() else {
            panic!("{required}")
        };
        term["matchExpressions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["key"].as_str().unwrap())
            .collect::<String>()
    };
    assert_eq!(keys("template: {nodeAffinity: override}"), "b");
    assert_eq!(keys("template: {nodeAffinity: intersect}"), "ab");
    assert_eq!(keys(&format!("inject: {{pod: {{{}}}}}", affinity("p"))), "pb");

    let misspelt = affinity("b").replace("matchExpressions", "matchExpression");
    let answer = ask(
        "template: {nodeAffinity: intersect}",
        json!({"template": POD, "overlays": [affinity("a"), misspelt]}),
    );
    assert!(answer.errors().iter().any(|field| field.ends_with("matchExpression")));
}

#[test]
fn without_a_profile_each_overlay_finds_its_object() {
    let map = |name: &str| {
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{a: '1'}}}}")
    };
    let folder = Folder::with(&[
        ("base.yaml", &format!("{}\n---\n{}", map("one"), map("two"))),
        ("two.yaml", "{metadata: {name: two}, data: {a: null, b: 'on'}}"),
        ("any.yaml", "data: {}"),
        ("none.yaml", "{kind: Secret, metadata: {name: two}}"),
        ("bad.yaml", "metadata: {name: one}\ndata:\n  b: 2\n"),
    ]);
    let items =
        folder.run(["compose", "-o", "json", "base.yaml", "two.yaml"]).exits(0).json()["items"].clone();
    assert_eq!([&items[0]["data"], &items[1]["data"]], [&json!({"a": "1"}), &json!({"b": "on"})]);
    for (overlay, complaint) in
        [("any.yaml", "several objects"), ("none.yaml", "no object"), ("bad.yaml", "bad.yaml:3:6")]
    {
        let outcome = folder.run(["compose", "base.yaml", overlay]).exits(1);
        assert!(outcome.stderr.contains(complaint) && outcome.stdout.is_empty(), "{outcome:?}");
    }
}

#[test]
fn partial_templates_merge_without_dummy_fields() {
    let folder = Folder::with(&[
        ("a.yaml", "spec: {containers: [{name: app, args: [a]}]}"),
        ("b.yaml", "spec: {containers: [{name: app, tty: true}]}"),
    ]);
    let merged = yaml(&folder.run(["compose", "a.yaml", "b.yaml"]).exits(0).stdout);
    assert_eq!(merged, yaml("spec: {containers: [{name: app, args: [a], tty: true}]}"));
    folder.write("b.yaml", "spec: {containers: [{name: app, ty: true}]}");
    folder.run(["compose", "a.yaml", "b.yaml"]).exits(1);
}

#[test]
fn the_result_can_be_held_to_pod_security() {
    let folder = Folder::with(&[
        ("pod.yaml", &POD.replacen('{', "{apiVersion: v1, kind: Pod, ", 1)),
        ("host.yaml", "spec: {hostPID: true}"),
    ]);
    folder.run(["compose", "pod.yaml", "host.yaml"]).exits(0);
    let outcome = folder.run(["compose", "--pod-security=baseline", "pod.yaml", "host.yaml"]).exits(1);
    assert!(outcome.stderr.contains("host.yaml:1:"), "{}", outcome.stderr);
}

#[test]
fn files_as_other_editors_save_them_give_the_same_result() {
    let names = ["profile.yaml", "template.yaml", "more-memory.yaml"];
    let compose = |save: &dyn Fn(String) -> Vec<u8>| {
        let folder = Folder::with(&[]);
        for name in names {
            folder.write(
                name,
                save(std::fs::read_to_string(repository().join("examples/compose").join(name)).unwrap()),
            );
        }
        folder.run(["compose", "--set=job=a", "--profile"].iter().chain(&names)).exits(0).stdout
    };
    let clean = compose(&String::into_bytes);
    assert_eq!(
        compose(&|text| format!("\u{feff}---\n{text}---\n").replace('\n', "\r\n").into_bytes()),
        clean
    );
    assert_eq!(
        compose(&|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        clean
    );
}
