//! Variables and secrets.

use serde_json::json;

use super::{BUILD, import, import_in, import_with, objects_with, run_job, variables};
use crate::import::{Objects, assert_refused, assert_warns, decoded};
use crate::support::{Folder, Outcome, command};

const MARKER: &str = "planted-marker";

fn import_under(environment: &[(&str, &str)], inputs: &str) -> Outcome {
    import_in(&Folder::with(&[]), &format!("{BUILD}{inputs}"), environment)
}

#[test]
fn other_inputs_become_variables_as_they_were_typed() {
    let inputs = "unityVersion: 2022.10\nawsS3Endpoint: https://s3\nbuildName: ''\nlogServiceIp: 10.0.0.9
env: {MODE: on, EMPTY: '', lower: 0644}";
    let objects = Objects::of(import_under(&[("BUILD_METHOD", "A.B"), ("HOME", "/root")], inputs));
    let mut variables = variables(&objects, objects.only("Job"));
    assert_eq!(
        variables.remove("BUILD_GUID").unwrap(),
        objects.only("Job")["metadata"]["labels"]["buildGuid"]
    );
    let expected = json!({
        "BUILD_TARGET": "StandaloneLinux64", "UNITY_VERSION": "2022.10", "AWS_S3_ENDPOINT": "https://s3",
        "BUILD_METHOD": "A.B", "MODE": "on", "lower": "0644", "LOG_SERVICE_IP": "10.0.0.9",
    });
    assert_eq!(json!(variables), expected);
}

#[test]
fn a_name_that_yaml_would_take_for_a_boolean_is_kept() {
    let objects = assert_warns(import_with("env: {N: 4, on: a}\nsecrets: {Y: b}"), &[]);
    let variables = variables(&objects, objects.only("Job"));
    assert_eq!(["N", "on", "Y"].map(|name| &*variables[name]), ["4", "a", "b"]);
}

#[test]
fn secret_values_are_only_in_the_secret() {
    let file = format!(
        "image: gcc:15
script: echo 'https://{MARKER}-1@git' $HOOK $URL $GITHUB_TOKEN $UNITY_SERIAL $AWS_SECRET_ACCESS_KEY $DEPLOY
gitPrivateToken: {MARKER}-1
androidKeystorePass: {MARKER}-2
kubeConfig: {MARKER}-3
stopHook: echo {MARKER}-2
orchestratorDebug: true
env: {{URL: 'x/{MARKER}-2'}}
secrets: {{DEPLOY: {{fromEnv: CALLERS}}}}
commandHooks: [{{hook: before, commands: 'true', secrets: [{{name: hook, value: {MARKER}-4}}]}}]"
    );
    let names = ["GITHUB_TOKEN", "UNITY_SERIAL", "AWS_SECRET_ACCESS_KEY", "CALLERS"];
    let values = [5, 6, 7, 8].map(|number| format!("{MARKER}-{number}"));
    let environment: Vec<_> = names.into_iter().zip(values.iter().map(String::as_str)).collect();
    let outcome = import_in(&Folder::with(&[]), &file, &environment);
    assert!(!outcome.stdout.contains(MARKER) && !outcome.stderr.contains(MARKER), "{outcome:?}");

    let objects = assert_warns(outcome, &["warning[import-ignored] 5"]);
    let (_, log) = run_job(&objects, objects.only("Job"));
    let (dump, printed) = log.trim_end().rsplit_once('\n').unwrap();
    assert!(dump.contains("GIT_PRIVATE_TOKEN=***") && dump.contains("BUILD_TARGET=Standalone"), "{dump}");
    assert!(!dump.contains(MARKER), "{dump}");
    assert_eq!(printed.replace(MARKER, "m"), "https://m-1@git m-4 x/m-2 m-5 m-6 m-7 m-8");
}

#[test]
fn findings_never_show_a_secret() {
    for inputs in [
        "secrets: {'bad key': @}",
        "secrets: [{name: a, value: @, nope: 1}]",
        "secrets: [{name: a, valeu: @}]",
        "secrets: [{name: a, value:@}]",
        "secrets: {a: [@]}",
        "secrets: @",
        "secrets: {a: @, a: @}",
        "secrets:\n  a: @\n  a: other",
        "secret: {a: @}",
        "secrets: {a: @",
        "gitPrivateTokn: @",
        "env: {API_TOKEN: @, 'A=B': c}",
        "commandHooks: '[{hook: x, commands: ls, secrets: [{name: a, value: @}]}]'",
        "commandHooks: |\n  - secrets: [{name: a, value: @}",
        "gitPrivateToken: @\ncontainerCpu: @",
        "---\nsecrets: {a: @}",
    ] {
        let outcome = import_with(&inputs.replace('@', MARKER)).exits(1);
        assert!(!outcome.stderr.contains(MARKER), "{}", outcome.stderr);
    }
}

#[test]
fn a_name_has_one_value_and_a_step_may_have_its_own() {
    let inputs =
        "env: {KEY: plain}\nsecrets: {KEY: shared}\npostBuildSteps: {commands: ls, secrets: {KEY: own}}";
    let objects = assert_warns(import_with(inputs), &["warning[import-ignored] 3"]);
    let values: Vec<_> =
        objects.all("Job").iter().map(|job| variables(&objects, job)["KEY"].clone()).collect();
    assert_eq!(values, ["shared", "own"]);
}

#[test]
fn secret_data_is_utf8_and_is_not_escaped() {
    let objects = objects_with("secrets: [{name: seatToken, value: 'пароль $$ ✓'}]");
    assert_eq!(decoded(&objects.only("Secret")["data"]["seatToken"]), "пароль $$ ✓");
    assert_eq!(variables(&objects, objects.only("Job"))["SEAT_TOKEN"], "пароль $$ ✓");
}

#[test]
fn a_secret_needs_a_valid_key_and_a_value() {
    let step = "preBuildSteps: {commands: ls, secrets: [{name: deployKey}]}";
    for variable in ["deployKey", "DEPLOY_KEY"] {
        let objects = Objects::of(import_under(&[(variable, "k")], step));
        assert_eq!(variables(&objects, objects.all("Job")[0])["DEPLOY_KEY"], "k");
    }
    assert_refused(import_with(step), &["error[import-reference] 3"]);
    assert_refused(import(&format!("{BUILD}secrets:\n  a/b: c")), &["error[invalid-name] 4"]);
}

#[test]
fn the_callers_environment_can_be_left_out() {
    let mut import = command();
    import.args(["import", "gameci", "-", "--named-variables-only", "-o", "json"]);
    import.envs([("UNITY_SERIAL", "s"), ("REGION", "r"), ("NAMED", "n")]);
    let objects = Objects::of(Outcome::of(import.write_stdin(format!("{BUILD}secrets: [{{name: NAMED}}]"))));
    let names: Vec<_> = variables(&objects, objects.only("Job")).into_keys().collect();
    assert_eq!(names, ["BUILD_GUID", "BUILD_TARGET", "NAMED"]);
}

#[test]
fn endpoints_are_rewritten_on_request_and_by_their_whole_host() {
    let endpoint = |url: &str, inputs: &str| {
        let objects = Objects::of(import_under(&[("AWS_S3_ENDPOINT", url)], inputs));
        variables(&objects, objects.only("Job")).remove("AWS_S3_ENDPOINT").unwrap()
    };
    for (url, rewritten) in [
        ("http://localhost:4566/assets", "http://localstack-main:4566/assets"),
        ("https://127.0.0.1", "https://localstack-main"),
        ("http://[::1]:1/localhost", "http://localstack-main:1/localhost"),
        ("http://me@LOCALHOST?q", "http://me@localstack-main?q"),
        ("http://localhost.example.com", "http://localhost.example.com"),
        ("http://127.0.0.10", "http://127.0.0.10"),
        ("http://localhost@example.com", "http://localhost@example.com"),
    ] {
        assert_eq!(endpoint(url, "endpointHost: localstack-main"), rewritten);
    }
    assert_eq!(endpoint("http://localhost", ""), "http://localhost");
    assert_refused(import_with("endpointHost: http://h"), &["error[import-value] 3"]);
}
