//! The keys of an overlay that steer the merge and are no part of its result.

use podwright_document::view::{Field, View};
use podwright_document::{Findings, Node};

use super::rules::MERGE_DIRECTIVE;

pub(super) const PATCH: &str = "$patch";
pub(super) const RETAIN_KEYS: &str = "$retainKeys";
/// Followed by the name of a list beside it.
pub(super) const SET_ORDER: &str = "$setElementOrder/";
/// Followed by the name of a list beside it.
pub(super) const DELETE_FROM: &str = "$deleteFromPrimitiveList/";

/// Whether `key`, in a map of an overlay, is a directive and not a field.
pub fn is_directive(key: &str) -> bool {
    key == PATCH || key == RETAIN_KEYS || key.starts_with(SET_ORDER) || key.starts_with(DELETE_FROM)
}

/// What a value of an overlay does to its counterpart in the base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patch {
    Merge,
    Replace,
    Delete,
}

impl Patch {
    pub(super) fn of(overlay: Field<'_>, findings: &mut Findings) -> Self {
        let directive = overlay.child(PATCH);
        match directive.node().and_then(Node::as_str) {
            Some("replace") => Self::Replace,
            Some("delete") => Self::Delete,
            _ => {
                if directive.exists() {
                    let message = format!("`$patch` must be `replace` or `delete`, not {directive}");
                    findings.error(MERGE_DIRECTIVE, directive, message).help("to merge, leave `$patch` out");
                }
                Self::Merge
            }
        }
    }
}

/// The directive, if it holds a list as it must.
pub(super) fn listed<'a>(directive: Field<'a>, findings: &mut Findings) -> Option<Field<'a>> {
    let is_list = directive.peek().and_then(Node::as_list).is_some();
    if directive.exists() && !is_list {
        findings.error(MERGE_DIRECTIVE, directive, format!("this directive takes a list, not {directive}"));
    }
    is_list.then_some(directive)
}

pub(super) fn warn_nothing_to_delete(at: Field<'_>, findings: &mut Findings) {
    findings.warning(MERGE_DIRECTIVE, at, "there is nothing like this to delete");
}
