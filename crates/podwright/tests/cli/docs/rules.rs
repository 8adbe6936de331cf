//! Every rule has a page, and the page's samples do what it says.

use std::collections::BTreeSet;
use std::fs;

use podwright::explain::Explanation;

use super::{files, needs_missing_feature, shell, staleness};
use crate::support::{Folder, podwright, repository};

/// The status and output of the sample in these parts of a page, unless it is only for show.
fn run_sample(shared: &str, own: &str) -> Option<(i32, String)> {
    let (folder, mut command, mut has_files) = (Folder::with(&[]), "podwright check input.yaml", false);
    for block in [shared, own].iter().flat_map(|part| part.split("```").skip(1).step_by(2)) {
        let (info, text) = block.split_once('\n').unwrap();
        match info.split_once(' ').unwrap_or((info, "input.yaml")) {
            ("sh", _) => command = text,
            ("text", "input.yaml") => {}
            (_, file) => has_files = folder.write(file, text).exists(),
        }
    }
    (has_files && !needs_missing_feature(command)).then(|| shell(command, folder.path()))
}

#[test]
fn wrong_samples_break_their_rule_and_right_ones_do_not() {
    let mut failures = Vec::new();
    for page in Explanation::ALL {
        let parts = page
            .body()
            .split_once("## Wrong\n")
            .and_then(|(shared, rest)| Some((shared, rest.split_once("## Right\n")?)));
        let (shared, (wrong, right)) = parts.unwrap_or_else(|| panic!("{} lacks a sample", page.rule));
        let mark = format!("[{}]", page.rule);
        if let Some((_, output)) = run_sample(shared, wrong).filter(|(_, output)| !output.contains(&mark)) {
            failures.push(format!("the wrong sample of {mark} gives:\n{output}"));
        }
        if let Some((_, output)) =
            run_sample(shared, right).filter(|(status, output)| *status != 0 || output.contains(&mark))
        {
            failures.push(format!("the right sample of {mark} gives:\n{output}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn rules_and_pages_correspond() {
    let mut rules = BTreeSet::new();
    let crates = fs::read_dir(repository().join("crates")).unwrap();
    for file in crates.flat_map(|entry| files(&entry.unwrap().path().join("src"), "rs")) {
        let source = fs::read_to_string(file).unwrap();
        let code = source
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        rules.extend(
            code.filter_map(|line| Some(line.split_once("Rule::new(\"")?.1.split_once('"')?.0.to_owned())),
        );
    }
    let pages: BTreeSet<_> = Explanation::ALL.iter().map(|page| page.rule.to_owned()).collect();
    let (unexplained, unused): (Vec<_>, Vec<_>) =
        (rules.difference(&pages).collect(), pages.difference(&rules).collect());
    assert!(
        unexplained.is_empty() && unused.is_empty(),
        "rules with no page: {unexplained:?}; pages with no rule: {unused:?}"
    );
}

#[test]
fn the_rules_page_is_current() {
    let page = podwright(["explain", "--markdown"]).exits(0).stdout;
    if let Some(difference) = staleness(&repository().join("docs/rules.md"), &page) {
        panic!("{difference}");
    }
}

#[test]
fn explain_shows_lists_and_suggests() {
    let shown = podwright(["explain", "selector-mismatch"]).exits(0).stdout;
    assert!(shown.starts_with("selector-mismatch: A selector does not match"), "{shown}");
    assert!(shown.contains("\nWrong:\n\n    apiVersion: apps/v1\n") && !shown.contains("```"), "{shown}");
    assert_eq!(podwright(["explain"]).exits(0).stdout.lines().count(), Explanation::ALL.len());
    assert!(
        podwright(["explain", "selector-mismach"])
            .exits(2)
            .stderr
            .contains("did you mean `selector-mismatch`?")
    );
}
