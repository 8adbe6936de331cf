//! Findings with their excerpts, then the totals.

use std::io::{self, Write};

use super::totals::Totals;
use super::{Excerpts, Layout};
use crate::pipeline::{Resource, Summary};

pub(super) struct Pretty(pub(super) Excerpts);

impl Layout for Pretty {
    fn resource(&self, resource: &Resource, out: &mut Vec<u8>) -> io::Result<()> {
        let draw = |finding| self.0.draw(finding, resource.subject().as_deref());
        resource.findings.iter().try_for_each(|finding| writeln!(out, "{}", draw(finding)))
    }

    fn close(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{}", Totals(summary))
    }
}
