//! What bounds the time and memory that one object's schema and rules can take.

use std::fmt;

/// The server's limit on the cost of evaluating one rule once.
pub(super) const RULE_COST: u64 = 1_000_000;
/// The server's limit on the cost of all the rules of one object.
const OBJECT_COST: u64 = 10_000_000;
/// The server counts some work as free, such as comparing nested lists. Steps count all of it.
const STEPS: u64 = 25_000_000;
/// How many bytes of text can be read or copied in one step.
const BYTES_PER_STEP: usize = 4;

/// A limit that was reached. It prints as the end of "checking stopped: ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    RuleCost,
    ObjectCost,
    Steps,
    Depth,
    PatternMemory,
}

/// What is left for one object.
pub(super) struct Budget {
    steps: u64,
    object_cost: u64,
    rule_cost: u64,
}

impl Limit {
    /// How many schemas may apply one inside another, which ends a `$ref` that leads to itself.
    pub(super) const DEPTH: usize = 200;
    /// The memory for one pattern's automaton, in bytes.
    pub(super) const PATTERN_BYTES: usize = 2 << 20;
}

impl Budget {
    pub(super) fn new() -> Self {
        Self { steps: STEPS, object_cost: OBJECT_COST, rule_cost: 0 }
    }

    /// Takes steps, and leaves it to the next [`step`](Self::step) to notice that none are left.
    #[inline]
    pub(super) fn charge(&mut self, count: usize) {
        self.steps = self.steps.saturating_sub(count as u64);
    }

    #[inline]
    pub(super) fn step(&mut self, count: usize) -> Result<(), Limit> {
        self.charge(count);
        if self.steps == 0 { Err(Limit::Steps) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn step_over(&mut self, bytes: usize) -> Result<(), Limit> {
        self.step(bytes / BYTES_PER_STEP)
    }

    /// Adds to the cost of the rule being evaluated, in the server's units.
    #[inline]
    pub(super) fn pay(&mut self, cost: u64) -> Result<(), Limit> {
        self.rule_cost = self.rule_cost.saturating_add(cost);
        if self.rule_cost > RULE_COST { Err(Limit::RuleCost) } else { Ok(()) }
    }

    /// Moves the cost of the rule that has just ended to the object's account.
    pub(super) fn settle(&mut self) -> Result<(), Limit> {
        let cost = std::mem::take(&mut self.rule_cost);
        self.object_cost = self.object_cost.checked_sub(cost).ok_or(Limit::ObjectCost)?;
        Ok(())
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RuleCost => write!(f, "a rule costs more than the server's limit of {RULE_COST}"),
            Self::ObjectCost => {
                write!(f, "the rules cost more than the server's limit of {OBJECT_COST} in all")
            }
            Self::Steps => write!(f, "the schema takes more than the limit of {STEPS} steps for one object"),
            Self::Depth => write!(f, "schemas nest deeper than the limit of {}", Self::DEPTH),
            Self::PatternMemory => {
                write!(f, "a pattern needs more than the limit of {} MiB", Self::PATTERN_BYTES >> 20)
            }
        }
    }
}
