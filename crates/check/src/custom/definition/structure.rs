//! What makes a schema structural: each field has a type, given once, outside `anyOf` and its like.

use podwright_document::view::{Field, Text, View};
use podwright_document::{Draft, Node, Quoted, Value};

use super::extensions;
use crate::api::apiextensions_v1::JSONSchemaProps;
use crate::context::Context;
use crate::custom::INVALID_SCHEMA;
use crate::custom::formats::Format;
use crate::custom::pattern::Pattern;
use crate::custom::schema::HEADER;
use crate::decode::decode_loosely;
use crate::warnings::rules::NO_EFFECT;

const TYPES: [&str; 6] = ["object", "array", "string", "integer", "number", "boolean"];
const UNSUPPORTED: [&str; 8] = [
    "$ref",
    "$schema",
    "additionalItems",
    "definitions",
    "dependencies",
    "id",
    "patternProperties",
    "uniqueItems",
];
/// What cannot be inside `allOf`, `anyOf`, `oneOf` or `not`, beyond the `x-kubernetes-` keywords.
const NOT_IN_LOGIC: [&str; 6] =
    ["additionalProperties", "default", "description", "nullable", "title", "type"];
/// What cannot be at the root with the status subresource, where `status` is validated alone.
const NOT_WITH_STATUS: [&str; 11] = [
    "allOf",
    "anyOf",
    "default",
    "enum",
    "maxProperties",
    "minProperties",
    "not",
    "oneOf",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-map-type",
];

/// Where a schema is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Root,
    Inner,
    /// In the `apiVersion`, `kind` or `metadata` of the object itself.
    RootHeader,
    EmbeddedHeader,
}

pub(super) struct Structure<'s, 'c> {
    pub(super) cx: &'s mut Context<'c>,
    pub(super) is_sound: bool,
    /// Large definitions repeat a few patterns many times.
    good_patterns: foldhash::HashSet<String>,
}

/// Checks a version's schema, and returns whether it is sound.
pub(super) fn check(root: JSONSchemaProps<'_>, has_status: bool, cx: &mut Context<'_>) -> bool {
    let mut structure = Structure { cx, is_sound: true, good_patterns: Default::default() };
    structure.forbid(root, &["additionalProperties", "nullable"], "at the root of a schema");
    if has_status {
        structure.forbid(root, &NOT_WITH_STATUS, "at the root of a schema with the status subresource");
    }
    structure.root_metadata(root.properties().get("metadata"));
    structure.complete(root, root);
    structure.schema(root, Position::Root);
    structure.is_sound
}

pub(super) fn items(schema: JSONSchemaProps<'_>) -> JSONSchemaProps<'_> {
    schema.field().get("items")
}

/// The schema in `additionalProperties`, unless that is a boolean.
pub(super) fn values(schema: JSONSchemaProps<'_>) -> Option<JSONSchemaProps<'_>> {
    Some(schema.field().get("additionalProperties")).filter(|values| is_map(*values))
}

fn is_map(schema: JSONSchemaProps<'_>) -> bool {
    schema.node().and_then(Node::as_map).is_some()
}

fn logic(schema: JSONSchemaProps<'_>) -> impl Iterator<Item = JSONSchemaProps<'_>> {
    [schema.all_of(), schema.any_of(), schema.one_of()]
        .into_iter()
        .flat_map(|list| list.iter())
        .chain(schema.not().present())
}

/// Whether the server can tell this keyword from an absent one.
fn is_given(keyword: Field<'_>) -> bool {
    let keeps_zero = keyword.key().starts_with("additional")
        || matches!(keyword.key(), "$ref" | "default" | "dependencies" | "not" | "items")
        || matches!(keyword.key(), "x-kubernetes-list-type" | "x-kubernetes-map-type");
    keyword.peek().is_some_and(|node| match &node.value {
        _ if keeps_zero => true,
        Value::Bool(flag) => *flag,
        Value::Text(text) => !text.is_empty(),
        Value::List(_) | Value::Map(_) => node.children().next().is_some(),
        _ => true,
    })
}

impl<'c> Structure<'_, 'c> {
    pub(super) fn flaw<'a>(&mut self, at: impl View<'a>, message: impl Into<String>) -> &mut Draft {
        self.is_sound = false;
        self.cx.error(INVALID_SCHEMA, at, message)
    }

    fn forbid(&mut self, schema: JSONSchemaProps<'_>, keywords: &[&str], place: &str) {
        for (_, keyword) in
            schema.field().entries().filter(|&(_, it)| keywords.contains(&it.key()) && is_given(it))
        {
            self.flaw(keyword, format!("{} cannot be used {place}", Quoted(keyword.key()))).on_key();
        }
    }

    pub(super) fn require_type(&mut self, schema: JSONSchemaProps<'_>, wanted: &str, reason: &str) {
        if schema.r#type() != wanted {
            self.flaw(schema.r#type(), format!("`type` must be `{wanted}` {reason}"));
        }
    }

    fn schema(&mut self, schema: JSONSchemaProps<'_>, position: Position) {
        self.keywords(schema);
        self.type_of(schema, position);
        extensions::check(schema, self);
        let is_embedded = schema.x_kubernetes_embedded_resource().is_true();
        match position {
            Position::RootHeader => {
                self.forbid(schema, &["default", "x-kubernetes-embedded-resource"], "in an object's header")
            }
            Position::EmbeddedHeader => {
                self.forbid(schema, &["x-kubernetes-embedded-resource"], "in an object's header")
            }
            Position::Root | Position::Inner => {}
        }
        if !schema.properties().is_empty()
            && schema.additional_properties().node().is_some_and(|it| it.as_bool() != Some(true))
        {
            self.forbid(schema, &["additionalProperties"], "with `properties`");
        }
        self.forms(schema);

        let inner = if position == Position::Root { Position::Inner } else { position };
        for (name, property) in schema.properties().iter() {
            if (position == Position::Root || is_embedded) && HEADER.contains(&name) {
                self.require_type(
                    property,
                    if name == "metadata" { "object" } else { "string" },
                    &format!("for `{name}`"),
                );
                self.schema(
                    property,
                    if position == Position::Root { Position::RootHeader } else { Position::EmbeddedHeader },
                );
            } else {
                self.schema(property, inner);
            }
        }
        for part in values(schema).into_iter().chain(Some(items(schema)).filter(|&items| is_map(items))) {
            self.schema(part, inner);
        }
    }

    /// What holds for every schema, inside logic too.
    fn keywords(&mut self, schema: JSONSchemaProps<'_>) {
        self.forbid(schema, &UNSUPPORTED, "in a definition");
        self.decode_part(schema.items());
        self.decode_part(schema.additional_properties());
        if schema.items().items().len() > 0 {
            self.flaw(schema.items(), "`items` must be one schema, not a list of them");
        }
        let pattern = schema.pattern();
        if !pattern.is_empty() && !self.good_patterns.contains(pattern.as_str()) {
            match Pattern::new(pattern.as_str()).syntax_error() {
                Some(flaw) => _ = self.flaw(pattern, format!("this pattern {flaw}")),
                None => _ = self.good_patterns.insert(pattern.as_str().into()),
            }
        }
        self.format(schema.format(), schema.r#type());
    }

    /// The server decodes these two keywords apart, and loosely: it drops an unknown field in them.
    fn decode_part(&mut self, part: Field<'_>) {
        match part.peek().map(|node| &node.value) {
            Some(Value::Bool(_)) => {}
            Some(value) if part.key() == "items" && !matches!(value, Value::Map(_)) => {}
            _ => decode_loosely(part, &JSONSchemaProps::SCHEMA, self.cx),
        }
    }

    fn format(&mut self, format: Text<'_>, of: Text<'_>) {
        let is_known = Format::named(format.as_str()).is_some_and(|format| format.is_checked(self.cx));
        if of == "string" && !format.is_empty() && !is_known {
            self.cx.warning(
                NO_EFFECT,
                format,
                format!("the server does not know the format {format}, and checks nothing"),
            );
        }
    }

    fn type_of(&mut self, schema: JSONSchemaProps<'_>, position: Position) {
        let (of, is_open) = (schema.r#type(), schema.x_kubernetes_preserve_unknown_fields().is_true());
        if of.is_empty() {
            if !is_open && !schema.x_kubernetes_int_or_string().is_true() {
                self.flaw(of, format!("the schema of {} needs a `type`", Quoted(schema.key())))
                    .help("for a value of any type, set `x-kubernetes-preserve-unknown-fields: true`");
            }
        } else if !self.cx.choice(of, &TYPES) {
            self.is_sound = false;
        } else if position == Position::Root {
            self.require_type(schema, "object", "at the root of a schema");
        } else if of == "array" && !is_map(items(schema)) && items(schema).field().items().len() == 0 {
            self.flaw(items(schema), "an array needs a schema for its `items`");
        }
    }

    /// Checks the schemas in `allOf`, `anyOf`, `oneOf` and `not`.
    fn forms(&mut self, schema: JSONSchemaProps<'_>) {
        let first = schema.all_of().first();
        for form in logic(schema).filter(|form| !(form.key() == "anyOf" && is_int_or_string(schema))) {
            self.form(form, first.is_some_and(|first| std::ptr::eq(first.origin(), form.origin())));
        }
    }

    fn form(&mut self, form: JSONSchemaProps<'_>, may_be_int_or_string: bool) {
        let place = "inside `allOf`, `anyOf`, `oneOf` or `not`";
        self.keywords(form);
        self.forbid(form, &NOT_IN_LOGIC, place);
        self.forbid(form, &extensions::KEYWORDS, place);
        extensions::never_false(form, self);
        if let Some(metadata) = form.properties().find("metadata") {
            self.flaw(metadata, format!("`metadata` cannot be described {place}"));
        }
        let is_exempt = |inner: &JSONSchemaProps<'_>| {
            may_be_int_or_string && inner.key() == "anyOf" && is_int_or_string(form)
        };
        let parts = form
            .properties()
            .iter()
            .map(|(_, property)| property)
            .chain(Some(items(form)).filter(|&it| is_map(it)));
        for inner in logic(form).filter(|inner| !is_exempt(inner)).chain(parts) {
            self.form(inner, false);
        }
    }

    /// Checks that what the logic in `form` names is described by `schema`. The server starts only at the root.
    fn complete(&mut self, form: JSONSchemaProps<'_>, schema: JSONSchemaProps<'_>) {
        for inner in logic(form) {
            self.described(inner, schema);
        }
    }

    fn described(&mut self, form: JSONSchemaProps<'_>, schema: JSONSchemaProps<'_>) {
        if !schema.field().exists() {
            self.flaw(
                form,
                format!(
                    "{} must also be described outside `allOf`, `anyOf`, `oneOf` and `not`",
                    Quoted(form.key())
                ),
            );
            return;
        }
        self.complete(form, schema);
        for (name, property) in form.properties().iter() {
            self.described(property, schema.properties().get(name));
        }
        if is_map(items(form)) {
            self.described(items(form), items(schema));
        }
    }

    fn root_metadata(&mut self, metadata: JSONSchemaProps<'_>) {
        let is_ignored = |key| matches!(key, "type" | "default" | "properties" | "example" | "externalDocs");
        let keywords =
            metadata.field().entries().map(|(_, it)| it).filter(|&it| is_given(it) && !is_ignored(it.key()));
        let properties =
            metadata.properties().iter().filter(|(name, _)| !matches!(*name, "name" | "generateName"));
        for extra in keywords.chain(properties.map(|(_, property)| property.field())) {
            self.flaw(extra, "the schema of `metadata` can describe only `name` and `generateName`").on_key();
        }
    }
}

/// The one `anyOf` in which `type` is allowed.
fn is_int_or_string(schema: JSONSchemaProps<'_>) -> bool {
    let is_only = |(form, of): (JSONSchemaProps<'_>, &str)| {
        form.r#type() == of && form.field().entries().all(|(_, it)| it.key() == "type" || !is_given(it))
    };
    schema.any_of().len() == 2 && schema.any_of().iter().zip(["integer", "string"]).all(is_only)
}
