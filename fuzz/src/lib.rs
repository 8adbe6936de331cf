//! What must hold for any input, besides that nothing panics, hangs or runs out of memory.

use podwright_check::Checker;
use podwright_document::{Document, Finding, Node, Sources, has_errors, parse, parse_str, to_yaml};

/// The files of a command that reads several, with a form feed between them. Missing ones are empty.
pub fn files<const N: usize>(input: &str) -> [&str; N] {
    let mut files = input.splitn(N, '\x0c');
    std::array::from_fn(|_| files.next().unwrap_or_default())
}

/// The documents of a file.
pub fn read(bytes: &[u8]) -> Vec<Document> {
    Sources::new("input", bytes).flatten().filter_map(|source| parse(&source)).collect()
}

/// The trees of those documents of a file that can be parsed.
pub fn trees(text: &str) -> Vec<Node> {
    read(text.as_bytes()).into_iter().filter_map(|document| document.root).collect()
}

/// Each finding is one inert line, and its excerpts can be drawn.
pub fn assert_showable(findings: &[Finding]) {
    for finding in findings {
        assert!(!finding.message.is_empty() && !finding.message.contains(char::is_control), "{finding:?}");
        let related = finding.related.iter().map(|related| &related.origin);
        for line in related.chain([&finding.origin]).filter_map(|origin| origin.line()) {
            assert!(line.text.get(line.span).is_some(), "{finding:?}");
        }
    }
}

/// What is written reads back the same.
pub fn assert_writable(object: &Node) {
    let written = to_yaml(object);
    let documents = parse_str("output", &written);
    assert!(matches!(&*documents, [only] if only.root.as_ref() == Some(object)), "{written}");
    assert!(!has_errors(&documents[0].findings), "{written}");
}

/// A command gives objects or errors, never both.
pub fn assert_sound(objects: &[Node], findings: &[Finding]) {
    assert_showable(findings);
    assert!(objects.is_empty() || !has_errors(findings), "{findings:?}");
    objects.iter().for_each(assert_writable);
}

/// `check` accepts what a command made.
pub fn assert_valid(objects: &[Node]) {
    for object in objects {
        let findings = Checker::default().check(object).findings;
        assert!(!has_errors(&findings), "{findings:?}");
    }
}
