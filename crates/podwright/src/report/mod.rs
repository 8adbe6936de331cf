//! Findings, as people and programs read them.
//!
//! To add a format, implement `Layout` in a module of its own and name it in [`Format`].

mod excerpt;
mod json;
mod pretty;
mod totals;

use std::io::{self, Write};

pub use excerpt::Excerpts;

use crate::parallel::for_each_in_order;
use crate::pipeline::{Resource, Summary};

const RESOURCES_PER_TASK: usize = 256;

/// A way to write verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its lines of the file
    #[default]
    Pretty,
    /// An entry for every document
    Json,
}

/// Writes verdicts as they arrive.
pub struct Reporter<W> {
    layout: Box<dyn Layout>,
    out: W,
    has_entries: bool,
}

/// The parts of a format.
trait Layout: Sync {
    fn open(&self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// What each entry begins with, and the very first does without.
    fn separator(&self) -> &'static [u8] {
        b""
    }

    /// Writes the entries for one resource, if it has any. Runs on any core.
    fn resource(&self, resource: &Resource, out: &mut Vec<u8>) -> io::Result<()>;

    fn close(&self, summary: &Summary, out: &mut dyn Write) -> io::Result<()>;
}

impl<W: Write> Reporter<W> {
    /// Begins a report. Only formats for people have colours.
    pub fn new(format: Format, colored: bool, mut out: W) -> io::Result<Self> {
        let layout: Box<dyn Layout> = match format {
            Format::Pretty => Box::new(pretty::Pretty(Excerpts::new(colored))),
            Format::Json => Box::new(json::Json),
        };
        layout.open(&mut out)?;
        Ok(Self { layout, out, has_entries: false })
    }

    /// Writes the next resources.
    pub fn write(&mut self, resources: &[Resource]) -> io::Result<()> {
        let layout = &*self.layout;
        let render = |resources: &[Resource]| {
            let mut text = Vec::new();
            resources.iter().try_for_each(|resource| layout.resource(resource, &mut text)).map(|()| text)
        };
        for_each_in_order(resources.chunks(RESOURCES_PER_TASK), render, |text| {
            let text = text?;
            let first = text.strip_prefix(layout.separator()).filter(|_| !self.has_entries);
            self.has_entries |= !text.is_empty();
            self.out.write_all(first.unwrap_or(&text))
        })
    }

    /// Ends the report.
    pub fn finish(mut self, summary: &Summary) -> io::Result<()> {
        self.layout.close(summary, &mut self.out)?;
        self.out.flush()
    }
}
