//! The rules of an export, grouped by what a user has to do about them.

use podwright_document::Rule;

/// A field or an object is left out.
pub const LOSS: Rule = Rule::new("export-loss");
/// A value is carried over, but changed or with another effect.
pub const CHANGE: Rule = Rule::new("export-change");
/// The result breaks one of the platform's published limits.
pub const LIMIT: Rule = Rule::new("export-limit");
/// The platform cannot do this, and leaving it out would break the workload.
pub const UNSUPPORTED: Rule = Rule::new("export-unsupported");
/// The conversion needs something that is not in the input.
pub const REFERENCE: Rule = Rule::new("export-reference");
/// A name is missing, or two resources would have the same one.
pub const NAME: Rule = Rule::new("export-name");
