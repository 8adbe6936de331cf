//! File paths.

use podwright_document::Quoted;
use podwright_document::view::{Text, View};

use crate::context::Context;
use crate::rules;

/// Checks that `path`, a part of `text`, has no `..` segment.
pub(crate) fn no_parent_steps(text: Text<'_>, path: &str, cx: &mut Context<'_>) -> bool {
    let climbs = path.split('/').any(|segment| segment == "..");
    if climbs {
        cx.error(rules::INVALID_FORMAT, text, format!("{} must not contain `..`", Quoted(text.key())));
    }
    !climbs
}

/// Checks that `path`, a part of `text`, stays below the folder that it starts from.
pub(crate) fn descending(text: Text<'_>, path: &str, cx: &mut Context<'_>) -> bool {
    if path.starts_with('/') {
        cx.error(rules::INVALID_FORMAT, text, format!("{} must be a relative path", Quoted(text.key())))
            .help("remove the leading `/`");
        return false;
    }
    no_parent_steps(text, path, cx)
}

/// Checks the path of a file that the kubelet writes, which must be there.
pub(crate) fn written_file(path: Text<'_>, cx: &mut Context<'_>) {
    if cx.require(path).is_some() && descending(path, path.as_str(), cx) && path.as_str().starts_with("..") {
        cx.error(rules::INVALID_FORMAT, path, format!("{path} must not start with `..`"))
            .help("the kubelet keeps such names for itself");
    }
}
