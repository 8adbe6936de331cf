//! The values that a caller gives for a profile's parameters.

use podwright_document::{Entry, Finding, Node, Source};

use crate::Refusal;
use crate::rules::INVALID_PARAMETER;

/// Values by name. The last one given for a name counts. The profile checks them when it is used.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub(crate) given: Vec<Entry>,
}

impl Parameters {
    /// Gives a value as text, which is read as the parameter's type: `8080`, `true`, `["a", "b"]`.
    pub fn set(&mut self, name: &str, text: &str) -> &mut Self {
        let source = Source::from_text("--set", [name, "=", text].concat());
        let node = Node::from(text).at(&source.origin(name.len() + 1..source.text().len()));
        self.given.push(Entry { key: name.into(), key_origin: source.origin(0..name.len()), node });
        self
    }

    /// Gives each entry of a map as a value. `{a: {b: 1}}` also serves for a parameter named `a.b`.
    ///
    /// # Errors
    ///
    /// If `values` is not a map.
    pub fn set_all(&mut self, values: &Node) -> Result<&mut Self, Refusal> {
        if values.as_map().is_none() {
            let message = format!("expected a map from parameters' names to values, found {}", values.sort());
            podwright_document::mark_secret(values);
            return Err(Finding::error(INVALID_PARAMETER, values.origin.clone(), message).into());
        }
        self.given.extend_from_slice(values.entries());
        Ok(self)
    }
}
