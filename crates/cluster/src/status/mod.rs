//! What state a pod is in, and why.
//!
//! [`classify`] is a pure function of a pod and the time. [`facts`] has single tests of pods and nodes, and
//! [`Query`] finds pods in a cluster.
//!
//! ```
//! use podwright_cluster::status::{State, classify};
//! use podwright_document::parse_str;
//!
//! let text = "status: {phase: Failed, reason: Evicted, message: The node was low on memory.}";
//! let pod = parse_str("pod.yaml", text).remove(0).root.unwrap();
//!
//! let diagnosis = classify(&pod, jiff::Timestamp::UNIX_EPOCH);
//! assert_eq!(diagnosis.state, State::Failed);
//! assert_eq!(diagnosis.to_string(), "Evicted: The node was low on memory.");
//! ```

mod classify;
pub mod facts;
mod query;
mod survey;

pub(crate) use classify::disruption;
pub use classify::{Diagnosis, State, classify};
pub use query::{Query, StatusError, Update};
pub(crate) use survey::event_time;
pub use survey::{PodReport, Survey};
