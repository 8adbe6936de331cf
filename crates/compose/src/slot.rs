//! What the schema table says about a place in an object.

use podwright_check::api::core_v1::{Container, PodTemplateSpec};
use podwright_check::schema::{Patch, Type};
use podwright_document::Node;

use crate::text::scalar_text;

/// The type of a place, and how the field that leads there is patched.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) of: Type,
    patch: Patch,
}

impl Slot {
    pub(crate) const POD: Self = Self::new(PodTemplateSpec::SCHEMA);
    pub(crate) const CONTAINER: Self = Self::new(Container::SCHEMA);

    pub(crate) const fn new(of: Type) -> Self {
        Self { of, patch: Patch::Default }
    }

    pub(crate) fn child(self, key: &str) -> Self {
        match self.of {
            Type::Object(object) => object
                .field(key)
                .map_or(Self::new(Type::Any), |field| Self { of: field.of, patch: field.patch }),
            Type::Map(value) => Self::new(*value),
            _ => Self::new(Type::Any),
        }
    }

    pub(crate) fn item(self) -> Self {
        Self::new(if let Type::List(item) = self.of { *item } else { Type::Any })
    }

    pub(crate) fn is_known(self) -> bool {
        !matches!(self.of, Type::Any)
    }

    pub(crate) fn is_map(self) -> bool {
        matches!(self.of, Type::Object(_) | Type::Map(_))
    }

    /// Whether this is a map that an overlay replaces whole.
    pub(crate) fn is_replaced(self) -> bool {
        self.patch == Patch::Replace
    }

    /// Whether keys are data here, as in labels, so that even an empty value says something.
    pub(crate) fn has_free_keys(self) -> bool {
        matches!(self.of, Type::Map(_))
    }

    /// Whether this is a list of independent items, and not one value such as a command.
    pub(crate) fn is_collection(self) -> bool {
        matches!(self.item().of, Type::Object(_)) || self.patch == Patch::Merge
    }

    /// Whether an overlay merges into this list, and does not replace it.
    pub(crate) fn is_merged_list(self) -> bool {
        matches!(self.patch, Patch::Merge | Patch::MergeBy(_))
    }

    pub(crate) fn merge_key(self) -> Option<&'static str> {
        if let Patch::MergeBy(key) = self.patch { Some(key) } else { None }
    }

    /// Whether two items of this list are the same one: by merge key, or if there is none, by value.
    pub(crate) fn is_same_item(self, first: &Node, second: &Node) -> bool {
        match self.merge_key() {
            Some(key) => {
                first.get(key).is_some_and(|id| second.get(key).map(scalar_text) == Some(scalar_text(id)))
            }
            None => first == second,
        }
    }
}
