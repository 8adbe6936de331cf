//! The rules that two objects can break together. All are warnings.

use podwright_document::Rule;

/// A pod asks for a key that its ConfigMap or Secret lacks.
pub const MISSING_KEY: Rule = Rule::new("missing-key");
/// A Service targets a port that its pods lack, or an Ingress one that its Service lacks.
pub const MISSING_PORT: Rule = Rule::new("missing-port");
/// One file defines the same object twice.
pub const DUPLICATE_OBJECT: Rule = Rule::new("duplicate-object");
