//! Checks, composes, converts and runs Kubernetes workloads.

pub mod input;
mod parallel;
pub mod pipeline;
pub mod report;

pub use podwright_check as check;
#[cfg(feature = "cluster")]
pub use podwright_cluster as cluster;
pub use podwright_compose as compose;
pub use podwright_convert as convert;
pub use podwright_document as document;
