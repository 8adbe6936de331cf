//! Objects go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use podwright::document::{Finding, Node, has_errors, map, to_yaml};
use podwright::parallel;
use podwright::report::Excerpts;

use super::exit;

// The `--output` of a command that makes objects.
#[derive(Debug, clap::Args)]
pub(crate) struct OutputArgs {
    /// How to write the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    pub(crate) output: ObjectFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum ObjectFormat {
    #[default]
    Yaml,
    Json,
}

impl OutputArgs {
    /// Prints the findings and, unless one is an error, the objects: a YAML stream or a JSON `List`.
    pub(crate) fn write_objects(&self, objects: Vec<Node>, findings: &[Finding]) -> Result<ExitCode> {
        self.write(
            objects,
            findings,
            |items| map! { "apiVersion" => "v1", "kind" => "List", "items" => items },
        )
    }

    /// As [`write_objects`](Self::write_objects), but of one document as it is.
    pub(crate) fn write_document(&self, document: Node, findings: &[Finding]) -> Result<ExitCode> {
        self.write(vec![document], findings, |mut only| only.pop().unwrap_or_default())
    }

    fn write(
        &self,
        items: Vec<Node>,
        findings: &[Finding],
        as_json: fn(Vec<Node>) -> Node,
    ) -> Result<ExitCode> {
        print_findings(findings);
        if !has_errors(findings) {
            match self.output {
                ObjectFormat::Yaml => print(items.iter().map(to_yaml).collect::<Vec<_>>().join("---\n"))?,
                ObjectFormat::Json => print(serde_json::to_string_pretty(&as_json(items))? + "\n")?,
            }
        }
        Ok(exit::for_findings(findings))
    }
}

/// Writes to standard output. Unlike `print!`, a closed pipe is an error and not a panic.
pub(crate) fn print(text: impl Display) -> io::Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    write!(stdout, "{text}")?;
    stdout.flush()
}

/// Draws findings on standard error.
pub(crate) fn print_findings(findings: &[Finding]) {
    const FINDINGS_AT_ONCE: usize = 2048;
    let excerpts = Excerpts::new(wants_color(&io::stderr()));
    for batch in findings.chunks(FINDINGS_AT_ONCE) {
        eprint_line(parallel::map(batch, |finding| excerpts.draw(finding, None)).join("\n"));
    }
}

/// Writes `error: ...` and its causes to standard error.
pub(crate) fn print_error(error: &anyhow::Error) {
    const STYLE: Style = AnsiColor::BrightRed.on_default().bold();
    eprint_line(format_args!("{STYLE}error{STYLE:#}: {error:#}"));
}

/// Writes a line to standard error, without its colours where they are not wanted.
pub(crate) fn eprint_line(line: impl Display) {
    // There is nowhere left to report a failure.
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Whether the stream is a terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` says otherwise.
pub(crate) fn wants_color(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}
