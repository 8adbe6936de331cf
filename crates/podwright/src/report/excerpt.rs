//! A finding drawn with the lines that it is about.
//!
//! All text comes from [`Origin::line`], which masks secrets. The source itself is never read here.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use podwright_document::{Finding, Line, Origin, Printable, Severity};

/// Places further apart than this many lines are drawn as separate excerpts.
const NEARBY_LINES: usize = 200;

/// Draws findings the way rustc does.
#[derive(Clone, Debug)]
pub struct Excerpts(Renderer);

/// A place to underline.
struct Mark<'a> {
    origin: &'a Origin,
    line: Line,
    kind: AnnotationKind,
    label: String,
}

impl Excerpts {
    /// With ANSI colours, or without.
    pub fn new(colored: bool) -> Self {
        Self(if colored { Renderer::styled() } else { Renderer::plain() })
    }

    /// The finding, ending in a line break. `subject` names the object, as in ``Deployment `web` ``.
    pub fn draw(&self, finding: &Finding, subject: Option<&str>) -> String {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(Printable(&finding.message).to_string()).id(finding.rule.name());
        let place = place(finding, subject);

        let mut group = Group::with_title(title);
        for excerpt in excerpts(marks(finding, &place)) {
            group = add_excerpt(group, excerpt);
        }
        if finding.origin.is_generated() && !place.is_empty() {
            group = group.element(Level::NOTE.message(format!("at {place}, which was generated")));
        }
        if let Some(help) = &finding.help {
            let lines: Vec<_> = help.lines().map(|line| Printable(line).to_string()).collect();
            group = group.element(Level::HELP.message(lines.join("\n")));
        }
        let drawn = self.0.render(&[group]);
        drawn.lines().filter(|line| !is_empty_heading(line)).flat_map(|line| [line, "\n"]).collect()
    }
}

/// The field and the object that a finding is about, as far as they are known. Not yet safe to print.
pub(super) fn place(finding: &Finding, subject: Option<&str>) -> String {
    match (finding.field.steps.is_empty(), subject) {
        (true, subject) => subject.unwrap_or_default().to_owned(),
        (false, None) => finding.field.to_string(),
        (false, Some(subject)) => format!("{} of {subject}", finding.field),
    }
}

/// The library gives each excerpt a second heading, with no place in it, below the one that it is given.
fn is_empty_heading(line: &str) -> bool {
    line.contains(":::") && anstream::adapter::strip_str(line).to_string().trim() == ":::"
}

/// The finding's places, its own first. A place inside a string follows the place of that string.
fn marks<'a>(finding: &'a Finding, label: &'a str) -> Vec<Mark<'a>> {
    let related = finding.related.iter().map(|other| (&other.origin, AnnotationKind::Context, &*other.label));
    let mut marks: Vec<Mark<'a>> = Vec::new();
    for (origin, kind, label) in
        [(&finding.origin, AnnotationKind::Primary, label)].into_iter().chain(related)
    {
        let mark = |origin: &'a Origin, label: &str| {
            Some(Mark { origin, line: origin.line()?, kind, label: Printable(label).to_string() })
        };
        let host = origin.in_file();
        if host != origin && marks.iter().all(|mark| mark.origin != host) {
            marks.extend(mark(host, "in this text"));
        }
        marks.extend(mark(origin, label));
    }
    marks
}

/// Groups the marks that can share an excerpt.
fn excerpts(marks: Vec<Mark<'_>>) -> Vec<Vec<Mark<'_>>> {
    let mut excerpts: Vec<Vec<Mark<'_>>> = Vec::new();
    for mark in marks {
        match excerpts.iter_mut().find(|marks| marks.first().is_some_and(|first| first.is_near(&mark))) {
            Some(excerpt) => excerpt.push(mark),
            None => excerpts.push(vec![mark]),
        }
    }
    excerpts
}

fn add_excerpt<'a>(group: Group<'a>, mut marks: Vec<Mark<'_>>) -> Group<'a> {
    let Some((source, position)) = marks.first().and_then(|at| Some((at.origin.source()?, at.line.position)))
    else {
        return group;
    };
    // The library would count the column in the excerpt, which is only part of a long line.
    let heading = annotate_snippets::Origin::path(Printable(source.name()).to_string())
        .line(position.line)
        .char_column(position.column);

    marks.sort_by_key(|mark| mark.line.position);
    let first_line = marks.first().map_or(1, |mark| mark.line.position.line);
    let (mut text, mut line_start) = (String::new(), 0);
    let mut annotations: Vec<Annotation<'a>> = Vec::new();
    let mut previous: Option<&Mark<'_>> = None;
    for mark in &marks {
        if let Some(previous) = previous {
            previous.write_gap(mark, &mut text, &mut line_start);
        }
        text.truncate(line_start);
        let span = write_line(&mark.line, &mut text);
        annotations.push(mark.kind.span(span).label((!mark.label.is_empty()).then(|| mark.label.clone())));
        previous = Some(mark);
    }
    group.element(heading).element(Snippet::source(text).line_start(first_line).annotations(annotations))
}

impl Mark<'_> {
    fn is_near(&self, other: &Self) -> bool {
        let (source, other_source) = (self.origin.source(), other.origin.source());
        source.map(std::sync::Arc::as_ptr) == other_source.map(std::sync::Arc::as_ptr)
            && self.line.is_whole
            && other.line.is_whole
            && self.line.position.line.abs_diff(other.line.position.line) <= NEARBY_LINES
    }

    /// Moves on to the line of `next`. A single line in between is shown; more are folded away unseen.
    fn write_gap(&self, next: &Self, text: &mut String, line_start: &mut usize) {
        let distance = next.line.position.line - self.line.position.line;
        for _ in 0..distance {
            text.push('\n');
            *line_start = text.len();
            if let Some(between) = (distance == 2).then(|| self.origin.line_below(1)).flatten() {
                write_line(&between, text);
            }
        }
    }
}

/// Appends the line as inert text, and returns the span of its marked part.
fn write_line(line: &Line, text: &mut String) -> Range<usize> {
    let mut append = |part: Option<&str>| {
        text.push_str(&Printable(&part.unwrap_or_default().replace('\t', "    ")).to_string());
        text.len()
    };
    let before = line.text.get(..line.span.start).unwrap_or_default();
    let is_cut = before.chars().count() + 1 < line.position.column;
    append(is_cut.then_some("..."));
    let span = append(Some(before))..append(line.text.get(line.span.clone()));
    append(line.text.get(line.span.end..));
    span
}
