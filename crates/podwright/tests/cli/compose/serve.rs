//! `compose --serve`.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Outcome, pipe, repository};

#[test]
fn every_line_gets_one_answer_and_a_bad_one_does_not_stop_the_next() {
    let good =
        json!({"id": [7], "template": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}});
    let mut input = b"{\"template\n[]\n\xff\n\n".to_vec();
    input.extend(br#"{"id": "typo", "template": "a: b", "overlay": []}"#);
    input.extend(format!("\r\n{good}").bytes());
    let stdout = pipe(input, ["compose", "--serve"]).exits(0).stdout;
    let answers: Vec<Value> = stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    assert_eq!(
        answers.iter().map(|answer| &answer["ok"]).collect::<Vec<_>>(),
        [false, false, false, false, true]
    );
    assert_eq!([&answers[3]["id"], &answers[3]["findings"][0]["field"]], ["typo", "overlay"]);
    assert_eq!(answers[4], json!({"id": [7], "ok": true, "objects": [good["template"]], "findings": []}));
}

#[test]
fn a_requests_parameters_win_over_the_command_lines() {
    let template = "spec: {containers: [{name: worker, image: a}]}";
    let requests = format!(
        "{}\n{}\n",
        json!({"template": template}),
        json!({"template": template, "parameters": {"job": "own"}})
    );
    let stdout =
        pipe(requests, ["compose", "--serve", "--profile=examples/compose/profile.yaml", "--set=job=shared"])
            .exits(0)
            .stdout;
    let name = |line| serde_json::from_str::<Value>(line).unwrap()["objects"][0]["metadata"]["name"].clone();
    assert_eq!(stdout.lines().map(name).collect::<Vec<_>>(), ["shared", "own"]);
}

#[test]
#[ignore = "needs python3"]
fn the_python_caller_gets_each_answer_before_it_asks_again() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_podwright")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&path))).unwrap();
    let mut python = assert_cmd::Command::new("python3");
    python.arg(repository().join("examples/compose/caller.py")).env("PATH", path);
    let expected = "\
ada PersistentVolumeClaim notebook-fdee430d40bd
ada Deployment notebook-fdee430d40bd
bob error spec.containers[0].resources.limits.memory
";
    assert_eq!(Outcome::of(&mut python).exits(0).stdout, expected);
}
