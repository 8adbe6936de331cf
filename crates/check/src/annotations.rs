//! The annotations by which one podwright command tells another what to do with an object.

/// `"true"` on a Job or Pod: the run goes on if this step fails.
pub const ALLOW_FAILURE: &str = "podwright.dev/allow-failure";
/// `"true"` on a claim: it outlives the run, and one that already exists is reused.
pub const RETAIN: &str = "podwright.dev/retain";
