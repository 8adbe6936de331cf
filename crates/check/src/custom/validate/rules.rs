//! `x-kubernetes-validations`.

use podwright_document::view::{Field, View};
use podwright_document::{Node, Quoted};

use super::Validator;
use crate::custom::cel::Fault;
use crate::custom::instance::Instance;
use crate::custom::limits::Limit;
use crate::custom::schema::Validation;
use crate::custom::{VALIDATION_RULE, field_path, subject};

/// The server passes over a computed message that is longer than this.
const LONGEST_MESSAGE: usize = 5 << 10;

impl Validator<'_, '_> {
    pub(super) fn rules(&mut self, at: Field<'_>, value: Instance<'_>) -> Result<(), Limit> {
        for validation in &value.schema.rules {
            self.budget.step(1)?;
            let rule = &validation.rule;
            let outcome = match validation.compile(rule, value.schema) {
                // A rule about a change has nothing to say about a new object.
                Ok(program)
                    if program.uses_old_self && !validation.has_optional_old_self && !self.is_default =>
                {
                    continue;
                }
                Ok(program) => program.holds(value, self.budget),
                Err(error) => Err(Box::new(Fault::Unsupported(error.to_string()))),
            };
            match outcome.map_err(|fault| *fault) {
                Ok(true) => {}
                Ok(false) => self.broken(at, value, validation),
                Err(Fault::Limit(limit)) => return Err(limit),
                Err(Fault::Unsupported(reason)) => {
                    let message = format!("the rule {} was not checked: it {reason}", Quoted(&rule.source));
                    self.not_checked(at, message, &rule.origin);
                }
                Err(Fault::Error(reason)) => {
                    let Some(cx) = self.fail() else { continue };
                    let message = format!("a rule for {} fails with an error: {reason}", subject(at));
                    let draft =
                        cx.error(VALIDATION_RULE, at, message).given(at).see_origin(&rule.origin, "the rule");
                    if !validation.message.is_empty() {
                        draft.help(format!("the rule says: {}", validation.message));
                    }
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn broken(&mut self, at: Field<'_>, value: Instance<'_>, validation: &Validation) {
        let computed = validation.message_expression.as_ref().filter(|_| !holds_secret(value.node)).and_then(
            |expression| {
                let message = validation.compile(expression, value.schema).ok()?.text(value, self.budget)?;
                Some(message.trim().to_owned())
                    .filter(|text| (1..=LONGEST_MESSAGE).contains(&text.len()) && !text.contains('\n'))
            },
        );
        let Some(cx) = self.fail() else { return };
        let message = computed.unwrap_or_else(|| match validation.message.as_str() {
            "" => format!("{} breaks the rule {}", subject(at), Quoted(validation.rule.source.trim())),
            message => message.to_owned(),
        });
        let keys = field_path::keys(&validation.field_path).unwrap_or_default();
        let field = keys.iter().fold(at, |field, key| field.child(key));
        cx.error(VALIDATION_RULE, field, message)
            .given(at.field())
            .see_origin(&validation.rule.origin, "the rule");
    }
}

fn holds_secret(node: &Node) -> bool {
    node.origin.is_secret() || node.children().any(holds_secret)
}
