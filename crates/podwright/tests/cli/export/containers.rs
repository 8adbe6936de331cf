//! Resources, environment, probes and hooks.

use super::{App, Export, WEB, core};

fn container(container: &str) -> Export {
    App { container, ..WEB }.export()
}

#[test]
fn the_command_is_split_and_text_stays_text() {
    container("command: [sh, -c], args: ['echo $(HOME): #1', 'no', '010'], workingDir: /srv")
        .container("command", "sh")
        .container("args", "[-c, 'echo $(HOME): #1', 'no', '010']")
        .container("workingDir", "/srv")
        .warns(&[]);
}

#[test]
fn f15_sidecars_follow_the_containers() {
    let pod = "initContainers: [{name: one, image: a}, {name: proxy, image: b, restartPolicy: Always}, {image: c, name: two}]";
    App { pod, ..WEB }
        .export()
        .container("name", "app")
        .spec("containers/1", "{name: proxy, image: b, cpu: 50m, memory: 128Mi}")
        .spec("containers/2", "null")
        .warns(&["loss {name", "loss {image"]);
}

#[test]
fn f16_env_from_is_expanded() {
    let sources = core("ConfigMap", "cm", "data: {A: x, B: x}") + &core("Secret", "se", "stringData: {C: x}");
    let env = "envFrom: [{configMapRef: {name: cm}}, {secretRef: {name: se}, prefix: S_}], env: [{name: B, value: own}]";
    App { container: env, ..WEB }
        .with(&sources)
        .container("env", "[{name: A, value: cpln://secret/cm.A}, {name: S_C, value: cpln://secret/se.C}, {name: B, value: own}]")
        .has("policy/targetLinks", "[//secret/cm, //secret/se]")
        .warns(&[]);
    assert_eq!(App { container: env, ..WEB }.refused_with(""), ["reference cm", "reference se"]);
    container("envFrom: [{secretRef: {name: se, optional: true}}]")
        .container("env", "null")
        .warns(&["loss se"]);
}

#[test]
fn a_variable_that_is_left_out_still_hides_an_earlier_one() {
    let env = "envFrom: [{configMapRef: {name: cm}}], env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]";
    App { container: env, ..WEB }
        .with(&core("ConfigMap", "cm", "data: {A: x}"))
        .container("env", "null")
        .spec("identityLink", "null");
}

#[test]
fn f17_empty_values_stay_and_the_last_of_a_name_wins() {
    container("env: [{name: A, value: one}, {name: B, value: ''}, {name: C}, {name: A, value: two}]")
        .container("env", "[{name: B, value: ''}, {name: C, value: ''}, {name: A, value: two}]");
}

#[test]
fn text_that_would_become_a_reference_is_reported() {
    container("env: [{name: A, value: 'cpln://secret/x'}]").warns(&["change cpln://secret/x"]);
}

#[test]
fn f18_each_resource_is_chosen_alone() {
    container("resources: {requests: {cpu: 500m}, limits: {memory: 1Gi}}")
        .spec("containers/0", "{name: app, image: nginx, cpu: 500m, memory: 1Gi, minCpu: 500m}");
}

#[test]
fn f19_amounts_are_text() {
    container("resources: {limits: {cpu: 2}, requests: {cpu: 0.5}}")
        .container("cpu", "'2'")
        .container("minCpu", "'0.5'");
    container("resources: {limits: {cpu: 0x10, memory: 1024Mi}}")
        .container("cpu", "'16'")
        .container("memory", "1024Mi");
}

#[test]
fn f21_a_probe_fails_at_the_third_miss() {
    container("ports: [{name: web, containerPort: 81}], livenessProbe: {httpGet: {port: web}, periodSeconds: 0}")
        .container(
            "livenessProbe",
            "{initialDelaySeconds: 0, periodSeconds: 10, timeoutSeconds: 1, successThreshold: 1, failureThreshold: 3,
              httpGet: {httpHeaders: [], path: /, port: 81, scheme: HTTP}}",
        )
        .warns(&[]);
}

#[test]
fn f39_harmless_input_is_not_refused() {
    App { pod: "serviceAccountName: default", ..WEB }.export().warns(&[]);
    WEB.with(&core("ConfigMap", "empty", "")).has("secret/data", "{}").warns(&[]);
    container("readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 120}")
        .container("readinessProbe/periodSeconds", "120")
        .warns(&[]);
    container("env: [{name: A, valueFrom: {configMapKeyRef: {name: cm, key: k, optional: true}}}]")
        .container("env", "null")
        .warns(&["loss configMapKeyRef"]);
    container("env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]")
        .warns(&["loss valueFrom"]);
    container("lifecycle: {postStart: {exec: {command: [warm]}}, preStop: {sleep: {seconds: 5}}}")
        .container("lifecycle", "{postStart: {exec: {command: [warm]}}}")
        .warns(&["loss preStop"]);
}

#[test]
fn what_cannot_work_is_refused_all_at_once() {
    let app = App {
        container: "env: [{name: A, valueFrom: {configMapKeyRef: {name: cm, key: k}}}],
            livenessProbe: {httpGet: {port: nope, httpHeaders: [{name: X, value: ''}]}}",
        more_containers: "{name: agent, image: a, imagePullPolicy: Often}",
        pod: "serviceAccountName: robot",
        ..WEB
    };
    let expected =
        ["reference cm", "reference nope", "unsupported ", "unsupported-value Often", "reference robot"];
    assert_eq!(app.refused_with(""), expected);
}

#[test]
fn one_mistake_is_one_error() {
    for (container, expected) in [
        ("volumeMounts: [{name: nope, mountPath: /a}]", "undefined-reference nope"),
        ("ports: [{containerPort: 80, protocol: tcp}]", "unsupported-value tcp"),
        (
            "ports: [{containerPort: 80, nmae: web}], livenessProbe: {tcpSocket: {port: web}}",
            "unknown-field nmae",
        ),
    ] {
        assert_eq!(App { container, ..WEB }.refused_with(""), [expected]);
    }
}
