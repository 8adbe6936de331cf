//! `podwright drift`.

use serde_json::{Value, json};

use super::kandev_outputs::{MANAGED, TEMPLATE};
use super::{ask, fields_of, kandev, yaml};
use crate::support::Folder;

const MAIN: &str = "/spec/containers/0";

/// The errors and the warnings.
pub(super) fn drift(options: &[&str], sent: &Value, admitted: &Value) -> (Vec<String>, Vec<String>) {
    let folder = Folder::with(&[("sent.json", &sent.to_string()), ("admitted.json", &admitted.to_string())]);
    let outcome = folder.run(["drift", "--output=json", "sent.json", "admitted.json"].iter().chain(options));
    let findings = outcome.json()["findings"].clone();
    let errors = fields_of(&findings, "error");
    outcome.exits(i32::from(!errors.is_empty()));
    (errors, fields_of(&findings, "warning"))
}

/// `sent` with a uid and the YAML `value` at `pointer`. A last step of `-` appends, and `null` removes.
fn admit(sent: &Value, pointer: &str, value: &str) -> Value {
    let mut admitted = sent.clone();
    admitted["metadata"]["uid"] = json!("4b1f");
    let value = yaml(&format!("value: {value}"))["value"].take();
    let (parent, step) = pointer.rsplit_once('/').unwrap();
    match (admitted.pointer_mut(parent).unwrap(), step.replace("~1", "/")) {
        (Value::Array(items), step) if step == "-" => items.push(value),
        (Value::Array(items), step) if value.is_null() => drop(items.remove(step.parse().unwrap())),
        (Value::Array(items), step) => items[step.parse::<usize>().unwrap()] = value,
        (Value::Object(map), step) if value.is_null() => drop(map.remove(&step)),
        (map, step) => map[step] = value,
    }
    admitted
}

#[track_caller]
fn assert_drift(sent: &Value, cases: &[(&str, &str, &str)]) {
    for (pointer, value, expected) in cases {
        let (errors, _) = drift(&["--profile=kandev"], sent, &admit(sent, pointer, value));
        assert_eq!(errors.join(" "), *expected, "{value} at {pointer}");
    }
}

fn sent_pod() -> Value {
    kandev(TEMPLATE, MANAGED).workload().clone()
}

#[test]
fn identity_and_reserved_keys_hold_for_the_pod_and_its_claim() {
    for sent in kandev(TEMPLATE, MANAGED).objects() {
        let is_claim = sent["kind"] != "Pod";
        assert_drift(
            sent,
            &[
                ("/metadata/uid", "null", "metadata.uid"),
                ("/metadata/name", "other", "metadata.name"),
                ("/metadata/namespace", "other", "metadata.namespace"),
                ("/metadata/ownerReferences", "[{name: a}]", "metadata.ownerReferences"),
                ("/metadata/finalizers", "[example.com/a]", "metadata.finalizers[0]"),
                (
                    "/metadata/finalizers",
                    "[kubernetes.io/pvc-protection]",
                    if is_claim { "" } else { "metadata.finalizers[0]" },
                ),
                ("/metadata/labels/other", "a", ""),
                ("/metadata/annotations/other", "a", ""),
                ("/metadata/labels/kandev.ai~1new", "''", r#"metadata.labels["kandev.ai/new"]"#),
                ("/metadata/labels/kandev.ai~1task-id", "null", r#"metadata.labels["kandev.ai/task-id"]"#),
                (
                    "/metadata/labels/app.kubernetes.io~1name",
                    "a",
                    r#"metadata.labels["app.kubernetes.io/name"]"#,
                ),
                (
                    "/metadata/annotations/kandev.ai~1create-nonce",
                    "a",
                    r#"metadata.annotations["kandev.ai/create-nonce"]"#,
                ),
            ],
        );
    }
    let sent = sent_pod();
    let admitted = admit(&sent, "/metadata/finalizers", "[example.com/a]");
    assert_eq!(
        drift(&["--profile=kandev", "--set=allowed_finalizers=example.com/*"], &sent, &admitted).0,
        [""; 0]
    );
}

#[test]
fn pod_fields_and_volumes_hold() {
    let claim = "{name: second, persistentVolumeClaim: {claimName: kandev-1a709f19ed88b416-workspace}}";
    assert_drift(
        &sent_pod(),
        &[
            ("/spec/restartPolicy", "Never", "spec.restartPolicy"),
            ("/spec/nodeName", "a", "spec.nodeName"),
            ("/spec/os/name", "windows", "spec.os"),
            ("/spec/automountServiceAccountToken", "true", "spec.automountServiceAccountToken"),
            ("/spec/automountServiceAccountToken", "null", "spec.automountServiceAccountToken"),
            ("/spec/nodeSelector/kubernetes.io~1arch", "amd64", r#"spec.nodeSelector["kubernetes.io/arch"]"#),
            ("/spec/nodeSelector/kubernetes.io~1os", "null", r#"spec.nodeSelector["kubernetes.io/os"]"#),
            ("/spec/nodeSelector/zone", "a", ""),
            ("/spec/volumes/-", "{name: extra, emptyDir: {}}", ""),
            ("/spec/volumes/-", "{name: kandev-auth, emptyDir: {}}", "spec.volumes[3].name"),
            ("/spec/volumes/-", claim, "spec.volumes[3].persistentVolumeClaim.claimName"),
            ("/spec/volumes/0", "null", "spec.volumes"),
            ("/spec/volumes/0/emptyDir/sizeLimit", "1Mi", "spec.volumes[0].emptyDir.sizeLimit"),
            ("/spec/volumes/1/emptyDir/medium", "null", "spec.volumes[1].emptyDir.medium"),
            (
                "/spec/volumes/2/persistentVolumeClaim/claimName",
                "a",
                "spec.volumes[2].persistentVolumeClaim.claimName",
            ),
        ],
    );
}

#[test]
fn added_affinity_on_a_platform_key_must_admit_the_chosen_value() {
    let sent = sent_pod();
    for (list, test, passes) in [
        ("matchExpressions", "In, values: [amd64, arm64]", true),
        ("matchExpressions", "NotIn, values: [amd64]", true),
        ("matchExpressions", "Exists", true),
        ("matchExpressions", "In, values: [amd64]", false),
        ("matchExpressions", "NotIn, values: [arm64]", false),
        ("matchExpressions", "DoesNotExist", false),
        ("matchFields", "In, values: [arm64]", false),
    ] {
        let required = "requiredDuringSchedulingIgnoredDuringExecution";
        let term = format!("{{{list}: [{{key: kubernetes.io/arch, operator: {test}}}]}}");
        let affinity = format!("{{nodeAffinity: {{{required}: {{nodeSelectorTerms: [{term}]}}}}}}");
        let key = format!("spec.affinity.nodeAffinity.{required}.nodeSelectorTerms[0].{list}[0].key");
        assert_drift(&sent, &[("/spec/affinity", &affinity, if passes { "" } else { &key })]);
    }
}

#[test]
fn the_main_container_holds_whatever_its_name_and_port() {
    let template = TEMPLATE.replace("kandev-agent", "agent");
    let sent = kandev(&template, "{main_container: agent, control_port: 9000}").workload().clone();
    let cases = [
        ("/command", "[bash]", "command"),
        ("/args/0", "a", "args"),
        ("/workingDir", "/a", "workingDir"),
        ("/ports/0/protocol", "UDP", "ports[0].protocol"),
        ("/ports/0", "null", "ports"),
        ("/ports/0/hostPort", "9000", "ports[0].hostPort"),
        ("/ports/-", "{containerPort: 9000, protocol: UDP}", "ports[1].containerPort"),
        ("/volumeMounts/1/readOnly", "true", "volumeMounts[1].readOnly"),
        ("/volumeMounts/2", "null", "volumeMounts"),
        ("/volumeMounts/-", "{name: kandev-auth, mountPath: /run/kandev}", "volumeMounts[3]"),
        ("/volumeMounts/-", "{name: other, mountPath: /opt}", "volumeMounts[3]"),
        ("/env", "[{name: HOME, value: /a}]", "env[0].name"),
        ("/envFrom", "[{secretRef: {name: a}}]", "envFrom"),
    ];
    for (pointer, value, field) in cases {
        assert_drift(&sent, &[(&format!("{MAIN}{pointer}"), value, &format!("spec.containers[0].{field}"))]);
    }
    assert_drift(
        &sent,
        &[(MAIN, "null", "spec.containers"), ("/spec/containers/0/ports/-", "{containerPort: 8765}", "")],
    );

    let mut reordered = admit(&sent, "/status", "{phase: Pending}");
    reordered["spec"]["containers"].as_array_mut().unwrap().reverse();
    assert_eq!(drift(&["--profile=kandev"], &sent, &reordered).0, [""; 0]);
}

#[test]
fn grants_hold_and_injected_sidecars_keep_to_the_rules() {
    let sidecar = |fields: &str| format!("{{name: proxy, image: proxy, {fields}}}");
    let grant = "volumeMounts: [{name: kandev-workspace, mountPath: /workspace}]";
    assert_drift(
        &sent_pod(),
        &[
            (
                "/spec/containers/1/volumeMounts/0/readOnly",
                "false",
                "spec.containers[1].volumeMounts[0].readOnly",
            ),
            (
                "/spec/containers/1/volumeMounts/0/readOnly",
                "null",
                "spec.containers[1].volumeMounts[0].readOnly",
            ),
            ("/spec/containers/1/volumeMounts/0", "null", "spec.containers[1].volumeMounts"),
            (
                "/spec/containers/1/volumeMounts/-",
                "{name: a, mountPath: /}",
                "spec.containers[1].volumeMounts[1]",
            ),
            ("/spec/containers/-", "{name: indexer, image: a}", "spec.containers[2].name"),
            ("/spec/containers/-", &sidecar("env: [{name: HOME}], envFrom: [{secretRef: {name: a}}]"), ""),
            ("/spec/containers/-", &sidecar(grant), "spec.containers[2].volumeMounts[0]"),
            ("/spec/containers/-", &sidecar("env: [{name: KANDEV_A}]"), "spec.containers[2].env[0].name"),
            (
                "/spec/initContainers",
                &format!("[{}]", sidecar("ports: [{containerPort: 8765}]")),
                "spec.initContainers[0].ports[0].containerPort",
            ),
        ],
    );
}

#[test]
fn swapped_images_accounts_and_new_privileges_are_drift_and_hardening_is_not() {
    let sent = sent_pod();
    let security = "/spec/containers/1/securityContext";
    assert_drift(
        &sent,
        &[
            ("/spec/containers/1/image", "other", "spec.containers[1].image"),
            ("/spec/serviceAccountName", "admin", "spec.serviceAccountName"),
            ("/spec/serviceAccountName", "default", ""),
            ("/spec/hostNetwork", "true", "spec.hostNetwork"),
            ("/spec/volumes/-", "{name: a, hostPath: {path: /}}", "spec.volumes[3].hostPath"),
            (security, "{privileged: true}", "spec.containers[1].securityContext.privileged"),
            (
                security,
                "{capabilities: {add: [SYS_ADMIN]}}",
                "spec.containers[1].securityContext.capabilities.add",
            ),
            (security, "{runAsUser: 1000, capabilities: {drop: [ALL]}, allowPrivilegeEscalation: false}", ""),
            ("/spec/containers/1/resources", "{limits: {cpu: 1}}", ""),
            (
                "/spec/containers/-",
                "{name: a, securityContext: {privileged: true}}",
                "spec.containers[2].securityContext.privileged",
            ),
        ],
    );
    let admitted = admit(&sent, "/spec/containers/-", "{name: a, securityContext: {runAsUser: 0}}");
    let (errors, mut warnings) = drift(&["--profile=kandev"], &sent, &admitted);
    warnings.sort();
    assert_eq!(
        (errors.len(), warnings.join(" ")),
        (0, "spec.containers[2].securityContext.runAsUser spec.hostPID".into())
    );
}

#[test]
fn the_service_accounts_token_is_the_servers_own_addition_unless_it_was_declined() {
    for (automount, errors) in [(true, 0), (false, 1)] {
        let spec = format!(
            "spec: {{automountServiceAccountToken: {automount}, containers: [{{name: kandev-agent, image: a}}]}}"
        );
        let sent = kandev(&spec, "{}").workload().clone();
        let token =
            "{name: kube-api-access-x7k2p, projected: {sources: [{serviceAccountToken: {path: token}}]}}";
        let admitted = admit(&sent, "/spec/volumes/-", token);
        assert_eq!(
            drift(&["--profile=kandev", "--set=risky_settings=error"], &sent, &admitted).0.len(),
            errors
        );
    }
}

#[test]
fn what_the_default_admission_plugins_add_is_no_drift() {
    let template = "spec: {automountServiceAccountToken: true, containers: [{name: kandev-agent, image: a}]}";
    let sent = kandev(template, "{}").workload().clone();
    let additions = [
        (
            "/spec/volumes/-",
            "{name: kube-api-access-b2c4d, projected: {defaultMode: 420, sources: [
                {serviceAccountToken: {expirationSeconds: 3607, path: token}}, {configMap: {name: kube-root-ca.crt}}]}}",
        ),
        (
            "/spec/containers/0/volumeMounts/-",
            "{name: kube-api-access-b2c4d, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}",
        ),
        ("/spec/containers/0/resources", "{limits: {cpu: 500m}, requests: {cpu: 500m}}"),
        ("/spec/tolerations", "[{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute}]"),
        ("/spec/priorityClassName", "usual"),
        ("/spec/serviceAccountName", "default"),
    ];
    let admitted = additions.iter().fold(sent.clone(), |pod, (pointer, value)| admit(&pod, pointer, value));
    assert_eq!(drift(&["--profile=kandev", "--set=risky_settings=error"], &sent, &admitted).0, [""; 0]);
}

#[test]
fn the_users_own_restraints_may_be_tightened_but_not_loosened() {
    let template = "spec: {volumes: [{name: a, emptyDir: {}}], containers: [{name: kandev-agent, image: a,
        securityContext: {runAsUser: 7, capabilities: {drop: [NET_RAW]}}, volumeMounts: [{name: a, mountPath: /a, readOnly: true}]}]}";
    assert_drift(
        kandev(template, "{}").workload(),
        &[
            ("/spec/containers/0/securityContext/capabilities/drop/-", "MKNOD", ""),
            (
                "/spec/containers/0/securityContext/capabilities/drop/0",
                "MKNOD",
                "spec.containers[0].securityContext.capabilities.drop[0]",
            ),
            (
                "/spec/containers/0/securityContext/runAsUser",
                "null",
                "spec.containers[0].securityContext.runAsUser",
            ),
            (
                "/spec/containers/0/volumeMounts/0/readOnly",
                "null",
                "spec.containers[0].volumeMounts[0].readOnly",
            ),
        ],
    );
}

#[test]
fn a_claim_is_compared_by_meaning() {
    let parameters = "{workspace.mode: managed_pvc, workspace.size: 1Gi, workspace.access_modes: [ReadWriteOnce, ReadWriteMany]}";
    let mut sent = kandev(TEMPLATE, parameters).objects()[0].clone();
    assert_drift(
        &sent,
        &[
            ("/spec/accessModes", "[ReadWriteMany, ReadWriteOnce]", ""),
            ("/spec/accessModes", "[ReadWriteMany]", "spec.accessModes"),
            ("/spec/resources/requests/storage", "1024Mi", ""),
            ("/spec/resources/requests/storage", "1G", "spec.resources.requests.storage"),
            ("/spec/resources/limits", "{storage: 1Gi}", "spec.resources.limits"),
            ("/spec/volumeMode", "Block", "spec.volumeMode"),
            ("/spec/volumeAttributesClassName", "a", "spec.volumeAttributesClassName"),
            ("/spec/selector", "{matchLabels: {a: b}}", "spec.selector"),
            ("/spec/dataSource", "{kind: PersistentVolumeClaim, name: a}", "spec.dataSource"),
            ("/spec/dataSourceRef", "{kind: PersistentVolumeClaim, name: a}", "spec.dataSourceRef"),
            ("/spec/storageClassName", "standard", ""),
        ],
    );
    sent["spec"]["storageClassName"] = json!("fast");
    assert_drift(&sent, &[("/spec/storageClassName", "standard", "spec.storageClassName")]);
}

#[test]
fn an_object_that_was_sent_must_be_among_those_admitted() {
    let answer = kandev(TEMPLATE, MANAGED);
    let sent = json!({"apiVersion": "v1", "kind": "List", "items": answer.objects()});
    assert_eq!(drift(&["--profile=kandev"], &sent, &admit(answer.workload(), "/status", "{}")).0.len(), 1);
}

#[test]
fn the_values_of_variables_and_secrets_are_never_shown() {
    let template = "spec: {containers: [{name: notebook, image: a, resources: {limits: {memory: 1Gi}}}]}";
    let deployment =
        ask("notebook", json!({"template": template, "parameters": {"user": "MARKER-1"}})).workload().clone();
    let secret = yaml("{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: MARKER-1}}");
    for (sent, pointer) in [(deployment, "/spec/template/spec/containers/0/env/0/value"), (secret, "/data/a")]
    {
        let admitted = admit(&sent, pointer, "MARKER-2");
        let folder = Folder::with(&[("sent", &format!("{sent:#}")), ("admitted", &format!("{admitted:#}"))]);
        let stderr = folder.run(["drift", "--profile=notebook", "sent", "admitted"]).exits(1).stderr;
        assert!(stderr.contains("the cluster changed") && !stderr.contains("MARKER"), "{stderr}");
    }
}
