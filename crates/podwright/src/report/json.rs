//! One JSON object, with a line for each resource. Its fields are a contract: add, never change.

use std::io::{self, Write};

use podwright_document::{Finding, Origin};
use serde::Serialize;
use serde_json::json;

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
    findings: Vec<FindingEntry<'a>>,
}

#[derive(Serialize)]
struct FindingEntry<'a> {
    severity: &'static str,
    rule: &'static str,
    field: String,
    line: usize,
    column: usize,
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
    fn open(&self, out: &mut dyn Write) -> io::Result<()> {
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
            findings: resource.findings.iter().map(|finding| FindingEntry::new(finding, resource)).collect(),
        };
        out.extend(b",\n");
        Ok(serde_json::to_writer(out, &entry)?)
    }

    fn close(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let Summary { valid, invalid, warnings, version, .. } = summary;
        let skipped: usize = summary.skipped.values().sum();
        let totals = json!({ "valid": valid, "invalid": invalid, "skipped": skipped, "warnings": warnings });
        writeln!(out, "\n],\n\"summary\":{totals},\n\"kubernetesVersion\":\"{version}\"}}")
    }
}

impl<'a> FindingEntry<'a> {
    fn new(finding: &'a Finding, resource: &Resource) -> Self {
        let position = resource.position_of(finding);
        Self {
            severity: finding.severity.name(),
            rule: finding.rule.name(),
            field: finding.field.to_string(),
            line: position.line,
            column: position.column,
            message: &finding.message,
            help: finding.help.as_deref(),
            related: finding
                .related
                .iter()
                .filter_map(|other| RelatedEntry::new(&other.origin, &other.label))
                .collect(),
        }
    }
}

impl<'a> RelatedEntry<'a> {
    fn new(origin: &'a Origin, message: &'a str) -> Option<Self> {
        let position = origin.position()?;
        Some(Self { file: origin.file()?, line: position.line, column: position.column, message })
    }
}
