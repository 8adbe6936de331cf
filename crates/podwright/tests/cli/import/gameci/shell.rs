//! What the generated shell text does.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use serde_json::json;

use super::{import, objects_with, process, run, run_job};
use crate::import::generate::Dice;
use crate::import::{Objects, container, text};
use crate::support::Folder;

#[test]
fn hooks_and_the_command_run_in_order_with_the_commands_status() {
    let file = r#"
image: gcc:15
script: make() { echo "make $1"; return 3; }; make player
commandHooks: |
  - {name: licence, hook: before, commands: "echo pid $$", secrets: [{name: seatToken, value: abc}]}
  - {name: warm, hook: before, commands: "mkdir -p cache"}
  - {name: report, hook: after, commands: "ls; echo $SEAT_TOKEN"}
"#;
    let objects = Objects::of(import(file));
    let (status, log) = run_job(&objects, objects.only("Job"));
    let (pid, rest) = log.strip_prefix("pid ").unwrap().split_once('\n').unwrap();
    assert!(pid.parse::<u32>().is_ok(), "{log}");
    assert_eq!((status, rest), (3, "make player\ncache\nabc\n"));
    assert!(!objects.only("Job").to_string().contains("abc"));
}

#[test]
fn the_first_failure_is_the_status_and_after_hooks_always_run() {
    for (before, script, after, status, log) in [
        ("true", "echo c", "true", 0, "c\nlast\n"),
        ("false", "echo c", "true", 1, "last\n"),
        ("exit 4", "echo c", "exit 5", 4, "last\n"),
        ("true", "exit 3", "exit 0", 3, "last\n"),
        ("true", "(exit 3)", "false", 3, "last\n"),
        ("true", "true", "exit 5", 5, "last\n"),
        ("true", "false; echo c", "true", 0, "c\nlast\n"),
        ("set -e", "false; echo c", "true", 1, "last\n"),
        ("set -eu", "echo c", "true", 0, "c\nlast\n"),
        ("true", "exec sh -c 'exit 6'", "true", 6, "last\n"),
        ("true", "trap 'echo own' EXIT; exit 7", "true", 7, "own\nlast\n"),
        ("true", "trap 'echo own' EXIT", "true", 0, "last\nown\n"),
        ("trap 'echo own $?' EXIT", "(exit 3)", "true", 3, "last\nown 3\n"),
        ("true", "true", "trap 'echo own' EXIT; exit 2", 2, "own\nlast\n"),
        ("true", "exit 3", "exec echo replaced", 3, "replaced\nlast\n"),
        ("IFS=0123456789", "true", "true", 0, "last\n"),
        ("true", "echo 'open", "true", 2, "last\n"),
        ("true", "sh -c 'kill -KILL $$'", "true", 137, "last\n"),
        ("true", "exit 200", "true", 200, "last\n"),
        ("true", "# nothing", "true", 0, "last\n"),
    ] {
        let hooks = json!([
            {"hook": "before", "commands": before},
            {"hook": "after", "commands": after},
            {"hook": "after", "commands": "echo last"},
        ]);
        let outcome = run(&format!("script: {}\ncommandHooks: {hooks}", json!(script)));
        assert_eq!(outcome, (status, log.into()), "{before} / {script} / {after}");
    }
}

#[test]
fn all_parts_share_their_state() {
    let file = "
script: echo $A ${PWD##*/}; B=2
commandHooks:
  - {hook: before, commands: [export A=1, mkdir sub, cd sub]}
  - {hook: after, commands: 'echo $B ${PWD##*/}; C=3'}
  - {hook: after, commands: echo $C}
";
    assert_eq!(run(file), (0, "1 sub\n2 sub\n3\n".into()));
    assert_eq!(run(&file.replace("B=2", "B=2; exit 4")), (4, "1 sub\n2 sub\n3\n".into()));
}

#[test]
fn any_text_reaches_the_shell_as_it_was_written() {
    let mut dice = Dice::new(8);
    for _ in 0..40 {
        let [script, hook, plain, secret, name] = std::array::from_fn(|_| dice.text());
        let print = |text: &str| format!("cat <<'END'\n{text}\nEND");
        let file = json!({
            "image": "gcc:15",
            "env": {"X": "expanded", "Y": plain},
            "secrets": {"Z": secret},
            "customJob": {"name": name, "commands": [print(&script), r#"printf '%s|' "$Y" "$Z""#]},
            "commandHooks": [{"hook": ["before", "after"], "commands": print(&hook)}],
        });
        let objects = Objects::of(import(&file.to_string()));
        let log = format!("{hook}\n{script}\n{plain}|{secret}|{hook}\n");
        assert_eq!(run_job(&objects, objects.only("Job")), (0, log), "{file}");
    }
}

/// Sends SIGTERM once the script has printed `ready`, and returns the status and the rest of the log.
fn terminate(script: &str) -> (i32, String) {
    let file = json!({"image": "gcc:15", "script": script, "commandHooks": [{"hook": "after", "commands": "echo after"}]});
    let (objects, folder) = (Objects::of(import(&file.to_string())), Folder::with(&[]));
    let mut shell = process(&objects, objects.only("Job"), folder.path());
    let mut shell = shell.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut log = BufReader::new(shell.stdout.take().unwrap());
    assert!(log.by_ref().lines().any(|line| line.unwrap() == "ready"));
    assert!(
        Command::new("sh").args(["-c", &format!("kill -TERM {}", shell.id())]).status().unwrap().success()
    );
    let rest = std::io::read_to_string(log).unwrap();
    (shell.wait().unwrap().code().unwrap(), rest.split_once("--- end").unwrap().0.to_owned())
}

#[test]
#[cfg(target_os = "linux")]
fn sigterm_reaches_the_command_and_after_hooks_still_run() {
    // It ends by itself, so that a lost signal fails the test and does not hang it.
    let idle = "echo ready; for second in $(seq 60); do sleep 1; done";
    let tool = format!("sh -c 'trap \"echo saved; exit 9\" TERM; {idle}'");
    assert_eq!(terminate(&format!("{tool}; echo skipped")), (9, "saved\nafter\n".into()));
    assert_eq!(terminate(&format!("exec {tool}")), (9, "saved\nafter\n".into()));
    assert_eq!(terminate(&format!("sh -c '{idle}'; echo skipped")), (143, "after\n".into()));
    assert_eq!(terminate(&format!("trap 'exit 8' TERM; {idle}")), (8, "after\n".into()));
}

#[test]
fn the_stop_hook_is_optional_and_does_not_wait() {
    assert_eq!(container(objects_with("").only("Job")).get("lifecycle"), None);
    for (hook, script) in [("echo $$ $(X)", "echo $$ $(X)"), ("true", "/steps/return_license.sh || true")] {
        let objects = objects_with(&format!("stopHook: {hook}"));
        let command = &container(objects.only("Job"))["lifecycle"]["preStop"]["exec"]["command"];
        assert_eq!(command, &json!(["/bin/sh", "-c", script]));
        assert!(!text(&container(objects.only("Job"))["args"][1]).contains("sleep"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_sigterm_at_the_very_start_is_not_lost() {
    let file = "image: i\nscript: kill -TERM $$; sleep 5; echo missed\ncommandHooks: [{hook: after, commands: echo after}]";
    let objects = Objects::of(import(file));
    for _ in 0..10 {
        assert_eq!(run_job(&objects, objects.only("Job")), (143, "after\n".into()));
    }
}
