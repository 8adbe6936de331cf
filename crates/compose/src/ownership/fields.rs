//! The rules that forbid, require or bound fields by their path.

use podwright_document::view::{Field, View};
use podwright_document::{Origin, Quoted, Severity};

use super::{Inspection, Subject, Terms};
use crate::profile::{Limits, PolicyRule};
use crate::rules::PROFILE_BOUND;
use crate::text::is_blank;

impl<'a> Inspection<'a> {
    pub(super) fn fields(&mut self) {
        for (rule, terms, limits) in &self.ownership.rules {
            for pattern in &rule.fields {
                let whole = if pattern.is_of_object { self.object } else { self.pod.field() };
                let containers =
                    self.containers_in(*terms).map(View::field).filter(|_| terms.scope.is_some());
                for root in containers.chain(terms.scope.is_none().then_some(whole)) {
                    pattern
                        .visit(root, &mut |field| self.field(field, rule, *terms, limits, &pattern.origin));
                }
            }
        }
    }

    fn field(
        &mut self,
        field: Field<'a>,
        rule: &PolicyRule,
        terms: Terms<'_>,
        limits: &Limits<'_>,
        origin: &Origin,
    ) {
        let (key, profile) = (Quoted(field.key()), self.ownership.plan.profile);
        if field.peek().is_none_or(is_blank) {
            if rule.is_required && matches!(self.subject, Subject::Template) {
                self.report(PROFILE_BOUND, field, format!("{profile} requires {key}"), terms, origin);
            }
        } else if rule.bounds.is_empty() && !rule.is_required {
            self.reserved(field, &key.to_string(), terms, origin).on_key();
        } else {
            for value in field.items().chain(field.entries().map(|(_, value)| value)).chain([field]) {
                let Some(breach) = value.peek().and_then(|node| limits.breach(node)) else { continue };
                let message = match terms.severity {
                    Severity::Error => {
                        format!("{key} is {value}, but for {profile} it must {}", breach.demand)
                    }
                    Severity::Warning => format!("{key} is {value}, which {profile} warns against"),
                };
                self.report(PROFILE_BOUND, value, message, terms, breach.origin);
            }
        }
    }
}
