//! Which file set each field.

use podwright_document::{FieldPath, Node, Origin, Step};

/// Every scalar and empty collection of `object`, in order, with the place that it came from.
pub fn provenance(object: &Node) -> Vec<(FieldPath, &Origin)> {
    let mut leaves = Vec::new();
    collect(object, &mut FieldPath::default(), &mut leaves);
    leaves
}

fn collect<'a>(node: &'a Node, path: &mut FieldPath, leaves: &mut Vec<(FieldPath, &'a Origin)>) {
    if node.children().next().is_none() {
        leaves.push((path.clone(), &node.origin));
    }
    let keys = node.entries().iter().map(|entry| Step::Key(entry.key.clone()));
    for (step, child) in (0..node.items().len()).map(Step::Index).chain(keys).zip(node.children()) {
        path.steps.push(step);
        collect(child, path, leaves);
        path.steps.pop();
    }
}
