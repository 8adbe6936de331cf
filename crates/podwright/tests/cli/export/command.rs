//! Input, output, flags and the loss report.

use std::fs;

use super::network::{ingress, routed};
use super::{App, WEB, command, core, documents, export, object, refused, run};
use crate::support::{Folder, Outcome, path_from_env};

#[test]
#[ignore = "needs PODWRIGHT_SHARED"]
fn the_recorded_results_of_cpln_convert_are_matched() {
    let files = fs::read_dir(path_from_env("PODWRIGHT_SHARED").join("spec/controlplane-cases")).unwrap();
    let paths: Vec<_> = files.map(|file| file.unwrap().path().to_str().unwrap().to_owned()).collect();
    let cases: Vec<_> = paths.iter().filter_map(|path| path.strip_suffix(".in.yaml")).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let [input, expected] =
            ["in", "out"].map(|side| fs::read_to_string(format!("{case}.{side}.yaml")).unwrap());
        assert_eq!(export(&input).resources(), documents(&expected), "{case}");
    }
}

#[test]
fn f40_every_list_is_flattened_and_any_name_converts() {
    let deployment = documents(&App { name: "constructor", ..WEB }.text()).remove(0);
    for input in [
        format!("{{apiVersion: apps/v1, kind: DeploymentList, items: [{deployment}]}}"),
        format!("{{apiVersion: v1, kind: List, items: [{deployment}]}}"),
        format!("[{deployment}]"),
        format!(
            "---\n---\n{deployment}\n---\n{{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}}"
        ),
    ] {
        assert_eq!(export(&input).names(), ["workload constructor"]);
    }
}

#[test]
fn f45_each_loss_is_a_warning_at_its_line() {
    let app = App {
        container: "startupProbe: {tcpSocket: {port: 80}}, securityContext: {privileged: true},
            resources: {limits: {nvidia.com/gpu: 1}}, volumeMounts: [{name: host, mountPath: /host}]",
        pod: "volumes: [{name: host, hostPath: {path: /}}]",
        ..WEB
    };
    let losses = ["loss startupProbe", "loss securityContext", "loss nvidia.com/gpu", "loss hostPath"];
    app.export()
        .spec("containers/0", "{name: app, image: nginx, cpu: 50m, memory: 128Mi, volumes: []}")
        .warns(&losses);

    routed(
        &ingress("site", "a.io", &[("Prefix", "/")]).replace("{rules:", "{tls: [{secretName: cert}], rules:"),
    )
    .warns(&["loss tls"]);
    assert!(
        export(&core("Pod", "solo", "spec: {containers: [{name: a, image: b}]}"))
            .warns(&["loss Pod"])
            .names()
            .is_empty()
    );
    WEB.with(&core("Service", "web", "spec: {type: ClusterIP, selector: {app: web}, ports: [{port: 80}]}"))
        .spec("firewallConfig/internal/inboundAllowType", "none")
        .warns(&["loss ClusterIP"]);
}

#[test]
fn a_custom_kind_is_not_taken_for_its_namesake() {
    let knative = object(
        "serving.knative.dev/v1",
        "Service",
        "web",
        "spec: {type: LoadBalancer, selector: {app: web}}",
    );
    WEB.with(&knative).spec("firewallConfig/external/inboundAllowCIDR", "[]").warns(&["loss Service"]);
}

#[test]
fn what_a_cluster_adds_to_an_object_is_no_loss() {
    let live = App {
        metadata: "uid: u, generation: 2, creationTimestamp: null, annotations: {deployment.kubernetes.io/revision: '2'}",
        spec: "revisionHistoryLimit: 10, progressDeadlineSeconds: 600",
        pod: "dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, tolerations: []",
        container: "resources: {}, terminationMessagePolicy: File",
        ..WEB
    };
    export(&(live.text() + "status: {replicas: 1}\n")).warns(&[]);
    App { metadata: "labels: {status: live}", pod: "nodeSelector: {generation: '5'}", ..WEB }
        .export()
        .warns(&["loss labels", "loss nodeSelector"]);
    App {
        metadata: "labels: {restartPolicy: Always}",
        pod: "nodeSelector: {dnsPolicy: ClusterFirst}",
        ..WEB
    }
    .export()
    .warns(&["loss labels", "loss nodeSelector"]);
    App { spec: "revisionHistoryLimit: 3", pod: "dnsPolicy: Default", ..WEB }
        .export()
        .warns(&["loss dnsPolicy", "loss revisionHistoryLimit"]);
}

#[test]
fn f46_every_format_warns_and_every_path_is_read() {
    let input = App { spec: "paused: true", ..WEB }.text() + &core("ConfigMap", "cm", "");
    let expected = export(&input).resources();
    let output =
        |format| run(&input, &["-o", format]).exits(0).warns(&["loss paused"]).outcome.stdout.clone();
    for format in ["yaml", "yaml-slim"] {
        assert!(output(format).contains("\n\n---\nkind: secret\n"));
        assert_eq!(documents(&output(format)), expected);
    }
    for format in ["json", "json-slim", "text"] {
        assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(&output(format)).unwrap(), expected);
    }
    assert_eq!(output("names"), "web\ncm\n");

    let [a, b, c, d] = ["aa", "bb", "cc", "dd"].map(|name| core("ConfigMap", name, ""));
    let folder = Folder::with(&[
        ("a", &a),
        ("b", &b),
        ("empty", ""),
        ("more/2.yml", &d),
        ("more/1.yaml", &c),
        ("more/x.txt", "["),
    ]);
    let outcome =
        folder.run(["export", "controlplane", "-o", "names", "-f", "a", "--file", "b", "empty", "more"]);
    assert_eq!(outcome.exits(0).stdout, "aa\nbb\ncc\ndd\n");
}

#[test]
fn a_long_input_keeps_its_order() {
    let names: Vec<_> = (0..300).map(|number| format!("cm-{number}")).collect();
    let export =
        export(&names.iter().map(|name| core("ConfigMap", name, "immutable: true")).collect::<String>());
    assert_eq!(export.names(), names.iter().map(|name| format!("secret {name}")).collect::<Vec<_>>());
    export.warns(&["loss immutable"; 300]);
}

#[test]
fn strict_fails_on_a_warning_and_writes_nothing() {
    assert_eq!(run(&WEB.text(), &["--strict"]).exits(0).names(), ["workload web"]);
    let lossy = run(&App { spec: "paused: true", ..WEB }.text(), &["--strict"]).exits(1);
    assert_eq!(lossy.warns(&["loss paused"]).outcome.stdout, "");
}

#[test]
fn the_input_is_checked_and_all_its_errors_are_shown() {
    let input = App { spec: "replicas: -1", ..WEB }.text()
        + &App { name: "api", pod: "serviceAccountName: robot", ..WEB }.text()
        + "---\na: 1\n  b: 2\n";
    let errors = refused(&input);
    assert_eq!(
        (&errors[..2], errors.len()),
        (&["out-of-range -1".to_owned(), "reference robot".to_owned()][..], 3)
    );
}

#[test]
fn input_that_would_multiply_is_refused() {
    let keys: Vec<_> = (0..2000).map(|number| format!("k{number}: v")).collect();
    let pod = format!(
        "volumes: [{{name: all, projected: {{sources: [{}]}}}}]",
        "{configMap: {name: cm}},".repeat(501)
    );
    let app = App { container: "volumeMounts: [{name: all, mountPath: /a}]", pod: &pod, ..WEB };
    assert_eq!(
        app.refused_with(&core("ConfigMap", "cm", &format!("data: {{{}}}", keys.join(", ")))),
        ["input-limit cm"]
    );
}

#[test]
fn no_input_is_bad_usage() {
    Outcome::of(&mut command()).exits(2);
    Outcome::of(command().arg("no-such-file.yaml")).exits(2);
    run("# nothing\n", &[]).exits(2);
}
