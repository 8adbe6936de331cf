//! A file to import.

use std::io::{self, Read};

use podwright_document::{Document, Entry, Finding, Node, Origin, Sources, parse, parse_embedded};

use crate::rules::IMPORT_FORMAT;

/// The documents of one file.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    documents: Vec<Document>,
}

impl Input {
    /// Reads and parses a file, which findings will call `name`.
    pub fn read(name: &str, reader: impl Read) -> io::Result<Self> {
        let parsed = Sources::new(name, reader).filter_map(|source| source.map(|it| parse(&it)).transpose());
        Ok(Self::of(name, parsed.collect::<Result<_, _>>()?))
    }

    /// The documents of a file that is already parsed.
    pub fn of(name: &str, documents: Vec<Document>) -> Self {
        documents.iter().for_each(hide_what_the_tree_lacks);
        Self { name: name.to_owned(), documents }
    }

    /// Parses text that is already in memory.
    pub fn new(name: &str, text: &str) -> Self {
        Self::read(name, text.as_bytes())
            .unwrap_or_else(|_| Self { name: name.to_owned(), documents: Vec::new() })
    }

    pub(crate) fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub(crate) fn into_documents(self) -> Vec<Document> {
        self.documents
    }

    /// The tree of the file's only document. An empty file and any further document are errors.
    pub(crate) fn into_root(self, findings: &mut Vec<Finding>) -> Option<Node> {
        let mut documents = self.documents.into_iter();
        let Some(first) = documents.next() else {
            findings.push(Finding::error(IMPORT_FORMAT, place(&self.name, "\n"), "the file is empty"));
            return None;
        };
        findings.extend(first.findings);
        for extra in documents {
            findings.extend(extra.findings);
            let Some(root) = extra.root else { continue };
            podwright_document::mark_secret(&root);
            let message = "the file must hold one document, and this is another";
            findings.push(Finding::error(IMPORT_FORMAT, root.origin, message));
        }
        first.root
    }
}

/// A value from outside any file. A finding about it names `option` as its file.
pub(crate) fn argument(option: &str, value: &str) -> Node {
    Node::from(value).at(&place(option, value))
}

fn place(name: &str, text: &str) -> Origin {
    let source = Sources::new(name, text.as_bytes()).flatten().next();
    source.map_or(Origin::GENERATED, |source| source.origin(0..source.text().len()))
}

/// The document inside a string of an input.
pub(crate) fn embedded(name: &str, host: &Node, findings: &mut Vec<Finding>) -> Option<Node> {
    let document = parse_embedded(name, host).inspect(hide_what_the_tree_lacks)?;
    findings.extend(document.findings);
    document.root
}

/// Importers find secrets in the tree, so they would miss those in unparsed text or under a repeated key.
fn hide_what_the_tree_lacks(document: &Document) {
    document.root.iter().for_each(hide_values_in_keys);
    for finding in &document.findings {
        let Some(source) = finding.origin.source() else { continue };
        if document.root.is_none() {
            source.origin(0..source.text().len()).mark_secret();
        }
        for key in finding.related.iter().map(|related| related.origin.span()) {
            let line = source.text().get(key.end..).and_then(|rest| rest.lines().next()).unwrap_or_default();
            source.origin(key.end + 1..key.end + line.len()).mark_secret();
        }
    }
}

/// `{password:hunter2}`, typed without a space, is a key with no value.
fn hide_values_in_keys(node: &Node) {
    let holds_value = |entry: &&Entry| entry.node.is_null() && entry.key.contains([':', '=', ' ']);
    node.entries().iter().filter(holds_value).for_each(|entry| entry.key_origin.mark_secret());
    node.children().for_each(hide_values_in_keys);
}
