//! What each rule checks. One page in `rules/` feeds the terminal, the manual and SARIF.

use std::str::FromStr;

use podwright_document::{Quoted, closest};

const PAGES: &[Explanation] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// A rule's page.
#[derive(Clone, Copy, Debug)]
pub struct Explanation {
    /// The rule's name.
    pub rule: &'static str,
    /// Markdown: a title, why it matters, and a wrong and a right sample.
    pub page: &'static str,
}

/// A name that no rule has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no rule {}; {}", Quoted(.0), hint(.0))]
pub struct UnknownRule(pub String);

impl Explanation {
    /// Every rule's, by name.
    pub const ALL: &[Self] = PAGES;

    /// What the rule finds, in one line.
    pub fn title(self) -> &'static str {
        self.page.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// The page below its title.
    pub fn body(self) -> &'static str {
        self.page.split_once('\n').map_or("", |(_, body)| body.trim())
    }

    /// Why it matters: the text above the samples.
    pub fn description(self) -> &'static str {
        let end = ["\n## ", "\n```"].iter().filter_map(|mark| self.body().find(mark)).min();
        end.and_then(|end| self.body().get(..end)).unwrap_or(self.body()).trim()
    }
}

impl FromStr for Explanation {
    type Err = UnknownRule;

    fn from_str(rule: &str) -> Result<Self, UnknownRule> {
        Self::ALL.iter().copied().find(|page| page.rule == rule).ok_or_else(|| UnknownRule(rule.into()))
    }
}

fn hint(name: &str) -> String {
    match closest(name, PAGES.iter().map(|page| page.rule)) {
        Some(similar) => format!("did you mean `{similar}`?"),
        None => "`podwright explain` lists them".into(),
    }
}
