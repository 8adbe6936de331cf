//! CEL as the server has it for `x-kubernetes-validations`, webhooks and admission policies.
//!
//! The `cel` crate parses. It has no types and no costs, which decide whether the server takes a rule, so
//! [`check`] works those out and lowers the tree to one that [`evaluate`] runs on the document's own nodes.

mod admission;
mod check;
mod cost;
mod evaluate;
mod expr;
mod library;
mod syntax;
mod types;
mod value;

use std::fmt;

use podwright_document::view::{Field, View};
use podwright_document::{Quoted, Rule};

pub(crate) use admission::{Environment, Purpose};
pub(super) use cost::most_occurrences;

use self::evaluate::Evaluator;
use self::expr::Expr;
use self::types::Type;
use self::value::Value;
use super::NOT_CHECKED;
use super::instance::Instance;
use super::limits::{Budget, Limit};
use super::pattern::PatternError;
use super::schema::{Expression, Schema, Validation};
use crate::Change;
use crate::context::Context;

/// An expression that has passed the type check.
pub(super) struct Program {
    expr: Expr,
    /// The most that the server reckons one evaluation can cost.
    pub(super) estimate: u64,
    pub(super) uses_old_self: bool,
    pub(super) needs: Needs,
}

/// What an expression uses that not every supported release takes.
#[derive(Default)]
pub(super) struct Needs(Vec<(Change, String)>);

/// Why an expression has no [`Program`]. It prints to follow "it".
#[derive(Debug)]
pub(super) enum CompileError {
    /// The server refuses it too.
    Invalid(String),
    /// The server may take it.
    Unsupported(String),
}

/// Why evaluation gave no value. No reason holds any of the object's values.
#[derive(Debug)]
pub(super) enum Fault {
    /// The server fails too.
    Error(String),
    /// The server may succeed. The reason follows "it".
    Unsupported(String),
    Limit(Limit),
}

type Outcome<T> = Result<T, Box<Fault>>;

impl Validation {
    /// The program of this validation's rule or message, where `schema` describes `self`.
    #[inline]
    pub(super) fn compile<'a>(
        &self,
        expression: &'a Expression,
        schema: &Schema,
    ) -> Result<&'a Program, &'a CompileError> {
        let wanted = if std::ptr::eq(expression, &self.rule) { Type::Bool } else { Type::Text };
        let compile = || {
            check::program(&syntax::parse(&expression.source)?, schema, self.has_optional_old_self, &wanted)
        };
        expression.program.get_or_init(compile).as_ref()
    }
}

impl Program {
    /// The verdict of a rule on a new object's value.
    pub(super) fn holds(&self, this: Instance<'_>, budget: &mut Budget) -> Outcome<bool> {
        let holds = Evaluator::new(Value::of(this)?, budget).truth(&self.expr);
        budget.settle()?;
        holds
    }

    /// The text that a message expression gives.
    pub(super) fn text(&self, this: Instance<'_>, budget: &mut Budget) -> Option<String> {
        let value = Evaluator::new(Value::of(this).ok()?, budget).value(&self.expr);
        budget.settle().ok()?;
        if let Ok(Value::Text(text)) = value { Some(text.to_string()) } else { None }
    }
}

/// Why `source` is not CEL, if it is not, whatever its variables are.
pub fn syntax_error(source: &str) -> Option<String> {
    if let Err(CompileError::Invalid(reason)) = syntax::parse(source) { Some(reason) } else { None }
}

impl CompileError {
    /// An error of `rule` if the server refuses the expression too, and otherwise a warning.
    pub(super) fn report(&self, rule: Rule, at: Field<'_>, cx: &mut Context<'_>) {
        let key = Quoted(at.key());
        match self {
            Self::Invalid(_) => cx.error(rule, at, format!("{key} {self}")),
            Self::Unsupported(_) => cx.warning(NOT_CHECKED, at, format!("{key} was not checked: it {self}")),
        };
    }
}

impl Needs {
    /// Why the server of `cx` refuses the expression, if it is too old for it.
    pub(super) fn unmet(&self, cx: &Context<'_>) -> Option<String> {
        let (change, name) = self.0.iter().find(|(change, _)| !cx.has(*change))?;
        let name = if name.contains(' ') { name.clone() } else { format!("`{name}`") };
        Some(format!("{name} needs Kubernetes {}, and this check is for {}", change.since(), cx.version()))
    }
}

/// An error that the server would have too.
#[cold]
fn error(reason: impl Into<String>) -> Box<Fault> {
    Box::new(Fault::Error(reason.into()))
}

impl From<Limit> for Box<Fault> {
    #[cold]
    fn from(limit: Limit) -> Self {
        Self::new(Fault::Limit(limit))
    }
}

impl From<PatternError> for Box<Fault> {
    fn from(cause: PatternError) -> Self {
        match cause {
            PatternError::Syntax(_) => error("a pattern is malformed"),
            PatternError::Limit(limit) => limit.into(),
        }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(reason) => write!(f, "does not compile: {reason}"),
            Self::Unsupported(reason) => f.write_str(reason),
        }
    }
}
