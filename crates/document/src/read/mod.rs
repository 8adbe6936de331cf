//! From bytes to trees.

mod json;
pub mod limits;
mod mapping;
pub mod rules;
mod scalar;
mod split;
mod yaml;

use std::sync::Arc;

pub use scalar::plain_scalar;
pub use split::Sources;

use crate::source::Content;
use crate::{Finding, Node, Position, Source, secrets, trace};

/// One document of a stream.
#[derive(Clone, Debug)]
pub struct Document {
    /// The tree, unless the text could not be parsed.
    pub root: Option<Node>,
    /// Why it could not, or what is wrong short of that, such as a repeated key.
    pub findings: Vec<Finding>,
}

/// A finding that ends the reading of a document.
type Fatal = Box<Finding>;

/// Parses one document and marks the values of its Secrets. An empty document gives `None`.
pub fn parse(source: &Arc<Source>) -> Option<Document> {
    let mut findings = Vec::new();
    let tree = match source.content {
        Content::Json => json::parse(source, &mut findings),
        Content::Yaml | Content::Damaged => yaml::parse(source, &mut findings),
        Content::TooLarge => Err(limits::too_large(source)),
    };
    match tree {
        Ok(root) if root.is_null() => None,
        Ok(root) => {
            secrets::mark_secrets(source, &root);
            if findings.len() > limits::FINDINGS {
                findings.truncate(limits::FINDINGS);
                findings.push(limits::too_many_findings(root.origin.clone()));
            }
            if !findings.is_empty() {
                let paths =
                    trace::index(&root, findings.iter().map(|finding| finding.origin.span()).collect());
                for finding in &mut findings {
                    finding.field = paths.get(&finding.origin.span()).cloned().unwrap_or_default();
                }
            }
            Some(Document { root: Some(root), findings })
        }
        Err(fatal) => {
            secrets::mark_unparsed(source);
            Some(Document { root: None, findings: vec![*fatal] })
        }
    }
}

/// Parses every document in `text`, leaving out empty ones. `name` stands for the file in findings.
pub fn parse_str(name: &str, text: &str) -> Vec<Document> {
    // Reading from memory cannot fail.
    Sources::new(name, text.as_bytes()).flatten().filter_map(|source| parse(&source)).collect()
}

/// Parses the one YAML or JSON document that is the text of `host`.
///
/// Its nodes have places both in the string, which findings call `name`, and in the file that holds it.
/// Mark `host` as secret first if all of it is. `None` if it is not text, or holds no document.
pub fn parse_embedded(name: &str, host: &Node) -> Option<Document> {
    parse_inside(name, host, Content::Yaml)
}

/// Like [`parse_embedded`], for text that must be JSON.
pub fn parse_embedded_json(name: &str, host: &Node) -> Option<Document> {
    parse_inside(name, host, Content::Json)
}

fn parse_inside(name: &str, host: &Node, content: Content) -> Option<Document> {
    let text = host.as_str()?;
    let source = Source::new(name.into(), text.to_owned(), Position::START, content);
    parse(&Arc::new(source.inside(host.origin.clone())))
}
