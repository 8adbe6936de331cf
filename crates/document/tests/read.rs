//! Reading text as kubectl does.

#![allow(clippy::indexing_slicing, clippy::unwrap_used)]

use std::io::{self, Read};

use podwright_document::view::Field;
use podwright_document::{
    Document, Finding, Findings, Node, Sources, has_errors, limits, parse, parse_embedded, parse_str, rules,
};
use serde_json::{Value, json};

fn documents(reader: impl Read) -> Vec<Document> {
    Sources::new("in.yaml", reader).filter_map(|source| parse(&source.unwrap())).collect()
}

fn values(bytes: impl AsRef<[u8]>) -> Vec<Value> {
    let value = |document: Document| {
        assert_eq!(document.findings, []);
        serde_json::to_value(document.root.unwrap()).unwrap()
    };
    documents(bytes.as_ref()).into_iter().map(value).collect()
}

fn only_finding(reader: impl Read) -> Finding {
    let mut findings: Vec<_> = documents(reader).into_iter().flat_map(|document| document.findings).collect();
    assert_eq!(findings.len(), 1, "{findings:?}");
    findings.remove(0)
}

#[test]
fn scalars_follow_yaml_1_1() {
    let text = "[on, N, ~, 0644, 0o17, 0x1f, 1_000, 1e3, .5, 12:30, 2024-01-01, 1.2.3, 'on', !!str 5]";
    let expected =
        json!([true, false, null, 420, 15, 31, 1000, 1000, 0.5, "12:30", "2024-01-01", "1.2.3", "on", "5"]);
    assert_eq!(values(text), [expected]);
}

#[test]
fn text_is_folded_and_unescaped() {
    for (text, expected) in [
        ("v: a  \n  b\n\n\n  c", "a b\n\nc"),
        ("v: ' it''s \n  \\n '", " it's \\n "),
        ("v: \"a\\ \n  b\\\n  c\\t\\x41\\u00e9\\U0001F600\\N\"", "a  bc\tAé😀\u{85}"),
        ("v: |\n\n  a\n   # b\n\n# c\n", "\na\n # b\n"),
        ("v: >-\n  a\n  b\n\n  c\n   d\n  e\n", "a b\nc\n d\ne"),
        ("v: >+\n  a\n\n", "a\n\n"),
        ("v: |\nw: 1", ""),
    ] {
        assert_eq!(values(text)[0]["v"], expected, "{text}");
    }
    assert_eq!(values("v:\n  - w: |1\n      a\n"), [json!({"v": [{"w": " a\n"}]})]);
}

#[test]
fn a_pair_in_a_list_keeps_all_of_its_value() {
    assert_eq!(values("[a: {b: 1, c: 2}, d: 3]"), [json!([{"a": {"b": 1, "c": 2}}, {"d": 3}])]);
}

#[test]
fn a_document_in_a_string_follows_yaml_alone() {
    let host =
        Node::from("%YAML 1.2\n--- #\t\n{url: http://a?b, c: \"\\/\\ud83d\\ude00\", d: &x.y 1, e: *x.y}");
    let root = parse_embedded("inner", &host).unwrap().root.unwrap();
    assert_eq!(serde_json::to_value(root).unwrap(), json!({"url": "http://a?b", "c": "/😀", "d": 1, "e": 1}));
}

#[test]
fn what_only_kubectl_reads_is_read() {
    for (text, expected) in [
        ("v:\n|-\n  a\nw: 1", json!("a")),
        ("v: &x\n>\n  a\n", json!("a\n")),
        ("v: |2\n  \ta\n", json!("\ta\n")),
        ("v: [\na, # one, [\n\"b\nc\"\n]\nw: 1", json!(["a", "b c"])),
        ("v: 'a\n\nb'\nw: {x\ny}", json!("a\nb")),
        ("v: \"a\u{85}b\"", json!("a b")),
        ("v: |\r\r\n  a\r\r\n  b\r\r\n", json!("a\nb\n")),
        ("v: |+\n  a\n ", json!("a\n\n")),
        ("v: 0b-1", json!(-1)),
        ("v: [cat, -]", json!(["cat", "-"])),
        ("v: {a: -, b: [-,-]}", json!({"a": "-", "b": ["-", "-"]})),
        ("v: [echo, usage:]", json!(["echo", "usage:"])),
        ("v: {a: 1:, b:}", json!({"a": "1:", "b:": null})),
        ("v: \"it\\'s \\\\'\"# note", json!("it's \\'")),
        ("v:\n  - {\n\t\"a\": 1,\n\t\"b\": [\n\t\t2]\n\n\t}", json!([{"a": 1, "b": [2]}])),
        ("v: a\n \t\nw: |\n  a\n  \tb\nx:\t1", json!("a")),
        ("v: {!!str <<: 1, 1e6: 2, 0.00001: 3}", json!({"<<": 1, "1e+06": 2, "1e-05": 3})),
    ] {
        assert_eq!(values(text)[0]["v"], expected, "{text}");
    }
    let repaired = parse_str("in.yaml", r#"v: "\'a\'""#).remove(0).root.unwrap();
    assert_eq!(repaired.get("v").unwrap().origin.spelling(), Some(r#""\'a\'""#));
}

#[test]
fn what_kubectl_cannot_read_is_refused() {
    for (text, place) in [
        ("v: [--listen, :8080]", "1:15"),
        ("v: {url: http://a/b?c=d}", "1:10"),
        ("v: \"a\\/b\"", "1:6"),
        ("v: \"\\ud83d\\ude00\"", "1:5"),
        ("v: &a.b 1\nw: *a.b", "1:4"),
        ("v: 1\n\t\nw: 2", "2:1"),
        ("v:\n  w: 1\n  \t# note\n", "3:3"),
        ("v: 'a'\n    \t\n", "2:5"),
        ("v:\n-\ta", "2:2"),
        ("v: |\n  \ta\n", "2:3"),
        ("v:\n\tw: 1", "2:1"),
        ("v: [a,, b]", "1:7"),
        ("v: [[a] [b]]", "1:9"),
        ("v: [a # note\n b]", "2:2"),
        ("v: {a\n : b}", "2:2"),
        ("v: [>]", "1:5"),
        ("%YAML 1.1\n---\nv: 1", "1:1"),
        ("v: !a!b 1", "1:4"),
        ("v: \"\u{1b}\"", "1:5"),
        ("v: \"a\\qb\"", "1:6"),
        ("v: \"a\nw: \"b\"", "1:4"),
        ("v: |\n    a\n# note\n    b", "4:5"),
        ("v: |\n  a\u{2028}b\nw: 1", "2:5"),
    ] {
        let finding = only_finding(text.as_bytes());
        assert_eq!(
            (finding.rule.name(), finding.origin.to_string()),
            ("syntax", format!("in.yaml:{place}")),
            "{text}"
        );
    }
}

#[test]
fn columns_count_characters_on_a_line_of_any_length() {
    let root = parse_str("in.yaml", &format!("# é\n[{}]", "é€,".repeat(2000))).remove(0).root.unwrap();
    let columns = root.items().iter().map(|item| item.origin.position().unwrap().column);
    assert!(columns.eq((2..).step_by(3).take(2000)));
}

#[test]
fn files_as_they_are_saved_read_alike() {
    let clean = "a: é\nb: |\n  x\n  y\n---\nc: 1\n";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 6] = [
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("---\n# empty\n---\n{clean}--- # end\n").into(),
        "{\"a\": \"é\",\t\"b\": \"x\\ny\\n\"}{\"c\": 1}".into(),
    ];
    for bytes in saved {
        assert_eq!(values(bytes), values(clean));
    }
}

#[test]
fn a_byte_order_mark_is_text_anywhere_but_at_the_start_of_a_document() {
    let read = values("a: 1\n---\n\u{feff}b: |2\n  x\n---\n# note\n\u{feff}c: 1\n");
    assert_eq!(read, [json!({"a": 1}), json!({"b": "x\n"}), json!({"\u{feff}c": 1})]);
}

#[test]
fn an_alias_means_the_latest_anchor_and_the_first_merged_map_wins() {
    let text = "a: &x {p: 1, q: 1}\nb: &y {p: 2, r: 2}\nc: {<<: [*x, *y], q: 3}\nd: &x 4\ne: *x\n";
    let value = &values(text)[0];
    assert_eq!((&value["c"], &value["e"]), (&json!({"p": 1, "q": 3, "r": 2}), &json!(4)));
}

#[test]
fn a_syntax_error_does_not_hide_other_documents() {
    let read = parse_str("in.yaml", "a: 1\n---\nb: [\n---\nc:\n  d: 2\n");
    assert_eq!(read.iter().map(|document| document.root.is_some()).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(read[1].findings[0].origin.position().unwrap().line, 3);
    let last = read[2].root.as_ref().unwrap().get("c").unwrap().get("d").unwrap();
    assert_eq!(last.origin.to_string(), "in.yaml:6:6");
}

#[test]
fn a_syntax_error_names_its_usual_cause() {
    for (text, cause) in [
        ("```yaml\na: 1\n```", "```"),
        ("a:\u{a0}1\nb: 2", "no-break space"),
        ("// note\n{\"a\": 1}", "comments"),
        ("a:\n\tb: 1", "tabs"),
    ] {
        assert!(only_finding(text.as_bytes()).help.unwrap().contains(cause), "{text}");
    }
}

#[test]
fn a_repeated_key_marks_both_places() {
    for text in ["a:\n  b: 1\n  b: 2\n", "{\"a\": {\n  \"b\": 1,\n  \"b\": 2}}"] {
        let finding = only_finding(text.as_bytes());
        assert_eq!(finding.field.to_string(), "a.b");
        assert_eq!(finding.origin.to_string(), "in.yaml:3:3");
        assert_eq!(finding.related[0].origin.to_string(), "in.yaml:2:3");
    }
}

#[test]
fn text_in_another_encoding_is_named() {
    let bare_utf16: Vec<u8> = "a: 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&b"a: caf\xe9"[..], &bare_utf16] {
        assert_eq!(only_finding(bytes).rule.name(), "encoding");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(100_000), close.repeat(100_000));
    for text in [bomb, nested("[", "]"), nested("{\"a\":", "}"), nested("- ", "")] {
        assert_eq!(only_finding(text.as_bytes()).rule.name(), "input-limit", "{}", text.get(..20).unwrap());
    }
    let endless = only_finding(io::repeat(b'a'));
    assert!(endless.message.contains(&format!("{} MiB", limits::DOCUMENT_BYTES >> 20)), "{endless:?}");
}

#[test]
fn nesting_of_any_depth_is_refused_on_a_small_stack() {
    for open in ["[", "- ", "? ", "[\"]\", ", "[ # ]\n", "[a: ", "[!<]> ", "- ? "] {
        for depth in [limits::DEPTH + 2, 240, 490, 2000, 50_000] {
            let text = open.repeat(depth) + "1" + &"]".repeat(if open.starts_with('[') { depth } else { 0 });
            let reader = std::thread::Builder::new().stack_size(2 << 20);
            let finding = reader.spawn(move || only_finding(text.as_bytes())).unwrap().join().unwrap();
            assert_eq!(finding.rule.name(), "input-limit", "{depth} of {open:?}");
        }
    }
}

#[test]
fn line_breaks_inside_a_value_do_not_hide_nesting() {
    for key in ["\"k\n\":", "[\n]:"] {
        let text: String =
            (0..200).map(|line| " ".repeat(202 * line) + &"- ".repeat(100) + key + "\n").collect();
        assert_eq!(only_finding(text.as_bytes()).rule.name(), "input-limit", "{key:?}");
    }
}

#[test]
fn punctuation_in_text_is_not_nesting() {
    let deep = "[- {".repeat(5000);
    let read = &values(format!("a: '{deep}'\nb: \"{deep}\"\nc: x\n  {deep}\nd: |-\n  {deep}\n# {deep}"))[0];
    assert_eq!(read, &json!({"a": deep, "b": deep, "c": format!("x {deep}"), "d": deep}));
}

#[test]
fn one_finding_stands_for_all_past_the_limit() {
    let text = format!("{{{}}}", "\"a\":1,".repeat(limits::FINDINGS + 9) + "\"b\":1");
    let repeated = parse_str("in.json", &text).remove(0).findings;
    assert_eq!(repeated.len(), limits::FINDINGS + 1);
    assert_eq!(repeated[limits::FINDINGS].rule.name(), "input-limit");

    let (root, mut findings) = (Node::default(), Findings::new());
    for index in 0..limits::FINDINGS + 9 {
        let report = if index == limits::FINDINGS + 1 { Findings::error } else { Findings::warning };
        report(&mut findings, rules::SYNTAX, Field::root(&root), index.to_string());
    }
    let findings = findings.finish(&root);
    assert!(findings.len() == limits::FINDINGS + 1 && has_errors(&findings));
}

#[test]
fn no_line_of_a_secret_shows_its_values() {
    for text in [
        "kind: Secret\nstringData: {a: hunter2, b: [hunter2]} # was hunter2\n",
        "kind: Secret\ndata:\n  a: |\n    hunter2\n  a: x\n",
        "kind: Secret\nstringData: {a: \"hunter2\n",
        "kind: List\nitems:\n- {kind: ConfigMap, data: {a: &x hunter2}}\n- {kind: Secret, stringData: {a: *x}}\n",
    ] {
        let source = Sources::new("in.yaml", text.as_bytes()).next().unwrap().unwrap();
        parse(&source).unwrap();
        let shown: String = (0..text.len()).map(|at| source.origin(at..at).line().unwrap().text).collect();
        assert!(shown.contains("***") && !shown.contains("hunter"), "{text}");
    }
}
