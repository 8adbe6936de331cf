//! References between objects.

use crate::support::Folder;

const KEY: &str = "warning missing-key spec.containers[0].env[0].valueFrom.configMapKeyRef.key";

fn object(api_version: &str, kind: &str, fields: &str) -> String {
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, {fields}}}\n")
}

fn config(key: &str) -> String {
    object("v1", "ConfigMap", &format!("metadata: {{name: app}}, data: {{{key}: x}}"))
}

fn pod(container: &str, volumes: &str) -> String {
    let spec =
        format!("spec: {{containers: [{{name: web, image: web, {container}}}], volumes: [{volumes}]}}");
    object("v1", "Pod", &format!("metadata: {{name: web, labels: {{app: web}}}}, {spec}"))
}

fn reader(reference: &str) -> String {
    pod(&format!("env: [{{name: A, valueFrom: {{configMapKeyRef: {{name: app, {reference}}}}}}}]"), "")
}

fn service(port: &str) -> String {
    object(
        "v1",
        "Service",
        &format!("metadata: {{name: web}}, spec: {{selector: {{app: web}}, ports: [{{{port}}}]}}"),
    )
}

fn findings(files: &[(&str, &[String])]) -> Vec<String> {
    let folder = Folder::with(&[]);
    for (path, objects) in files {
        folder.write(path, objects.concat());
    }
    folder.run(["check", "--output", "json", "."]).exits(0).findings()
}

fn in_one_file(objects: &[String]) -> Vec<String> {
    findings(&[("app.yaml", objects)])
}

#[test]
fn a_missing_key_is_found_in_any_order_and_in_a_neighbouring_file() {
    assert_eq!(in_one_file(&[config("host"), reader("key: port")]), [KEY]);
    assert_eq!(in_one_file(&[reader("key: port"), config("host")]), [KEY]);
    assert_eq!(findings(&[("a.yaml", &[reader("key: port")]), ("b.yaml", &[config("host")])]), [KEY]);
}

#[test]
fn a_key_that_is_there_or_optional_or_elsewhere_is_no_finding() {
    let in_other_namespace = config("host").replace("name: app", "name: app, namespace: other");
    assert_eq!(in_one_file(&[config("port"), reader("key: port")]), [""; 0]);
    assert_eq!(in_one_file(&[config("host"), reader("key: port, optional: true")]), [""; 0]);
    assert_eq!(in_one_file(&[in_other_namespace, reader("key: port")]), [""; 0]);
}

#[test]
fn environments_are_kept_apart() {
    let (dev, prod) = ([config("host")], [reader("key: port")]);
    assert_eq!(findings(&[("dev/config.yaml", &dev), ("prod/pod.yaml", &prod)]), [""; 0]);

    let dev = [config("host"), reader("key: host")];
    assert_eq!(findings(&[("dev.yaml", &dev), ("prod.yaml", &prod)]), [""; 0]);
}

#[test]
fn a_secrets_missing_item_is_found_without_showing_its_values() {
    let secret = object("v1", "Secret", "metadata: {name: db}, stringData: {password: planted-marker}");
    let pod =
        pod("", "{name: db, projected: {sources: [{secret: {name: db, items: [{key: pasword, path: a}]}}]}}");
    let objects = [secret, pod];
    assert_eq!(
        in_one_file(&objects),
        ["warning missing-key spec.volumes[0].projected.sources[0].secret.items[0].key"]
    );

    let outcome = Folder::with(&[("app.yaml", &objects.concat())]).run(["check", "."]);
    let shown = outcome.stdout + &outcome.stderr;
    assert!(shown.contains("did you mean `password`?") && !shown.contains("planted"), "{shown}");
}

#[test]
fn a_service_must_reach_a_port_of_its_pods() {
    let listening = || pod("ports: [{name: http, containerPort: 8080}]", "");
    let target = ["warning missing-port spec.ports[0].targetPort"];
    assert_eq!(in_one_file(&[listening(), service("port: 80, targetPort: http")]), [""; 0]);
    assert_eq!(in_one_file(&[listening(), service("port: 80, targetPort: web")]), target);
    assert_eq!(in_one_file(&[listening(), service("port: 80, targetPort: http, protocol: UDP")]), target);
    assert_eq!(in_one_file(&[listening(), service("port: 80")]), ["warning missing-port spec.ports[0].port"]);
    // A container that declares no port may listen on any.
    assert_eq!(in_one_file(&[pod("", ""), service("port: 80")]), [""; 0]);
}

#[test]
fn an_ingress_must_name_a_port_of_its_service() {
    let through = |port: &str| {
        let backend = format!("{{service: {{name: web, port: {{{port}}}}}}}");
        let spec = format!(
            "spec: {{rules: [{{http: {{paths: [{{path: /, pathType: Prefix, backend: {backend}}}]}}}}]}}"
        );
        let ingress = object("networking.k8s.io/v1", "Ingress", &format!("metadata: {{name: web}}, {spec}"));
        in_one_file(&[ingress, service("name: http, port: 80, targetPort: 8080")])
    };
    assert_eq!(through("number: 80"), [""; 0]);
    assert_eq!(through("name: http"), [""; 0]);
    assert_eq!(
        through("number: 8080"),
        ["warning missing-port spec.rules[0].http.paths[0].backend.service.port.number"]
    );
}

#[test]
fn a_duplicate_is_reported_once_and_only_within_its_stream() {
    assert_eq!(
        in_one_file(&[config("a"), config("b"), config("c")]),
        ["warning duplicate-object metadata.name"]
    );
    assert_eq!(findings(&[("a.yaml", &[config("a")]), ("b.yaml", &[config("b")])]), [""; 0]);
}
