//! From one type to another.

use jiff::Timestamp;

use super::operators::fitting;
use crate::custom::cel::value::Value::{
    self, Bool, Bytes, Cidr, Double, Duration, Int, Ip, Text, Time, Uint,
};
use crate::custom::cel::{Outcome, error};
use crate::custom::time;

const DURATION: &str = "google.protobuf.Duration";
const TIMESTAMP: &str = "google.protobuf.Timestamp";

/// The types that a rule can name.
pub(in crate::custom::cel) const TYPE_NAMES: &[&str] = &[
    "bool",
    "bytes",
    "double",
    "int",
    "list",
    "map",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
    DURATION,
    TIMESTAMP,
    "net.IP",
    "net.CIDR",
];

functions! { budget;
    "dyn": "(T) dyn", Flat { [value] => value.clone() }
    "type": "(T) type", Flat { [value] => Value::Type(type_name(value)) }
    "bool": "(bool) bool | (string) bool", Flat {
        [Bool(flag)] => *flag,
        [Text(text)] => converted("bool", parse_bool(text))?,
    }
    "int": "(number) int | (string) int | (timestamp) int | (duration) int", Flat {
        [Int(int) | Duration(int)] => *int,
        [Uint(uint)] => fitting(i64::try_from(*uint).ok())?,
        [Double(double)] => fitting((double.abs() < i64::MAX as f64).then_some(*double as i64))?,
        [Text(text)] => converted("int", text.parse::<i64>().ok())?,
        [Time(time)] => time.as_second() - i64::from(time.subsec_nanosecond() < 0),
    }
    "uint": "(number) uint | (string) uint", Flat {
        [Uint(uint)] => *uint,
        [Int(int)] => fitting(u64::try_from(*int).ok())?,
        [Double(double)] => fitting((0.0..u64::MAX as f64).contains(double).then_some(*double as u64))?,
        [Text(text)] => converted("uint", text.parse::<u64>().ok().filter(|_| !text.starts_with('+')))?,
    }
    "double": "(number) double | (string) double", Flat {
        [Text(text)] => converted("double", text.parse::<f64>().ok())?,
        [number] => converted("double", number.as_double())?,
    }
    "bytes": "(bytes) bytes", Flat { [bytes @ Bytes(_)] => bytes.clone() }
    "bytes": "(string) bytes", Rewrite(4) { [Text(text)] => Bytes(text.as_bytes().into()) }
    "string": "(bytes) string", Rewrite(1) {
        [Bytes(bytes)] => converted("string", String::from_utf8(bytes.to_vec()).ok())?,
    }
    "string": "(S) string | (bool) string | (string) string | (timestamp) string", Flat {
        [text @ Text(_)] => text.clone(),
        [value] => converted("string", scalar_text(value))?,
    }
    "string": "(IP) string | (CIDR) string", Flat {
        [Ip(address)] => address.to_string(),
        [Cidr(address, bits)] => format!("{address}/{bits}"),
    }
    "duration": "(duration) duration | (string) duration", Flat {
        [Duration(nanos)] => Duration(*nanos),
        [Text(text)] => Duration(converted("duration", time::go_duration(text))?),
    }
    "timestamp": "(timestamp) timestamp | (string) timestamp | (int) timestamp", Flat {
        [Time(time)] => Time(*time),
        [Text(text)] => Time(converted("timestamp", time::timestamp(text))?),
        [Int(seconds)] => Time(fitting(Timestamp::from_second(*seconds).ok())?),
    }
}

pub(super) fn converted<T>(wanted: &str, result: Option<T>) -> Outcome<T> {
    result.ok_or_else(|| error(format!("a value is not a valid `{wanted}`")))
}

pub(super) fn scalar_text(value: &Value<'_>) -> Option<String> {
    Some(match value {
        Text(text) => text.to_string(),
        Bool(flag) => flag.to_string(),
        Int(int) => int.to_string(),
        Uint(uint) => uint.to_string(),
        Double(double) => double_text(*double),
        Duration(nanos) => format!("{}s", *nanos as f64 / time::SECOND as f64),
        Time(time) => time.to_string(),
        _ => return None,
    })
}

/// Go's `%g`.
fn double_text(double: f64) -> String {
    let scientific = format!("{double:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ if double.is_infinite() => format!("{}Inf", if double < 0.0 { '-' } else { '+' }),
        _ => double.to_string(),
    }
}

fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

fn type_name(value: &Value<'_>) -> &'static str {
    match value {
        Value::Null => "null_type",
        Bool(_) => "bool",
        Int(_) => "int",
        Uint(_) => "uint",
        Double(_) => "double",
        Text(_) | Value::Pattern(_) => "string",
        Bytes(_) => "bytes",
        Duration(_) => DURATION,
        Time(_) => TIMESTAMP,
        Value::Type(_) => "type",
        Value::List(_) => "list",
        Value::Map(_) => "map",
        Value::Optional(_) => "optional_type",
        Ip(_) => "net.IP",
        Cidr(..) => "net.CIDR",
        Value::Quantity(_) => "kubernetes.Quantity",
        Value::Semver(_) => "kubernetes.Semver",
        Value::Url(_) => "kubernetes.URL",
        Value::Format(_) => "kubernetes.NamedFormat",
    }
}
