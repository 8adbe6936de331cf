//! Custom resources and their definitions.

use std::path::PathBuf;

use podwright_document::Node;
use podwright_document::view::{Field, View};

use crate::api::apiextensions_v1::CustomResourceDefinition;
use crate::context::Context;

/// The schemas of custom resources. Each is compiled once, when a resource first needs it.
#[derive(Default)]
pub struct Definitions {
    definitions: Vec<Node>,
    catalogues: Vec<PathBuf>,
}

/// Whether `object` is a CustomResourceDefinition.
pub fn is_definition(object: &Node) -> bool {
    let object = CustomResourceDefinition::of(object);
    object.kind() == "CustomResourceDefinition" && object.api_version() == "apiextensions.k8s.io/v1"
}

impl Definitions {
    /// No schemas yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps `object` if it [is a definition](is_definition), and returns whether it is.
    ///
    /// Where several define the same version of a kind, the last one counts.
    pub fn add(&mut self, object: Node) -> bool {
        let is_kept = is_definition(&object);
        self.definitions.extend(is_kept.then_some(object));
        is_kept
    }

    /// Looks in `folder` for the JSON Schema of each kind that has no definition, after earlier folders.
    pub fn add_catalogue(&mut self, folder: impl Into<PathBuf>) {
        self.catalogues.push(folder.into());
    }

    pub(crate) fn check(&self, _object: Field<'_>, _cx: &mut Context<'_>) -> bool {
        false
    }
}

pub(crate) fn check_definition(_definition: CustomResourceDefinition<'_>, _cx: &mut Context<'_>) {}
