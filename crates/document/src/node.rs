//! The document tree.

use compact_str::CompactString;

use crate::{Entry, Map, Origin};

/// A value and the place that it came from. Two nodes are equal when their values are.
#[derive(Clone, Default)]
pub struct Node {
    /// The value.
    pub value: Value,
    /// Where it was written.
    pub origin: Origin,
}

/// What JSON can hold, which is all that reaches an API server.
#[derive(Clone, Debug, Default, PartialEq)]
// A whole word for the tag, so that a value is moved in aligned pieces.
#[repr(u64)]
pub enum Value {
    /// `null`, `~` or nothing.
    #[default]
    Null,
    /// `true`, and in YAML also `yes`, `on` and `y`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other finite number.
    Float(f64),
    /// Text. Up to 24 bytes, which covers most keys and values, need no allocation.
    Text(CompactString),
    /// A sequence.
    List(Vec<Node>),
    /// A mapping.
    Map(Map),
}

/// Tells the nodes of a tree apart for as long as the tree is neither moved nor changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

/// Builds a map [`Node`] from `key => value` pairs, leaving out values that are `None` or null.
///
/// ```
/// use podwright_document::{map, to_yaml};
///
/// let port = map! { "name" => None::<&str>, "containerPort" => 8080 };
/// assert_eq!(to_yaml(&map! { "ports" => vec![port] }), "ports:\n- containerPort: 8080\n");
/// ```
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {{
        let entries: ::std::vec::Vec<$crate::Entry> = ::std::vec![$($crate::Entry::new($key, $value)),*];
        $crate::Node::from(entries.into_iter().filter(|entry| !entry.node.is_null()).collect::<$crate::Map>())
    }};
}

impl Node {
    /// The same value, as if written at `origin`: a finding about it will point there.
    #[must_use]
    pub fn at(self, origin: &Origin) -> Self {
        Self { value: self.value, origin: origin.clone() }
    }

    /// This node's identity.
    pub fn id(&self) -> NodeId {
        NodeId(std::ptr::from_ref(self).addr())
    }

    /// The value of `key`, if this is a map that has it.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.get(key)
    }

    /// The value of `key`, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.as_map_mut()?.get_mut(key)
    }

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// The boolean, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value { Some(flag) } else { None }
    }

    /// The whole number, if this is one. `30.0` is, since kubectl sends it as `30`.
    pub fn as_int(&self) -> Option<i64> {
        match self.value {
            Value::Int(int) => Some(int),
            Value::Float(float) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => {
                Some(float as i64)
            }
            _ => None,
        }
    }

    /// The number, if this is one.
    pub fn as_float(&self) -> Option<f64> {
        match self.value {
            Value::Int(int) => Some(int as f64),
            Value::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The text, if this is text.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    /// The items, to change.
    pub fn as_list_mut(&mut self) -> Option<&mut Vec<Self>> {
        if let Value::List(items) = &mut self.value { Some(items) } else { None }
    }

    /// The map, if this is one.
    pub fn as_map(&self) -> Option<&Map> {
        if let Value::Map(map) = &self.value { Some(map) } else { None }
    }

    /// The map, to change.
    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        if let Value::Map(map) = &mut self.value { Some(map) } else { None }
    }

    /// The items of a list. Anything else has none.
    pub fn items(&self) -> &[Self] {
        self.as_list().unwrap_or_default()
    }

    /// The entries of a map. Anything else has none.
    pub fn entries(&self) -> &[Entry] {
        self.as_map().map_or(&[], Map::entries)
    }

    /// A list's items or a map's values.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().iter().map(|entry| &entry.node))
    }

    /// Whether this is neither a list nor a map.
    pub fn is_scalar(&self) -> bool {
        !matches!(self.value, Value::List(_) | Value::Map(_))
    }

    /// What sort of value this is, to follow "found" in a message.
    pub fn sort(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => "a number",
            Value::Text(_) => "text",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl std::fmt::Debug for Node {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_scalar() && self.origin.is_secret() { f.write_str("<secret>") } else { self.value.fmt(f) }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { value, origin: Origin::GENERATED }
    }
}

macro_rules! node_from {
    ($($plain:ty => $variant:ident),* $(,)?) => {$(
        impl From<$plain> for Node {
            fn from(plain: $plain) -> Self {
                Value::$variant(plain.into()).into()
            }
        }
    )*};
}

node_from!(bool => Bool, i32 => Int, i64 => Int, f64 => Float, &str => Text, String => Text, Map => Map);

impl From<&Node> for Node {
    fn from(node: &Node) -> Self {
        node.clone()
    }
}

impl<T: Into<Node>> From<Option<T>> for Node {
    fn from(optional: Option<T>) -> Self {
        optional.map_or_else(Self::default, Into::into)
    }
}

impl<T: Into<Node>> From<Vec<T>> for Node {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Node>> FromIterator<T> for Node {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Value::List(items.into_iter().map(Into::into).collect()).into()
    }
}
