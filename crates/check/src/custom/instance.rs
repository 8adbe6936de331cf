//! A value as the server sees it: with its schema's defaults, and without the nulls that it drops.

use podwright_document::{Entry, Node, Value};

use super::schema::{Property, Schema};

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    pub(super) node: &'a Node,
    pub(super) schema: &'a Schema,
}

/// What tells values apart, in a form that can be hashed.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(u64),
    Text(&'a str),
    List(Vec<Self>),
    Map(Vec<(&'a str, Self)>),
}

impl<'a> Instance<'a> {
    /// The value exactly as it was written.
    pub(super) fn plain(node: &'a Node) -> Self {
        Self { node, schema: Schema::any() }
    }

    pub(super) fn get(self, name: &str) -> Option<Self> {
        resolve(self.node.as_map()?.get(name), self.schema.field(name), self.schema.position(name).is_some())
    }

    /// Like [`get`](Self::get), for one of this value's own schema's properties.
    #[inline]
    pub(super) fn property(self, property: &'a Property) -> Option<Self> {
        resolve(self.node.get(&property.name), Some(&property.schema), true)
    }

    /// The value of one of this map's written entries.
    #[inline]
    pub(super) fn entry(self, entry: &'a Entry) -> Option<Self> {
        resolve(Some(&entry.node), self.schema.field(&entry.key), false)
    }

    /// The fields that are not written, but have a default.
    pub(super) fn defaults(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.schema.properties.iter().filter_map(move |Property { name, schema }| {
            let node = schema.default.as_ref()?;
            self.node.as_map()?.get(name).is_none().then_some((name.as_str(), Self { node, schema }))
        })
    }

    pub(super) fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let written =
            self.node.entries().iter().filter_map(move |entry| Some((&*entry.key, self.entry(entry)?)));
        written.chain(self.defaults())
    }

    /// The value of one of this list's items.
    #[inline]
    pub(super) fn item(self, node: &'a Node) -> Self {
        let schema = self.schema.items.as_deref().unwrap_or_else(|| Schema::any());
        resolve(Some(node), Some(schema), false).unwrap_or(Self { node, schema })
    }

    pub(super) fn items(self) -> impl ExactSizeIterator<Item = Self> {
        self.node.items().iter().map(move |node| self.item(node))
    }

    pub(super) fn identity(self) -> Identity<'a> {
        match &self.node.value {
            Value::Null => Identity::Null,
            Value::Bool(flag) => Identity::Bool(*flag),
            Value::Int(int) => Identity::Int(*int),
            Value::Float(float) => self.node.as_int().map_or(Identity::Float(float.to_bits()), Identity::Int),
            Value::Text(text) => Identity::Text(text),
            Value::List(_) => Identity::List(self.items().map(Self::identity).collect()),
            Value::Map(_) => {
                let mut entries: Vec<_> =
                    self.entries().map(|(key, value)| (key, value.identity())).collect();
                entries.sort_unstable_by_key(|&(key, _)| key);
                Identity::Map(entries)
            }
        }
    }

    /// The identity of an item in a list whose items are told apart by `keys`.
    pub(super) fn key(self, keys: &[String]) -> Identity<'a> {
        Identity::List(keys.iter().map(|key| self.get(key).map_or(Identity::Null, Self::identity)).collect())
    }
}

/// A null that is not allowed gets the default. So does an absent value, if `is_listed` among the properties.
#[inline]
fn resolve<'a>(
    written: Option<&'a Node>,
    schema: Option<&'a Schema>,
    is_listed: bool,
) -> Option<Instance<'a>> {
    let Some(schema) = schema else { return written.map(Instance::plain) };
    let node = match written {
        Some(node) if !node.is_null() || schema.nullable => node,
        None if !is_listed => return None,
        _ => schema.default.as_ref()?,
    };
    Some(Instance { node, schema })
}
