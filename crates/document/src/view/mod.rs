//! Typed reading of a tree.
//!
//! A view is a place in a tree that may hold nothing, so a rule can walk to a field without checking
//! each parent, and report it whether it is there or not. As for Kubernetes, null is the same as absent.
//! A value of the wrong type reads as absent too; strict decoding reports it.
//!
//! In a message, `{view}` writes the value quoted, escaped, cut short and, if it is secret, hidden.

mod collections;
mod reads;
mod scalars;

use std::fmt;

pub use collections::{Dict, List};
pub use reads::Reads;
pub use scalars::{Flag, Int, Text};

use crate::{Entry, Node, Origin, Quoted, Value};

/// A typed place in a tree.
pub trait View<'a>: Copy {
    /// Reads `field` as this type.
    fn new(field: Field<'a>) -> Self;

    /// The place, without its type.
    fn field(self) -> Field<'a>;

    /// Reads the root of a tree as this type.
    fn of(node: &'a Node) -> Self {
        Self::new(Field::root(node))
    }

    /// Whether there is a value other than null.
    fn is_set(self) -> bool {
        self.field().peek().is_some()
    }

    /// This view, if it [is set](Self::is_set).
    fn present(self) -> Option<Self> {
        self.is_set().then_some(self)
    }

    /// The node, unless it is absent or null.
    fn node(self) -> Option<&'a Node> {
        let field = self.field();
        let node = field.peek()?;
        if let Some(reads) = field.reads {
            reads.record(node);
        }
        Some(node)
    }

    /// Where the value was written, or its nearest parent.
    fn origin(self) -> &'a Origin {
        &self.field().node.origin
    }

    /// The key that leads here, or for an item of a list, the list's.
    fn key(self) -> &'a str {
        self.field().key
    }
}

/// A place in a tree, of any type.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// The value, or if `missing` is set, its nearest parent.
    node: &'a Node,
    /// The first key on the way here that the tree lacks.
    missing: Option<&'a str>,
    key: &'a str,
    reads: Option<&'a Reads>,
}

impl<'a> Field<'a> {
    /// The root of a tree.
    pub fn root(node: &'a Node) -> Self {
        Self { node, missing: None, key: "", reads: None }
    }

    /// The root of a tree, with every value that is read through it recorded in `reads`.
    pub fn tracked(node: &'a Node, reads: &'a Reads) -> Self {
        Self { reads: Some(reads), ..Self::root(node) }
    }

    /// The place of `key` in this map.
    #[inline]
    pub fn child(self, key: &'a str) -> Self {
        if self.missing.is_some() {
            return Self { key, ..self };
        }
        match self.node.get(key) {
            Some(node) => Self { node, key, ..self },
            None => Self { missing: Some(key), key, ..self },
        }
    }

    /// The place of `key` in this map, with a type.
    #[inline]
    pub fn get<V: View<'a>>(self, key: &'a str) -> V {
        V::new(self.child(key))
    }

    /// Whether the tree has this place, even as null.
    pub fn exists(self) -> bool {
        self.missing.is_none()
    }

    /// The node, without counting as a [read](Reads).
    #[inline]
    pub fn peek(self) -> Option<&'a Node> {
        Some(self.node).filter(|node| self.missing.is_none() && !node.is_null())
    }

    /// The items, if this is a list.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + Clone {
        self.peek().map_or(&[][..], Node::items).iter().map(move |node| Self { node, ..self })
    }

    /// The entries and their places, if this is a map.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a Entry, Self)> + Clone {
        let entries = self.peek().map_or(&[][..], Node::entries);
        entries.iter().map(move |entry| (entry, Self { node: &entry.node, key: &entry.key, ..self }))
    }

    pub(crate) fn parts(self) -> (&'a Node, Option<&'a str>) {
        (self.node, self.missing)
    }
}

impl<'a> View<'a> for Field<'a> {
    fn new(field: Self) -> Self {
        field
    }

    fn field(self) -> Self {
        self
    }
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(node) = self.peek() else {
            return f.write_str("an empty value");
        };
        match &node.value {
            Value::Null | Value::List(_) | Value::Map(_) => f.write_str(node.sort()),
            _ if node.origin.is_secret() => f.write_str("the secret value"),
            Value::Bool(flag) => write!(f, "`{flag}`"),
            Value::Int(int) => write!(f, "`{int}`"),
            Value::Float(float) => Quoted(&float.to_string()).fmt(f),
            Value::Text(text) => Quoted(text).fmt(f),
        }
    }
}

impl fmt::Debug for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.key, self.peek())
    }
}

/// Declares a [`View`](crate::view::View) type, for its accessors to be added in an `impl` block.
///
/// ```
/// use podwright_document::view::{Text, View};
/// use podwright_document::{map, view_type};
///
/// view_type!(pub Hook: "A command that runs before or after a build.");
///
/// impl<'a> Hook<'a> {
///     fn name(self) -> Text<'a> {
///         self.field().get("name")
///     }
/// }
///
/// assert_eq!(Hook::of(&map! { "name" => "warm" }).name().as_str(), "warm");
/// ```
#[macro_export]
macro_rules! view_type {
    ($visibility:vis $name:ident: $doc:expr) => {
        #[doc = $doc]
        #[derive(Clone, Copy)]
        $visibility struct $name<'a>($crate::view::Field<'a>);

        impl<'a> $crate::view::View<'a> for $name<'a> {
            #[inline]
            fn new(field: $crate::view::Field<'a>) -> Self {
                Self(field)
            }

            #[inline]
            fn field(self) -> $crate::view::Field<'a> {
                self.0
            }
        }

        impl ::std::fmt::Display for $name<'_> {
            #[inline]
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(&self.0, f)
            }
        }
    };
}
