//! One JSON object, with a line for each resource. Its fields are a contract: add, never change.

use std::io::{self, Write};

use podwright_document::{Finding, Origin, Position};
use serde::Serialize;

use super::Layout;
use crate::pipeline::{Resource, Skip, Summary};

pub(super) struct Json;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ResourceEntry<'a> {
    file: &'a str,
    line: usize,
    api_version: Option<&'a str>,
    kind: Option<&'a str>,
    namespace: Option<&'a str>,
    name: Option<&'a str>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    findings: Vec<JsonFinding<'a>>,
}

/// A finding as `check --output json` writes it, for other reports to share.
#[derive(Serialize)]
pub struct JsonFinding<'a> {
    severity: &'static str,
    rule: &'static str,
    field: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<RelatedEntry<'a>>,
}

#[derive(Serialize)]
struct RelatedEntry<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    message: &'a str,
}

impl Layout for Json {
    fn open(&self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(br#"{"resources":["#)
    }

    fn separator(&self) -> &'static [u8] {
        b","
    }

    fn resource(&self, resource: &Resource, out: &mut Vec<u8>) -> io::Result<()> {
        let entry = ResourceEntry {
            file: &resource.file,
            line: resource.line,
            api_version: resource.api_version.as_deref(),
            kind: resource.kind.as_deref(),
            namespace: resource.namespace.as_deref(),
            name: resource.name.as_deref(),
            status: resource.status().name(),
            reason: resource.skipped.map(Skip::name),
            findings: resource
                .findings
                .iter()
                .map(|finding| JsonFinding::within(resource, finding))
                .collect(),
        };
        out.extend(b",\n");
        Ok(serde_json::to_writer(out, &entry)?)
    }

    fn close(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let Summary { valid, invalid, warnings, version, .. } = summary;
        let skipped: usize = summary.skipped.values().sum();
        let totals =
            format!(r#"{{"valid":{valid},"invalid":{invalid},"skipped":{skipped},"warnings":{warnings}}}"#);
        writeln!(out, "\n],\n\"summary\":{totals},\n\"kubernetesVersion\":\"{version}\"}}")
    }
}

impl<'a> JsonFinding<'a> {
    /// With the name of its file. A finding about something generated has a null line and column.
    pub fn new(finding: &'a Finding) -> Self {
        let position = finding.origin.position();
        Self {
            severity: finding.severity.name(),
            rule: finding.rule.name(),
            field: finding.field.to_string(),
            file: finding.origin.file().map(|name| &**name),
            line: position.map(|position| position.line),
            column: position.map(|position| position.column),
            message: &finding.message,
            help: finding.help.as_deref(),
            related: finding
                .related
                .iter()
                .filter_map(|other| RelatedEntry::new(&other.origin, &other.label))
                .collect(),
        }
    }

    /// Names a file only if it is not the resource's.
    fn within(resource: &Resource, finding: &'a Finding) -> Self {
        let (own, Position { line, column }) = (Self::new(finding), resource.position_of(finding));
        Self {
            file: own.file.filter(|&file| file != &*resource.file),
            line: Some(line),
            column: Some(column),
            ..own
        }
    }
}

impl<'a> RelatedEntry<'a> {
    fn new(origin: &'a Origin, message: &'a str) -> Option<Self> {
        let position = origin.position()?;
        Some(Self { file: origin.file()?, line: position.line, column: position.column, message })
    }
}
