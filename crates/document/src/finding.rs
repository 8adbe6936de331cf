//! Something wrong with a document, at its place.

use std::fmt;

use crate::{FieldPath, Origin};

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The server, or a policy that the user asked for, refuses this.
    Error,
    /// Accepted, but likely to hurt.
    Warning,
}

/// The stable name of a sort of finding, such as `selector-mismatch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rule(&'static str);

/// Something wrong with a document. No part of it holds a secret value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// The rule that it breaks.
    pub rule: Rule,
    /// What is wrong, in one line that makes sense without the excerpt.
    pub message: String,
    /// The field at fault, which may be a missing one.
    pub field: FieldPath,
    /// The text to mark.
    pub origin: Origin,
    /// Other places that have a part in it.
    pub related: Vec<Related>,
    /// What to write instead.
    pub help: Option<String>,
}

/// A second place that a [`Finding`] marks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    /// The text to mark.
    pub origin: Origin,
    /// Its part in the finding.
    pub label: String,
}

/// Whether any of the findings is an error.
pub fn has_errors<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> bool {
    findings.into_iter().any(|finding| finding.severity == Severity::Error)
}

impl Severity {
    /// `error` or `warning`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Rule {
    /// A rule of this name, in lower case with hyphens.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// The rule's name.
    pub const fn name(self) -> &'static str {
        self.0
    }
}

impl Finding {
    /// An error about some text. For one about a field, use [`Findings`](crate::Findings).
    pub fn error(rule: Rule, origin: Origin, message: impl Into<String>) -> Self {
        let (field, related, help) = Default::default();
        Self { severity: Severity::Error, rule, message: message.into(), field, origin, related, help }
    }

    /// A warning about some text.
    pub fn warning(rule: Rule, origin: Origin, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, origin, message) }
    }

    /// Says what to write instead.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Marks a second place.
    #[must_use]
    pub fn with_related(mut self, origin: Origin, label: impl Into<String>) -> Self {
        self.related.push(Related { origin, label: label.into() });
        self
    }

    /// Puts findings in reading order, by file name and then by place, and drops exact repeats.
    pub fn sort(findings: &mut Vec<Self>) {
        findings.sort_by_cached_key(|finding| {
            let outer = finding.origin.in_file();
            let document = outer.source().map(|source| (source.name().clone(), source.start()));
            (document, outer.span().start, finding.origin.span().start, finding.severity)
        });
        findings.dedup();
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// `web.yaml:12:7: error[selector-mismatch]: ...`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { origin, severity, rule, message, .. } = self;
        write!(f, "{origin}: {}[{rule}]: {}", severity.name(), crate::Printable(message))
    }
}

impl std::error::Error for Finding {}
