//! Checking `all`, `map` and the other loops.

use super::{Checked, Checker, Typed, Variable, invalid, total};
use crate::custom::cel::CompileError;
use crate::custom::cel::cost::{NEW_LIST, NEW_MAP, Operand, Place, Price};
use crate::custom::cel::expr::{Expr, Junction, Loop, LoopKind};
use crate::custom::cel::syntax::Macro;
use crate::custom::cel::types::Type;

impl<'s> Checker<'_, 's> {
    pub(super) fn repeat(&mut self, written: &Macro<'_>) -> Checked<'s> {
        let (kind, range) = (written.kind, self.check(written.range)?);
        let outer = self.variables.len();
        let first = self.declare(&written.variables, &range)?;
        let filter = written.filter.map(|filter| self.condition(filter)).transpose()?;
        let body = match kind {
            LoopKind::Quantifier(_) | LoopKind::ExistsOne => self.condition(written.body)?,
            _ => self.check(written.body)?,
        };
        self.variables.truncate(outer);

        let count = range.largest();
        let sorting = Price::Sort.quote(&[Operand { size: count, ..Operand::default() }]).0;
        // The server writes each loop as a fold, and counts the operations that it adds.
        let (of, once) = match kind {
            LoopKind::Quantifier(_) => (Type::Bool, 1),
            LoopKind::ExistsOne => (Type::Bool, 2),
            LoopKind::List => (body.of.clone().list(), NEW_LIST + 1),
            LoopKind::Values => (Type::map(first, body.of.clone()), NEW_MAP + 1),
            LoopKind::Entries => {
                let map = body.of.join(&Type::map(Type::Open, Type::Open));
                (map.ok_or_else(|| invalid("`transformMapEntry` needs a map for each entry"))?, NEW_MAP + 1)
            }
            LoopKind::Sort => (range.of.clone(), total([sorting, 2 * NEW_LIST + 3])),
        };
        let each = total([kind.overhead(), body.cost, filter.as_ref().map_or(0, |filter| filter.cost)]);
        let cost = total([range.cost, once, count.saturating_mul(each)]);
        let (size, item_size) =
            if of.has_fixed_size() { (None, None) } else { (Some(count), Some(body.largest())) };

        let (has_two_variables, filter) = (written.variables.len() == 2, filter.map(|filter| filter.expr));
        let lowered = Loop { kind, range: range.expr, has_two_variables, filter, body: body.expr };
        Ok(Typed { size, item_size, ..Typed::new(Expr::Loop(Box::new(lowered)), of, cost) })
    }

    /// Brings a loop's variables into scope, and returns the type of the first.
    fn declare(&mut self, names: &[&str], range: &Typed<'s>) -> Result<Type<'s>, CompileError> {
        let (key, value) = match &range.of {
            Type::List(item) => (Type::Int, Type::clone(item)),
            Type::Map(key, value) => (Type::clone(key), Type::clone(value)),
            Type::Dyn | Type::Open => (Type::Dyn, Type::Dyn),
            other => return Err(invalid(format!("a loop needs a list or a map, not `{other}`"))),
        };
        let key = (key, range.place.part(self.root, |schema| schema.values().map(|_| Place::Key)));
        let value = (value, range.place.element(self.root));
        let bound = match names {
            [first, second] if first == second => {
                return Err(invalid("a loop's two variables need different names"));
            }
            [_] if matches!(range.of, Type::List(_)) => [value, key],
            _ => [key, value],
        };
        let first = bound[0].0.clone();
        self.variables.extend(names.iter().zip(bound).map(|(&name, (of, place))| Variable {
            name: name.into(),
            of,
            place,
        }));
        Ok(first)
    }
}

impl LoopKind {
    /// The most that one round costs, beyond its filter and body.
    pub(in crate::custom::cel) fn overhead(self) -> u64 {
        match self {
            Self::Quantifier(Junction::All) | Self::Values => 3,
            Self::Quantifier(Junction::Any) => 4,
            Self::ExistsOne | Self::Entries => 2,
            Self::List | Self::Sort => NEW_LIST + 2,
        }
    }
}
