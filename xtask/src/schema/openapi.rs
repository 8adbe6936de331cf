//! A release's API, from the OpenAPI document of its server.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Field, Kind, Release, type_name};

pub(super) fn read(file: &Path) -> Result<Release> {
    let document: Value =
        serde_json::from_slice(&std::fs::read(file).with_context(|| file.display().to_string())?)?;
    let kinds = entries(&document, "paths").filter_map(|(path, operations)| kind(path, operations)).collect();
    let types = entries(&document, "definitions").map(|(name, definition)| {
        (type_name(name.split('.')), entries(definition, "properties").map(field).collect())
    });
    Ok(Release { kinds, types: types.filter(|(name, _)| name.contains('.')).collect() })
}

fn entries<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    value.get(key).and_then(Value::as_object).into_iter().flatten()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// The kind that is created at `path`, unless that is a subresource.
fn kind(path: &str, operations: &Value) -> Option<Kind> {
    let create = operations.get("post").filter(|_| !path.contains("{name}"))?;
    let names = create.get("x-kubernetes-group-version-kind")?;
    Some(Kind {
        api_version: format!("{}/{}", text(names, "group"), text(names, "version"))
            .trim_start_matches('/')
            .into(),
        name: text(names, "kind").into(),
        resource: path.rsplit('/').next()?.into(),
        namespaced: path.contains("{namespace}"),
        type_name: schema_type(create.pointer("/responses/200/schema")?),
    })
}

fn field((name, schema): (&String, &Value)) -> Field {
    let strategies = text(schema, "x-kubernetes-patch-strategy").replace(',', " ");
    let patch = match text(schema, "x-kubernetes-patch-merge-key") {
        "" => strategies,
        key => strategies.replace("merge", &format!("merge={key}")),
    };
    Field { name: name.clone(), type_name: schema_type(schema), patch }
}

fn schema_type(schema: &Value) -> String {
    let inner = |key| schema.get(key).map_or_else(|| "any".into(), schema_type);
    match (text(schema, "type"), text(schema, "format")) {
        ("", _) => type_name(text(schema, "$ref").split('.')),
        ("array", _) => format!("[]{}", inner("items")),
        ("object", _) => format!("{{}}{}", inner("additionalProperties")),
        ("string", "byte") => "bytes".into(),
        ("integer", width) => width.into(),
        (scalar, _) => scalar.into(),
    }
}
