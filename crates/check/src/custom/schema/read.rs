//! Reading a schema from a definition or a catalogue. A malformed keyword counts as absent.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use podwright_document::view::{Text, View};
use podwright_document::{Entry, Node, Quoted, Value};

use super::{
    Bound, Expression, JsonType, ListType, Logic, Others, Property, Schema, Schemas, Span, Validation, order,
};
use crate::api::apiextensions_v1::ValidationRule;
use crate::custom::formats::Format;
use crate::custom::pattern::Pattern;

/// Keywords of JSON Schema that limit a value, but that no definition can have.
const UNSUPPORTED: [&str; 11] = [
    "$dynamicRef",
    "$recursiveRef",
    "additionalItems",
    "contains",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "prefixItems",
    "propertyNames",
    "unevaluatedItems",
    "unevaluatedProperties",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::custom) enum Dialect {
    /// A definition's `openAPIV3Schema`: a field that it does not list is unknown.
    Structural,
    /// The same, as its own defaults are checked against it: with none filled in.
    ForDefaults,
    /// A file of a catalogue: such a field is allowed, unless `additionalProperties` is false.
    JsonSchema,
}

struct Reader<'a> {
    root: &'a Node,
    dialect: Dialect,
    /// Large definitions repeat a few patterns many times.
    patterns: HashMap<&'a str, Arc<Pattern>>,
    reference_indices: HashMap<&'a str, Option<usize>>,
    referenced: Vec<&'a Node>,
}

/// Reads the schema of a whole resource.
pub(in crate::custom) fn read(root: &Node, dialect: Dialect) -> Schemas {
    let (patterns, reference_indices, referenced) = Default::default();
    let mut reader = Reader { root, dialect, patterns, reference_indices, referenced };
    let mut schemas = Schemas { root: reader.schema(root), referenced: Vec::new() };
    schemas.root.make_resource();
    while let Some(node) = reader.referenced.get(schemas.referenced.len()) {
        schemas.referenced.push(reader.schema(node));
    }
    schemas
}

impl<'a> Reader<'a> {
    fn schema(&mut self, node: &'a Node) -> Schema {
        let mut schema = Schema::default();
        if node.as_bool() == Some(false) {
            logic(&mut schema, node).not = Some(Schema::default());
        }
        for entry in node.entries().iter().filter(|entry| !entry.node.is_null()) {
            self.keyword(entry, node, &mut schema);
        }
        let is_set = |key| node.get(key).and_then(Node::as_bool) == Some(true);
        if is_set("x-kubernetes-int-or-string") {
            schema.types = vec![JsonType::Integer, JsonType::String];
        }
        if is_set("x-kubernetes-embedded-resource") {
            schema.make_resource();
        }
        schema.nullable = is_set("nullable") || schema.types.contains(&JsonType::Null);
        schema.keeps_unknown_fields = is_set("x-kubernetes-preserve-unknown-fields");
        // Catalogues close every map that lists fields, even one that the server keeps open.
        if self.dialect == Dialect::JsonSchema && schema.keeps_unknown_fields {
            schema.open();
        }
        schema
    }

    fn keyword(&mut self, entry: &'a Entry, parent: &'a Node, schema: &mut Schema) {
        let value = &entry.node;
        let texts = |list: &Node| list.items().iter().filter_map(Node::as_str).map(String::from).collect();
        let is_of = |name| parent.get("type").and_then(Node::as_str) == Some(name);
        let bound = |exclusive| {
            let is_exclusive = parent.get(exclusive).and_then(Node::as_bool) == Some(true);
            value.as_float().map(|value| Bound { value, is_exclusive })
        };
        match (&*entry.key, &value.value) {
            ("description", _) => {}
            ("type", _) => {
                let names = value.items().iter().chain([value]).filter_map(Node::as_str);
                schema.types = names.filter_map(JsonType::named).collect();
            }
            ("default", _) => {
                schema.has_default = true;
                schema.default = (self.dialect != Dialect::ForDefaults).then(|| value.clone());
            }
            ("enum", Value::List(choices)) => schema.choices.clone_from(choices),
            ("const", _) => schema.choices = vec![value.clone()],
            ("format", Value::Text(name)) if name == "int32" && is_of("integer") => {
                schema.largest_magnitude = Some(i32::MAX.into())
            }
            ("format", Value::Text(name)) if name == "float" && is_of("number") => {
                schema.largest_magnitude = Some(f32::MAX.into())
            }
            ("format", Value::Text(name)) => schema.format = Format::named(name),
            ("pattern", Value::Text(source)) => schema.pattern = Some(self.pattern(source)),
            ("minLength", _) => schema.length.least = value.as_int(),
            ("maxLength", _) => schema.length.most = value.as_int(),
            ("minimum", _) => schema.minimum = schema.minimum.or(bound("exclusiveMinimum")),
            ("maximum", _) => schema.maximum = schema.maximum.or(bound("exclusiveMaximum")),
            ("exclusiveMinimum", Value::Int(_) | Value::Float(_)) => schema.minimum = exclusive(value),
            ("exclusiveMaximum", Value::Int(_) | Value::Float(_)) => schema.maximum = exclusive(value),
            ("multipleOf", _) => schema.multiple_of = value.as_float(),

            ("items", Value::Map(_) | Value::Bool(_)) => schema.items = Some(Box::new(self.schema(value))),
            ("minItems", _) => schema.item_count.least = value.as_int(),
            ("maxItems", _) => schema.item_count.most = value.as_int(),
            ("uniqueItems", Value::Bool(true)) => schema.list_type = ListType::Set,
            ("x-kubernetes-list-type", Value::Text(name)) if name == "set" => {
                schema.list_type = ListType::Set
            }
            ("x-kubernetes-list-type", Value::Text(name)) if name == "map" => {
                let keys = parent.get("x-kubernetes-list-map-keys").map(texts);
                schema.list_type = keys.map_or(ListType::Atomic, ListType::Map);
            }

            ("properties", _) => {
                let property = |entry: &'a Entry| Property {
                    name: entry.key.to_string(),
                    schema: self.schema(&entry.node),
                };
                schema.properties = value.entries().iter().map(property).collect();
                schema.properties.sort_by(|left, right| order(&left.name).cmp(&order(&right.name)));
                let is_compound = |property: &&Property| {
                    property.schema.default.as_ref().is_some_and(|node| !node.is_scalar())
                };
                schema.compound_defaults =
                    schema.properties.iter().filter(is_compound).map(|it| it.name.clone()).collect();
            }
            ("additionalProperties", Value::Bool(true)) => schema.others = Others::Allowed,
            ("additionalProperties", Value::Bool(false)) => schema.others = Others::Forbidden,
            ("additionalProperties", _) => schema.others = Others::Each(Box::new(self.schema(value))),
            ("required", _) => schema.required = texts(value),
            ("minProperties", _) => schema.property_count.least = value.as_int(),
            ("maxProperties", _) => schema.property_count.most = value.as_int(),
            ("x-kubernetes-validations", _) => schema.rules = value.items().iter().map(validation).collect(),
            _ => self.logic_keyword(entry, parent, schema),
        }
    }

    fn logic_keyword(&mut self, entry: &'a Entry, parent: &'a Node, schema: &mut Schema) {
        let value = &entry.node;
        let mut each = || value.items().iter().map(|item| self.schema(item)).collect();
        match &*entry.key {
            "allOf" => logic(schema, parent).all_of = each(),
            "anyOf" => logic(schema, parent).any_of = each(),
            "oneOf" => logic(schema, parent).one_of = each(),
            "not" => logic(schema, parent).not = Some(self.schema(value)),
            "if" => {
                let part = |key| parent.get(key).map(|part| self.schema(part)).unwrap_or_default();
                logic(schema, parent).condition = Some(["if", "then", "else"].map(part));
            }
            "patternProperties" => {
                let pair = |entry: &'a Entry| (self.pattern(&entry.key), self.schema(&entry.node));
                logic(schema, parent).pattern_properties = value.entries().iter().map(pair).collect();
            }
            "$ref" => {
                let (target, logic) = (value.as_str().unwrap_or_default(), logic(schema, parent));
                logic.reference = self.reference(target);
                if logic.reference.is_none() {
                    logic
                        .unsupported
                        .push(format!("a `$ref` to {}, which is not in its file", Quoted(target)));
                }
            }
            "items" => logic(schema, parent).unsupported.push("a list of schemas for `items`".into()),
            key if UNSUPPORTED.contains(&key) => logic(schema, parent).unsupported.push(format!("`{key}`")),
            _ => {}
        }
    }

    fn pattern(&mut self, source: &'a str) -> Arc<Pattern> {
        Arc::clone(self.patterns.entry(source).or_insert_with(|| Arc::new(Pattern::new(source))))
    }

    fn reference(&mut self, target: &'a str) -> Option<usize> {
        *self.reference_indices.entry(target).or_insert_with(|| {
            let mut steps = target.split('/');
            steps.next().filter(|&file| file == "#")?;
            self.referenced.push(steps.try_fold(self.root, |node, step| {
                node.get(&step.replace("~1", "/").replace("~0", "~"))
                    .or_else(|| node.items().get(step.parse::<usize>().ok()?))
            })?);
            Some(self.referenced.len() - 1)
        })
    }
}

impl Schema {
    /// Declares the fields that rules can read of any resource.
    fn make_resource(&mut self) {
        self.is_resource = true;
        self.declare("apiVersion", JsonType::String);
        self.declare("kind", JsonType::String);
        let metadata = self.declare("metadata", JsonType::Object);
        metadata.open();
        metadata.declare("name", JsonType::String);
        metadata.declare("generateName", JsonType::String);
    }

    /// The property `name`, which is added with this type if the schema lacks it.
    pub(in crate::custom) fn declare(&mut self, name: &str, json_type: JsonType) -> &mut Self {
        let index = self.properties.partition_point(|property| order(&property.name) < order(name));
        let property = match self.position(name) {
            Some(_) => self.properties.remove(index),
            None => {
                Property { name: name.into(), schema: Self { types: vec![json_type], ..Self::default() } }
            }
        };
        &mut self.properties.insert_mut(index, property).schema
    }

    fn open(&mut self) {
        if matches!(self.others, Others::Forbidden) {
            self.others = Others::Unspecified;
        }
    }
}

impl Span {
    pub(in crate::custom) fn is_bounded(self) -> bool {
        self.least.is_some() || self.most.is_some()
    }
}

fn logic<'s>(schema: &'s mut Schema, node: &Node) -> &'s mut Logic {
    schema.logic.get_or_insert_with(|| Box::new(Logic { origin: node.origin.clone(), ..Logic::default() }))
}

fn exclusive(limit: &Node) -> Option<Bound> {
    limit.as_float().map(|value| Bound { value, is_exclusive: true })
}

fn validation(node: &Node) -> Validation {
    let written = ValidationRule::of(node);
    let expression = |text: Text<'_>| Expression {
        source: text.as_str().into(),
        origin: text.origin().clone(),
        program: OnceLock::new(),
    };
    Validation {
        rule: expression(written.rule()),
        message: written.message().as_str().trim().into(),
        message_expression: written.message_expression().non_empty().map(expression),
        field_path: written.field_path().as_str().into(),
        has_optional_old_self: written.optional_old_self().is_true(),
    }
}
