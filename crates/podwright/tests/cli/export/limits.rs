//! Results that the platform would refuse.

use super::network::{ingress, routed};
use super::storage::{CLAIM_VOLUME, claim};
use super::{App, CRON, WEB, core, export};

/// `count` flow entries, with each one's number for `#`.
fn many(count: usize, entry: &str) -> String {
    (0..count).map(|number| entry.replace('#', &number.to_string()) + ",\n  ").collect()
}

#[test]
fn f44_a_breach_is_a_warning_at_its_cause() {
    App { name: "app.env", ..WEB }.export().has("workload/name", "app.env").warns(&["limit app.env"]);
    for (container, cause) in [
        ("ports: [{containerPort: 9090}]", "9090"),
        ("ports: [{containerPort: 79}]", "79"),
        ("resources: {limits: {cpu: 20m}}", "20m"),
        ("resources: {limits: {cpu: 0.0505}}", "0.0505"),
        ("resources: {requests: {memory: 31Mi}}", "31Mi"),
        ("resources: {limits: {memory: 1Gi}}", "1Gi"),
        ("resources: {limits: {cpu: 200, memory: 1Ti}}", "1Ti"),
        ("volumeMounts: [{name: aa, mountPath: /tmp/}]", "/tmp/"),
        ("volumeMounts: [{name: aa, mountPath: data}]", "data"),
        (
            "volumeMounts: [{name: aa, mountPath: /a/b}, {name: aa, mountPath: /a}, {name: aa, mountPath: /ab}]",
            "/a/b",
        ),
        ("workingDir: srv", "srv"),
        ("env: [{name: K_SERVICE}]", "K_SERVICE"),
        ("env: [{name: CPLN_X}]", "CPLN_X"),
        ("env: [{name: A, valueFrom: {secretKeyRef: {name: app.env, key: k}}}]", "app.env"),
        ("livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 601}", "601"),
        ("livenessProbe: {tcpSocket: {port: 80}, failureThreshold: 21}", "21"),
        ("readinessProbe: {tcpSocket: {port: 80}, successThreshold: 21}", "21"),
        ("env: [{name: 1ST}]", "1ST"),
        ("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}]", "metadata.uid"),
        ("livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 601}", "601"),
    ] {
        let pod = if container.starts_with("volume") { "volumes: [{name: aa, emptyDir: {}}]" } else { "" };
        App { container, pod, ..WEB }.export().warns(&[&format!("limit {cause}")]);
    }
    for (app, cause) in [
        (App { name: "db-headless", ..WEB }, "db-headless"),
        (App { pod: "securityContext: {runAsUser: 0}", ..WEB }, "0"),
        (App { pod: "securityContext: {fsGroup: 65535}", ..WEB }, "65535"),
        (App { pod: "terminationGracePeriodSeconds: 901", ..WEB }, "901"),
        (App { more_containers: "{name: istio-proxy, image: a}", ..WEB }, "istio-proxy"),
        (App { more_containers: "{name: cpln-agent, image: a}", ..WEB }, "cpln-agent"),
        (App { container: "livenessProbe: {tcpSocket: {port: 80}}", ..CRON }, "livenessProbe"),
        (
            App {
                container: "ports: [{containerPort: 80}]",
                more_containers: "{name: bb, image: a, ports: [{containerPort: 80}]}",
                ..WEB
            },
            "80",
        ),
    ] {
        app.export().warns(&[&format!("limit {cause}")]);
    }
    export(&claim("65Ti", "")).warns(&["limit 65Ti"]);
    routed(&ingress("site", "a.io", &[("ImplementationSpecific", "/*")])).warns(&["limit /*"]);
}

#[test]
fn sizes_are_allowed_up_to_each_limit() {
    type OfSize = fn(usize) -> String;
    let inputs: [(usize, OfSize); 7] = [
        (49, |size| App { name: &"a".repeat(size), ..WEB }.text()),
        (64, |size| core("ConfigMap", &"a".repeat(size), "")),
        (256, |size| App { container: &format!("command: [{}]", "a".repeat(size)), ..WEB }.text()),
        (4096, |size| {
            App { container: &format!("env: [{{name: A, value: {}}}]", "é".repeat(size)), ..WEB }.text()
        }),
        (400, |size| {
            App { container: &format!("resources: {{limits: {{memory: {size}Mi}}}}"), ..WEB }.text()
        }),
        (8, |size| App { more_containers: &many(size - 1, "{name: c#, image: a}"), ..WEB }.text()),
        (15, |size| {
            let container = format!("volumeMounts: [{}]", many(size, "{name: aa, mountPath: /m#}"));
            App { container: &container, pod: "volumes: [{name: aa, emptyDir: {}}]", ..WEB }.text()
        }),
    ];
    for (most, input) in inputs {
        export(&input(most)).warns(&[]);
        assert_eq!(export(&input(most + 1)).findings("warning[export-limit").len(), 1, "above {most}");
    }
}

#[test]
fn a_tag_relaxes_the_ratio_of_memory_to_cpu() {
    let app = App { container: "resources: {limits: {memory: 1Gi}}", ..WEB }.text();
    export(&app.replace("{labels: {", "{labels: {cpln/relaxMemoryToCpuRatio: 'true', ")).warns(&[]);
}

#[test]
fn a_stateful_workload_keeps_its_limits_near_its_requests() {
    let container = "volumeMounts: [{name: data, mountPath: /data}], resources: {requests: {cpu: 100m, memory: 2Gi}, limits: {cpu: 1, memory: 7Gi}}";
    App { container, pod: CLAIM_VOLUME, spec: "strategy: {type: Recreate}", ..WEB }
        .with(&claim("10Gi", ""))
        .warns(&["limit 1", "limit 7Gi", "limit Recreate"]);
}
