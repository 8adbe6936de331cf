//! The `x-kubernetes-` keywords of a schema, short of compiling rules.

use podwright_document::view::{Text, View};

use super::structure::{Structure, items};
use crate::api::apiextensions_v1::{JSONSchemaProps, ValidationRule};

pub(super) const KEYWORDS: [&str; 7] = [
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-preserve-unknown-fields",
    "x-kubernetes-validations",
];
const REASONS: [&str; 4] =
    ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

pub(super) fn check(schema: JSONSchemaProps<'_>, structure: &mut Structure<'_, '_>) {
    let (is_open, is_embedded) =
        (schema.x_kubernetes_preserve_unknown_fields(), schema.x_kubernetes_embedded_resource());
    never_false(schema, structure);
    for flag in [is_open, is_embedded].into_iter().filter(|flag| flag.is_true()) {
        if schema.x_kubernetes_int_or_string().is_true() {
            structure
                .flaw(flag, format!("`{}` cannot be used with `x-kubernetes-int-or-string`", flag.key()));
        }
    }
    if is_embedded.is_true() {
        structure.require_type(schema, "object", "for an embedded resource");
        if let Some(values) = schema.additional_properties().present() {
            structure.flaw(values, "an embedded resource cannot have `additionalProperties`");
        }
        if !is_open.is_true() && schema.properties().is_empty() {
            structure.flaw(
                is_embedded,
                "an embedded resource needs `properties` or `x-kubernetes-preserve-unknown-fields`",
            );
        }
    }
    if let Some(map_type) = schema.x_kubernetes_map_type().present() {
        structure.require_type(schema, "object", "with `x-kubernetes-map-type`");
        structure.cx.choice(map_type, &["atomic", "granular"]);
    }
    list(schema, structure);
    schema.x_kubernetes_validations().iter().for_each(|rule| validation(rule, structure));
}

pub(super) fn never_false(schema: JSONSchemaProps<'_>, structure: &mut Structure<'_, '_>) {
    let is_open = schema.x_kubernetes_preserve_unknown_fields();
    if is_open.is_false() {
        structure
            .flaw(is_open, "`x-kubernetes-preserve-unknown-fields` cannot be false")
            .help("leave it out");
    }
}

fn list(schema: JSONSchemaProps<'_>, structure: &mut Structure<'_, '_>) {
    let (list_type, item) = (schema.x_kubernetes_list_type(), items(schema));
    if list_type != "map" && !schema.x_kubernetes_list_map_keys().is_empty() {
        structure.flaw(list_type, "`x-kubernetes-list-map-keys` needs `x-kubernetes-list-type: map`");
    }
    if !list_type.is_set() {
        return;
    }
    structure.require_type(schema, "array", "with `x-kubernetes-list-type`");
    structure.cx.choice(list_type, &["atomic", "set", "map"]);
    if (list_type == "set" || list_type == "map") && item.nullable().is_true() {
        structure
            .flaw(item.nullable(), format!("the items of a list of the type {list_type} cannot be nullable"));
    }
    match (list_type.as_str(), item.r#type().as_str()) {
        ("set", "object") if item.x_kubernetes_map_type() != "atomic" => {
            structure.flaw(
                item.x_kubernetes_map_type(),
                "the objects in a set need `x-kubernetes-map-type: atomic`",
            );
        }
        ("set", "array") if item.x_kubernetes_list_type().or("atomic") != "atomic" => {
            structure.flaw(item.x_kubernetes_list_type(), "the lists in a set must be `atomic`");
        }
        ("map", "object") => map_keys(schema, structure),
        ("map", _) => structure.require_type(item, "object", "for the items of a list of the type `map`"),
        _ => {}
    }
}

fn map_keys(schema: JSONSchemaProps<'_>, structure: &mut Structure<'_, '_>) {
    let (keys, item) = (schema.x_kubernetes_list_map_keys(), items(schema));
    if keys.is_empty() {
        structure.flaw(keys, "a list of the type `map` needs `x-kubernetes-list-map-keys`");
    }
    structure.cx.unique_texts("key", keys.iter());
    for key in keys.iter() {
        let is_required = item.required().iter().any(|required| required == key.as_str());
        let flaw = match item.properties().find(key.as_str()) {
            None => "is not among the items' `properties`",
            Some(field) if matches!(field.r#type().as_str(), "array" | "object") => {
                "cannot be an array or an object"
            }
            Some(field) if field.nullable().is_true() => "cannot be nullable",
            Some(field) if !is_required && !field.default().is_set() => {
                "must be `required` or have a `default`"
            }
            Some(_) => continue,
        };
        structure.flaw(key, format!("the key {key} {flaw}")).given(item.required());
    }
}

fn validation(validation: ValidationRule<'_>, structure: &mut Structure<'_, '_>) {
    let (rule, message) = (validation.rule(), validation.message());
    let has_lines = |text: Text<'_>| text.as_str().trim().contains(['\n', '\r']);
    for text in [rule, message, validation.message_expression()] {
        if text.as_str().trim().is_empty() && (!text.is_empty() || text.key() == "rule") {
            structure.flaw(text, format!("`{}` must not be blank", text.key()));
        }
    }
    if has_lines(message) {
        structure.flaw(message, "`message` must be one line");
    } else if has_lines(rule) && message.is_empty() {
        structure.flaw(message, "a rule of several lines needs a `message`");
    }
    structure.cx.choice(validation.reason(), &REASONS);
}
