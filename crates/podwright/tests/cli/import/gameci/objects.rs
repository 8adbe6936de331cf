//! The objects of a run.

use serde_json::json;

use super::{BUILD, import, import_with, objects_with};
use crate::import::{Objects, assert_refused, assert_warns, container, pod, text};
use crate::support::{pipe, podwright};

#[test]
fn a_build_is_a_claim_a_secret_and_a_job() {
    let objects = objects_with("runNumber: 41\ntargetPlatform: StandaloneLinux64\ncontainerNamespace: ci");
    let job = objects.only("Job");
    let guid = text(&job["metadata"]["labels"]["buildGuid"]);
    assert_eq!(guid.strip_prefix("41-linux64-").map(str::len), Some(4));
    let names =
        ["PersistentVolumeClaim unity-builder-pvc", "Secret build-credentials", "Job unity-builder-job"];
    assert_eq!(objects.names(), names.map(|name| format!("{name}-{guid}")));
    assert_eq!(
        objects.only("PersistentVolumeClaim")["spec"],
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "5Gi"}}})
    );

    let mut spec = job["spec"].clone();
    let main = spec["template"]["spec"]["containers"][0].as_object_mut().unwrap();
    main.retain(|key, _| key != "args" && key != "env");
    let main = json!({
        "name": "main", "image": "gcc:15", "imagePullPolicy": "Always", "workingDir": "/data/",
        "command": ["/bin/sh"], "volumeMounts": [{"name": "build-mount", "mountPath": "/data"}],
        "resources": {"requests": {"cpu": "1", "memory": "3Gi", "ephemeral-storage": "2Gi"}},
    });
    let claim = json!({"claimName": format!("unity-builder-pvc-{guid}")});
    let template = json!({
        "metadata": {"labels": {"app": "unity-builder", "buildGuid": guid}},
        "spec": {
            "restartPolicy": "Never", "terminationGracePeriodSeconds": 90, "automountServiceAccountToken": false,
            "volumes": [{"name": "build-mount", "persistentVolumeClaim": claim}], "containers": [main],
        },
    });
    assert_eq!(spec, json!({"backoffLimit": 0, "ttlSecondsAfterFinished": 9999, "template": template}));
}

#[test]
fn only_a_seed_makes_names_repeat() {
    let import = |seed: &[&str]| pipe(BUILD, [&["import", "gameci", "-"], seed].concat()).exits(0).stdout;
    assert_eq!(import(&["--seed", "7"]), import(&["--seed", "7"]));
    assert_ne!(import(&["--seed", "7"]), import(&["--seed", "8"]));
    assert_ne!(import(&[]), import(&[]));
}

#[test]
fn sizes_are_read_whole_and_in_binary_units() {
    for (cpu, memory, expected) in [
        ("1536", "6144", ["1500m", "6Gi"]),
        ("'1000'", "750", ["977m", "750Mi"]),
        ("500m", "4Gi", ["500m", "4Gi"]),
        ("2048.0", "4G", ["2", "4G"]),
        ("''", "100.5", ["1", "102912Ki"]),
    ] {
        let objects =
            assert_warns(import_with(&format!("containerCpu: {cpu}\ncontainerMemory: {memory}")), &[]);
        let requests = &container(objects.only("Job"))["resources"]["requests"];
        assert_eq!([&requests["cpu"], &requests["memory"]], expected);
    }
    let tiny = assert_warns(import_with("containerCpu: 2"), &["warning[import-surprise] 3"]);
    assert_eq!(container(tiny.only("Job"))["resources"]["requests"]["cpu"], "2m");
    for junk in ["lots", "0", "-1", "4GB", "4 Gi", "1e30", "12abc", "true"] {
        let inputs = format!("containerCpu: {junk}\ncontainerMemory: {junk}");
        assert_refused(import_with(&inputs), &["error[import-value] 3", "error[import-value] 4"]);
    }
}

#[test]
fn limits_and_a_deadline_are_offered() {
    let objects =
        objects_with("containerCpuLimit: 512\ncontainerMemoryLimit: 8Gi\nactiveDeadlineSeconds: 600");
    let resources = &container(objects.only("Job"))["resources"];
    assert_eq!(resources["limits"], json!({"cpu": "500m", "memory": "8Gi"}));
    assert_eq!(resources["requests"]["cpu"], "500m");
    assert_eq!(objects.only("Job")["spec"]["activeDeadlineSeconds"], 600);
}

#[test]
fn a_named_claim_is_mounted_and_not_made() {
    let objects = objects_with("kubeVolume: cache");
    assert!(objects.all("PersistentVolumeClaim").is_empty());
    assert_eq!(pod(objects.only("Job"))["volumes"][0]["persistentVolumeClaim"]["claimName"], "cache");
    assert_warns(import_with("kubeVolume: cache\nkubeVolumeSize: 9Gi"), &["warning[import-ignored] 4"]);
}

#[test]
fn a_retained_claim_has_the_same_name_in_a_later_run() {
    let claim = |run: u32| {
        let inputs =
            format!("runNumber: {run}\nmaxRetainedWorkspaces: 2\nkubeStorageClass: ssd\nkubeVolumeSize: 9Gi");
        objects_with(&inputs).only("PersistentVolumeClaim").clone()
    };
    assert_eq!(claim(1)["metadata"]["name"], claim(3)["metadata"]["name"]);
    assert_ne!(claim(1)["metadata"]["name"], claim(2)["metadata"]["name"]);
    assert_eq!(claim(1)["metadata"]["annotations"], json!({"podwright.dev/retain": "true"}));
    assert_eq!(claim(1)["spec"]["storageClassName"], "ssd");
    assert_eq!(claim(1)["spec"]["resources"]["requests"]["storage"], "9Gi");
}

#[test]
fn an_account_has_no_token_and_no_role_unless_asked() {
    let plain = objects_with("serviceAccount: true");
    assert_eq!(
        pod(plain.only("Job"))["serviceAccountName"],
        plain.only("ServiceAccount")["metadata"]["name"]
    );
    assert_eq!(plain.only("ServiceAccount")["automountServiceAccountToken"], false);
    assert!(plain.all("Role").is_empty());

    let rules = json!([{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]);
    let granted = objects_with(&format!("serviceAccountRules: {rules}"));
    assert_eq!(granted.only("Role")["rules"], rules);
    assert_eq!(pod(granted.only("Job"))["automountServiceAccountToken"], true);
    assert_eq!(
        granted.only("RoleBinding")["subjects"][0]["name"],
        pod(granted.only("Job"))["serviceAccountName"]
    );
    for object in &granted.0 {
        assert_eq!(
            object["metadata"]["labels"],
            granted.only("Job")["spec"]["template"]["metadata"]["labels"]
        );
    }
}

#[test]
fn the_host_path_and_the_toleration_are_options() {
    let ambient =
        super::import_in(&crate::support::Folder::with(&[]), BUILD, &[("ORCHESTRATOR_MINIKUBE", "1")]);
    assert_eq!(Objects::of(ambient), objects_with(""));
    let objects =
        objects_with("hostPath: /srv\ntolerateDiskPressure: true\nmountDir: /m\nworkingDir: /m/src");
    let job = objects.only("Job");
    assert_eq!(pod(job)["volumes"][0]["hostPath"], json!({"path": "/srv", "type": "Directory"}));
    assert_eq!(pod(job)["tolerations"][0]["key"], "node.kubernetes.io/disk-pressure");
    assert_eq!(
        [&container(job)["volumeMounts"][0]["mountPath"], &container(job)["workingDir"]],
        ["/m", "/m/src"]
    );
    assert!(objects.all("PersistentVolumeClaim").is_empty());
}

#[test]
fn every_problem_is_reported_once_at_the_users_line() {
    let inputs = "containerNamespace: Not_Valid
containerCPU: 2
containerMemory: much
imagePullPolicy: Sometimes
postBuildSteps:
  - commands: ls
    allowFailure: perhaps";
    let findings = [
        "error[invalid-name] 3",
        "error[import-format] 4",
        "error[import-value] 5",
        "error[unsupported-value] 6",
        "error[import-value] 9",
    ];
    assert!(assert_refused(import_with(inputs), &findings).contains("did you mean `containerCpu`?"));
    assert_refused(import("runNumber: 1"), &["error[import-format] 1", "error[import-format] 1"]);
    assert_refused(import("[image, script]"), &["error[import-format] 1"]);
    podwright(["import", "gameci", "no-such-file.yaml"]).exits(2);
}
