//! The server's validation on create, kind by kind.

pub(crate) mod addresses;
pub(crate) mod metadata;
mod other;
pub(crate) mod selectors;

use podwright_document::view::{Field, View};

use crate::context::Context;
use crate::schema::Kind;

pub(crate) fn check(kind: &Kind, object: Field<'_>, cx: &mut Context<'_>) {
    other::check(kind, object, cx);
    if kind.name == "CustomResourceDefinition" {
        crate::custom::check_definition(View::new(object), cx);
    }
}
