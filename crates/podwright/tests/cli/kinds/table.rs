//! The objects in `cases/`, against their expected findings and against a real server.
//!
//! A line `== API_VERSION KIND` heads the cases of a kind. A case is one line of an object's fields, after
//! the release to check it for unless that is 1.34. Its findings follow on indented lines.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::{Folder, path_from_env};

const TABLES: [&str; 7] = [
    include_str!("cases/admission.txt"),
    include_str!("cases/extensions.txt"),
    include_str!("cases/names.txt"),
    include_str!("cases/networking.txt"),
    include_str!("cases/policy.txt"),
    include_str!("cases/storage.txt"),
    include_str!("cases/warnings.txt"),
];

struct Case {
    version: &'static str,
    text: String,
    findings: Vec<&'static str>,
}

fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut heading = String::new();
    for line in TABLES.iter().flat_map(|table| table.lines()).filter(|line| !line.is_empty()) {
        if let Some(kind) = line.strip_prefix("== ") {
            heading = format!("apiVersion: {}", kind.replace(' ', ", kind: "));
        } else if let Some(finding) = line.strip_prefix("    ") {
            cases.last_mut().unwrap().findings.push(finding);
        } else {
            let (version, fields) =
                line.split_once(' ').filter(|_| line.starts_with("1.")).unwrap_or(("1.34", line));
            let name = if fields.starts_with("metadata:") { "" } else { "metadata: {name: a}, " };
            cases.push(Case {
                version,
                text: format!("---\n{{{heading}, {name}{fields}}}\n"),
                findings: Vec::new(),
            });
        }
    }
    cases
}

fn folder_of(cases: &[&Case]) -> Folder {
    let folder = Folder::with(&[]);
    for (index, case) in cases.iter().enumerate() {
        folder.write(&format!("{index:04}/case.yaml"), &case.text);
    }
    folder
}

/// The findings about each case, in order.
fn check(folder: &Folder, version: &str) -> Vec<Vec<String>> {
    let report = folder.run(["check", "--output", "json", "--kubernetes-version", version, "."]).json();
    let words = |finding: &serde_json::Value| {
        ["severity", "rule", "field"].map(|key| finding[key].as_str().unwrap()).join(" ")
    };
    let resources = report["resources"].as_array().unwrap().iter();
    resources.map(|resource| resource["findings"].as_array().unwrap().iter().map(words).collect()).collect()
}

#[test]
fn each_case_has_its_findings() {
    let all = cases();
    for version in all.iter().map(|case| case.version).collect::<BTreeSet<_>>() {
        let cases: Vec<_> = all.iter().filter(|case| case.version == version).collect();
        let found = check(&folder_of(&cases), version);
        assert_eq!(found.len(), cases.len());
        for (case, findings) in cases.iter().zip(found) {
            assert_eq!(findings, case.findings, "for {version}:\n{}", case.text);
        }
    }
}

fn kubectl(folder: &Folder, args: &[&str]) -> (String, String) {
    let mut command = Command::new("kubectl");
    command.arg("--kubeconfig").arg(path_from_env("PODWRIGHT_REFERENCE_KUBECONFIG"));
    let output = command.current_dir(folder.path()).args(args).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn server_version(folder: &Folder) -> String {
    let version: serde_json::Value =
        serde_json::from_str(&kubectl(folder, &["get", "--raw", "/version"]).0).unwrap();
    version["gitVersion"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs PODWRIGHT_REFERENCE_KUBECONFIG"]
fn a_real_server_refuses_the_same_cases() {
    let all = cases();
    let folder = folder_of(&all.iter().collect::<Vec<_>>());
    let (_, errors) = kubectl(&folder, &["create", "--dry-run=server", "--recursive", "--filename", "."]);
    for (index, (case, findings)) in all.iter().zip(check(&folder, &server_version(&folder))).enumerate() {
        // A name is found to be taken only after validation has passed.
        let file = format!("{index:04}/case.yaml");
        let refusal = errors.lines().find(|line| line.contains(&file) && !line.contains("(AlreadyExists)"));
        let is_invalid = findings.iter().any(|finding| finding.starts_with("error"));
        assert_eq!(
            is_invalid,
            refusal.is_some(),
            "{}ours: {findings:?}\nthe server's: {refusal:?}",
            case.text
        );
    }
}

#[test]
#[ignore = "needs PODWRIGHT_REFERENCE_KUBECONFIG"]
fn a_real_server_has_the_same_gates_on() {
    use podwright::check::{Gate, Target, Version};

    let folder = Folder::with(&[]);
    let target = Target::from(server_version(&folder).parse::<Version>().unwrap());
    let (metrics, _) = kubectl(&folder, &["get", "--raw", "/metrics"]);
    for &gate in Gate::ALL {
        let series = format!("kubernetes_feature_enabled{{name=\"{}\"", gate.name());
        let is_on = metrics.lines().any(|line| line.starts_with(&series) && line.ends_with(" 1"));
        assert_eq!(target.enabled(gate), is_on, "{gate:?} in {}", target.version);
    }
}
