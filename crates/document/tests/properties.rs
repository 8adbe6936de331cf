//! What holds for any tree or any text.

#![allow(clippy::indexing_slicing, clippy::unwrap_used)]

use podwright_document::{Entry, Map, Node, parse_str, to_yaml};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        "(on|N|~|null|0644|1e3|0x_1|1_0|\\.inf|<<|---|\\.\\.\\.|12:30|=)",
        "[-a1 :#\n\t'\"&*!|>%@`\\[\\]{},?\\\\]{0,8}",
        ".{0,6}",
    ]
}

fn tree() -> impl Strategy<Value = Node> {
    let scalar = prop_oneof![
        4 => text().prop_map(Node::from),
        1 => any::<i64>().prop_map(Node::from),
        1 => any::<Option<bool>>().prop_map(Node::from),
    ];
    scalar.prop_recursive(4, 24, 4, |inner| {
        let entry = |(key, node): (String, Node)| Entry::new(key, node);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Node::from),
            prop::collection::btree_map(text(), inner, 0..4)
                .prop_map(move |map| Node::from(map.into_iter().map(entry).collect::<Map>())),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back_the_same(value in tree()) {
        let root = Node::from(Map::from(vec![Entry::new("value", value)]));
        for written in [to_yaml(&root), serde_json::to_string(&root).unwrap()] {
            let read = parse_str("out", &written);
            prop_assert_eq!(read.len(), 1, "{}", written);
            prop_assert_eq!(read[0].root.as_ref(), Some(&root), "{}", written);
        }
    }

    /// A tab, even in a comment, has the text respelt before it is parsed.
    #[test]
    fn respelling_changes_no_meaning(text in "([-a1é :#\n'\"|>\\[\\]{},?\\\\]|\n  |: |- |&a |\\*a |!!str ){0,12}") {
        let read = |comment: &str| {
            parse_str("in", &format!("#{comment}\nv: {text}")).into_iter().map(|it| it.root).collect::<Vec<_>>()
        };
        prop_assert_eq!(read(" "), read("\t"));
    }

    #[test]
    fn any_text_gives_a_tree_or_a_finding_with_a_place(text in "([-a1é :#\n\r\t'\"&*!|>\\[\\]{},?]|---\n|<<: |&a |\\*a ){0,30}") {
        for document in parse_str("in", &text) {
            prop_assert!(document.root.is_some() || !document.findings.is_empty());
            for finding in document.findings {
                let line = finding.origin.line().unwrap();
                prop_assert!(line.position.line <= text.matches('\n').count() + 1);
                prop_assert!(line.text.get(line.span).is_some());
            }
        }
    }
}

#[test]
fn a_key_is_found_however_it_came_into_the_map() {
    let keys: Vec<String> = (0..200).map(|n| format!("{}key{n}", char::from(b'a' + n % 26))).collect();
    for key in &keys {
        let (mut inserted, mut pushed) = (Map::default(), Map::default());
        inserted.insert(key, 1);
        pushed.entries_mut().push(Entry::new(&**key, 1));
        for map in [inserted, pushed, Map::from(vec![Entry::new(&**key, 1)])] {
            assert!(keys.iter().all(|other| map.get(other).is_some() == (other == key)), "{key}");
        }
    }
}
