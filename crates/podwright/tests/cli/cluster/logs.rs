//! What `run` writes to standard output.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::space::Space;
use super::{assert_says, container, job, list, secret, with, with_main, with_secret};

#[test]
#[ignore = "needs a cluster"]
fn init_containers_come_first_and_bytes_are_kept() {
    let space = Space::new();
    let sidecar = with(container("side", "sleep 600"), "restartPolicy", "Always");
    let init = json!([container("one", "echo 1"), sidecar, container("two", "printf 2")]);
    let script = r"echo same; echo same; echo; printf ' a\tb\rc\n'; head -c 40000 /dev/zero | tr '\0' x; printf '\nend'";
    let run =
        space.run(&[with(job("order", script), "spec.template.spec.initContainers", init)], &[]).exits(0);
    assert_eq!(
        run.stdout,
        format!("[one] 1\n[two] 2\nsame\nsame\n\n a\tb\rc\n{}\nend\n", "x".repeat(40_000))
    );
}

#[test]
#[ignore = "needs a cluster"]
fn each_parallel_pod_is_streamed_under_its_name() {
    let space = Space::new();
    let indexed = with(job("many", "echo index $JOB_COMPLETION_INDEX"), "spec.completionMode", "Indexed");
    let run = space.run(&[with(with(indexed, "spec.completions", 3), "spec.parallelism", 2)], &[]).exits(0);
    let mut lines: Vec<_> = run.stdout.lines().collect();
    lines.sort_unstable();
    assert_eq!(lines.len(), 3, "{run:?}");
    for (index, line) in lines.iter().enumerate() {
        assert!(
            line.starts_with(&format!("[many-{index}-")) && line.ends_with(&format!("] index {index}")),
            "{line}"
        );
    }
}

#[test]
#[ignore = "needs a cluster"]
fn each_retry_in_a_new_pod_is_streamed() {
    let space = Space::new();
    let run = space.run(&[with(job("again", "hostname; exit 5"), "spec.backoffLimit", 1)], &[]).exits(5);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert!(matches!(lines[..], [first, second] if first != second), "{run:?}");
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn each_restart_in_the_same_pod_is_streamed() {
    let space = Space::new();
    // The node drops the log of a try once the next has ended, so each lasts a while.
    let counting = |name, last_failure, limit| {
        let script = format!(
            "echo >>/count/n; n=$(wc -l </count/n); echo try $n; sleep 5; [ $n -gt {last_failure} ] || exit 6"
        );
        let job =
            with_main(job(name, &script), "volumeMounts", json!([{"name": "count", "mountPath": "/count"}]));
        let job = with(job, "spec.template.spec.volumes", json!([{"name": "count", "emptyDir": {}}]));
        with(with(job, "spec.template.spec.restartPolicy", "OnFailure"), "spec.backoffLimit", limit)
    };
    let (recovers, gives_up) =
        (space.start(&[counting("recovers", 1, 5)], &[]), space.start(&[counting("gives-up", 99, 1)], &[]));
    assert_eq!(recovers.finish().exits(0).stdout, "try 1\ntry 2\n");
    let run = gives_up.finish().exits(6);
    assert_says(&run.stderr, &["BackoffLimitExceeded"]);
    // The controller deletes the pod, and its log with it, as soon as it sees the restart.
    assert!(run.stdout.starts_with("try 1\n") && run.stdout.matches("try 1").count() == 1, "{run:?}");
}

#[test]
#[ignore = "needs a cluster"]
fn the_values_of_its_secrets_are_masked() {
    let space = Space::new();
    let script = "echo token=$TOKEN.; printf %s $TOKEN | base64; echo $TOKEN >/dev/termination-log; exit 1";
    let run = space
        .run(&[with_secret(job("leaky", script), "token"), secret("token", "PLANTED-MARKER")], &[])
        .exits(1);
    assert_eq!(run.stdout, "token=***.\n***\n");
    assert_says(&run.stderr, &["exited with status 1: ***"]);
    assert!(!run.stderr.contains("PLANTED"));
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_reader_that_goes_away_ends_the_run() {
    let space = Space::new();
    space.folder.write("job.json", list(&[job("chatty", "while sleep 0.2; do echo line; done")]));
    let mut command = space.command(&["run", "job.json", "--timeout", "2m"]);
    let mut run = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert_eq!(BufReader::new(run.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "line");
    assert_eq!(run.wait().unwrap().code(), Some(141));
    space.holds_only(&[]);
}
