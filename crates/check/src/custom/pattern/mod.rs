//! Regular expressions as the server reads them, matched within a budget.

mod translate;

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::pool::Pool;
use regex_automata::{Anchored, Input, MatchKind};
use regex_syntax::hir::{Hir, HirKind};

use super::limits::{Budget, Limit};

/// The server's own limit is far higher, but no real pattern comes near this.
const LONGEST: usize = 50_000;
/// The server's limit.
const MOST_REPEATS: u32 = 1000;
const MOST_STEPS_TO_PARSE: usize = 10_000_000;
/// What it takes to fill an automaton's memory once.
const STEPS_TO_FILL: usize = 2_000_000;

/// A pattern in Go's syntax. It is compiled when it is first used.
pub(super) struct Pattern {
    source: String,
    forward: OnceLock<Result<Automaton, PatternError>>,
    backward: OnceLock<Result<Automaton, PatternError>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum PatternError {
    /// What is wrong, to follow "it".
    Syntax(String),
    Limit(Limit),
}

/// A lazy DFA, which unlike a general engine gives up on a pattern that would be slow.
struct Automaton {
    dfa: Box<DFA>,
    caches: Pool<Option<Cache>>,
}

impl Pattern {
    pub(super) fn new(source: &str) -> Self {
        Self { source: source.into(), forward: OnceLock::new(), backward: OnceLock::new() }
    }

    pub(super) fn source(&self) -> &str {
        &self.source
    }

    /// Why the server would refuse this pattern, to follow "it".
    pub(super) fn syntax_error(&self) -> Option<String> {
        match self.parse() {
            Err(PatternError::Syntax(error)) => Some(error),
            _ => None,
        }
    }

    pub(super) fn is_match(&self, text: &str, budget: &mut Budget) -> Result<bool, PatternError> {
        budget.step_over(text.len())?;
        Ok(self.automaton(false, budget)?.search(&Input::new(text).earliest(true), budget)?.is_some())
    }

    /// The first match that starts at or after `from`.
    pub(super) fn find(
        &self,
        text: &str,
        from: usize,
        budget: &mut Budget,
    ) -> Result<Option<Range<usize>>, PatternError> {
        let rest = Input::new(text).range(from.min(text.len())..);
        // Finding where a match ends can mean reading all the rest, but only a branch that fails late does.
        budget.step_over(rest.get_span().len() / 2)?;
        let Some(end) = self.automaton(false, budget)?.search(&rest, budget)? else { return Ok(None) };
        let matched = Input::new(text).range(rest.start()..end).anchored(Anchored::Yes);
        Ok(self.automaton(true, budget)?.search(&matched, budget)?.map(|start| start..end))
    }

    /// The parsed pattern, and the steps that parsing took.
    fn parse(&self) -> Result<(Hir, usize), PatternError> {
        if self.source.len() > LONGEST {
            return Err(Limit::PatternMemory.into());
        }
        let translated =
            translate::from_go(&self.source).map_err(|error| PatternError::Syntax(error.into()))?;
        if translated.steps > MOST_STEPS_TO_PARSE {
            return Err(Limit::PatternMemory.into());
        }
        let parsed = regex_syntax::parse(&translated.text).map_err(|error| {
            PatternError::Syntax(match error {
                regex_syntax::Error::Parse(error) => format!("has a mistake: {}", error.kind()),
                _ => "names a class of characters that does not exist".into(),
            })
        })?;
        match repeats(&parsed) {
            ..=MOST_REPEATS => Ok((parsed, translated.steps)),
            _ => Err(PatternError::Syntax(format!("repeats something more than {MOST_REPEATS} times"))),
        }
    }

    fn automaton(&self, is_backward: bool, budget: &mut Budget) -> Result<&Automaton, PatternError> {
        let (cell, mut steps) = (if is_backward { &self.backward } else { &self.forward }, 0);
        let built = cell.get_or_init(|| {
            let (parsed, steps_to_parse) = self.parse()?;
            let built = Automaton::new(&parsed, is_backward);
            steps = steps_to_parse
                + built.as_ref().map_or(STEPS_TO_FILL, |built| built.dfa.get_nfa().memory_usage());
            Ok(built?)
        });
        budget.step(steps)?;
        built.as_ref().map_err(Clone::clone)
    }
}

impl Automaton {
    fn new(pattern: &Hir, is_backward: bool) -> Result<Self, Limit> {
        let nfa = thompson::Config::new()
            .reverse(is_backward)
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(Limit::PATTERN_BYTES));
        let nfa = thompson::Compiler::new().configure(nfa).build_from_hir(pattern);
        let dfa = DFA::config()
            .match_kind(if is_backward { MatchKind::All } else { MatchKind::LeftmostFirst })
            .cache_capacity(Limit::PATTERN_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = nfa.ok().and_then(|nfa| DFA::builder().configure(dfa).build_from_nfa(nfa).ok());
        Ok(Self { dfa: Box::new(dfa.ok_or(Limit::PatternMemory)?), caches: Pool::new(|| None) })
    }

    /// Where a match ends, in the automaton's direction.
    fn search(&self, input: &Input<'_>, budget: &mut Budget) -> Result<Option<usize>, Limit> {
        let mut cache = self.caches.get();
        // Earlier texts may be what filled the cache, so there is a second try with an empty one.
        for _ in 0..2 {
            let states = cache.get_or_insert_with(|| self.dfa.create_cache());
            let found = match self.dfa.get_nfa().is_reverse() {
                true => self.dfa.try_search_rev(states, input),
                false => self.dfa.try_search_fwd(states, input),
            };
            if let Ok(found) = found {
                return Ok(found.map(|half| half.offset()));
            }
            *cache = None;
            budget.step(STEPS_TO_FILL)?;
        }
        Err(Limit::PatternMemory)
    }
}

/// How often the most repeated part is written out, with repetitions inside others multiplied.
fn repeats(pattern: &Hir) -> u32 {
    let inner = pattern.kind().subs().iter().map(repeats).max().unwrap_or(1);
    match pattern.kind() {
        HirKind::Repetition(repetition) => {
            inner.saturating_mul(repetition.max.unwrap_or(repetition.min).max(1))
        }
        _ => inner,
    }
}

impl From<Limit> for PatternError {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_patterns_as_go_does() {
        for (pattern, matches, does_not) in [
            (r"^\d\w\s$", "1_ ", "١é "),
            (r"^a{,2}{$", "a{,2}{", "aa"),
            (r"^[\w-.]+$", "a-b.c", "a/b"),
            (r"^[a[&&~~]+$", "a[&~", "b"),
            (r"^[]a-]+$", "]-a", "b"),
            (r"^[^\D5]$", "4", "5"),
            (r"^\<\/\_\Q.*\E$", "</_.*", "</_aa"),
            (r"^[[:alpha:]\p{^Latin}]\101\x42$", "жAB", "éAB"),
            (r"(?i)\bx(?P<n>y)", "éXY", "axy"),
            (r"^[+--]$", ",", "."),
        ] {
            let is_match = |text| Pattern::new(pattern).is_match(text, &mut Budget::new());
            assert_eq!((is_match(matches), is_match(does_not)), (Ok(true), Ok(false)), "{pattern}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for pattern in
            ["(?=a)", r"(a)\1", "a**", "a{1001}", "(?x)a", r"\u0041", "[b-a]", "[a", "(", r"\Z", "*", r"\"]
        {
            assert!(Pattern::new(pattern).syntax_error().is_some(), "{pattern}");
        }
    }
}
