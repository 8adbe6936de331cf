//! What unquoted text means to kubectl, which follows YAML 1.1 with Go's number syntax.

use std::borrow::Cow;

use compact_str::{CompactString, ToCompactString};

use crate::Value;

/// The value of `text` written without quotes, or `None` if it is simply that text.
///
/// ```
/// use podwright_document::{Value, plain_scalar};
///
/// assert_eq!(plain_scalar("on"), Some(Value::Bool(true)));
/// assert_eq!(plain_scalar("0644"), Some(Value::Int(420)));
/// assert_eq!(plain_scalar("1.2.3"), None);
/// ```
#[inline]
pub fn plain_scalar(text: &str) -> Option<Value> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Value::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Value::Bool(false)
        }
        _ if matches!(text.as_bytes(), [b'0'..=b'9' | b'+' | b'-' | b'.', ..]) => return number(text),
        _ => return None,
    })
}

fn number(text: &str) -> Option<Value> {
    if matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Some(Value::Float(f64::NAN));
    }
    if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF") {
        return Some(Value::Float(f64::INFINITY));
    }
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(&byte))
        || text.starts_with("._")
    {
        return None;
    }
    let digits = if text.bytes().any(|byte| byte == b'_') {
        Cow::Owned(text.replace('_', ""))
    } else {
        Cow::Borrowed(text)
    };
    integer(&digits).or_else(|| digits.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float))
}

fn integer(text: &str) -> Option<Value> {
    // Only here may a sign follow the prefix.
    if let Some(signed) = text.strip_prefix("0b").filter(|digits| digits.starts_with(['+', '-'])) {
        return i64::from_str_radix(signed, 2).ok().map(Value::Int);
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, unsigned.get(2..)?),
        [b'0', b'o' | b'O', ..] => (8, unsigned.get(2..)?),
        [b'0', b'b' | b'B', ..] => (2, unsigned.get(2..)?),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    Some(i64::try_from(value).map_or_else(|_| Value::Float(value as f64), Value::Int))
}

/// The text that a scalar key becomes on its way to JSON: `on` is `true`, and `1.50` is `1.5`.
pub(super) fn key_text(key: Value) -> Option<CompactString> {
    match key {
        Value::Text(text) => Some(text),
        Value::Bool(flag) => Some(flag.to_compact_string()),
        Value::Int(int) => Some(int.to_compact_string()),
        Value::Float(float) => Some(float_key(float as f32)),
        Value::Null | Value::List(_) | Value::Map(_) => None,
    }
}

/// As Go prints a number: `0.5`, but `1e+06` and `1e-05`.
fn float_key(float: f32) -> CompactString {
    let scientific = format!("{float:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}").into(),
        _ => float.to_string().into(),
    }
}
