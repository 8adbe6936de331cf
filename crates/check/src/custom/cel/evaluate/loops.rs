//! Running `all`, `map` and the other loops.

use super::{Evaluator, Operands};
use crate::custom::cel::expr::{Loop, LoopKind};
use crate::custom::cel::value::{STEPS_PER_NEW_ITEM, Value};
use crate::custom::cel::{Outcome, error, library};

impl<'a> Evaluator<'a, '_> {
    #[inline(never)]
    pub(super) fn repeat(&mut self, repeat: &'a Loop) -> Outcome<Value<'a>> {
        let (range, body, outer) = (self.value(&repeat.range)?, &repeat.body, self.locals.len());
        match repeat.kind {
            LoopKind::Quantifier(junction) => {
                let mut operands = Operands { junction, fault: None };
                let is_settled = self.rounds(repeat, &range, |this| operands.settles(this.truth(body)))?;
                Ok(if is_settled { junction.decisive() } else { operands.result()? }.into())
            }
            LoopKind::ExistsOne => {
                let mut count = 0_usize;
                self.rounds(repeat, &range, |this| {
                    this.truth(body).map(|holds| count += usize::from(holds)).map(|()| false)
                })?;
                Ok((count == 1).into())
            }
            kind => {
                // Each round's first variable, and what the body made of it.
                let mut made = Vec::new();
                self.rounds(repeat, &range, |this| {
                    this.budget.step(STEPS_PER_NEW_ITEM)?;
                    made.push((this.locals.get(outer).cloned().unwrap_or(Value::Null), this.value(body)?));
                    Ok(false)
                })?;
                self.gather(kind, made)
            }
        }
    }

    fn gather(&mut self, kind: LoopKind, mut made: Vec<(Value<'a>, Value<'a>)>) -> Outcome<Value<'a>> {
        Ok(match kind {
            LoopKind::Values => made.into(),
            LoopKind::Sort => {
                library::sort_by(&mut made, |(_, key)| key, self.budget)?;
                made.into_iter().map(|(item, _)| item).collect::<Vec<_>>().into()
            }
            LoopKind::Entries => {
                let mut entries = Vec::new();
                for (_, map) in made {
                    let Value::Map(map) = map else { return Err(error("an entry is not a map")) };
                    for (key, value) in map.pairs(self.budget)?.iter().cloned() {
                        self.insert(&mut entries, key, value)?
                            .then_some(())
                            .ok_or_else(|| error("a key is made twice"))?;
                    }
                }
                entries.into()
            }
            _ => made.into_iter().map(|(_, item)| item).collect::<Vec<_>>().into(),
        })
    }

    /// Runs `round` on each element that passes the filter until it returns true, and says whether it did.
    fn rounds(
        &mut self,
        repeat: &'a Loop,
        range: &Value<'a>,
        mut round: impl FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let mut visit = |this: &mut Self, first: Value<'a>, second: Value<'a>| {
            let outer = this.locals.len();
            this.locals.push(first);
            this.locals.extend(repeat.has_two_variables.then_some(second));
            let is_done =
                repeat.filter.as_ref().map_or(Ok(true), |filter| this.truth(filter)).and_then(|passes| {
                    this.budget.pay(if passes { repeat.kind.overhead() - 1 } else { 1 })?;
                    Ok(passes && round(this)?)
                });
            this.locals.truncate(outer);
            is_done
        };
        match range {
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    let (first, second) =
                        if repeat.has_two_variables { (index.into(), item?) } else { (item?, Value::Null) };
                    if visit(self, first, second)? {
                        return Ok(true);
                    }
                }
            }
            Value::Map(entries) => {
                for (key, value) in entries.pairs(self.budget)?.iter().cloned() {
                    if visit(self, key, value)? {
                        return Ok(true);
                    }
                }
            }
            _ => return Err(error("a loop needs a list or a map")),
        }
        Ok(false)
    }
}
