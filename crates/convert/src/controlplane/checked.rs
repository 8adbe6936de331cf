//! The step before the conversion.

use podwright_check::{Checker, manifest};
use podwright_document::{Document, Finding, Node, Value};

/// The objects of one document, each with what `check` says about it.
///
/// Documents are checked apart, so that a caller can do so in parallel.
#[derive(Clone, Debug)]
pub struct Checked(Vec<manifest::Object>);

/// The whole input, collected from its [`Checked`] documents.
#[derive(Clone, Debug)]
pub struct Manifests {
    /// One list, so that a finding can mark places in several objects.
    pub(super) objects: Node,
    /// What `check` says about each of them.
    pub(super) verdicts: Vec<Vec<Finding>>,
    /// The findings about text that gave no object.
    pub(super) strays: Vec<Finding>,
}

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

impl FromIterator<Checked> for Manifests {
    fn from_iter<I: IntoIterator<Item = Checked>>(documents: I) -> Self {
        let (mut objects, mut verdicts, mut strays) = (Vec::new(), Vec::new(), Vec::new());
        for manifest::Object { root, findings } in documents.into_iter().flat_map(|checked| checked.0) {
            if let Some(root) = root {
                objects.push(root);
                verdicts.push(findings);
            } else {
                strays.extend(findings);
            }
        }
        Self { objects: objects.into(), verdicts, strays }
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
