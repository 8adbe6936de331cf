//! Strict decoding: every field is known and has a value of its type.

mod unknown_field;
mod wrong_type;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use podwright_document::view::{Field, View};
use podwright_document::{Node, Quoted, Value};

use crate::api::QuantityField;
use crate::context::Context;
use crate::schema::{Object, Type};
use crate::{Gate, rules};

/// The objects around the one being decoded, innermost first.
struct Enclosing<'e, 'a> {
    object: &'static Object,
    field: Field<'a>,
    outer: Option<&'e Enclosing<'e, 'a>>,
}

pub(crate) fn decode(field: Field<'_>, of: &Type, cx: &mut Context<'_>) {
    value(field, of, None, cx);
}

/// Like [`decode`], for a part whose unknown fields the server drops without a word.
pub(crate) fn decode_loosely(field: Field<'_>, of: &Type, cx: &mut Context<'_>) {
    cx.is_strict = false;
    decode(field, of, cx);
    cx.is_strict = true;
}

fn value<'a>(field: Field<'a>, of: &Type, outer: Option<&Enclosing<'_, 'a>>, cx: &mut Context<'_>) {
    let Some(node) = field.peek() else { return };
    match (of, &node.value) {
        (Type::Object(object), Value::Map(_)) => fields(&Enclosing { object, field, outer }, cx),
        (Type::List(item), Value::List(_)) => field.items().for_each(|field| value(field, item, outer, cx)),
        (Type::Map(entry), Value::Map(_)) => {
            field.entries().for_each(|(_, field)| value(field, entry, outer, cx))
        }
        _ if scalar_fits(node, of) || cx.is_unknown(field) => {}
        _ => {
            wrong_type::report(field, node, of, cx);
            cx.unknown(field);
        }
    }
}

fn fields(here: &Enclosing<'_, '_>, cx: &mut Context<'_>) {
    for (entry, field) in here.field.entries() {
        let Some(schema) = here.object.field_in(&entry.key, cx.version()) else {
            unknown_field::report(field, entry, here, cx);
            continue;
        };
        value(field, &schema.of, Some(here), cx);
        if let Some(gate) = schema.gate.filter(|&gate| field.is_set() && !cx.enabled(gate)) {
            dropped(field, gate, cx);
        }
    }
}

#[inline]
fn scalar_fits(node: &Node, of: &Type) -> bool {
    match (of, &node.value) {
        (Type::String | Type::IntOrString, Value::Text(_))
        | (Type::Boolean, Value::Bool(_))
        | (Type::Any, _) => true,
        (Type::Int32 | Type::IntOrString, _) => node.as_int().is_some_and(|int| i32::try_from(int).is_ok()),
        (Type::Int64, _) => node.as_int().is_some(),
        (Type::Number, _) => node.as_float().is_some(),
        (Type::Quantity, _) => QuantityField::of(node).get().is_some(),
        (Type::Bytes, _) => bytes(node).is_some(),
        (Type::Time, Value::Text(text)) => is_time(text),
        (Type::MicroTime, Value::Text(text)) => {
            is_time(text)
                && text.split_once('.').is_some_and(|(_, rest)| rest.find(['Z', '+', '-']) == Some(6))
        }
        _ => false,
    }
}

/// The content of a field of bytes: base64 as Go reads it, or a list of numbers.
pub fn bytes(node: &Node) -> Option<Vec<u8>> {
    const CONFIG: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireCanonical);
    const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, CONFIG);
    match &node.value {
        Value::Text(text) => BASE64.decode(text.replace(['\r', '\n'], "")).ok(),
        Value::List(items) => items.iter().map(|item| u8::try_from(item.as_int()?).ok()).collect(),
        _ => None,
    }
}

/// RFC 3339 and nothing more, where `jiff` alone would also take ISO 8601's other forms.
fn is_time(text: &str) -> bool {
    let bytes = text.as_bytes();
    matches!(bytes, [_, _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', _, _, b':', b'0'..=b'5', ..])
        && matches!(bytes, [.., b'Z'] | [.., b'+' | b'-', _, _, b':', _, _])
        && text.parse::<jiff::Timestamp>().is_ok()
}

#[cold]
pub(crate) fn dropped(field: Field<'_>, gate: Gate, cx: &mut Context<'_>) {
    let (key, name, version) = (Quoted(field.key()), gate.name(), cx.version());
    let default = gate
        .on_from()
        .filter(|&first| first > version)
        .map(|first| format!("it is on by default from {first}; "));
    cx.warning(
        rules::FEATURE_GATE,
        field,
        format!("Kubernetes {version} drops {key}, as the feature gate `{name}` is off"),
    )
    .on_key()
    .help(format!(
        "{}if your cluster has it on, pass `--feature-gates {name}=true`",
        default.unwrap_or_default()
    ));
}
