//! The tables as Rust statics.

use std::fmt::{Error, Write};

use heck::ToUpperCamelCase;

use crate::tables::{Change, Field, Gate, Kind, Tables};

pub(crate) fn schema(tables: &Tables<'_>) -> Result<String, Error> {
    let mut code = String::from("pub(super) static KINDS: &[Kind] = &[\n");
    for Kind { api_version, name, resource, namespaced, type_name, minors } in &tables.kinds {
        writeln!(
            code,
            "Kind {{ api_version: {api_version:?}, name: {name:?}, resource: {resource:?}, namespaced: {namespaced}, \
             object: &{}, minors: {minors} }},",
            identifier(type_name),
        )?;
    }
    code += "];\npub(super) static OBJECTS: &[&Object] = &[\n";
    tables.types.keys().try_for_each(|name| writeln!(code, "&{},", identifier(name)))?;
    code += "];\n";
    for (name, fields) in &tables.types {
        writeln!(
            code,
            "pub(crate) static {}: Object = Object {{ name: {name:?}, fields: &[",
            identifier(name)
        )?;
        for field @ Field { name, type_name, minors, gate, .. } in fields {
            let gate = gate.map_or("None".into(), |gate| format!("Some(Gate::{gate})"));
            writeln!(
                code,
                "FieldSchema {{ name: {name:?}, of: {}, patch: Patch::{}, retains_keys: {}, gate: {gate}, minors: {minors} }},",
                type_expression(type_name),
                patch_expression(field),
                field.patch.contains(&"retainKeys"),
            )?;
        }
        code += "] };\n";
    }
    Ok(code)
}

pub(crate) fn gates(tables: &Tables<'_>) -> Result<String, Error> {
    let mut code = String::from("gates! {\n");
    tables.gates.iter().try_for_each(|Gate { name, on_from }| writeln!(code, "{name}: {on_from:?},"))?;
    code += "}\nchanges! {\n";
    for Change { name, minor, description } in &tables.changes {
        writeln!(code, "{name}: {minor} {description:?},")?;
    }
    Ok(code + "}\n")
}

fn identifier(type_name: &str) -> String {
    type_name.replace('.', "_")
}

fn type_expression(name: &str) -> String {
    match name.split_at_checked(2) {
        Some(("[]", item)) => format!("Type::List(&{})", type_expression(item)),
        Some(("{}", value)) => format!("Type::Map(&{})", type_expression(value)),
        _ if name.contains('.') => format!("Type::Object(&{})", identifier(name)),
        _ => format!("Type::{}", name.to_upper_camel_case()),
    }
}

fn patch_expression(field: &Field<'_>) -> String {
    let strategy = field.patch.iter().find(|&&word| word != "retainKeys");
    match strategy.map(|word| word.split_once('=').ok_or(*word)) {
        Some(Ok((_, key))) => format!("MergeBy({key:?})"),
        Some(Err(word)) => word.to_upper_camel_case(),
        None => "Default".into(),
    }
}
