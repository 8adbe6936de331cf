//! Overlays with no profile.

use foldhash::HashMap;
use podwright_check::Checker;
use podwright_check::schema::{Kind, Type};
use podwright_document::view::{Field, Text, View};
use podwright_document::{Finding, Findings, Node, Step, trace_to_sources};

use crate::layout::{Layout, kind_of};
use crate::merge::NodeAffinityPolicy;
use crate::overlay::Merger;
use crate::rules::INVALID_TEMPLATE;
use crate::slot::Slot;
use crate::{Composition, Refusal};

/// Merges each overlay into one of `objects`, as `kubectl patch` does, and checks the results.
///
/// Among several objects, an overlay picks its own by `kind`, `metadata.name` and `metadata.namespace`,
/// as far as it has them. An object with no `kind` is a partial template: only its fields are checked.
///
/// # Errors
///
/// If an overlay fits no object or several, cannot be merged, or gives an invalid object.
pub fn plain(
    mut objects: Vec<Node>,
    overlays: &[Node],
    policy: NodeAffinityPolicy,
    checker: &Checker,
) -> Result<Composition, Refusal> {
    let mut found = Vec::new();
    let picker = Picker::new(&objects);
    let picks: Vec<_> = overlays.iter().map(|overlay| picker.pick(overlay, &mut found)).collect();
    for (overlay, pick) in overlays.iter().zip(picks) {
        if let Some(object) = pick.and_then(|index| objects.get_mut(index)) {
            let layout = Layout::of(object);
            let schema = layout.map(Layout::schema).or_else(|| built_in(object));
            let faults = Merger { checker, schema, layout, policy }.apply(object, overlay, &mut found);
            found.extend(faults);
        }
    }
    let objects = check_all(objects, checker, &mut found);
    Ok(Composition { objects, findings: Refusal::on_errors(found)? })
}

fn built_in(object: &Node) -> Option<Type> {
    Kind::find(object.get("apiVersion")?.as_str()?, kind_of(object)?).map(|kind| Type::Object(kind.object))
}

/// Tracing parses a source again, so it is done once for all objects, which may share one.
fn check_all(objects: Vec<Node>, checker: &Checker, found: &mut Vec<Finding>) -> Vec<Node> {
    let mut findings = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        for mut finding in check(object, checker) {
            finding.field.steps.insert(0, Step::Index(index));
            findings.push(finding);
        }
    }
    let mut all = Node::from(objects);
    trace_to_sources(&mut findings, &all);
    for untraced in findings.iter_mut().filter(|it| matches!(it.field.steps.first(), Some(Step::Index(_)))) {
        untraced.field.steps.remove(0);
    }
    found.append(&mut findings);
    all.as_list_mut().map(std::mem::take).unwrap_or_default()
}

fn check(object: &Node, checker: &Checker) -> Vec<Finding> {
    let (root, mut findings) = (Field::root(object), Findings::new());
    if let Some(layout) = Layout::of(object).filter(|_| !root.child("kind").exists()) {
        checker.decode(layout.pod(root), &Slot::POD.of, &mut findings);
        return findings.finish(object);
    }
    // A PodTemplate that is only handed on to a platform needs no name.
    let name = root.child("metadata").child("name");
    if kind_of(object) == Some("PodTemplate") && !name.is_set() {
        findings.unknown(name);
    }
    checker.check_with(object, findings).findings
}

/// Finds the object that an overlay is for.
struct Picker<'a> {
    objects: &'a [Node],
    by_name: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Picker<'a> {
    fn new(objects: &'a [Node]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (index, object) in objects.iter().enumerate() {
            let [_, name, _] = identity(object);
            by_name.entry(name.as_str()).or_default().push(index);
        }
        Self { objects, by_name }
    }

    fn pick(&self, overlay: &Node, found: &mut Vec<Finding>) -> Option<usize> {
        let wanted @ [kind, name, _] = identity(overlay);
        // A lone object may be renamed or moved.
        let telling = if self.objects.len() == 1 { 1 } else { wanted.len() };
        let candidates = match name.get().filter(|_| telling > 1) {
            Some(name) => self.by_name.get(name).cloned().unwrap_or_default(),
            None => (0..self.objects.len()).collect(),
        };
        let fits = |object: &Node| {
            let mut pairs = wanted.iter().zip(identity(object)).take(telling);
            pairs.all(|(wanted, has)| wanted.is_empty() || has.is_empty() || wanted.get() == has.get())
        };
        let mut fitting = candidates.into_iter().filter(|&index| self.objects.get(index).is_some_and(fits));
        let (at, message) = match (fitting.next(), fitting.next()) {
            _ if overlay.as_map().is_none() => (kind, format!("an overlay is a map, not {}", overlay.sort())),
            (Some(index), None) => return Some(index),
            (Some(_), Some(_)) => (name, "this overlay fits several objects; give its kind and name".into()),
            (None, _) => {
                (name.present().unwrap_or(kind), "this overlay fits no object's kind and name".into())
            }
        };
        let mut findings = Findings::new();
        findings.error(INVALID_TEMPLATE, at, message);
        found.extend(findings.finish(overlay));
        None
    }
}

fn identity(object: &Node) -> [Text<'_>; 3] {
    let root = Field::root(object);
    [root.get("kind"), root.child("metadata").get("name"), root.child("metadata").get("namespace")]
}
