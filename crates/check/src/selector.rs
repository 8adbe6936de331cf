//! Matching labels against selectors.

use foldhash::HashMap;
use podwright_document::view::{Dict, Text};

use crate::api::meta_v1::{LabelSelector, LabelSelectorRequirement};

/// Up to this many labels, scanning them is faster than hashing.
const FEW_LABELS: usize = 16;

/// A set of labels to match selectors against.
pub struct Labels<'a> {
    written: Dict<'a, Text<'a>>,
    index: Option<HashMap<&'a str, Text<'a>>>,
}

impl<'a> Labels<'a> {
    /// The labels in `written`.
    pub fn new(written: Dict<'a, Text<'a>>) -> Self {
        Self { written, index: (written.len() > FEW_LABELS).then(|| written.iter().collect()) }
    }

    /// The label with this key.
    pub fn find(&self, key: &str) -> Option<Text<'a>> {
        self.index.as_ref().map_or_else(|| self.written.find(key), |index| index.get(key).copied())
    }

    /// Whether there is a label with this key and value.
    pub fn has(&self, key: &str, value: &str) -> bool {
        self.find(key).is_some_and(|label| label == value)
    }

    /// Whether these include all of `selector`, as a Service's is written.
    pub fn include(&self, selector: Dict<'_, Text<'_>>) -> bool {
        selector.iter().all(|(key, value)| self.has(key, value.as_str()))
    }

    /// Whether these meet `selector`. An empty selector is met by any labels.
    pub fn meet(&self, selector: LabelSelector<'_>) -> bool {
        self.include(selector.match_labels())
            && selector.match_expressions().iter().all(|requirement| self.satisfy(requirement))
    }

    /// Whether these meet one requirement. None meet an unknown operator.
    pub fn satisfy(&self, requirement: LabelSelectorRequirement<'_>) -> bool {
        let label = self.find(requirement.key().as_str());
        let is_listed =
            label.is_some_and(|label| requirement.values().iter().any(|value| value == label.as_str()));
        match requirement.operator().as_str() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            _ => false,
        }
    }
}
