//! The sorts of warning that the server gives.

use podwright_document::Rule;

/// A field, label, annotation or kind is on its way out, or no longer works.
pub const DEPRECATED: Rule = Rule::new("deprecated");
/// A field does nothing where it is.
pub const NO_EFFECT: Rule = Rule::new("no-effect");
/// Two items claim the same name, port or path, and one hides the other.
pub const SHADOWED: Rule = Rule::new("shadowed");
/// A value is accepted, but will not work as it reads.
pub const SUSPECT_VALUE: Rule = Rule::new("suspect-value");
