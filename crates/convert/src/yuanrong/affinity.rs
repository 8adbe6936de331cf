//! Where a pod may go: an instance's or a pool's affinity, merged with the template's.

use podwright_check::api::core_v1::{Affinity, NodeAffinity};
use podwright_check::schema::Type;
use podwright_compose::merge::{self, NodeAffinityPolicy};
use podwright_document::view::{Field, Text, View};
use podwright_document::{Map, Node, Origin, map, one_of};

use super::labels;
use super::options;
use super::pod::{Change, Draft, Part};
use super::record::{Instance, enumerated};
use super::strings::entry_at;
use crate::objects::unless_empty;
use crate::rules::IMPORT_VALUE;
use crate::shape::Shape;

const NODES: &str = "nodeAffinity";
const NEAR: &str = "podAffinity";
const APART: &str = "podAntiAffinity";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// The types of instance affinity in the order of their numbers, and the list that each one's terms go in.
const TYPES: [(&str, [&str; 2]); 4] = [
    ("PreferredAffinity", [NEAR, PREFERRED]),
    ("PreferredAntiAffinity", [APART, PREFERRED]),
    ("RequiredAffinity", [NEAR, REQUIRED]),
    ("RequiredAntiAffinity", [APART, REQUIRED]),
];

/// Gathers an instance's three sources of affinity, each replacing sections of the last, and applies them.
pub(super) fn of_instance(instance: Instance<'_>, draft: &mut Draft<'_>) {
    let options = instance.options();
    let mut affinity = between_instances(instance.affinities(), draft);
    let delegated = read(options.text(options::AFFINITY), &Affinity::SCHEMA, draft);
    for section in delegated.entries().iter().filter(|section| !section.node.is_null()) {
        Change::Set(section.node.clone()).apply(&mut affinity, &[&section.key]);
    }
    let nodes = read(options.text(options::NODE_AFFINITY), &NodeAffinity::SCHEMA, draft);
    if !nodes.is_null() {
        Change::Set(nodes).apply(&mut affinity, &[NODES]);
    }
    let policy = options.text(options::NODE_AFFINITY_POLICY);
    if let Some(word) = policy.node().filter(|word| word.as_str().is_some()) {
        draft.report.fits(word, Shape::OneOf(&["aggregation", "coverage"]));
    }
    let policy =
        if policy == "aggregation" { NodeAffinityPolicy::Intersect } else { NodeAffinityPolicy::Override };
    apply(&affinity, policy, draft);
}

/// Spreads a pool's pods over nodes, unless the template or the pool's own `affinities` say otherwise.
pub(super) fn of_pool(affinities: Text<'_>, app: &str, draft: &mut Draft<'_>) {
    if !draft.pod.view().affinity().pod_anti_affinity().is_set() {
        let term = term(labels::APP, app, PREFERRED, &Origin::GENERATED);
        draft.make(Part::Spec, &["affinity", APART, PREFERRED], Change::Append(vec![term].into()));
    }
    apply(&read(affinities, &Affinity::SCHEMA, draft), NodeAffinityPolicy::Override, draft);
}

/// The JSON in `text`, or null. It is decoded here because a merge would drop its unknown fields.
fn read(text: Text<'_>, of: &Type, draft: &mut Draft<'_>) -> Node {
    let affinity = draft.report.json(text, Shape::Any).unwrap_or_default();
    draft.report.decodes(&affinity, of, draft.checker);
    affinity
}

fn between_instances(wishes: Field<'_>, draft: &mut Draft<'_>) -> Node {
    let names = TYPES.map(|(name, _)| name);
    let mut wishes: Vec<_> = wishes.entries().collect();
    wishes.sort_unstable_by_key(|(label, _)| labels::split(&label.key));
    let mut lists = TYPES.map(|(_, path)| (path, Vec::new()));
    for (label, kind) in wishes {
        let Some(([_, list], terms)) = enumerated(kind, &names).and_then(|index| lists.get_mut(index)) else {
            let message = format!("expected {}, or its number from 0 to 3, found {kind}", one_of(names));
            draft.report.error(IMPORT_VALUE, kind.origin(), message);
            continue;
        };
        let (key, value) = labels::split(&label.key);
        terms.push(term(key, value.unwrap_or_default(), list, &label.key_origin));
    }
    let mut affinity = Node::default();
    for (path, terms) in lists.into_iter().filter(|(_, terms)| !terms.is_empty()) {
        Change::Set(terms.into()).apply(&mut affinity, &path);
    }
    affinity
}

/// An item for the required or the preferred `list`, about the nodes that have a pod with this label.
fn term(key: &str, value: &str, list: &str, at: &Origin) -> Node {
    let selector = map! { "matchLabels" => Map::from(vec![entry_at(key, value, at)]) };
    let term = map! { "labelSelector" => selector, "topologyKey" => "kubernetes.io/hostname" };
    if list == PREFERRED {
        map! { "weight" => 100, "podAffinityTerm" => term }
    } else {
        term
    }
    .at(at)
}

fn apply(affinity: &Node, policy: NodeAffinityPolicy, draft: &mut Draft<'_>) {
    draft.note(Part::Spec, &["affinity"], Change::Set(affinity.clone()));
    let section = |key| Field::root(affinity).child(key).node();
    for key in [NEAR, APART] {
        if let Some(section) = section(key) {
            let lists: Map =
                section.entries().iter().filter(|list| !list.node.items().is_empty()).cloned().collect();
            draft.make(Part::Spec, &["affinity", key], Change::Set(unless_empty(lists).at(&section.origin)));
        }
    }
    if let Some(nodes) = section(NODES) {
        match merge::node_affinity(draft.pod.view().affinity().node_affinity().node(), Some(nodes), policy) {
            Ok(merged) => draft.make(Part::Spec, &["affinity", NODES], Change::Set(merged.into())),
            Err(finding) => draft.report.adopt([*finding]),
        }
    }
    if draft.pod.view().affinity().field().entries().len() == 0 {
        draft.make(Part::Spec, &["affinity"], Change::Set(Node::default()));
    }
}
