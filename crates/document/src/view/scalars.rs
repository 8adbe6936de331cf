//! Views of text, numbers and booleans.

use super::View;
use crate::view_type;

view_type!(pub Text: "A string field.");
view_type!(pub Int: "An integer field.");
view_type!(pub Flag: "A boolean field.");

impl<'a> Text<'a> {
    /// The text, even if it is empty.
    #[inline]
    pub fn get(self) -> Option<&'a str> {
        self.node()?.as_str()
    }

    /// The text, which is empty if the field is absent.
    #[inline]
    pub fn as_str(self) -> &'a str {
        self.get().unwrap_or_default()
    }

    /// Whether the field is absent or empty.
    pub fn is_empty(self) -> bool {
        self.as_str().is_empty()
    }

    /// This view, unless it [is empty](Self::is_empty). Most string fields treat `""` as not set.
    pub fn non_empty(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }

    /// The text, or `default` if it [is empty](Self::is_empty).
    pub fn or(self, default: &'a str) -> &'a str {
        self.get().filter(|text| !text.is_empty()).unwrap_or(default)
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Int<'_> {
    /// The number.
    #[inline]
    pub fn get(self) -> Option<i64> {
        self.node()?.as_int()
    }

    /// The number, or `default` if the field is absent.
    pub fn or(self, default: i64) -> i64 {
        self.get().unwrap_or(default)
    }

    /// This view, unless it is absent or 0. Many integer fields treat 0 as not set.
    pub fn non_zero(self) -> Option<Self> {
        (self.or(0) != 0).then_some(self)
    }
}

impl Flag<'_> {
    /// The boolean.
    #[inline]
    pub fn get(self) -> Option<bool> {
        self.node()?.as_bool()
    }

    /// Whether the field is set, to true.
    pub fn is_true(self) -> bool {
        self.get() == Some(true)
    }

    /// Whether the field is set, to false.
    pub fn is_false(self) -> bool {
        self.get() == Some(false)
    }
}
