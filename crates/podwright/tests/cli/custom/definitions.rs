//! A definition's own fields.

use serde_json::{Value, json};

use super::{definition, pool_definition, with, yaml};
use crate::support::pipe;

/// A place in a valid definition, what is put there, and `valid` or the rule that this breaks.
const CHANGES: &[(&str, &str, &str)] = &[
    ("/metadata/name", "other.example.com", "invalid-name"),
    ("/spec/scope", "Global", "unsupported-value"),
    ("/spec/preserveUnknownFields", "true", "unsupported-value"),
    ("/spec/preserveUnknownFields", "false", "valid"),
    ("/spec/names/kind", "My_Kind", "invalid-name"),
    ("/spec/names/singular", "Pool", "invalid-name"),
    ("/spec/names/shortNames", "[p, 9p]", "invalid-name"),
    ("/spec/versions", "[]", "required"),
    ("/spec/versions/0/name", "1.0.0", "invalid-name"),
    ("/spec/versions/0/storage", "false", "required"),
    ("/spec/versions/0/schema", "{}", "required"),
    ("/spec/versions/0/deprecationWarning", "use v2", "conflict"),
    ("/spec/versions/0/additionalPrinterColumns", "[{name: Age, type: date, jsonPath: .a}]", "valid"),
    (
        "/spec/versions/0/additionalPrinterColumns",
        "[{name: Age, type: time, jsonPath: .a}]",
        "unsupported-value",
    ),
    ("/spec/versions/0/additionalPrinterColumns", "[{name: Age, type: date, jsonPath: a}]", "invalid-format"),
    ("/spec/versions/0/selectableFields", "[{jsonPath: .zone}]", "valid"),
    ("/spec/versions/0/selectableFields", "[{jsonPath: .kind}]", "undefined-reference"),
    (
        "/spec/versions/0/subresources",
        "{scale: {specReplicasPath: .a, statusReplicasPath: .status.a}}",
        "invalid-format",
    ),
    ("/spec/versions/0/schema/openAPIV3Schema/type", "string", "invalid-schema"),
    ("/spec/versions/0/schema/openAPIV3Schema/anyOf", "[{properties: {zone: {minLength: 1}}}]", "valid"),
    (
        "/spec/versions/0/schema/openAPIV3Schema/anyOf",
        "[{properties: {other: {minLength: 1}}}]",
        "invalid-schema",
    ),
    (
        "/spec/versions/0/schema/openAPIV3Schema/properties/kind",
        "{type: string, default: Pool}",
        "invalid-schema",
    ),
    (
        "/spec/versions/0/schema/openAPIV3Schema/properties/metadata",
        "{type: object, required: [name]}",
        "invalid-schema",
    ),
    ("/spec/conversion", "{strategy: Webhook}", "required"),
    ("/spec/conversion", "{strategy: None, webhook: {conversionReviewVersions: [v1]}}", "conflict"),
];

/// Each changed definition, its new value and its verdict.
pub(super) fn changes() -> impl Iterator<Item = (Value, &'static str, &'static str)> {
    CHANGES.iter().enumerate().map(|(index, &(pointer, value, expected))| {
        let valid = definition(&format!("Change{index}"), json!({ "zone": { "type": "string" } }));
        (with(valid, pointer, yaml(value)), value, expected)
    })
}

fn rules(definition: &Value, release: &str) -> Vec<String> {
    let findings = pipe(definition.to_string(), ["check", "-k", release, "-o", "json", "-"]).findings();
    findings.iter().map(|finding| finding.split(' ').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn each_change_gets_its_verdict() {
    for (definition, value, expected) in changes() {
        assert_eq!(rules(&definition, "1.34").first().map_or("valid", String::as_str), expected, "{value}");
    }
}

#[test]
fn kubernetes_own_groups_need_approval() {
    let definition = with(pool_definition(json!({ "type": "string" })), "/spec/group", json!("x.k8s.io"));
    let definition = with(definition, "/metadata/name", json!("pools.x.k8s.io"));
    for (approval, count) in [("soon", 1), ("unapproved, a test", 0), ("https://example.com/1", 0)] {
        let annotations = json!({ "api-approved.kubernetes.io": approval });
        assert_eq!(
            rules(&with(definition.clone(), "/metadata/annotations", annotations), "1.34").len(),
            count
        );
    }
}

#[test]
fn a_function_needs_the_release_that_has_it() {
    for (rule, before, first) in [
        ("[1].all(index, item, item > index)", "1.32", "1.33"),
        ("isSemver(self)", "1.33", "1.34"),
        ("[2, 1].sort() == [1, 2]", "1.34", "1.35"),
    ] {
        let definition =
            pool_definition(json!({ "type": "string", "x-kubernetes-validations": [{ "rule": rule }] }));
        assert_eq!(rules(&definition, before), ["invalid-expression"]);
        assert_eq!(rules(&definition, first), [""; 0]);
    }
}

#[test]
fn what_the_server_passes_over_is_a_warning() {
    let items = json!({ "type": "string", "format": "url", "maxLenght": 3 });
    assert_eq!(
        rules(&pool_definition(json!({ "type": "array", "items": items })), "1.34"),
        ["no-effect", "unknown-field"]
    );
}
