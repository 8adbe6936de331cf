//! The rules that forbid, require or bound fields by their path.

use podwright_check::Quantity;
use podwright_check::api::QuantityField;
use podwright_document::view::{Field, View};
use podwright_document::{Node, Origin, Quoted, Severity};

use super::{FieldRule, Inspection, Subject};
use crate::rules::PROFILE_BOUND;
use crate::text::is_blank;

/// The maps in which a key counts even if its value is empty or null.
const KEYED: [&str; 4] = ["labels", "annotations", "nodeSelector", "limits"];

impl<'a> Inspection<'a> {
    pub(super) fn fields(&mut self) {
        for rule in &self.ownership.rules {
            for pattern in &rule.written.fields {
                let judge_from = |inspection: &mut Self, root| {
                    pattern.visit(root, &mut |field, parent| {
                        inspection.field(field, parent, rule, &pattern.origin)
                    });
                };
                if rule.terms.scope.is_some() {
                    self.containers_in(rule.terms).for_each(|container| judge_from(self, container.field()));
                } else {
                    judge_from(self, if pattern.is_of_object { self.object } else { self.pod.field() });
                }
            }
        }
    }

    fn field(&mut self, field: Field<'a>, parent: &str, rule: &FieldRule<'_>, origin: &Origin) {
        let (key, profile) = (Quoted(field.key()), self.ownership.plan.profile);
        if field.peek().is_none_or(is_blank) {
            if rule.written.is_required && matches!(self.subject, Subject::Template) {
                self.report(PROFILE_BOUND, field, format!("{profile} requires {key}"), rule.terms, origin);
                return;
            }
            if !field.exists() || !KEYED.contains(&parent) {
                return;
            }
        }
        if rule.written.bounds.is_empty() && !rule.written.is_required {
            self.reserved(field, &key.to_string(), rule.terms, origin).on_key();
            return;
        }
        self.bounded(field, parent, rule);
        for value in field.items().chain(field.entries().map(|(_, value)| value)) {
            self.bounded(value, field.key(), rule);
        }
    }

    fn bounded(&mut self, value: Field<'a>, parent: &str, rule: &FieldRule<'_>) {
        let empty = Node::from("");
        let Some(node) = value.peek().or(KEYED.contains(&parent).then_some(&empty)) else { return };
        let unlimited = || rule.limits.breach_by_unlimited().filter(|_| is_unlimited(value, parent));
        let Some(breach) = rule.limits.breach(node).or_else(unlimited) else { return };
        let (key, profile) = (Quoted(value.key()), self.ownership.plan.profile);
        let message = match rule.terms.severity {
            Severity::Error => format!("{key} is {value}, but for {profile} it must {}", breach.demand),
            Severity::Warning => format!("{key} is {value}, which {profile} warns against"),
        };
        self.report(PROFILE_BOUND, value, message, rule.terms, breach.origin);
    }
}

/// A node enforces no limit of zero on these resources.
fn is_unlimited(value: Field<'_>, parent: &str) -> bool {
    parent == "limits"
        && matches!(value.key(), "cpu" | "memory")
        && QuantityField::new(value).get() == Some(Quantity::ZERO)
}
