//! The values of a running rule. Those that come from the document are borrowed, not copied.

use std::cmp::Ordering;
use std::net::IpAddr;
use std::ops::Deref;
use std::rc::Rc;

use jiff::Timestamp;
use jiff::tz::Offset;
use podwright_document::Value as Written;

use super::expr::Constant;
use super::library::{Amount, NamedFormat};
use super::{Outcome, error};
use crate::custom::instance::Instance;
use crate::custom::limits::Budget;
use crate::custom::pattern::Pattern;
use crate::custom::schema::{JsonType, ListType};
use crate::custom::time;

/// Making an item takes memory too, so it counts for more than reading one.
pub(super) const STEPS_PER_NEW_ITEM: usize = 8;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(Str<'a>),
    Bytes(Rc<[u8]>),
    /// In nanoseconds.
    Duration(i64),
    Time(Timestamp),
    Type(&'static str),
    List(Items<'a>),
    Map(Entries<'a>),
    Optional(Option<Rc<Self>>),
    /// Literal text that is used as a pattern.
    Pattern(&'a Pattern),
    Ip(IpAddr),
    Cidr(IpAddr, u8),
    Quantity(Rc<Amount>),
    Semver(Rc<semver::Version>),
    Url(Rc<str>),
    Format(&'static NamedFormat),
}

#[derive(Clone)]
pub(super) enum Str<'a> {
    Borrowed(&'a str),
    Made(Rc<str>),
}

#[derive(Clone)]
pub(super) enum Items<'a> {
    Written(Instance<'a>),
    Literal(&'a [Constant]),
    Made(Rc<[Value<'a>]>),
}

/// A map or an object.
#[derive(Clone)]
pub(super) enum Entries<'a> {
    Written(Instance<'a>),
    Made(Rc<[(Value<'a>, Value<'a>)]>),
}

impl<'a> Value<'a> {
    #[inline]
    pub(super) fn of(instance: Instance<'a>) -> Outcome<Self> {
        let Instance { node, schema } = instance;
        Ok(match &node.value {
            Written::Null => Self::Null,
            Written::Bool(flag) => Self::Bool(*flag),
            Written::Int(_) | Written::Float(_) => {
                match node.as_int().filter(|_| !schema.is(JsonType::Number)) {
                    Some(int) => Self::Int(int),
                    None => Self::Double(node.as_float().unwrap_or_default()),
                }
            }
            Written::Text(text) if schema.format.is_some() && !schema.is_int_or_string() => {
                return Self::formatted(instance, text);
            }
            Written::Text(text) => text.as_str().into(),
            Written::List(_) => Self::List(Items::Written(instance)),
            Written::Map(_) => Self::Map(Entries::Written(instance)),
        })
    }

    fn formatted(instance: Instance<'a>, text: &'a str) -> Outcome<Self> {
        let value = match instance.schema.format.map(|format| format.name) {
            Some("byte") => crate::decode::bytes(instance.node).map(|bytes| Self::Bytes(bytes.into())),
            Some("duration") => time::duration(text).map(Self::Duration),
            Some("date") => {
                time::date(text).and_then(|date| Offset::UTC.to_timestamp(date.into()).ok()).map(Self::Time)
            }
            Some("datetime") => time::timestamp(text).map(Self::Time),
            _ => Some(text.into()),
        };
        value.ok_or_else(|| error("a field does not have its format"))
    }

    /// The size that costs go by.
    #[inline]
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Pattern(pattern) => pattern.source().len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(items) => items.len(),
            Self::Map(Entries::Written(map)) => map.node.entries().len(),
            Self::Map(Entries::Made(entries)) => entries.len(),
            _ => 1,
        }
    }

    /// The order of two values, if they are of types that have one.
    pub(super) fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(match (self, other) {
            (Self::Int(left), Self::Int(right)) | (Self::Duration(left), Self::Duration(right)) => {
                left.cmp(right)
            }
            (Self::Text(left), Self::Text(right)) => str::cmp(left, right),
            (Self::Bool(left), Self::Bool(right)) => left.cmp(right),
            (Self::Uint(left), Self::Uint(right)) => left.cmp(right),
            (Self::Bytes(left), Self::Bytes(right)) => left.cmp(right),
            (Self::Time(left), Self::Time(right)) => left.cmp(right),
            (Self::Int(left), Self::Uint(right)) => i128::from(*left).cmp(&i128::from(*right)),
            (Self::Uint(left), Self::Int(right)) => i128::from(*left).cmp(&i128::from(*right)),
            _ => self.as_double()?.partial_cmp(&other.as_double()?)?,
        })
    }

    pub(super) fn as_double(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::Uint(uint) => Some(uint as f64),
            Self::Double(double) => Some(double),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn equals(&self, other: &Self, budget: &mut Budget) -> Outcome<bool> {
        budget.step(1 + self.size().min(other.size()) / 32)?;
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => Ok(**left == **right),
            _ => self.equals_other_than_text(other, budget),
        }
    }

    fn equals_other_than_text(&self, other: &Self, budget: &mut Budget) -> Outcome<bool> {
        Ok(match (self, other) {
            (Self::List(left), Self::List(right)) => left.equal(right, budget)?,
            (Self::Map(left), Self::Map(right)) => left.equal(right, budget)?,
            (Self::Optional(Some(left)), Self::Optional(Some(right))) => left.equals(right, budget)?,
            (Self::Null, Self::Null) | (Self::Optional(None), Self::Optional(None)) => true,
            (Self::Type(left), Self::Type(right)) => left == right,
            (Self::Ip(left), Self::Ip(right)) => left == right,
            (Self::Cidr(left, left_bits), Self::Cidr(right, right_bits)) => {
                (left, left_bits) == (right, right_bits)
            }
            (Self::Quantity(left), Self::Quantity(right)) => left.nanos == right.nanos,
            (Self::Semver(left), Self::Semver(right)) => left.cmp_precedence(right).is_eq(),
            (Self::Url(left), Self::Url(right)) => left == right,
            (Self::Format(left), Self::Format(right)) => std::ptr::eq(*left, *right),
            _ => self.compare(other) == Some(Ordering::Equal),
        })
    }
}

impl<'a> Items<'a> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Written(list) => list.node.items().len(),
            Self::Literal(items) => items.len(),
            Self::Made(items) => items.len(),
        }
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Outcome<Value<'a>> {
        let item = match self {
            Self::Written(list) => list.node.items().get(index).map(|node| Value::of(list.item(node))),
            Self::Literal(items) => items.get(index).map(|item| Ok(item.value())),
            Self::Made(items) => items.get(index).cloned().map(Ok),
        };
        item.unwrap_or_else(|| Err(error("an index is beyond the end of its list")))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Outcome<Value<'a>>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(super) fn to_vec(&self, budget: &mut Budget) -> Outcome<Vec<Value<'a>>> {
        budget.step(self.len() * STEPS_PER_NEW_ITEM)?;
        self.iter().collect()
    }

    /// The first of `indices` that holds `wanted`.
    pub(super) fn find(
        &self,
        wanted: &Value<'a>,
        indices: impl Iterator<Item = usize>,
        budget: &mut Budget,
    ) -> Outcome<Option<usize>> {
        for index in indices {
            if self.get(index)?.equals(wanted, budget)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub(super) fn contains(&self, wanted: &Value<'a>, budget: &mut Budget) -> Outcome<bool> {
        Ok(self.find(wanted, 0..self.len(), budget)?.is_some())
    }

    pub(super) fn contains_all(&self, others: &Self, budget: &mut Budget) -> Outcome<bool> {
        for other in others.iter() {
            if !self.contains(&other?, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn list_type(&self) -> &'a ListType {
        if let Self::Written(list) = self { &list.schema.list_type } else { &ListType::Atomic }
    }

    /// The order of items does not count if this list is a set or a map.
    fn equal(&self, other: &Self, budget: &mut Budget) -> Outcome<bool> {
        if self.len() != other.len() {
            return Ok(false);
        }
        for (left, right) in self.iter().zip(other.iter()) {
            budget.step(2)?;
            if !left?.equals(&right?, budget)? {
                return Ok(!matches!(self.list_type(), ListType::Atomic) && self.contains_all(other, budget)?);
            }
        }
        Ok(true)
    }
}

impl<'a> Entries<'a> {
    pub(super) fn get(&self, key: &Value<'a>, budget: &mut Budget) -> Outcome<Option<Value<'a>>> {
        match (self, key) {
            (Self::Written(map), Value::Text(key)) => {
                budget.step(map.node.entries().len() / 8)?;
                map.get(key).map(Value::of).transpose()
            }
            (Self::Written(_), _) => Ok(None),
            (Self::Made(entries), _) => {
                for (other, value) in entries.iter() {
                    if other.equals(key, budget)? {
                        return Ok(Some(value.clone()));
                    }
                }
                Ok(None)
            }
        }
    }

    pub(super) fn pairs(&self, budget: &mut Budget) -> Outcome<Rc<[(Value<'a>, Value<'a>)]>> {
        match self {
            Self::Written(map) => {
                budget.step(2 * map.node.entries().len() + map.schema.properties.len())?;
                map.entries().map(|(key, value)| Ok((key.into(), Value::of(value)?))).collect()
            }
            Self::Made(entries) => Ok(Rc::clone(entries)),
        }
    }

    fn equal(&self, other: &Self, budget: &mut Budget) -> Outcome<bool> {
        let pairs = self.pairs(budget)?;
        if pairs.len() != other.pairs(budget)?.len() {
            return Ok(false);
        }
        for (key, left) in pairs.iter() {
            if !other.get(key, budget)?.map_or(Ok(false), |right| left.equals(&right, budget))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Deref for Str<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Made(text) => text,
        }
    }
}

macro_rules! value_from {
    ($($plain:ty => |$name:ident| $value:expr,)*) => {$(
        impl<'a> From<$plain> for Value<'a> {
            #[inline]
            fn from($name: $plain) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    bool => |flag| Self::Bool(flag),
    i64 => |int| Self::Int(int),
    u64 => |uint| Self::Uint(uint),
    f64 => |double| Self::Double(double),
    usize => |count| Self::Int(i64::try_from(count).unwrap_or(i64::MAX)),
    &'a str => |text| Self::Text(Str::Borrowed(text)),
    String => |text| Self::Text(Str::Made(text.into())),
    Vec<Value<'a>> => |items| Self::List(Items::Made(items.into())),
    Vec<(Value<'a>, Value<'a>)> => |entries| Self::Map(Entries::Made(entries.into())),
    Option<Value<'a>> => |optional| Self::Optional(optional.map(Rc::new)),
}
