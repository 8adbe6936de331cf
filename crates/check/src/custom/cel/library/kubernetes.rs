//! Quantities, versions and named formats.

use std::cmp::Ordering;
use std::rc::Rc;

use semver::Version;

use super::conversions::converted;
use super::operators::fitting;
use crate::custom::cel::value::Value::{self, Bool, Format, Int, Quantity, Semver, Text};
use crate::custom::cel::{Outcome, error};
use crate::custom::formats;
use crate::kinds::metadata;
use crate::names::Name;

const NANOS: i128 = 1_000_000_000;

/// A quantity in a rule.
pub(in crate::custom::cel) struct Amount {
    pub(in crate::custom::cel) nanos: i128,
    /// The server goes by how a quantity is written: `1000m` and `1.0` are not integers.
    is_written_whole: bool,
}

pub(in crate::custom::cel) struct NamedFormat(&'static str, Check);

enum Check {
    Name(Name),
    /// The start of a name, which may end in `-`.
    Prefix(Name),
    /// The schema format of the same name.
    Schema,
}

static FORMATS: [NamedFormat; 13] = [
    NamedFormat("dns1123Label", Check::Name(Name::Label)),
    NamedFormat("dns1123Subdomain", Check::Name(Name::Subdomain)),
    NamedFormat("dns1035Label", Check::Name(Name::LetterLabel)),
    NamedFormat("qualifiedName", Check::Name(Name::Qualified)),
    NamedFormat("labelValue", Check::Name(Name::LabelValue)),
    NamedFormat("dns1123LabelPrefix", Check::Prefix(Name::Label)),
    NamedFormat("dns1123SubdomainPrefix", Check::Prefix(Name::Subdomain)),
    NamedFormat("dns1035LabelPrefix", Check::Prefix(Name::LetterLabel)),
    NamedFormat("uri", Check::Schema),
    NamedFormat("uuid", Check::Schema),
    NamedFormat("byte", Check::Schema),
    NamedFormat("date", Check::Schema),
    NamedFormat("datetime", Check::Schema),
];

functions! { budget;
    "isQuantity": "(string) bool", Scan { [Text(text)] => Amount::parse(text).is_some() }
    "quantity": "(string) Quantity", Scan {
        [Text(text)] => Quantity(converted("Quantity", Amount::parse(text))?.into()),
    }
    "sign": "(Quantity) int", Flat { [Quantity(amount)] => amount.nanos.signum() as i64 }
    "isInteger": "Quantity.() bool", Flat { [Quantity(amount)] => amount.integer().is_some() }
    "asInteger": "Quantity.() int", Flat { [Quantity(amount)] => converted("int", amount.integer())? }
    "asApproximateFloat": "Quantity.() double", Flat { [Quantity(amount)] => amount.nanos as f64 / 1e9 }
    "add": "Quantity.(Quantity) Quantity | Quantity.(int) Quantity", Flat {
        [Quantity(amount), other] => amount.combine(other, i128::saturating_add)?,
    }
    "sub": "Quantity.(Quantity) Quantity | Quantity.(int) Quantity", Flat {
        [Quantity(amount), other] => amount.combine(other, i128::saturating_sub)?,
    }
    "compareTo": "Quantity.(Quantity) int | Semver.(Semver) int", Flat {
        [left, right] => order(left, right)? as i64,
    }
    "isLessThan": "Quantity.(Quantity) bool | Semver.(Semver) bool", Flat {
        [left, right] => order(left, right)?.is_lt(),
    }
    "isGreaterThan": "Quantity.(Quantity) bool | Semver.(Semver) bool", Flat {
        [left, right] => order(left, right)?.is_gt(),
    }

    "isSemver": "(string) bool | (string, bool) bool", Scan {
        [Text(text), rest @ ..] => version(text, rest).is_some(),
    }
    "semver": "(string) Semver | (string, bool) Semver", Scan {
        [Text(text), rest @ ..] => Semver(converted("Semver", version(text, rest))?.into()),
    }
    "major": "Semver.() int", Flat { [Semver(version)] => fitting(i64::try_from(version.major).ok())? }
    "minor": "Semver.() int", Flat { [Semver(version)] => fitting(i64::try_from(version.minor).ok())? }
    "patch": "Semver.() int", Flat { [Semver(version)] => fitting(i64::try_from(version.patch).ok())? }

    "format.named": "(string) Format?", Flat {
        [Text(name)] => FORMATS.iter().find(|format| format.0 == &**name).map(Format),
    }
    "format.dns1123Label": "() Format", Flat { [] => Format(&FORMATS[0]) }
    "format.dns1123Subdomain": "() Format", Flat { [] => Format(&FORMATS[1]) }
    "format.dns1035Label": "() Format", Flat { [] => Format(&FORMATS[2]) }
    "format.qualifiedName": "() Format", Flat { [] => Format(&FORMATS[3]) }
    "format.labelValue": "() Format", Flat { [] => Format(&FORMATS[4]) }
    "format.dns1123LabelPrefix": "() Format", Flat { [] => Format(&FORMATS[5]) }
    "format.dns1123SubdomainPrefix": "() Format", Flat { [] => Format(&FORMATS[6]) }
    "format.dns1035LabelPrefix": "() Format", Flat { [] => Format(&FORMATS[7]) }
    "format.uri": "() Format", Flat { [] => Format(&FORMATS[8]) }
    "format.uuid": "() Format", Flat { [] => Format(&FORMATS[9]) }
    "format.byte": "() Format", Flat { [] => Format(&FORMATS[10]) }
    "format.date": "() Format", Flat { [] => Format(&FORMATS[11]) }
    "format.datetime": "() Format", Flat { [] => Format(&FORMATS[12]) }
    "validate": "Format.(string) [string]?", Validate {
        [Format(format), Text(text)] => format.flaw(text).map(|flaw| Value::from(vec![Value::from(flaw)])),
    }
}

impl Amount {
    fn parse(text: &str) -> Option<Self> {
        let nanos = text.parse::<crate::Quantity>().ok()?.nanos();
        let (number, suffix) =
            text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
        let decimals = number.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let last_digit =
            format!("0.{}1{suffix}", "0".repeat(decimals)).parse::<crate::Quantity>().ok()?.nanos();
        let is_written_whole = if suffix.ends_with('i') { decimals == 0 } else { last_digit >= NANOS / 10 };
        Some(Self { nanos, is_written_whole })
    }

    fn integer(&self) -> Option<i64> {
        i64::try_from(self.nanos / NANOS).ok().filter(|_| self.is_written_whole)
    }

    fn combine<'a>(&self, other: &Value<'_>, operation: fn(i128, i128) -> i128) -> Outcome<Value<'a>> {
        let (nanos, is_whole) = match other {
            Quantity(other) => (other.nanos, other.is_written_whole),
            Int(int) => (i128::from(*int) * NANOS, true),
            _ => return Err(error("a quantity is combined with what is not one")),
        };
        let is_written_whole = self.is_written_whole && is_whole;
        Ok(Quantity(Rc::new(Self { nanos: operation(self.nanos, nanos), is_written_whole })))
    }
}

impl NamedFormat {
    fn flaw(&self, text: &str) -> Option<String> {
        let checked = match self.1 {
            Check::Name(name) => name.check(text),
            Check::Prefix(name) => name.check(&metadata::completed(text)),
            Check::Schema => {
                let format = formats::Format::named(self.0).filter(|format| !(format.accepts)(text))?;
                return Some(format!("it is not {}", format.description));
            }
        };
        checked.err().map(|flaw| format!("it {flaw}"))
    }
}

fn order(left: &Value<'_>, right: &Value<'_>) -> Outcome<Ordering> {
    match (left, right) {
        (Quantity(left), Quantity(right)) => Ok(left.nanos.cmp(&right.nanos)),
        (Semver(left), Semver(right)) => Ok(left.cmp_precedence(right)),
        _ => Err(error("two values cannot be put in order")),
    }
}

/// With a last argument of true, `v1.02` is read as `1.2.0`.
fn version(text: &str, rest: &[Value<'_>]) -> Option<Version> {
    if !matches!(rest, [Bool(true)]) {
        return text.parse().ok();
    }
    let without_zeros = |part: &str| match part.trim_start_matches('0') {
        rest if part.len() > 1 && !rest.starts_with(|c: char| c.is_ascii_digit()) => format!("0{rest}"),
        rest => if part.len() > 1 { rest } else { part }.to_owned(),
    };
    let mut parts: Vec<_> =
        text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(without_zeros).collect();
    parts.resize(3, "0".into());
    parts.join(".").parse().ok()
}
