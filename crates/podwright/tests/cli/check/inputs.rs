//! Paths, streams, order and exit statuses.

use std::io::Write;
use std::process::{Command, Stdio};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{FORMATS, check, config_map, verdicts};
use crate::support::{Folder, pipe};

#[test]
fn the_exit_status_tells_errors_from_nothing_to_check() {
    let folder = Folder::with(&[
        ("good.yaml", &config_map("good")),
        ("bad.yaml", &config_map("Bad")),
        ("empty/comments.yaml", "# nothing\n---\n"),
        ("other/settings.json", "{}"),
    ]);
    for (args, status) in
        [("good.yaml", 0), ("good.yaml bad.yaml", 1), ("empty", 2), ("other", 2), ("-", 2), ("- -", 2)]
    {
        check(&folder, args).exits(status);
    }
}

#[test]
fn an_unreadable_path_hides_no_other() {
    let outcome = check(&Folder::with(&[("bad.yaml", &config_map("Bad"))]), "gone.yaml bad.yaml").exits(2);
    assert_eq!(verdicts(&outcome), ["bad.yaml invalid invalid-name"]);
    assert!(outcome.stderr.starts_with("error: cannot read gone.yaml: "), "{}", outcome.stderr);
}

#[test]
fn a_walk_leaves_out_hidden_ignored_and_other_files() {
    let (good, bad) = (config_map("good"), config_map("Bad"));
    let files = [
        (".gitignore", "out/\n"),
        ("out/a.yaml", &bad),
        (".ci/a.yaml", &bad),
        ("a.txt", &bad),
        ("b/a.YML", &good),
    ];
    assert_eq!(verdicts(&check(&Folder::with(&files), ".").exits(0)), ["b/a.YML valid"]);
}

#[test]
fn verdicts_keep_input_order_across_files_of_any_size() {
    let (folder, mut random, mut expected) = (Folder::with(&[]), StdRng::seed_from_u64(7), Vec::new());
    for file in 0..150 {
        let (documents, mut text) =
            (if file % 70 == 5 { 200 } else { random.random_range(0..4) }, String::new());
        for _ in 0..documents {
            let name = format!("{}{}", ["n", "N"][random.random_range(0..2)], expected.len());
            text += &format!(
                "---\n{}data:\n  filler: {}\n",
                config_map(&name),
                "x".repeat(random.random_range(1..4000))
            );
            expected.push((name.clone(), text.lines().count() - 5, name.starts_with('n')));
        }
        folder.write(&format!("{file:03}.yaml"), text);
    }
    let report = check(&folder, ".").exits(1).json();
    let found = report["resources"].as_array().unwrap().iter().map(|resource| {
        let line = resource["line"].as_u64().unwrap() as usize;
        (resource["name"].as_str().unwrap().to_owned(), line, resource["status"] == "valid")
    });
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_stream_longer_than_the_backlog_is_reported_whole() {
    let stream: String = (0..12_000).map(|n| format!("---\n{}", config_map(&format!("n{n}")))).collect();
    let report = pipe(stream, ["check", "-o", "json"]).exits(0).json();
    assert_eq!(
        (&report["summary"]["valid"], &report["resources"][11_999]["name"]),
        (&12_000.into(), &"n11999".into())
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    for format in FORMATS {
        let mut command = Command::new(env!("CARGO_BIN_EXE_podwright"));
        command
            .args(["check", "-o", format, "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        drop(child.stdout.take());
        // Another test's child may briefly share the pipe, so there must be more output than it holds.
        let stream = format!("---\n{}", config_map("Bad")).repeat(1500);
        child.stdin.take().unwrap().write_all(stream.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(141), &b""[..]), "{format}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_read_but_never_walked_and_broken_ones_are_reported() {
    let folder = Folder::with(&[("apps/a.yaml", &config_map("a")), ("shared.txt", &config_map("b"))]);
    let link = |target, name| std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    link("..", "apps/up");
    link(".", "apps/folder.yaml");
    link("../shared.txt", "apps/b.yaml");
    assert_eq!(verdicts(&check(&folder, "apps").exits(0)), ["apps/a.yaml valid", "apps/b.yaml valid"]);

    link("loop.yaml", "apps/loop.yaml");
    link("gone", "apps/broken.yaml");
    let outcome = check(&folder, "apps").exits(2);
    assert_eq!(verdicts(&outcome).len(), 2);
    assert!(
        outcome.stderr.contains("read apps/loop.yaml: ")
            && outcome.stderr.contains("read apps/broken.yaml: ")
    );
}
