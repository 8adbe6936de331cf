//! Composed objects on a real API server.

use serde_json::{Value, json};

use super::drift::drift;
use super::kandev_outputs::{MANAGED, TEMPLATE};
use super::{ask, kandev};
use crate::reference::kubectl;
use crate::support::Folder;

/// Much that the server fills in, rewrites or leaves out.
const DEFAULTED: &str = "
spec:
  automountServiceAccountToken: true
  serviceAccountName: default
  hostNetwork: true
  hostIPC: false
  securityContext: {}
  initContainers: [{name: setup, image: a, args: ['', a], securityContext: {privileged: false, capabilities: {}}}]
  containers:
    - name: kandev-agent
      image: dev
      ports: [{containerPort: 80}]
      resources: {limits: {cpu: 0.5, memory: 1024Mi}}
      env: [{name: A, value: ''}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
      readinessProbe: {httpGet: {port: 80}, periodSeconds: 0}
    - {name: indexer, image: a, volumeMounts: [{name: kandev-workspace, mountPath: /workspace, readOnly: false}]}
  volumes:
    - {name: bare}
    - {name: settings, configMap: {name: a}}
    - {name: host, hostPath: {path: /a}}
    - {name: sized, emptyDir: {sizeLimit: 0.5Gi}}
    - {name: token, projected: {sources: [{serviceAccountToken: {path: a}}]}}
    - {name: own, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
";

fn create(objects: &[Value]) -> Value {
    let arguments = ["create", "--dry-run=server", "--validate=strict", "--output=json"];
    let stdout = kubectl(&arguments, objects).exits(0).stdout;
    let items: Vec<Value> =
        serde_json::Deserializer::from_str(&stdout).into_iter().map(Result::unwrap).collect();
    json!({"apiVersion": "v1", "kind": "List", "items": items})
}

#[test]
#[ignore = "needs PODWRIGHT_REFERENCE_KUBECONFIG"]
fn the_server_accepts_what_each_profile_composes_and_its_defaults_are_no_drift() {
    let build = json!({
        "template": "spec: {containers: [{name: build, image: a}]}",
        "parameters": {"build_id": "b1", "repository": "https://git.example/a", "commit": "0a1b2c3"},
    });
    let notebook = json!({
        "template": "spec: {containers: [{name: notebook, image: a, resources: {limits: {memory: 1Gi}}}]}",
        "parameters": {"user": "Ada $(L)", "labels": {"team": "maps"}},
    });
    for (profile, answer) in [
        ("kandev", kandev(TEMPLATE, MANAGED)),
        (
            "kandev",
            kandev(
                TEMPLATE,
                "{workspace.mode: existing_claim, workspace.claim_name: a, auth_size_limit: 1024Ki}",
            ),
        ),
        ("kandev", kandev(DEFAULTED, "{task_owned: true, control_port: 9000}")),
        ("ci-runner", ask("ci-runner", build)),
        ("notebook", ask("notebook", notebook)),
    ] {
        let sent = json!({"apiVersion": "v1", "kind": "List", "items": answer.objects()});
        assert_eq!(drift(&["--profile", profile], &sent, &create(answer.objects())).0, [""; 0], "{sent}");
    }
}

#[test]
#[ignore = "needs PODWRIGHT_REFERENCE_KUBECONFIG"]
fn the_server_reads_back_the_values_that_were_composed() {
    let data = json!({"a": "on", "b": "0644", "c": "1e3", "d": " two\n\nlines \n\n", "e": "~", "y": "1_000", "g": "2026-01-01"});
    let folder = Folder::with(&[
        ("base.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: read-back}}"),
        ("data.json", &json!({"data": data}).to_string()),
    ]);
    let file =
        folder.write("composed.yaml", folder.run(["compose", "base.yaml", "data.json"]).exits(0).stdout);
    let arguments = ["create", "--dry-run=server", "--output=json", "--filename", file.to_str().unwrap()];
    assert_eq!(kubectl(&arguments, &[]).exits(0).json()["data"], data);
}
