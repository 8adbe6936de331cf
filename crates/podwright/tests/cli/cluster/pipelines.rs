//! What the other commands make, on a real cluster.

use serde_json::{Value, json};

use super::proxy::{Fate, Proxy};
use super::space::{Space, eventually};
use super::{IMAGE, assert_says, container, job, with};
use crate::support::pipe;

const NONCE: &str = "kandev.ai/create-nonce";

fn import_gameci(space: &Space, build: Value) -> String {
    let settings = [
        ("image", IMAGE),
        ("imagePullPolicy", "Never"),
        ("containerCpu", "50m"),
        ("containerMemory", "32Mi"),
        ("containerNamespace", &space.name),
        ("kubeStorageClass", &space.name),
    ];
    let build = settings.into_iter().fold(build, |build, (key, value)| with(build, key, value));
    pipe(build.to_string(), ["import", "gameci", "-", "--named-variables-only"]).exits(0).stdout
}

/// A Kandev pod and its claim, as a JSON list.
fn compose_kandev(space: &Space) -> String {
    let arch = space.kubectl(&["get", "nodes", "-o", "jsonpath={.items[0].status.nodeInfo.architecture}"]);
    let ids =
        ["instance", "executor", "profile", "task", "session", "environment"].map(|id| format!("{id}_id=x"));
    let settings = [
        format!("namespace={}", space.name),
        format!("platform=linux/{arch}"),
        format!("workspace.storage_class={}", space.name),
    ];
    let fixed = ["pod_name=agent", "workspace.mode=managed_pvc", "workspace.size=1Gi"].map(String::from);
    let sets = ids.iter().chain(&settings).chain(&fixed).flat_map(|setting| ["--set", setting]);
    let spec =
        json!({"terminationGracePeriodSeconds": 1, "containers": [{"name": "kandev-agent", "image": IMAGE}]});
    let template = json!({"apiVersion": "v1", "kind": "PodTemplate", "template": {"spec": spec}});
    pipe(template.to_string(), ["compose", "-", "--profile", "kandev", "-o", "json"].into_iter().chain(sets))
        .exits(0)
        .stdout
}

#[test]
#[ignore = "needs a cluster"]
fn two_gameci_steps_share_a_volume_and_a_secret() {
    let mut space = Space::new();
    space.add_volume();
    let secrets = json!([{"name": "TOKEN", "value": "PLANTED-MARKER"}]);
    let check = r#"[ "$(cat /data/handed)" = "built with $TOKEN" ] && cat /data/handed && exit 3"#;
    let build = json!({
        "script": r#"echo "built with $TOKEN" >/data/handed"#, "secrets": secrets,
        "postBuildSteps": [{"name": "upload", "image": IMAGE, "commands": check}],
    });
    let run = space.spawn(&import_gameci(&space, build), &["run", "-"]).finish().exits(3);
    assert_says(&run.stdout, &["built with ***\n"]);
    assert!(!run.stdout.contains("PLANTED") && !run.stderr.contains("PLANTED"));
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_gameci_build_that_is_stopped_runs_its_after_hooks() {
    let mut space = Space::new();
    space.add_volume();
    let build = json!({"script": "echo building; sleep 600", "commandHooks": [{"hook": "after", "commands": "echo licence released"}]});
    let mut run = space.spawn(&import_gameci(&space, build), &["run", "-"]);
    run.wait_for("building\n");
    space.kubectl(&["delete", "pods", "--all", "--wait=false"]);
    let run = run.finish().exits(143);
    assert_says(&run.stdout, &["licence released\n"]);
    assert_says(&run.stderr, &["the pod was deleted"]);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_kandev_pod_is_launched_with_fresh_nonces() {
    let mut space = Space::new();
    space.add_volume();
    let composed = compose_kandev(&space);
    let run = space.spawn(&composed, &["run", "-", "--profile", "kandev", "--detach"]).finish().exits(0);
    assert!(run.stdout == "pod/agent\n" && !run.stderr.contains("warning"), "{run:?}");

    let (pod, claim) = (space.get("pod/agent"), space.get("pvc/agent-workspace"));
    assert_eq!(pod["status"]["phase"], "Running");
    assert_eq!(claim["metadata"]["ownerReferences"], Value::Null);
    let nonces = [&pod, &claim].map(|object| object["metadata"]["annotations"][NONCE].as_str().unwrap());
    assert!(
        nonces[0] != nonces[1] && nonces.iter().all(|nonce| nonce.len() == 64 && !composed.contains(nonce))
    );
}

#[test]
#[ignore = "needs a cluster"]
fn a_kandev_pod_that_is_changed_on_its_way_in_is_rolled_back() {
    let mut space = Space::new();
    let _proxy = Proxy::before(&mut space, |_| Fate::Rewrite(IMAGE, "127.0.0.1:1/a"));
    let run = space
        .spawn(&compose_kandev(&space), &["run", "-", "--profile", "kandev", "--detach", "--keep"])
        .finish();
    let phrases = ["changed pod/agent", "127.0.0.1:1/a", "deleted pod/agent\ndeleted persistentvolumeclaim/"];
    assert_says(&run.exits(125).stderr, &phrases);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn the_pods_of_a_job_are_held_to_the_profile() {
    let mut space = Space::new();
    let profile = "{profile: podwright/v1, name: pools, rules: [{nodeKeys: [example.com/pool]}]}";
    space.folder.write("profile.yaml", profile);
    let run = space.run(&[job("plain", "echo ran")], &["--profile", "profile.yaml"]).exits(0);
    assert!(run.stdout == "ran\n" && !run.stderr.contains("warning"), "{run:?}");

    // Admission adds a runtime class's selector to pods, and never to a Job.
    space.add_other(&json!({
        "apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": space.name},
        "handler": "runc", "scheduling": {"nodeSelector": {"example.com/pool": "other"}},
    }));
    let steered = with(job("steered", "echo ran"), "spec.template.spec.runtimeClassName", &*space.name);
    let run = space.run(&[steered], &["--profile", "profile.yaml"]).exits(125);
    assert_says(&run.stderr, &["changed pod/steered-", "example.com/pool"]);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn an_imported_juju_application_becomes_ready() {
    let space = Space::new();
    let main = json!({
        "name": "main", "image": IMAGE, "imagePullPolicy": "Never", "ports": [{"containerPort": 8080}],
        "command": ["sh", "-c", "[ $GREETING = $(cat /etc/motd.d/text) ] && exec sleep 600"],
        "envConfig": {"GREETING": "hello"},
        "volumeConfig": [{"name": "motd", "mountPath": "/etc/motd.d", "files": [{"path": "text", "content": "hello"}]}],
    });
    let spec = json!({"version": 3, "containers": [main]}).to_string();
    space.apply(
        &pipe(spec, ["import", "juju", "-", "--app", "shop", "--namespace", &space.name]).exits(0).stdout,
    );
    eventually(|| {
        let status = space.podwright(&["status", "deployment/shop"]).exits(0).stdout;
        if status.starts_with("shop-") && status.ends_with("  ready\n") { Ok(()) } else { Err(status) }
    });
}

#[test]
#[ignore = "needs a cluster"]
fn an_imported_openyuanrong_instance_reaches_running() {
    let space = Space::new();
    let env = json!([{"name": "DS_WORKER_PORT", "value": "31501"}]);
    let containers = [
        with(container("runtime-manager", "sleep 600"), "env", env),
        container("function-agent", "sleep 600"),
    ];
    let labels = json!({"app": "function-agent"});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"terminationGracePeriodSeconds": 1, "containers": containers}});
    let template = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "function-agent", "namespace": space.name},
        "spec": {"selector": {"matchLabels": labels}, "template": pod},
    });
    let template = space.folder.write("agent.json", template.to_string());
    let runtime = json!({"image": IMAGE, "uid": 1000, "command": ["sleep", "600"]});
    let instance = json!({
        "instanceID": "thumbs-4c1", "requestID": "r1",
        "resources": {"resources": {"CPU": {"scalar": {"value": 50}}, "Memory": {"scalar": {"value": 64}}}},
        "createOptions": {"DELEGATE_CONTAINER": runtime.to_string()},
    });
    let imported =
        pipe(instance.to_string(), ["import", "yuanrong", "-", "--template", template.to_str().unwrap()]);
    let run = space.spawn(&imported.exits(0).stdout, &["run", "-", "--detach"]).finish().exits(0);

    let status = space.get(run.stdout.trim())["status"].clone();
    let states = status["containerStatuses"].as_array().unwrap().iter().map(|container| &container["state"]);
    assert_eq!(
        (status["phase"].as_str(), states.filter(|state| state["running"].is_object()).count()),
        (Some("Running"), 3)
    );
}
