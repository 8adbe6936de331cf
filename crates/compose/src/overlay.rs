//! Applying one overlay, with a choice of how node affinities merge.

use podwright_check::Checker;
use podwright_check::api::core_v1::NodeAffinity;
use podwright_check::schema::Type;
use podwright_document::view::Field;
use podwright_document::{Finding, Findings, Node, has_errors, trace_to_sources};

use crate::layout::{Layout, descend, find_mut};
use crate::merge::{self, NodeAffinityPolicy};

pub(crate) const NODE_AFFINITY: &str = "nodeAffinity";

/// How overlays are merged into one object.
pub(crate) struct Merger<'a> {
    pub(crate) checker: &'a Checker,
    pub(crate) schema: Option<Type>,
    pub(crate) layout: Option<Layout>,
    pub(crate) policy: NodeAffinityPolicy,
}

impl Merger<'_> {
    /// Returns the findings about directives, with paths in `overlay`. Those about affinities join `found`.
    pub(crate) fn apply(&self, base: &mut Node, overlay: &Node, found: &mut Vec<Finding>) -> Vec<Finding> {
        // Overriding is what a strategic merge does by itself.
        let layout = self.layout.filter(|_| self.policy == NodeAffinityPolicy::Intersect);
        let path = layout.map(|layout| [layout.path, &["spec", "affinity"]].concat());
        let set_aside =
            path.as_ref().and_then(|path| find_mut(base, path)?.as_map_mut()?.remove(NODE_AFFINITY));

        let findings = merge::strategic(base, overlay, self.schema.as_ref());

        if let Some((earlier, path)) = set_aside.zip(path)
            && let Some(affinity) = descend(base, &path)
        {
            intersect(affinity, &earlier.node, self.checker, found);
        }
        findings
    }
}

/// Narrows the `nodeAffinity` in `affinity` to the nodes that `other` also admits.
pub(crate) fn intersect(affinity: &mut Node, other: &Node, checker: &Checker, found: &mut Vec<Finding>) {
    let own = affinity.get(NODE_AFFINITY);
    // An intersection is built anew, so a misspelt field would be lost before the result is checked.
    let mut faults = Vec::new();
    for side in own.into_iter().chain([other]) {
        let mut findings = Findings::new();
        checker.decode(Field::root(side), &NodeAffinity::SCHEMA, &mut findings);
        let mut findings = findings.finish(side);
        trace_to_sources(&mut findings, side);
        faults.append(&mut findings);
    }
    if !has_errors(&faults) {
        match merge::node_affinity(Some(other), own, NodeAffinityPolicy::Intersect) {
            Ok(both) => {
                if let Some((map, both)) = affinity.as_map_mut().zip(both) {
                    map.insert(NODE_AFFINITY, both);
                }
            }
            Err(fault) => faults.push(*fault),
        }
    }
    found.append(&mut faults);
}
