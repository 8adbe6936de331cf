//! Findings, as people and programs read them.
//!
//! To add a format, implement `Layout` in a module of its own and name it in [`Format`].

mod excerpt;
mod github;
mod json;
mod junit;
mod pretty;
mod sarif;
mod short;
mod totals;

use std::io::{self, Write};

pub use excerpt::Excerpts;
pub use json::JsonFinding;
use podwright_document::{Finding, Printable};
pub use totals::Totals;

use crate::parallel::for_each_in_order;
use crate::pipeline::{Resource, Summary};

const RESOURCES_PER_TASK: usize = 256;

/// A way to write verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its lines of the file
    #[default]
    Pretty,
    /// A line for each finding
    Short,
    /// An entry for every document
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, with a test case for each resource
    Junit,
    /// Annotations for GitHub Actions
    Github,
}

/// Writes verdicts as they arrive.
pub struct Reporter<W> {
    layout: Box<dyn Layout>,
    out: W,
    /// The entries so far, if they must wait for the totals.
    held: Option<Vec<u8>>,
    has_entries: bool,
}

/// The parts of a format.
trait Layout: Sync {
    /// Whether [`open`](Self::open) needs the totals. Otherwise it is given none.
    fn open_at_end(&self) -> bool {
        false
    }

    fn open(&self, _summary: &Summary, _out: &mut dyn Write) -> io::Result<()> {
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
    /// Begins a report. Only [`Format::Pretty`] has colours.
    pub fn new(format: Format, colored: bool, mut out: W) -> io::Result<Self> {
        let layout: Box<dyn Layout> = match format {
            Format::Pretty => Box::new(pretty::Pretty(Excerpts::new(colored))),
            Format::Short => Box::new(short::Short),
            Format::Json => Box::new(json::Json),
            Format::Sarif => Box::new(sarif::Sarif),
            Format::Junit => Box::new(junit::Junit),
            Format::Github => Box::new(github::Github),
        };
        let held = layout.open_at_end().then(Vec::new);
        if held.is_none() {
            layout.open(&Summary::default(), &mut out)?;
        }
        Ok(Self { layout, out, held, has_entries: false })
    }

    /// Writes the next resources.
    pub fn write(&mut self, resources: &[Resource]) -> io::Result<()> {
        let layout = &*self.layout;
        let out: &mut dyn Write = if let Some(held) = &mut self.held { held } else { &mut self.out };
        let render = |resources: &[Resource]| {
            let mut text = Vec::new();
            resources.iter().try_for_each(|resource| layout.resource(resource, &mut text)).map(|()| text)
        };
        for_each_in_order(resources.chunks(RESOURCES_PER_TASK), render, |text| {
            let text = text?;
            let first = text.strip_prefix(layout.separator()).filter(|_| !self.has_entries);
            self.has_entries |= !text.is_empty();
            out.write_all(first.unwrap_or(&text))
        })?;
        out.flush()
    }

    /// Ends the report.
    pub fn finish(mut self, summary: &Summary) -> io::Result<()> {
        if let Some(held) = &self.held {
            self.layout.open(summary, &mut self.out)?;
            self.out.write_all(held)?;
        }
        self.layout.close(summary, &mut self.out)?;
        self.out.flush()
    }
}

/// A finding's message, field and help, as printable lines.
fn in_full(resource: &Resource, finding: &Finding) -> String {
    let place =
        Some(excerpt::place(finding, resource.subject().as_deref())).filter(|place| !place.is_empty());
    let lines =
        [Some(finding.message.clone()), place.map(|place| format!("at {place}"))].into_iter().flatten();
    let help = finding.help.iter().flat_map(|help| help.lines()).map(|line| format!("help: {line}"));
    lines.chain(help).map(|line| Printable(&line).to_string()).collect::<Vec<_>>().join("\n")
}
