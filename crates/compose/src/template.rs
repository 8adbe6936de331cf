//! Bringing a template or overlay into the shape of the result, so that all of them can be merged.

use podwright_check::Checker;
use podwright_document::view::{Field, View};
use podwright_document::{Entry, Finding, Findings, Map, Node, Origin, Quoted, one_of};

use crate::Profile;
use crate::layout::{Layout, descend, find_mut, kind_of};
use crate::merge::is_directive;
use crate::rules::{IGNORED_FIELD, INVALID_TEMPLATE};
use crate::slot::Slot;
use crate::text::is_blank;

/// Reshapes the documents of one request.
pub(crate) struct Reshaper<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) checker: &'a Checker,
    pub(crate) target: Layout,
    /// Whether the template is of the target's kind, so that a bare overlay is a patch for all of it.
    pub(crate) is_whole: bool,
    /// The keys of the result's `metadata` that a document of another kind may supply.
    pub(crate) carried: Vec<&'static str>,
}

impl Profile {
    /// Whether `object` is to be held to this profile: it has a pod in it or no `kind`, or the profile
    /// names the only kinds that it takes.
    pub fn is_template(&self, object: &Node) -> bool {
        self.kinds.is_some() || kind_of(object).is_none() || Layout::declared(object).is_some()
    }

    /// The error for each document of a file after its first, if this profile takes one to a file.
    pub fn second_document(&self, at: &Origin) -> Option<Finding> {
        let message = format!("for {self} a file holds one document, and this is another");
        let finding = Finding::error(INVALID_TEMPLATE, at.clone(), message);
        Some(finding.with_related(self.one_document.clone()?, "set here"))
    }

    /// Reports a template that does not declare one of the kinds that the profile takes.
    pub(crate) fn check_kind(&self, template: &Node) -> Vec<Finding> {
        let (mut findings, root) = (Findings::new(), Field::root(template));
        let Some(kinds) = self.kinds.as_ref().filter(|_| template.as_map().is_some()) else {
            return Vec::new();
        };
        let names = kinds.items().iter().filter_map(Node::as_str);
        let declared = kind_of(template).filter(|&kind| names.clone().any(|name| name == kind));
        let fault = match declared.and_then(Layout::named) {
            None => Some(("kind", one_of(names))),
            Some(layout) if root.child("apiVersion").is_set() => Layout::declared(template)
                .is_none()
                .then(|| ("apiVersion", one_of([layout.kind.api_version]))),
            Some(layout) => Some(("apiVersion", one_of([layout.kind.api_version]))),
        };
        if let Some((key, wanted)) = fault {
            let message = format!("`{key}` must be {wanted} for {self}");
            findings.error(INVALID_TEMPLATE, root.child(key), message).see_origin(&kinds.origin, "set here");
        }
        findings.finish(template)
    }
}

impl Reshaper<'_> {
    /// The document as an object of the target's kind. `None` if it is no template at all.
    pub(crate) fn reshape(&self, mut document: Node, found: &mut Vec<Finding>) -> Option<Node> {
        let mut findings = Findings::new();
        let reshaped = match self.layout(&document, &mut findings) {
            Some(layout) if layout.is(self.target) => return Some(document),
            Some(layout) => {
                let reshaped = self.move_pod(&mut document, layout);
                self.checker.decode(Field::root(&document), &layout.schema(), &mut findings);
                self.report_left_over(Field::root(&document), Slot::new(layout.schema()), &mut findings);
                Some(reshaped)
            }
            None => None,
        };
        found.extend(findings.finish(&document));
        reshaped
    }

    /// Reports a template of another kind that has no pod `spec`. The result could not tell where it belongs.
    pub(crate) fn lack_of_spec(&self, template: &Node) -> Vec<Finding> {
        let mut findings = Findings::new();
        if let Some(layout) = Layout::of(template).filter(|layout| !layout.is(self.target)) {
            let spec = layout.pod(Field::root(template)).spec();
            if !spec.is_set() {
                findings.error(INVALID_TEMPLATE, spec, "this template has no pod `spec`");
            }
        }
        findings.finish(template)
    }

    fn layout(&self, document: &Node, findings: &mut Findings) -> Option<Layout> {
        let root = Field::root(document);
        let bytes = document.origin.source().map_or(0, |source| source.text().len());
        let wrong_version = |layout: Layout| {
            (root.child("apiVersion"), format!("`apiVersion` must be `{}`", layout.kind.api_version))
        };
        let (at, message) = if let Some(most) = self.profile.max_bytes.filter(|&most| bytes > most) {
            (root, format!("this document has {bytes} bytes, but {} takes at most {most}", self.profile))
        } else if document.as_map().is_none() {
            (root, format!("a template or overlay is a map, but this is {}", document.sort()))
        } else if !root.child("kind").is_set() {
            let layout = self.refine(Layout::guessed(document)?, document);
            if layout.has_version_of(document) {
                return Some(layout);
            }
            wrong_version(layout)
        } else if let Some(layout) = Layout::declared(document) {
            return Some(layout);
        } else if let Some(layout) = kind_of(document).and_then(Layout::named) {
            wrong_version(layout)
        } else {
            (root.child("kind"), format!("{} is not a kind that has a pod in it", root.child("kind")))
        };
        findings.error(INVALID_TEMPLATE, at, message);
        None
    }

    /// `spec: {replicas: 2}` and `spec: {hostname: a}` differ only in whose fields they have.
    fn refine(&self, guess: Layout, partial: &Node) -> Layout {
        let keys = partial.get("spec").map_or(&[][..], Node::entries);
        let fits = |object: Slot| {
            keys.iter()
                .all(|entry| is_directive(&entry.key) || object.child("spec").child(&entry.key).is_known())
        };
        let is_outer = guess.path.is_empty()
            && self.target.kind.name != "PodTemplate"
            && fits(Slot::new(self.target.schema()))
            && (self.is_whole || !fits(Slot::POD));
        if is_outer || guess.path == self.target.path { self.target } else { guess }
    }

    fn move_pod(&self, document: &mut Node, layout: Layout) -> Node {
        let identity = take(document.get_mut("metadata"), |key| self.carried.contains(&key));
        let origin = layout.pod(Field::root(document)).origin().clone();
        let is_of_pod = |key: &str| matches!(key, "metadata" | "spec") || is_directive(key);
        let mut pod = take(find_mut(document, layout.path), is_of_pod);
        pod.retain(|entry| entry.key != "metadata" || entry.node.as_map() != Some(&Map::default()));

        let mut object = Node::from(Map::default()).at(&origin);
        if let Some(map) = descend(&mut object, self.target.path).and_then(Node::as_map_mut) {
            *map = pod.into();
        }
        for entry in identity {
            let metadata = descend(&mut object, &["metadata"]).and_then(Node::as_map_mut);
            if let Some(metadata) = metadata.filter(|metadata| metadata.get(&entry.key).is_none()) {
                metadata.entries_mut().push(entry);
            }
        }
        object
    }

    fn report_left_over(&self, field: Field<'_>, slot: Slot, findings: &mut Findings) {
        for (entry, child) in field.entries() {
            match (field.key(), &*entry.key) {
                // Decoding has refused it.
                (_, key) if !slot.child(key).is_known() => {}
                // A template's own name only tells it from other templates.
                ("", "apiVersion" | "kind") | ("metadata", "name") => {}
                (_, "metadata" | "spec" | "template" | "jobTemplate" | "status") => {
                    self.report_left_over(child, slot.child(&entry.key), findings);
                }
                _ if is_blank(&entry.node) => {}
                (_, key) => {
                    let kind = self.target.kind.name;
                    let message =
                        format!("{} is outside the pod, so the {kind} will not have it", Quoted(key));
                    let draft = findings.warning(IGNORED_FIELD, child, message).on_key();
                    if matches!(key, "labels" | "annotations") {
                        draft.help("move it to the `metadata` beside the pod's `spec`");
                    }
                }
            }
        }
    }
}

fn take(node: Option<&mut Node>, is_wanted: impl Fn(&str) -> bool) -> Vec<Entry> {
    let entries = node.and_then(Node::as_map_mut).map(Map::entries_mut);
    entries.map(|entries| entries.extract_if(.., |entry| is_wanted(&entry.key)).collect()).unwrap_or_default()
}
