//! A request that failed: why, whether to try again, and what the user can do.

use std::error::Error;
use std::fmt;

use http::StatusCode;
use podwright_document::{Node, Printable};

use super::{Action, Cluster};

/// A request to the API server that failed.
#[derive(Debug)]
pub struct ApiError(Box<Details>);

#[derive(Debug)]
struct Details {
    server: String,
    action: Action,
    failure: Failure,
}

/// How a request failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Failure {
    /// The server answered, and not with success.
    Refused {
        /// The HTTP status.
        code: StatusCode,
        /// The server's words.
        message: String,
    },
    /// The connection could not be made, or broke.
    Connection(Box<kube::Error>),
    /// No answer came in time.
    Silent,
    /// The answer was not JSON.
    Garbled(serde_json::Error),
}

impl ApiError {
    pub(super) fn new(cluster: &Cluster, action: Action, failure: Failure) -> Self {
        Self(Box::new(Details { server: cluster.server.clone(), action, failure }))
    }

    /// What was asked.
    pub fn action(&self) -> Action {
        self.0.action
    }

    /// How it failed.
    pub fn failure(&self) -> &Failure {
        &self.0.failure
    }

    /// Whether the same request may succeed later. If so, this one may also have taken effect.
    pub fn is_transient(&self) -> bool {
        self.code().is_none_or(|code| {
            code.is_server_error()
                || [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&code)
        })
    }

    /// Whether the object, or its namespace, does not exist.
    pub fn is_not_found(&self) -> bool {
        self.code() == Some(StatusCode::NOT_FOUND)
    }

    pub(crate) fn is_forbidden(&self) -> bool {
        self.code() == Some(StatusCode::FORBIDDEN)
    }

    pub(crate) fn is_conflict(&self) -> bool {
        self.code() == Some(StatusCode::CONFLICT)
    }

    /// A conflict can also be one over a quota's counter, which passes.
    pub(crate) fn is_name_taken(&self) -> bool {
        self.is_conflict() && self.cause().ends_with("already exists")
    }

    /// Whether the server gave no answer at all.
    pub(crate) fn is_unanswered(&self) -> bool {
        self.code().is_none()
    }

    pub(crate) fn code(&self) -> Option<StatusCode> {
        if let Failure::Refused { code, .. } = self.failure() { Some(*code) } else { None }
    }

    /// The same error with the server's words rewritten, since they may quote what was sent.
    pub(crate) fn reworded(mut self, rewrite: impl FnOnce(&str) -> String) -> Self {
        if let Failure::Refused { message, .. } = &mut self.0.failure {
            *message = rewrite(message);
        }
        self
    }

    /// The cause alone, without the advice.
    pub(crate) fn cause(&self) -> String {
        match self.failure() {
            Failure::Refused { message, .. } => message.clone(),
            // The outer layers say no more than "service error".
            Failure::Connection(error) => {
                let chain = std::iter::successors(Some(&**error as &dyn Error), |&error| error.source());
                chain.last().map(ToString::to_string).unwrap_or_default()
            }
            Failure::Silent => "it does not answer".into(),
            Failure::Garbled(_) => "its answer is not that of a Kubernetes API server".into(),
        }
    }
}

impl Failure {
    /// From a `Status` object, or from the code alone if the body is something else.
    pub(super) fn refused(code: StatusCode, status: &Node) -> Self {
        let message = status.get("message").and_then(Node::as_str);
        Self::Refused { code, message: message.map_or_else(|| code.to_string(), str::to_owned) }
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        Self::Connection(Box::new(error))
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Details { server, action, .. }, words) = (&*self.0, self.cause());
        let cause = Printable(&words);
        match self.code() {
            None => {
                write!(f, "cannot reach {server}: {cause}; check the network, --kubeconfig and --context")
            }
            Some(StatusCode::UNAUTHORIZED) => {
                write!(f, "{server} does not accept the credentials; log in again, or check --context")
            }
            // Admission refuses with the same code, and no Role would help.
            Some(StatusCode::FORBIDDEN) if words.contains(&format!("cannot {} resource", action.verb)) => {
                write!(f, "{cause}; ask for a Role that allows `{action}`")
            }
            Some(StatusCode::NOT_FOUND) if words.starts_with("namespaces ") => {
                write!(f, "{cause}; create it, or pass another with --namespace")
            }
            Some(StatusCode::NOT_FOUND) => write!(f, "{cause}; check the name and --namespace"),
            Some(_) => write!(f, "the cluster refused to {action}: {cause}"),
        }
    }
}

impl Error for ApiError {}
