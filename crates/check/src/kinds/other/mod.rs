//! Rules by kind.

use podwright_document::view::Field;

use crate::context::Context;
use crate::schema::Kind;

pub(crate) fn check(_kind: &Kind, _object: Field<'_>, _cx: &mut Context<'_>) {}
