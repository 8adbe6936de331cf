//! The rules that reading can break.

use crate::Rule;

/// The text is not YAML or JSON, or holds something that JSON cannot.
pub const SYNTAX: Rule = Rule::new("syntax");
/// The text is neither UTF-8 nor UTF-16 with a byte order mark.
pub const ENCODING: Rule = Rule::new("encoding");
/// A map has the same key twice.
pub const REPEATED_KEY: Rule = Rule::new("repeated-key");
/// The input is past one of the [limits](crate::limits).
pub const INPUT_LIMIT: Rule = Rule::new("input-limit");
