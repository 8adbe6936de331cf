//! Asking a real API server.

use assert_cmd::Command;
use serde_json::Value;

use crate::support::{Outcome, path_from_env};

/// Runs kubectl against the reference server, with `objects` as its file.
pub(crate) fn kubectl(args: &[&str], objects: &[Value]) -> Outcome {
    let mut kubectl = Command::new("kubectl");
    kubectl.arg("--kubeconfig").arg(path_from_env("PODWRIGHT_REFERENCE_KUBECONFIG"));
    // Not a List, which kubectl would validate itself and refuse whole.
    let stream: String = objects.iter().map(|object| format!("{object}\n")).collect();
    Outcome::of(kubectl.args(args).args(["--filename", "-"]).write_stdin(stream))
}

/// Asserts that a strict dry run creates every object. Their namespaces must exist.
#[track_caller]
pub(crate) fn assert_accepted(objects: &[Value]) {
    let outcome = kubectl(&["create", "--dry-run=server", "--validate=strict", "--output=name"], objects);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(outcome.stdout.lines().count(), objects.len());
}
