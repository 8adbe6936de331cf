//! `podwright status`.

use serde_json::{Value, json};

use super::space::{Space, eventually};
use super::{assert_says, job, list, pod, with};
use crate::support::{Outcome, pipe, podwright};

/// Each pod of the JSON output, as `name state reason`.
fn summary(outcome: &Outcome) -> Vec<String> {
    let words =
        |pod: &Value| ["name", "state", "reason"].map(|key| pod[key].as_str().unwrap_or_default()).join(" ");
    outcome.json()["pods"].as_array().unwrap().iter().map(|pod| words(pod).trim_end().to_owned()).collect()
}

#[test]
fn every_state_is_told_from_saved_output() {
    let outcome = podwright(["status", "examples/status/pods.yaml", "--output", "json"]).exits(0);
    let expected = [
        "web ready",
        "api starting Unhealthy",
        "worker crash-looping CrashLoopBackOff",
        "trainer pending-too-long Unschedulable",
        "old terminating Deleted",
        "backup succeeded",
        "report failed Evicted",
    ];
    assert_eq!(summary(&outcome), expected);
    let worker = json!({
        "namespace": "shop", "name": "worker", "state": "crash-looping", "reason": "CrashLoopBackOff",
        "container": "main", "restarts": 5, "node": "node-1",
        "message": "container main was killed for lack of memory (OOMKilled, status 137); restarts: 5",
    });
    assert_eq!(outcome.json()["pods"][2], worker);
}

#[test]
fn the_cause_is_the_container_at_fault() {
    let waiting = |name, reason| json!({"name": name, "state": {"waiting": {"reason": reason}}});
    let exited = |name, code| json!({"name": name, "state": {"terminated": {"exitCode": code}}});
    let running = |name| json!({"name": name, "ready": true, "state": {"running": {}}});
    let cases = [
        (
            "Pending",
            vec![waiting("a", "ContainerCreating"), waiting("b", "ErrImagePull")],
            "pending  ErrImagePull",
        ),
        ("Failed", vec![exited("a", 0), exited("b", 2)], "failed  Error: container b exited with status 2"),
        ("Running", vec![running("a"), exited("b", 0)], "terminating  container b exited with status 0"),
        ("Unknown", vec![running("a")], "failed  Unknown: its node no longer reports on it"),
    ];
    for (phase, statuses, line) in cases {
        let pod = with(pod("p", ""), "status", json!({"phase": phase, "containerStatuses": statuses}));
        assert_eq!(pipe(pod.to_string(), ["status", "-"]).exits(0).stdout, format!("p  {line}\n"));
    }
}

#[test]
fn a_pod_in_trouble_has_a_cause() {
    let killed = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled"}});
    let running = |ready| json!({"name": "a", "ready": ready, "state": {"running": {}}});
    let ended = json!({"name": "b", "containerID": "c://1", "state": killed});
    let waiting = json!({"name": "a", "state": {"waiting": {"reason": "PodInitializing"}}});
    let unready = json!([{"type": "Ready", "status": "False"}]);
    for (status, words) in [
        (
            json!({"phase": "Pending", "initContainerStatuses": [ended], "containerStatuses": [waiting]}),
            "pending  init container b was killed",
        ),
        (
            json!({"phase": "Running", "containerStatuses": [running(true), ended]}),
            "terminating  container b",
        ),
        (
            json!({"phase": "Running", "containerStatuses": [with(running(false), "lastState", killed.clone())]}),
            "not ready; before, container a was killed",
        ),
        (
            json!({"phase": "Running", "conditions": unready, "containerStatuses": [running(true)]}),
            "its node may be lost",
        ),
        (json!({"phase": "Unknown", "reason": "NodeLost", "message": "gone"}), "failed  NodeLost: gone"),
    ] {
        let pod = with(with(pod("p", ""), "spec.restartPolicy", "Always"), "status", status);
        assert_says(&pipe(pod.to_string(), ["status", "-"]).exits(0).stdout, &[words]);
    }
}

#[test]
fn a_namespace_chooses_among_saved_pods() {
    let pods = list(&["a", "b"].map(|name| with(pod(name, ""), "metadata.namespace", name)));
    let outcome = pipe(pods, ["status", "-", "-n", "b", "-o", "json"]).exits(0);
    assert_eq!(summary(&outcome), ["b pending NotScheduled"]);
}

#[test]
fn a_message_stays_one_inert_line() {
    let pod = with(
        pod("p", ""),
        "status",
        json!({"phase": "Failed", "reason": "Evicted", "message": "a\nb\u{1b}[2J"}),
    );
    assert_eq!(
        pipe(pod.to_string(), ["status", "-"]).exits(0).stdout,
        "p  failed  Evicted: a\\nb\\u{1b}[2J\n"
    );
}

#[test]
fn a_mistyped_status_is_an_error_and_a_newer_field_is_not() {
    let status = |status| pipe(with(pod("p", ""), "status", status).to_string(), ["status", "-"]);
    assert_eq!(status(json!({"phase": "Succeeded", "newerField": 1})).exits(0).stdout, "p  succeeded\n");
    assert_says(
        &status(json!({"containerStatuses": [{"restartCount": "5"}]})).exits(1).stderr,
        &["wrong-type"],
    );
}

#[test]
fn input_without_pods_does_not_pass_in_silence() {
    assert_says(&pipe(list(&[]), ["status", "-"]).exits(0).stderr, &["no pods"]);
    assert_says(&pipe(list(&[job("j", "")]), ["status", "-"]).exits(2).stderr, &["holds no Pod"]);
    assert_says(&pipe("NAME READY\nweb 1/1\n", ["status", "-"]).exits(2).stderr, &["-o json"]);
    assert_says(&podwright(["status", "missing.json"]).exits(2).stderr, &["cannot read missing.json"]);
    pipe("{\"kind\": ", ["status", "-"]).exits(1);
}

#[test]
#[ignore = "needs a cluster"]
fn real_pods_are_told_apart_from_the_cluster_and_from_kubectl() {
    let space = Space::new();
    let nowhere = |name| with(pod(name, ""), "spec.nodeSelector.nowhere", "true");
    let mounting =
        with(pod("mount", ""), "spec.containers.0.volumeMounts", json!([{"name": "v", "mountPath": "/v"}]));
    space.apply(&list(&[
        with(pod("crash", "exit 1"), "spec.restartPolicy", "Always"),
        with(pod("done", "true"), "metadata.labels.group", "ended"),
        with(pod("failed", "exit 3"), "metadata.labels.group", "ended"),
        with(nowhere("late"), "metadata.annotations.yr-pod-pending-duration-threshold", "1"),
        with(mounting, "spec.volumes", json!([{"name": "v", "secret": {"secretName": "absent"}}])),
        with(nowhere("nowhere"), "metadata.annotations.yr-pod-pending-duration-threshold", "3600"),
        pod("ready", "sleep 600"),
        with(pod("unready", "sleep 600"), "spec.containers.0.readinessProbe.exec.command", json!(["false"])),
    ]));
    let expected = [
        "crash crash-looping CrashLoopBackOff",
        "done succeeded",
        "failed failed Error",
        "late pending-too-long Unschedulable",
        "mount pending FailedMount",
        "nowhere pending Unschedulable",
        "ready ready",
        "unready starting Unhealthy",
    ];
    let becomes_expected = |status: &dyn Fn() -> Outcome| {
        eventually(|| {
            Some(summary(&status().exits(0)))
                .filter(|found| *found == expected)
                .ok_or_else(|| status().stdout)
        });
    };
    becomes_expected(&|| space.podwright(&["status", "-o", "json"]));
    becomes_expected(&|| {
        pipe(space.kubectl(&["get", "pods,events", "-o", "yaml"]), ["status", "-", "-o", "json"])
    });

    assert_eq!(summary(&space.podwright(&["status", "-l", "group=ended", "-o", "json"])), expected[1..3]);
    assert_eq!(space.podwright(&["status", "ready"]).exits(0).stdout, "ready  ready\n");
    assert_says(&space.podwright(&["status", "absent"]).exits(2).stderr, &["not found"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_tells_each_change() {
    let space = Space::new();
    let late = with(pod("late", ""), "metadata.annotations.yr-pod-pending-duration-threshold", "3");
    let mut watch = space.spawn("", &["status", "--watch"]);
    space.apply(&list(&[pod("web", "sleep 600"), with(late, "spec.nodeSelector.nowhere", "true")]));
    watch.wait_for("web  ready\n");
    watch.wait_for("late  pending-too-long  Unschedulable");
    space.kubectl(&["delete", "pod/web", "--wait=false"]);
    assert_says(&watch.wait_for("web  deleted\n"), &["web  terminating"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_job_without_pods_says_why() {
    let space = Space::new();
    space.apply(&with(job("lonely", ""), "spec.template.spec.serviceAccountName", "absent").to_string());
    let status = eventually(|| {
        Some(space.podwright(&["status", "job/lonely"]))
            .filter(|status| status.status == 2)
            .ok_or_else(String::new)
    });
    assert_says(&status.stderr, &["job/lonely has no pod", "serviceaccount \"absent\" not found"]);
}
