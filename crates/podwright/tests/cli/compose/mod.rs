//! Tests of `compose`, `drift` and `check --profile`.

mod drift;
mod format;
mod guards;
mod kandev;
mod kandev_outputs;
mod overlays;
mod serve;
mod server;

use podwright::document::parse_str;
use serde_json::{Value, json};

use crate::support::{Folder, Outcome, command};

/// What `compose --serve` said to one request.
struct Answer(Value);

fn yaml(text: &str) -> Value {
    serde_json::to_value(parse_str("test", text).remove(0).root.unwrap()).unwrap()
}

/// `base` with the entries of the YAML map `changes`.
fn with(mut base: Value, changes: &str) -> Value {
    base.as_object_mut().unwrap().extend(yaml(changes).as_object().unwrap().clone());
    base
}

/// The answers of one server. `profile` is a built-in name, or a profile's text after its first two lines.
fn ask_all(profile: &str, requests: &[Value]) -> Vec<Answer> {
    let folder = Folder::with(&[("profile.yaml", &format!("profile: podwright/v1\nname: test\n{profile}"))]);
    let name = if profile.contains(':') { "profile.yaml" } else { profile };
    let lines: String = requests.iter().map(|request| format!("{request}\n")).collect();
    let mut server = command();
    server.current_dir(folder.path()).args(["compose", "--serve", "--profile", name]).write_stdin(lines);
    let stdout = Outcome::of(&mut server).exits(0).stdout;
    assert_eq!(stdout.lines().count(), requests.len());
    stdout.lines().map(|line| Answer(serde_json::from_str(line).unwrap())).collect()
}

fn ask(profile: &str, request: Value) -> Answer {
    ask_all(profile, &[request]).remove(0)
}

/// A Kandev PodTemplate with this `template`.
fn pod_template(template: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "PodTemplate", "template": yaml(template)})
}

/// Every required parameter of `kandev`, with `changes`.
fn kandev_parameters(changes: &str) -> Value {
    let required =
        "{namespace: default, platform: linux/arm64, workspace.mode: empty_dir, instance_id: inst-7,
        executor_id: e, profile_id: p, task_id: t, session_id: s, environment_id: v}";
    with(yaml(required), changes)
}

fn kandev(template: &str, parameters: &str) -> Answer {
    ask("kandev", json!({"template": pod_template(template), "parameters": kandev_parameters(parameters)}))
}

fn fields_of(findings: &Value, severity: &str) -> Vec<String> {
    let findings = findings.as_array().unwrap().iter().filter(|finding| finding["severity"] == severity);
    findings.map(|finding| finding["field"].as_str().unwrap().to_owned()).collect()
}

impl Answer {
    fn errors(&self) -> Vec<String> {
        let errors = fields_of(&self.0["findings"], "error");
        assert_eq!(self.0["ok"], errors.is_empty());
        assert_eq!(self.0["objects"] == json!([]), !errors.is_empty());
        errors
    }

    fn warnings(&self) -> Vec<String> {
        fields_of(&self.0["findings"], "warning")
    }

    #[track_caller]
    fn objects(&self) -> &[Value] {
        assert_eq!(self.0["ok"], true, "{:#}", self.0["findings"]);
        self.0["objects"].as_array().unwrap()
    }

    #[track_caller]
    fn workload(&self) -> &Value {
        self.objects().last().unwrap()
    }
}
