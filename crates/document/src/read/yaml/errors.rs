//! Saying what is behind a YAML syntax error, where there is a usual cause.

use std::ops::Range;
use std::sync::Arc;

use oxc_yaml_parser::{Error, ErrorKind};

use super::input::{Input, range};
use crate::read::Fatal;
use crate::read::rules::{ENCODING, SYNTAX};
use crate::{Finding, Origin, Source};

pub(super) const COLON_MESSAGE: &str = "not valid YAML: a colon cannot end a key here";
pub(super) const COLON_HELP: &str = "check the indentation, and put a value that holds `: ` in quotes";
const UNRENDERED: &str = "if `{{ ... }}` is a template, render it first; if it is text, put it in quotes";
const LINE_UP: &str = "line this up with the keys or items that it belongs with";
const NO_TABS: &str = "indent with spaces; YAML does not allow tabs there";
const IN_QUOTES: &str = "put text that starts with this character in quotes";

pub(super) fn explain(input: &Input<'_>, error: &Error) -> Fatal {
    let at = range(error.span).start;
    let (problem, help) = match &error.kind {
        ErrorKind::UnexpectedValue => return at_line(input, at, COLON_MESSAGE.into(), Some(COLON_HELP)),
        ErrorKind::InvalidSimpleKey => ("expected a key", Some("a key needs a colon and a space after it")),
        ErrorKind::UnexpectedToken("token in mapping") => ("expected a key of the map above", Some(LINE_UP)),
        ErrorKind::UnexpectedToken("token in sequence") => {
            ("expected an item of the list above", Some(LINE_UP))
        }
        ErrorKind::UnexpectedToken("content after quoted scalar") => {
            ("text goes on after its closing quote", Some("put all of it in one pair of quotes"))
        }
        ErrorKind::UnexpectedToken("token in flow mapping") => ("expected a key or `}`", None),
        ErrorKind::ExpectedNode => ("expected a value or `]`", None),
        ErrorKind::ExpectedDocumentEnd => ("this belongs to nothing above it", Some(LINE_UP)),
        ErrorKind::InvalidBlockScalarIndent => {
            ("this is indented less than the block above it", Some(LINE_UP))
        }
        ErrorKind::UnexpectedIndicator => ("this cannot start here", Some(LINE_UP)),
        ErrorKind::EmptyAnchorName => ("an anchor or an alias needs a name", Some(IN_QUOTES)),
        ErrorKind::InvalidBlockScalarHeader => {
            ("a block of text starts on the line below its `|` or `>`", Some(IN_QUOTES))
        }
        other => return at_line(input, at, format!("not valid YAML: {other}"), None),
    };
    at_line(input, at, format!("not valid YAML: {problem}"), help)
}

/// A bracket or a quote.
pub(super) fn unclosed(input: &Input<'_>, at: usize) -> Fatal {
    let message = match input.slice(at..at + 1) {
        "\"" | "'" => "not valid YAML: unclosed quote".to_owned(),
        bracket => format!("not valid YAML: unclosed bracket '{bracket}'"),
    };
    at_line(input, at, message, None)
}

pub(super) fn missing_comma(input: &Input<'_>, at: usize) -> Fatal {
    at_line(input, at, "not valid YAML: expected a comma".into(), Some("put one before this item"))
}

/// The message leaves the character out, as it may be part of a secret.
pub(super) fn reserved(input: &Input<'_>, at: usize) -> Fatal {
    at_line(input, at, "not valid YAML: a value cannot start with this character".into(), Some(IN_QUOTES))
}

pub(super) fn directive(input: &Input<'_>, line: Range<usize>) -> Fatal {
    input.refuse(line, "kubectl cannot read a line that starts with `%`, such as `%YAML`", "remove it")
}

pub(super) fn tab(input: &Input<'_>, at: usize) -> Fatal {
    let message = "kubectl cannot read a tab here, even on a line that is blank or a comment";
    input.refuse(at..at + 1, message, NO_TABS)
}

pub(super) fn block_starts_with_tab(input: &Input<'_>, at: usize) -> Fatal {
    let message = "kubectl cannot read a block of text that starts with a tab";
    input.refuse(at..at + 1, message, "state the block's indentation, as in `|2`")
}

/// What is on the line says more about the cause than `usual_help` does.
fn at_line(input: &Input<'_>, at: usize, message: String, usual_help: Option<&str>) -> Fatal {
    let (source, text) = (input.source, input.source.text());
    let start = text.floor_char_boundary(input.offset(at).min(text.trim_end().len()));
    let span = source.line_around(start, text.len()).0;
    let lines = [source.slice(0..span.start).lines().next_back().unwrap_or_default(), source.slice(span)];
    let help = match lines {
        [_, line] if line.contains("{{") => Some(UNRENDERED),
        _ if lines.iter().any(|line| line.contains('\u{a0}')) => {
            Some("there is a no-break space on or just above this line; YAML takes it for a letter")
        }
        [_, line] if line.contains(['\u{85}', '\u{2028}', '\u{2029}']) => {
            Some("this line holds U+0085, U+2028 or U+2029, which kubectl takes for a line break")
        }
        [_, line] if line.starts_with("```") => Some("remove the ``` lines that were copied with the text"),
        _ if lines.iter().any(|line| line.trim_start().starts_with("//")) => {
            Some("JSON has no comments, and those of YAML start with `#`")
        }
        _ => usual_help,
    };
    let origin = source.origin(start..text.ceil_char_boundary(start + 1));
    Finding { help: help.map(str::to_owned), ..Finding::error(SYNTAX, origin, message) }.into()
}

pub(super) fn control_character(source: &Arc<Source>, at: usize) -> Fatal {
    let Some(nul) = memchr::memchr(0, source.text().as_bytes()) else {
        let origin = source.origin(at..source.text().ceil_char_boundary(at + 1));
        return Finding::error(SYNTAX, origin, "not valid YAML: this is a control character")
            .with_help("remove it, or write it in double quotes as an escape, such as `\\x1b`")
            .into();
    };
    // There is no telling whether it is a Secret.
    source.mark_secret(0..source.text().len());
    let message = "the text has NUL bytes: it is binary, UTF-32, or UTF-16 with no byte order mark";
    Finding::error(ENCODING, source.origin(nul..nul + 1), message).with_help("save the file as UTF-8").into()
}

#[cold]
pub(super) fn not_utf8(at: &Origin) -> Finding {
    Finding::error(ENCODING, at.clone(), "this value has bytes that are not UTF-8")
        .with_help("save the file as UTF-8; kubectl would replace those bytes")
}

#[cold]
pub(super) fn not_finite(at: &Origin) -> Fatal {
    Finding::error(SYNTAX, at.clone(), "JSON cannot hold an infinite number or NaN")
        .with_help("put it in quotes if it is text")
        .into()
}

pub(super) fn second_document(at: Origin) -> Fatal {
    Finding::error(SYNTAX, at, "a document begins here in a way that kubectl does not read")
        .with_help("separate documents with `---` on a line of its own, ended by LF or CRLF")
        .into()
}

pub(super) fn unusable_key(key: Origin) -> Fatal {
    let is_template = key.spelling().is_some_and(|text| text.starts_with('{'));
    let help = if is_template { UNRENDERED } else { "put the key in quotes" };
    Finding::error(SYNTAX, key, "a key must be text, a number or a boolean").with_help(help).into()
}
