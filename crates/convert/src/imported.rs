//! What an importer gives back.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use podwright_check::Checker;
use podwright_document::{
    Finding, Findings, Lookup, Node, Origin, Severity, Source, Step, has_errors, trace_to_sources,
};

use crate::objects::is_blank;

/// Kubernetes objects, or why there are none.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    /// The objects, in the order in which to create them. Empty if any finding is an error.
    pub objects: Vec<Node>,
    /// Errors and warnings in reading order, each at its place in the input.
    pub findings: Vec<Finding>,
}

impl Imported {
    /// Checks `objects`, and adds what is wrong with them to the `findings` about the input.
    ///
    /// An importer makes objects even from faulty input, so that users see every problem at once. What
    /// only follows from an error in the input is left out, as is a fault that several objects share.
    pub(crate) fn checked(objects: Vec<Node>, mut findings: Vec<Finding>, checker: &Checker) -> Self {
        let mut seen = HashSet::default();
        let mut lookup = Lookup::default();
        let mut in_objects = Vec::new();
        let mut lacks_field = Vec::new();
        for object in &objects {
            for finding in checker.check(object).findings {
                let value = lookup.find(object, &finding.field).filter(|node| !is_blank(node));
                // One written value may be in several fields, but a map can have several faults of one sort.
                let is_about_value = value.is_some_and(Node::is_scalar) && !finding.origin.is_generated();
                let detail = (!is_about_value).then(|| finding.message.clone());
                if seen.insert((place(&finding.origin), finding.rule, detail)) {
                    lacks_field.push(value.is_none());
                    in_objects.push(finding);
                }
            }
        }
        trace(&mut in_objects);

        let known = KnownErrors::new(&findings);
        let news: Vec<Finding> = (in_objects.into_iter().zip(lacks_field))
            .filter_map(|(finding, lacks_field)| (!known.explain(&finding, lacks_field)).then_some(finding))
            .collect();
        findings.extend(news);
        Self::new(objects, findings)
    }

    /// Objects that need no check, or none at all.
    pub(crate) fn new(objects: Vec<Node>, mut findings: Vec<Finding>) -> Self {
        Finding::sort(&mut findings);
        Self { objects: if has_errors(&findings) { Vec::new() } else { objects }, findings }
    }
}

/// The findings about `tree`, with paths in the user's files. For a tree that was built or was in a string.
pub(crate) fn finish_traced(findings: Findings, tree: &Node) -> Vec<Finding> {
    let mut findings = findings.finish(tree);
    trace_to_sources(&mut findings, tree);
    findings
}

/// Adds the findings of a later stage, but for those that only follow from an error among `findings`.
pub(crate) fn add_later(findings: &mut Vec<Finding>, mut later: Vec<Finding>) {
    let known = KnownErrors::new(findings);
    later.retain(|finding| !known.explain(finding, false));
    findings.append(&mut later);
}

/// Gives each finding the path of the text that it marks, parsing each source once for all objects.
pub(crate) fn trace(findings: &mut [Finding]) {
    // The paths in the objects mean nothing to users, and with none, no step of them is kept.
    for finding in findings.iter_mut().filter(|finding| !finding.origin.is_generated()) {
        finding.field.steps.clear();
    }
    trace_to_sources(findings, &Node::default());
}

type Place = (Option<*const Source>, Range<usize>);

fn place(origin: &Origin) -> Place {
    (origin.source().map(Arc::as_ptr), origin.span())
}

/// Where the input is already known to be wrong.
struct KnownErrors<'a> {
    places: HashSet<Place>,
    fields: HashSet<&'a [Step]>,
    ancestors: HashSet<&'a [Step]>,
}

impl<'a> KnownErrors<'a> {
    fn new(findings: &'a [Finding]) -> Self {
        let errors = || findings.iter().filter(|finding| finding.severity == Severity::Error);
        Self {
            places: errors().map(|error| place(&error.origin)).collect(),
            fields: errors().map(|error| &*error.field.steps).collect(),
            ancestors: errors().flat_map(|error| prefixes(&error.field.steps)).collect(),
        }
    }

    fn explain(&self, finding: &Finding, lacks_field: bool) -> bool {
        let steps = &*finding.field.steps;
        self.places.contains(&place(&finding.origin))
            || prefixes(steps).any(|prefix| !prefix.is_empty() && self.fields.contains(prefix))
            || lacks_field && self.ancestors.contains(steps)
            || finding.origin.is_generated() && !self.places.is_empty()
    }
}

fn prefixes(steps: &[Step]) -> impl Iterator<Item = &[Step]> {
    std::iter::successors(Some(steps), |steps| Some(steps.split_last()?.1))
}
