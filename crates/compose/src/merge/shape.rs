//! What the schema table says about the place that is being merged.

use podwright_check::schema::{FieldSchema, Patch, Type};

/// The type of a place, and how the field that leads there is patched.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    of: Type,
    patch: Patch,
}

impl Shape {
    pub(super) fn new(of: Option<&Type>) -> Self {
        Self { of: of.copied().unwrap_or(Type::Any), patch: Patch::Default }
    }

    pub(super) fn field(self, key: &str) -> Self {
        match self.of {
            Type::Object(object) => {
                object.field(key).map_or(Self::new(None), |field| Self { of: field.of, patch: field.patch })
            }
            Type::Map(value) => Self::new(Some(value)),
            _ => Self::new(None),
        }
    }

    pub(super) fn item(self) -> Self {
        Self::new(if let Type::List(item) = self.of { Some(item) } else { None })
    }

    /// Whether this is a map that an overlay replaces whole.
    pub(super) fn is_replaced(self) -> bool {
        self.patch == Patch::Replace
    }

    pub(super) fn is_merged_list(self) -> bool {
        matches!(self.patch, Patch::Merge | Patch::MergeBy(_))
    }

    pub(super) fn merge_key(self) -> Option<&'static str> {
        if let Patch::MergeBy(key) = self.patch { Some(key) } else { None }
    }

    /// The fields, unless any key will do.
    pub(super) fn fields(self) -> Option<&'static [FieldSchema]> {
        if let Type::Object(object) = self.of { Some(object.fields) } else { None }
    }
}
