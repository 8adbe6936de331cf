//! Writing YAML that kubectl, and any YAML 1.1 or 1.2 reader, reads back as the same values.

use std::fmt::{self, Write};
use std::mem;

use crate::{Node, Value, plain_scalar};

/// YAML looks no further than 1024 characters for a key's colon, and an escape takes up to ten.
const LONGEST_SIMPLE_KEY: usize = 100;

/// One document in block style, with keys in the tree's order and no `---`.
pub fn to_yaml(node: &Node) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    block(&mut text, node, 0).map(|()| text).unwrap_or_default()
}

/// Writes `node` from the current column, with later lines indented by `indent`.
fn block(out: &mut impl Write, node: &Node, indent: usize) -> fmt::Result {
    for (index, item) in node.items().iter().enumerate() {
        spaces(out, if index == 0 { 0 } else { indent })?;
        out.write_str("- ")?;
        block(out, item, indent + 2)?;
    }
    for (index, entry) in node.entries().iter().enumerate() {
        spaces(out, if index == 0 { 0 } else { indent })?;
        key(out, &entry.key, indent)?;
        let inner = if entry.node.items().is_empty() { indent + 2 } else { indent };
        match entry.node.children().next() {
            Some(_) => out.write_char('\n').and_then(|()| spaces(out, inner))?,
            None => out.write_char(' ')?,
        }
        block(out, &entry.node, inner)?;
    }
    match &node.value {
        Value::List(_) | Value::Map(_) if node.children().next().is_some() => Ok(()),
        Value::List(_) => out.write_str("[]\n"),
        Value::Map(_) => out.write_str("{}\n"),
        Value::Null => out.write_str("null\n"),
        Value::Bool(flag) => writeln!(out, "{flag}"),
        Value::Int(int) => writeln!(out, "{int}"),
        Value::Float(float) if float.fract() == 0.0 => writeln!(out, "{float:.1}"),
        Value::Float(float) => writeln!(out, "{float}"),
        Value::Text(text) if suits_literal(text) => literal(out, text, indent.max(2)),
        Value::Text(text) => inline(out, text).and_then(|()| out.write_char('\n')),
    }
}

fn spaces(out: &mut impl Write, count: usize) -> fmt::Result {
    (0..count).try_for_each(|_| out.write_char(' '))
}

fn key(out: &mut impl Write, key: &str, indent: usize) -> fmt::Result {
    if key.len() <= LONGEST_SIMPLE_KEY || key.len() < 1000 && suits_plain(key) {
        inline(out, key)?;
        return out.write_char(':');
    }
    out.write_str("? ")?;
    inline(out, key)?;
    write!(out, "\n{:indent$}:", "")
}

fn inline(out: &mut impl Write, text: &str) -> fmt::Result {
    if suits_plain(text) {
        return out.write_str(text);
    }
    out.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(out, "{}", c.escape_default())?,
            _ if needs_escape(c) => write!(out, "\\u{:04X}", u32::from(c))?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}

fn literal(out: &mut impl Write, text: &str, indent: usize) -> fmt::Result {
    out.write_str(if text.ends_with('\n') { "|\n" } else { "|-\n" })?;
    text.lines()
        .try_for_each(|line| writeln!(out, "{:1$}{line}", "", if line.is_empty() { 0 } else { indent }))
}

fn needs_escape(c: char) -> bool {
    matches!(c, ..' ' | '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_plain(text: &str) -> bool {
    let is_option = text
        .strip_prefix('-')
        .is_some_and(|rest| rest.trim_start_matches('-').starts_with(char::is_alphabetic));
    let starts_well =
        is_option || text.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '/' | '_' | '$' | '('));
    // Other readers see dates, base-60 numbers and integers of any length where kubectl sees text.
    let may_be_typed = text.starts_with(|c: char| c.is_ascii_digit())
        && (text.contains(':')
            || text.starts_with("0x")
            || text.chars().all(|c| c.is_ascii_digit() || "-+._eEbo".contains(c)))
        && text.matches('.').count() < 2;
    let mut previous = '\0';
    let is_inert =
        |c| !needs_escape(c) && !matches!((mem::replace(&mut previous, c), c), (':', ' ') | (' ', '#'));
    starts_well
        && !may_be_typed
        && !text.starts_with("---")
        && !text.ends_with([' ', ':'])
        && text.chars().all(is_inert)
        && plain_scalar(text).is_none()
}

/// Leaves to quotes whatever would need an indentation or keep indicator, or hide white space.
fn suits_literal(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && text
            .split('\n')
            .all(|line| !line.ends_with([' ', '\t']) && !line.contains(|c| c != '\t' && needs_escape(c)))
}
