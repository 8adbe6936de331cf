//! Views of lists and of maps with free keys.

use std::marker::PhantomData;

use super::{Field, View};

/// A list of `V`.
#[derive(Clone, Copy)]
pub struct List<'a, V>(Field<'a>, PhantomData<V>);

/// A map from any key to `V`. Each value's view knows its [key](View::key).
#[derive(Clone, Copy)]
pub struct Dict<'a, V>(Field<'a>, PhantomData<V>);

impl<'a, V: View<'a>> List<'a, V> {
    /// The items.
    pub fn iter(self) -> impl ExactSizeIterator<Item = V> + DoubleEndedIterator + Clone {
        self.0.items().map(V::new)
    }

    /// The first item.
    pub fn first(self) -> Option<V> {
        self.iter().next()
    }

    /// The number of items.
    pub fn len(self) -> usize {
        self.0.items().len()
    }

    /// Whether the list is absent or has no items.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}

impl<'a, V: View<'a>> Dict<'a, V> {
    /// The keys and their values.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'a str, V)> + Clone {
        self.0.entries().map(|(_, field)| (field.key(), V::new(field)))
    }

    /// The place of `key`, which may hold nothing.
    pub fn get(self, key: &'a str) -> V {
        self.0.get(key)
    }

    /// The value of `key`, if the map has it, even as null.
    pub fn find(self, key: &str) -> Option<V> {
        self.iter().find_map(|(other, value)| (other == key).then_some(value))
    }

    /// The number of keys.
    pub fn len(self) -> usize {
        self.0.entries().len()
    }

    /// Whether the map is absent or has no keys.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}

impl<'a, V: Copy> View<'a> for List<'a, V> {
    fn new(field: Field<'a>) -> Self {
        Self(field, PhantomData)
    }

    fn field(self) -> Field<'a> {
        self.0
    }
}

impl<'a, V: Copy> View<'a> for Dict<'a, V> {
    fn new(field: Field<'a>) -> Self {
        Self(field, PhantomData)
    }

    fn field(self) -> Field<'a> {
        self.0
    }
}
