//! The fields that the server would prune, which strict decoding refuses, and embedded resources' headers.

use podwright_document::view::{Field, Text, View};
use podwright_document::{Quoted, closest, mark_secret, one_of};

use super::schema::{HEADER, Others, Schema};
use crate::api::meta_v1::ObjectMeta;
use crate::context::Context;
use crate::decode::decode;
use crate::kinds::metadata;
use crate::names::Name;
use crate::rules;
use crate::schema::Type;

/// A list of more fields than this is no help.
const MOST_LISTED: usize = 8;

/// A map and its schema.
pub(super) type Parent<'a, 's> = (Field<'a>, &'s Schema);

/// Checks a whole object, whose own header is checked elsewhere.
pub(super) fn check_object(object: Field<'_>, schema: &Schema, cx: &mut Context<'_>) {
    fields(object, schema, schema.keeps_unknown_fields, None, cx);
}

pub(super) fn check_value(value: Field<'_>, schema: &Schema, cx: &mut Context<'_>) {
    walk(value, schema, false, None, cx);
}

/// With `is_open`, the value is an item of a list that keeps unknown fields.
fn walk<'a>(
    value: Field<'a>,
    schema: &Schema,
    is_open: bool,
    outer: Option<Parent<'a, '_>>,
    cx: &mut Context<'_>,
) {
    let Some(node) = value.peek().filter(|node| !node.is_scalar()) else { return };
    // A value of another type is reported as that, and not field by field.
    if !schema.types.is_empty() && !schema.types.iter().any(|json_type| json_type.admits(node)) {
        return;
    }
    let is_open = is_open || schema.keeps_unknown_fields;
    if schema.is_resource {
        embedded_header(value, schema, cx);
    }
    fields(value, schema, is_open, outer, cx);
    if schema.items.is_some() || !is_open {
        let items = schema.items.as_deref().unwrap_or_else(|| Schema::any());
        value.items().for_each(|item| walk(item, items, is_open, outer, cx));
    }
}

fn fields<'a>(
    map: Field<'a>,
    schema: &Schema,
    is_open: bool,
    outer: Option<Parent<'a, '_>>,
    cx: &mut Context<'_>,
) {
    for (entry, field) in map.entries() {
        match (schema.field(&entry.key), &schema.others) {
            _ if schema.is_resource && HEADER.contains(&field.key()) => {}
            (Some(inner), _) => walk(field, inner, false, Some((map, schema)), cx),
            (None, Others::Allowed) => walk(field, Schema::any(), false, None, cx),
            (None, Others::Unspecified) if !is_open => report(field, (map, schema), outer, cx),
            (None, _) => {}
        }
    }
}

#[cold]
pub(super) fn report<'a>(
    field: Field<'a>,
    parent: Parent<'a, '_>,
    outer: Option<Parent<'a, '_>>,
    cx: &mut Context<'_>,
) {
    let ((map, schema), key) = (parent, field.key());
    let similar = closest(key, schema.names())
        .map(|name| (format!("did you mean {}?", Quoted(name)), Some(map.child(name))));
    let above = || {
        let (outer, _) =
            outer.filter(|(outer, schema)| schema.property(key).is_some() && !outer.child(key).is_set())?;
        Some(("it is a field of the map around this: indent it less".into(), Some(outer.child(key))))
    };
    let below = || {
        let inner =
            schema.properties.iter().filter(|inner| inner.name != "status").find(|inner| {
                inner.schema.items.as_deref().unwrap_or(&inner.schema).property(key).is_some()
            })?;
        Some((format!("it belongs under {}", Quoted(&inner.name)), Some(map.child(&inner.name).child(key))))
    };
    let listed = || {
        (1..=MOST_LISTED)
            .contains(&schema.properties.len())
            .then(|| (format!("use {}", one_of(schema.names())), None))
    };
    let guess: Option<(String, Option<Field<'_>>)> = similar.or_else(above).or_else(below).or_else(listed);
    if let Some(meant) = guess.as_ref().and_then(|(_, meant)| *meant).filter(|meant| !meant.is_set()) {
        cx.unknown(meant);
    }
    let message = format!("{} has no field {}", super::subject(map), Quoted(key));
    let draft = cx.error(rules::UNKNOWN_FIELD, field, message).on_key().certain();
    if let Some((help, _)) = guess {
        draft.help(help);
    }
}

fn embedded_header(resource: Field<'_>, schema: &Schema, cx: &mut Context<'_>) {
    let [api_version, kind]: [Text; 2] = ["apiVersion", "kind"].map(|key| resource.get(key));
    if kind == "Secret" {
        ["data", "stringData"].iter().filter_map(|key| resource.child(key).peek()).for_each(mark_secret);
    }
    for text in [api_version, kind] {
        decode(text.field(), &Type::String, cx);
        if text.is_set() || schema.property(text.key()).is_none_or(|property| property.default.is_none()) {
            cx.require(text);
        }
    }
    if metadata::group_and_version(api_version.as_str()).is_none() {
        cx.error(
            rules::INVALID_FORMAT,
            api_version,
            format!("{api_version} is not `GROUP/VERSION` or `VERSION`"),
        );
    }
    kind_name(kind, cx);
    decode(resource.child("metadata"), &ObjectMeta::SCHEMA, cx);
    metadata::check_embedded(resource.get("metadata"), cx);
}

/// Checks the name of a kind, unless it is empty.
pub(super) fn kind_name(kind: Text<'_>, cx: &mut Context<'_>) {
    if let (false, Err(flaw)) = (kind.is_empty(), Name::LetterLabel.check(&kind.as_str().to_lowercase())) {
        cx.error(rules::INVALID_NAME, kind, format!("{kind} is not valid for a kind: it {flaw}"))
            .help("use a letter, then up to 62 letters, digits and `-`");
    }
}
