//! `import gameci`. The pod's part is played by a real `sh`, given what a kubelet would give it.

mod generated;
mod hooks;
mod objects;
mod secrets;
mod shell;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{Objects, container, decoded, items, text};
use crate::support::{Folder, Outcome, command};

/// The two lines that every build needs.
const BUILD: &str = "image: gcc:15\nscript: make\n";

fn import_in(folder: &Folder, file: &str, environment: &[(&str, &str)]) -> Outcome {
    let mut import = command();
    import.args(["import", "gameci", "-", "--seed", "1", "--output", "json"]).current_dir(folder.path());
    Outcome::of(import.env_clear().envs(environment.iter().copied()).write_stdin(file))
}

fn import(file: &str) -> Outcome {
    import_in(&Folder::with(&[]), file, &[])
}

/// Imports [`BUILD`] and more inputs, which begin on line 3.
fn import_with(inputs: &str) -> Outcome {
    import(&format!("{BUILD}{inputs}"))
}

#[track_caller]
fn objects_with(inputs: &str) -> Objects {
    Objects::of(import_with(inputs))
}

/// What a kubelet does to a command, an argument or a variable's value.
fn expand(mut rest: &str, variables: &BTreeMap<String, String>) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = rest.split_once('$') {
        let reference = after.strip_prefix('(').and_then(|inside| inside.split_once(')'));
        let known = reference.and_then(|(name, tail)| Some((variables.get(name)?.as_str(), tail)));
        let (value, tail) = known.unwrap_or(("$", after.strip_prefix('$').unwrap_or(after)));
        expanded.extend([before, value]);
        rest = tail;
    }
    expanded + rest
}

/// The environment of a Job's container.
fn variables(objects: &Objects, job: &Value) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for entry in items(&container(job)["env"]) {
        let reference = &entry["valueFrom"]["secretKeyRef"];
        let value = match reference["name"].as_str() {
            Some(name) => decoded(&objects.named("Secret", name)["data"][text(&reference["key"])]),
            None => expand(text(&entry["value"]), &variables),
        };
        assert_eq!(variables.insert(text(&entry["name"]).to_owned(), value), None, "{entry} is repeated");
    }
    variables
}

/// The process of a Job's container, in `folder`.
fn process(objects: &Objects, job: &Value, folder: &Path) -> Command {
    let variables = variables(objects, job);
    let mut process = Command::new(text(&container(job)["command"][0]));
    process.args(items(&container(job)["args"]).iter().map(|argument| expand(text(argument), &variables)));
    process.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).envs(variables);
    process.current_dir(folder).stdin(Stdio::null());
    process
}

/// Runs a Job, and returns its status and what it printed between the banners.
fn run_job(objects: &Objects, job: &Value) -> (i32, String) {
    let output = process(objects, job, Folder::with(&[]).path()).output().unwrap();
    let log = String::from_utf8(output.stdout).unwrap();
    let (_, log) = log.split_once('\n').unwrap();
    let (log, _) = log.rsplit_once("--- end: ").unwrap_or_else(|| panic!("no closing banner in {log}"));
    (output.status.code().unwrap(), log.to_owned())
}

/// Imports a build of one Job, and runs it.
#[track_caller]
fn run(file: &str) -> (i32, String) {
    let objects = Objects::of(import(&format!("image: gcc:15\n{file}")));
    run_job(&objects, objects.only("Job"))
}
