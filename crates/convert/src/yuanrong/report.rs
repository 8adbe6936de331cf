//! Collecting findings across a record, its template and the JSON inside their strings.

use podwright_check::Checker;
use podwright_check::schema::Type;
use podwright_document::view::{Field, Text, View};
use podwright_document::{
    Entry, Finding, Findings, Node, Origin, Quoted, Rule, Step, has_errors, parse_embedded_json,
    trace_to_sources,
};

use crate::Input;
use crate::imported::finish_traced;
use crate::rules::{IMPORT_FORMAT, IMPORT_IGNORED};
use crate::shape::Shape;

/// Values move between many small trees here, so a finding is tied to its text and not to a tree.
#[derive(Default)]
pub(super) struct Report {
    with_paths: Vec<Finding>,
    without_paths: Vec<Finding>,
}

impl Report {
    pub(super) fn error(&mut self, rule: Rule, at: &Origin, message: impl Into<String>) -> &mut Finding {
        self.without_paths.push_mut(Finding::error(rule, at.clone(), message))
    }

    pub(super) fn warning(&mut self, rule: Rule, at: &Origin, message: impl Into<String>) -> &mut Finding {
        self.without_paths.push_mut(Finding::warning(rule, at.clone(), message))
    }

    /// Warns that what is written `at` does not reach the objects.
    pub(super) fn ignored(&mut self, at: &Origin, message: impl Into<String>) -> &mut Finding {
        self.warning(IMPORT_IGNORED, at, message)
    }

    /// Warns of a `noun` that nothing reads.
    pub(super) fn unknown(&mut self, noun: &str, entry: &Entry, meant: Option<&str>) {
        let message = format!("the unknown {noun} {} is ignored", Quoted(&entry.key));
        self.ignored(&entry.key_origin, message).help = meant.map(|name| format!("did you mean `{name}`?"));
    }

    /// Reports `text` if it is [missing](Self::missing), and returns whether it is there.
    pub(super) fn requires(&mut self, text: Text<'_>, purpose: &str) -> bool {
        let is_there = text.is_set() && text.get() != Some("");
        if !is_there {
            self.missing(text, purpose);
        }
        is_there
    }

    /// Reports that `field` is absent or empty. `purpose` reads on from "is required".
    pub(super) fn missing<'a>(&mut self, field: impl View<'a>, purpose: &str) {
        let finding =
            self.error(IMPORT_FORMAT, field.origin(), format!("`{}` is required {purpose}", field.key()));
        finding.field.steps.push(Step::Key(field.key().into()));
    }

    /// Adds findings whose paths, if any, are not in the user's files.
    pub(super) fn adopt(&mut self, findings: impl IntoIterator<Item = Finding>) {
        let pathless = |finding| Finding { field: Default::default(), ..finding };
        self.without_paths.extend(findings.into_iter().map(pathless));
    }

    /// The only document of a file, which must be a map.
    pub(super) fn root(&mut self, input: Input) -> Option<Node> {
        let root = input.into_root(&mut self.with_paths)?;
        self.fits(&root, Shape::Dict(&Shape::Any)).then_some(root)
    }

    /// Reports all in `node` that does not have `shape`, and returns whether there was none.
    pub(super) fn fits(&mut self, node: &Node, shape: Shape) -> bool {
        self.inspect(node, |field, findings| shape.check(field, findings))
    }

    /// Like [`fits`](Self::fits), for a Kubernetes type.
    pub(super) fn decodes(&mut self, node: &Node, of: &Type, checker: &Checker) -> bool {
        self.inspect(node, |field, findings| checker.decode(field, of, findings))
    }

    /// Runs `check` on a tree, and returns whether it found no error.
    pub(super) fn inspect(&mut self, node: &Node, check: impl FnOnce(Field<'_>, &mut Findings)) -> bool {
        let mut findings = Findings::new();
        check(Field::root(node), &mut findings);
        let findings = finish_traced(findings, node);
        let passed = !has_errors(&findings);
        self.with_paths.extend(findings);
        passed
    }

    /// The JSON inside `text`, unless that is blank or malformed. Parts of it may lack their `shape`.
    pub(super) fn json(&mut self, text: Text<'_>, shape: Shape) -> Option<Node> {
        let host = text.node().filter(|_| !text.as_str().trim().is_empty())?;
        self.json_named(text.key(), host, shape)
    }

    /// Like [`json`](Self::json), for a string that findings will call `name`.
    pub(super) fn json_named(&mut self, name: &str, host: &Node, shape: Shape) -> Option<Node> {
        let mut document = parse_embedded_json(name, host)?;
        let Some(root) = document.root else {
            // Malformed text has no paths of its own, so the finding takes that of the string.
            let mut string = [Finding::error(IMPORT_FORMAT, host.origin.clone(), "")];
            trace_to_sources(&mut string, &Node::default());
            let [Finding { field, .. }] = string;
            document.findings.iter_mut().for_each(|finding| finding.field = field.clone());
            self.with_paths.append(&mut document.findings);
            return None;
        };
        self.adopt(document.findings);
        self.fits(&root, shape);
        Some(root)
    }

    pub(super) fn finish(mut self) -> Vec<Finding> {
        trace_to_sources(&mut self.without_paths, &Node::default());
        self.with_paths.append(&mut self.without_paths);
        Finding::sort(&mut self.with_paths);
        self.with_paths
    }
}
