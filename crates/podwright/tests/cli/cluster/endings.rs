//! The exit status of `run`, and the cause that it names.

use serde_json::json;

use super::space::Space;
use super::{assert_says, container, job, pod, secret, with, with_main};

#[test]
#[ignore = "needs a cluster"]
fn a_job_that_succeeds_gives_its_log_and_0() {
    let space = Space::new();
    let run = space.run(&[job("hello", "echo hello")], &[]).exits(0);
    assert_eq!(run.stdout, "hello\n");
    assert_says(&run.stderr, &["using http", &format!("namespace {}", space.name), "job/hello succeeded"]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_failing_step_gives_its_status_and_stops_the_run_unless_it_may_fail() {
    let space = Space::new();
    let allowed =
        with(job("a", "echo a; exit 7"), r"metadata.annotations.podwright\.dev/allow-failure", "true");
    let run = space.run(&[allowed, job("b", "echo b; exit 3"), job("c", "echo c")], &[]).exits(3);
    assert_eq!(run.stdout, "a\nb\n");
    assert_says(&run.stderr, &["job/a failed, which is allowed", "container main exited with status 3"]);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_pod_with_no_restart_policy_runs_once() {
    let space = Space::new();
    let run = space.run(&[with(pod("once", "echo once; exit 3"), "spec.restartPolicy", ())], &[]).exits(3);
    assert_eq!(run.stdout, "once\n");
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_kill_for_lack_of_memory_is_named() {
    let space = Space::new();
    // The pauses let the runtime hear of the kill, which it can miss at a container's very start or end.
    let hungry = job("hungry", "sleep 2; dd if=/dev/zero of=/dev/null bs=400M; s=$?; sleep 2; exit $s");
    let run = space.run(&[with_main(hungry, "resources.limits.memory", "32Mi")], &[]).exits(137);
    assert_says(&run.stderr, &["lack of memory (OOMKilled"]);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_missing_image_is_waited_for_unless_it_is_never_pulled() {
    let space = Space::new();
    // Nothing listens on the node's own port 1, so the pull fails at once and reaches nobody.
    let missing = with_main(job("missing", "true"), "image", "127.0.0.1:1/missing:1");
    let mut waiting = space.start(std::slice::from_ref(&missing), &[]);
    waiting.wait_for("ImagePull");
    waiting.signal("TERM");
    assert_says(&waiting.finish().exits(143).stderr, &["127.0.0.1:1/missing:1"]);

    let run = space.run(&[with_main(missing, "imagePullPolicy", "Never")], &[]).exits(125);
    assert_says(&run.stderr, &["ErrImageNeverPull", "missing:1"]);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn the_start_timeout_names_what_was_waited_for() {
    let space = Space::new();
    let claim = json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Pi"}}},
    });
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]);
    let run =
        space.run(&[claim, with(pod("stuck", "true"), "spec.volumes", volumes)], &["--start-timeout", "10s"]);
    assert_says(
        &run.exits(125).stderr,
        &["not started within 10s (--start-timeout): Unschedulable", "unbound"],
    );
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_pod_that_admission_denies_is_reported_without_waiting() {
    let space = Space::new();
    space.kubectl(&["label", "namespace", &space.name, "pod-security.kubernetes.io/enforce=restricted"]);
    for denied in [job("denied", "true"), pod("denied", "true")] {
        let run = space.run(&[secret("token", "hunter2"), denied], &["--start-timeout", "1h"]).exits(125);
        assert_says(&run.stderr, &["is forbidden: violates PodSecurity"]);
        space.holds_only(&[]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn deadlines_are_named() {
    let space = Space::new();
    let late_job = space.start(&[with(job("job", "sleep 600"), "spec.activeDeadlineSeconds", 8)], &[]);
    let late_pod = space.start(&[with(pod("pod", "sleep 600"), "spec.activeDeadlineSeconds", 8)], &[]);
    for run in [late_job.finish(), late_pod.finish()] {
        assert_says(&run.stderr, &["DeadlineExceeded"]);
        // On a slow node the deadline passes before the container starts.
        assert!([137, 125].contains(&run.status), "{run:?}");
    }
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn an_eviction_is_a_failure_even_if_the_container_exits_with_0() {
    let space = Space::new();
    let polite = pod("polite", "trap 'echo bye; exit 0' TERM; echo up; sleep 600 & wait");
    let mut run = space.start(&[with(polite, "spec.terminationGracePeriodSeconds", 60)], &[]);
    run.wait_for("up\n");
    let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "polite"}});
    let body = space.folder.write("eviction.json", eviction.to_string());
    let path = format!("/api/v1/namespaces/{}/pods/polite/eviction", space.name);
    space.kubectl(&["create", "--raw", &path, "-f", body.to_str().unwrap()]);
    let run = run.finish().exits(1);
    assert_eq!(run.stdout, "up\nbye\n");
    assert_says(&run.stderr, &["EvictionByEvictionAPI"]);
}

#[test]
#[ignore = "needs a cluster"]
fn the_timeout_gives_124() {
    let space = Space::new();
    let run =
        space.run(&[secret("token", "hunter2"), job("slow", "sleep 600")], &["--timeout", "3s"]).exits(124);
    assert_says(&run.stderr, &["--timeout"]);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_sidecar_that_never_ends_does_not_hang_the_run() {
    let space = Space::new();
    let containers = |status| {
        json!([container("proxy", "echo up; sleep 600"), container("work", &format!("exit {status}"))])
    };
    let runs = [0, 4].map(|status| {
        let job =
            with(job(&format!("job-{status}"), ""), "spec.template.spec.containers", containers(status));
        (space.start(&[with(job, "spec.backoffLimit", ())], &["--container", "work"]), status)
    });
    for (run, status) in runs {
        let run = run.finish().exits(status);
        assert_eq!(run.stdout, "[proxy] up\n");
        assert_says(&run.stderr, &["six retries", "not waiting for container proxy"]);
    }
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_failing_init_container_gives_its_status() {
    let space = Space::new();
    let init = json!([container("setup", "echo no; exit 9")]);
    let run =
        space.run(&[with(job("init", "echo main"), "spec.template.spec.initContainers", init)], &[]).exits(9);
    assert_eq!(run.stdout, "[setup] no\n");
    assert_says(&run.stderr, &["init container setup exited with status 9"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_migration_runs_from_a_deployment_or_a_cronjob() {
    let space = Space::new();
    let probed = with_main(job("web", "sleep 600"), "livenessProbe", json!({"exec": {"command": ["false"]}}));
    let template =
        with(probed["spec"]["template"].clone(), "metadata.labels", json!({"app": "web", "tier": "front"}));
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
        "spec": {"replicas": 0, "selector": {"matchLabels": {"app": "web"}}, "template": with(template, "spec.restartPolicy", ())},
    });
    let cron_job = json!({
        "apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "nightly"},
        "spec": {"schedule": "@daily", "suspend": true, "jobTemplate": {"spec": job("", "echo nightly")["spec"]}},
    });
    space.apply(&super::list(&[deployment, cron_job]));

    let text = "$(HOME) $(A) $$ $$(A) \"q\" $";
    let variable = format!("A={text}");
    let args = [
        "run",
        "--from",
        "deploy/web",
        "--env",
        &variable,
        "--",
        "sh",
        "-c",
        r#"printf '%s\n' "$A" "$0""#,
        text,
    ];
    assert_eq!(space.podwright(&args).exits(0).stdout, format!("{text}\n{text}\n"));
    assert_eq!(space.podwright(&["run", "--from", "cronjob/nightly"]).exits(0).stdout, "nightly\n");
    assert_says(&space.podwright(&["run", "--from", "cronjob/other"]).exits(125).stderr, &["not found"]);
    space.holds_only(&[]);
}
