//! Restating findings about a generated object in terms of the files that it was made from.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::path::walk;
use crate::{FieldPath, Finding, Lookup, Node, Origin, Source, Step, parse};

/// Sets each finding's `field` to the path, in the user's own document, of the text that it marks.
///
/// For a document inside a string, the path goes on through the string. A finding about a missing
/// field keeps that field as its last step. `object` is the tree that the findings are about.
pub fn trace_to_sources(findings: &mut [Finding], object: &Node) {
    let mut wanted = HashMap::<_, (_, HashSet<_>)>::default();
    for (source, span) in findings.iter().flat_map(|finding| places(&finding.origin)) {
        wanted.entry(Arc::as_ptr(source)).or_insert_with(|| (source, HashSet::default())).1.insert(span);
    }
    let index_again = |(key, (source, spans))| Some((key, index(&parse(source)?.root?, spans)));
    let indexes: HashMap<_, _> = wanted.into_iter().filter_map(index_again).collect();

    let mut lookup = Lookup::default();
    for finding in findings.iter_mut().filter(|finding| !finding.origin.is_generated()) {
        let parts =
            places(&finding.origin).map(|(source, span)| indexes.get(&Arc::as_ptr(source))?.get(&span));
        let Some(parts) = parts.collect::<Option<Vec<_>>>() else { continue };
        let mut steps: Vec<Step> = parts.into_iter().rev().flat_map(|path| path.steps.clone()).collect();
        if steps.last() != finding.field.steps.last() && lookup.find(object, &finding.field).is_none() {
            steps.extend(finding.field.steps.last().cloned());
        }
        finding.field = FieldPath { steps };
    }
}

/// The place itself, then each string that holds its document.
fn places(origin: &Origin) -> impl Iterator<Item = (&Arc<Source>, Range<usize>)> {
    let outward = std::iter::successors(Some(origin), |origin| origin.source()?.host());
    outward.filter_map(|origin| Some((origin.source()?, origin.span())))
}

/// The paths of the keys and values at these spans. Where aliases share a span, the anchor has it.
pub(crate) fn index(root: &Node, mut spans: HashSet<Range<usize>>) -> HashMap<Range<usize>, FieldPath> {
    let mut index = HashMap::default();
    walk(root, &mut |visit| {
        let found = [visit.heading, &visit.node.origin].into_iter().filter_map(|at| spans.take(&at.span()));
        index.extend(found.map(|span| (span, visit.path.clone())));
    });
    index
}
