//! Comparing names, values and paths as profiles do.

use std::borrow::Cow;

use podwright_document::{Node, Value};

/// A scalar as text, so that `8765` and `"8765"` compare equal.
pub(crate) fn scalar_text(node: &Node) -> Option<Cow<'_, str>> {
    match &node.value {
        Value::Text(text) => Some(Cow::Borrowed(text)),
        Value::Bool(flag) => Some(Cow::Borrowed(if *flag { "true" } else { "false" })),
        Value::Int(int) => Some(int.to_string().into()),
        // The server reads `-0.0` as `0`.
        Value::Float(float) => {
            Some(node.as_int().map_or_else(|| float.to_string(), |it| it.to_string()).into())
        }
        Value::Null | Value::List(_) | Value::Map(_) => None,
    }
}

/// Whether a value says nothing: null, `""` or `[]`. An empty map does say something, as in `emptyDir: {}`.
pub(crate) fn is_blank(node: &Node) -> bool {
    node.is_null() || node.as_str() == Some("") || node.as_list().is_some_and(<[Node]>::is_empty)
}

/// A list's items, or a lone value as if it were a list of one.
pub(crate) fn one_or_many(node: &Node) -> &[Node] {
    if node.is_null() { &[] } else { node.as_list().unwrap_or(std::slice::from_ref(node)) }
}

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
pub(crate) fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    between
        .and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)))
        .is_some()
}

/// Whether `text` [fits] any of the patterns.
pub(crate) fn fits_any(patterns: &Node, text: &str) -> bool {
    one_or_many(patterns).iter().filter_map(scalar_text).any(|pattern| fits(&pattern, text))
}

/// A path as a node resolves it: from `/`, without `.` and `..`, and with `/var/run` as `/run`.
#[derive(Debug, PartialEq)]
pub(crate) struct NormalPath<'a>(Vec<&'a str>);

impl<'a> NormalPath<'a> {
    pub(crate) fn new(path: &'a str) -> Self {
        Self::of(path, false)
    }

    /// Both places that `path` can lead to. `/var/run/..` is `/` where `/var/run` is a link, and else `/var`.
    pub(crate) fn readings(path: &'a str) -> [Self; 2] {
        [false, true].map(|follows_link| Self::of(path, follows_link))
    }

    fn of(path: &'a str, follows_link: bool) -> Self {
        let mut segments = Vec::new();
        for segment in path.split('/') {
            match segment {
                "" | "." => {}
                ".." => drop(segments.pop()),
                "run" if follows_link && segments == ["var"] => segments = vec![segment],
                _ => segments.push(segment),
            }
        }
        if segments.starts_with(&["var", "run"]) {
            segments.remove(0);
        }
        Self(segments)
    }

    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }
}

/// Keeps the kubelet from reading `$(NAME)` or `$$` in `text`, whatever is put after it.
pub fn escape_references(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '$' && matches!(characters.peek(), None | Some('$' | '(')) {
            escaped.push('$');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_any_run_and_its_neighbours_do_not_share_characters() {
        assert!(fits("a*", "a") && fits("*", "") && fits("a*b*c", "a-b-b-c"));
        assert!(!fits("ab*ba", "aba") && !fits("a*b*b", "ab") && !fits("a", "ab"));
    }

    #[test]
    fn paths_compare_by_whole_segments_after_normalising() {
        let within = |path, other| NormalPath::new(path).is_within(&NormalPath::new(other));
        assert!(within("/tmp/..//work/./x/", "/work") && within("/../var/run/a", "/run/a"));
        assert!(!within("/work2", "/work") && !within("/", "/work"));
    }

    #[test]
    fn only_dollars_that_the_kubelet_would_read_are_doubled() {
        assert_eq!(escape_references("$(A) $B $$ 5$"), "$$(A) $B $$$ 5$$");
    }
}
