//! Restating findings about a generated object in terms of the files that it was made from.

use std::sync::Arc;

use foldhash::HashMap;

use crate::path::walk;
use crate::{FieldPath, Finding, Node, Origin, Source, Step, parse};

/// Sets each finding's `field` to the path, in the user's own document, of the text that it marks.
///
/// For a document inside a string, the path goes on through the string. A finding about a missing
/// field keeps that field as its last step. `object` is the tree that the findings are about.
pub fn trace_to_sources(findings: &mut [Finding], object: &Node) {
    let mut indexes = HashMap::default();
    for finding in findings {
        if let Some(mut path) = path_of(&finding.origin, &mut indexes) {
            if finding.field.find(object).is_none() && path.steps.last() != finding.field.steps.last() {
                path.steps.extend(finding.field.steps.last().cloned());
            }
            finding.field = path;
        }
    }
}

type Index = HashMap<std::ops::Range<usize>, FieldPath>;

fn path_of(origin: &Origin, indexes: &mut HashMap<*const Source, Index>) -> Option<FieldPath> {
    let source = origin.source()?;
    let mut steps: Vec<Step> = match source.host() {
        Some(host) => path_of(host, indexes)?.steps,
        None => Vec::new(),
    };
    let index = indexes.entry(Arc::as_ptr(source)).or_insert_with(|| {
        parse(source).and_then(|document| document.root).as_ref().map(index).unwrap_or_default()
    });
    steps.extend_from_slice(&index.get(&origin.span())?.steps);
    Some(FieldPath { steps })
}

/// The path of every key and value, by span. Where aliases share a span, the anchor has it.
pub(crate) fn index(root: &Node) -> Index {
    let mut index = Index::default();
    walk(root, &mut |visit| {
        for origin in [visit.heading, &visit.node.origin] {
            index.entry(origin.span()).or_insert_with(|| visit.path.clone());
        }
    });
    index
}
