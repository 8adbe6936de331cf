//! The text that a scalar stands for. The parser gives only the place where it is written.

use std::borrow::Cow;
use std::ops::Range;

use oxc_yaml_parser::ast::{BlockScalar, Chomping};

use super::input::{Input, range};
use crate::read::Fatal;

const BLANKS: [char; 2] = [' ', '\t'];

/// Unquoted text that runs over several lines.
pub(super) fn unquoted(written: &str) -> String {
    let (mut text, mut rest) = (String::with_capacity(written.len()), written);
    while let Some((line, after)) = split_line(rest) {
        text += line.trim_end_matches(BLANKS);
        rest = fold(after, " ", &mut text);
    }
    text + rest
}

pub(super) fn single_quoted(inside: &str) -> Cow<'_, str> {
    match memchr::memchr3(b'\'', b'\n', b'\r', inside.as_bytes()) {
        Some(_) => unquoted(inside).replace("''", "'").into(),
        None => inside.into(),
    }
}

pub(super) fn double_quoted<'a>(input: &'a Input<'_>, inside: Range<usize>) -> Result<Cow<'a, str>, Fatal> {
    let (mut text, mut rest) = (String::new(), input.slice(inside.clone()));
    while let Some(at) = memchr::memchr3(b'\\', b'\n', b'\r', rest.as_bytes())
        && let Some((run, special)) = rest.split_at_checked(at)
    {
        let escaped = special.strip_prefix('\\');
        text += if escaped.is_some() { run } else { run.trim_end_matches(BLANKS) };
        rest = match after_break(escaped.unwrap_or(special)) {
            Some(after) => fold(after, if escaped.is_some() { "" } else { " " }, &mut text),
            None => {
                let (character, after) = unescape(input, inside.end - special.len(), special)?;
                text.push(character);
                after
            }
        };
    }
    Ok(if text.is_empty() { rest.into() } else { (text + rest).into() })
}

/// A block under `|`, or with `is_folded` under `>`. The list or map that holds it starts at `parent`.
pub(super) fn block(input: &Input<'_>, block: &BlockScalar, is_folded: bool, parent: usize) -> String {
    let body = body(input, block);
    let (mut rest, trailing) = (input.slice(body.clone()), input.slice(body.end..range(block.span).end));
    let indent = match block.indent {
        Some(stated) => input.column(parent) + stated as usize,
        None => input.column(block_span(input, block).start),
    };
    let mut text = String::with_capacity(rest.len() + 1);
    let (mut breaks, mut may_join) = (0, false);
    while !rest.is_empty() {
        let (line, after) = split_line(rest).unwrap_or((rest, ""));
        if let Some(line) = line.get(indent..).filter(|line| !line.is_empty()) {
            let is_prose = is_folded && !line.starts_with(BLANKS);
            match (may_join && is_prose, breaks) {
                (true, 1) => text.push(' '),
                (joins, _) => push_breaks(breaks - usize::from(joins), &mut text),
            }
            text += line;
            (breaks, may_join) = (0, is_prose);
        }
        (breaks, rest) = (breaks + 1, after);
    }
    let (breaks, _) = skip_empty_lines(trailing);
    match block.chomping {
        Chomping::Strip => {}
        Chomping::Clip => push_breaks(breaks.min(text.len()).min(1), &mut text),
        Chomping::Keep => push_breaks(breaks, &mut text),
    }
    text
}

/// The text of a block without the space around it, or its `|` if it has none.
pub(super) fn block_span(input: &Input<'_>, block: &BlockScalar) -> Range<usize> {
    let body = body(input, block);
    match input.slice(body.clone()).trim_start_matches([' ', '\r', '\n']).len() {
        0 => range(block.span).start..range(block.span).start + 1,
        length => body.end - length..body.end,
    }
}

/// The parser's bounds, moved out of any line break that it does not know: `\r\r\n`, U+2028 or U+2029.
fn body(input: &Input<'_>, block: &BlockScalar) -> Range<usize> {
    let start = block.content_start as usize;
    let start = if input.after(start - 1).starts_with("\r\r\n") { start + 2 } else { start };
    start..input.text().ceil_char_boundary(block.content_end as usize).max(start)
}

pub(super) fn has_break(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'\n' | b'\r'))
}

/// What follows the line break at the start of `text`.
fn after_break(text: &str) -> Option<&str> {
    // kubectl takes one CR off the end of a line before its parser takes another.
    ["\n", "\r\n", "\r\r\n", "\r"].into_iter().find_map(|line_break| text.strip_prefix(line_break))
}

fn split_line(text: &str) -> Option<(&str, &str)> {
    let (line, rest) = text.split_at_checked(memchr::memchr2(b'\n', b'\r', text.as_bytes())?)?;
    Some((line, after_break(rest)?))
}

/// How many there are, and what follows them and its indentation.
fn skip_empty_lines(text: &str) -> (usize, &str) {
    let (mut count, mut rest) = (0, text.trim_start_matches(BLANKS));
    while let Some(after) = after_break(rest) {
        (count, rest) = (count + 1, after.trim_start_matches(BLANKS));
    }
    (count, rest)
}

/// A line break stands for `joint`, unless empty lines follow it, which stand for themselves.
fn fold<'a>(after_break: &'a str, joint: &str, text: &mut String) -> &'a str {
    let (empty_lines, rest) = skip_empty_lines(after_break);
    if empty_lines == 0 {
        text.push_str(joint)
    } else {
        push_breaks(empty_lines, text)
    }
    rest
}

fn push_breaks(count: usize, text: &mut String) {
    (0..count).for_each(|_| text.push('\n'));
}

/// Reads the escape that `text`, at the offset `at`, starts with.
fn unescape<'a>(input: &Input<'_>, at: usize, text: &'a str) -> Result<(char, &'a str), Fatal> {
    let refuse = |message, help| input.refuse(at..input.text().ceil_char_boundary(at + 2), message, help);
    let code = |digits: usize| {
        let (number, rest) = text.get(2..)?.split_at_checked(digits)?;
        let number = u32::from_str_radix(number, 16).ok().filter(|_| !number.starts_with('+'))?;
        Some((char::from_u32(number)?, rest))
    };
    let named = |character| Some((character, text.get(2..)?));
    let meaning = match text.as_bytes().get(1..).unwrap_or_default() {
        [b'/', ..] | [b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', ..]
            if input.is_for_kubectl() =>
        {
            let message = "in YAML, kubectl cannot read JSON's `\\/` or a pair such as `\\ud83d\\ude00`";
            return Err(refuse(message, "write the character itself"));
        }
        [itself @ (b'"' | b'\'' | b'\\' | b'/' | b' ' | b'\t'), ..] => named(char::from(*itself)),
        [b'n', ..] => named('\n'),
        [b't', ..] => named('\t'),
        [b'r', ..] => named('\r'),
        [b'0', ..] => named('\0'),
        [b'a', ..] => named('\u{7}'),
        [b'b', ..] => named('\u{8}'),
        [b'v', ..] => named('\u{b}'),
        [b'f', ..] => named('\u{c}'),
        [b'e', ..] => named('\u{1b}'),
        [b'N', ..] => named('\u{85}'),
        [b'_', ..] => named('\u{a0}'),
        [b'L', ..] => named('\u{2028}'),
        [b'P', ..] => named('\u{2029}'),
        [b'x', ..] => code(2),
        [b'u', ..] => code(4).or_else(|| surrogate_pair(text)),
        [b'U', ..] => code(8),
        _ => None,
    };
    meaning.ok_or_else(|| {
        refuse("not valid YAML: unknown escape", "write `\\\\` for a backslash, or use single quotes")
    })
}

/// As JSON spells a character in two escapes.
fn surrogate_pair(text: &str) -> Option<(char, &str)> {
    let (pair, rest) = text.split_at_checked(r"\ud83d\ude00".len())?;
    let quoted = format!("\"{pair}\"");
    Some((jiter::Jiter::new(quoted.as_bytes()).next_str().ok()?.chars().next()?, rest))
}
