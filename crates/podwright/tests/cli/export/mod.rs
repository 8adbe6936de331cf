//! `podwright export controlplane`.
//!
//! A test whose name starts with `f` and a number covers that row of the table of differences in
//! `docs/controlplane.md`.

mod command;
mod containers;
mod limits;
mod network;
mod properties;
mod secrets;
mod storage;
mod workloads;

use podwright::document::parse_str;
use serde_json::Value;

use crate::support::{self, Outcome};

/// A run on standard input.
struct Export {
    input: String,
    outcome: Outcome,
}

/// A workload with one container, as text in which each field is a list of flow entries to add.
#[derive(Clone, Copy)]
struct App<'a> {
    kind: &'a str,
    name: &'a str,
    metadata: &'a str,
    spec: &'a str,
    pod: &'a str,
    container: &'a str,
    more_containers: &'a str,
}

const WEB: App = App {
    kind: "Deployment",
    name: "web",
    metadata: "",
    spec: "",
    pod: "",
    container: "",
    more_containers: "",
};
const JOB: App = App { kind: "Job", ..WEB };
const CRON: App = App { kind: "CronJob", spec: "schedule: '0 3 * * *'", ..WEB };

impl App<'_> {
    fn text(self) -> String {
        let Self { kind, name, metadata, spec, pod, container, more_containers } = self;
        let is_job = kind.ends_with("Job");
        let restart = if is_job { "restartPolicy: Never," } else { "" };
        let containers = format!("[{{name: app, image: nginx, {container}}}, {more_containers}]");
        let template = format!(
            "template: {{metadata: {{labels: {{app: {name}}}}},\n spec: {{{restart} containers: {containers},\n {pod}}}}}"
        );
        let (api_version, body) = match kind {
            "Job" => ("batch/v1", template),
            "CronJob" => ("batch/v1", format!("jobTemplate: {{spec: {{{template}}}}}")),
            "ReplicationController" => ("v1", template),
            _ => ("apps/v1", format!("selector: {{matchLabels: {{app: {name}}}}}, {template}")),
        };
        object(api_version, kind, &format!("{name}, {metadata}"), &format!("spec: {{{body},\n {spec}}}"))
    }

    #[track_caller]
    fn export(self) -> Export {
        self.with("")
    }

    /// Exports it after some other objects.
    #[track_caller]
    fn with(self, others: &str) -> Export {
        export(&(others.to_owned() + &self.text()))
    }

    #[track_caller]
    fn refused_with(self, others: &str) -> Vec<String> {
        refused(&(others.to_owned() + &self.text()))
    }
}

/// One document. More metadata may follow the name.
fn object(api_version: &str, kind: &str, name: &str, fields: &str) -> String {
    format!("---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\n<<: {{{fields}}}\n")
}

fn core(kind: &str, name: &str, fields: &str) -> String {
    object("v1", kind, name, fields)
}

fn command() -> assert_cmd::Command {
    let mut command = support::command();
    command.env_remove("CPLN_GVC").args(["export", "controlplane"]);
    command
}

fn run(input: &str, args: &[&str]) -> Export {
    Export { input: input.to_owned(), outcome: Outcome::of(command().arg("-").args(args).write_stdin(input)) }
}

#[track_caller]
fn export(input: &str) -> Export {
    run(input, &[]).exits(0)
}

/// The errors about an input that must give no output.
#[track_caller]
fn refused(input: &str) -> Vec<String> {
    let export = run(input, &[]).exits(1);
    assert_eq!(export.outcome.stdout, "");
    export.findings("error")
}

fn documents(text: &str) -> Vec<Value> {
    let parsed = parse_str("expected", text).into_iter();
    parsed.map(|document| serde_json::to_value(document.root.expect(text)).unwrap()).collect()
}

fn yaml(text: &str) -> Value {
    documents(&format!("value: {text}")).remove(0)["value"].take()
}

impl Export {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        Self { outcome: self.outcome.exits(status), ..self }
    }

    fn resources(&self) -> Vec<Value> {
        documents(&self.outcome.stdout)
    }

    /// Each resource as `kind name`.
    fn names(&self) -> Vec<String> {
        let name = |each: &Value| ["kind", "name"].map(|key| each[key].as_str().unwrap()).join(" ");
        self.resources().iter().map(name).collect()
    }

    /// Asserts a value of the first resource of a kind, by a path such as `workload/spec/type`.
    #[track_caller]
    fn has(&self, path: &str, expected: &str) -> &Self {
        let (kind, pointer) = path.split_at(path.find('/').unwrap());
        let resources = self.resources();
        let resource = resources.iter().find(|resource| resource["kind"] == kind).expect(kind);
        assert_eq!(
            resource.pointer(pointer).unwrap_or(&Value::Null),
            &yaml(expected),
            "{path} of {resource:#}"
        );
        self
    }

    #[track_caller]
    fn spec(&self, path: &str, expected: &str) -> &Self {
        self.has(&format!("workload/spec/{path}"), expected)
    }

    #[track_caller]
    fn container(&self, path: &str, expected: &str) -> &Self {
        self.spec(&format!("containers/0/{path}"), expected)
    }

    /// Asserts all of the export's own warnings.
    #[track_caller]
    fn warns(&self, expected: &[&str]) -> &Self {
        let warnings = self.findings("warning[export-");
        assert_eq!(warnings, expected, "\n{}", self.outcome.stderr);
        self
    }

    /// Each finding as its rule, less `export-`, and the word of the input at its line and column.
    fn findings(&self, start: &str) -> Vec<String> {
        let lines: Vec<_> = self.outcome.stderr.lines().collect();
        let describe = |pair: &[&str]| {
            let rule = pair[0].split(['[', ']']).nth(1).unwrap().trim_start_matches("export-");
            let mut numbers = pair[1].rsplit(':').map(|number| number.parse::<usize>().unwrap() - 1);
            let (column, line) = (numbers.next().unwrap(), numbers.next().unwrap());
            let rest: String = self.input.lines().nth(line).unwrap().chars().skip(column).collect();
            let word = rest.split([' ', ',', '}', ']']).next().unwrap();
            format!("{rule} {}", word.trim_matches(['\'', ':']))
        };
        lines.windows(2).filter(|pair| pair[0].starts_with(start)).map(describe).collect()
    }
}
