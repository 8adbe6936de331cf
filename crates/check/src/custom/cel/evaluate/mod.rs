//! Running a checked expression within a budget.

mod loops;

use podwright_document::Quoted;

use super::cost::comparison;
use super::expr::{Element, Expr, Junction, Member};
use super::library::{self, Function};
use super::value::{Entries, Items, STEPS_PER_NEW_ITEM, Value};
use super::{Fault, Outcome, error};
use crate::custom::instance::Instance;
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
            Expr::Choose(parts) => {
                let chosen = self.choose(parts)?;
                self.truth(chosen)
            }
            Expr::HasProperty(operand, index) => {
                let object = self.object(operand)?;
                Ok(self.property(object, *index)?.is_some())
            }
            Expr::Has(operand, member) => {
                let outer = self.value(operand)?;
                Ok(self.member(&outer, member)?.is_some())
            }
            Expr::Equal(pair) => {
                let [left, right] = &**pair;
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.budget.pay(comparison(left.size() as u64, right.size() as u64))?;
                left.equals(&right, self.budget)
            }
            _ => match self.value(expr)? {
                Value::Bool(flag) => Ok(flag),
                _ => Err(error("a condition is not a `bool`")),
            },
        }
    }

    /// The leaves, which are most operands, are read in place.
    #[inline(always)]
    pub(super) fn value(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        match expr {
            Expr::Constant(constant) => Ok(constant.value()),
            Expr::Path(start, steps) => Value::of(self.path(start, steps)?),
            _ => self.compound(expr),
        }
    }

    fn compound(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        self.budget.step(1)?;
        match expr {
            Expr::Constant(_) | Expr::Path(..) => self.value(expr),
            Expr::This | Expr::Local(_) => self.variable(expr).cloned(),
            Expr::Old => Ok(Value::Optional(None)),
            Expr::Select(operand, member) => {
                let outer = self.value(operand)?;
                self.budget.pay(1)?;
                self.member(&outer, member)?
                    .ok_or_else(|| absent(if let Member::Key(key) = member { Some(key) } else { None }))
            }
            Expr::Logic(..) | Expr::Not(_) | Expr::HasProperty(..) | Expr::Has(..) | Expr::Equal(_) => {
                self.truth(expr).map(Value::Bool)
            }
            Expr::Choose(parts) => {
                let chosen = self.choose(parts)?;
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

    fn choose(&mut self, [condition, yes, no]: &'a [Expr; 3]) -> Outcome<&'a Expr> {
        Ok(if self.truth(condition)? { yes } else { no })
    }

    #[inline]
    fn variable(&mut self, expr: &Expr) -> Outcome<&Value<'a>> {
        self.budget.pay(1)?;
        Ok(if let Expr::Local(index) = expr {
            self.locals.get(*index).unwrap_or(&self.this)
        } else {
            &self.this
        })
    }

    /// Follows properties from an object, without making a value at each step.
    fn path(&mut self, start: &'a Expr, steps: &[usize]) -> Outcome<Instance<'a>> {
        let mut object = self.object(start)?;
        for &index in steps {
            self.budget.pay(1)?;
            object = self.property(object, index)?.ok_or_else(|| absent(object.schema.names().nth(index)))?;
        }
        Ok(object)
    }

    #[inline]
    fn object(&mut self, expr: &'a Expr) -> Outcome<Instance<'a>> {
        let written = |value: &Value<'a>| match value {
            Value::Map(Entries::Written(object)) => Ok(*object),
            _ => Err(not_a_map()),
        };
        match expr {
            Expr::This | Expr::Local(_) => written(self.variable(expr)?),
            Expr::Path(start, steps) => self.path(start, steps),
            _ => written(&self.compound(expr)?),
        }
    }

    /// A null field of an object counts as absent, though a null value of a map does not.
    #[inline]
    fn property(&mut self, object: Instance<'a>, index: usize) -> Outcome<Option<Instance<'a>>> {
        self.budget.step(1 + object.node.entries().len() / 8)?;
        let field = object.schema.properties.get(index).and_then(|property| object.property(property));
        Ok(field.filter(|field| !field.node.is_null()))
    }

    fn member(&mut self, outer: &Value<'a>, member: &'a Member) -> Outcome<Option<Value<'a>>> {
        match (outer, member) {
            (Value::Map(Entries::Written(object)), Member::Property(index)) => {
                self.property(*object, *index)?.map(Value::of).transpose()
            }
            (Value::Map(entries), Member::Key(key)) => entries.get(&key.as_str().into(), self.budget),
            (Value::Optional(inner), _) => {
                inner.as_ref().map_or(Ok(None), |inner| self.member(inner, member))
            }
            _ => Err(not_a_map()),
        }
    }

    #[inline(never)]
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
fn absent(name: Option<&str>) -> Box<Fault> {
    error(format!("{} is not set", Quoted(name.unwrap_or_default())))
}

fn not_a_map() -> Box<Fault> {
    error("a field is read from what is not a map")
}
