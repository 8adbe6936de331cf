//! Saying how to write a value so that it has its field's type.

use podwright_document::view::{Field, View};
use podwright_document::{Node, Quoted, Value, plain_scalar};

use crate::api::QuantityField;
use crate::context::Context;
use crate::schema::Type;
use crate::{Quantity, rules};

#[cold]
pub(super) fn report(field: Field<'_>, node: &Node, of: &Type, cx: &mut Context<'_>) {
    let key = Quoted(field.key());
    let shown = Some(node).filter(|node| node.is_scalar() && !node.origin.is_secret());
    let (rule, message, help) = match (of, &node.value) {
        (Type::Quantity, Value::Text(text)) => {
            let help =
                shown.and_then(|_| mend_quantity(text)).map(|mended| format!("write {}", Quoted(&mended)));
            let cause = QuantityField::of(node).parse().and_then(Result::err).map(|error| error.to_string());
            (rules::INVALID_QUANTITY, format!("{field} is not a quantity"), help.or(cause))
        }
        (Type::Bytes, Value::Text(_)) => {
            let help = "encode it with `base64`, or put plain text under a Secret's `stringData` or a ConfigMap's `data`";
            (rules::INVALID_FORMAT, format!("the value of {key} is not base64"), Some(help.into()))
        }
        (Type::Time | Type::MicroTime, Value::Text(_)) => {
            let fraction = if matches!(of, Type::Time) { "" } else { ".000000" };
            (
                rules::INVALID_FORMAT,
                format!("{field} is not a time"),
                Some(format!("write it like `2025-01-31T12:00:00{fraction}Z`")),
            )
        }
        (Type::Int32 | Type::Int64 | Type::IntOrString, _)
            if node.as_float().is_some_and(|number| number.fract() == 0.0) =>
        {
            let bits = if matches!(of, Type::Int64) { 64 } else { 32 };
            (rules::OUT_OF_RANGE, format!("{field} is too large for {key}, which has {bits} bits"), None)
        }
        _ => {
            let found = match shown.and_then(|node| node.origin.spelling()) {
                Some(spelling) => format!("{} is {}", Quoted(spelling), node.sort()),
                None => format!("this is {}", node.sort()),
            };
            (rules::WRONG_TYPE, format!("{key} takes {}, but {found}", expected(of)), advice(node, shown, of))
        }
    };
    let draft = cx.error(rule, field, message).certain();
    if let Some(help) = help {
        draft.help(help);
    }
}

fn expected(of: &Type) -> &'static str {
    match of {
        Type::Boolean => "`true` or `false`",
        Type::Int32 | Type::Int64 => "a whole number",
        Type::Number => "a number",
        Type::String | Type::Any => "text",
        Type::Bytes => "base64 text",
        Type::Time | Type::MicroTime => "a time",
        Type::Quantity => "a quantity",
        Type::IntOrString => "a whole number or text",
        Type::List(_) => "a list",
        Type::Map(_) | Type::Object(_) => "a map",
    }
}

fn advice(node: &Node, shown: Option<&Node>, of: &Type) -> Option<String> {
    let unquoted = node.as_str().and_then(plain_scalar).map(Node::from);
    Some(match (of, &node.value) {
        (Type::String | Type::Bytes, Value::Bool(_) | Value::Int(_) | Value::Float(_)) => {
            match shown.and_then(|node| node.origin.spelling()) {
                Some(spelling) => format!("put it in quotes: {}", Quoted(&format!("\"{spelling}\""))),
                None => "put it in quotes".into(),
            }
        }
        _ if unquoted.is_some_and(|value| super::scalar_fits(&value, of)) => "remove the quotes".into(),
        (Type::String, Value::Map(_)) => {
            "if this is text that holds `: ` or starts with `{`, put it in quotes".into()
        }
        (Type::List(_), _) => "start each item with `- `".into(),
        (Type::Map(_) | Type::Object(_), Value::List(_)) => "remove the `- ` before its keys".into(),
        (Type::Map(_) | Type::Object(_), Value::Text(_)) => {
            "write `key: value` lines, with a space after each colon".into()
        }
        _ => return None,
    })
}

/// The quantity that was probably meant by `1GB`, `512mi`, `1 Gi` or `1000ms`.
fn mend_quantity(text: &str) -> Option<String> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let unit = match unit.trim().to_ascii_lowercase().as_str() {
        "ms" | "mcpu" | "millicores" => "m".to_owned(),
        "b" | "cpu" | "core" | "cores" => String::new(),
        "k" | "kb" => "k".to_owned(),
        "m" => unit.trim().to_owned(),
        other => other.trim_end_matches('b').to_ascii_uppercase().replace('I', "i"),
    };
    Some(format!("{number}{unit}")).filter(|mended| !number.is_empty() && mended.parse::<Quantity>().is_ok())
}
