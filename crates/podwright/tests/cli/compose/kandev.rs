//! What the built-in `kandev` profile refuses, and what it warns about.

use serde_json::{Value, json};

use super::{ask, ask_all, kandev, kandev_parameters, pod_template, with, yaml};
use crate::support::{Folder, pipe, repository};

const PLAIN: &str = "spec: {containers: [{name: kandev-agent, image: a}]}";
const GRANT: &str = "{name: kandev-workspace, mountPath: /workspace}";

/// The places in a template where a case can put its fields, as JSON pointers and as paths.
const METADATA: (&str, &str) = ("/template/metadata", "template.metadata");
const SPEC: (&str, &str) = ("/template/spec", "template.spec");
const MAIN: (&str, &str) = ("/template/spec/containers/0", "template.spec.containers[0]");
const COMPANION: (&str, &str) = ("/template/spec/containers/1", "template.spec.containers[1]");
const INIT: (&str, &str) = ("/template/spec/initContainers/0", "template.spec.initContainers[0]");

fn template_with(pointer: &str, fields: &str) -> Value {
    let mut template = pod_template(
        "{metadata: {}, spec: {
            containers: [{name: kandev-agent, image: a}, {name: indexer, image: b}],
            initContainers: [{name: setup, image: c}],
            volumes: [{name: tmp, emptyDir: {}}, {name: disk, persistentVolumeClaim: {claimName: disk}}]}}",
    );
    let place = template.pointer_mut(pointer).unwrap();
    *place = with(place.take(), fields);
    template
}

/// Each case is some fields to add at a place, and the paths from there of all findings of one severity.
#[track_caller]
fn assert_findings(severity: &str, (pointer, path): (&str, &str), parameters: &str, cases: &[(&str, &str)]) {
    let request = |fields| json!({"template": template_with(pointer, fields), "parameters": kandev_parameters(parameters)});
    let requests: Vec<_> = cases.iter().map(|(fields, _)| request(fields)).collect();
    for ((fields, expected), answer) in cases.iter().zip(ask_all("kandev", &requests)) {
        let expected: Vec<_> = expected.split_whitespace().map(|rest| format!("{path}.{rest}")).collect();
        let found = if severity == "error" {
            answer.errors()
        } else {
            answer.objects().first().map(|_| answer.warnings()).unwrap()
        };
        assert_eq!(found, expected, "{fields} at {path}: {:#}", answer.0["findings"]);
    }
}

#[track_caller]
fn assert_errors(place: (&str, &str), cases: &[(&str, &str)]) {
    assert_findings("error", place, "{}", cases);
}

fn mount(volume: &str, path: &str) -> String {
    format!("volumeMounts: [{{name: {volume}, mountPath: '{path}'}}]")
}

#[test]
fn a_template_is_one_strictly_read_pod_template_of_limited_size() {
    let head = "apiVersion: v1\nkind: PodTemplate\n";
    let good = format!("{head}template:\n  {PLAIN}\n");
    let padded = |bytes: usize| format!("{good}#{}", "x".repeat(bytes - good.len() - 1));
    let cases = [
        (padded(262_144), None),
        (padded(262_145), Some("invalid-template")),
        (" \n".to_owned(), Some("invalid-template")),
        (format!("{head}template: [\n"), Some("syntax")),
        (format!("{good}---\n{good}"), Some("invalid-template")),
        (format!("---\n{good}---\n"), None),
        (format!("{good}kind: PodTemplate\n"), Some("repeated-key")),
        (format!("{good}extra: 1\n"), Some("unknown-field")),
        (format!("{good}  status: {{}}\n"), Some("unknown-field")),
        (format!("{head}{PLAIN}\n"), Some("unknown-field")),
        (format!("{head}template: [a]\n"), Some("wrong-type")),
        (good.replace("v1", "v2"), Some("invalid-template")),
        (good.replace("apiVersion: v1\n", ""), Some("invalid-template")),
        (format!("apiVersion: v1\nkind: Pod\n{PLAIN}\n"), Some("invalid-template")),
        (PLAIN.to_owned(), Some("invalid-template")),
        ("[1]".to_owned(), Some("invalid-template")),
    ];
    let requests =
        cases.each_ref().map(|(text, _)| json!({"template": text, "parameters": kandev_parameters("{}")}));
    for ((text, rule), answer) in cases.iter().zip(ask_all("kandev", &requests)) {
        let errors = answer.0["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        let rules: Vec<_> = errors.map(|finding| finding["rule"].as_str().unwrap()).collect();
        assert!(rule.map_or(rules.is_empty(), |rule| rules.contains(&rule)), "{rules:?} for {text:.200}");
    }
}

#[test]
fn metadata_that_the_platform_or_the_server_owns_is_refused() {
    assert_errors(
        METADATA,
        &[
            ("name: a", "name"),
            ("generateName: a-", "generateName"),
            ("namespace: default", "namespace"),
            ("uid: a", "uid"),
            ("resourceVersion: '1'", "resourceVersion"),
            ("generation: 1", "generation"),
            ("creationTimestamp: '2026-01-01T00:00:00Z'", "creationTimestamp"),
            ("deletionTimestamp: '2026-01-01T00:00:00Z'", "deletionTimestamp"),
            ("ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a}]", "ownerReferences"),
            ("finalizers: [example.com/a]", "finalizers"),
            ("managedFields: [{manager: a}]", "managedFields"),
            ("{name: '', generation: 0, creationTimestamp: null, finalizers: []}", ""),
            ("labels: {app.kubernetes.io/name: kandev-agent}", r#"labels["app.kubernetes.io/name"]"#),
            ("labels: {app.kubernetes.io/component: ''}", r#"labels["app.kubernetes.io/component"]"#),
            ("labels: {app.kubernetes.io/instance: a}", r#"labels["app.kubernetes.io/instance"]"#),
            ("labels: {app.kubernetes.io/managed-by: a}", r#"labels["app.kubernetes.io/managed-by"]"#),
            (
                "labels: {kandev.ai/a: a, kandev.ai/task-id: a}",
                r#"labels["kandev.ai/a"] labels["kandev.ai/task-id"]"#,
            ),
            ("annotations: {kandev.ai/a: a}", r#"annotations["kandev.ai/a"]"#),
            (
                "{labels: {app.kubernetes.io/version: a, x.kandev.ai/a: a}, annotations: {app.kubernetes.io/name: a}}",
                "",
            ),
        ],
    );
}

#[test]
fn pod_fields_selectors_and_volumes_of_the_platform_are_refused() {
    assert_errors(
        SPEC,
        &[
            ("restartPolicy: Always", "restartPolicy"),
            ("nodeName: a", "nodeName"),
            ("os: {name: linux}", "os"),
            ("{restartPolicy: '', nodeName: '', nodeSelector: {disk: ssd}}", ""),
            ("nodeSelector: {kubernetes.io/os: linux}", r#"nodeSelector["kubernetes.io/os"]"#),
            ("nodeSelector: {kubernetes.io/arch: amd64}", r#"nodeSelector["kubernetes.io/arch"]"#),
            ("volumes: [{name: kandev-runtime, emptyDir: {}}]", "volumes[0].name"),
            ("volumes: [{name: a, emptyDir: {}}, {name: kandev-auth, emptyDir: {}}]", "volumes[1].name"),
            ("volumes: [{name: kandev-workspace, emptyDir: {}}]", "volumes[0].name"),
        ],
    );
}

#[test]
fn platform_keys_are_refused_in_every_part_of_node_affinity() {
    let required = "requiredDuringSchedulingIgnoredDuringExecution";
    let preferred = "preferredDuringSchedulingIgnoredDuringExecution";
    for (list, key) in [("matchExpressions", "kubernetes.io/arch"), ("matchFields", "kubernetes.io/os")] {
        let term = format!("{{{list}: [{{key: {key}, operator: In, values: [a]}}]}}");
        assert_errors(
            SPEC,
            &[
                (
                    &format!("affinity: {{nodeAffinity: {{{required}: {{nodeSelectorTerms: [{term}]}}}}}}"),
                    &format!("affinity.nodeAffinity.{required}.nodeSelectorTerms[0].{list}[0].key"),
                ),
                (
                    &format!(
                        "affinity: {{nodeAffinity: {{{preferred}: [{{weight: 1, preference: {term}}}]}}}}"
                    ),
                    &format!("affinity.nodeAffinity.{preferred}[0].preference.{list}[0].key"),
                ),
            ],
        );
    }
}

#[test]
fn every_container_keeps_off_reserved_variables_ports_volumes_and_paths() {
    for place in [MAIN, COMPANION, INIT] {
        assert_errors(
            place,
            &[
                ("env: [{name: KANDEV_MODE}]", "env[0].name"),
                ("env: [{name: A}, {name: AGENTCTL_PORT}]", "env[1].name"),
                ("env: [{name: kandev_mode}, {name: KANDEV}, {name: HOMEPAGE}]", ""),
                ("ports: [{name: kandev-agentctl, containerPort: 80}]", "ports[0].name"),
                ("ports: [{containerPort: 8765, protocol: UDP}]", "ports[0].containerPort"),
                (&mount("kandev-auth", "/a"), "volumeMounts[0].name"),
                (&mount("kandev-runtime", "/a"), "volumeMounts[0].name"),
                ("volumeDevices: [{name: kandev-workspace, devicePath: /dev/a}]", "volumeDevices[0].name"),
                ("volumeDevices: [{name: disk, devicePath: /opt/kandev/a}]", "volumeDevices[0]"),
                (&mount("tmp", "/opt/kandev"), "volumeMounts[0]"),
                (&mount("tmp", "//run/./kandev/"), "volumeMounts[0]"),
                (&mount("tmp", "/tmp/../workspace/x"), "volumeMounts[0]"),
                (&mount("tmp", "/workspace2"), ""),
                (&mount("tmp", "/var/run/kandev"), "volumeMounts[0]"),
                (&mount("tmp", "run/kandev"), "volumeMounts[0]"),
                (&mount("tmp", "data"), "volumeMounts[0]"),
            ],
        );
    }
}

#[test]
fn only_the_main_container_has_its_command_and_the_parents_of_its_mounts_reserved() {
    let above = ["/", "/opt", "/run", "/var/run"].map(|path| mount("tmp", path));
    let mut cases =
        vec![("command: [a]", "command"), ("args: [a]", "args"), ("workingDir: /workspace", "workingDir")];
    cases.extend(above.iter().map(|fields| (fields.as_str(), "volumeMounts[0]")));
    assert_errors(MAIN, &cases);
    assert_errors(COMPANION, &cases.iter().map(|&(fields, _)| (fields, "")).collect::<Vec<_>>());
    assert_errors(MAIN, &[("{command: [], args: null, workingDir: ''}", "")]);
}

#[test]
fn home_and_env_from_are_refused_in_sidecars_only_on_request() {
    let cases = [("env: [{name: HOME}]", "env[0].name"), ("envFrom: [{configMapRef: {name: a}}]", "envFrom")];
    assert_errors(MAIN, &cases);
    for place in [COMPANION, INIT] {
        assert_errors(place, &cases.map(|(fields, _)| (fields, "")));
        assert_findings("error", place, "strict_sidecars: true", &cases);
    }
}

#[test]
fn the_port_that_is_in_use_is_the_one_reserved() {
    let cases = [
        ("ports: [{containerPort: 9000}]", "ports[0].containerPort"),
        ("ports: [{containerPort: 8765}]", ""),
    ];
    assert_findings("error", COMPANION, "control_port: 9000", &cases);
}

#[test]
fn a_companion_alone_may_mount_the_workspace_and_only_on_the_grants_terms() {
    let grant =
        |more: &str| format!("volumeMounts: [{{name: kandev-workspace, mountPath: /workspace, {more}}}]");
    let beside = |path: &str| format!("volumeMounts: [{GRANT}, {{name: tmp, mountPath: {path}}}]");
    assert_errors(
        COMPANION,
        &[
            (&grant(""), ""),
            (&grant("readOnly: true"), ""),
            (&grant("readOnly: false"), ""),
            (&grant("subPath: src"), "volumeMounts[0].subPath"),
            (&grant("subPathExpr: src"), "volumeMounts[0].subPathExpr"),
            (&grant("mountPropagation: None"), "volumeMounts[0].mountPropagation"),
            (&grant("recursiveReadOnly: Disabled"), "volumeMounts[0].recursiveReadOnly"),
            (&mount("kandev-workspace", "/workspace/"), "volumeMounts[0].mountPath"),
            (&mount("kandev-workspace", "/src"), "volumeMounts[0].mountPath"),
            (&format!("volumeMounts: [{GRANT}, {GRANT}]"), "volumeMounts[1]"),
            (&beside("/"), "volumeMounts[1]"),
            (&beside("/workspace"), "volumeMounts[1]"),
            (&beside("/workspace/a"), "volumeMounts[1]"),
            (&beside("/run/kandev"), "volumeMounts[1]"),
            (&beside("/run"), ""),
        ],
    );
    for place in [MAIN, INIT] {
        assert_errors(place, &[(&grant(""), "volumeMounts[0]")]);
    }
    let ephemeral = format!("ephemeralContainers: [{{name: debug, image: a, {}}}]", grant(""));
    assert_errors(SPEC, &[(&ephemeral, "ephemeralContainers ephemeralContainers[0].volumeMounts[0]")]);
}

#[test]
fn no_other_volume_may_name_the_workspaces_claim() {
    let cases = [("nodeSelector: {}", "volumes[1].persistentVolumeClaim.claimName")];
    assert_findings("error", SPEC, "{workspace.mode: existing_claim, workspace.claim_name: disk}", &cases);
    let managed = "{workspace.mode: managed_pvc, workspace.size: 1Gi, managed_claim_name: disk}";
    assert_findings("error", SPEC, managed, &cases);
}

#[test]
fn what_the_server_would_refuse_is_found_first_at_the_users_path() {
    assert_errors(
        SPEC,
        &[
            ("containers: [{name: other, image: a}]", "containers"),
            ("containers: [{name: kandev-agent}]", "containers[0].image"),
            (
                "containers: [{name: kandev-agent, image: a}, {name: kandev-agent, image: a}]",
                "containers[1].name",
            ),
            ("initContainers: [{name: indexer, image: a}]", "containers[1].name"),
            ("initContainers: [{name: '', image: a}]", "initContainers[0].name"),
            ("initContainers: [{name: a}]", "initContainers[0].image"),
            ("volumes: [{name: a, emptyDir: {}}, {name: a, emptyDir: {}}]", "volumes[1].name"),
            ("volumes: text", "volumes"),
            (
                "ephemeralContainers: [{name: a, image: a, env: [{name: KANDEV_A}]}]",
                "ephemeralContainers ephemeralContainers[0].env[0].name",
            ),
            ("hostpid: true", "hostpid"),
        ],
    );
    assert_errors(
        MAIN,
        &[(&mount("nowhere", "/a"), "volumeMounts[0].name"), ("env: [{name: A, value: 1}]", "env[0].value")],
    );
}

#[test]
fn risky_settings_warn_unless_policy_makes_them_errors() {
    let in_pod = [
        ("automountServiceAccountToken: true", "automountServiceAccountToken"),
        ("hostNetwork: true", "hostNetwork"),
        ("hostPID: true", "hostPID"),
        ("hostIPC: true", "hostIPC"),
        ("shareProcessNamespace: true", "shareProcessNamespace"),
        ("securityContext: {runAsUser: 0}", "securityContext.runAsUser"),
        (
            "volumes: [{name: a, hostPath: {path: /a}}, {name: b, hostPath: {path: /b}}]",
            "volumes[0].hostPath volumes[1].hostPath",
        ),
        (
            "volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]",
            "volumes[0].projected.sources[0].serviceAccountToken",
        ),
        ("{hostPID: false, automountServiceAccountToken: false, securityContext: {runAsUser: 1}}", ""),
    ];
    let in_container = [
        ("securityContext: {privileged: true}", "securityContext.privileged"),
        ("securityContext: {allowPrivilegeEscalation: true}", "securityContext.allowPrivilegeEscalation"),
        ("securityContext: {capabilities: {add: [NET_ADMIN]}}", "securityContext.capabilities.add"),
        ("securityContext: {runAsUser: 0}", "securityContext.runAsUser"),
        ("securityContext: {seccompProfile: {type: Unconfined}}", "securityContext.seccompProfile.type"),
        ("securityContext: {appArmorProfile: {type: Unconfined}}", "securityContext.appArmorProfile.type"),
        ("ports: [{containerPort: 80, hostPort: 0}, {containerPort: 81, hostPort: 81}]", "ports[1].hostPort"),
    ];
    for (place, cases) in [(SPEC, &in_pod[..]), (MAIN, &in_container), (INIT, &in_container)] {
        assert_findings("warning", place, "{}", cases);
        assert_findings("error", place, "risky_settings: error", cases);
    }
}

#[test]
fn what_can_kill_a_pod_before_its_bootstrap_warns_unless_policy_reserves_it() {
    let in_pod = [
        ("activeDeadlineSeconds: 60", "activeDeadlineSeconds"),
        ("nodeSelector: {beta.kubernetes.io/arch: amd64}", r#"nodeSelector["beta.kubernetes.io/arch"]"#),
    ];
    let in_main = [
        ("livenessProbe: {tcpSocket: {port: 80}}", "livenessProbe"),
        ("startupProbe: {tcpSocket: {port: 80}}", "startupProbe"),
        ("lifecycle: {postStart: {exec: {command: [a]}}}", "lifecycle"),
        ("restartPolicy: Never", "restartPolicy"),
    ];
    for (place, cases) in [(SPEC, &in_pod[..]), (MAIN, &in_main)] {
        assert_findings("error", place, "bootstrap_hazards: error", cases);
    }
    assert_findings("warning", SPEC, "{}", &in_pod[..1]);
    assert_findings("warning", MAIN, "{}", &in_main[..3]);
    assert_findings("warning", COMPANION, "{}", &[(in_main[0].0, "")]);
}

#[test]
fn the_templates_outer_metadata_is_not_ignored_in_silence() {
    let outer = "metadata: {annotations: {a: b}, labels: {a: b}, name: mine, namespace: other}";
    let request =
        json!({"template": with(pod_template(PLAIN), outer), "parameters": kandev_parameters("{}")});
    let answer = ask("kandev", request);
    assert_eq!(answer.warnings(), ["metadata.annotations", "metadata.labels", "metadata.namespace"]);
    assert_eq!(answer.workload()["metadata"]["namespace"], "default");
}

#[test]
fn each_setting_is_held_to_its_rule() {
    let managed = |more: &str| format!("{{workspace.mode: managed_pvc, workspace.size: 1Gi, {more}}}");
    let cases = [
        ("namespace: A_b", "namespace"),
        ("namespace: ' '", "namespace"),
        ("platform: windows/amd64", "platform"),
        ("main_container: a.b", "main_container"),
        ("task_id: 'a b'", "task_id"),
        ("instance_id: ''", "instance_id"),
        ("control_port: 65536", "control_port"),
        ("command: []", "command"),
        ("working_dir: src", "working_dir"),
        ("workspace.mode: nfs", "workspace.mode"),
        ("workspace.size: 1Gi", "workspace.size"),
        ("workspace.mode: managed_pvc", "workspace.size"),
        ("{workspace.mode: managed_pvc, workspace.size: '0'}", "workspace.size"),
        ("workspace.mode: existing_claim", "workspace.claim_name"),
        (&managed("workspace.claim_name: a"), "workspace.claim_name"),
        (&managed("workspace.storage_class: A"), "workspace.storage_class"),
        (&managed("workspace.access_modes: [ReadOnlyMany]"), "workspace.access_modes"),
        (&managed("workspace.access_modes: [ReadWriteOnce, Other]"), "workspace.access_modes"),
    ];
    for (parameters, field) in cases {
        assert_eq!(kandev(PLAIN, parameters).errors(), [field], "{parameters}");
    }
    let lenient =
        "{namespace: ' team ', workspace_mode: managed_pvc, workspace.size: '', workspace_claim_name: ''}";
    assert_eq!(kandev(PLAIN, lenient).workload()["metadata"]["namespace"], "team");
}

#[test]
fn check_needs_no_parameters_and_marks_the_users_field_and_the_profiles_line() {
    let check = ["check", "--profile", "kandev", "--output", "json", "-"];
    let example =
        std::fs::read_to_string(repository().join("examples/compose/kandev-template.yaml")).unwrap();
    assert_eq!(pipe(&*example, check).exits(0).findings(), [""; 0]);

    let outcome = pipe(format!("{example}    restartPolicy: Always\n    hostname: A_b\n"), check).exits(1);
    let expected =
        ["error reserved template.spec.restartPolicy", "error invalid-name template.spec.hostname"];
    assert_eq!(outcome.findings(), expected);
    let finding = &outcome.json()["resources"][0]["findings"][0];
    assert_eq!((&finding["line"], &finding["column"]), (&json!(example.lines().count() + 1), &json!(5)));
    let profile = Folder::with(&[]).run(["compose", "--print-profile", "kandev"]).stdout;
    let line = finding["related"][0]["line"].as_u64().unwrap() as usize;
    assert_eq!(yaml(profile.lines().nth(line - 1).unwrap()), yaml("restartPolicy: Always"));
}
