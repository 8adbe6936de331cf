//! Versions, strict reading and the upgrade.

use super::{SPEC, import, import_container, import_with, objects_with, upgrade, yaml};
use crate::import::{Objects, assert_refused, assert_warns, pod, reported};
use crate::support::{Folder, pipe, podwright};

const LEGACY: &str = "containers: [{name: main, image: nginx, ports: [{containerPort: 80}]}]\n";

#[test]
fn a_legacy_spec_is_upgraded() {
    let outcome = podwright(["import", "juju", "examples/juju/legacy.yaml", "--upgrade"]).exits(0);
    let expected = "
version: 3
containers:
  - name: wiki
    image: wiki:4
    envConfig: {WORKERS: 4}
    kubernetes: {readinessProbe: {tcpSocket: {port: 3000}}}
    volumeConfig:
      - {name: conf, mountPath: /etc/wiki, files: [{path: a.ini, content: a=1}, {path: z.ini, content: z=1}]}
  - {name: prepare, init: true, image: 'busybox:1.36'}
kubernetesResources: {pod: {dnsPolicy: Default}}";
    assert_eq!((yaml(&outcome.stdout), &*outcome.stderr), (yaml(expected), ""));
    assert_eq!(upgrade(LEGACY).json(), yaml(SPEC));
}

#[test]
fn version_2_accounts_and_maps_become_sorted_lists() {
    let spec = "
version: 2
containers: [{name: a, image: i}]
service: {updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: '2', maxUnavailable: 10%}}}
serviceAccount: {automountServiceAccountToken: true, global: true, rules: [{verbs: [get]}]}
kubernetesResources:
  serviceAccounts: [{name: extra, rules: [{verbs: [list]}]}]
  validatingWebhookConfigurations: {z: [{name: z.io}], a: [{name: a.io}]}
  customResourceDefinitions: {z: {scope: Cluster, version: v1}, a: {scope: Cluster, version: v2}}";
    let expected = "
version: 3
containers: [{name: a, image: i}]
service: {updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 10%}}}
serviceAccount: {automountServiceAccountToken: true, roles: [{global: true, rules: [{verbs: [get]}]}]}
kubernetesResources:
  serviceAccounts: [{name: extra, roles: [{rules: [{verbs: [list]}]}]}]
  validatingWebhookConfigurations: [{name: a, webhooks: [{name: a.io}]}, {name: z, webhooks: [{name: z.io}]}]
  customResourceDefinitions:
    - {name: a, spec: {scope: Cluster, version: v2}}
    - {name: z, spec: {scope: Cluster, version: v1}}";
    assert_eq!(upgrade(spec).exits(0).json(), yaml(expected));
}

#[test]
fn the_version_picks_the_fields() {
    for version in ["1", "4", "'3'", "2.5", "[3]"] {
        assert_refused(upgrade(&format!("version: {version}\n{LEGACY}")), &["error[import-value] 1"]);
    }
    assert_refused(upgrade(&format!("Version: 3\n{LEGACY}")), &["error[import-format] 1"]);
    for (version, foreign) in
        [(0, "kubernetesResources: {}"), (2, "dnsPolicy: Default"), (3, "initContainers: []")]
    {
        upgrade(&format!("version: {version}\n{LEGACY}")).exits(0);
        assert_refused(
            upgrade(&format!("version: {version}\n{LEGACY}{foreign}")),
            &["error[import-format] 3"],
        );
    }
}

#[test]
fn field_names_match_in_any_case_but_the_authors_keys_are_kept() {
    let spec = |keys: [&str; 5]| {
        let [maps, env, form, probe, socket] = keys;
        let container = format!(
            "{env}: {{a: {{{form}: {{name: C}}}}}}, kubernetes: {{{probe}: {{{socket}: {{port: 1}}}}}}"
        );
        upgrade(&format!(
            "version: 3\n{maps}: {{C: {{Name: x}}}}\ncontainers: [{{name: a, image: i, {container}}}]"
        ))
    };
    let usual = spec(["configMaps", "envConfig", "config-map", "livenessProbe", "tcpSocket"]).exits(0).json();
    assert_eq!(spec(["configmaps", "ENVCONFIG", "Config-Map", "livenessprobe", "TCPSocket"]).json(), usual);
    assert_eq!(usual["configMaps"], yaml("{C: {Name: x}}"));
    assert_refused(import_with("configMaps: {}\nconfigmaps: {}", ""), &["error[import-conflict] 4"]);
}

#[test]
fn every_problem_is_reported_once_at_its_own_line() {
    let spec = "version: 3
containers:
  - name: Main
    image: 7
    resources: {}
    ports: [{containerPort: '80'}]
    envConfig: {A: null}
    kubernetes:
      livenessProbe: {tcpSocket: {port: 1, tls: true}}
    volumeConfig:
      - {name: v, mountPath: /v, secret: {name: gone}}
  - name: second
service: {scalePolicy: serial}
kubernetesResources:
  secrets: [{name: s, data: {k: '?'}}]";
    let stderr = assert_refused(
        import(spec, ""),
        &[
            "error[invalid-name] 3",
            "error[import-format] 4",
            "error[import-format] 5",
            "error[wrong-type] 6",
            "error[import-format] 7",
            "error[unknown-field] 9",
            "error[import-reference] 11",
            "error[import-format] 12",
            "error[import-conflict] 13",
            "error[invalid-format] 15",
        ],
    );
    assert!(stderr.contains("containers[0].name") && !stderr.contains("spec.template"), "{stderr}");
}

#[test]
fn legacy_host_access_and_priority_are_carried() {
    let fields = "hostNetwork: true\nhostPID: true\npriorityClassName: high\npriority: 5";
    let warnings = ["warning[import-surprise] 2", "warning[import-surprise] 3"];
    let objects = assert_warns(import(&format!("{LEGACY}{fields}"), ""), &warnings);
    let mut carried = pod(objects.only("Deployment")).clone();
    carried.as_object_mut().unwrap().remove("containers");
    assert_eq!(carried, yaml(fields));
    assert_eq!(
        upgrade(&format!("{LEGACY}priority: 5")).json()["kubernetesResources"],
        yaml("pod: {priority: 5}")
    );
}

#[test]
fn fields_without_effect_are_warned_of() {
    let ignored = assert_warns(import_with("omitServiceFrontend: true", ""), &["warning[import-ignored] 3"]);
    assert_eq!(ignored, objects_with("", ""));

    let legacy = "serviceAccountName: a\nautomountServiceAccountToken: true\ncontainers: [{name: a, image: i, init: true}]";
    let outcome = upgrade(legacy).exits(0);
    assert_eq!(reported(&outcome), [1, 2, 3].map(|line| format!("warning[import-ignored] {line}")));
    assert_eq!(outcome.json(), yaml("{version: 3, containers: [{name: a, image: i}]}"));
}

#[test]
fn a_legacy_spec_can_omit_its_service() {
    let spec = format!("{LEGACY}omitServiceFrontend: true");
    assert_eq!(assert_warns(import(&spec, ""), &[]).names(), ["Deployment web"]);
    assert!(upgrade(&spec).exits(0).stderr.contains("--service-type omit"));
}

#[test]
fn the_second_file_is_parsed_on_its_own_and_merged() {
    let import = |spec: &str, resources: &str| {
        let args = "import juju spec --resources more --app web --namespace prod --output json";
        Folder::with(&[("spec", spec), ("more", resources)]).run(args.split(' '))
    };
    let secrets = "kubernetesResources: {secrets: [{name: s}]}";
    assert_eq!(Objects::of(import(SPEC.trim_end(), &format!("---\n{secrets}"))), objects_with(secrets, ""));
    assert_refused(import(&format!("{SPEC}{secrets}"), secrets), &["error[import-conflict] more:1"]);
    assert_refused(import(SPEC, "kubernetesResources:\n  pods: {}"), &["error[import-format] more:2"]);
    assert_refused(import_with("---\nservice: {}", ""), &["error[import-format] 4"]);
    assert_refused(import_with("service: {}\nservice: {}", ""), &["error[repeated-key] 4"]);
}

#[test]
fn json_and_windows_text_give_the_same_objects() {
    let objects = objects_with("", "");
    assert_eq!(Objects::of(import(&yaml(SPEC).to_string(), "")), objects);
    assert_eq!(
        Objects::of(import(&format!("\u{feff}---\r\n{}---\r\n", SPEC.replace('\n', "\r\n")), "")),
        objects
    );
}

#[test]
fn findings_never_show_a_password_or_secret_data() {
    let in_container = [
        "imageDetails: {imagePath: other, password: @}",
        "imageDetails: {pasword: @}",
        "imageDetails: {token: @}",
        "imageDetails: {password:@}",
        "imageDetails: {password: @, PASSWORD: @}",
        "imageDetails: {password: [@]}",
        "imageDetail: {password: @}",
        "imageDetails: {password: @",
    ];
    let at_top = [
        "kubernetesResources: {secrets: [{name: s, data: {k: @}}]}",
        "kubernetesResources: {secrets: [{name: S, STRINGDATA: {k: @}}]}",
        "kubernetesResources: {secrets: [{name: s, values: {k: @}}]}",
        "kubernetesResources: {secrets: {s: {k: @}}}",
        "secrets: [{name: s, stringData: {k: @}}]",
        "version: 3\nsecrets: [{name: s, stringData: {k: @}}]",
    ];
    let plant = |text: &str| text.replace('@', "planted-marker");
    let outcomes = in_container.map(|text| import_container(&plant(text))).into_iter();
    for outcome in outcomes.chain(at_top.map(|text| import_with(&plant(text), ""))) {
        let stderr = outcome.exits(1).stderr;
        assert!(!stderr.contains("planted"), "{stderr}");
    }
}

#[test]
fn the_application_needs_valid_settings() {
    pipe(SPEC, ["import", "juju", "-"]).exits(2);
    import_with("", "--units=-1").exits(2);
    import_with("", "--deployment-type job").exits(2);
    let outcome = pipe(SPEC, ["import", "juju", "-", "--app", "My_App", "--namespace", "prod"]);
    assert_refused(outcome, &["error[import-value] --app:1"]);
}

#[test]
fn one_slip_is_one_error() {
    for (old, new) in [
        ("name", "nam"),
        ("containers", "container"),
        ("ports", "port"),
        ("main", "[]"),
        ("nginx", "''"),
        ("80", "-1"),
        ("80", "null"),
    ] {
        let outcome = import(&SPEC.replace(old, new), "").exits(1);
        assert_eq!(reported(&outcome).len(), 1, "{}", outcome.stderr);
    }
    let stderr =
        assert_refused(upgrade(&format!("{LEGACY}kubernetesResources: {{}}")), &["error[import-format] 2"]);
    assert!(stderr.contains("`version: 3`"), "{stderr}");
}

#[test]
fn a_key_that_yaml_changes_is_warned_of() {
    let objects = assert_warns(
        import_with("configMaps: {c: {N: a, 'Y': b, 1: c}}", ""),
        &["warning[import-surprise] 3"],
    );
    assert_eq!(objects.only("ConfigMap")["data"], yaml("{'false': a, 'Y': b, '1': c}"));
}
