//! A schema, compiled for checking values against.

mod read;

use std::sync::{Arc, LazyLock, OnceLock};

use podwright_document::{Node, Origin, Value};

pub(super) use read::{Dialect, read};

use super::cel::{CompileError, Program};
use super::formats::Format;
use super::pattern::Pattern;

/// The fields that every resource has, whatever its schema says.
pub(super) const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// A root schema and those that `$ref`s lead to.
pub(super) struct Schemas {
    pub(super) root: Schema,
    pub(super) referenced: Vec<Schema>,
}

#[derive(Default)]
pub(super) struct Schema {
    /// Empty where any type will do.
    pub(super) types: Vec<JsonType>,
    pub(super) nullable: bool,
    pub(super) default: Option<Node>,
    /// Set even in the [dialect](Dialect) that leaves `default` out.
    pub(super) has_default: bool,
    /// Whether the default passes, once the defaults inside it are filled in.
    pub(super) is_default_valid: OnceLock<bool>,
    pub(super) choices: Vec<Node>,
    pub(super) format: Option<&'static Format>,
    pub(super) pattern: Option<Arc<Pattern>>,
    pub(super) length: Span,
    pub(super) minimum: Option<Bound>,
    pub(super) maximum: Option<Bound>,
    /// What a `format` of 32 bits can hold, which servers check from 1.36.
    pub(super) largest_magnitude: Option<f64>,
    pub(super) multiple_of: Option<f64>,

    pub(super) items: Option<Box<Schema>>,
    pub(super) item_count: Span,
    pub(super) list_type: ListType,

    /// In the order that [`position`](Self::position) needs.
    pub(super) properties: Vec<Property>,
    /// The properties whose default is a list or a map.
    pub(super) compound_defaults: Vec<String>,
    pub(super) others: Others,
    pub(super) required: Vec<String>,
    pub(super) property_count: Span,
    pub(super) keeps_unknown_fields: bool,
    /// Whether it has the [`HEADER`] fields.
    pub(super) is_resource: bool,

    pub(super) logic: Option<Box<Logic>>,
    pub(super) rules: Vec<Validation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JsonType {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

/// The least and the most of a count.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) least: Option<i64>,
    pub(super) most: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub(super) value: f64,
    pub(super) is_exclusive: bool,
}

#[derive(Default)]
pub(super) enum ListType {
    #[default]
    Atomic,
    Set,
    /// Items are told apart by these fields.
    Map(Vec<String>),
}

pub(super) struct Property {
    pub(super) name: String,
    pub(super) schema: Schema,
}

/// What `additionalProperties` says.
#[derive(Default)]
pub(super) enum Others {
    #[default]
    Unspecified,
    Allowed,
    Forbidden,
    Each(Box<Schema>),
}

/// The keywords that apply further schemas to a value, which few schemas have.
#[derive(Default)]
pub(super) struct Logic {
    pub(super) all_of: Vec<Schema>,
    pub(super) any_of: Vec<Schema>,
    pub(super) one_of: Vec<Schema>,
    pub(super) not: Option<Schema>,
    /// `if`, `then` and `else`.
    pub(super) condition: Option<[Schema; 3]>,
    pub(super) pattern_properties: Vec<(Arc<Pattern>, Schema)>,
    /// An index into [`Schemas::referenced`].
    pub(super) reference: Option<usize>,
    /// What the schema has that cannot be checked.
    pub(super) unsupported: Vec<String>,
    pub(super) origin: Origin,
}

/// An item of `x-kubernetes-validations`.
pub(super) struct Validation {
    pub(super) rule: Expression,
    pub(super) message: String,
    pub(super) message_expression: Option<Expression>,
    pub(super) field_path: String,
    pub(super) has_optional_old_self: bool,
}

/// CEL that is compiled when it is first needed.
pub(super) struct Expression {
    pub(super) source: String,
    pub(super) origin: Origin,
    pub(super) program: OnceLock<Result<Program, CompileError>>,
}

impl Schema {
    /// The schema that says nothing.
    pub(super) fn any() -> &'static Self {
        static ANY: LazyLock<Schema> = LazyLock::new(Schema::default);
        &ANY
    }

    pub(super) fn is(&self, json_type: JsonType) -> bool {
        let mut types = self.types.iter().filter(|&&other| other != JsonType::Null);
        types.next() == Some(&json_type) && types.next().is_none()
    }

    pub(super) fn is_int_or_string(&self) -> bool {
        self.types == [JsonType::Integer, JsonType::String]
    }

    #[inline]
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.properties.binary_search_by_key(&order(name), |property| order(&property.name)).ok()
    }

    #[inline]
    pub(super) fn property(&self, name: &str) -> Option<&Self> {
        Some(&self.properties.get(self.position(name)?)?.schema)
    }

    /// The schema of every value, if this describes a map with free keys.
    pub(super) fn values(&self) -> Option<&Self> {
        if let Others::Each(values) = &self.others { Some(values) } else { None }
    }

    #[inline]
    pub(super) fn field(&self, name: &str) -> Option<&Self> {
        self.property(name).or(self.values())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.properties.iter().map(|property| &*property.name)
    }
}

/// Comparing lengths first saves comparing most names.
#[inline]
fn order(name: &str) -> (usize, &str) {
    (name.len(), name)
}

impl JsonType {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "null" => Self::Null,
            "boolean" => Self::Boolean,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "string" => Self::String,
            "array" => Self::Array,
            "object" => Self::Object,
            _ => return None,
        })
    }

    #[inline]
    pub(super) fn admits(self, node: &Node) -> bool {
        match (self, &node.value) {
            (Self::Integer, _) => node.as_int().is_some(),
            (Self::Null, Value::Null)
            | (Self::Boolean, Value::Bool(_))
            | (Self::Number, Value::Int(_) | Value::Float(_))
            | (Self::String, Value::Text(_))
            | (Self::Array, Value::List(_))
            | (Self::Object, Value::Map(_)) => true,
            _ => false,
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Integer => "a whole number",
            Self::Number => "a number",
            Self::String => "text",
            Self::Array => "a list",
            Self::Object => "a map",
        }
    }
}
