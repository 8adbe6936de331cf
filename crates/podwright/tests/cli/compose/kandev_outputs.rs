//! What the built-in `kandev` profile makes.

use serde_json::{Value, json};

use super::{kandev, yaml};

pub(super) const TEMPLATE: &str = "
metadata: {labels: {team: maps}}
spec:
  hostPID: true
  containers:
    - {name: kandev-agent, image: dev}
    - {name: indexer, image: index, volumeMounts: [{name: kandev-workspace, mountPath: /workspace, readOnly: true}]}
";
pub(super) const MANAGED: &str = "{workspace.mode: managed_pvc, workspace.size: 10Gi}";

fn take_nonce(object: &mut Value) -> String {
    let nonce =
        object["metadata"]["annotations"]["kandev.ai/create-nonce"].take().as_str().unwrap().to_owned();
    assert!(nonce.len() == 64 && nonce.bytes().all(|byte| byte.is_ascii_hexdigit()), "{nonce}");
    nonce
}

#[test]
fn the_pod_is_the_template_with_the_platforms_parts_and_nothing_else() {
    let answer = kandev(TEMPLATE, "start_script: 'echo $(id -u) $$'");
    assert_eq!(answer.warnings(), ["template.spec.hostPID"]);
    let [mut pod] = <[Value; 1]>::try_from(answer.objects().to_vec()).unwrap();
    take_nonce(&mut pod);
    let expected = "
apiVersion: v1
kind: Pod
metadata:
  name: kandev-1a709f19ed88b416
  namespace: default
  annotations: {kandev.ai/create-nonce: null}
  labels:
    team: maps
    app.kubernetes.io/name: kandev-agent
    app.kubernetes.io/managed-by: kandev
    app.kubernetes.io/instance: inst-7
    app.kubernetes.io/component: agent-session
    kandev.ai/executor-id: e
    kandev.ai/profile-id: p
    kandev.ai/instance-id: inst-7
    kandev.ai/task-id: t
    kandev.ai/session-id: s
    kandev.ai/environment-id: v
spec:
  hostPID: true
  restartPolicy: Always
  os: {name: linux}
  automountServiceAccountToken: false
  nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: arm64}
  containers:
    - name: kandev-agent
      image: dev
      command: [sh, -c]
      args: ['echo $(id -u) $$']
      workingDir: /workspace
      ports: [{name: kandev-agentctl, containerPort: 8765, protocol: TCP}]
      volumeMounts:
        - {name: kandev-runtime, mountPath: /opt/kandev}
        - {name: kandev-auth, mountPath: /run/kandev}
        - {name: kandev-workspace, mountPath: /workspace}
    - {name: indexer, image: index, volumeMounts: [{name: kandev-workspace, mountPath: /workspace, readOnly: true}]}
  volumes:
    - {name: kandev-runtime, emptyDir: {}}
    - {name: kandev-auth, emptyDir: {medium: Memory}}
    - {name: kandev-workspace, emptyDir: {}}
";
    assert_eq!(pod, yaml(expected));
}

#[test]
fn the_platforms_items_follow_the_users_and_its_default_gives_way() {
    let template =
        "spec: {automountServiceAccountToken: true, volumes: [{name: z, emptyDir: {}}], containers:
        [{name: agent, image: a, ports: [{containerPort: 80}], volumeMounts: [{name: z, mountPath: /z}]}]}";
    let answer = kandev(template, "{main_container: agent, control_port: '9000', platform: linux/amd64}");
    let spec = &answer.workload()["spec"];
    let main = &spec["containers"][0];
    assert_eq!(spec["automountServiceAccountToken"], true);
    assert_eq!(spec["nodeSelector"]["kubernetes.io/arch"], "amd64");
    assert_eq!([&spec["volumes"][0]["name"], &main["volumeMounts"][0]["name"]], ["z", "z"]);
    assert_eq!([&main["ports"][0]["containerPort"], &main["ports"][1]["containerPort"]], [80, 9000]);
    assert!(main["args"][0].as_str().unwrap().ends_with("exec /opt/kandev/agentctl\n"));
}

#[test]
fn a_managed_claim_comes_first_with_the_same_labels_and_its_own_nonce() {
    let [mut claim, mut pod] = <[Value; 2]>::try_from(kandev(TEMPLATE, MANAGED).objects().to_vec()).unwrap();
    assert_ne!(take_nonce(&mut claim), take_nonce(&mut pod));
    let name = "kandev-1a709f19ed88b416-workspace";
    pod["metadata"]["labels"].as_object_mut().unwrap().remove("team");
    pod["metadata"]["name"] = json!(name);
    assert_eq!(claim["metadata"], pod["metadata"]);
    let spec =
        "{accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 10Gi}}}";
    assert_eq!(claim["spec"], yaml(spec));
    assert_eq!(
        pod["spec"]["volumes"][2],
        json!({"name": "kandev-workspace", "persistentVolumeClaim": {"claimName": name}})
    );

    let chosen = r#"{workspace.mode: managed_pvc, workspace_size: 1Gi, workspace_storage_class: fast,
        workspace_access_modes: '["ReadOnlyMany", "ReadWriteMany"]'}"#;
    let spec = kandev(TEMPLATE, chosen).objects()[0]["spec"].clone();
    assert_eq!(
        (&spec["storageClassName"], &spec["accessModes"]),
        (&json!("fast"), &json!(["ReadOnlyMany", "ReadWriteMany"]))
    );
}

#[test]
fn an_existing_claim_is_named_and_not_made() {
    let answer = kandev(TEMPLATE, "{workspace.mode: existing_claim, workspace.claim_name: mine}");
    assert_eq!(answer.objects().len(), 1);
    let volume = yaml("{name: kandev-workspace, persistentVolumeClaim: {claimName: mine}}");
    assert_eq!(answer.workload()["spec"]["volumes"][2], volume);
}

#[test]
fn task_owned_pods_and_size_limits_are_parameters() {
    let parameters =
        "{task_owned: true, runtime_size_limit: 1Gi, auth_size_limit: 1Mi, workspace.size_limit: 2Gi}";
    let answer = kandev(TEMPLATE, parameters);
    let labels = &answer.workload()["metadata"]["labels"];
    assert_eq!(labels["app.kubernetes.io/component"], "task-environment");
    assert_eq!(labels["kandev.ai/ownership-version"], "task-v1");
    let limits = [0, 1, 2].map(|index| &answer.workload()["spec"]["volumes"][index]["emptyDir"]["sizeLimit"]);
    assert_eq!(limits, ["1Gi", "1Mi", "2Gi"]);
}
