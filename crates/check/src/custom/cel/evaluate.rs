//! Running a checked expression within a budget.

use podwright_document::Quoted;

use super::cost::{Operand, Price};
use super::expr::{Element, Expr, Junction, Loop, LoopKind, Member};
use super::library::{self, Function};
use super::value::{Entries, Items, STEPS_PER_NEW_ITEM, Value};
use super::{Fault, Outcome, error};
use crate::custom::limits::Budget;

pub(super) struct Evaluator<'a, 'b> {
    this: Value<'a>,
    locals: Vec<Value<'a>>,
    budget: &'b mut Budget,
}

/// The operands of `&&` or `||` so far. An error counts only if no other operand settles the result.
struct Operands {
    junction: Junction,
    fault: Option<Box<Fault>>,
}

impl<'a, 'b> Evaluator<'a, 'b> {
    pub(super) fn new(this: Value<'a>, budget: &'b mut Budget) -> Self {
        Self { this, locals: Vec::new(), budget }
    }

    /// Most of a rule is conditions, which need no [`Value`].
    pub(super) fn truth(&mut self, expr: &'a Expr) -> Outcome<bool> {
        self.budget.step(1)?;
        match expr {
            Expr::Logic(junction, pair) => {
                let mut operands = Operands { junction: *junction, fault: None };
                for operand in pair.iter() {
                    if operands.settles(self.truth(operand))? {
                        return Ok(junction.decisive());
                    }
                }
                operands.result()
            }
            Expr::Not(operand) => {
                self.budget.pay((!matches!(**operand, Expr::Equal(_))).into())?;
                Ok(!self.truth(operand)?)
            }
            Expr::Has(operand, member) => {
                let outer = self.value(operand)?;
                Ok(self.member(&outer, member)?.is_some())
            }
            Expr::Equal(pair) => {
                let [left, right] = &**pair;
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.budget.pay(Price::Compare.quote(&[Operand::of(&left), Operand::of(&right)]).0)?;
                left.equals(&right, self.budget)
            }
            _ => match self.value(expr)? {
                Value::Bool(flag) => Ok(flag),
                _ => Err(error("a condition is not a `bool`")),
            },
        }
    }

    pub(super) fn value(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        self.budget.step(1)?;
        match expr {
            Expr::Constant(constant) => Ok(constant.value()),
            Expr::This => self.budget.pay(1).map_err(Into::into).map(|()| self.this.clone()),
            Expr::Old => Ok(Value::Optional(None)),
            Expr::Local(index) => {
                self.budget.pay(1)?;
                Ok(self.locals.get(*index).cloned().unwrap_or(Value::Null))
            }
            Expr::Select(operand, member) => {
                let outer = self.value(operand)?;
                self.budget.pay(1)?;
                self.member(&outer, member)?.ok_or_else(|| absent(&outer, member))
            }
            Expr::Logic(..) | Expr::Not(_) | Expr::Has(..) | Expr::Equal(_) => {
                self.truth(expr).map(Value::Bool)
            }
            Expr::Choose(parts) => {
                let [condition, yes, no] = &**parts;
                let chosen = if self.truth(condition)? { yes } else { no };
                self.value(chosen)
            }
            Expr::Call(overloads, arguments) => self.call(overloads, arguments),
            Expr::Loop(repeat) => self.repeat(repeat),
            Expr::SelectOptional(operand, member) => {
                let outer = self.value(operand)?;
                self.member(&outer, member).map(Value::from)
            }
            Expr::OrElse { operands, unwraps } => self.or_else(operands, *unwraps),
            Expr::AndThen { operands, wraps } => self.and_then(operands, *wraps),
            Expr::List(elements) => self.list(elements),
            Expr::Map(entries) => self.map(entries),
        }
    }

    #[inline]
    fn member(&mut self, outer: &Value<'a>, member: &'a Member) -> Outcome<Option<Value<'a>>> {
        match (outer, member) {
            (Value::Map(Entries::Written(object)), Member::Property(index)) => {
                self.budget.step(object.node.entries().len() / 8)?;
                let field =
                    object.schema.properties.get(*index).and_then(|property| object.property(property));
                // A null field of an object counts as absent, but a null value of a map does not.
                field.filter(|field| !field.node.is_null()).map(Value::of).transpose()
            }
            (Value::Map(entries), Member::Key(key)) => entries.get(&key.as_str().into(), self.budget),
            (Value::Optional(inner), _) => {
                inner.as_ref().map_or(Ok(None), |inner| self.member(inner, member))
            }
            _ => Err(error("a field is read from what is not a map")),
        }
    }

    fn call(&mut self, overloads: &[&Function], arguments: &'a [Expr]) -> Outcome<Value<'a>> {
        match arguments {
            [only] => library::call(overloads, &[self.value(only)?], self.budget),
            [first, second] => {
                library::call(overloads, &[self.value(first)?, self.value(second)?], self.budget)
            }
            _ => {
                let values: Vec<_> =
                    arguments.iter().map(|argument| self.value(argument)).collect::<Outcome<_>>()?;
                library::call(overloads, &values, self.budget)
            }
        }
    }

    fn optional(&mut self, expr: &'a Expr) -> Outcome<Option<Value<'a>>> {
        match self.value(expr)? {
            Value::Optional(inner) => Ok(inner.as_deref().cloned()),
            _ => Err(error("a value is not optional")),
        }
    }

    fn or_else(&mut self, [optional, other]: &'a [Expr; 2], unwraps: bool) -> Outcome<Value<'a>> {
        match self.optional(optional)? {
            Some(inner) => Ok(if unwraps { inner } else { Some(inner).into() }),
            None => self.value(other),
        }
    }

    fn and_then(&mut self, [optional, body]: &'a [Expr; 2], wraps: bool) -> Outcome<Value<'a>> {
        let Some(inner) = self.optional(optional)? else { return Ok(Value::Optional(None)) };
        self.locals.push(inner);
        let result = self.value(body);
        self.locals.pop();
        if wraps { Ok(Some(result?).into()) } else { result }
    }

    fn element(&mut self, element: &'a Element) -> Outcome<Option<Value<'a>>> {
        self.budget.step(STEPS_PER_NEW_ITEM)?;
        if element.is_optional { self.optional(&element.expr) } else { self.value(&element.expr).map(Some) }
    }

    fn list(&mut self, elements: &'a [Element]) -> Outcome<Value<'a>> {
        let items = elements.iter().filter_map(|element| self.element(element).transpose());
        Ok(Value::List(Items::Made(items.collect::<Outcome<_>>()?)))
    }

    fn map(&mut self, written: &'a [(Expr, Element)]) -> Outcome<Value<'a>> {
        let mut entries = Vec::with_capacity(written.len());
        for (key, element) in written {
            let key = self.value(key)?;
            if let Some(value) = self.element(element)? {
                self.insert(&mut entries, key, value)?;
            }
        }
        Ok(entries.into())
    }

    /// Returns whether the key is new.
    fn insert(
        &mut self,
        entries: &mut Vec<(Value<'a>, Value<'a>)>,
        key: Value<'a>,
        value: Value<'a>,
    ) -> Outcome<bool> {
        for (other, old) in entries.iter_mut() {
            if other.equals(&key, self.budget)? {
                *old = value;
                return Ok(false);
            }
        }
        entries.push((key, value));
        Ok(true)
    }

    fn repeat(&mut self, repeat: &'a Loop) -> Outcome<Value<'a>> {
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

    /// Runs `round` for each item or entry that passes the filter until it returns true, and says whether it did.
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

impl Operands {
    #[inline]
    fn settles(&mut self, operand: Outcome<bool>) -> Outcome<bool> {
        match operand {
            Ok(flag) => return Ok(flag == self.junction.decisive()),
            Err(fault) => match *fault {
                Fault::Limit(_) => return Err(fault),
                Fault::Error(_) if self.fault.is_some() => {}
                Fault::Error(_) | Fault::Unsupported(_) => self.fault = Some(fault),
            },
        }
        Ok(false)
    }

    #[inline]
    fn result(self) -> Outcome<bool> {
        self.fault.map_or(Ok(!self.junction.decisive()), Err)
    }
}

#[cold]
fn absent(outer: &Value<'_>, member: &Member) -> Box<Fault> {
    let name = match (outer, member) {
        (Value::Map(Entries::Written(object)), Member::Property(index)) => object.schema.names().nth(*index),
        (_, Member::Key(key)) => Some(key.as_str()),
        _ => None,
    };
    error(format!("{} is not set", Quoted(name.unwrap_or_default())))
}
