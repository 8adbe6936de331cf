//! Collecting findings about fields.
//!
//! A rule names a field and carries no path, so valid input pays for none. Paths and positions are
//! worked out in one walk at the end.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use crate::path::walk;
use crate::view::View;
use crate::{FieldPath, Finding, Node, NodeId, Origin, Related, Rule, Severity, Step, limits};

/// The findings about one tree, which must stay where it is until [`finish`](Self::finish).
#[derive(Debug, Default)]
pub struct Findings {
    drafts: Vec<Draft>,
    unknown: Vec<Spot>,
    unknown_nodes: HashSet<NodeId>,
    /// The latest finding past the limit, with the gravest severity among all of those.
    excess: Option<Draft>,
}

/// A finding that can still be added to.
#[derive(Debug)]
pub struct Draft {
    finding: Finding,
    spot: Spot,
    marks_key: bool,
    /// One for each of the finding's related places; `None` where it is in another tree.
    related: Vec<Option<Spot>>,
    premises: Vec<Spot>,
    is_certain: bool,
}

/// A node, or a key that it lacks.
#[derive(Debug)]
struct Spot {
    node: NodeId,
    missing: Option<CompactString>,
}

struct Place<'a> {
    path: FieldPath,
    node: &'a Node,
    heading: &'a Origin,
}

impl Findings {
    /// No findings yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reports that `at` will be refused.
    #[cold]
    pub fn error<'a>(&mut self, rule: Rule, at: impl View<'a>, message: impl Into<String>) -> &mut Draft {
        self.push(Finding::error(rule, at.origin().clone(), message), Spot::of(at))
    }

    /// Reports that `at` is accepted but likely to hurt.
    #[cold]
    pub fn warning<'a>(&mut self, rule: Rule, at: impl View<'a>, message: impl Into<String>) -> &mut Draft {
        self.push(Finding::warning(rule, at.origin().clone(), message), Spot::of(at))
    }

    fn push(&mut self, finding: Finding, spot: Spot) -> &mut Draft {
        let (related, premises) = Default::default();
        let mut draft = Draft { finding, spot, marks_key: false, related, premises, is_certain: false };
        if self.drafts.len() < limits::FINDINGS {
            return self.drafts.push_mut(draft);
        }
        if self.excess.as_ref().is_some_and(|excess| excess.finding.severity == Severity::Error) {
            draft.finding.severity = Severity::Error;
        }
        self.excess.insert(draft)
    }

    /// Declares that the value of `field` is not known: it is mistyped, misspelt or yet to be filled in.
    ///
    /// Findings that rest on it are dropped, unless they are [`certain`](Draft::certain): those at the
    /// field, inside it or at its parent, and those with a [premise](Draft::given) that overlaps it.
    pub fn unknown<'a>(&mut self, field: impl View<'a>) {
        if self.excess.is_none() {
            self.unknown.push(Spot::of(field));
        }
        self.unknown_nodes.extend(field.field().peek().map(Node::id));
    }

    /// Whether this very value was declared [unknown](Self::unknown).
    pub fn is_unknown<'a>(&self, field: impl View<'a>) -> bool {
        field.field().peek().is_some_and(|node| self.unknown_nodes.contains(&node.id()))
    }

    /// Whether nothing was reported.
    pub fn is_empty(&self) -> bool {
        self.drafts.is_empty()
    }

    /// The number of findings so far.
    pub fn len(&self) -> usize {
        self.drafts.len()
    }

    /// Turns each error after the first `kept` findings into a warning under `rule`, with `preface`
    /// before its message.
    pub fn soften(&mut self, kept: usize, rule: Rule, preface: &str) {
        let added = self.drafts.iter_mut().skip(kept).map(|draft| &mut draft.finding);
        for finding in added.filter(|finding| finding.severity == Severity::Error) {
            (finding.severity, finding.rule) = (Severity::Warning, rule);
            finding.message.insert_str(0, preface);
        }
    }

    /// The findings with their paths and places in `root`, in reading order.
    pub fn finish(self, root: &Node) -> Vec<Finding> {
        if self.drafts.is_empty() {
            return Vec::new();
        }
        let places = Places::find(root, self.drafts.iter().flat_map(Draft::spots).chain(&self.unknown));
        let unknown: Vec<_> = self.unknown.iter().filter_map(|spot| places.path(spot)).collect();
        let unknown = Unknown::new(&unknown);
        let mut findings: Vec<_> =
            self.drafts.into_iter().filter_map(|draft| draft.place(&places, &unknown)).collect();
        findings.extend(self.excess.map(|excess| Finding {
            severity: excess.finding.severity,
            ..limits::too_many_findings(root.origin.clone())
        }));
        Finding::sort(&mut findings);
        findings
    }
}

impl Draft {
    /// Says what to write instead.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.finding.help = Some(help.into());
        self
    }

    /// Marks the field's key, not its value.
    pub fn on_key(&mut self) -> &mut Self {
        self.marks_key = true;
        self
    }

    /// Marks a second field, which is also a [premise](Self::given).
    pub fn see<'a>(&mut self, other: impl View<'a>, label: impl Into<String>) -> &mut Self {
        if other.field().exists() {
            self.finding.related.push(Related { origin: other.origin().clone(), label: label.into() });
            self.related.push(Some(Spot::of(other)));
        }
        self.given(other)
    }

    /// Marks a place in another document.
    pub fn see_origin(&mut self, origin: &Origin, label: impl Into<String>) -> &mut Self {
        self.finding.related.push(Related { origin: origin.clone(), label: label.into() });
        self.related.push(None);
        self
    }

    /// Names a field that the finding was concluded from, so that it is dropped if any of that is
    /// [unknown](Findings::unknown).
    pub fn given<'a>(&mut self, premise: impl View<'a>) -> &mut Self {
        self.premises.push(Spot::of(premise));
        self
    }

    /// Keeps the finding whatever is [unknown](Findings::unknown).
    pub fn certain(&mut self) -> &mut Self {
        self.is_certain = true;
        self
    }

    fn spots(&self) -> impl Iterator<Item = &Spot> {
        std::iter::once(&self.spot).chain(&self.premises)
    }

    fn place(self, places: &Places<'_>, unknown: &Unknown<'_>) -> Option<Finding> {
        let mut finding = self.finding;
        finding.field = places.path(&self.spot).unwrap_or_default();
        let mut premises = self.premises.iter().filter_map(|premise| places.path(premise));
        let in_doubt = unknown.covers(&finding.field)
            || !self.marks_key && unknown.parents.contains(&*finding.field.steps)
            || premises.any(|path| unknown.covers(&path) || unknown.ancestors.contains(&*path.steps));
        if in_doubt && !self.is_certain {
            return None;
        }
        if let Some(origin) = places.mark(&self.spot, self.marks_key) {
            finding.origin = origin.clone();
        }
        for (related, spot) in finding.related.iter_mut().zip(&self.related) {
            if let Some(origin) = spot.as_ref().and_then(|spot| places.mark(spot, false)) {
                related.origin = origin.clone();
            }
        }
        finding.related.retain(|related| !related.origin.is_generated() && related.origin != finding.origin);
        Some(finding)
    }
}

impl Spot {
    fn of<'a>(view: impl View<'a>) -> Self {
        let (node, missing) = view.field().parts();
        Self { node: node.id(), missing: missing.map(Into::into) }
    }
}

struct Places<'a>(HashMap<NodeId, Place<'a>>);

impl<'a> Places<'a> {
    fn find<'s>(root: &'a Node, spots: impl Iterator<Item = &'s Spot>) -> Self {
        let wanted: HashSet<NodeId> = spots.map(|spot| spot.node).collect();
        let mut places = HashMap::default();
        walk(root, &mut |visit| {
            if wanted.contains(&visit.node.id()) {
                let place = Place { path: visit.path.clone(), node: visit.node, heading: visit.heading };
                places.insert(visit.node.id(), place);
            }
        });
        Self(places)
    }

    fn path(&self, spot: &Spot) -> Option<FieldPath> {
        let mut path = self.0.get(&spot.node)?.path.clone();
        path.steps.extend(spot.missing.clone().map(Step::Key));
        Some(path)
    }

    /// A scalar is marked itself; a collection, an empty value or a missing field's parent by its key.
    fn mark(&self, spot: &Spot, key_only: bool) -> Option<&'a Origin> {
        let Place { node, heading, .. } = self.0.get(&spot.node)?;
        let has_text = node.is_scalar() && !node.is_null() && !node.origin.is_generated();
        Some(if has_text && !key_only && spot.missing.is_none() { &node.origin } else { heading })
    }
}

struct Unknown<'a> {
    fields: HashSet<&'a [Step]>,
    parents: HashSet<&'a [Step]>,
    ancestors: HashSet<&'a [Step]>,
}

impl<'a> Unknown<'a> {
    fn new(paths: &'a [FieldPath]) -> Self {
        Self {
            fields: paths.iter().map(|path| &*path.steps).collect(),
            parents: paths.iter().filter_map(|path| prefixes(path).nth(1)).collect(),
            ancestors: paths.iter().flat_map(prefixes).collect(),
        }
    }

    fn covers(&self, path: &FieldPath) -> bool {
        !self.fields.is_empty() && prefixes(path).any(|prefix| self.fields.contains(prefix))
    }
}

/// The path itself, then each shorter one.
fn prefixes(path: &FieldPath) -> impl Iterator<Item = &[Step]> {
    std::iter::successors(Some(&*path.steps), |steps| Some(steps.split_last()?.1))
}
