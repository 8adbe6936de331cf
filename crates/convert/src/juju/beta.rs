//! Telling v1beta1 content from v1, and converting it.

use podwright_check::api::apiextensions_v1::CustomResourceDefinitionSpec;
use podwright_document::view::{Field, Flag, Text, View};
use podwright_document::{Entry, Findings, Map, Node, map};

use crate::objects::{derived, edited, items_mut, rename, set_default, take, unless_empty};
use crate::rules::{IMPORT_CONFLICT, IMPORT_SURPRISE};

const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const KEEP_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";
/// What v1beta1 lets a definition say once for all its versions, and what a version calls it.
const SHARED_BY_VERSIONS: [(&str, &str); 3] = [
    ("validation", "schema"),
    ("subresources", "subresources"),
    ("additionalPrinterColumns", "additionalPrinterColumns"),
];
/// A webhook's fields with their defaults in v1beta1 and in v1.
const CHANGED_DEFAULTS: [(&str, &str, &str); 3] = [
    ("failurePolicy", "Ignore", "Fail"),
    ("matchPolicy", "Exact", "Equivalent"),
    ("timeoutSeconds", "30", "10"),
];

/// A field of an Ingress's spec that only v1beta1 has, and one that only v1 has.
fn ingress_signs(spec: Field<'_>) -> [Option<Field<'_>>; 2] {
    let paths = spec.child("rules").items().flat_map(|rule| rule.child("http").child("paths").items());
    let find = |own, keys: &[&'static str]| {
        let backends = paths.clone().map(|path| path.child("backend"));
        let mut in_paths = backends.flat_map(|backend| keys.iter().map(move |key| backend.child(key)));
        spec.child(own).present().or_else(|| in_paths.find(|field| field.is_set()))
    };
    [find("backend", &["serviceName", "servicePort"]), find("defaultBackend", &["service"])]
}

/// The same for a definition's spec.
fn definition_signs(spec: Field<'_>) -> [Option<Field<'_>>; 2] {
    let conversion = spec.child("conversion");
    let old = (SHARED_BY_VERSIONS.iter().map(|(key, _)| spec.child(key)))
        .chain(["webhookClientConfig", "conversionReviewVersions"].map(|key| conversion.child(key)))
        .chain([spec.child("version")])
        .chain(Some(spec.child("preserveUnknownFields")).filter(|&keeps| Flag::new(keeps).is_true()));
    let new = spec.child("versions").items().map(|version| version.child("selectableFields"));
    [old.into_iter().find(|it| it.is_set()), new.chain([conversion.child("webhook")]).find(|it| it.is_set())]
}

fn refuse_mixture(signs: [Option<Field<'_>>; 2], findings: &mut Findings) {
    if let [Some(old), Some(new)] = signs {
        let message = format!("`{}` is from v1, but `{}` is from v1beta1", new.key(), old.key());
        findings.error(IMPORT_CONFLICT, new, message).on_key().see(old, "from v1beta1");
    }
}

pub(super) fn validate_ingress(spec: Field<'_>, findings: &mut Findings) {
    refuse_mixture(ingress_signs(spec), findings);
}

pub(super) fn validate_definition(spec: Field<'_>, findings: &mut Findings) {
    refuse_mixture(definition_signs(spec), findings);
    let (only, versions) = (spec.get::<Text>("version"), CustomResourceDefinitionSpec::new(spec).versions());
    if !only.is_empty() && !versions.is_empty() && !versions.iter().any(|it| it.name() == only.as_str()) {
        findings
            .error(IMPORT_CONFLICT, only, format!("{only} is not among the `versions`"))
            .see(versions, "these");
    }
}

/// Spells out the default of a v1beta1 definition that would be taken for a v1 one, and lose it.
pub(super) fn keep_definition_beta(spec: &mut Node) {
    let versions = CustomResourceDefinitionSpec::of(spec).versions();
    let [sign, _] = definition_signs(Field::root(spec));
    if sign.is_none() && versions.iter().any(|version| version.schema().is_set()) {
        set_default(spec, "preserveUnknownFields", true);
    }
}

/// The spec of an Ingress, in v1.
pub(super) fn ingress(spec: Field<'_>) -> Node {
    let [sign, _] = ingress_signs(spec);
    edited(spec, |spec| {
        if sign.is_none() {
            return;
        }
        rename(spec, "backend", "defaultBackend");
        spec.get_mut("defaultBackend").into_iter().for_each(backend);
        let rules = items_mut(spec, "rules").filter_map(|rule| rule.get_mut("http"));
        for path in rules.flat_map(|http| items_mut(http, "paths")) {
            set_default(path, "pathType", "ImplementationSpecific");
            path.get_mut("backend").into_iter().for_each(backend);
        }
    })
}

fn backend(backend: &mut Node) {
    let [name, port] = ["serviceName", "servicePort"].map(|key| take(backend, key));
    let port = port.map(|port| map! { if port.as_str().is_some() { "name" } else { "number" } => port });
    set_default(backend, "service", unless_empty(map! { "name" => name, "port" => port }));
}

/// A webhook, in v1.
pub(super) fn webhook(webhook: Field<'_>, findings: &mut Findings) -> Node {
    for (key, old, new) in CHANGED_DEFAULTS.into_iter().filter(|(key, ..)| !webhook.child(key).is_set()) {
        let message = format!("`{key}` is not set, so it is now `{new}`; in v1beta1 it was `{old}`");
        findings.warning(IMPORT_SURPRISE, webhook.child(key), message).help("write the value that you want");
    }
    edited(webhook, |webhook| {
        set_default(webhook, "admissionReviewVersions", vec!["v1beta1"]);
        set_default(webhook, "sideEffects", "NoneOnDryRun");
    })
}

/// The spec of a CustomResourceDefinition, in v1.
pub(super) fn definition(written: Field<'_>) -> Node {
    let is_beta = matches!(definition_signs(written), [Some(_), _]);
    let keeps_unknown = !written.get::<Flag>("preserveUnknownFields").is_false();
    edited(written, |spec| {
        take(spec, "preserveUnknownFields");
        if let Some(name) = take(spec, "version") {
            let only = derived(
                map! { "name" => name, "served" => true, "storage" => true },
                written.child("version"),
            );
            set_default(spec, "versions", vec![only]);
        }
        let shared = SHARED_BY_VERSIONS.map(|(key, in_version)| (in_version, take(spec, key)));
        for version in items_mut(spec, "versions") {
            // kubectl wants both spelt out.
            ["served", "storage"].iter().for_each(|key| set_default(version, key, false));
            shared.iter().for_each(|(key, value)| set_default(version, key, value.clone()));
            items_mut(version, "additionalPrinterColumns").for_each(|it| rename(it, "JSONPath", "jsonPath"));
            set_default(version, "schema", Map::default());
            let Some(validation) = version.get_mut("schema") else { continue };
            let is_supplied = !Field::root(validation).child("openAPIV3Schema").is_set();
            set_default(validation, "openAPIV3Schema", Map::default());
            if let Some(schema) = validation.get_mut("openAPIV3Schema").filter(|_| is_beta || is_supplied) {
                set_default(schema, "type", "object");
                if keeps_unknown {
                    keep_unknown_fields(schema, true);
                }
            }
        }
        spec.get_mut("conversion").into_iter().for_each(conversion);
    })
}

fn conversion(conversion: &mut Node) {
    let versions = take(conversion, "conversionReviewVersions");
    let client = take(conversion, "webhookClientConfig");
    let versions = versions.or_else(|| client.as_ref().map(|_| vec!["v1beta1"].into()));
    let webhook = map! { "clientConfig" => client, "conversionReviewVersions" => versions };
    set_default(conversion, "webhook", unless_empty(webhook));
}

/// Rewrites what only v1beta1 allowed, where v1 has an exact equivalent.
fn make_structural(schema: &mut Node) {
    if Field::root(schema).get::<Text>("type") == "array" {
        set_default(schema, "items", Map::default());
    }
    let [integer, string] = ["integer", "string"].map(|name| map! { "type" => name });
    for key in ["anyOf", "oneOf"] {
        let choices = schema.get(key).map_or(&[][..], Node::items);
        let is_either = choices.len() == 2 && choices.contains(&integer) && choices.contains(&string);
        if is_either && schema.get("type").is_none() {
            take(schema, key);
            set_default(schema, INT_OR_STRING, true);
        }
    }
}

/// v1 starts to prune again in each field that a schema names, so every level needs the mark. It also
/// makes a schema without a `type`, which v1beta1 allowed, valid in v1.
fn keep_unknown_fields(schema: &mut Node, is_root: bool) {
    make_structural(schema);
    let view = Field::root(schema);
    let may_be_object = matches!(view.get::<Text>("type").get(), None | Some("object"));
    if may_be_object && !view.get::<Flag>(INT_OR_STRING).is_true() {
        set_default(schema, KEEP_UNKNOWN, true);
    }
    for Entry { key, node, .. } in schema.as_map_mut().into_iter().flat_map(Map::entries_mut) {
        match &**key {
            "items" | "additionalProperties" => keep_unknown_fields(node, false),
            "properties" => {
                for property in node.as_map_mut().into_iter().flat_map(Map::entries_mut) {
                    // The server owns these three, and lets a schema say little about them.
                    match &*property.key {
                        "metadata" if is_root => set_default(&mut property.node, "type", "object"),
                        "apiVersion" | "kind" if is_root => set_default(&mut property.node, "type", "string"),
                        _ => keep_unknown_fields(&mut property.node, false),
                    }
                }
            }
            _ => {}
        }
    }
}
