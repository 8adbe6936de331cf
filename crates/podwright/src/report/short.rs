//! A line for each finding, as compilers write them and editors read them.

use std::io::{self, Write};

use podwright_document::{Finding, Position, Printable};

use super::{Layout, Totals};
use crate::pipeline::{Resource, Summary};

pub(super) struct Short;

/// `web.yaml:12:7: error[rule]: message`.
fn line(resource: &Resource, finding: &Finding) -> String {
    let (Position { line, column }, Finding { severity, rule, message, .. }) =
        (resource.position_of(finding), finding);
    format!(
        "{}:{line}:{column}: {}[{rule}]: {}",
        Printable(resource.file_of(finding)),
        severity.name(),
        Printable(message)
    )
}

impl Layout for Short {
    fn resource(&self, resource: &Resource, out: &mut Vec<u8>) -> io::Result<()> {
        resource.findings.iter().try_for_each(|finding| writeln!(out, "{}", line(resource, finding)))
    }

    fn close(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{}", Totals(summary))
    }
}
