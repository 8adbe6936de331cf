//! A finding as JSON, with its file, for commands whose findings span several.

use podwright::document::{Finding, Origin};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct FindingEntry<'a> {
    severity: &'static str,
    rule: &'static str,
    field: String,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Place<'a>>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    message: &'a str,
}

impl<'a> FindingEntry<'a> {
    pub(crate) fn new(finding: &'a Finding) -> Self {
        Self {
            severity: finding.severity.name(),
            rule: finding.rule.name(),
            field: finding.field.to_string(),
            place: Place::new(&finding.origin, &finding.message),
            help: finding.help.as_deref(),
            related: finding.related.iter().map(|other| Place::new(&other.origin, &other.label)).collect(),
        }
    }
}

impl<'a> Place<'a> {
    fn new(origin: &'a Origin, message: &'a str) -> Self {
        let (line, column) = origin.position().map(|position| (position.line, position.column)).unzip();
        Self { file: origin.file().map(|name| &**name), line, column, message }
    }
}
