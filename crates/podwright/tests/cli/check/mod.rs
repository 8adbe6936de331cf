//! `podwright check` as a whole. The rules themselves are tested by kind.

mod definitions;
mod formats;
#[cfg(unix)]
mod hooks;
mod inputs;
mod repositories;
mod settings;

use crate::support::{Folder, Outcome};

const FORMATS: [&str; 6] = ["pretty", "short", "json", "sarif", "junit", "github"];

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

fn check(folder: &Folder, args: &str) -> Outcome {
    folder.run(["check", "--output", "json"].into_iter().chain(args.split_whitespace()))
}

/// Each resource as its file, then its reason or else its status, then its rules.
fn verdicts(outcome: &Outcome) -> Vec<String> {
    let report = outcome.json();
    let verdict = |resource: &serde_json::Value| {
        let status = if resource["status"] == "skipped" { &resource["reason"] } else { &resource["status"] };
        let rules = resource["findings"].as_array().unwrap().iter().map(|finding| &finding["rule"]);
        [&resource["file"], status]
            .into_iter()
            .chain(rules)
            .map(|word| word.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    report["resources"].as_array().unwrap().iter().map(verdict).collect()
}
