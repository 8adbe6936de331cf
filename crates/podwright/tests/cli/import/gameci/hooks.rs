//! Hooks, steps and their files.

use serde_json::json;

use super::{BUILD, import, import_in, import_with, objects_with, run, run_job};
use crate::import::{Objects, assert_refused, assert_warns, container, text};
use crate::support::Folder;

fn logs(objects: &Objects) -> Vec<String> {
    objects.all("Job").into_iter().map(|job| run_job(objects, job).1.replace('\n', " ")).collect()
}

#[test]
fn several_hooks_and_lists_of_commands_are_lines() {
    let file = "script: [echo c, echo d]
commandHooks: [{hook: before, commands: [echo a, 'echo b # note']}, {hook: after, commands: echo e}]";
    assert_eq!(run(file), (0, "a\nb\nc\nd\ne\n".into()));
}

#[test]
fn a_hook_runs_once_at_each_position() {
    let file = "
image: gcc:15
script: echo build
preBuildSteps: {commands: echo step}
commandHooks:
  - {hook: [before, after], step: build, commands: echo around}
  - {hook: [before, after, before], commands: echo any}
  - {hook: before, step: [setup], commands: echo setup}
";
    assert_eq!(logs(&Objects::of(import(file))), ["any step any ", "any setup around build around any "]);
}

#[test]
fn every_entry_of_every_file_follows_the_inline_ones() {
    let folder = Folder::with(&[
        ("game-ci/command-hooks/b.yaml", "{hook: [before, after], commands: echo b$T, secrets: {T: '!'}}"),
        (
            "game-ci/command-hooks/a.yaml",
            "- {hook: before, commands: echo a1}\n- {hook: before, commands: echo a2}",
        ),
        ("game-ci/command-hooks/unnamed.yaml", "{hook: before, commands: echo never}"),
        (
            "game-ci/container-hooks/s.yaml",
            "- {hook: after, commands: echo s1}\n- {hook: before, commands: echo s2}",
        ),
    ]);
    let inline = "commandHooks: [{hook: before, commands: echo inline}]\ncommandHookFiles: b, a";
    let objects = Objects::of(import_in(&folder, &format!("image: i\nscript: echo c\n{inline}"), &[]));
    assert_eq!(logs(&objects), ["inline a1 a2 b! c b! "]);

    let steps =
        "containerHookFiles: s\npreBuildSteps: {commands: echo pre}\npostBuildSteps: {commands: echo post}";
    let objects = Objects::of(import_in(&folder, &format!("image: i\nscript: echo c\n{steps}"), &[]));
    assert_eq!(logs(&objects), ["pre ", "s2 ", "c ", "post ", "s1 "]);
}

#[test]
fn bad_hooks_and_files_are_errors_at_their_own_lines() {
    let folder = Folder::with(&[
        ("game-ci/command-hooks/broken.yaml", "hook: [before"),
        ("game-ci/command-hooks/vague.yaml", "commands: ls\nhook: beforehand"),
    ]);
    let inputs =
        "commandHookFiles: broken,missing,vague\ncontainerHookFiles: ../up\ncommandHooks: [{commands: ls}]";
    assert_refused(
        import_in(&folder, &format!("{BUILD}{inputs}"), &[]),
        &[
            "error[import-reference] 3",
            "error[import-value] 4",
            "error[import-format] 5",
            "error[syntax] game-ci/command-hooks/broken.yaml:1",
            "error[import-value] game-ci/command-hooks/vague.yaml:2",
        ],
    );
    assert_refused(import_with("commandHooks: {hook: before, commands: ls}"), &["error[import-format] 3"]);
}

#[test]
fn both_names_of_an_input_work_but_not_together() {
    let hook = "[{hook: before, commands: ls}]";
    for (one, other) in [
        ("customCommandHooks", "commandHooks"),
        ("preBuildSteps", "preBuildContainerHooks"),
        ("postBuildSteps", "postBuildContainerHooks"),
    ] {
        let objects = objects_with(&format!("{one}: {hook}"));
        assert_ne!(objects, objects_with(""));
        assert_eq!(objects, objects_with(&format!("{other}: '{hook}'")));
    }
    assert_refused(import_with("customHookFiles: gone"), &["error[import-reference] 3"]);
    let both = format!("commandHooks: {hook}\ncustomCommandHooks: {hook}");
    assert_refused(import_with(&both), &["error[import-conflict] 4"]);
}

#[test]
fn each_step_is_a_job_with_a_name_of_its_own() {
    let long = "A very long name! ".repeat(6);
    let steps = json!([{"name": long, "commands": "a", "allowFailure": true}, {"name": long, "commands": "b", "image": "i"}]);
    let objects = objects_with(&format!("projectPath: game\npreBuildSteps: {steps}"));
    let jobs = objects.all("Job");
    let guid = text(&jobs[0]["metadata"]["labels"]["buildGuid"]);
    let summary = |job: &&serde_json::Value| {
        let name = text(&job["metadata"]["name"]);
        assert!(name.len() <= 63, "{name}");
        let step = name.strip_prefix(&format!("unity-builder-job-{guid}-")).unwrap();
        json!([step, container(job)["image"], container(job)["workingDir"], job["metadata"]["annotations"]])
    };
    let project = format!("/data/{guid}/repo/game/");
    assert_eq!(
        jobs.iter().map(summary).collect::<Vec<_>>(),
        [
            json!(["1-a-very-long-name-a-very-long", "ubuntu", project, {"podwright.dev/allow-failure": "true"}]),
            json!(["2-a-very-long-name-a-very-long", "i", project, null]),
            json!(["3-build", "gcc:15", "/data/", null]),
        ]
    );
}

#[test]
fn a_custom_job_replaces_the_build() {
    let steps = "customJob: [{commands: echo one}, {commands: echo two}]";
    assert_eq!(logs(&assert_warns(import(steps), &[])), ["one ", "two "]);
    assert_warns(import_with(steps), &["warning[import-ignored] 1", "warning[import-ignored] 2"]);
}
