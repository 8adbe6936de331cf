//! The step before the conversion.

use podwright_check::{Checker, manifest};
use podwright_document::{Document, Node, Value};

/// The objects of one document, each with what `check` says about it.
///
/// Documents are checked apart, so that a caller can do so in parallel.
#[derive(Clone, Debug)]
pub struct Checked(pub(super) Vec<manifest::Object>);

impl Checked {
    /// Unpacks every list in `document` and checks each object.
    pub fn new(document: Document, checker: &Checker) -> Self {
        let mut objects = unpack(document);
        for object in &mut objects {
            object.findings.extend(object.root.iter().flat_map(|root| checker.check(root).findings));
        }
        Self(objects)
    }
}

/// Unlike kubectl, this also takes a bare array, which is what `jq .items` prints.
fn unpack(document: Document) -> Vec<manifest::Object> {
    match document.root {
        Some(Node { value: Value::List(items), .. }) => {
            let items = items.into_iter().map(|item| Document { root: Some(item), findings: Vec::new() });
            items
                .flat_map(unpack)
                .chain([manifest::Object { root: None, findings: document.findings }])
                .collect()
        }
        _ => manifest::objects(document),
    }
}
