//! SARIF 2.1.0, for code scanning. The results come first, so that they need not be held.

use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use podwright_document::{Position, Printable};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Layout, in_full};
use crate::explain::Explanation;
use crate::pipeline::{Resource, Summary};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) struct Sarif;

/// SARIF's `result`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    rule_id: &'static str,
    level: &'static str,
    message: Message,
    locations: [Location; 1],
    related_locations: Vec<Location>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    physical_location: PhysicalLocation,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
}

impl Layout for Sarif {
    fn open(&self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        write!(out, r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"#)?;
        write!(out, r#""columnKind":"unicodeCodePoints","results":["#)
    }

    fn separator(&self) -> &'static [u8] {
        b","
    }

    fn resource(&self, resource: &Resource, out: &mut Vec<u8>) -> io::Result<()> {
        for finding in &resource.findings {
            let related = finding.related.iter().enumerate().filter_map(|(id, other)| {
                let place = Location::new(other.origin.file()?, other.origin.position()?);
                let message = Some(Message::new(&Printable(&other.label).to_string()));
                Some(Location { id: Some(id), message, ..place })
            });
            let result = Outcome {
                rule_id: finding.rule.name(),
                level: finding.severity.name(),
                message: Message::new(&in_full(resource, finding)),
                locations: [Location::new(resource.file_of(finding), resource.position_of(finding))],
                related_locations: related.collect(),
            };
            out.extend(b",\n");
            serde_json::to_writer(&mut *out, &result)?;
        }
        Ok(())
    }

    fn close(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let pages = summary.rules.iter().filter_map(|rule| rule.name().parse().ok());
        let rules: Value = pages.map(describe).collect();
        let tool = json!({ "driver": { "name": "podwright", "version": env!("CARGO_PKG_VERSION"), "rules": rules } });
        let invocations =
            json!([{ "executionSuccessful": summary.unreadable.is_empty() && summary.objects() > 0 }]);
        writeln!(out, "\n],\n\"invocations\":{invocations},\n\"tool\":{tool}}}]}}")
    }
}

fn describe(page: Explanation) -> Value {
    json!({
        "id": page.rule,
        "shortDescription": { "text": page.title() },
        "fullDescription": { "text": page.description() },
        "help": { "text": page.description(), "markdown": page.body() },
    })
}

impl Message {
    /// Even in plain text, viewers make a link of `[text](target)`.
    fn new(text: &str) -> Self {
        Self { text: text.replace("](", "\\](") }
    }
}

impl Location {
    fn new(file: &str, Position { line, column }: Position) -> Self {
        let scheme = if Path::new(file).is_absolute() { "file:///" } else { "" };
        let path = file.replace(std::path::MAIN_SEPARATOR, "/");
        let uri = format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches('/'), NOT_IN_PATH));
        let region = Region { start_line: line, start_column: column };
        Self {
            id: None,
            physical_location: PhysicalLocation { artifact_location: Artifact { uri }, region },
            message: None,
        }
    }
}
