//! The defaults and rules of a sound schema.

use podwright_document::Quoted;
use podwright_document::view::{Text, View};

use super::structure::{items, values};
use crate::api::apiextensions_v1::{JSONSchemaProps, ValidationRule};
use crate::context::Context;
use crate::custom::cel::{Program, most_occurrences};

use crate::custom::limits::Budget;
use crate::custom::schema::{Expression, HEADER, ListType, Schema, Schemas, Validation};
use crate::custom::validate::Validator;
use crate::custom::{INVALID_EXPRESSION, field_path, unknown_fields};
use crate::rules;

/// The server's limits on the estimated cost of one expression, and of all in a schema.
const MOST_FOR_ONE: u64 = 10_000_000;
const MOST_FOR_ALL: u64 = 100_000_000;
const COST_ADVICE: &str = "give the lists, maps and strings that it reads, and those around it, a `maxItems`, \
                           `maxProperties` or `maxLength`";

#[derive(Clone, Copy)]
struct Surroundings {
    /// How many values of a schema one object can have, where the schemas around it say.
    occurrences: Option<u64>,
    /// Whether an old value can be found for a new one, which it cannot in a list without keys.
    has_old_value: bool,
    is_in_header: bool,
    /// The server does not check the defaults under `additionalProperties`.
    is_in_map: bool,
}

struct Expressions<'e, 'c> {
    schemas: &'e Schemas,
    cx: &'e mut Context<'c>,
    /// For running rules on defaults.
    budget: Budget,
    /// Of the expressions that are within their own limit.
    total_cost: u64,
}

pub(super) fn check(written: JSONSchemaProps<'_>, schemas: &Schemas, cx: &mut Context<'_>) {
    let mut expressions = Expressions { schemas, cx, budget: Budget::new(), total_cost: 0 };
    let around =
        Surroundings { occurrences: Some(1), has_old_value: true, is_in_header: false, is_in_map: false };
    expressions.walk(written, &schemas.root, around);
    if expressions.total_cost > MOST_FOR_ALL {
        let message =
            format!("the rules may cost {} in all, over the limit of {MOST_FOR_ALL}", expressions.total_cost);
        cx.error(INVALID_EXPRESSION, written, message).help(COST_ADVICE);
    }
}

impl Expressions<'_, '_> {
    fn walk(&mut self, written: JSONSchemaProps<'_>, schema: &Schema, around: Surroundings) {
        if written.default().is_set() && !around.is_in_map {
            if !around.is_in_header {
                unknown_fields::check_value(written.default(), schema, self.cx);
            }
            Validator::new(self.schemas, &mut self.budget, self.cx).check_default(written.default(), schema);
        }
        for (written, validation) in written.x_kubernetes_validations().iter().zip(&schema.rules) {
            self.validation(written, validation, schema, around);
        }

        let times = |most: Option<i64>| Some(around.occurrences?.saturating_mul(most?.max(0).unsigned_abs()));
        for (name, property) in written.properties().iter() {
            let is_in_header = around.is_in_header || schema.is_resource && HEADER.contains(&name);
            if let Some(inner) = schema.property(name) {
                self.walk(property, inner, Surroundings { is_in_header, ..around });
            }
        }
        if let Some((written, inner)) = values(written).zip(schema.values()) {
            self.walk(
                written,
                inner,
                Surroundings { occurrences: times(schema.property_count.most), is_in_map: true, ..around },
            );
        }
        if let Some(inner) = &schema.items {
            let has_old_value = around.has_old_value && matches!(schema.list_type, ListType::Map(_));
            self.walk(
                items(written),
                inner,
                Surroundings { occurrences: times(schema.item_count.most), has_old_value, ..around },
            );
        }
    }

    fn validation(
        &mut self,
        written: ValidationRule<'_>,
        validation: &Validation,
        schema: &Schema,
        around: Surroundings,
    ) {
        let path = written.field_path();
        if field_path::find(schema, path.as_str()).is_none() {
            self.cx
                .error(rules::UNDEFINED_REFERENCE, path, format!("{path} is not a field in this schema"))
                .help("write it like `.a.b` or `.a['b.c']`, from the value that the rule is on");
        }
        if let Some(message) = &validation.message_expression {
            self.expression(written.message_expression(), (validation, message), schema, 1);
        }
        let occurrences = around.occurrences.unwrap_or_else(|| most_occurrences(schema));
        let Some(program) =
            self.expression(written.rule(), (validation, &validation.rule), schema, occurrences)
        else {
            return;
        };
        if program.uses_old_self && !around.has_old_value {
            self.cx
                .error(
                    INVALID_EXPRESSION,
                    written.rule(),
                    "`oldSelf` cannot be used inside a list whose items have no keys",
                )
                .help("give the list `x-kubernetes-list-type: map`");
        } else if !program.uses_old_self {
            self.cx.forbid(written.optional_old_self(), "unless the rule uses `oldSelf`");
        }
    }

    fn expression<'v>(
        &mut self,
        at: Text<'_>,
        (validation, expression): (&Validation, &'v Expression),
        schema: &Schema,
        occurrences: u64,
    ) -> Option<&'v Program> {
        let key = Quoted(at.key());
        let program = validation.compile(expression, schema);
        let program =
            program.inspect_err(|error| error.report(INVALID_EXPRESSION, at.field(), self.cx)).ok()?;
        if let Some(message) = program.needs.unmet(self.cx) {
            self.cx.error(INVALID_EXPRESSION, at, message);
        }
        match program.estimate.saturating_mul(occurrences) {
            cost @ ..=MOST_FOR_ONE => self.total_cost += cost,
            cost => {
                let factor = if cost / MOST_FOR_ONE < 100 {
                    format!("{:.2}", cost as f64 / MOST_FOR_ONE as f64)
                } else {
                    "over 100".into()
                };
                let message = format!("{key} may cost {factor} times the server's limit of {MOST_FOR_ONE}");
                self.cx.error(INVALID_EXPRESSION, at, message).help(COST_ADVICE);
            }
        }
        Some(program)
    }
}
