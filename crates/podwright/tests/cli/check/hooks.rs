//! The commands of the pre-commit hook and the GitHub Action.

use std::fs;

use podwright::document::{Node, parse_str};

use super::config_map;
use crate::support::{Folder, Outcome, repository};

fn definition(file: &str) -> Node {
    parse_str(file, &fs::read_to_string(repository().join(file)).unwrap()).remove(0).root.unwrap()
}

#[test]
fn the_pre_commit_hook_checks_the_repository() {
    let hooks = definition(".pre-commit-hooks.yaml");
    let field = |key| hooks.items()[0].get(key).unwrap();
    let entry = field("entry").as_str().unwrap().strip_prefix("podwright ").unwrap();
    let args = entry.split(' ').chain(field("args").items().iter().filter_map(Node::as_str));
    assert!(
        Folder::with(&[("apps/a.yaml", &config_map("Bad"))])
            .run(args)
            .exits(1)
            .stdout
            .contains("apps/a.yaml:4:9")
    );
}

#[test]
fn the_action_passes_its_inputs_as_text() {
    let action = definition("action.yml");
    let last_step = action.get("runs").unwrap().get("steps").unwrap().items().last().unwrap();
    let bad = config_map("Bad");
    let folder = Folder::with(&[
        ("my apps/a.yaml", &bad),
        ("my apps/b.gen.yaml", &bad),
        ("$(id).yaml", &bad),
        ("c.gen.yaml", ""),
    ]);
    fs::create_dir_all(folder.path().join("podwright/bin")).unwrap();
    std::os::unix::fs::symlink(
        env!("CARGO_BIN_EXE_podwright"),
        folder.path().join("podwright/bin/podwright"),
    )
    .unwrap();

    let mut bash = assert_cmd::Command::new("bash");
    bash.args(["-e", "-c", last_step.get("run").unwrap().as_str().unwrap()]).current_dir(folder.path());
    bash.envs([
        ("PATHS", "my apps\n$(id).yaml\n"),
        ("ARGS", "--exclude *.gen.yaml"),
        ("OUTPUT", "github"),
        ("REPORT", "out"),
    ]);
    Outcome::of(bash.env("RUNNER_TEMP", folder.path())).exits(1);
    let report = fs::read_to_string(folder.path().join("out")).unwrap();
    let files: Vec<_> =
        report.lines().filter_map(|line| line.strip_prefix("::error file=")?.split(',').next()).collect();
    assert_eq!(files, ["my apps/a.yaml", "$(id).yaml"]);
}
