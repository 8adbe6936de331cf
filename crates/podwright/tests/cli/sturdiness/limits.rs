//! Input past a limit is refused by name, in 512 MB of address space.

use assert_cmd::Command;

use super::{READERS, messages, with_file};
use crate::support::{Folder, Outcome, repository};

#[track_caller]
fn assert_refused(arguments: &str, file: &str, limit: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 524288 && exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_podwright")]);
    let outcome =
        Outcome::of(shell.current_dir(repository().join("examples")).args(with_file(arguments, file)));
    assert_ne!(outcome.status, 0, "{arguments}");
    let messages = messages(arguments, outcome);
    assert!(messages.contains(limit), "{arguments}: {messages:.2000}");
}

#[track_caller]
fn assert_all_refuse(text: &str, limit: &str) {
    let folder = Folder::with(&[]);
    let file = folder.write("input.yaml", text);
    for reader in READERS {
        assert_refused(reader.arguments, file.to_str().unwrap(), limit);
    }
}

/// Each level has nine copies of the one before.
fn alias_bomb(levels: usize) -> String {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    format!("a0: &a0 x\n{}", (1..=levels).map(level).collect::<String>())
}

#[test]
fn an_alias_bomb_is_refused() {
    assert_all_refuse(&alias_bomb(12), "aliases expand to more than");
}

#[test]
fn many_small_alias_bombs_are_refused() {
    let folder = Folder::with(&[]);
    let file = folder.write("input.yaml", (alias_bomb(5) + "---\n").repeat(100));
    assert_refused("compose @", file.to_str().unwrap(), "1000 times the document's size");
}

#[test]
fn too_many_values_are_refused_before_they_take_memory() {
    let folder = Folder::with(&[]);
    for item in ["- a: b\n", "-\n-\n-\n", "- [1,1]\n"] {
        let file = folder.write("input.yaml", item.repeat(1_000_001));
        assert_refused("check @", file.to_str().unwrap(), "more than 3000000 values");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for opening in ["[", "{\"a\":", "- "] {
        assert_all_refuse(&opening.repeat(10_000), "more than 128 deep");
    }
}

#[test]
fn an_endless_line_is_refused() {
    for arguments in ["check @", "compose -p @ compose/template.yaml", "import gameci @"] {
        assert_refused(arguments, "/dev/zero", "larger than 64 MiB");
    }
}
