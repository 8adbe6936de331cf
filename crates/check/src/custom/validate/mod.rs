//! Checking a value against a schema.

mod collections;
mod logic;
mod rules;
mod scalars;

use podwright_document::view::{Field, View};
use podwright_document::{Origin, Quoted, Value, closest, mark_secret};

use super::instance::Instance;
use super::limits::{Budget, Limit};
use super::schema::{JsonType, Schema, Schemas};
use super::{NOT_CHECKED, subject};
use crate::context::Context;
use crate::decode::decode;
use crate::schema::Type;

/// Visiting a value takes about as long as this many steps of a rule.
const STEPS_PER_VALUE: usize = 4;
/// A finding takes memory, and a small schema and a small value can give millions.
const STEPS_PER_FINDING: usize = 1_000;
/// A list of more choices than this is cut short.
const MOST_CHOICES: usize = 20;

pub(super) struct Validator<'v, 'c> {
    schemas: &'v Schemas,
    cx: &'v mut Context<'c>,
    budget: &'v mut Budget,
    /// Set while trying an alternative, whose failures are only counted.
    is_trying: bool,
    /// Set for a default in a definition, which the server checks a little differently.
    is_default: bool,
    failures: usize,
    /// How many of the failures leave a value that rules cannot be trusted with.
    malformed: usize,
    /// How many checks could not be made.
    gaps: usize,
    depth: usize,
    /// Set once a limit is reached, after which nothing is checked.
    has_stopped: bool,
}

impl<'v, 'c> Validator<'v, 'c> {
    pub(super) fn new(schemas: &'v Schemas, budget: &'v mut Budget, cx: &'v mut Context<'c>) -> Self {
        let (is_trying, failures, malformed, gaps, depth, has_stopped) = Default::default();
        Self {
            schemas,
            cx,
            budget,
            is_trying,
            is_default: false,
            failures,
            malformed,
            gaps,
            depth,
            has_stopped,
        }
    }

    /// Checks `value` against its own schema, and reports at `at`, which has the same shape.
    pub(super) fn check(&mut self, at: Field<'_>, value: Instance<'_>) {
        self.check_against(at, value, value.schema);
    }

    /// Checks a definition's `default`, exactly as it is written.
    pub(super) fn check_default(mut self, default: Field<'_>, schema: &Schema) {
        self.is_default = true;
        if let Some(node) = default.peek() {
            self.check_against(default, Instance::plain(node), schema);
        }
    }

    fn check_against(&mut self, at: Field<'_>, value: Instance<'_>, schema: &Schema) {
        if self.has_stopped {
            return;
        }
        self.depth += 1;
        let checked =
            if self.depth > Limit::DEPTH { Err(Limit::Depth) } else { self.keywords(at, value, schema) };
        self.depth -= 1;
        if let Err(limit) = checked {
            self.stop(at, limit);
        }
    }

    fn keywords(&mut self, at: Field<'_>, value: Instance<'_>, schema: &Schema) -> Result<(), Limit> {
        self.budget.step(STEPS_PER_VALUE)?;
        let (node, malformed_before) = (value.node, self.malformed);
        if schema.format.is_some_and(|format| format.name == "password") {
            at.peek().into_iter().for_each(mark_secret);
        }
        let fits = schema.types.iter().any(|json_type| json_type.admits(node));
        if !(fits || schema.types.is_empty() || node.is_null() && schema.nullable) {
            self.wrong_type(at, value, schema);
            return Ok(());
        }
        match &node.value {
            // JSON Schema's own null is not held to `enum`, which is how catalogues mark optional fields.
            Value::Null if fits => return Ok(()),
            Value::Null => return self.choices(at, value, schema),
            Value::Bool(_) => {}
            Value::Int(_) | Value::Float(_) => self.number(at, node, schema),
            Value::Text(text) => self.text(at, text, schema)?,
            Value::List(_) => self.list(at, value, schema)?,
            Value::Map(_) => self.map(at, value, schema)?,
        }
        self.choices(at, value, schema)?;
        if let Some(logic) = &schema.logic {
            self.logic(at, value, schema, logic);
        }
        if self.malformed == malformed_before && !schema.rules.is_empty() && !self.has_stopped {
            self.rules(at, Instance { node, schema })?;
        }
        Ok(())
    }

    /// Counts a failure, and gives somewhere to report it unless this is only a try.
    #[cold]
    fn fail(&mut self) -> Option<&mut Context<'c>> {
        self.failures += 1;
        self.budget.charge(if self.is_trying { 1 } else { STEPS_PER_FINDING });
        (!self.is_trying).then_some(self.cx)
    }

    /// Like [`fail`](Self::fail), for what makes the server leave rules out as well.
    #[cold]
    fn fail_malformed(&mut self) -> Option<&mut Context<'c>> {
        self.malformed += 1;
        self.fail()
    }

    #[cold]
    fn not_checked(&mut self, at: Field<'_>, message: String, cause: &Origin) {
        self.gaps += 1;
        self.budget.charge(STEPS_PER_FINDING);
        self.cx.warning(NOT_CHECKED, at, message).see_origin(cause, "in this schema");
    }

    #[cold]
    fn stop(&mut self, at: Field<'_>, limit: Limit) {
        if !std::mem::replace(&mut self.has_stopped, true) {
            let message = format!("checking stopped at {}: {limit}", subject(at));
            self.cx.error(podwright_document::rules::INPUT_LIMIT, at, message).certain();
        }
    }

    #[cold]
    fn wrong_type(&mut self, at: Field<'_>, value: Instance<'_>, schema: &Schema) {
        let Some(cx) = self.fail_malformed() else { return };
        let types: Vec<_> = schema.types.iter().copied().filter(|&other| other != JsonType::Null).collect();
        let built_in = match types[..] {
            _ if at.peek().is_none_or(|written| written != value.node) => None,
            [JsonType::Boolean] => Some(Type::Boolean),
            [JsonType::Integer] => Some(Type::Int64),
            [JsonType::Number] => Some(Type::Number),
            [JsonType::String] => Some(Type::String),
            [JsonType::Array] => Some(Type::List(&Type::Any)),
            [JsonType::Object] => Some(Type::Map(&Type::Any)),
            [JsonType::Integer, JsonType::String] => Some(Type::IntOrString),
            _ => None,
        };
        // Built-in kinds' decoding knows best how to mend a value.
        if let Some(built_in) = built_in {
            return decode(at, &built_in, cx);
        }
        let message =
            format!("{} takes {}, but this is {}", subject(at), describe_types(schema), value.node.sort());
        cx.error(crate::rules::WRONG_TYPE, at, message);
    }

    #[inline]
    fn choices(&mut self, at: Field<'_>, value: Instance<'_>, schema: &Schema) -> Result<(), Limit> {
        if schema.choices.is_empty() {
            return Ok(());
        }
        self.budget.step(schema.choices.len())?;
        let identity = value.identity();
        if !schema.choices.iter().any(|choice| Instance::plain(choice).identity() == identity)
            && let Some(cx) = self.fail_malformed()
        {
            let texts = schema.choices.iter().filter_map(|choice| choice.as_str());
            let help = match value.node.as_str().and_then(|written| closest(written, texts)) {
                Some(choice) => format!("write {}", Quoted(choice)),
                None => format!("use {}", describe_choices(schema)),
            };
            cx.error(crate::rules::UNSUPPORTED_VALUE, at, format!("{} cannot be {at}", subject(at)))
                .given(at)
                .help(help);
        }
        Ok(())
    }
}

fn describe_types(schema: &Schema) -> String {
    alternatives(schema.types.iter().map(|json_type| json_type.description().to_owned()).collect())
}

fn describe_choices(schema: &Schema) -> String {
    let mut shown: Vec<_> =
        schema.choices.iter().take(MOST_CHOICES).map(|choice| Field::of(choice).to_string()).collect();
    if schema.choices.len() > MOST_CHOICES {
        shown.push(format!("one of {} more", schema.choices.len() - MOST_CHOICES));
    }
    alternatives(shown)
}

/// `a, b or c`.
fn alternatives(mut phrases: Vec<String>) -> String {
    let last = phrases.pop().unwrap_or_default();
    if phrases.is_empty() { last } else { format!("{} or {last}", phrases.join(", ")) }
}
