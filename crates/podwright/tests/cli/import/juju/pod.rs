//! Containers, variables, volumes and the pod template.

use serde_json::json;

use super::{import, import_container, import_with, objects_with, yaml};
use crate::import::{Objects, assert_refused, assert_warns, container, decoded, pod, reported};

#[test]
fn variables_take_every_form_in_order() {
    let variables = "envConfig:
  b: $(A)
  A: 4
  F: {field: {path: metadata.name, api-version: v1}}
  R: {resource: {resource: limits.cpu, container-name: main, divisor: 1m}}
  S: {secret: {name: s, key: k, optional: true}}
  C: {config-map: {name: c, key: k}}
  first: {secret: {name: z}}
  second: {config-map: {name: a, optional: false}}";
    let objects = assert_warns(import_container(variables), &[]);
    let expected = "
name: main
image: nginx
env:
  - {name: A, value: '4'}
  - {name: C, valueFrom: {configMapKeyRef: {name: c, key: k}}}
  - {name: F, valueFrom: {fieldRef: {fieldPath: metadata.name, apiVersion: v1}}}
  - {name: R, valueFrom: {resourceFieldRef: {resource: limits.cpu, containerName: main, divisor: 1m}}}
  - {name: S, valueFrom: {secretKeyRef: {name: s, key: k, optional: true}}}
  - {name: b, value: $(A)}
envFrom: [{configMapRef: {name: a, optional: false}}, {secretRef: {name: z}}]";
    assert_eq!(container(objects.only("Deployment")), &yaml(expected));
}

#[test]
fn a_variable_whose_text_changes_is_warned_of() {
    for (typed, value, warns) in [
        ("on", "true", true),
        ("1.10", "1.1", true),
        ("0755", "493", true),
        ("1.5", "1.5", false),
        ("'on'", "on", false),
    ] {
        let warnings: &[&str] = if warns { &["warning[import-surprise] 5"] } else { &[] };
        let objects = assert_warns(import_container(&format!("envConfig: {{K: {typed}}}")), warnings);
        assert_eq!(container(objects.only("Deployment"))["env"][0]["value"], value);
    }
}

#[test]
fn a_variable_has_exactly_one_complete_form() {
    let field = "field: {path: metadata.name}";
    let several = [format!("{{{field}, secret: {{name: s}}}}"), format!("{{{field}, secret: {{key: k}}}}")];
    for value in ["null", "[a]", "{}", "{field: {}}", "{field: null}", "{other: 1}", &several[0], &several[1]]
    {
        let outcome = import_container(&format!("envConfig:\n  K: {value}")).exits(1);
        assert!(reported(&outcome).iter().all(|finding| finding.ends_with("] 6")), "{}", outcome.stderr);
    }
}

#[test]
fn volumes_take_every_source_and_can_be_shared() {
    let spec = "
version: 3
configMaps: {c: {k: v}}
kubernetesResources: {secrets: [{name: s}]}
containers:
  - name: main
    image: nginx
    volumeConfig:
      - {name: f, mountPath: /f, files: &files [{path: empty, content: ''}]}
      - {name: h, mountPath: /h, hostPath: {path: /srv, type: Directory}}
      - {name: e, mountPath: /e, emptyDir: {}, files: []}
      - {name: e, mountPath: /again, emptyDir: {}}
      - {name: c, mountPath: /c, configMap: {name: c, defaultMode: 0400, files: [{key: k, path: a/b, mode: 0644}]}}
      - {name: s, mountPath: /s, secret: {name: s}}
  - {name: first, init: true, image: nginx, volumeConfig: [{name: f, mountPath: /f, files: *files}]}";
    let objects = assert_warns(import(spec, "--service-type omit"), &[]);
    let pod = pod(objects.only("Deployment"));
    let volumes = "
- {name: web-f-config, configMap: {name: web-f-config, items: [{key: empty, path: empty}]}}
- {name: h, hostPath: {path: /srv, type: Directory}}
- {name: e, emptyDir: {}}
- {name: c, configMap: {name: c, defaultMode: 256, items: [{key: k, path: a/b, mode: 420}]}}
- {name: s, secret: {secretName: s}}";
    assert_eq!(pod["volumes"], yaml(volumes));
    assert_eq!(pod["containers"][0]["volumeMounts"][3], json!({"name": "e", "mountPath": "/again"}));
    assert_eq!(
        pod["initContainers"][0]["volumeMounts"],
        json!([{"name": "web-f-config", "mountPath": "/f"}])
    );
    assert_eq!(objects.named("ConfigMap", "web-f-config")["data"], json!({"empty": ""}));
}

#[test]
fn faulty_volumes_are_refused() {
    let long = format!("{{name: {}, mountPath: /b, files: [{{path: p, content: c}}]}}", "x".repeat(60));
    for (second, rule) in [
        ("{name: b, mountPath: /b}", "import-format"),
        ("{name: b, mountPath: /b, files: []}", "import-format"),
        ("{name: b, mountPath: /b, files: [{path: p}]}", "import-format"),
        ("{name: b, mountPath: /b, emptyDir: {}, hostPath: {path: /}}", "import-conflict"),
        ("{name: a, mountPath: /b, emptyDir: {medium: Memory}}", "import-conflict"),
        ("{name: b, mountPath: /a, emptyDir: {}}", "import-conflict"),
        (
            "{name: b, mountPath: /b, files: [{path: p, content: c}, {path: p, content: d}]}",
            "import-conflict",
        ),
        ("{name: b, mountPath: /b, configMap: {name: gone}}", "import-reference"),
        ("{name: b, mountPath: /b, files: [{path: a/b, content: c}]}", "invalid-name"),
        (&long, "invalid-name"),
    ] {
        let volumes = format!("volumeConfig:\n- {{name: a, mountPath: /a, emptyDir: {{}}}}\n- {second}");
        assert_refused(import_container(&volumes), &[&format!("error[{rule}] 7")]);
    }
}

#[test]
fn text_stays_text_and_nothing_is_added_to_a_container() {
    let folder = "/a #b\nsecurityContext: {privileged: true}";
    let objects = Objects::of(import_container(&format!("workingDir: {}", json!(folder))));
    let expected = json!({"containers": [{"name": "main", "image": "nginx", "workingDir": folder}]});
    assert_eq!(pod(objects.only("Deployment")), &expected);
}

#[test]
fn the_template_has_the_authors_metadata_and_no_security_annotation_of_its_own() {
    let pod = "kubernetesResources:
  pod:
    annotations: {apparmor.security.beta.kubernetes.io/pod: unconfined}
    labels: {tier: front, app.kubernetes.io/name: other}";
    let objects = assert_warns(import_with(pod, "--annotation team=a"), &["warning[import-ignored] 6"]);
    let expected = "
generateName: web-
labels: {tier: front, app.kubernetes.io/name: web}
annotations: {apparmor.security.beta.kubernetes.io/pod: unconfined, team: a}";
    assert_eq!(objects.only("Deployment")["spec"]["template"]["metadata"], yaml(expected));
    assert_eq!(
        objects_with("", "").only("Deployment")["spec"]["template"]["metadata"].get("annotations"),
        None
    );
}

#[test]
fn a_password_is_filed_under_the_registry_of_the_image_that_is_pulled() {
    let spec = "version: 3
containers:
  - {name: first, init: true, imageDetails: {imagePath: localhost/a, password: p}}
  - {name: main, image: 'one.io:5000/a', imageDetails: {imagePath: two.io/a, username: u, password: 'p\"'}}
  - {name: open, imageDetails: {imagePath: a, username: u}}";
    let warnings = ["warning[import-ignored] 4", "warning[import-ignored] 5"];
    let objects = assert_warns(import(spec, "--service-type omit"), &warnings);
    let references = json!([{"name": "web-main-secret"}, {"name": "web-first-secret"}]);
    assert_eq!(pod(objects.only("Deployment"))["imagePullSecrets"], references);
    assert_eq!(
        decoded(&objects.named("Secret", "web-main-secret")["data"][".dockerconfigjson"]),
        r#"{"auths":{"one.io:5000":{"Username":"u","Password":"p\"","Email":""}}}"#
    );
    assert_refused(import_container("imageDetails: {password: p}"), &["error[import-value] 4"]);
}

#[test]
fn what_the_server_would_refuse_is_reported_at_its_source() {
    let port = |number| format!("{{name: c{number}, image: i, ports: [{{containerPort: {number}}}]}}");
    for (containers, lines) in [
        (format!("- {}\n- {{name: c1, image: i}}", port(1)), &[4][..]),
        (format!("- {}\n- {}", port(1), port(2)), &[3, 4]),
    ] {
        let outcome = import(&format!("version: 3\ncontainers:\n{containers}"), "").exits(1);
        let places: Vec<_> =
            reported(&outcome).iter().map(|it| it.split_once(' ').unwrap().1.parse::<i32>()).collect();
        assert_eq!(places, lines.iter().copied().map(Ok).collect::<Vec<_>>(), "{}", outcome.stderr);
    }
    let only_init =
        import("version: 3\ncontainers: [{name: a, image: i, init: true}]", "--service-type omit");
    assert_refused(only_init, &["error[required] 2"]);
    for resources in [
        "secrets: [{type: Opaque}]",
        "pod: {labels: {a: b c}}",
        "pod: {restartPolicy: Never}",
        "pod: {activeDeadlineSeconds: 5}",
    ] {
        let outcome = import_with(&format!("kubernetesResources:\n  {resources}"), "").exits(1);
        assert!(matches!(&*reported(&outcome), [only] if only.ends_with("] 4")), "{}", outcome.stderr);
    }
}
