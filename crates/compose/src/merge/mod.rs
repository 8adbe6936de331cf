//! Kubernetes' strategic merge, and the two ways to merge node affinities.

mod affinity;
mod directives;
mod lists;
mod maps;
mod order;
pub mod rules;

pub use affinity::{MOST_AFFINITY_TERMS, NodeAffinityPolicy, node_affinity};
pub use directives::is_directive;
use podwright_check::schema::Type;
use podwright_document::view::Field;
use podwright_document::{Finding, Findings, Node};

use self::maps::Change;
use crate::slot::Slot;

/// Applies `overlay` to `base` as `kubectl patch --type strategic` does.
///
/// `schema` is the type of both, and says which lists merge by key. Without it, maps merge and lists are
/// replaced. Every node keeps its origin and no directive is left, so it is the result that should be
/// checked. The findings are about the overlay's directives and merge keys, with paths in the overlay.
///
/// ```
/// use podwright_check::api::core_v1::PodSpec;
/// use podwright_compose::merge;
/// use podwright_document::map;
///
/// let app = map! { "name" => "app", "image" => "app:1" };
/// let mut spec = map! { "containers" => vec![app, map! { "name" => "log" }] };
/// let overlay = map! { "containers" => vec![map! { "name" => "log", "$patch" => "delete" }] };
///
/// assert!(merge::strategic(&mut spec, &overlay, Some(&PodSpec::SCHEMA)).is_empty());
/// assert_eq!(spec.get("containers").unwrap().items().len(), 1);
/// ```
pub fn strategic(base: &mut Node, overlay: &Node, schema: Option<&Type>) -> Vec<Finding> {
    let mut findings = Findings::new();
    Change::to(Field::root(overlay)).apply(
        base,
        Slot::new(schema.copied().unwrap_or(Type::Any)),
        &mut findings,
    );
    findings.finish(overlay)
}
