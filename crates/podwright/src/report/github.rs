//! GitHub Actions' workflow commands, which it shows beside the lines of a pull request.

use std::io::{self, Write};

use podwright_document::{Position, Printable};

use super::{Layout, Totals, in_full};
use crate::pipeline::{Resource, Summary};

pub(super) struct Github;

impl Layout for Github {
    fn resource(&self, resource: &Resource, out: &mut Vec<u8>) -> io::Result<()> {
        resource.findings.iter().try_for_each(|finding| {
            let Position { line, column } = resource.position_of(finding);
            let file = escape(&Printable(resource.file_of(finding)).to_string())
                .replace(':', "%3A")
                .replace(',', "%2C");
            let (severity, rule, text) =
                (finding.severity.name(), finding.rule, escape(&in_full(resource, finding)));
            writeln!(out, "::{severity} file={file},line={line},col={column},title={rule}::{text}")
        })
    }

    fn close(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        // The totals name kinds, and a runner obeys the older form of command anywhere in a plain line.
        out.write_all(Totals(summary).to_string().replace("##[", "## [").as_bytes())
    }
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
