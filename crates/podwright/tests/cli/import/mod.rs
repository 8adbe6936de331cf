//! `import gameci` and `import juju`.

mod gameci;
mod generate;
mod juju;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use crate::support::Outcome;

/// The objects that an import made.
#[derive(Debug, PartialEq)]
struct Objects(Vec<Value>);

impl Objects {
    /// From a successful run with `--output json`.
    #[track_caller]
    fn of(outcome: Outcome) -> Self {
        Self(outcome.exits(0).json()["items"].as_array().unwrap().clone())
    }

    /// Each as `Kind name`.
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|it| format!("{} {}", text(&it["kind"]), text(&it["metadata"]["name"]))).collect()
    }

    fn all(&self, kind: &str) -> Vec<&Value> {
        self.0.iter().filter(|object| object["kind"] == kind).collect()
    }

    #[track_caller]
    fn only(&self, kind: &str) -> &Value {
        let found = self.all(kind);
        assert_eq!(found.len(), 1, "{kind} in {:?}", self.names());
        found[0]
    }

    #[track_caller]
    fn named(&self, kind: &str, name: &str) -> &Value {
        let found = self.all(kind).into_iter().find(|object| object["metadata"]["name"] == name);
        found.unwrap_or_else(|| panic!("no {kind} {name} in {:?}", self.names()))
    }
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn decoded(data: &Value) -> String {
    String::from_utf8(BASE64_STANDARD.decode(text(data)).unwrap()).unwrap()
}

fn pod(workload: &Value) -> &Value {
    &workload["spec"]["template"]["spec"]
}

fn container(workload: &Value) -> &Value {
    &pod(workload)["containers"][0]
}

/// The findings on standard error, each as `severity[rule] file:line`, without the file for standard input.
fn reported(outcome: &Outcome) -> Vec<String> {
    let lines: Vec<&str> = outcome.stderr.lines().collect();
    let finding = |pair: &[&str]| {
        let (head, _) = pair[0].split_once("]: ").filter(|_| pair[0].starts_with(['e', 'w']))?;
        let place = pair[1].trim_start().strip_prefix("--> ").and_then(|place| place.rsplit_once(':'));
        Some(format!("{head}] {}", place.map_or("nowhere", |(line, _)| line.trim_start_matches("<stdin>:"))))
    };
    lines.windows(2).filter_map(finding).collect()
}

/// Asserts that there is no output, for exactly these findings.
#[track_caller]
fn assert_refused(outcome: Outcome, findings: &[&str]) -> String {
    let outcome = outcome.exits(1);
    assert_eq!(reported(&outcome), findings, "\n{}", outcome.stderr);
    assert_eq!(outcome.stdout, "");
    outcome.stderr
}

/// Asserts that there is output, with exactly these warnings.
#[track_caller]
fn assert_warns(outcome: Outcome, findings: &[&str]) -> Objects {
    assert_eq!(reported(&outcome), findings, "\n{}", outcome.stderr);
    Objects::of(outcome)
}
