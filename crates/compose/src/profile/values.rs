//! The values of a profile's parameters, and evaluation with them.

use std::borrow::Cow;

use foldhash::HashSet;
use podwright_document::view::Field;
use podwright_document::{Entry, Finding, Map, Node, Origin, Value, one_of};
use sha2::{Digest, Sha256};

use super::expr::{Condition, DEFAULT, Expr, Form, Member};
use crate::rules::INVALID_PARAMETER;
use crate::text::{escape_references, is_blank, one_or_many, scalar_text};

/// One value for each parameter, in the order of their declaration. Null is a parameter left unset.
#[derive(Debug, Default)]
pub(crate) struct Values {
    pub(super) slots: Vec<Slot>,
    /// Whether `$when` holds for a parameter that nobody gave, which yields all that may be injected.
    pub(crate) assumes_conditions: bool,
}

#[derive(Debug)]
pub(super) struct Slot {
    pub(super) value: Node,
    pub(super) basis: Basis,
    pub(super) expands: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Basis {
    Given,
    Default,
    StandIn,
}

/// Whether Kubernetes expands `$(NAME)` in the text being made.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Plain,
    /// Neither here nor anywhere below.
    Literal,
    Variable,
    Expanded,
}

impl Values {
    pub(crate) fn holds(&self, condition: &Condition) -> bool {
        condition.0.iter().all(|(index, wanted)| {
            self.slots.get(*index).is_some_and(|Slot { value, .. }| {
                if wanted.is_null() {
                    !is_blank(value) && value.as_bool() != Some(false)
                } else {
                    one_or_many(wanted).iter().any(|wanted| scalar_text(wanted) == scalar_text(value))
                }
            })
        })
    }

    /// Whether a stand-in has a part in the value, so that nothing can be concluded from it.
    pub(crate) fn is_guess(&self, expr: &Expr) -> bool {
        let any = |members: &[Member]| members.iter().any(|member| self.is_guess(&member.value));
        match &expr.form {
            Form::Constant(_) | Form::Random { .. } => false,
            Form::Parameter(index) => self.is_stand_in(*index),
            Form::List(items) => items.iter().any(|item| self.is_guess(item)),
            Form::Map { members, .. } => any(members),
            Form::When(condition, inner) => self.is_undecided(condition) || self.is_guess(inner),
            Form::Join { parts: inner, .. } | Form::Hash { of: inner, .. } => self.is_guess(inner),
            Form::Lookup { key, cases, .. } => self.is_guess(key) || any(cases),
        }
    }

    pub(crate) fn is_undecided(&self, condition: &Condition) -> bool {
        condition.0.iter().any(|(index, _)| self.is_stand_in(*index))
    }

    /// Whether a finding at `origin` is about a stand-in.
    pub(crate) fn stands_in_at(&self, origin: &Origin) -> bool {
        self.slots.iter().any(|slot| slot.basis == Basis::StandIn && slot.value.origin == *origin)
    }

    /// Whether `expr` is a parameter that nobody gave.
    pub(crate) fn is_open(&self, expr: &Expr) -> bool {
        matches!(expr.form, Form::Parameter(index) if !self.is_given(index))
    }

    fn applies(&self, condition: &Condition) -> bool {
        self.holds(condition)
            || self.assumes_conditions && condition.0.iter().any(|(index, _)| !self.is_given(*index))
    }

    fn is_given(&self, index: usize) -> bool {
        self.slots.get(index).is_some_and(|slot| slot.basis == Basis::Given)
    }

    fn is_stand_in(&self, index: usize) -> bool {
        self.slots.get(index).is_some_and(|slot| slot.basis == Basis::StandIn)
    }

    /// The tree with its holes filled. What is unset, or under a condition that fails, is null and left out.
    pub(crate) fn evaluate(&self, expr: &Expr, faults: &mut Vec<Finding>) -> Node {
        self.evaluate_at(expr, Place::Plain, faults)
    }

    /// What `expr` leaves out of `made`, its value, for a condition that fails or a parameter that is unset.
    /// In the result, null is a field whose value is not known.
    pub(super) fn withheld(&self, expr: &Expr, made: &Node) -> Option<Node> {
        // What is wrong with a value that is not used does not count.
        let regardless = |expr: &Expr| self.evaluate(expr.unconditional(), &mut Vec::new());
        let rest = match &expr.unconditional().form {
            Form::Map { .. } if expr.member(DEFAULT).is_some() => return None,
            Form::Map { members, .. } => {
                let absent = Node::default();
                let entries = members.iter().filter_map(|Member { key, key_origin, value }| {
                    let node = self.withheld(value, made.get(key).unwrap_or(&absent))?;
                    Some(Entry { key: key.into(), key_origin: key_origin.clone(), node })
                });
                Node::from(entries.collect::<Map>())
            }
            Form::List(items) => {
                let is_left_out = |item: &&Expr| {
                    made.is_null() || matches!(&item.form, Form::When(it, _) if !self.applies(it))
                };
                items
                    .iter()
                    .filter(is_left_out)
                    .flat_map(|it| one_or_many(&regardless(it)).to_vec())
                    .collect()
            }
            _ => return made.is_null().then(|| regardless(expr)),
        };
        let is_empty = rest.children().next().is_none();
        (!is_empty).then(|| rest.at(&expr.origin))
    }

    /// The value of a bound or a list of names, unless it is unset or [a guess](Self::is_guess).
    pub(crate) fn known<'e>(&self, expr: &'e Expr, faults: &mut Vec<Finding>) -> Option<Cow<'e, Node>> {
        let value = match expr.constant() {
            Some(node) => Cow::Borrowed(node),
            None if self.is_guess(expr) => return None,
            None => Cow::Owned(self.evaluate(expr, faults)),
        };
        (!value.is_null()).then_some(value)
    }

    fn evaluate_at(&self, expr: &Expr, place: Place, faults: &mut Vec<Finding>) -> Node {
        let here = |value| Node { value, origin: expr.origin.clone() };
        match &expr.form {
            Form::Constant(node) => node.clone(),
            Form::Parameter(index) => self.slots.get(*index).map_or_else(Node::default, |slot| {
                let mut value = slot.value.clone();
                if !slot.expands {
                    escape(&mut value, place);
                }
                value
            }),
            Form::List(items) => {
                let mut list = Vec::with_capacity(items.len());
                for item in items {
                    match self.evaluate_at(item, place, faults) {
                        Node { value: Value::Null, .. } => {}
                        Node { value: Value::List(spliced), .. } => list.extend(spliced),
                        node => list.push(node),
                    }
                }
                here(Value::List(list))
            }
            Form::Map { members, spread } => {
                let map = self.map(members, spread.as_deref(), place, faults);
                let is_unset_default = map.entries().is_empty() && expr.member(DEFAULT).is_some();
                if is_unset_default { Node::default() } else { here(Value::Map(map)) }
            }
            Form::When(condition, inner) if self.applies(condition) => self.evaluate_at(inner, place, faults),
            Form::When(..) => Node::default(),
            Form::Join { parts, separator } => self.join(parts, separator, place, faults).unwrap_or_default(),
            Form::Hash { of, digits } => text_of(&self.evaluate(of, faults), faults)
                .map_or_else(Node::default, |text| here(hex(&Sha256::digest(text.as_bytes()), *digits))),
            Form::Random { digits } => here(random_hex(*digits)),
            Form::Lookup { key, cases, otherwise } => {
                let key = self.evaluate(key, faults);
                let text = text_of(&key, faults);
                let case = cases.iter().find(|case| Some(&case.key) == text.as_ref());
                let result = case.map(|case| &case.value).or(otherwise.as_deref());
                if result.is_none() && text.is_some() && !self.stands_in_at(&key.origin) {
                    let known = one_of(cases.iter().map(|case| &*case.key));
                    let message = format!("{} is not {known}", Field::root(&key));
                    let fault = Finding::error(INVALID_PARAMETER, key.origin, message);
                    faults.push(fault.with_related(expr.origin.clone(), "looked up here"));
                }
                result.map_or_else(Node::default, |result| self.evaluate_at(result, place, faults))
            }
        }
    }

    fn map(&self, members: &[Member], spread: Option<&Expr>, place: Place, faults: &mut Vec<Finding>) -> Map {
        let mut entries = Vec::with_capacity(members.len());
        for Member { key, key_origin, value } in members {
            let node = self.evaluate_at(value, place.below(key), faults);
            if !node.is_null() {
                entries.push(Entry { key: key.into(), key_origin: key_origin.clone(), node });
            }
        }
        if let Some(spread) = spread {
            let extra = self.evaluate_at(spread, place, faults);
            if !extra.is_null() && extra.as_map().is_none() {
                let message = format!("`$spread` needs a map, found {}", extra.sort());
                faults.push(Finding::error(INVALID_PARAMETER, spread.origin.clone(), message));
            }
            let own: HashSet<&str> = members.iter().map(|member| &*member.key).collect();
            for entry in extra.entries() {
                if own.contains(&*entry.key) {
                    let message = "the profile sets this key itself";
                    let fault = Finding::error(INVALID_PARAMETER, entry.key_origin.clone(), message);
                    faults
                        .push(fault.with_related(spread.origin.clone(), "added to the profile's keys here"));
                } else {
                    entries.push(entry.clone());
                }
            }
        }
        entries.into()
    }

    /// `None` if a part is an unset parameter: half a name is never what was meant.
    fn join(&self, parts: &Expr, separator: &str, place: Place, faults: &mut Vec<Finding>) -> Option<Node> {
        let written = if let Form::List(items) = &parts.form { items } else { std::slice::from_ref(parts) };
        let mut origin = parts.origin.clone();
        let mut texts = Vec::new();
        for part in written {
            let value = self.evaluate_at(part, place, faults);
            if value.is_null() && !matches!(part.form, Form::When(..)) {
                return None;
            }
            for item in one_or_many(&value) {
                texts.push(text_of(item, faults)?);
                // A fault in the result is most likely in what was given, and a secret must stay one.
                let is_given = item.origin.file() != parts.origin.file() || self.stands_in_at(&item.origin);
                if (is_given || item.origin.is_secret()) && !origin.is_secret() {
                    origin = item.origin.clone();
                }
            }
        }
        Some(Node::from(texts.join(separator)).at(&origin))
    }
}

impl Place {
    fn below(self, key: &str) -> Self {
        match (self, key) {
            (Self::Literal, _) | (_, "metadata" | "lifecycle" | "data" | "stringData") => Self::Literal,
            (_, "command" | "args") | (Self::Variable, "value") => Self::Expanded,
            (_, "env") => Self::Variable,
            _ if key.starts_with('$') => self,
            _ => Self::Plain,
        }
    }
}

fn escape(node: &mut Node, place: Place) {
    match &mut node.value {
        Value::Text(text) if place == Place::Expanded => *text = escape_references(text).into(),
        Value::List(items) => items.iter_mut().for_each(|item| escape(item, place)),
        Value::Map(map) => {
            map.entries_mut().iter_mut().for_each(|entry| escape(&mut entry.node, place.below(&entry.key)));
        }
        _ => {}
    }
}

fn text_of(node: &Node, faults: &mut Vec<Finding>) -> Option<String> {
    if !node.is_scalar() {
        let message = format!("a derivation needs text or a number, found {}", node.sort());
        faults.push(Finding::error(INVALID_PARAMETER, node.origin.clone(), message));
    }
    scalar_text(node).map(Into::into)
}

pub(crate) fn random_hex(digits: usize) -> Value {
    hex(&rand::random::<[u8; 32]>(), digits)
}

fn hex(bytes: &[u8], digits: usize) -> Value {
    let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]).take(digits);
    let mut text = String::with_capacity(digits);
    text.extend(nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)));
    Value::Text(text.into())
}
