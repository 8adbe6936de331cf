//! The server's measure of cost. The same prices give the estimate for a rule and the cost of running it.

use super::types::Type;
use crate::custom::schema::Schema;

pub(super) const UNBOUNDED: u64 = u64::MAX;
pub(super) const NEW_LIST: u64 = 10;
pub(super) const NEW_MAP: u64 = 30;
/// What bounds a value whose schema does not.
const REQUEST_BYTES: u64 = 3 << 20;

/// What a price depends on.
#[derive(Clone, Copy, Default)]
pub(super) struct Operand {
    /// Characters, items or entries.
    pub(super) size: u64,
    /// The size of each item, in a list of text.
    pub(super) item_size: u64,
    /// The length of literal text, or the value of a literal number.
    pub(super) literal: Option<u64>,
}

/// How a call's cost grows. A method's receiver is its first operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Price {
    Flat,
    /// Reads the first operand.
    Scan,
    /// Reads the second operand.
    ScanSecond,
    /// Reads the first operand, and makes at most this many times as much.
    Rewrite(u64),
    /// Reads both operands as far as the shorter goes.
    Compare,
    /// Like `Compare`, but never free.
    Order,
    Concatenate,
    Append,
    Substring,
    Match,
    Replace,
    Split,
    Join,
    /// Looks at each item of the first operand.
    EachItem,
    /// Looks at each item of the second operand.
    Membership,
    /// Compares each item of one list with each of another, this many times.
    Pairs(u64),
    /// Makes a list from the first operand.
    Copy,
    Sort,
    Range,
    /// Compares addresses, after reading the second operand if it is text.
    Contains(u64),
    Validate,
}

/// Where in the schema an expression's value is, as far as the server follows it.
#[derive(Clone, Copy, Default)]
pub(super) enum Place<'s> {
    #[default]
    Nowhere,
    At(&'s Schema),
    /// A map's key, which the server counts as empty.
    Key,
    Lost,
}

impl Price {
    /// The cost of a call, and the size of its result if the server works that out.
    #[inline]
    pub(super) fn quote(self, operands: &[Operand]) -> (u64, Option<u64>) {
        let operand = |index: usize| operands.get(index).copied().unwrap_or_default();
        let (first, second, third) = (operand(0), operand(1), operand(2));
        let (size, both) = (first.size, first.size.saturating_add(second.size));
        let new_list = |work: u64| work.saturating_add(1 + NEW_LIST);
        match self {
            Self::Flat => (1, None),
            Self::Scan => (scan(size), None),
            Self::ScanSecond => (scan(second.size), None),
            Self::Rewrite(growth) => (scan(size), Some(size.saturating_mul(growth))),
            Self::Compare => (comparison(size, second.size), None),
            Self::Order => (comparison(size, second.size).max(1), None),
            Self::Concatenate => (scan(both), Some(both)),
            Self::Append => (1, Some(both)),
            Self::Substring => (scan(size).saturating_mul(scan(second.size)), None),
            Self::Match => (scan(size.saturating_add(1)).saturating_mul(second.size.div_ceil(4)), Some(size)),
            Self::Replace => {
                (size.div_ceil(5), Some(replaced_size(size, second.literal.unwrap_or(0), third.size)))
            }
            Self::Split => (size.div_ceil(5), Some(third.literal.unwrap_or(size))),
            Self::Join => {
                let separators = second.size.saturating_mul(size.saturating_sub(1));
                let joined = size.saturating_mul(first.item_size).saturating_add(separators);
                (scan(joined), Some(joined))
            }
            Self::EachItem => (size.saturating_mul(1 + scan(first.item_size)), None),
            Self::Membership => (second.size, None),
            Self::Pairs(times) => {
                (size.saturating_mul(second.size).saturating_mul(times).saturating_add(1), None)
            }
            Self::Copy => (new_list(size), Some(size)),
            Self::Sort => (new_list(size.saturating_mul(size).saturating_mul(2)), Some(size)),
            Self::Range => (new_list(first.literal.unwrap_or(UNBOUNDED)), first.literal),
            Self::Contains(base) => (base + scan(second.size), None),
            Self::Validate => (scan(second.size).saturating_mul(32), None),
        }
    }
}

#[inline]
pub(super) fn comparison(left: u64, right: u64) -> u64 {
    scan(left.min(right))
}

#[inline]
fn scan(size: u64) -> u64 {
    size.div_ceil(10)
}

fn replaced_size(size: u64, shortest_match: u64, replacement: u64) -> u64 {
    match shortest_match {
        0 => size.saturating_add(1).saturating_mul(replacement).saturating_add(size),
        _ if replacement <= shortest_match => size,
        _ => size.div_ceil(shortest_match).saturating_mul(replacement),
    }
}

impl<'s> Place<'s> {
    /// The place of a part of this value. The server takes a part of what it has not followed for `root`.
    pub(super) fn part(self, root: &'s Schema, find: impl FnOnce(&'s Schema) -> Option<Self>) -> Self {
        match self {
            Self::Nowhere => Self::At(root),
            Self::At(schema) => find(schema).unwrap_or(Self::Lost),
            Self::Key | Self::Lost => Self::Lost,
        }
    }

    /// The place of a list's items or a map's values.
    pub(super) fn element(self, root: &'s Schema) -> Self {
        self.part(root, |schema| schema.items.as_deref().or(schema.values()).map(Self::At))
    }

    pub(super) fn size(self) -> Option<u64> {
        match self {
            Self::At(schema) => Some(largest(schema)),
            Self::Key => Some(0),
            Self::Nowhere | Self::Lost => None,
        }
    }
}

/// How many values of this schema fit in a request.
pub(in crate::custom) fn most_occurrences(schema: &Schema) -> u64 {
    REQUEST_BYTES / (fewest_bytes(schema) + 1)
}

/// The most bytes, items or entries that a value can have.
fn largest(schema: &Schema) -> u64 {
    let stated = |most: Option<i64>| most.map(|most| most.max(0).unsigned_abs());
    let fitting = |part: Option<&Schema>, extra| (REQUEST_BYTES - 2) / (part.map_or(0, fewest_bytes) + extra);
    let longest_choice =
        || schema.choices.iter().map(|choice| choice.as_str().map_or(0, str::len) as u64).max();
    let characters = stated(schema.length.most).map(|most| most.saturating_mul(4));
    match Type::of(schema) {
        Some(Type::List(_)) => {
            stated(schema.item_count.most).unwrap_or_else(|| fitting(schema.items.as_deref(), 1))
        }
        Some(Type::Map(..)) => {
            stated(schema.property_count.most).unwrap_or_else(|| fitting(schema.values(), 6))
        }
        Some(Type::Text) => characters.or_else(longest_choice).unwrap_or(REQUEST_BYTES - 2),
        Some(Type::Dyn) => characters.unwrap_or(REQUEST_BYTES - 2),
        Some(Type::Bytes) => stated(schema.length.most).unwrap_or(REQUEST_BYTES - 2),
        Some(Type::Timestamp) if is_date(schema) => 12,
        Some(Type::Timestamp | Type::Duration) => 32,
        _ => 0,
    }
}

/// The length of the shortest JSON for a value.
fn fewest_bytes(schema: &Schema) -> u64 {
    let member = |name: &String| {
        let field = schema.property(name).filter(|field| !field.has_default && Type::of(field).is_some())?;
        Some(name.len() as u64 + 4 + fewest_bytes(field))
    };
    match Type::of(schema) {
        Some(Type::Object(_)) => {
            let required: foldhash::HashSet<_> = schema.required.iter().collect();
            2 + required.into_iter().filter_map(member).sum::<u64>()
        }
        Some(Type::Timestamp) if is_date(schema) => 12,
        Some(Type::Timestamp) => 21,
        Some(Type::Bool) => 4,
        Some(Type::Duration) => 3,
        Some(Type::Int | Type::Double | Type::Dyn) => 1,
        _ => 2,
    }
}

fn is_date(schema: &Schema) -> bool {
    schema.format.is_some_and(|format| format.name == "date")
}
