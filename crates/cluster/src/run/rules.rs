//! The rules that the input of a run can break.

use podwright_document::Rule;

/// The objects may be valid, but they do not make a run.
pub const NOT_RUNNABLE: Rule = Rule::new("not-runnable");
/// A Job leaves `backoffLimit` at its default of six retries.
pub const DEFAULT_RETRIES: Rule = Rule::new("default-retries");
