//! `format` and `strings.quote`.

use super::conversions::scalar_text;
use crate::custom::cel::types::Type;
use crate::custom::cel::value::{Items, Value};
use crate::custom::cel::{Fault, Outcome, error};
use crate::custom::limits::Budget;

const DEFAULT_PRECISION: usize = 6;

/// A template's next text, and the clause after that.
struct Piece<'t> {
    plain: &'t str,
    verb: char,
    precision: usize,
    rest: &'t str,
}

pub(super) fn format(template: &str, values: &Items<'_>, budget: &mut Budget) -> Outcome<String> {
    let (mut output, mut rest, mut values) = (String::new(), template, values.iter());
    while rest.contains('%') {
        let piece = next_piece(rest).ok_or_else(|| error("`format` has a malformed clause"))?;
        let text = if piece.verb == '%' {
            "%".into()
        } else {
            let value = values.next().unwrap_or_else(|| Err(error("`format` has too few values")))?;
            clause_text(piece.verb, piece.precision, &value, budget)?
        };
        budget.step(text.len())?;
        output.extend([piece.plain, &text]);
        rest = piece.rest;
    }
    Ok(output + rest)
}

/// The letter of each clause that takes a value, unless one is malformed.
pub(in crate::custom::cel) fn verbs(mut template: &str) -> Option<Vec<char>> {
    let mut verbs = Vec::new();
    while template.contains('%') {
        let piece = next_piece(template)?;
        verbs.extend(Some(piece.verb).filter(|&verb| verb != '%'));
        template = piece.rest;
    }
    Some(verbs)
}

pub(in crate::custom::cel) fn verb_takes(verb: char, of: &Type<'_>) -> bool {
    match (verb, of) {
        (_, Type::Dyn | Type::Open) => true,
        ('s', _) => !matches!(of, Type::Object(_) | Type::Opaque(_) | Type::Optional(_)),
        ('f' | 'e', _) => matches!(of, Type::Double | Type::Text),
        ('b', Type::Bool) | ('x' | 'X', Type::Text | Type::Bytes) => true,
        _ => matches!(of, Type::Int | Type::Uint),
    }
}

fn next_piece(template: &str) -> Option<Piece<'_>> {
    let (plain, clause) = template.split_once('%')?;
    let (precision, rest) = match clause.strip_prefix('.') {
        Some(digits) => {
            let (digits, rest) = digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
            (digits.parse::<u8>().ok()?.into(), rest)
        }
        None => (DEFAULT_PRECISION, clause),
    };
    let mut characters = rest.chars();
    let verb = characters.next().filter(|&verb| "%sdfebxXo".contains(verb))?;
    Some(Piece { plain, verb, precision, rest: characters.as_str() })
}

fn clause_text(verb: char, precision: usize, value: &Value<'_>, budget: &mut Budget) -> Outcome<String> {
    let whole = match *value {
        Value::Int(int) => Some(i128::from(int)),
        Value::Uint(uint) => Some(i128::from(uint)),
        _ => None,
    };
    let sign = if whole.is_some_and(i128::is_negative) { "-" } else { "" };
    Ok(match (verb, whole.map(i128::unsigned_abs), value) {
        ('s', _, Value::Text(text)) => text.to_string(),
        ('s', _, Value::List(items)) => {
            budget.step(1 + items.len())?;
            let shown = items.iter().map(|item| match item? {
                Value::Text(text) => Ok(budget.step(text.len()).map(|()| quote(&text))?),
                item @ (Value::Int(_) | Value::Uint(_) | Value::Bool(_)) => {
                    clause_text('s', precision, &item, budget)
                }
                _ => Err(unsupported(verb)),
            });
            format!("[{}]", shown.collect::<Outcome<Vec<_>>>()?.join(", "))
        }
        ('s', _, Value::Null) => "null".into(),
        ('s', ..) => scalar_text(value).ok_or_else(|| unsupported(verb))?,
        ('d', Some(size), _) => format!("{sign}{size}"),
        ('b', Some(size), _) => format!("{sign}{size:b}"),
        ('o', Some(size), _) => format!("{sign}{size:o}"),
        ('x', Some(size), _) => format!("{sign}{size:x}"),
        ('X', Some(size), _) => format!("{sign}{size:X}"),
        // From a thousand up, the server groups digits as its locale does.
        ('f', _, Value::Double(double)) if double.abs() < 999.0 => format!("{double:.precision$}"),
        _ => return Err(unsupported(verb)),
    })
}

fn unsupported(verb: char) -> Box<Fault> {
    Box::new(Fault::Unsupported(format!(
        "formats a value with `%{}` as podwright cannot",
        verb.escape_default()
    )))
}

pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        let escapes = "\x07\x08\x0c\n\r\t\x0b\\\"".chars().zip("abfnrtv\\\"".chars());
        match escapes.into_iter().find(|&(special, _)| special == character) {
            Some((_, letter)) => quoted.extend(['\\', letter]),
            None => quoted.push(character),
        }
    }
    quoted + "\""
}
