//! The rules that a merge can break.

use podwright_document::Rule;

/// An overlay has a directive that is unknown, malformed or without effect.
pub const MERGE_DIRECTIVE: Rule = Rule::new("merge-directive");
/// An item of an overlay's list lacks the field that says which item it merges into.
pub const MERGE_KEY: Rule = Rule::new("merge-key");
/// Two node affinities have no intersection that can be written down.
pub const AFFINITY_INTERSECTION: Rule = Rule::new("affinity-intersection");
