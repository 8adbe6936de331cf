//! Merging node affinities, whose terms have no key to merge by.

use podwright_document::{Entry, Finding, Map, Node};

use super::rules::AFFINITY_INTERSECTION;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const TERMS: &str = "nodeSelectorTerms";
const REQUIREMENTS: [&str; 2] = ["matchExpressions", "matchFields"];

/// The most terms that an intersection may have. The scheduler tries each on every node.
pub const MOST_AFFINITY_TERMS: usize = 1024;
/// Roughly the most bytes that an intersection may take. An API server refuses a larger request.
const MOST_BYTES: usize = 3 << 20;

/// How two node affinities become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeAffinityPolicy {
    /// The overlay's required terms and its preferences, where it has the key, replace the base's.
    #[default]
    Override,
    /// A node must satisfy both sides' required terms, and the preferences add up.
    Intersect,
}

/// Merges two `nodeAffinity` values, which the caller has decoded: unknown fields are not carried over.
/// The result is `None` if it would say nothing.
///
/// # Errors
///
/// If an intersection is too large, or a side has only empty terms and so matches no node.
pub fn node_affinity(
    base: Option<&Node>,
    overlay: Option<&Node>,
    policy: NodeAffinityPolicy,
) -> Result<Option<Node>, Box<Finding>> {
    let mut merged = Map::default();
    for key in [REQUIRED, PREFERRED] {
        let [of_base, of_overlay] =
            [base, overlay].map(|side| side?.as_map()?.entry(key).filter(|entry| !entry.node.is_null()));
        let entry = match (of_base, of_overlay, policy) {
            (Some(first), Some(second), NodeAffinityPolicy::Intersect) => {
                let combine = if key == REQUIRED { intersect } else { add_up };
                let node = combine(&first.node, &second.node)?.at(&second.node.origin);
                Some(Entry { key: key.into(), key_origin: second.key_origin.clone(), node })
            }
            _ => of_overlay.or(of_base).cloned(),
        };
        merged.entries_mut().extend(entry.filter(|entry| !is_blank(&entry.node)));
    }
    let written = overlay.or(base).filter(|_| !merged.entries().is_empty());
    Ok(written.map(|written| Node::from(merged).at(&written.origin)))
}

/// An empty list of terms or of preferences only serves to cancel the base's.
fn is_blank(part: &Node) -> bool {
    part.get(TERMS).unwrap_or(part).children().next().is_none()
}

fn add_up(first: &Node, second: &Node) -> Result<Node, Box<Finding>> {
    Ok(first.items().iter().chain(second.items()).collect())
}

/// Terms are alternatives, so a node satisfies both selectors if it satisfies some pair of their terms.
fn intersect(first: &Node, second: &Node) -> Result<Node, Box<Finding>> {
    if let Some((_, other)) = [(first, second), (second, first)].iter().find(|(side, _)| is_blank(side)) {
        return Ok((*other).clone());
    }
    let (outer, inner) = (satisfiable_terms(first)?, satisfiable_terms(second)?);
    let pairs = outer.len() * inner.len();
    let refuse = |message: String| {
        let finding = Finding::error(AFFINITY_INTERSECTION, second.origin.clone(), message)
            .with_related(first.origin.clone(), "intersected with these terms")
            .with_help("join terms that differ in one value, by listing the values under one `In`");
        Err(finding.into())
    };
    if pairs > MOST_AFFINITY_TERMS {
        return refuse(format!("the intersection has {pairs} terms; the limit is {MOST_AFFINITY_TERMS}"));
    }
    if bytes(first) * inner.len() + bytes(second) * outer.len() > MOST_BYTES {
        return refuse(format!("the intersection is larger than {} MiB", MOST_BYTES >> 20));
    }
    let terms: Node = outer.iter().flat_map(|one| inner.iter().map(|other| join(one, other))).collect();
    Ok(podwright_document::map! { TERMS => terms })
}

/// An empty term matches no node. Joined with another, it would match all that the other does.
fn satisfiable_terms(selector: &Node) -> Result<Vec<&Node>, Box<Finding>> {
    let has_requirements = |term: &&Node| REQUIREMENTS.iter().any(|key| !list(term, key).is_empty());
    let terms: Vec<_> = list(selector, TERMS).iter().filter(has_requirements).collect();
    if terms.is_empty() {
        let message = "every required term is empty, and an empty term matches no node";
        let finding = Finding::error(AFFINITY_INTERSECTION, selector.origin.clone(), message);
        return Err(finding.with_help("to require nothing, leave the terms out").into());
    }
    Ok(terms)
}

fn join(first: &Node, second: &Node) -> Node {
    let joined = |key| Entry::new(key, list(first, key).iter().chain(list(second, key)).collect::<Node>());
    let term: Map = REQUIREMENTS.map(joined).into_iter().filter(|entry| !is_blank(&entry.node)).collect();
    Node::from(term).at(&second.origin)
}

fn list<'a>(parent: &'a Node, key: &str) -> &'a [Node] {
    parent.get(key).map_or(&[], Node::items)
}

fn bytes(node: &Node) -> usize {
    const PUNCTUATION: usize = 3;
    PUNCTUATION + node.as_str().map_or(0, str::len) + node.children().map(bytes).sum::<usize>()
}
