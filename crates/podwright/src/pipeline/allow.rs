//! Comments that turn a warning off: `# podwright: allow RULE, RULE`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::HashMap;
use memchr::memmem::Finder;
use podwright_document::{Finding, Source};

/// The rules that a document's comments allow, each with its ranges of lines, in order and apart.
#[derive(Debug, Default)]
pub(super) struct Allowances(HashMap<String, Vec<RangeInclusive<usize>>>);

impl Allowances {
    /// A comment covers the field that it follows or precedes, with all that is nested in it. One above
    /// a document's first field covers the document.
    pub(super) fn of(source: &Source) -> Self {
        static MARK: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("podwright:"));
        let mut allowances = Self::default();
        if MARK.find(source.text().as_bytes()).is_none() {
            return allowances;
        }
        // Rules whose field is yet to come, and those whose field has not ended, with its depth and line.
        let (mut waiting, mut open) = (Vec::new(), Vec::<(&str, usize, usize)>::new());
        let mut is_first_field = true;
        for (number, line) in (source.start().line..).zip(source.text().lines()) {
            waiting.extend(rules_in(line));
            let Some(depth) = depth(line) else { continue };
            while let Some((rule, _, first)) = open.pop_if(|(_, own, _)| depth <= *own) {
                allowances.add(rule, first..=number - 1);
            }
            let own_depth = if std::mem::take(&mut is_first_field) { 0 } else { depth };
            open.extend(waiting.drain(..).map(|rule| (rule, own_depth, number)));
        }
        open.into_iter().rev().for_each(|(rule, _, first)| allowances.add(rule, first..=usize::MAX));
        allowances
    }

    /// Fields come here as they end, so one takes the place of those nested in it.
    fn add(&mut self, rule: &str, lines: RangeInclusive<usize>) {
        let ranges = self.0.entry(rule.into()).or_default();
        ranges.truncate(ranges.partition_point(|earlier| earlier.start() < lines.start()));
        ranges.push(lines);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn cover(&self, finding: &Finding) -> bool {
        let line = finding.origin.position().map_or(0, |position| position.line);
        let ranges = self.0.get(finding.rule.name()).map_or(&[][..], Vec::as_slice);
        ranges
            .get(ranges.partition_point(|lines| *lines.end() < line))
            .is_some_and(|lines| lines.contains(&line))
    }
}

fn rules_in(line: &str) -> impl Iterator<Item = &str> {
    let list = line.split('#').skip(1).find_map(|comment| {
        comment.trim_start().strip_prefix("podwright:")?.trim_start().strip_prefix("allow ")
    });
    list.unwrap_or_default().split(',').filter_map(|item| item.split_whitespace().next())
}

/// Orders lines by nesting, from 1. An item is inside a key of the same indentation. Comments have none.
fn depth(line: &str) -> Option<usize> {
    let content = line.trim_start();
    let indent = line.len() - content.len();
    (!content.is_empty() && !content.starts_with('#'))
        .then(|| 1 + 2 * indent + usize::from(content.starts_with('-')))
}
