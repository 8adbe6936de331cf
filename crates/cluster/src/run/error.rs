//! Why a run has no status to report.

use std::io;
use std::time::Duration;

use podwright_document::{Finding, Printable, one_of};

use crate::api::{Action, ApiError};

/// What ended a run before its steps had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// A request failed.
    #[error(transparent)]
    Api(#[from] ApiError),
    /// The account lacks permissions that the run would need. Nothing was created.
    #[error("this account may not {}; ask for a Role that allows it", list(.0))]
    Denied(Vec<Action>),
    /// An object of the same name exists, and was left as it is.
    #[error("{} already exists; delete it, or use another name or `generateName`", Printable(.0))]
    NameTaken(String),
    /// An object of the same name exists, but is on its way out.
    #[error("{} is being deleted; run again once it has gone", Printable(.0))]
    BeingDeleted(String),
    /// There is nothing of this name to attach to.
    #[error("there is no job or pod {}; check the name and --namespace", Printable(.0))]
    NothingToAttach(String),
    /// The step to attach to has no container of this name.
    #[error("there is no container {}; check --container", Printable(.0))]
    NoSuchContainer(String),
    /// The cluster changed an object in a way that the profile forbids.
    #[error("the cluster changed {} in a way that the profile forbids", Printable(.subject))]
    Drift {
        /// Such as `pod/agent`.
        subject: String,
        /// The changes.
        findings: Vec<Finding>,
    },
    /// A step could no longer be followed. It was left as it is, with its companions.
    #[error(transparent)]
    Lost(ApiError),
    /// The run's own time limit was reached.
    #[error("the run did not end within {0:?}; raise --timeout to allow more")]
    TimedOut(Duration),
    /// The caller asked for the run to stop.
    #[error("interrupted")]
    Interrupted,
    /// The logs could not be written.
    #[error("cannot write the logs")]
    Output(#[source] io::Error),
    /// The values of the Secrets are beyond what can be searched for.
    #[error("the Secrets are too large to mask")]
    Unmaskable(#[from] aho_corasick::BuildError),
}

impl RunError {
    pub(super) fn name_taken(subject: String, refusal: &ApiError) -> Self {
        if refusal.cause().contains("is being deleted") {
            Self::BeingDeleted(subject)
        } else {
            Self::NameTaken(subject)
        }
    }
}

fn list(actions: &[Action]) -> String {
    let actions: Vec<_> = actions.iter().map(Action::to_string).collect();
    one_of(actions.iter().map(String::as_str))
}
