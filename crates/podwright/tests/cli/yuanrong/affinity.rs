//! An instance's affinity, and the template's.

use serde_json::{Value, json};

use super::{Import, PREFERRED, REQUIRED};

/// A node affinity whose terms require these keys to exist.
pub(super) fn requiring(terms: &[&[&str]]) -> Value {
    let term = |keys: &&[&str]| {
        let exists: Vec<_> = keys.iter().map(|key| json!({"key": key, "operator": "Exists"})).collect();
        json!({"matchExpressions": exists})
    };
    json!({REQUIRED: {"nodeSelectorTerms": terms.iter().map(term).collect::<Value>()}})
}

pub(super) fn near(key: &str, value: &str) -> Value {
    json!({"labelSelector": {"matchLabels": {key: value}}, "topologyKey": "kubernetes.io/hostname"})
}

fn aggregating(template: Value, instance: Value) -> Import {
    Import::instance()
        .template("spec/affinity/nodeAffinity", template)
        .option("DELEGATE_NODE_AFFINITY", instance)
        .option("DELEGATE_NODE_AFFINITY_POLICY", "aggregation")
}

#[test]
fn instance_affinity_makes_sorted_terms_and_leaves_other_sections_alone() {
    let own =
        json!({"podAffinity": {REQUIRED: [near("a", "b")]}, "podAntiAffinity": {REQUIRED: [near("c", "d")]}});
    let import = Import::instance().template("spec/affinity", own.clone());
    assert_eq!(import.make().spec()["affinity"], own);
    assert!(
        Import::instance()
            .option("DELEGATE_AFFINITY", json!({"podAffinity": {}}))
            .make()
            .spec()
            .get("affinity")
            .is_none()
    );

    let wishes = json!({"z:1": "RequiredAffinity", "db": 2, "cache:hot": "PreferredAffinity"});
    let made = import.with("scheduleOption/affinity/instanceAffinity/affinity", wishes).make();
    let wanted = json!({
        REQUIRED: [near("db", ""), near("z", "1")],
        PREFERRED: [{"weight": 100, "podAffinityTerm": near("cache", "hot")}],
    });
    assert_eq!(
        made.spec()["affinity"],
        json!({"podAffinity": wanted, "podAntiAffinity": own["podAntiAffinity"]})
    );
}

#[test]
fn each_source_replaces_whole_sections_of_the_last() {
    let delegated =
        json!({"podAffinity": {REQUIRED: [near("x", "y")]}, "nodeAffinity": requiring(&[&["lost"]])});
    let made = Import::instance()
        .with("scheduleOption/affinity/instanceAffinity/affinity", json!({"a": 0, "b": 3}))
        .option("DELEGATE_AFFINITY", delegated.clone())
        .option("DELEGATE_NODE_AFFINITY", requiring(&[&["ssd"]]))
        .make();
    let expected = json!({
        "podAffinity": delegated["podAffinity"],
        "podAntiAffinity": {REQUIRED: [near("b", "")]},
        "nodeAffinity": requiring(&[&["ssd"]]),
    });
    assert_eq!(made.spec()["affinity"], expected);
}

#[test]
fn preferences_are_replaced_or_added_by_policy() {
    let preference = |weight: i32| json!({"weight": weight, "preference": {}});
    let mut template = requiring(&[&["zone"]]);
    template[PREFERRED] = json!([preference(1)]);
    let nodes = |instance: Value, policy: &str| {
        let import = aggregating(template.clone(), instance).option("DELEGATE_NODE_AFFINITY_POLICY", policy);
        import.make().spec()["affinity"]["nodeAffinity"].clone()
    };
    assert_eq!(nodes(json!({PREFERRED: []}), "coverage"), requiring(&[&["zone"]]));
    assert_eq!(nodes(requiring(&[&["ssd"]]), "")[PREFERRED], template[PREFERRED]);
    assert_eq!(
        nodes(json!({PREFERRED: [preference(2)]}), "aggregation")[PREFERRED],
        json!([preference(1), preference(2)])
    );
}

#[test]
fn aggregation_is_the_full_product_up_to_a_stated_limit() {
    let terms = |count: usize| requiring(&vec![&["key"][..]; count]);
    let made = aggregating(terms(12), terms(11)).make();
    assert_eq!(made.spec()["affinity"]["nodeAffinity"], requiring(&vec![&["key", "key"][..]; 132]));
    aggregating(terms(2000), terms(2000))
        .is_refused(&["4000000 terms; the limit is 1024", "DELEGATE_NODE_AFFINITY"]);
}

#[test]
fn an_empty_term_is_no_part_of_the_product() {
    let made = aggregating(requiring(&[&["a"]]), requiring(&[&[], &["b"]])).make();
    assert_eq!(made.spec()["affinity"]["nodeAffinity"], requiring(&[&["a", "b"]]));
    aggregating(requiring(&[&["a"]]), requiring(&[&[]])).is_refused(&["matches no node"]);
}
