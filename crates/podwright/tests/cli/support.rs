//! Running the binary, and the files that it reads.

#![allow(dead_code, reason = "which helpers are used depends on the features")]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// What a run of the binary left behind.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// A temporary folder to run the binary in.
pub(crate) struct Folder(TempDir);

/// The root of the repository.
pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// The path that an ignored test needs from the environment.
pub(crate) fn path_from_env(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("this test needs {variable}")).into()
}

/// The binary, in the root of the repository, without colour and with no cluster to fall back on.
pub(crate) fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_podwright"));
    command.current_dir(repository()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.env("KUBECONFIG", repository().join("no-such-kubeconfig")).env_remove("KUBERNETES_SERVICE_HOST");
    command
}

/// Runs the binary in the root of the repository.
pub(crate) fn podwright(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Outcome {
    Outcome::of(command().args(args))
}

/// Runs the binary in the root of the repository, with `stdin` piped in.
pub(crate) fn pipe(stdin: impl Into<Vec<u8>>, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Outcome {
    Outcome::of(command().args(args).write_stdin(stdin))
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("a signal ended the program");
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Asserts the exit status, and shows all output if it differs.
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output as JSON.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    /// The findings in the output of `check --output json`, each as `severity rule field`.
    pub(crate) fn findings(&self) -> Vec<String> {
        let report = self.json();
        let resources = report["resources"].as_array().unwrap();
        let findings = resources.iter().flat_map(|resource| resource["findings"].as_array().unwrap());
        let words = |finding: &Value| {
            ["severity", "rule", "field"].map(|key| finding[key].as_str().unwrap_or_default()).join(" ")
        };
        findings.map(|finding| words(finding).trim_end().to_owned()).collect()
    }
}

impl Folder {
    /// A folder of `(path, content)` files.
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (path, content) in files {
            folder.write(path, content);
        }
        folder
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    /// Adds a file, and returns its full path.
    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Runs the binary in this folder.
    pub(crate) fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Outcome {
        Outcome::of(command().current_dir(self.path()).args(args))
    }
}
