//! SARIF 2.1.0, for code scanning. The results come first, so that they need not be held.

use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use podwright_document::{Position, Printable, Related};
use serde_json::{Value, json};

use super::{Layout, in_full};
use crate::explain::Explanation;
use crate::pipeline::{Resource, Summary};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) struct Sarif;

impl Layout for Sarif {
    fn open(&self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        write!(out, r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"#)?;
        write!(out, r#""columnKind":"unicodeCodePoints","results":["#)
    }

    fn separator(&self) -> &'static [u8] {
        b","
    }

    fn resource(&self, resource: &Resource, out: &mut Vec<u8>) -> io::Result<()> {
        let related = |(id, other): (usize, &Related)| {
            let place = place(other.origin.file()?, other.origin.position()?);
            Some(
                json!({ "id": id, "physicalLocation": place, "message": message(&Printable(&other.label).to_string()) }),
            )
        };
        for finding in &resource.findings {
            let result = json!({
                "ruleId": finding.rule.name(),
                "level": finding.severity.name(),
                "message": message(&in_full(resource, finding)),
                "locations": [{ "physicalLocation": place(resource.file_of(finding), resource.position_of(finding)) }],
                "relatedLocations": finding.related.iter().enumerate().filter_map(related).collect::<Value>(),
            });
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

/// Even in plain text, viewers make a link of `[text](target)`.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

fn place(file: &str, Position { line, column }: Position) -> Value {
    let scheme = if Path::new(file).is_absolute() { "file:///" } else { "" };
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let uri = format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches('/'), NOT_IN_PATH));
    json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line, "startColumn": column } })
}
