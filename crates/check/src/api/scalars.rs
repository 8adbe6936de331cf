//! Views of the fields that may be text or a number.

use podwright_document::view::{Int, Text, View};
use podwright_document::{Value, view_type};

use crate::{Quantity, QuantityError};

view_type!(pub QuantityField: "A field that holds a [`Quantity`].");
view_type!(pub IntOrString: "A port's number or name, or a count or percentage.");

impl QuantityField<'_> {
    /// The quantity, if the field holds a well-formed one.
    pub fn get(self) -> Option<Quantity> {
        self.parse()?.ok()
    }

    /// The quantity or what is wrong with it, if the field holds text or a number.
    pub fn parse(self) -> Option<Result<Quantity, QuantityError>> {
        match &self.node()?.value {
            Value::Text(text) => Some(text.trim().parse()),
            Value::Int(int) => Some(Ok(Quantity::from(*int))),
            Value::Float(float) => Some(float.to_string().parse()),
            _ => None,
        }
    }
}

impl<'a> IntOrString<'a> {
    /// The field as a number, absent if it is text.
    pub fn int(self) -> Int<'a> {
        Int::new(self.0)
    }

    /// The field as text, absent if it is a number.
    pub fn text(self) -> Text<'a> {
        Text::new(self.0)
    }

    /// The 25 of `25%`.
    pub fn percent(self) -> Option<i64> {
        let digits = self.text().get()?.strip_suffix('%')?;
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| digits.parse().unwrap_or(i64::MAX))
    }
}
