//! Strategic merge where it goes beyond kubectl, and node affinity.

#![cfg(test)]

use podwright_check::api::core_v1::PodSpec;
use podwright_check::api::policy_v1::PodDisruptionBudgetSpec;
use podwright_compose::merge::{self, NodeAffinityPolicy};
use podwright_document::{Finding, Node, map, parse_str};

fn tree(name: &str, text: &str) -> Node {
    parse_str(name, text).remove(0).root.unwrap()
}

/// The merged pod spec, and each finding as `severity rule field`.
fn merged(base: &str, overlay: &str) -> (Node, Vec<String>) {
    let mut spec = tree("base", base);
    let findings = merge::strategic(&mut spec, &tree("overlay", overlay), Some(&PodSpec::SCHEMA));
    let line = |finding: &Finding| format!("{} {} {}", finding.severity.name(), finding.rule, finding.field);
    (spec, findings.iter().map(line).collect())
}

#[track_caller]
fn assert_merges(base: &str, overlay: &str, expected: &str) {
    assert_eq!(merged(base, overlay), (tree("expected", expected), Vec::new()));
}

#[test]
fn values_keep_the_file_that_set_them() {
    let (spec, _) =
        merged("containers: [{name: a, image: x, tty: true}]", "containers: [{name: a, image: z}]");
    let container = &spec.get("containers").unwrap().items()[0];
    assert_eq!(container.get("image").unwrap().origin.to_string(), "overlay:1:31");
    assert_eq!(container.get("tty").unwrap().origin.to_string(), "base:1:39");
}

#[test]
fn a_new_variable_follows_those_that_it_expands() {
    assert_merges(
        "containers: [{name: a, env: [{name: A}, {name: B}, {name: C}]}]",
        "containers: [{name: a, env: [{name: P, value: $$(C)}, {name: Q, value: $(B)/$(A)}]}]",
        "containers: [{name: a, env: [{name: P, value: $$(C)}, {name: A}, {name: B},
            {name: Q, value: $(B)/$(A)}, {name: C}]}]",
    );
}

#[test]
fn one_port_under_two_protocols_stays_two_ports() {
    assert_merges(
        "containers: [{name: a, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]}]",
        "containers: [{name: a, ports: [{containerPort: 53, protocol: UDP, name: dns}]}]",
        "containers: [{name: a, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP, name: dns}]}]",
    );
}

#[test]
fn replace_works_on_one_item_and_on_a_new_map() {
    assert_merges(
        "volumes: [{name: a, emptyDir: {}}, {name: b}]",
        "{volumes: [{name: a, $patch: replace, secret: {}}], nodeSelector: {$patch: replace, disk: ssd}}",
        "{volumes: [{name: a, secret: {}}, {name: b}], nodeSelector: {disk: ssd}}",
    );
}

#[test]
fn retain_keys_switches_a_volumes_source() {
    assert_merges(
        "volumes: [{name: a, emptyDir: {}}]",
        "volumes: [{name: a, $retainKeys: [name, secret], secret: {secretName: s}}]",
        "volumes: [{name: a, secret: {secretName: s}}]",
    );
}

#[test]
fn the_schema_decides_what_is_replaced_whole() {
    let overlay = tree("overlay", "selector: {matchLabels: {b: b}}");
    let mut spec = tree("base", "selector: {matchLabels: {a: a}}");
    let mut untyped = spec.clone();
    merge::strategic(&mut spec, &overlay, Some(&PodDisruptionBudgetSpec::SCHEMA));
    merge::strategic(&mut untyped, &overlay, None);
    assert_eq!(spec, overlay);
    assert_eq!(untyped, tree("expected", "selector: {matchLabels: {a: a, b: b}}"));
}

#[test]
fn every_faulty_directive_is_reported() {
    let overlay = "
containers: [{image: x}, {name: gone, $patch: delete}]
nodeSelector: {$patch: remove}
tolerations: [{key: a, $patch: delete}]
os: {$retainKeys: [], name: linux}
dnsConfig: {$retainKeys: searches}
hostNetwrk: null
";
    let expected = [
        "error merge-key containers[0].name",
        "warning merge-directive containers[1]",
        "error merge-directive nodeSelector.$patch",
        "error merge-directive tolerations[0].$patch",
        "error merge-directive os.name",
        "error merge-directive dnsConfig.$retainKeys",
        "warning merge-directive hostNetwrk",
    ];
    assert_eq!(merged("containers: [{name: a}]", overlay).1, expected);
}

#[test]
fn long_lists_merge_in_linear_time() {
    const ITEMS: usize = 50_000;
    let volumes = |first: usize| {
        map! { "volumes" => (first..first + ITEMS).map(|n| map! { "name" => n.to_string() }).collect::<Node>() }
    };
    let mut spec = volumes(0);
    merge::strategic(&mut spec, &volumes(ITEMS / 2), Some(&PodSpec::SCHEMA));
    assert!(spec.get("volumes").unwrap().items().len() == ITEMS / 2 * 3);
}

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// Each term is a word, whose letters are the keys that it requires.
fn requiring(terms: &[&str]) -> Node {
    let exists = |key: char| map! { "key" => key.to_string(), "operator" => "Exists" };
    let term = |keys: &&str| map! { "matchExpressions" => keys.chars().map(exists).collect::<Node>() };
    map! { REQUIRED => map! { "nodeSelectorTerms" => terms.iter().map(term).collect::<Node>() } }
}

fn intersection(base: &Node, overlay: &Node) -> Result<Option<Node>, String> {
    merge::node_affinity(Some(base), Some(overlay), NodeAffinityPolicy::Intersect)
        .map_err(|error| error.message)
}

#[test]
fn intersection_pairs_every_term_that_can_match() {
    let product = intersection(&requiring(&["a", "", "b"]), &requiring(&["x", "y"]));
    assert_eq!(product, Ok(Some(requiring(&["ax", "ay", "bx", "by"]))));
    assert_eq!(intersection(&requiring(&[]), &requiring(&["x"])), Ok(Some(requiring(&["x"]))));
    assert_eq!(
        intersection(&requiring(&["a"; 32]), &requiring(&["x"; 32])),
        Ok(Some(requiring(&["ax"; 1024])))
    );

    let preferring = |weights: Vec<i32>| map! { PREFERRED => weights };
    assert_eq!(intersection(&preferring(vec![1]), &preferring(vec![2])), Ok(Some(preferring(vec![1, 2]))));
}

#[test]
fn intersection_refuses_what_it_cannot_write() {
    assert!(intersection(&requiring(&["a"]), &requiring(&[""])).unwrap_err().contains("matches no node"));
    assert!(intersection(&requiring(&["a"; 33]), &requiring(&["x"; 32])).unwrap_err().contains("1056 terms"));
    let long = "a".repeat(1000);
    assert!(intersection(&requiring(&[&long]), &requiring(&["x"; 1000])).unwrap_err().contains("3 MiB"));
}

#[test]
fn override_takes_each_part_that_the_overlay_has() {
    let mut base = requiring(&["a"]);
    base.as_map_mut().unwrap().insert(PREFERRED, vec![1]);
    let over =
        |overlay: Node| merge::node_affinity(Some(&base), Some(&overlay), NodeAffinityPolicy::Override);
    assert_eq!(over(map! { PREFERRED => Vec::<Node>::new() }), Ok(Some(requiring(&["a"]))));
    assert_eq!(over(requiring(&[])), Ok(Some(map! { PREFERRED => vec![1] })));
    assert_eq!(over(map! {}), Ok(Some(base.clone())));
}
