//! Refusing what the parser lets through and kubectl cannot read.

use std::ops::Range;

use oxc_yaml_parser::Span;
use oxc_yaml_parser::ast::{Content, MappingItem, Node};

use super::errors::{self, COLON_HELP, COLON_MESSAGE};
use super::input::{Input, range};
use super::{tags, text};
use crate::read::Fatal;

/// The items of a list or map in brackets need one comma between each two, and may have one at the end.
pub(super) fn commas(input: &Input<'_>, whole: Span, items: impl Iterator<Item = Span>) -> Result<(), Fatal> {
    let (mut from, mut wanted) = (range(whole).start + 1, 0);
    for item in items.map(range) {
        if count_commas(input, from..item.start, wanted)? < wanted {
            return Err(errors::missing_comma(input, item.start));
        }
        (from, wanted) = (item.end, 1);
    }
    count_commas(input, from..range(whole).end - 1, wanted).map(drop)
}

fn count_commas(input: &Input<'_>, gap: Range<usize>, most: usize) -> Result<usize, Fatal> {
    let (mut count, mut is_comment) = (0, false);
    for (at, byte) in (gap.start..).zip(input.slice(gap).bytes()) {
        is_comment = byte == b'#' || is_comment && !matches!(byte, b'\n' | b'\r');
        count += usize::from(byte == b',' && !is_comment);
        if count > most {
            return Err(input.refuse(
                at..at + 1,
                "not valid YAML: a comma with no item before it",
                "remove it",
            ));
        }
    }
    Ok(count)
}

/// A key with no `?` before it has to end, colon and all, on the line where it starts.
#[inline]
pub(super) fn key_on_one_line(
    input: &Input<'_>,
    pair: &MappingItem<'_>,
    is_in_brackets: bool,
) -> Result<(), Fatal> {
    // The parser sees to the rest, where respelling hides no line break from it.
    if (is_in_brackets || !matches!(pair.key_content(), Some(Node { content: Content::Plain(_), .. })))
        && let (Some(key), Some(value)) = (&pair.key, &pair.value)
        && let colon = range(value.span).start
        && !key.explicit
        && text::has_break(input.slice(range(key.span).start..colon))
        && input.is_for_kubectl()
    {
        return Err(input.refuse(colon..colon + 1, COLON_MESSAGE, COLON_HELP));
    }
    Ok(())
}

/// In `[a:]`, kubectl takes the colon for a part of the text. Respelling sees to that.
pub(super) fn colon_is_apart(input: &Input<'_>, pair: &MappingItem<'_>) -> Result<(), Fatal> {
    if let (Some(Node { content: Content::Plain(key), .. }), Some(value)) = (pair.key_content(), &pair.value)
        && let colon = range(value.span).start
        && key.span.start < key.span.end
        && input.after(colon + 1).starts_with([',', ']', '}'])
    {
        return Err(input.refuse(colon..colon + 1, COLON_MESSAGE, "put a space after it"));
    }
    Ok(())
}

pub(super) fn unquoted_in_brackets(input: &Input<'_>, span: Range<usize>) -> Result<(), Fatal> {
    let text = input.slice(span.clone());
    if text.starts_with(['|', '>']) {
        return Err(errors::reserved(input, span.start));
    }
    if (text.starts_with(':') || text.contains('?')) && input.is_for_kubectl() {
        let message = "between brackets, kubectl cannot read text that starts with `:` or holds `?`";
        return Err(input.refuse(span, message, "put it in quotes"));
    }
    Ok(())
}

/// The name in `&name` or `*name`.
pub(super) fn anchor_name<'a>(input: &'a Input<'_>, span: Span) -> Result<&'a str, Fatal> {
    let name = input.slice(range(span).start + 1..range(span).end);
    let is_apart = !input.after(range(span).end).starts_with(['[', '{']);
    if !(is_apart && name.chars().all(tags::is_name_character)) && input.is_for_kubectl() {
        let message = "kubectl cannot read the name of this anchor";
        return Err(input.refuse(range(span), message, "use only letters, digits, `-` and `_`"));
    }
    Ok(name)
}

/// A tag as it is written.
pub(super) fn tag<'a>(input: &'a Input<'_>, span: Span) -> Result<&'a str, Fatal> {
    let tag = input.slice(range(span));
    let is_apart = input.after(range(span).end).starts_with([' ', '\t', '\r', '\n']);
    if input.is_for_kubectl() && !(is_apart && tags::is_well_formed(tag)) {
        let help = "put text that starts with `!` in quotes";
        return Err(input.refuse(range(span), "not valid YAML: this is not a tag", help));
    }
    Ok(tag)
}
