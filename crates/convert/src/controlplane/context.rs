//! What every part of the conversion is given.

use std::ops::{Deref, DerefMut, RangeInclusive};

use podwright_document::rules::INPUT_LIMIT;
use podwright_document::view::{Field, Int, Text, View};
use podwright_document::{Draft, Finding, Findings, Node, Quoted, Severity, Step, has_errors};

use super::inputs::{Inputs, Kind, Object};
use super::values::cover;
use super::{Options, rules};

/// How many keys of secrets and ports of Services may be handed to workloads in all. Nothing else can make
/// the work grow faster than the input.
const MOST_COPIES: usize = 1_000_000;

/// The input, the options, and the [`Findings`] that it dereferences to.
pub(super) struct Context<'a> {
    pub(super) inputs: &'a Inputs<'a>,
    pub(super) options: &'a Options,
    findings: Findings,
    copies: usize,
}

impl<'a> Context<'a> {
    pub(super) fn new(inputs: &'a Inputs<'a>, options: &'a Options) -> Self {
        Self { inputs, options, findings: Findings::new(), copies: 0 }
    }

    /// Keeps the conversion from reporting again, or concluding from, the fields that `check` refused.
    pub(super) fn doubt(&mut self, object: &Object<'_>, verdict: &[Finding]) {
        // Finding a field takes time in proportion to its map, and such an object needs no more errors.
        const MOST_SEARCHES: usize = 1000;
        if verdict.len() > MOST_SEARCHES && has_errors(verdict) {
            return self.unknown(object.glance::<Field>());
        }
        for error in verdict.iter().filter(|finding| finding.severity == Severity::Error) {
            let field = error.field.steps.iter().try_fold(object.glance(), |field: Field, step| match step {
                Step::Key(key) => Some(field.child(key)),
                Step::Index(index) => field.items().nth(*index),
            });
            self.unknown(field.unwrap_or(object.glance()));
        }
    }

    /// Leaves out all of a field, with a better reason than the loss report could give.
    pub(super) fn skip<'v>(&mut self, at: impl View<'v>, message: impl Into<String>) -> &mut Draft {
        cover(at);
        self.warning(rules::LOSS, at, message)
    }

    /// The object that `user` names, in any namespace.
    pub(super) fn resolve(
        &mut self,
        kind: Kind,
        name: Text<'a>,
        user: &Object<'a>,
    ) -> Option<&'a Object<'a>> {
        let object = self.inputs.find(kind, name.as_str())?;
        if object.is_apart_from(user) {
            let namespace = Quoted(object.namespace());
            let message =
                format!("{user} gets {object} of namespace {namespace}, which Kubernetes keeps from it");
            self.warning(rules::CHANGE, name, message).see(object.name, "defined here");
        }
        Some(object)
    }

    /// Like [`resolve`](Self::resolve), but it is an error if there is none. `sort` names the kind.
    pub(super) fn require(
        &mut self,
        kind: Kind,
        sort: &str,
        name: Text<'a>,
        user: &Object<'a>,
    ) -> Option<&'a Object<'a>> {
        // An empty name is for `check` to report.
        let object = self.resolve(kind, name.non_empty()?, user);
        if object.is_none() {
            self.error(
                rules::REFERENCE,
                name,
                format!("{user} needs {sort} {name}, which is not in the input"),
            )
            .help("add the file that defines it");
        }
        object
    }

    /// Whether `count` more [copies](MOST_COPIES) may be made. The first refusal is an error at `cause`.
    pub(super) fn may_copy<'v>(&mut self, count: usize, cause: impl View<'v>) -> bool {
        let was_over = self.is_over_limit();
        self.copies = self.copies.saturating_add(count);
        if self.is_over_limit() && !was_over {
            let message = format!("the workloads use more than {MOST_COPIES} keys and Service ports in all");
            self.error(INPUT_LIMIT, cause, message).help("export fewer workloads at a time").certain();
        }
        !self.is_over_limit()
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.copies > MOST_COPIES
    }

    /// The nearest number in `range`, with a warning if that is another.
    pub(super) fn clamp(&mut self, number: Int<'_>, range: RangeInclusive<i64>) -> Option<i64> {
        let (written, (least, most)) = (number.get()?, range.into_inner());
        let nearest = written.clamp(least, most);
        if nearest != written {
            let key = number.key();
            let message = format!("`{key}` becomes {nearest}, as Control Plane allows {least} to {most}");
            self.warning(rules::CHANGE, number, message);
        }
        Some(nearest)
    }

    pub(super) fn finish(self, objects: &Node) -> Vec<Finding> {
        self.findings.finish(objects)
    }
}

impl Deref for Context<'_> {
    type Target = Findings;

    fn deref(&self) -> &Findings {
        &self.findings
    }
}

impl DerefMut for Context<'_> {
    fn deref_mut(&mut self) -> &mut Findings {
        &mut self.findings
    }
}
