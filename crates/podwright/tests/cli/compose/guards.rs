//! What must not get past a profile, however it is spelt.

use serde_json::json;

use super::{ask, kandev, kandev_parameters, pod_template};
use crate::support::{Folder, pipe};

const AGENT: &str = "containers: [{name: kandev-agent, image: a}]";

fn pod(metadata: &str, spec: &str, container: &str) -> String {
    format!(
        "{{metadata: {{name: a, {metadata}}}, spec: {{containers: [{{name: app, image: a, {container}}}], {spec}}}}}"
    )
}

#[test]
fn a_document_with_no_kind_cannot_change_the_api_version() {
    let template = pod_template(&format!("spec: {{{AGENT}}}"));
    for (version, errors) in [("v1", ""), ("other.example/v1", "apiVersion")] {
        let overlays = [json!({"apiVersion": version})];
        let request =
            json!({"template": template, "overlays": overlays, "parameters": kandev_parameters("{}")});
        assert_eq!(ask("kandev", request).errors().join(" "), errors);

        let partial = json!({"apiVersion": version, "metadata": {"name": "a"}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
        assert_eq!(ask("rules: []", json!({"template": partial})).errors().join(" "), errors);
    }
}

#[test]
fn what_other_parameters_would_inject_is_reserved_too() {
    let profile = "
parameters:
  debug: {type: boolean, default: false}
  account: {optional: true}
  selector: {type: map, optional: true}
inject:
  pod:
    spec:
      serviceAccountName: $account
      hostname: {$default: $account}
      nodeSelector: $selector
      securityContext: {$when: debug, runAsUser: 0}
      volumes: [{$when: debug, name: tools, emptyDir: {}}]
  containers:
    all:
      $when: debug
      env: [{name: DEBUG, value: '1'}, {$default: {name: LEVEL, value: high}}]
      volumeMounts: [{name: tools, mountPath: /tools}]
";
    let own = "volumes: [{name: own, emptyDir: {}}]";
    for (spec, container, errors) in [
        ("serviceAccountName: admin", "", "spec.serviceAccountName"),
        ("securityContext: {runAsUser: 0}", "", "spec.securityContext.runAsUser"),
        ("", "securityContext: {runAsUser: 0}", "spec.containers[0].securityContext.runAsUser"),
        ("volumes: [{name: tools, emptyDir: {}}]", "", "spec.volumes[0].name"),
        ("", "env: [{name: DEBUG}]", "spec.containers[0].env[0].name"),
        (own, "volumeMounts: [{name: own, mountPath: /tools}]", "spec.containers[0].volumeMounts[0]"),
        ("serviceAccountName: '', hostname: a, nodeSelector: {a: b}", "env: [{name: LEVEL}]", ""),
        ("securityContext: {runAsGroup: 5}", "", ""),
    ] {
        for parameters in [json!({}), json!({"debug": true, "account": "a", "selector": {"c": "d"}})] {
            let answer =
                ask(profile, json!({"template": pod("", spec, container), "parameters": parameters}));
            assert_eq!(answer.errors().join(" "), errors, "{spec} {container} with {parameters}");
        }
    }
    let plain = ask(profile, json!({"template": pod("", "", "")}));
    assert_eq!(plain.workload()["spec"], json!({"containers": [{"name": "app", "image": "a"}]}));
}

#[test]
fn an_injected_containers_name_is_refused_at_the_users_line_in_any_list() {
    let profile = "inject: {pod: {spec: {initContainers: [{name: app, image: b}]}}}";
    assert_eq!(ask(profile, json!({"template": pod("", "", "")})).errors(), ["spec.containers[0].name"]);
    let profile = "inject: {pod: {spec: {containers: [{name: proxy, image: b}]}}}";
    let template = pod("", "initContainers: [{name: proxy, image: a}]", "");
    assert_eq!(ask(profile, json!({"template": template})).errors(), ["spec.initContainers[0].name"]);
}

#[test]
fn an_empty_or_zero_value_is_no_way_past_a_rule() {
    let profile = "
rules:
  - {fields: [metadata.labels.admin, spec.nodeSelector.gpu]}
  - {fields: [metadata.labels.team], allowed: [maps]}
  - {fields: ['spec.**.runAsUser'], denied: [0]}
  - {in: all, fields: [resources.*.memory], max: 1Gi}
";
    let memory = "spec.containers[0].resources.limits.memory";
    for (metadata, spec, container, errors) in [
        ("labels: {admin: ''}", "", "", "metadata.labels.admin"),
        ("labels: {admin: null}", "", "", "metadata.labels.admin"),
        ("labels: {team: ''}", "", "", "metadata.labels.team"),
        ("labels: {team: null}", "", "", "metadata.labels.team"),
        ("", "nodeSelector: {gpu: ''}", "", "spec.nodeSelector.gpu"),
        ("", "securityContext: {runAsUser: -0.0}", "", "spec.securityContext.runAsUser"),
        ("", "", "resources: {limits: {memory: 0Mi}}", memory),
        ("", "", "resources: {limits: {memory: null}}", memory),
        (
            "labels: {team: maps}",
            "securityContext: {runAsUser: null}",
            "resources: {requests: {memory: 0}}",
            "",
        ),
    ] {
        let template = pod(metadata, spec, container);
        assert_eq!(ask(profile, json!({"template": template})).errors().join(" "), errors, "{template}");
    }
}

#[test]
fn a_path_is_judged_with_and_without_the_link_at_var_run() {
    for (path, errors) in
        [("/var/run/../workspace", 1), ("/var/run/../../workspace", 1), ("/var/run/../lib", 0)]
    {
        let main =
            format!("{{name: kandev-agent, image: a, volumeMounts: [{{name: a, mountPath: {path}}}]}}");
        let template = format!("spec: {{volumes: [{{name: a, emptyDir: {{}}}}], containers: [{main}]}}");
        assert_eq!(kandev(&template, "{}").errors().len(), errors, "{path}");
    }
}

#[test]
fn check_refuses_the_files_that_compose_refuses() {
    let head = "apiVersion: v1\nkind: PodTemplate\n";
    let good = format!("{head}template: {{spec: {{{AGENT}}}}}\n");
    for (text, finding) in [
        (format!("{good}---\n{good}"), "error invalid-template"),
        ("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}".to_owned(), "error invalid-template kind"),
        (head.to_owned(), "error invalid-template template"),
        (format!("{head}template: {{}}"), "error invalid-template template.spec"),
        (format!("{head}spec: {{{AGENT}}}"), "error unknown-field spec"),
    ] {
        let findings = pipe(&*text, ["check", "--profile=kandev", "--output=json", "-"]).exits(1).findings();
        assert_eq!(findings.join("\n").trim_end(), finding, "{text}");
    }
    let folder = Folder::with(&[("a.yaml", &good), ("b.yaml", &good)]);
    folder.run(["check", "--profile=kandev", "."]).exits(0);
    folder.write("b.yaml", format!("{good}---\n{good}"));
    assert!(folder.run(["check", "--profile=kandev", "."]).exits(1).stdout.contains("b.yaml:5:1"));
}

#[test]
fn a_blank_template_is_an_error_in_the_input_and_a_blank_file_of_values_is_none() {
    let template = pod("", "", "");
    let files = [
        ("blank.yaml", "# nothing yet\n"),
        ("pod.yaml", &template),
        ("p.yaml", "{profile: podwright/v1, name: p}"),
    ];
    let folder = Folder::with(&files);
    assert!(folder.run(["compose", "--profile=p.yaml", "blank.yaml"]).exits(1).stderr.contains("is blank"));
    folder.run(["compose", "--profile=p.yaml", "--values=blank.yaml", "pod.yaml"]).exits(0);
}
