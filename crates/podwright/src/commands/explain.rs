//! `podwright explain`.

use std::process::ExitCode;

use anyhow::Result;
use podwright::explain::Explanation;

use crate::shell::output;

const MANUAL_HEADING: &str = "\
# Rules

<!-- Made from crates/podwright/rules by `podwright explain --markdown > docs/rules.md`. Do not edit. -->

Every finding names its rule. `podwright explain RULE` shows the same text in a terminal. A sample is the file
`input.yaml`, given to `podwright check` unless the rule shows another command.

| Rule | Finds |
| --- | --- |
";

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  podwright explain selector-mismatch")]
pub(crate) struct Args {
    /// The name in a finding's brackets; without one, all rules are listed
    rule: Option<String>,

    /// Write every rule's explanation as one Markdown page
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    output::print(match args.rule {
        Some(rule) => for_terminal(rule.parse()?),
        None if args.markdown => manual(),
        None => list(),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn list() -> String {
    let width = Explanation::ALL.iter().map(|page| page.rule.len()).max().unwrap_or(0);
    Explanation::ALL.iter().map(|page| format!("{:width$}  {}\n", page.rule, page.title())).collect()
}

fn for_terminal(page: Explanation) -> String {
    let body = restyle(page, |line| match line {
        Line::Heading(heading) => format!("{heading}:\n"),
        Line::Fence { file: Some(file), .. } => format!("    # {file}\n"),
        Line::Fence { .. } => String::new(),
        Line::Code(code) => format!("{}\n", format!("    {code}").trim_end()),
        Line::Prose(prose) => format!("{prose}\n"),
    });
    format!("{}: {}\n\n{body}", page.rule, page.title())
}

fn manual() -> String {
    let row = |page: &Explanation| format!("| [`{0}`](#{0}) | {1} |\n", page.rule, page.title());
    let section = |&page: &Explanation| {
        let body = restyle(page, |line| match line {
            Line::Heading(heading) => format!("**{heading}**\n"),
            Line::Fence { fence, file: Some(file) } => format!("`{file}`:\n\n{fence}\n"),
            Line::Fence { fence: text, .. } | Line::Code(text) | Line::Prose(text) => format!("{text}\n"),
        });
        format!("\n## {}\n\n{}.\n\n{body}", page.rule, page.title())
    };
    let (rows, sections) = (Explanation::ALL.iter().map(row), Explanation::ALL.iter().map(section));
    std::iter::once(MANUAL_HEADING.to_owned()).chain(rows).chain(sections).collect()
}

/// A line of a rule's page.
enum Line<'a> {
    Heading(&'a str),
    Fence { fence: &'a str, file: Option<&'a str> },
    Code(&'a str),
    Prose(&'a str),
}

fn restyle(page: Explanation, write: impl Fn(Line<'_>) -> String) -> String {
    let mut in_code = false;
    let sort = |line: &'static str| {
        if line.starts_with("```") {
            in_code = !in_code;
            let (fence, file) = line.split_once(' ').unzip();
            return Line::Fence { fence: fence.unwrap_or(line), file };
        }
        match line.strip_prefix("## ") {
            _ if in_code => Line::Code(line),
            Some(heading) => Line::Heading(heading),
            None => Line::Prose(line),
        }
    };
    page.body().lines().map(sort).map(write).collect()
}
