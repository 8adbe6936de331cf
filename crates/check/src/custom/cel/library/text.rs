//! Text and patterns. Positions count characters.

use super::formatting;
use crate::custom::cel::value::Value::{self, Int, List, Text};
use crate::custom::cel::value::{Items, STEPS_PER_NEW_ITEM};
use crate::custom::cel::{Outcome, error};
use crate::custom::limits::Budget;
use crate::custom::pattern::Pattern;

/// What it takes to parse a pattern that is not a literal, for each of its bytes.
const STEPS_PER_PATTERN_BYTE: usize = 500;

functions! { budget;
    "contains": "string.(string) bool", Substring { [Text(text), Text(part)] => text.contains(&**part) }
    "startsWith": "string.(string) bool", ScanSecond { [Text(text), Text(part)] => text.starts_with(&**part) }
    "endsWith": "string.(string) bool", ScanSecond { [Text(text), Text(part)] => text.ends_with(&**part) }
    "charAt": "string.(int) string", Flat {
        [Text(text), Int(index)] => split(text, *index)?.1.chars().take(1).collect::<String>(),
    }
    "indexOf": "string.(string) int | string.(string, int) int", Scan {
        [Text(text), Text(part)] => position(text, text.find(&**part)),
        [Text(text), Text(part), Int(from)] => {
            let (before, rest) = split(text, (*from).min(length(text)))?;
            position(text, rest.find(&**part).map(|offset| before.len() + offset))
        },
    }
    "lastIndexOf": "string.(string) int | string.(string, int) int", Scan {
        [Text(text), Text(part)] => position(text, text.rfind(&**part)),
        [Text(text), Text(part), Int(from)] => {
            let (before, rest) = split(text, (*from).min(length(text)))?;
            let searched = text.split_at(text.floor_char_boundary(before.len() + part.len())).0;
            position(text, searched.rfind(&**part).filter(|_| part.is_empty() || !rest.is_empty()))
        },
    }
    "lowerAscii": "string.() string", Rewrite(1) { [Text(text)] => text.to_ascii_lowercase() }
    "upperAscii": "string.() string", Rewrite(1) { [Text(text)] => text.to_ascii_uppercase() }
    "trim": "string.() string", Rewrite(1) { [Text(text)] => text.trim().to_owned() }
    "substring": "string.(int) string | string.(int, int) string", Rewrite(1) {
        [Text(text), Int(start)] => split(text, *start)?.1.to_owned(),
        [Text(text), Int(start), Int(end)] => split(split(text, *end)?.0, *start)?.1.to_owned(),
    }
    "replace": "string.(string, string) string | string.(string, string, int) string", Replace {
        [Text(text), Text(old), Text(new), most @ ..] => {
            let count = text.matches(&**old).take(limit(most)).count();
            budget.step(count)?;
            budget.step_over(count.saturating_mul(new.len()))?;
            text.replacen(&**old, new, count)
        },
    }
    "split": "string.(string) [string] | string.(string, int) [string]", Split {
        [Text(text), Text(separator), most @ ..] => pieces(text, separator, limit(most), budget)?,
    }
    "join": "[string].() string | [string].(string) string", Join {
        [List(items)] => join(items, "", budget)?,
        [List(items), Text(separator)] => join(items, separator, budget)?,
    }
    "format": "string.([dyn]) string", Scan {
        [Text(template), List(values)] => formatting::format(template, values, budget)?,
    }
    "strings.quote": "(string) string", Rewrite(2) { [Text(text)] => formatting::quote(text) }

    "matches": "(string, string) bool", Flat { [Text(text), pattern] => matches(text, pattern, budget)? }
    "matches": "string.(string) bool", Match { [Text(text), pattern] => matches(text, pattern, budget)? }
    "find": "string.(string) string", Match {
        [Text(text), pattern] => find_all(text, pattern, 1, budget)?.pop().unwrap_or("".into()),
    }
    "findAll": "string.(string) [string] | string.(string, int) [string]", Match {
        [Text(text), pattern, most @ ..] => find_all(text, pattern, limit(most), budget)?,
    }
}

/// An optional last argument, where a negative number means no limit.
fn limit(rest: &[Value<'_>]) -> usize {
    if let [Int(most)] = rest { usize::try_from(*most).unwrap_or(usize::MAX) } else { usize::MAX }
}

fn length(text: &str) -> i64 {
    i64::try_from(text.chars().count()).unwrap_or(i64::MAX)
}

fn split(text: &str, index: i64) -> Outcome<(&str, &str)> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let offset = usize::try_from(index).ok().and_then(|index| offsets.nth(index));
    offset.map(|offset| text.split_at(offset)).ok_or_else(|| error("an index is outside its text"))
}

fn position<'a>(text: &str, offset: Option<usize>) -> Value<'a> {
    offset.map_or(Int(-1), |offset| text.split_at(offset).0.chars().count().into())
}

fn pieces<'a>(text: &str, separator: &str, most: usize, budget: &mut Budget) -> Outcome<Vec<Value<'a>>> {
    // An empty separator gives the characters, but also an empty piece at each end, which Go leaves out.
    let skipped = usize::from(separator.is_empty());
    let pieces = text.splitn(most.saturating_add(skipped), separator).skip(skipped);
    let pieces = pieces.filter(|piece| !(separator.is_empty() && piece.is_empty()));
    pieces.map(|piece| Ok(budget.step(2 * STEPS_PER_NEW_ITEM).map(|()| piece.to_owned().into())?)).collect()
}

fn join(items: &Items<'_>, separator: &str, budget: &mut Budget) -> Outcome<String> {
    let mut joined = String::new();
    for (index, item) in items.iter().enumerate() {
        let Text(text) = item? else { return Err(error("`join` is given what is not text")) };
        budget.step_over(8 + text.len() + separator.len())?;
        joined.extend([if index == 0 { "" } else { separator }, &text]);
    }
    Ok(joined)
}

fn with_pattern<T>(
    pattern: &Value<'_>,
    budget: &mut Budget,
    search: impl FnOnce(&Pattern, &mut Budget) -> Outcome<T>,
) -> Outcome<T> {
    match pattern {
        Value::Pattern(pattern) => search(pattern, budget),
        Text(source) => {
            budget.step((1 + source.len()) * STEPS_PER_PATTERN_BYTE)?;
            search(&Pattern::new(source), budget)
        }
        _ => Err(error("a pattern is not text")),
    }
}

fn matches(text: &str, pattern: &Value<'_>, budget: &mut Budget) -> Outcome<bool> {
    with_pattern(pattern, budget, |pattern, budget| Ok(pattern.is_match(text, budget)?))
}

fn find_all<'a>(
    text: &str,
    pattern: &Value<'_>,
    most: usize,
    budget: &mut Budget,
) -> Outcome<Vec<Value<'a>>> {
    with_pattern(pattern, budget, |pattern, budget| {
        let (mut found, mut from, mut last_end) = (Vec::new(), 0, None);
        while found.len() < most && from <= text.len() {
            let Some(span) = pattern.find(text, from, budget)? else { break };
            budget.step(2 * STEPS_PER_NEW_ITEM)?;
            from = if span.is_empty() {
                text.ceil_char_boundary(span.end + 1).max(span.end + 1)
            } else {
                span.end
            };
            // An empty match directly after another does not count.
            if last_end.replace(span.end) != Some(span.end) {
                found.push(text.get(span).unwrap_or_default().to_owned().into());
            }
        }
        Ok(found)
    })
}
