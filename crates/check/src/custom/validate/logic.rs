//! The keywords that hold a value to further schemas.

use podwright_document::Quoted;
use podwright_document::view::{Field, View};

use super::{Validator, alternatives, describe_choices, describe_types};
use crate::custom::instance::Instance;
use crate::custom::schema::{Logic, Schema};
use crate::custom::subject;
use crate::rules;

impl Validator<'_, '_> {
    pub(super) fn logic(&mut self, at: Field<'_>, value: Instance<'_>, schema: &Schema, logic: &Logic) {
        for keyword in &logic.unsupported {
            self.not_checked(
                at,
                format!("{} was not checked in full: its schema has {keyword}", subject(at)),
                &logic.origin,
            );
        }
        if let Some(target) = logic.reference.and_then(|index| self.schemas.referenced.get(index)) {
            let stands_in = std::ptr::eq(schema, value.schema) && schema.properties.is_empty();
            self.check_against(
                at,
                if stands_in { Instance { schema: target, ..value } } else { value },
                target,
            );
        }
        logic.all_of.iter().for_each(|part| self.check_against(at, value, part));
        if let Some([condition, then, otherwise]) = &logic.condition
            && let Some(holds) = self.fits(at, value, condition)
        {
            self.check_against(at, value, if holds { then } else { otherwise });
        }
        if !logic.any_of.is_empty()
            && logic.any_of.iter().all(|form| self.fits(at, value, form) == Some(false))
        {
            self.fits_none(at, &logic.any_of, logic);
        }
        if !logic.one_of.is_empty() {
            self.exactly_one(at, value, logic);
        }
        if let Some(form) = logic.not.as_ref().filter(|form| self.fits(at, value, form) == Some(true))
            && let Some(cx) = self.fail()
        {
            let message = match describe(form) {
                Some(_) if value.node.is_scalar() => format!("{} cannot be {at}", subject(at)),
                Some(description) => format!("{} cannot have {description}", subject(at)),
                None => format!("{} has a form that its schema rules out", subject(at)),
            };
            cx.error(rules::CONFLICT, at, message).given(at).see_origin(&logic.origin, "in this schema");
        }
    }

    /// Whether `value` passes `schema`, unless that turns on a check that cannot be made.
    pub(super) fn fits(&mut self, at: Field<'_>, value: Instance<'_>, schema: &Schema) -> Option<bool> {
        let (before, gaps) = ((self.is_trying, self.failures, self.malformed), self.gaps);
        self.is_trying = true;
        self.check_against(at, value, schema);
        let fits = self.failures == before.1;
        (self.is_trying, self.failures, self.malformed) = before;
        (!self.has_stopped && (!fits || self.gaps == gaps)).then_some(fits)
    }

    fn exactly_one(&mut self, at: Field<'_>, value: Instance<'_>, logic: &Logic) {
        let (mut first, mut is_in_doubt) = (None, false);
        for form in &logic.one_of {
            match (self.fits(at, value, form), first) {
                (Some(true), None) => first = Some(form),
                (Some(true), Some(first)) => return self.fits_two(at, [first, form], logic),
                (fits, _) => is_in_doubt |= fits.is_none(),
            }
        }
        if first.is_none() && !is_in_doubt {
            self.fits_none(at, &logic.one_of, logic);
        }
    }

    #[cold]
    fn fits_none(&mut self, at: Field<'_>, forms: &[Schema], logic: &Logic) {
        let Some(cx) = self.fail() else { return };
        let is_scalar = at.peek().is_some_and(|node| node.is_scalar());
        let descriptions: Option<Vec<_>> = forms.iter().map(describe).collect();
        let message = match descriptions.map(alternatives) {
            Some(forms) if is_scalar => format!("{} must be {forms}, not {at}", subject(at)),
            Some(forms) => format!("{} needs {forms}", subject(at)),
            None => format!("{} has none of the {} forms that its schema allows", subject(at), forms.len()),
        };
        let rule = if is_scalar { rules::INVALID_FORMAT } else { rules::REQUIRED };
        cx.error(rule, at, message).given(at).see_origin(&logic.origin, "in this schema");
    }

    #[cold]
    fn fits_two(&mut self, at: Field<'_>, forms: [&Schema; 2], logic: &Logic) {
        let Some(cx) = self.fail() else { return };
        let telling = |form: &'_ Schema, other: &Schema| {
            form.required.iter().find(|key| !other.required.contains(key)).cloned()
        };
        if let (Some(first), Some(second)) = (telling(forms[0], forms[1]), telling(forms[1], forms[0]))
            && [&first, &second].iter().all(|key| at.child(key).is_set())
        {
            cx.at_most_one([at.child(&first), at.child(&second)]);
            return;
        }
        let message =
            format!("{} fits more than one of the forms in its schema, but may fit only one", subject(at));
        cx.error(rules::CONFLICT, at, message).given(at).see_origin(&logic.origin, "in this schema");
    }
}

/// What a schema asks for, if that is simple enough to say.
fn describe(schema: &Schema) -> Option<String> {
    let has_details =
        schema.logic.is_some() || schema.properties.iter().any(|property| !is_blank(&property.schema));
    Some(match (schema.format, &schema.pattern) {
        _ if has_details => return None,
        _ if !schema.required.is_empty() => {
            schema.required.iter().map(|key| Quoted(key).to_string()).collect::<Vec<_>>().join(" with ")
        }
        _ if !schema.choices.is_empty() => describe_choices(schema),
        (Some(format), _) => format.description.into(),
        (_, Some(pattern)) => format!("a match for {}", Quoted(pattern.source())),
        _ if schema.types.is_empty() || has_bounds(schema) => return None,
        _ => describe_types(schema),
    })
}

/// Generators list a required field once more, with an empty schema.
fn is_blank(schema: &Schema) -> bool {
    describe(schema).is_none()
        && schema.logic.is_none()
        && schema.properties.is_empty()
        && !has_bounds(schema)
}

fn has_bounds(schema: &Schema) -> bool {
    [schema.length, schema.item_count, schema.property_count].iter().any(|span| span.is_bounded())
        || schema.minimum.or(schema.maximum).is_some()
        || schema.items.is_some()
}
