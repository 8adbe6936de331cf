//! A definition's versions: their names, columns and subresources.

use podwright_document::view::{List, Text, View};
use podwright_document::{Quoted, one_of};

use super::{expressions, structure};
use crate::api::apiextensions_v1::{
    CustomResourceColumnDefinition, CustomResourceDefinitionVersion, CustomResourceSubresourceScale,
    JSONSchemaProps, SelectableField,
};
use crate::context::Context;
use crate::custom::field_path;
use crate::custom::schema::{self, Dialect, JsonType, Schema};
use crate::names::Name;
use crate::rules;

const COLUMN_TYPES: [&str; 5] = ["string", "integer", "number", "boolean", "date"];
const COLUMN_FORMATS: [&str; 8] =
    ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];
const MOST_SELECTABLE: usize = 8;
const LONGEST_WARNING: usize = 256;

pub(super) fn check<'a>(versions: List<'a, CustomResourceDefinitionVersion<'a>>, cx: &mut Context<'_>) {
    let mut stored = versions.iter().map(|version| version.storage()).filter(|storage| storage.is_true());
    if let Some(first) = stored.next() {
        for other in stored {
            cx.error(rules::CONFLICT, other, "only one version can have `storage: true`")
                .see(first, "the first");
        }
    } else {
        cx.error(rules::REQUIRED, versions, "one version must have `storage: true`").given(versions);
    }
    cx.unique_texts("version", versions.iter().map(|version| version.name()));
    for version in versions.iter() {
        cx.required_name(version.name(), Name::LetterLabel);
        deprecation(version, cx);
        version.additional_printer_columns().iter().for_each(|item| column(item, cx));
        if let Some(subresource) = version.subresources().scale().present() {
            scale(subresource, cx);
        }
        schema(version, cx);
    }
}

fn schema(version: CustomResourceDefinitionVersion<'_>, cx: &mut Context<'_>) {
    let written = version.schema().open_apiv3_schema();
    let Some(node) = written.node() else {
        cx.missing(written);
        return;
    };
    let is_sound = structure::check(written, version.subresources().status().is_set(), cx);
    let schemas = schema::read(node, Dialect::ForDefaults);
    selectable(version.selectable_fields(), written, &schemas.root, cx);
    // Defaults and rules mean little until the schema that they rest on is right.
    if is_sound {
        expressions::check(written, &schemas, cx);
    }
}

fn deprecation(version: CustomResourceDefinitionVersion<'_>, cx: &mut Context<'_>) {
    let Some(warning) = version.deprecation_warning().present() else { return };
    if !version.deprecated().is_true() {
        cx.forbid(warning, "unless `deprecated` is true");
    } else if cx.require(warning).is_some() {
        cx.at_most_bytes(warning, LONGEST_WARNING);
        if warning.as_str().contains(|c: char| c.is_control() || c.is_whitespace() && c != ' ') {
            cx.error(
                rules::INVALID_FORMAT,
                warning,
                "`deprecationWarning` must be one line of printable text",
            );
        }
    }
}

fn column(column: CustomResourceColumnDefinition<'_>, cx: &mut Context<'_>) {
    cx.require(column.name());
    cx.required_choice(column.r#type(), &COLUMN_TYPES);
    cx.optional_choice(column.format(), &COLUMN_FORMATS);
    path_under(column.json_path(), &["."], cx);
}

fn scale(scale: CustomResourceSubresourceScale<'_>, cx: &mut Context<'_>) {
    path_under(scale.spec_replicas_path(), &[".spec."], cx);
    path_under(scale.status_replicas_path(), &[".status."], cx);
    if let Some(path) = scale.label_selector_path().non_empty() {
        path_under(path, &[".spec.", ".status."], cx);
    }
}

fn path_under(path: Text<'_>, starts: &[&str], cx: &mut Context<'_>) {
    if cx.require(path).is_some() && !starts.iter().any(|start| path.as_str().starts_with(start)) {
        let (key, starts) = (Quoted(path.key()), one_of(starts.iter().copied()));
        cx.error(rules::INVALID_FORMAT, path, format!("{key} must start with {starts}"));
    }
}

fn selectable<'a>(
    fields: List<'a, SelectableField<'a>>,
    written: JSONSchemaProps<'_>,
    root: &Schema,
    cx: &mut Context<'_>,
) {
    cx.at_most_items(fields, MOST_SELECTABLE);
    cx.unique_texts("path", fields.iter().map(|field| field.json_path()));
    for path in fields.iter().map(|field| field.json_path()) {
        let Some(text) = cx.require(path).map(Text::as_str) else { continue };
        let first = text.split('.').nth(1).unwrap_or_default();
        let is_simple = |schema: &Schema| {
            [JsonType::String, JsonType::Boolean, JsonType::Integer].iter().any(|&of| schema.is(of))
        };
        let (rule, flaw) = match field_path::find(root, text)
            .filter(|_| written.properties().find(first).is_some())
        {
            _ if text.contains('[') => (rules::INVALID_FORMAT, "can have only names with `.` before each"),
            _ if first == "metadata" => (rules::UNSUPPORTED_VALUE, "cannot be in `metadata`"),
            None => (rules::UNDEFINED_REFERENCE, "is not in the schema"),
            Some(schema) if !is_simple(schema) => {
                (rules::UNSUPPORTED_VALUE, "is not a string, integer or boolean")
            }
            Some(_) => continue,
        };
        cx.error(rule, path, format!("the selectable field {path} {flaw}"));
    }
}
