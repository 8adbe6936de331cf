//! Arithmetic, order, membership, indexing and optional values.

use std::cmp::Ordering;

use jiff::{SignedDuration, Timestamp};

use super::lists;
use crate::custom::cel::value::Value::{
    self, Bool, Bytes, Double, Duration, Int, List, Map, Null, Optional, Text, Time, Uint,
};
use crate::custom::cel::{Outcome, error};
use crate::custom::limits::Budget;

functions! { budget;
    "_+_": "(S, S) S | (timestamp, duration) timestamp | (duration, timestamp) timestamp", Flat {
        [Int(left), Int(right)] => fitting(left.checked_add(*right))?,
        [Uint(left), Uint(right)] => fitting(left.checked_add(*right))?,
        [Double(left), Double(right)] => left + right,
        [Duration(left), Duration(right)] => Duration(fitting(left.checked_add(*right))?),
        [Time(time), Duration(nanos)] | [Duration(nanos), Time(time)] => shifted(*time, Some(*nanos))?,
    }
    "_+_": "(string, string) string | (bytes, bytes) bytes", Concatenate {
        [Text(left), Text(right)] => [&**left, right].concat(),
        [Bytes(left), Bytes(right)] => Bytes([&**left, right].concat().into()),
    }
    "_+_": "([T], [T]) [T]", Append { [List(left), List(right)] => lists::append(left, right, budget)? }
    "_-_": "(S, S) S | (timestamp, duration) timestamp | (timestamp, timestamp) duration", Flat {
        [Int(left), Int(right)] => fitting(left.checked_sub(*right))?,
        [Uint(left), Uint(right)] => fitting(left.checked_sub(*right))?,
        [Double(left), Double(right)] => left - right,
        [Duration(left), Duration(right)] => Duration(fitting(left.checked_sub(*right))?),
        [Time(time), Duration(nanos)] => shifted(*time, nanos.checked_neg())?,
        [Time(end), Time(start)] => Duration(fitting(end.duration_since(*start).as_nanos().try_into().ok())?),
    }
    "_*_": "(N, N) N", Flat {
        [Int(left), Int(right)] => fitting(left.checked_mul(*right))?,
        [Uint(left), Uint(right)] => fitting(left.checked_mul(*right))?,
        [Double(left), Double(right)] => left * right,
    }
    "_/_": "(N, N) N", Flat {
        [Int(left), Int(right)] => divided(left.checked_div(*right))?,
        [Uint(left), Uint(right)] => divided(left.checked_div(*right))?,
        [Double(left), Double(right)] => left / right,
    }
    "_%_": "(int, int) int | (uint, uint) uint", Flat {
        [Int(left), Int(right)] => divided(left.checked_rem(*right))?,
        [Uint(left), Uint(right)] => divided(left.checked_rem(*right))?,
    }
    "-_": "(int) int | (double) double", Flat {
        [Int(int)] => fitting(int.checked_neg())?,
        [Double(double)] => -double,
    }

    "_<_": "(C, C) bool | (number, number) bool", Order { [left, right] => order(left, right)?.is_lt() }
    "_<=_": "(C, C) bool | (number, number) bool", Order { [left, right] => order(left, right)?.is_le() }
    "_>_": "(C, C) bool | (number, number) bool", Order { [left, right] => order(left, right)?.is_gt() }
    "_>=_": "(C, C) bool | (number, number) bool", Order { [left, right] => order(left, right)?.is_ge() }

    "@in": "(T, [T]) bool", Membership { [item, List(items)] => items.contains(item, budget)? }
    "@in": "(K, {K:V}) bool", Flat { [key, Map(entries)] => entries.get(key, budget)?.is_some() }
    "_[_]": "([T], int) T | ({K:V}, K) V | ([T]?, int) T? | ({K:V}?, K) V?", Flat {
        [whole @ Optional(_), key] => part(whole, key, budget)?,
        [whole, key] => part(whole, key, budget)?.ok_or_else(|| error("an index or key is not there"))?,
    }
    "_[?_]": "([T], int) T? | ({K:V}, K) V? | ([T]?, int) T? | ({K:V}?, K) V?", Flat {
        [whole, key] => part(whole, key, budget)?,
    }
    "size": "(string) int | string.() int | (bytes) int | bytes.() int", Flat {
        [Text(text)] => text.chars().count(),
        [Bytes(bytes)] => bytes.len(),
    }
    "size": "([T]) int | [T].() int | ({K:V}) int | {K:V}.() int", Flat {
        [List(items)] => items.len(),
        [Map(entries)] => entries.pairs(budget)?.len(),
    }

    "optional.none": "() T?", Flat { [] => Optional(None) }
    "optional.of": "(T) T?", Flat { [value] => Some(value.clone()) }
    "optional.ofNonZeroValue": "(T) T?", Flat { [value] => Some(value.clone()).filter(|it| !is_zero(it)) }
    "hasValue": "T?.() bool", Flat { [Optional(inner)] => inner.is_some() }
    "value": "T?.() T", Flat {
        [Optional(inner)] => inner.as_deref().cloned().ok_or_else(|| error("an optional has no value"))?,
    }
}

pub(super) fn fitting<T>(result: Option<T>) -> Outcome<T> {
    result.ok_or_else(|| error("a result is too large for its type"))
}

pub(super) fn order(left: &Value<'_>, right: &Value<'_>) -> Outcome<Ordering> {
    left.compare(right).ok_or_else(|| error("two values cannot be put in order"))
}

fn divided<T>(result: Option<T>) -> Outcome<T> {
    result.ok_or_else(|| error("a number is divided by zero"))
}

fn shifted<'a>(time: Timestamp, nanos: Option<i64>) -> Outcome<Value<'a>> {
    fitting(nanos.and_then(|nanos| time.checked_add(SignedDuration::from_nanos(nanos)).ok())).map(Time)
}

#[inline]
fn part<'a>(whole: &Value<'a>, key: &Value<'a>, budget: &mut Budget) -> Outcome<Option<Value<'a>>> {
    match (whole, key.as_double()) {
        (List(items), Some(index)) if index.fract() == 0.0 => {
            (0.0..items.len() as f64).contains(&index).then(|| items.get(index as usize)).transpose()
        }
        (Map(entries), _) => entries.get(key, budget),
        (Optional(inner), _) => inner.as_ref().map_or(Ok(None), |inner| part(inner, key, budget)),
        _ => Err(error("a value cannot be indexed like this")),
    }
}

fn is_zero(value: &Value<'_>) -> bool {
    matches!(value, Null | Bool(false) | Duration(0)) || value.as_double() == Some(0.0) || value.size() == 0
}
