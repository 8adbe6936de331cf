//! Custom resources and their definitions.

use podwright_document::view::Field;

use crate::api::apiextensions_v1::CustomResourceDefinition;
use crate::context::Context;

/// The schemas of custom resources.
#[derive(Default)]
pub struct Definitions {}

impl Definitions {
    pub(crate) fn check(&self, _object: Field<'_>, _cx: &mut Context<'_>) -> bool {
        false
    }
}

pub(crate) fn check_definition(_definition: CustomResourceDefinition<'_>, _cx: &mut Context<'_>) {}
