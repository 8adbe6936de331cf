//! CEL's types, and those that a schema gives.

use std::collections::BTreeMap;
use std::fmt;

use crate::custom::schema::{JsonType, Schema};

/// The names that a field has only with `__` on both sides, or since 1.31 as they are.
const RESERVED: &str = "true false null in as break const continue else for function if import let loop \
                        package namespace return var void while";

/// Names and their types.
pub(super) type Fields<'n, 's> = BTreeMap<&'n str, Type<'s>>;

#[derive(Clone)]
pub(super) enum Type<'s> {
    /// Known only when the rule runs.
    Dyn,
    /// Of the items of an empty list: it becomes whatever it meets.
    Open,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    Text,
    Bytes,
    Duration,
    Timestamp,
    /// What `type()` gives.
    Meta,
    List(Box<Self>),
    Map(Box<Self>, Box<Self>),
    Optional(Box<Self>),
    /// Two objects have the same type only if they are at the same place in the schema.
    Object(&'s Schema),
    /// One of Kubernetes' own, such as `Quantity`.
    Opaque(&'static str),
}

impl<'s> Type<'s> {
    /// Rules cannot see a value whose schema has no type.
    pub(super) fn of(schema: &'s Schema) -> Option<Self> {
        let mut types = schema.types.iter().filter(|&&json_type| json_type != JsonType::Null);
        Some(match (types.next()?, schema.format.map(|format| format.name)) {
            _ if types.next().is_some() => Self::Dyn,
            (JsonType::Null, _) => Self::Null,
            (JsonType::Boolean, _) => Self::Bool,
            (JsonType::Integer, _) => Self::Int,
            (JsonType::Number, _) => Self::Double,
            (JsonType::String, Some("byte")) => Self::Bytes,
            (JsonType::String, Some("duration")) => Self::Duration,
            (JsonType::String, Some("date" | "datetime")) => Self::Timestamp,
            (JsonType::String, _) => Self::Text,
            (JsonType::Array, _) => Self::of(schema.items.as_ref()?)?.list(),
            (JsonType::Object, _) => match schema.values() {
                Some(values) => Self::map(Self::Text, Self::of(values)?),
                None => Self::Object(schema),
            },
        })
    }

    pub(super) fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    pub(super) fn optional(self) -> Self {
        Self::Optional(Box::new(self))
    }

    pub(super) fn map(key: Self, value: Self) -> Self {
        Self::Map(Box::new(key), Box::new(value))
    }

    /// The type that covers both, if they can stand in the same place.
    pub(super) fn join(&self, other: &Self) -> Option<Self> {
        self.merge(other, true)
    }

    /// Like [`join`](Self::join), for the items of a literal, which `dyn` and null do not mix with.
    pub(super) fn same(&self, other: &Self) -> Option<Self> {
        self.merge(other, false)
    }

    fn merge(&self, other: &Self, is_loose: bool) -> Option<Self> {
        Some(match (self, other) {
            (Self::Open, known) | (known, Self::Open) => known.clone(),
            (Self::Dyn, _) | (_, Self::Dyn) if is_loose => Self::Dyn,
            (Self::Null, known) | (known, Self::Null) if is_loose && known.may_be_null() => known.clone(),
            (Self::List(left), Self::List(right)) => left.merge(right, is_loose)?.list(),
            (Self::Optional(left), Self::Optional(right)) => left.merge(right, is_loose)?.optional(),
            (Self::Map(left_key, left), Self::Map(right_key, right)) => {
                Self::map(left_key.merge(right_key, is_loose)?, left.merge(right, is_loose)?)
            }
            (Self::Object(left), Self::Object(right)) if !std::ptr::eq(*left, *right) => return None,
            (Self::Opaque(left), Self::Opaque(right)) if left != right => return None,
            _ if std::mem::discriminant(self) == std::mem::discriminant(other) => self.clone(),
            _ => return None,
        })
    }

    fn may_be_null(&self) -> bool {
        matches!(
            self,
            Self::Object(_) | Self::Opaque(_) | Self::Optional(_) | Self::Duration | Self::Timestamp
        )
    }

    pub(super) fn is_unknown(&self) -> bool {
        matches!(self, Self::Dyn | Self::Open)
    }

    pub(super) fn has_fixed_size(&self) -> bool {
        match self {
            Self::Optional(inner) => inner.has_fixed_size(),
            _ => matches!(
                self,
                Self::Bool | Self::Int | Self::Uint | Self::Double | Self::Duration | Self::Timestamp
            ),
        }
    }

    /// How many types this is made of.
    pub(super) fn parts(&self) -> usize {
        1 + match self {
            Self::List(inner) | Self::Optional(inner) => inner.parts(),
            Self::Map(key, value) => key.parts() + value.parts(),
            _ => 0,
        }
    }
}

pub(super) fn is_reserved(word: &str) -> bool {
    RESERVED.split_ascii_whitespace().any(|reserved| reserved == word)
}

/// The name of the field that a rule spells as `written`.
pub(super) fn unescape(written: &str) -> String {
    if !written.contains('_') {
        return written.into();
    }
    let keyword = written.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(keyword) = keyword.filter(|&word| is_reserved(word)) {
        return keyword.into();
    }
    let escapes = [("__dot__", "."), ("__dash__", "-"), ("__slash__", "/"), ("__underscores__", "__")];
    escapes.iter().fold(written.into(), |name, (escape, plain)| name.replace(escape, plain))
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dyn | Self::Open => "dyn",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::Text => "string",
            Self::Bytes => "bytes",
            Self::Duration => "duration",
            Self::Timestamp => "timestamp",
            Self::Meta => "type",
            Self::Object(_) => "object",
            Self::Opaque(name) => name,
            Self::List(item) => return write!(f, "list({item})"),
            Self::Optional(inner) => return write!(f, "optional({inner})"),
            Self::Map(key, value) => return write!(f, "map({key}, {value})"),
        })
    }
}
