//! Paths that cannot be read, and output that nobody reads.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::process::{Command, Output, Stdio};

use super::{READERS, run_on_file, with_file};
use crate::support::{Folder, repository};

#[test]
fn a_path_that_cannot_be_read_is_named() {
    let folder = Folder::with(&[("file", "")]);
    symlink("loop.yaml", folder.path().join("loop.yaml")).unwrap();
    for name in ["loop.yaml", "missing.yaml", "file/below.yaml"] {
        for reader in READERS {
            let outcome = run_on_file(reader.arguments, folder.path().join(name).to_str().unwrap()).exits(2);
            assert!(outcome.stderr.contains(name), "{}: {}", reader.arguments, outcome.stderr);
        }
    }
}

#[test]
fn a_folder_that_links_to_itself_is_read_once() {
    let folder =
        Folder::with(&[("a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b: c}}")]);
    symlink(".", folder.path().join("again")).unwrap();
    assert_eq!(folder.run(["check", "-o", "json", "."]).exits(0).json()["summary"]["valid"], 1);
    assert_eq!(
        folder.run(["export", "controlplane", "-o", "json", "."]).exits(0).json().as_array().unwrap().len(),
        1
    );
}

/// Unlike a pipe, which another test's child may briefly hold open, this refuses the very first write.
fn closed_pipe() -> Stdio {
    let (writer, _) = UnixStream::pair().unwrap();
    writer.shutdown(Shutdown::Write).unwrap();
    OwnedFd::from(writer).into()
}

fn run(arguments: &str, file: &str, stdout: Stdio, stderr: Stdio) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_podwright"));
    command.current_dir(repository().join("examples")).args(with_file(arguments, file));
    command.stdout(stdout).stderr(stderr).output().unwrap()
}

#[test]
fn a_closed_pipe_ends_any_command_quietly() {
    let readers = READERS.iter().map(|reader| (reader.arguments, reader.sample));
    let others = ["explain syntax", "compose --print-schema", "completions bash"].map(|words| (words, ""));
    for (arguments, file) in readers.chain(others) {
        let output = run(&arguments.replace("check", "check -o json"), file, closed_pipe(), Stdio::piped());
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(141), "{arguments}: {stderr}");
        assert!(!stderr.contains("pipe"), "{arguments}: {stderr}");
    }
}

#[test]
fn a_closed_standard_error_keeps_the_exit_status() {
    for reader in READERS {
        let output = run(reader.arguments, "missing.yaml", Stdio::null(), closed_pipe());
        assert_eq!(output.status.code(), Some(2), "{}", reader.arguments);
    }
}
