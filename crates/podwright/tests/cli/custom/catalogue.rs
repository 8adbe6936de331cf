//! JSON Schemas in folders.

use serde_json::{Value, json};

use super::{GROUP, pool, pool_definition, with, yaml};
use crate::support::{Folder, Outcome};

const NONE: [&str; 0] = [];

fn run(folder: &Folder, object: &Value, options: &[&str]) -> Outcome {
    folder.write("input.json", object.to_string());
    folder.run(["check", "--schemas", "schemas", "-o", "json", "input.json"].iter().chain(options))
}

fn catalogue(file: &str) -> Folder {
    Folder::with(&[(&format!("schemas/{GROUP}/pool_v1.json"), file)])
}

fn findings(spec_schema: &str, spec: &str) -> Vec<String> {
    let node = yaml("{type: object, properties: {size: {type: integer}, next: {$ref: '#/$defs/node'}}}");
    let schema = json!({ "properties": { "spec": yaml(spec_schema) }, "$defs": { "node": node } });
    run(&catalogue(&schema.to_string()), &pool(yaml(spec)), &[]).findings()
}

#[test]
fn each_layout_is_found() {
    for name in [&format!("{GROUP}/pool_v1.json"), "pool-custom-tests-v1.json", "pool_v1.json"] {
        let folder = Folder::with(&[(&format!("schemas/{name}"), r#"{"required": ["zone"]}"#)]);
        assert_eq!(run(&folder, &pool(json!(1)), &[]).findings(), ["error required zone"]);
    }
}

#[test]
fn a_definition_comes_before_a_catalogue() {
    let folder = catalogue(r#"{"required": ["zone"]}"#);
    folder.write("crds.json", pool_definition(json!({ "type": "integer" })).to_string());
    run(&folder, &pool(json!(1)), &["--crds", "crds.json"]).exits(0);
}

#[test]
fn a_kind_cannot_name_a_file_outside_the_catalogue() {
    let folder = catalogue("{}");
    folder.write("pool_v1.json", "{}");
    let report = run(&folder, &with(pool(json!(1)), "/kind", json!("../Pool")), &[]).json();
    assert_eq!(report["resources"][0]["status"], "skipped");
}

#[test]
fn a_broken_file_is_a_warning_and_a_skip() {
    for file in ["{\"type\": ", "", "[]"] {
        let outcome = run(&catalogue(file), &pool(json!(1)), &[]);
        assert_eq!(outcome.findings(), ["warning not-checked kind"]);
        assert_eq!(outcome.json()["resources"][0]["status"], "skipped");
    }
}

#[test]
fn keywords_of_json_schema_apply() {
    for (schema, valid, invalid, finding) in [
        ("{properties: {a: {}}, additionalProperties: false}", "{a: 1}", "{b: 1}", "unknown-field spec.b"),
        ("{properties: {a: {const: 1}}}", "{b: 1}", "{a: 2}", "unsupported-value spec.a"),
        ("{type: [string, 'null'], enum: [a]}", "null", "1", "wrong-type spec"),
        ("{exclusiveMinimum: 1, minimum: 0}", "2", "1", "out-of-range spec"),
        ("{uniqueItems: true}", "[1, 2]", "[1, 1]", "duplicate spec[1]"),
        (
            "{patternProperties: {'^x-': {}}, additionalProperties: false}",
            "{x-a: 1}",
            "{a: 1}",
            "unknown-field spec.a",
        ),
        ("{if: {required: [a]}, then: {required: [b]}}", "{c: 1}", "{a: 1}", "required spec.b"),
        (
            "{$ref: '#/$defs/node'}",
            "{next: {size: 1}}",
            "{next: {next: {size: a}}}",
            "wrong-type spec.next.next.size",
        ),
    ] {
        assert_eq!(findings(schema, valid), NONE, "{schema}");
        assert_eq!(findings(schema, invalid), [format!("error {finding}")], "{schema}");
    }
}

#[test]
fn what_a_catalogue_keeps_of_its_definition_applies_as_on_the_server() {
    let schema = "{type: object, required: [a], additionalProperties: false, \
                  x-kubernetes-preserve-unknown-fields: true, \
                  properties: {a: {type: integer, default: 1}, b: {type: integer}}, \
                  x-kubernetes-validations: [{rule: self.a < 2}]}";
    assert_eq!(findings(schema, "{b: null, other: 1}"), NONE);
    assert_eq!(findings(schema, "{a: 2}"), ["error validation-rule spec"]);
}

#[test]
fn a_root_that_lists_the_header_is_closed() {
    let folder = catalogue(r#"{"properties": {"apiVersion": {}, "kind": {}, "metadata": {}, "spec": {}}}"#);
    let object = with(with(pool(json!(1)), "/status", json!({})), "/extra", json!(1));
    assert_eq!(run(&folder, &object, &[]).findings(), ["error unknown-field extra"]);
}

#[test]
fn what_cannot_be_checked_is_a_warning_and_decides_nothing() {
    for schema in [
        "{$ref: other.json}",
        "{pattern: '(?!a)'}",
        "{not: {propertyNames: {}}}",
        "{oneOf: [{$ref: other.json}, {type: string}]}",
    ] {
        assert_eq!(findings(schema, "text"), ["warning not-checked spec"], "{schema}");
    }
}

#[test]
fn a_reference_to_itself_is_refused() {
    assert_eq!(findings("{$ref: '#/properties/spec'}", "1"), ["error input-limit spec"]);
}
