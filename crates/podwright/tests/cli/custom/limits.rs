//! Rules and patterns that would take too long, and text that is not a rule at all.

use podwright::check::{Checker, Target};
use podwright::document::parse_str;
use rand::prelude::*;
use serde_json::{Value, json};

use super::{check, findings, pool, pool_definition};

fn with_rule(rule: &str) -> Value {
    let rules = json!([{ "rule": rule, "message": "no" }]);
    pool_definition(
        json!({ "type": "array", "items": { "type": "string" }, "x-kubernetes-validations": rules }),
    )
}

#[track_caller]
fn assert_stops(definition: &Value, spec: Value, limit: &str) {
    let outcome = check(definition, &pool(spec), &["-o", "short"]).exits(1);
    assert!(outcome.stdout.contains("[input-limit]") && outcome.stdout.contains(limit), "{outcome:#?}");
}

#[test]
fn a_costly_rule_is_stopped() {
    let items = || json!(vec!["a"; 1000]);
    assert_stops(&with_rule("self.all(a, self.all(b, a == b))"), items(), "limit of 1000000");
    assert_stops(
        &with_rule("self.all(a, self.all(b, self.all(c, true))) || true"),
        items(),
        "limit of 1000000",
    );
}

#[test]
fn a_rule_cannot_fill_memory() {
    let doubled = |body: &str| format!("size([self]{}[0]) > 0", format!(".map(x, {body})").repeat(40));
    for rule in [
        doubled("x + x"),
        "size(lists.range(9000000000)) > 0".into(),
        "self[0].replace('', self[0]) != ''".into(),
    ] {
        assert_stops(&with_rule(&rule), json!(["a".repeat(20_000)]), "limit of 25000000 steps");
    }
}

#[test]
fn findings_cannot_fill_memory() {
    let required: Vec<_> = (0..1000).map(|index| format!("field{index}")).collect();
    let definition =
        pool_definition(json!({ "type": "array", "items": { "type": "object", "required": required } }));
    assert_stops(&definition, json!(vec![json!({}); 1000]), "limit of 25000000 steps");
}

#[test]
fn a_costly_pattern_is_stopped() {
    let mut random = StdRng::seed_from_u64(1);
    let text: String = (0..20_000).map(|_| if random.random() { 'a' } else { 'b' }).collect();
    for pattern in ["a[ab]{900}c", r"\pL{1000}", &r"(?i)[\W]".repeat(1000)] {
        assert_stops(
            &pool_definition(json!({ "type": "string", "pattern": pattern })),
            json!(text),
            "limit of 2 MiB",
        );
    }
    let plain = pool_definition(json!({ "type": "string", "pattern": "^(a*b*)*$" }));
    check(&plain, &pool(json!(text)), &[]).exits(0);
}

#[test]
fn a_huge_rule_is_a_warning() {
    for rule in [
        format!("{}true{}", "(".repeat(20_000), ")".repeat(20_000)),
        format!("{}1{} == []", "[".repeat(20_000), "]".repeat(20_000)),
        format!("0{} == 0", "+1".repeat(40_000)),
        format!("self{} == 0", ".a".repeat(40_000)),
        format!("self{} == 0", "[0]".repeat(990)),
        format!("{}true", "true?true:".repeat(9_000)),
        format!("{}true", "true?true:".repeat(600)),
        format!("self{} == 0", ".a".repeat(1_990)),
        format!("{}1{} == 0", "size(".repeat(900), ")".repeat(900)),
        format!("size([1]{}) == 1", ".map(x, {x: x})".repeat(50)),
    ] {
        let start: String = rule.chars().take(20).collect();
        let found = findings(&with_rule(&rule), &pool(json!([])));
        assert_eq!(found, ["warning not-checked spec"], "{start}");
    }
}

/// Cuts and splices the rules in `expressions.txt`. Whatever comes out, the definition gets a verdict.
#[test]
fn no_rule_causes_a_panic() {
    let rules: Vec<Vec<char>> =
        include_str!("expressions.txt").lines().map(|line| line.chars().skip(8).collect()).collect();
    let sample = parse_str("sample", include_str!("sample.yaml"));
    let [schema, value] = [0, 1].map(|index| serde_json::to_value(&sample[index].root).unwrap());
    let schema = super::with(schema, "/default", value);
    let (mut random, checker) = (StdRng::seed_from_u64(7), Checker::new(Target::default()));

    let spliced = |_| {
        let (mut rule, other) =
            (rules.choose(&mut random).unwrap().clone(), rules.choose(&mut random).unwrap());
        let (at, from) = (random.random_range(0..=rule.len()), random.random_range(0..=other.len()));
        let removed = at..rule.len().min(at + random.random_range(0..4));
        rule.splice(removed, other[from..].iter().take(random.random_range(0..4)).copied());
        json!({ "rule": format!("({})", String::from_iter(rule)) })
    };
    let rules: Vec<_> = (0..4_000).map(spliced).collect();
    let definition = pool_definition(super::with(schema, "/x-kubernetes-validations", rules.into()));
    let verdict = checker.check(&parse_str("definition", &definition.to_string()).remove(0).root.unwrap());
    for rule in ["invalid-expression", "validation-rule"] {
        assert!(verdict.findings.iter().filter(|finding| finding.rule.name() == rule).count() > 20, "{rule}");
    }
}
