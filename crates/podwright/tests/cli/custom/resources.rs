//! What a definition's versions and subresources mean for an object, and how findings read.

use serde_json::{Value, json};

use super::{GROUP, check, definition, findings, pool, pool_definition, with, yaml};
use crate::support::{command, path_from_env};

const NONE: [&str; 0] = [];
const ROOT: &str = "/spec/versions/0/schema/openAPIV3Schema";

fn with_rule(rule: Value) -> Value {
    let schema =
        yaml("{type: object, properties: {size: {type: integer}, key: {type: string, format: password}}}");
    pool_definition(with(schema, "/x-kubernetes-validations", json!([rule])))
}

#[test]
fn status_is_dropped_only_with_its_subresource() {
    let status = yaml("{type: object, properties: {ready: {type: integer}}}");
    let plain = definition("Pool", json!({ "status": status, "spec": { "type": "string" } }));
    let split = with(plain.clone(), "/spec/versions/0/subresources", json!({ "status": {} }));
    let object = |status| with(pool(json!("a")), "/status", status);

    assert_eq!(findings(&plain, &object(json!({ "ready": "all" }))), ["error wrong-type status.ready"]);
    assert_eq!(findings(&split, &object(json!({ "ready": "all" }))), NONE);
    assert_eq!(findings(&split, &object(json!({ "raedy": 1 }))), ["error unknown-field status.raedy"]);
}

#[test]
fn the_scale_subresource_bounds_replicas() {
    let scale = yaml("{scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}");
    let definition = with(with_rule(json!({ "rule": "true" })), "/spec/versions/0/subresources", scale);
    assert_eq!(findings(&definition, &pool(json!({ "size": 0 }))), NONE);
    for size in [-1_i64, 1 << 31] {
        assert_eq!(findings(&definition, &pool(json!({ "size": size }))), ["error out-of-range spec.size"]);
    }
}

#[test]
fn a_version_must_be_served_and_may_be_deprecated() {
    let (definition, object) = (pool_definition(json!({ "type": "string" })), pool(json!("a")));
    let changed =
        |key: &str, flag: bool| with(definition.clone(), &format!("/spec/versions/0/{key}"), json!(flag));
    assert_eq!(findings(&changed("served", false), &object), ["error api-version apiVersion"]);
    assert_eq!(findings(&changed("deprecated", true), &object), ["warning deprecated apiVersion"]);
    let newer = with(object, "/apiVersion", json!(format!("{GROUP}/v2")));
    assert_eq!(findings(&definition, &newer), ["error api-version apiVersion"]);
}

#[test]
fn a_cluster_wide_object_loses_its_namespace() {
    let definition = pool_definition(json!({ "type": "string" }));
    let object = with(pool(json!("a")), "/metadata/namespace", json!("Not_One"));
    assert_eq!(findings(&definition, &object), ["error invalid-name metadata.namespace"]);
    assert_eq!(findings(&with(definition, "/spec/scope", json!("Cluster")), &object), NONE);
}

#[test]
fn rules_see_a_generated_name() {
    let rules = json!([{ "rule": "size(self.metadata.name) == 9" }]);
    let definition = with(
        pool_definition(json!({ "type": "string" })),
        &format!("{ROOT}/x-kubernetes-validations"),
        rules,
    );
    let named = |prefix| with(pool(json!("a")), "/metadata", json!({ "generateName": prefix }));
    assert_eq!(findings(&definition, &named("web-")), NONE);
    assert_eq!(findings(&definition, &named("webs-")), ["error validation-rule"]);
}

#[test]
fn a_rule_gives_its_own_message_and_field() {
    let rule = json!({
        "rule": "self.size < 3", "fieldPath": ".size", "message": "too many",
        "messageExpression": "'%d is %d too many'.format([self.size, 4 / (self.size - 3)])",
    });
    for (size, message) in [(5, "5 is 2 too many"), (3, "too many")] {
        let report =
            check(&with_rule(rule.clone()), &pool(json!({ "size": size })), &["-o", "json"]).exits(1).json();
        let finding = &report["resources"][0]["findings"][0];
        assert_eq!((&finding["field"], &finding["message"]), (&json!("spec.size"), &json!(message)));
    }
}

#[test]
fn a_mistake_is_not_reported_again_by_the_rules_that_read_it() {
    let definition = with_rule(json!({ "rule": "self.size > 0" }));
    assert_eq!(findings(&definition, &pool(json!({ "size": "3" }))), ["error wrong-type spec.size"]);
    assert_eq!(findings(&definition, &pool(json!({ "szie": 3 }))), ["error unknown-field spec.szie"]);
}

#[test]
fn a_rule_that_cannot_be_evaluated_is_a_warning() {
    for rule in ["future(self.size)", "self.size >", "'%e'.format([1.5]) == ''"] {
        assert_eq!(
            findings(&with_rule(json!({ "rule": rule })), &pool(json!({}))),
            ["warning not-checked spec"]
        );
    }
}

#[test]
fn the_newest_list_functions_are_evaluated() {
    let rule = "[3, 1, 3].distinct().sort() == [1, 3] && [[1], [2]].flatten().reverse() == [2, 1] \
                && lists.range(4).slice(1, 3).sortBy(x, -x) == [2, self.size]";
    let definition = with_rule(json!({ "rule": rule }));
    assert_eq!(findings(&definition, &pool(json!({ "size": 1 }))), NONE);
    assert_eq!(findings(&definition, &pool(json!({ "size": 2 }))), ["error validation-rule spec"]);
}

#[test]
fn newer_releases_check_more_formats() {
    for (schema, value, before, first) in [
        ("{type: string, format: k8s-short-name}", json!("a.b"), "1.34", "1.35"),
        ("{type: integer, format: int32}", json!(1_i64 << 31), "1.35", "1.36"),
    ] {
        let (definition, object) = (pool_definition(yaml(schema)), pool(value));
        check(&definition, &object, &["-k", before]).exits(0);
        check(&definition, &object, &["-k", first]).exits(1);
    }
}

#[test]
fn passwords_and_embedded_secrets_are_never_shown() {
    let echo = with_rule(json!({ "rule": "false", "messageExpression": "self.key" }));
    let short = pool_definition(yaml("{type: string, format: password, pattern: '^.$'}"));
    let embedded = yaml(
        "{type: object, x-kubernetes-embedded-resource: true, \
          properties: {stringData: {type: object, additionalProperties: {type: string, pattern: '^.$'}}}}",
    );
    for (definition, spec) in [
        (echo, json!({ "key": "planted-marker" })),
        (short, json!("planted-marker")),
        (
            pool_definition(embedded),
            yaml("{apiVersion: v1, kind: Secret, stringData: {key: planted-marker}}"),
        ),
    ] {
        let outcome = check(&definition, &pool(spec), &[]).exits(1);
        assert!(!format!("{outcome:?}").contains("planted"), "{outcome:#?}");
    }
}

#[test]
#[ignore = "needs PODWRIGHT_SHARED and Python"]
fn the_recorded_verdicts_for_gateway_api_are_met() {
    let folder = path_from_env("PODWRIGHT_SHARED").join("conformance");
    let program = command().get_program().to_string_lossy().into_owned();
    let check = format!("'{program}' check -k 1.34 --crds custom/gateway-api-crds.yaml");
    let mut score = assert_cmd::Command::new(folder.join("score"));
    score.current_dir(&folder).args([
        "custom/public.jsonl.gz",
        "custom/mutants.jsonl.gz",
        "--command",
        &check,
    ]);
    score.assert().success();
}
