//! One version of a custom kind, and the verdict on its objects.

use std::borrow::Cow;

use podwright_document::view::{Field, Int, View};
use podwright_document::{Node, Printable};

use super::instance::Instance;
use super::limits::Budget;
use super::schema::{self, Dialect, JsonType, Others, Schemas};
use super::unknown_fields;
use super::validate::Validator;
use crate::api::apiextensions_v1::CustomResourceDefinitionVersion;
use crate::api::meta_v1::ObjectMeta;
use crate::context::Context;
use crate::decode::decode;
use crate::kinds::metadata;
use crate::schema::Type;
use crate::warnings;

pub(super) struct Resource {
    schemas: Schemas,
    dialect: Dialect,
    is_namespaced: bool,
    /// With the status subresource, the server drops `status` from a new object once it is decoded.
    drops_status: bool,
    /// The paths of the scale subresource, and the types that it needs there.
    scale: Vec<(String, Type)>,
    /// What the server says about a deprecated version. It may be empty.
    deprecation: Option<String>,
}

impl Resource {
    pub(super) fn from_definition(
        version: CustomResourceDefinitionVersion<'_>,
        schema: &Node,
        is_namespaced: bool,
    ) -> Self {
        let scale = version.subresources().scale();
        let paths = [
            (scale.spec_replicas_path(), Type::Int32),
            (scale.status_replicas_path(), Type::Int32),
            (scale.label_selector_path(), Type::String),
        ];
        Self {
            is_namespaced,
            scale: paths
                .iter()
                .filter_map(|(path, of)| Some((path.as_str().strip_prefix('.')?.into(), *of)))
                .collect(),
            deprecation: version
                .deprecated()
                .is_true()
                .then(|| version.deprecation_warning().as_str().into()),
            ..Self::new(schema, Dialect::Structural, version.subresources().status().is_set())
        }
    }

    /// A catalogue does not say whether a kind has the status subresource, but nearly all do.
    pub(super) fn from_catalogue(schema: &Node) -> Self {
        let mut resource = Self::new(schema, Dialect::JsonSchema, true);
        let lists = |key| schema.get("properties").is_some_and(|properties| properties.get(key).is_some());
        let root = &mut resource.schemas.root;
        // Catalogues leave the root open, unlike the server. One that lists the header lists everything.
        let is_complete =
            schema::HEADER.into_iter().all(lists) && root.logic.is_none() && !root.keeps_unknown_fields;
        if is_complete && lists("spec") && matches!(root.others, Others::Unspecified) {
            root.others = Others::Forbidden;
        }
        resource
    }

    fn new(schema: &Node, dialect: Dialect, drops_status: bool) -> Self {
        let mut schemas = schema::read(schema, dialect);
        if drops_status && (dialect == Dialect::JsonSchema || schemas.root.property("status").is_some()) {
            let status = schemas.root.declare("status", JsonType::Object);
            (status.default, status.nullable) = (None, false);
        }
        if dialect == Dialect::JsonSchema {
            schemas.root.required.retain(|key| key != "status");
        }
        Self { schemas, dialect, is_namespaced: true, drops_status, scale: Vec::new(), deprecation: None }
    }

    pub(super) fn check(&self, object: Field<'_>, cx: &mut Context<'_>) {
        let Some(written) = object.peek() else { return };
        decode(object.child("metadata"), &ObjectMeta::SCHEMA, cx);
        metadata::check_custom(object.get("metadata"), self.is_namespaced, cx);
        warnings::check_custom(object.get("metadata"), cx);
        if self.dialect == Dialect::Structural {
            unknown_fields::check_object(object, &self.schemas.root, cx);
        }
        let prepared = self.prepare(written);
        Validator::new(&self.schemas, &mut Budget::new(), cx)
            .check(object, Instance { node: &prepared, schema: &self.schemas.root });
        self.check_scale(object, cx);

        if let Some(advice) = &self.deprecation {
            let (api_version, kind) = (object.child("apiVersion"), object.child("kind"));
            let draft = cx.warning(
                warnings::rules::DEPRECATED,
                api_version,
                format!("{kind} in {api_version} is deprecated"),
            );
            if !advice.is_empty() {
                draft.help(Printable(advice).to_string());
            }
        }
    }

    /// The object as the server validates it, with its keys in their written order.
    fn prepare<'a>(&self, written: &'a Node) -> Cow<'a, Node> {
        let mut object = Cow::Borrowed(written);
        if self.drops_status
            && written.get("status").is_some()
            && let Some(status) = object.to_mut().get_mut("status")
        {
            *status = Node::default();
        }
        let metadata: ObjectMeta = Field::root(written).get("metadata");
        if metadata.name().is_empty()
            && !metadata.generate_name().is_empty()
            && let Some(fields) = object.to_mut().get_mut("metadata").and_then(Node::as_map_mut)
        {
            fields.insert("name", metadata::final_name(metadata).1);
        }
        object
    }

    fn check_scale(&self, object: Field<'_>, cx: &mut Context<'_>) {
        for (path, of) in
            self.scale.iter().filter(|(path, _)| !(self.drops_status && path.starts_with("status.")))
        {
            let field = path.split('.').fold(object, Field::child);
            decode(field, of, cx);
            cx.at_least(Int::new(field), 0);
        }
    }
}
