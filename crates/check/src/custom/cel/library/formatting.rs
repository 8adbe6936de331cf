//! `format` and `strings.quote`.

use super::conversions::scalar_text;
use crate::custom::cel::value::{Items, Value};
use crate::custom::cel::{Fault, Outcome, error};
use crate::custom::limits::Budget;

const DEFAULT_PRECISION: usize = 6;

pub(super) fn format(template: &str, values: &Items<'_>, budget: &mut Budget) -> Outcome<String> {
    let (mut output, mut rest, mut values) = (String::new(), template, values.iter());
    while let Some((plain, clause)) = rest.split_once('%') {
        output += plain;
        let verb = clause.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
        let precision = clause.split_at(clause.len() - verb.len()).0.strip_prefix('.');
        let precision =
            precision.map_or(Ok(DEFAULT_PRECISION), |digits| digits.parse::<u8>().map(usize::from));
        let mut characters = verb.chars();
        let piece = match (characters.next(), precision) {
            (Some('%'), _) => "%".into(),
            (Some(verb), Ok(precision)) => {
                let value = values.next().unwrap_or_else(|| Err(error("`format` has too few values")))?;
                clause_text(verb, precision, &value, budget)?
            }
            _ => return Err(error("`format` has a malformed clause")),
        };
        budget.step(piece.len())?;
        output += &piece;
        rest = characters.as_str();
    }
    Ok(output + rest)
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
