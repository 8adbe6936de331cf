//! JUnit XML, with a test case for each resource.

use std::io::{self, Write};

use podwright_check::Status;
use podwright_document::{Printable, Severity};
use quick_xml::escape::escape;

use super::{Layout, in_full};
use crate::pipeline::{Resource, Skip, Summary};

pub(super) struct Junit;

impl Layout for Junit {
    /// The counts come first.
    fn open_at_end(&self) -> bool {
        true
    }

    fn open(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let (failures, skipped) = (summary.invalid, summary.skipped.values().sum::<usize>());
        let tests = summary.valid + failures + skipped;
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="0""#);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<testsuites name="podwright" {counts}>"#)?;
        writeln!(out, r#"  <testsuite name="Kubernetes {}" {counts} skipped="{skipped}">"#, summary.version)
    }

    fn resource(&self, resource: &Resource, out: &mut Vec<u8>) -> io::Result<()> {
        let (file, line) = (text(&resource.file), resource.line);
        let name = text(&format!("{} at line {line}", resource.subject().as_deref().unwrap_or("document")));
        write!(out, r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{line}">"#)?;
        let described = |severity| -> String {
            let findings = resource.findings.iter().filter(|finding| finding.severity == severity);
            let describe = |finding| {
                let (file, at) = (text(resource.file_of(finding)), resource.position_of(finding));
                let (rule, details) = (finding.rule, escape(in_full(resource, finding)));
                format!("{file}:{}:{}: {}[{rule}]: {details}\n", at.line, at.column, severity.name())
            };
            findings.map(describe).collect()
        };
        if let Some(first) = resource.findings.iter().find(|finding| finding.severity == Severity::Error) {
            let (rule, message) = (first.rule, text(&first.message));
            write!(
                out,
                r#"<failure type="{rule}" message="{message}">{}</failure>"#,
                described(Severity::Error)
            )?;
        }
        if let (Status::Skipped, Some(reason)) = (resource.status(), resource.skipped.map(Skip::name)) {
            write!(out, r#"<skipped message="{reason}"/>"#)?;
        }
        let warnings = described(Severity::Warning);
        if !warnings.is_empty() {
            write!(out, "<system-out>{warnings}</system-out>")?;
        }
        writeln!(out, "</testcase>")
    }

    fn close(&self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "  </testsuite>\n</testsuites>")
    }
}

/// XML has no way to write most control characters.
fn text(text: &str) -> String {
    escape(Printable(text).to_string()).into_owned()
}
