//! What `run` deletes, and what it leaves.

use serde_json::{Value, json};

use super::space::{Space, kubectl};
use super::{assert_says, job, list, pod, secret, with, with_main, with_secret};
use crate::support::repository;

/// Prints a line, waits for [`release`], and exits with 3.
pub(super) fn gated_job() -> Value {
    with_secret(
        job("gated", "trap 'echo released $TOKEN; exit 3' USR1; echo waiting; sleep 600 & wait"),
        "token",
    )
}

pub(super) fn release(space: &Space) {
    let args = ["--namespace", &space.name, "exec", "job/gated", "--", "kill", "-USR1", "1"];
    let output = kubectl().args(args).output().unwrap();
    // The container's end can take `kill` with it.
    assert!(matches!(output.status.code(), Some(0 | 137)), "{output:?}");
}

#[test]
#[ignore = "needs a cluster"]
fn ctrl_c_and_sigterm_delete_everything() {
    let space = Space::new();
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let mut run = space.start(&[secret("token", "hunter2"), gated_job()], &[]);
        run.wait_for("waiting\n");
        run.signal(signal);
        assert_says(&run.finish().exits(status).stderr, &["deleted job/gated", "deleted secret/token"]);
        space.holds_only(&[]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn an_existing_object_of_the_same_name_is_an_error_and_is_not_touched() {
    let space = Space::new();
    space.apply(&list(&[secret("theirs", "kept"), with(job("second", "true"), "spec.suspend", true)]));
    let versions = || ["secret/theirs", "job/second"].map(|name| space.get(name)["metadata"]["uid"].clone());
    let (before, secret_before) = (versions(), space.get("secret/theirs"));

    let run = space
        .run(&[secret("ours", "a"), secret("theirs", "other"), job("first", "echo ran")], &[])
        .exits(125);
    assert_says(&run.stderr, &["secret/theirs already exists"]);
    for steps in [&["second"][..], &["first", "second"]] {
        let jobs = steps.iter().map(|name| job(name, "echo ran"));
        let run = space.run(&jobs.chain([secret("ours", "a")]).collect::<Vec<_>>(), &[]).exits(125);
        assert_says(&run.stderr, &["job/second already exists"]);
        assert_eq!(run.stdout, "");
    }
    space.holds_only(&["secret/theirs", "job.batch/second"]);
    assert_eq!((versions(), space.get("secret/theirs")), (before, secret_before));
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_was_replaced_during_the_run_is_left() {
    let space = Space::new();
    let mut run = space.start(&[secret("token", "hunter2"), gated_job()], &[]);
    run.wait_for("waiting\n");
    space.kubectl(&["delete", "secret/token"]);
    space.apply(&secret("token", "theirs").to_string());
    release(&space);
    run.finish().exits(3);
    space.holds_only(&["secret/token"]);
}

#[test]
#[ignore = "needs a cluster"]
fn keep_leaves_everything_without_a_time_limit() {
    let space = Space::new();
    let run = space.run(&[secret("token", "hunter2"), job("kept", "true")], &["--keep"]).exits(0);
    space.podwright(&["run", "--attach", "kept"]).exits(0);
    assert_eq!(space.get("job/kept")["spec"]["ttlSecondsAfterFinished"], Value::Null);
    assert_eq!(space.get("secret/token")["metadata"]["ownerReferences"], Value::Null);

    let advice = run.stderr.lines().find_map(|line| line.split_once("kubectl ")).unwrap().1;
    space.kubectl(&advice.split(' ').collect::<Vec<_>>());
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_retained_claim_outlives_the_run_and_is_reused() {
    let mut space = Space::new();
    space.add_volume();
    let claim = json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim",
        "metadata": {"name": "cache", "annotations": {"podwright.dev/retain": "true"}},
        "spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": space.name, "resources": {"requests": {"storage": "1Mi"}}},
    });
    let job = with_main(
        job("count", "echo x >>/cache/runs; cat /cache/runs"),
        "volumeMounts",
        json!([{"name": "cache", "mountPath": "/cache"}]),
    );
    let job = with(
        job,
        "spec.template.spec.volumes",
        json!([{"name": "cache", "persistentVolumeClaim": {"claimName": "cache"}}]),
    );
    let objects = [claim, job];
    assert_eq!(space.run(&objects, &[]).exits(0).stdout, "x\n");
    let again = space.run(&objects, &[]).exits(0);
    assert_eq!(again.stdout, "x\nx\n");
    assert_says(&again.stderr, &["reusing persistentvolumeclaim/cache"]);
    space.holds_only(&["persistentvolumeclaim/cache"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_job_that_was_left_running_can_be_attached_to() {
    let space = Space::new();
    let mut run = space.start(&[secret("token", "hunter2"), gated_job()], &["--on-interrupt", "leave"]);
    run.wait_for("waiting\n");
    run.signal("INT");
    assert_says(&run.finish().exits(130).stderr, &["podwright run --attach job/gated"]);

    let mut resumed = space.spawn("", &["run", "--attach", "gated"]);
    resumed.wait_for("waiting\n");
    release(&space);
    assert_eq!(resumed.finish().exits(3).stdout, "waiting\nreleased ***\n");
    space.holds_only(&[]);
    assert_says(&space.podwright(&["run", "--attach", "gated"]).exits(125).stderr, &["no job or pod gated"]);
}

#[test]
#[ignore = "needs a cluster"]
fn attaching_to_what_no_run_created_never_deletes_it() {
    let space = Space::new();
    space.apply(&pod("theirs", "echo theirs; exit 2").to_string());
    assert_eq!(space.podwright(&["run", "--attach", "pod/theirs"]).exits(2).stdout, "theirs\n");
    assert_eq!(space.get("pod/theirs")["metadata"]["deletionTimestamp"], Value::Null);
}

#[test]
#[ignore = "needs a cluster"]
fn after_sigkill_the_ttl_and_owner_references_collect_the_rest() {
    let space = Space::new();
    let mut run = space.start(&[secret("token", "hunter2"), job("first", "true"), gated_job()], &[]);
    run.wait_for("waiting\n");
    run.signal("KILL");
    run.finish();
    let job = space.get("job/gated");
    assert_eq!(job["spec"]["ttlSecondsAfterFinished"], 3600);
    assert!(job["metadata"]["labels"]["podwright.dev/run"].is_string());
    assert_eq!(job["metadata"]["labels"], space.get("secret/token")["metadata"]["labels"]);

    space.kubectl(&["patch", "job/gated", "-p", r#"{"spec": {"ttlSecondsAfterFinished": 0}}"#]);
    release(&space);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn detach_leaves_a_running_pod_and_rolls_back_a_failing_one() {
    let space = Space::new();
    let failing = with(
        pod("broken", "echo why; exit 8"),
        "spec.initContainers",
        json!([super::container("init", "echo why; exit 8")]),
    );
    let run = space.run(&[secret("token", "hunter2"), failing], &["--detach"]).exits(8);
    assert_eq!(run.stdout, "[init] why\n");
    space.holds_only(&[]);

    assert_eq!(space.run(&[pod("agent", "sleep 600")], &["--detach"]).exits(0).stdout, "pod/agent\n");
    assert_eq!(space.get("pod/agent")["status"]["phase"], "Running");
}

#[test]
#[ignore = "needs a cluster"]
fn the_documented_role_is_enough_and_a_missing_verb_is_named() {
    let mut space = Space::new();
    space.apply(&std::fs::read_to_string(repository().join("examples/run/role.yaml")).unwrap());
    space.act_as("podwright");
    let objects = [secret("token", "hunter2"), job("allowed", "echo ran")];
    let run = space.run(&objects, &[]).exits(0);
    assert!(run.stdout == "ran\n" && !run.stderr.contains("warning"), "{run:?}");

    let run = space.run(&[objects[0].clone(), pod("denied", "true")], &[]).exits(125);
    assert_says(&run.stderr, &["may not `create pods` or `delete pods`"]);
    assert!(!run.stderr.contains("created"));
    space.holds_only(&["serviceaccount/podwright"]);
}
