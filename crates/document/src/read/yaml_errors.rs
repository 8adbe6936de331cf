//! Saying what is behind a YAML syntax error, where there is a usual cause.

use std::sync::Arc;

use granit_parser::ErrorKind;

use super::rules::{ENCODING, SYNTAX};
use super::{Fatal, limits};
use crate::{Finding, Origin, Source};

const UNRENDERED: &str = "if `{{ ... }}` is a template, render it first; if it is text, put it in quotes";

pub(super) fn explain(source: &Arc<Source>, kind: &ErrorKind, offset: usize) -> Fatal {
    let text = source.text();
    let start = text.floor_char_boundary(offset.min(text.trim_end().len()));
    let at = source.origin(start..text.ceil_char_boundary(start + 1));
    let span = source.locate(start).1;
    let (above, line) =
        (source.slice(0..span.start).lines().next_back().unwrap_or_default(), source.slice(span));
    let help = match kind {
        ErrorKind::RecursionLimitExceeded => return limits::too_deep(at),
        _ if line.contains("{{") => Some(UNRENDERED),
        _ if line.trim_start_matches(' ').starts_with('\t') => {
            Some("indent with spaces; YAML does not allow tabs there")
        }
        _ if [line, above].iter().any(|line| line.contains('\u{a0}')) => {
            Some("there is a no-break space on or just above this line; YAML takes it for a letter")
        }
        _ if line.starts_with("```") => Some("remove the ``` lines that were copied with the text"),
        _ if [line, above].iter().any(|line| line.trim_start().starts_with("//")) => {
            Some("JSON has no comments, and those of YAML start with `#`")
        }
        ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => {
            Some("check the indentation, and put a value that holds `: ` in quotes")
        }
        ErrorKind::ExpectedBlockMappingKey
        | ErrorKind::ExpectedBlockSequenceEntry
        | ErrorKind::InvalidIndentation => Some("line this up with the keys or items that it belongs with"),
        ErrorKind::SimpleKeyExpected => Some("a key needs a colon and a space after it"),
        ErrorKind::UnknownAnchor | ErrorKind::MissingAnchorOrAliasName => {
            Some("define the anchor earlier in the same document, or put text that starts with `*` in quotes")
        }
        ErrorKind::UnknownQuotedScalarEscape => Some("write `\\\\` for a backslash, or use single quotes"),
        _ => None,
    };
    let message = match kind {
        // The parser's own message quotes the character, which may be part of a secret.
        ErrorKind::UnexpectedCharacter { .. } => {
            "not valid YAML: a value cannot start with this character".to_owned()
        }
        kind => format!("not valid YAML: {kind}"),
    };
    Finding { help: help.map(str::to_owned), ..Finding::error(SYNTAX, at, message) }.into()
}

pub(super) fn not_text(source: &Arc<Source>, nul: usize) -> Fatal {
    // There is no telling whether it is a Secret.
    source.mark_secret(0..source.text().len());
    let at = source.origin(nul..nul + 1);
    Finding::error(
        ENCODING,
        at,
        "the text has NUL bytes: it is binary, UTF-32, or UTF-16 with no byte order mark",
    )
    .with_help("save the file as UTF-8")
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
