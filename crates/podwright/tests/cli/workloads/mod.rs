//! The verdict on workloads, from the manifests beside this file.
//!
//! A comment such as `#> conflict, warning pods-refused` lists the findings that its line must get.
//! No other line may get an error. The manifests are for Kubernetes 1.34, or for the release in their name.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Folder, path_from_env, pipe, podwright, repository};

fn manifests() -> impl Iterator<Item = (PathBuf, String)> {
    let folder = fs::read_dir(repository().join("crates/podwright/tests/cli/workloads")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "yaml");
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

fn release(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().filter(|stem| stem.starts_with("1.")).unwrap_or("1.34")
}

#[test]
fn each_finding_is_at_its_marked_line() {
    for (path, text) in manifests() {
        let mut expected = Vec::new();
        for (line, marks) in
            (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once("#> ")?.1)))
        {
            expected.extend(marks.split(", ").map(|mark| (line, mark.to_owned())));
        }
        let report =
            podwright(["check", "-ojson", "--kubernetes-version", release(&path), path.to_str().unwrap()])
                .json();
        let mut found = Vec::new();
        for finding in
            report["resources"].as_array().unwrap().iter().flat_map(|it| it["findings"].as_array().unwrap())
        {
            let (line, rule) = (finding["line"].as_u64().unwrap(), finding["rule"].as_str().unwrap());
            let warning = (line, format!("warning {rule}"));
            match finding["severity"].as_str().unwrap() {
                "error" => found.push((line, rule.to_owned())),
                _ => found.extend(expected.contains(&warning).then_some(warning)),
            }
        }
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{}", path.display());
    }
}

#[test]
#[ignore = "needs PODWRIGHT_REFERENCE_KUBECONFIG, for a 1.34 server, and kubectl"]
fn the_server_refuses_just_the_documents_that_have_an_error() {
    let kubeconfig = path_from_env("PODWRIGHT_REFERENCE_KUBECONFIG");
    for (_, text) in manifests().filter(|(path, _)| release(path) == "1.34") {
        for document in text.split("\n---\n") {
            let folder = Folder::with(&[("object.yaml", document)]);
            let mut kubectl = Command::new("kubectl");
            kubectl.arg("--kubeconfig").arg(&kubeconfig).current_dir(folder.path());
            let answer = kubectl.args(["create", "--dry-run=server", "-f", "object.yaml"]).output().unwrap();
            let has_error = document.split("#> ").skip(1).any(|mark| !mark.starts_with("warning"));
            assert_eq!(answer.status.success(), !has_error, "{document}\n{answer:?}");
        }
    }
}

#[test]
fn a_mistyped_field_brings_no_other_findings() {
    let text = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}},
        template: {metadata: {label: {a: b}}, spec: {volumes: {name: data},
        containers: [{name: web, Image: web, volumeMounts: [{name: data, mountPath: /data}]}]}}}}";
    assert_eq!(
        pipe(text, ["check", "-ojson", "-"]).exits(1).findings(),
        [
            "error unknown-field spec.template.metadata.label",
            "error wrong-type spec.template.spec.volumes",
            "error unknown-field spec.template.spec.containers[0].Image",
        ]
    );
}
