//! The keywords for text and numbers.

use std::cmp::Ordering;

use podwright_document::view::{Field, View};
use podwright_document::{Node, Origin, Printable, Quoted};

use super::Validator;
use crate::custom::limits::Limit;
use crate::custom::pattern::{Pattern, PatternError};
use crate::custom::schema::{Bound, Schema, Span};
use crate::custom::subject;
use crate::{Change, rules};

/// How far from whole a quotient may be, relative to its size, and still count as whole.
const TOLERANCE: f64 = 1e-9;

impl Validator<'_, '_> {
    pub(super) fn text(&mut self, at: Field<'_>, text: &str, schema: &Schema) -> Result<(), Limit> {
        if let Some(format) = schema.format {
            self.budget.step(text.len())?;
            if !(format.accepts)(text)
                && format.is_checked(self.cx)
                && let Some(cx) = self.fail_malformed()
            {
                cx.error(rules::INVALID_FORMAT, at, format!("{at} is not {}", format.description));
            }
        }
        if schema.length.is_bounded() {
            self.budget.step_over(text.len())?;
            if !self.count(at, text.chars().count(), schema.length, "character") {
                return Ok(());
            }
        }
        if let Some(pattern) = &schema.pattern
            && self.matches(at, pattern, text)? == Some(false)
            && let Some(cx) = self.fail()
        {
            cx.error(rules::INVALID_FORMAT, at, format!("{at} is not valid for {}", subject(at)))
                .help(format!("it must match `{}`", Printable(pattern.source())));
        }
        Ok(())
    }

    /// Whether `text` matches, unless the pattern is unusable, which is reported.
    pub(super) fn matches(
        &mut self,
        at: Field<'_>,
        pattern: &Pattern,
        text: &str,
    ) -> Result<Option<bool>, Limit> {
        match pattern.is_match(text, self.budget) {
            Ok(is_match) => Ok(Some(is_match)),
            Err(PatternError::Limit(limit)) => Err(limit),
            Err(PatternError::Syntax(flaw)) => {
                let message = format!(
                    "{} was not held to the pattern {}, which {flaw}",
                    subject(at),
                    Quoted(pattern.source())
                );
                self.not_checked(at, message, &Origin::GENERATED);
                Ok(None)
            }
        }
    }

    /// Checks the number of characters, items or fields, and returns whether it fits.
    #[inline]
    pub(super) fn count(&mut self, at: Field<'_>, count: usize, span: Span, unit: &str) -> bool {
        let count = i64::try_from(count).unwrap_or(i64::MAX);
        let (cx, demand, limit) = match (span.least, span.most) {
            (_, Some(most)) if count > most => (self.fail_malformed(), "may have", most),
            (Some(least), _) if count < least => (self.fail(), "needs at least", least),
            _ => return true,
        };
        if let Some(cx) = cx {
            let plural = if limit == 1 { "" } else { "s" };
            let message = match (count, limit) {
                (0, 1) => format!("{} must not be empty", subject(at)),
                _ => format!("{} {demand} {limit} {unit}{plural}, but has {count}", subject(at)),
            };
            cx.error(rules::OUT_OF_RANGE, at, message);
        }
        false
    }

    pub(super) fn number(&mut self, at: Field<'_>, number: &Node, schema: &Schema) {
        let sides = [
            (schema.minimum, Ordering::Less, ["at least", "more than"]),
            (schema.maximum, Ordering::Greater, ["at most", "less than"]),
        ];
        for (bound, outside, [inclusive, exclusive]) in sides {
            let Some(Bound { value, is_exclusive }) = bound else { continue };
            // The server drops a bound's fraction to compare it with a whole number.
            let ordering = match number.as_int() {
                Some(int) => Some(int.cmp(&(value as i64))),
                None => number.as_float().and_then(|float| float.partial_cmp(&value)),
            };
            if ordering == Some(outside) || is_exclusive && ordering == Some(Ordering::Equal) {
                self.out_of_range(at, if is_exclusive { exclusive } else { inclusive }, value);
            }
        }
        if let Some(most) = schema.largest_magnitude.filter(|_| self.cx.has(Change::NumberFormatsEnforced))
            && number.as_float().is_some_and(|float| !(-most - 1.0..=most).contains(&float))
        {
            self.out_of_range(at, "no further from 0 than", most);
        }
        if let Some(factor) = schema.multiple_of.filter(|&factor| !is_multiple(number, factor)) {
            self.out_of_range(at, "a multiple of", factor);
        }
    }

    #[cold]
    fn out_of_range(&mut self, at: Field<'_>, relation: &str, bound: f64) {
        if let Some(cx) = self.fail() {
            cx.error(
                rules::OUT_OF_RANGE,
                at,
                format!("{} must be {relation} {bound}, not {}", subject(at), at.field()),
            );
        }
    }
}

fn is_multiple(number: &Node, factor: f64) -> bool {
    if let Some(int) = number.as_int() {
        return int.checked_rem(factor as i64) == Some(0) && factor > 0.0;
    }
    let quotient = number.as_float().unwrap_or_default() / factor;
    factor > 0.0 && (quotient - quotient.round()).abs() <= TOLERANCE * quotient.abs()
}
