//! The YAML reader alone. Respelling, which a tab in a comment brings on, must change no map.

#![no_main]

use podwright_document::{Node, parse_str};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let maps = |comment: char| -> Vec<Node> {
        let documents = parse_str("input", &format!("#{comment}\n{text}"));
        documents
            .into_iter()
            .filter_map(|document| document.root)
            .filter(|root| root.as_map().is_some())
            .collect()
    };
    assert_eq!(maps(' '), maps('\t'));
});
