//! The keywords for lists and maps.

use std::iter::repeat;

use foldhash::HashMap;
use podwright_document::Quoted;
use podwright_document::view::{Field, View};

use super::Validator;
use crate::custom::instance::Instance;
use crate::custom::limits::Limit;
use crate::custom::schema::{ListType, Others, Schema};
use crate::custom::{subject, unknown_fields};
use crate::rules;

// A value that came from a default has no places of its own, so its parts are all reported at `at`.
impl Validator<'_, '_> {
    pub(super) fn list(&mut self, at: Field<'_>, list: Instance<'_>, schema: &Schema) -> Result<(), Limit> {
        let count = list.node.items().len();
        self.count(at, count, schema.item_count, "item");
        if let Some(items) = &schema.items {
            for (item, at) in list.items().zip(at.items().chain(repeat(at))) {
                self.check_against(at, item, items);
            }
        }
        if count > 1 && !self.is_default && !matches!(schema.list_type, ListType::Atomic) {
            self.budget.step(count)?;
            self.unique(at, list, &schema.list_type);
        }
        Ok(())
    }

    fn unique(&mut self, at: Field<'_>, list: Instance<'_>, list_type: &ListType) {
        let mut seen = HashMap::default();
        for (item, at) in list.items().zip(at.items().chain(repeat(at))) {
            let (identity, keys) = match list_type {
                ListType::Map(_) if item.node.as_map().is_none() => continue,
                ListType::Map(keys) => (item.key(keys), &keys[..]),
                _ => (item.identity(), &[][..]),
            };
            let Some(&first) = seen.get(&identity) else {
                seen.insert(identity, at);
                continue;
            };
            let Some(cx) = self.fail() else { return };
            let names: Vec<_> = keys.iter().map(|key| Quoted(key).to_string()).collect();
            let (second, first, message) = match keys {
                [key] if at.child(key).is_set() => (
                    at.child(key),
                    first.child(key),
                    format!("the {} {} is used twice", Quoted(key), at.child(key)),
                ),
                [] if item.node.is_scalar() => (at, first, format!("{at} is in {} twice", subject(at))),
                [] => (at, first, format!("this item is in {} twice", subject(at))),
                _ => {
                    (at, first, format!("two items of {} have the same {}", subject(at), names.join(" and ")))
                }
            };
            cx.error(rules::DUPLICATE, second, message).see(first, "first used here");
        }
    }

    pub(super) fn map(&mut self, at: Field<'_>, map: Instance<'_>, schema: &Schema) -> Result<(), Limit> {
        let (written, is_own) = (map.node.entries(), std::ptr::eq(schema, map.schema));
        self.budget.step(written.len() * (1 + schema.required.len() / 4) + schema.required.len())?;
        let places = at.entries().map(|(_, field)| field).chain(repeat(at));
        for (entry, field) in written.iter().zip(places) {
            match map.entry(entry) {
                // The usual case has no need to look the key up again.
                Some(value)
                    if is_own && schema.logic.is_none() && !std::ptr::eq(value.schema, Schema::any()) =>
                {
                    self.check(field, value);
                }
                Some(value) => self.field(field, &entry.key, value, (at, schema))?,
                None => {}
            }
        }
        if is_own {
            self.defaults(at, map);
        } else {
            for (key, value) in map.defaults() {
                self.field(at.child(key), key, value, (at, schema))?;
            }
        }
        for key in schema.required.iter().filter(|key| map.get(key).is_none()) {
            self.budget.step(1)?;
            if let Some(cx) = self.fail_malformed() {
                cx.missing(at.child(key));
            }
        }
        if schema.property_count.is_bounded() {
            self.count(at, map.entries().count(), schema.property_count, "field");
        }
        Ok(())
    }

    /// A definition's defaults are valid as written, so only one that gets further defaults can fail.
    fn defaults(&mut self, at: Field<'_>, map: Instance<'_>) {
        for key in map.schema.compound_defaults.iter().filter(|key| map.node.get(key).is_none()) {
            let Some(value) = map.get(key) else { continue };
            let is_valid = || self.fits(at.child(key), value, value.schema) == Some(true);
            if !value.schema.is_default_valid.get_or_init(is_valid) {
                self.check(at.child(key), value);
            }
        }
    }

    fn field<'a>(
        &mut self,
        at: Field<'a>,
        key: &str,
        value: Instance<'_>,
        parent @ (_, schema): unknown_fields::Parent<'a, '_>,
    ) -> Result<(), Limit> {
        let mut is_described =
            schema.property(key).inspect(|inner| self.check_against(at, value, inner)).is_some();
        for (pattern, inner) in schema.logic.iter().flat_map(|logic| &logic.pattern_properties) {
            let is_match = self.matches(at, pattern, key)?;
            if is_match == Some(true) {
                self.check_against(at, value, inner);
            }
            is_described |= is_match != Some(false);
        }
        match &schema.others {
            Others::Each(inner) if !is_described => self.check_against(at, value, inner),
            Others::Forbidden if !is_described => {
                if let Some(cx) = self.fail() {
                    unknown_fields::report(at, parent, None, cx);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
