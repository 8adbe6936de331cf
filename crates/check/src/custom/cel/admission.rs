//! The type check that the server gives the expressions of webhooks and admission policies.

use podwright_document::Quoted;
use podwright_document::view::{Text, View};

use super::check::{self, Globals, POLICY_VARIABLES};
use super::syntax;
use super::types::{Fields, Type};
use crate::context::Context;
use crate::rules;

/// What an expression is for, which decides what it may use and must give.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    MatchCondition,
    Variable,
    Validation,
    Message,
    AuditAnnotation,
}

/// What the expressions of one webhook or policy can refer to.
#[derive(Default)]
pub(crate) struct Environment<'a> {
    has_params: bool,
    variables: Fields<'a, 'static>,
}

impl<'a> Environment<'a> {
    /// For a policy, which has `params` only with a `paramKind`.
    pub(crate) fn of_policy(has_params: bool) -> Self {
        Self { has_params, variables: Fields::new() }
    }

    /// Checks a policy's variable, which later expressions may then use.
    pub(crate) fn define(&mut self, name: &'a str, expression: Text<'_>, cx: &mut Context<'_>) {
        let of = self.type_of(expression, Purpose::Variable, cx);
        self.variables.insert(name, of.as_ref().map_or(Type::Dyn, stored));
    }

    /// Checks an expression that must be there.
    pub(crate) fn check(&self, expression: Text<'_>, purpose: Purpose, cx: &mut Context<'_>) {
        let Some(of) = self.type_of(expression, purpose, cx) else { return };
        let (wanted, conversion) = match (purpose, &of) {
            (Purpose::Variable, _)
            | (Purpose::MatchCondition | Purpose::Validation, Type::Bool)
            | (Purpose::Message | Purpose::AuditAnnotation, Type::Text)
            | (Purpose::AuditAnnotation, Type::Null) => return,
            (Purpose::MatchCondition | Purpose::Validation, _) => ("bool", "add `== true`"),
            (Purpose::Message | Purpose::AuditAnnotation, _) => ("string", "put it in `string(…)`"),
        };
        let message = format!("{} must give a `{wanted}`, but gives `{of}`", Quoted(expression.key()));
        let draft = cx.error(rules::INVALID_FORMAT, expression, message);
        if of.is_unknown() {
            draft.help(format!("the server knows no types inside an object, so {conversion}"));
        }
    }

    fn type_of(&self, expression: Text<'_>, purpose: Purpose, cx: &mut Context<'_>) -> Option<Type<'static>> {
        let source = expression.as_str().trim();
        if source.is_empty() {
            cx.missing(expression);
            return None;
        }
        let checked = syntax::parse(source).and_then(|tree| check::type_of(&tree, self.globals(purpose)));
        let (of, needs) =
            checked.inspect_err(|error| error.report(rules::INVALID_FORMAT, expression.field(), cx)).ok()?;
        if let Some(message) = needs.unmet(cx) {
            cx.error(rules::INVALID_FORMAT, expression, message);
        }
        Some(of)
    }

    fn globals(&self, purpose: Purpose) -> Globals<'_, 'static> {
        let names = [
            ("object", Type::Dyn, true),
            ("oldObject", Type::Dyn, true),
            ("request", Type::Opaque("AdmissionRequest"), true),
            ("namespaceObject", Type::Opaque("Namespace"), true),
            ("params", Type::Dyn, self.has_params),
            ("authorizer", Type::Opaque("Authorizer"), purpose != Purpose::Message),
            ("variables", Type::Opaque(POLICY_VARIABLES), purpose != Purpose::MatchCondition),
        ];
        let names = names.into_iter().filter_map(|(name, of, is_there)| is_there.then_some((name, of)));
        Globals { names: names.collect(), policy_variables: Some(&self.variables) }
    }
}

/// The server keeps only the plain part of a variable's type.
fn stored(of: &Type<'static>) -> Type<'static> {
    match of {
        Type::List(item) => stored(item).list(),
        Type::Map(key, value) => Type::map(stored(key), stored(value)),
        Type::Open | Type::Meta | Type::Optional(_) | Type::Object(_) | Type::Opaque(_) => Type::Dyn,
        plain => plain.clone(),
    }
}
