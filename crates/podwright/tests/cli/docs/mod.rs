//! What the docs and the help show is what happens.

mod console;
mod help;
mod rules;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::repository;

/// Set this to have the tests write what they find into the docs, for review with `git diff`.
const UPDATE: &str = "PODWRIGHT_UPDATE_DOCS";

/// Runs a line of shell with the binary on `PATH`. Returns its status, and its two streams as one.
fn shell(line: &str, folder: &Path) -> (i32, String) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_podwright")).parent().unwrap();
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("exec 2>&1\n{line}")).current_dir(folder).stdin(Stdio::null());
    command.env_clear().env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    let output = command.env("KUBECONFIG", repository().join("no-such-kubeconfig")).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn needs_missing_feature(line: &str) -> bool {
    !cfg!(feature = "cluster") && (line.contains("podwright run") || line.contains("podwright status"))
}

/// The files at or below `path` that end in `extension`.
fn files(path: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = ignore::Walk::new(path).flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// How `file` differs from `expected`, if it does and is not to be updated.
fn staleness(file: &Path, expected: &str) -> Option<String> {
    let written = fs::read_to_string(file).unwrap_or_default();
    if written != expected && std::env::var_os(UPDATE).is_some() {
        fs::write(file, expected).unwrap();
        return None;
    }
    let same = written.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
    let from_there = |text: &str| text.lines().skip(same).take(8).collect::<Vec<_>>().join("\n");
    (written != expected).then(|| {
        let (file, line, written, expected) =
            (file.display(), same + 1, from_there(&written), from_there(expected));
        format!("{file}:{line} has\n{written}\nbut should have\n{expected}\n(set {UPDATE}=1 to update it)\n")
    })
}
