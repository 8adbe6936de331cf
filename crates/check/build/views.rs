//! A view for every type of a stable API.

use std::collections::BTreeMap;
use std::fmt::{Error, Write};

use heck::ToSnakeCase;

use crate::tables::Tables;

const KEYWORDS: [&str; 4] = ["enum", "ref", "type", "match"];
/// Methods of `View`, which an accessor must not hide.
const TAKEN: [&str; 3] = ["node", "field", "origin"];

pub(crate) fn modules(tables: &Tables<'_>) -> Result<String, Error> {
    let mut modules: BTreeMap<&str, String> = BTreeMap::new();
    for (type_name, fields) in &tables.types {
        let Some((module, name)) = stable(type_name) else { continue };
        let code = modules.entry(module).or_default();
        writeln!(code, "view_type!(pub {name}: \"A `{name}`.\");\nimpl<'a> {name}<'a> {{")?;
        writeln!(
            code,
            "/// The fields and their types.\npub const SCHEMA: Type = Type::Object(&table::{module}_{name});"
        )?;
        let distinct: BTreeMap<_, _> = fields.iter().map(|field| (field.name, field.type_name)).collect();
        for (field, of) in distinct {
            let (method, view) = (method_name(field), view_name(of));
            writeln!(
                code,
                "/// `{field}`.\n#[inline] pub fn {method}(self) -> {view} {{ self.0.get({field:?}) }}"
            )?;
        }
        code.push_str("}\n");
    }
    let mut code = String::new();
    for (module, views) in modules {
        writeln!(
            code,
            "/// The types of `{}`.\npub mod {module} {{ use super::*;\n{views}}}",
            module.replace('_', "/")
        )?;
    }
    Ok(code)
}

fn stable(type_name: &str) -> Option<(&str, &str)> {
    type_name.split_once('.').filter(|(module, _)| !module.contains("alpha") && !module.contains("beta"))
}

fn method_name(field: &str) -> String {
    let plurals = ["IPs", "IDs", "WWNs", "CIDRs"];
    let words = plurals
        .iter()
        .fold(field.to_owned(), |name, plural| name.replace(plural, &format!("_{}_", plural.to_lowercase())));
    match words.to_snake_case() {
        name if KEYWORDS.contains(&&*name) => format!("r#{name}"),
        name if TAKEN.contains(&&*name) => format!("{name}_"),
        name => name,
    }
}

fn view_name(type_name: &str) -> String {
    match (type_name.split_at_checked(2), stable(type_name)) {
        (Some(("[]", item)), _) => format!("view::List<'a, {}>", view_name(item)),
        (Some(("{}", value)), _) => format!("view::Dict<'a, {}>", view_name(value)),
        (_, Some((module, name))) => format!("{module}::{name}<'a>"),
        _ => match type_name {
            "string" | "bytes" | "time" | "micro-time" => "view::Text<'a>",
            "int32" | "int64" => "view::Int<'a>",
            "boolean" => "view::Flag<'a>",
            "quantity" => "QuantityField<'a>",
            "int-or-string" => "IntOrString<'a>",
            _ => "view::Field<'a>",
        }
        .into(),
    }
}
