//! The cases for `podwright check`.

use anyhow::Result;

use super::Args;
use super::case::{Case, Stage};
use super::manifests::Manifests;

const MB: usize = 1_000_000;
const FILE: &str = "input.yaml";
const TREE: &str = "tree";

pub(super) fn cases(args: &Args) -> Result<Vec<Case>> {
    let usual = args.folder.as_deref().map_or_else(|| Ok(Manifests::valid()), Manifests::from_folder)?;
    let schemas = args.peer_schemas.as_ref().map(|folder| folder.canonicalize()).transpose()?;
    let with_peer = |case: Case, rest: &[&str]| {
        let Some(schemas) = &schemas else { return case };
        let location = format!("{}/{{{{.ResourceKind}}}}{{{{.KindSuffix}}}}.json", schemas.display());
        let options = ["-strict", "-summary", "-ignore-missing-schemas", "-schema-location", &location];
        case.peer("kubeconform", options.iter().chain(rest).copied())
    };
    let stream = |name: &str, args: &str, manifests: &Manifests, bytes: usize| {
        let manifests = manifests.clone();
        let prepare = move |folder: &std::path::Path| manifests.write_stream(&folder.join(FILE), bytes);
        Case::new(format!("check: {name}"), &format!("check -k 1.34 {args}"), prepare)
    };
    let file =
        |name: &str, manifests: &Manifests, bytes| with_peer(stream(name, FILE, manifests, bytes), &[FILE]);
    let tree = |files: usize| {
        let manifests = usual.clone();
        let case =
            Case::new(format!("check: {files} files"), &format!("check -k 1.34 {TREE}"), move |folder| {
                manifests.write_tree(&folder.join(TREE), files)
            });
        with_peer(case, &[TREE]).stage(Stage::Syntax, TREE)
    };

    let stages = [Stage::Syntax, Stage::Parse, Stage::Check, Stage::Write];
    let from_usual = [
        file("one small file", &usual, 1),
        file("4 MB stream", &usual, 4 * MB).stage(Stage::Syntax, FILE),
        stages.into_iter().fold(file("40 MB stream", &usual, 40 * MB), |case, stage| case.stage(stage, FILE)),
        stream("400 MB on stdin", "-", &usual, 400 * MB).stdin(FILE),
        tree(1_000),
        tree(10_000),
    ];
    // Only the manifests that are made here are known to be valid.
    let mut cases: Vec<_> = from_usual
        .into_iter()
        .map(|case| if args.folder.is_some() { case.may_find_errors() } else { case })
        .collect();
    cases.extend([
        stream("400 MB on stdin, all invalid", "-o short -", &Manifests::invalid(), 400 * MB)
            .stdin(FILE)
            .may_find_errors(),
        file("40 MB of JSON", &Manifests::json(), 40 * MB),
        file("1 MB ConfigMap", &Manifests::new(|_| config_map(10_000)), 1),
        file("pod with 5000 variables", &Manifests::new(|_| pod(5_000)), 1),
        file("pod with 50000 variables", &Manifests::new(|_| pod(50_000)), 1),
    ]);
    let formats = [
        ("pretty", "text"),
        ("short", "text"),
        ("json", "json"),
        ("sarif", "json"),
        ("junit", "junit"),
        ("github", "text"),
    ];
    for (format, nearest) in formats {
        let name = format!("4 MB, all invalid, as {format}");
        let case = stream(&name, &format!("-o {format} {FILE}"), &Manifests::invalid(), 4 * MB);
        cases.push(with_peer(case, &["-output", nearest, FILE]).may_find_errors());
    }
    Ok(cases)
}

fn config_map(keys: usize) -> String {
    let data: String =
        (0..keys).map(|key| format!("  page-{key}.txt: {}\n", "lorem ipsum ".repeat(7))).collect();
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: pages\ndata:\n{data}")
}

fn pod(variables: usize) -> String {
    let env: String =
        (0..variables).map(|n| format!("    - name: SETTING_{n}\n      value: v{n}\n")).collect();
    let head = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n";
    format!("{head}spec:\n  containers:\n  - name: web\n    image: nginx\n    env:\n{env}")
}
