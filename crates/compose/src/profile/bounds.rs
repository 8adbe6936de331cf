//! The bounds that parameters and rules put on a value.

use std::borrow::Cow;

use podwright_check::Quantity;
use podwright_check::api::QuantityField;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Finding, Node, Origin, Quoted, one_of};
use regex::Regex;

use super::expr::{Expr, Reader};
use super::values::Values;
use crate::rules::INVALID_PARAMETER;
use crate::text::{fits_any, one_or_many, scalar_text};

#[derive(Debug, Default)]
pub(crate) struct Bounds {
    pub(super) allowed: Option<Expr>,
    denied: Option<Expr>,
    pub(super) min: Option<Expr>,
    max: Option<Expr>,
    pattern: Option<Pattern>,
}

#[derive(Debug)]
struct Pattern {
    regex: Regex,
    written: String,
    origin: Origin,
}

/// [`Bounds`] for one set of parameters.
pub(crate) struct Limits<'a> {
    allowed: Option<Limit<'a>>,
    denied: Option<Limit<'a>>,
    min: Option<(Quantity, Limit<'a>)>,
    max: Option<(Quantity, Limit<'a>)>,
    pattern: Option<&'a Pattern>,
}

struct Limit<'a> {
    value: Cow<'a, Node>,
    origin: &'a Origin,
}

/// How a value breaks a bound.
pub(crate) struct Breach<'a> {
    /// To follow "must".
    pub(crate) demand: String,
    pub(crate) origin: &'a Origin,
}

impl Reader<'_> {
    pub(super) fn bounds(&mut self, owner: Field<'_>) -> Bounds {
        let [allowed, denied, min, max] =
            ["allowed", "denied", "min", "max"].map(|key| self.optional(owner.child(key)));
        Bounds { allowed, denied, min, max, pattern: self.regex(owner.get("pattern")) }
    }

    fn regex(&mut self, text: Text<'_>) -> Option<Pattern> {
        let written = text.get()?;
        // Alone first, since `a)|(b` would escape the anchors.
        match Regex::new(written).and_then(|_| Regex::new(&format!(r"\A(?:{written})\z"))) {
            Ok(regex) => Some(Pattern { regex, written: written.to_owned(), origin: text.origin().clone() }),
            Err(error) => {
                let error = error.to_string();
                let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                self.fault(text, format!("{text} is not a regular expression: {reason}"));
                None
            }
        }
    }
}

impl Bounds {
    pub(crate) fn is_empty(&self) -> bool {
        self.pattern.is_none()
            && [&self.allowed, &self.denied, &self.min, &self.max].iter().all(|it| it.is_none())
    }

    pub(crate) fn limits<'a>(&'a self, values: &Values, faults: &mut Vec<Finding>) -> Limits<'a> {
        Limits {
            allowed: self.allowed.as_ref().and_then(|expr| Limit::of(expr, values, faults)),
            denied: self.denied.as_ref().and_then(|expr| Limit::of(expr, values, faults)),
            min: self.min.as_ref().and_then(|expr| Limit::of(expr, values, faults)?.with_amount(faults)),
            max: self.max.as_ref().and_then(|expr| Limit::of(expr, values, faults)?.with_amount(faults)),
            pattern: self.pattern.as_ref(),
        }
    }
}

impl<'a> Limit<'a> {
    fn of(expr: &'a Expr, values: &Values, faults: &mut Vec<Finding>) -> Option<Self> {
        Some(Self { value: values.known(expr, faults)?, origin: &expr.origin })
    }

    fn with_amount(self, faults: &mut Vec<Finding>) -> Option<(Quantity, Self)> {
        let amount = QuantityField::of(&self.value).get();
        if amount.is_none() {
            let message = format!("a bound is a number or a quantity, not {}", Field::root(&self.value));
            faults.push(Finding::error(INVALID_PARAMETER, self.value.origin.clone(), message));
        }
        Some((amount?, self))
    }
}

impl<'a> Limits<'a> {
    /// The first bound that a scalar breaks.
    pub(crate) fn breach(&self, value: &Node) -> Option<Breach<'a>> {
        let text = scalar_text(value)?;
        let breach = |demand, origin| Some(Breach { demand, origin });
        if let Some(Limit { value: allowed, origin }) = &self.allowed
            && !fits_any(allowed, &text)
        {
            let choices: Vec<_> = one_or_many(allowed).iter().filter_map(scalar_text).collect();
            let demand = match choices.is_empty() {
                true => "be left out".to_owned(),
                false => format!("be {}", one_of(choices.iter().map(|choice| &**choice))),
            };
            return breach(demand, *origin);
        }
        if let Some(denied) = self.denied.as_ref().filter(|denied| fits_any(&denied.value, &text)) {
            return breach("have another value".to_owned(), denied.origin);
        }
        if let Some(pattern) = self.pattern.filter(|pattern| !pattern.regex.is_match(&text)) {
            return breach(format!("match {}", Quoted(&pattern.written)), &pattern.origin);
        }
        // What is no amount, such as `50%`, cannot be shown to be within the bound.
        let amount = || QuantityField::of(value).get();
        let too_small = self.min.as_ref().filter(|(min, _)| amount().is_none_or(|amount| amount < *min));
        let too_large = self.max.as_ref().filter(|(max, _)| amount().is_none_or(|amount| amount > *max));
        let (side, (_, limit)) = too_small.map(|it| ("least", it)).or(too_large.map(|it| ("most", it)))?;
        breach(format!("be at {side} {}", Field::root(&limit.value)), limit.origin)
    }

    /// How having no limit at all breaks these bounds.
    pub(crate) fn breach_by_unlimited(&self) -> Option<Breach<'a>> {
        let (_, Limit { value, origin }) = self.max.as_ref()?;
        Some(Breach { demand: format!("be at most {}, and zero is no limit", Field::root(value)), origin })
    }
}
