//! Checking operators and functions.

use cel::common::ast::{self, CallExpr, IdedExpr, LiteralValue, operators};
use podwright_document::Quoted;

use super::{Checked, Checker, Typed, Variable, absent, inside_optional, invalid, total, unknown_form};
use crate::custom::cel::CompileError;
use crate::custom::cel::cost::{Operand, Place, Price, UNBOUNDED};
use crate::custom::cel::expr::{Constant, Expr, Junction};
use crate::custom::cel::library::{self, Function};
use crate::custom::cel::syntax::{self, Macro};
use crate::custom::cel::types::Type;
use crate::custom::limits::Budget;
use crate::custom::pattern::Pattern;

/// The server runs these on a literal as it compiles.
const CONVERSIONS: [&str; 6] = ["bool", "double", "duration", "int", "timestamp", "uint"];

impl<'s> Checker<'_, 's> {
    pub(super) fn call(&mut self, call: &CallExpr) -> Checked<'s> {
        if let Some(written) = Macro::of_call(call) {
            self.uses(if written.variables.len() == 2 { library::TWO_VARIABLES } else { &call.func_name });
            return self.repeat(&written);
        }
        match (&*call.func_name, call.target.as_deref(), &call.args[..]) {
            (operators::LOGICAL_AND, _, [left, right]) => self.junction(Junction::All, left, right),
            (operators::LOGICAL_OR, _, [left, right]) => self.junction(Junction::Any, left, right),
            (operators::LOGICAL_NOT, _, [operand]) => self.negation(operand),
            (operators::EQUALS, _, [left, right]) => self.equality(left, right, false),
            (operators::NOT_EQUALS, _, [left, right]) => self.equality(left, right, true),
            (operators::CONDITIONAL, _, [condition, yes, no]) => self.choice(condition, yes, no),
            (operators::OPT_SELECT, _, [operand, name]) => match &name.expr {
                ast::Expr::Literal(LiteralValue::String(name)) => self.select(operand, name, true),
                _ => Err(unknown_form()),
            },
            (name @ ("or" | "orValue"), Some(optional), [other]) => {
                self.or_else(optional, other, name != "or")
            }
            (name @ ("optMap" | "optFlatMap"), Some(optional), [variable, body]) => {
                self.and_then(optional, variable, body, name == "optMap")
            }
            (name, target, arguments) => self.function(name, target, arguments),
        }
    }

    fn junction(&mut self, junction: Junction, left: &IdedExpr, right: &IdedExpr) -> Checked<'s> {
        let (left, right) = (self.condition(left)?, self.condition(right)?);
        let cost = total([left.cost, right.cost]);
        Ok(Typed::new(Expr::Logic(junction, Box::new([left.expr, right.expr])), Type::Bool, cost))
    }

    fn negation(&mut self, operand: &IdedExpr) -> Checked<'s> {
        let Typed { expr, cost, .. } = self.condition(operand)?;
        Ok(Typed::new(Expr::Not(Box::new(expr)), Type::Bool, total([cost, 1])))
    }

    fn equality(&mut self, left: &IdedExpr, right: &IdedExpr, is_negated: bool) -> Checked<'s> {
        let (left, right) = (self.check(left)?, self.check(right)?);
        let price = match joined("compared", &left.of, &right.of)? {
            Type::Opaque(_) if !is_negated => Price::Flat,
            _ => Price::Compare,
        };
        let cost =
            total([left.cost, right.cost, price.quote(&[self.operand(&left), self.operand(&right)]).0]);
        let equal = Expr::Equal(Box::new([left.expr, right.expr]));
        Ok(Typed::new(if is_negated { Expr::Not(Box::new(equal)) } else { equal }, Type::Bool, cost))
    }

    fn choice(&mut self, condition: &IdedExpr, yes: &IdedExpr, no: &IdedExpr) -> Checked<'s> {
        let (condition, yes, no) = (self.condition(condition)?, self.check(yes)?, self.check(no)?);
        let (of, cost) =
            (joined("alternatives", &yes.of, &no.of)?, total([condition.cost, yes.cost.max(no.cost)]));
        let (size, item_size) = (Some(yes.largest().max(no.largest())), larger(yes.item_size, no.item_size));
        Ok(Typed {
            size,
            item_size,
            ..Typed::new(Expr::Choose(Box::new([condition.expr, yes.expr, no.expr])), of, cost)
        })
    }

    fn or_else(&mut self, optional: &IdedExpr, other: &IdedExpr, unwraps: bool) -> Checked<'s> {
        let (optional, other) = (self.check(optional)?, self.check(other)?);
        // A `dyn` says nothing of what it holds, so the alternative decides.
        let inner = if optional.of.is_unknown() { Type::Open } else { inside_optional(&optional.of)? };
        let of = joined("alternatives", &if unwraps { inner } else { inner.optional() }, &other.of)?;
        let cost = total([optional.cost, other.cost, 1]);
        Ok(Typed::new(Expr::OrElse { operands: Box::new([optional.expr, other.expr]), unwraps }, of, cost))
    }

    fn and_then(
        &mut self,
        optional: &IdedExpr,
        variable: &IdedExpr,
        body: &IdedExpr,
        wraps: bool,
    ) -> Checked<'s> {
        let name = syntax::identifier(variable).ok_or_else(|| invalid("a variable needs a simple name"))?;
        let optional = self.check(optional)?;
        self.variables.push(Variable {
            name: name.into(),
            of: inside_optional(&optional.of)?,
            place: Place::Nowhere,
        });
        let body = self.check(body)?;
        self.variables.pop();
        let of = if wraps { body.of } else { inside_optional(&body.of)? }.optional();
        // The server expands this to a test, a binding and a call.
        let cost = total([optional.cost, optional.cost, body.cost, 12 + u64::from(wraps)]);
        Ok(Typed::new(Expr::AndThen { operands: Box::new([optional.expr, body.expr]), wraps }, of, cost))
    }

    fn function(&mut self, name: &str, target: Option<&IdedExpr>, arguments: &[IdedExpr]) -> Checked<'s> {
        let qualified = target.and_then(syntax::identifier).map(|namespace| format!("{namespace}.{name}"));
        let qualified = qualified.filter(|qualified| library::named(qualified).next().is_some());
        let (name, target) = qualified.as_deref().map_or((name, target), |qualified| (qualified, None));
        if library::named(name).next().is_none() {
            return Err(absent("function", name, library::names()));
        }
        self.uses(name);

        let allowed_mixed_items = self.allows_mixed_items;
        self.allows_mixed_items |= name == "format";
        let mut arguments: Vec<_> =
            target.into_iter().chain(arguments).map(|tree| self.check(tree)).collect::<Result<_, _>>()?;
        self.allows_mixed_items = allowed_mixed_items;

        let (overloads, mut typed) = self.resolve(name, target.is_some(), &arguments)?;
        if let (operators::INDEX | operators::OPT_INDEX, [whole, key]) = (name, &arguments[..])
            && is_ambiguous_index(&whole.of, &key.of)
        {
            typed.of = Type::Dyn;
        }
        self.follow(name, &arguments, &mut typed);
        prepare_literals(name, &overloads, &mut arguments)?;
        Ok(Typed {
            expr: Expr::Call(overloads, arguments.into_iter().map(|argument| argument.expr).collect()),
            ..typed
        })
    }

    /// The overloads that may take `arguments`, and what is known of the result of any of them.
    fn resolve(
        &self,
        name: &str,
        is_method: bool,
        arguments: &[Typed<'s>],
    ) -> Result<(Vec<&'static Function>, Typed<'s>), CompileError> {
        let types: Vec<_> = arguments.iter().map(|argument| &argument.of).collect();
        let operand = |typed: &Typed<'s>| match self.operand(typed) {
            operand if typed.of.has_fixed_size() => Operand { size: 1, ..operand },
            operand => operand,
        };
        let operands: Vec<_> = arguments.iter().map(operand).collect();
        let (mut overloads, mut result) = (Vec::new(), Typed::new(Expr::This, Type::Open, 0));
        for function in library::named(name) {
            let Some(of) = function.result(is_method, &types) else { continue };
            let (cost, size) = function.price.quote(&operands);
            result.of = result.of.same(&of).unwrap_or(Type::Dyn);
            (result.cost, result.size) = (result.cost.max(cost), result.size.max(size));
            overloads.push(function);
        }
        if overloads.is_empty() {
            let types: Vec<_> = types.iter().map(ToString::to_string).collect();
            let operator = name.trim_start_matches('@').replace('_', "");
            return Err(invalid(match types.split_first().filter(|_| is_method) {
                Some((receiver, rest)) => format!("there is no `{receiver}.{name}({})`", rest.join(", ")),
                None => format!("`{operator}` does not take `({})`", types.join(", ")),
            }));
        }
        result.cost = total(arguments.iter().map(|argument| argument.cost).chain([result.cost]));
        Ok((overloads, result))
    }

    /// Carries sizes through the calls that the server sees through.
    fn follow(&self, name: &str, arguments: &[Typed<'s>], result: &mut Typed<'s>) {
        match (name, arguments) {
            (operators::INDEX, [whole, _]) if !matches!(whole.of, Type::Optional(_)) => {
                (result.place, result.size) = (whole.place.element(self.root), whole.item_size);
            }
            (operators::ADD, [left, right]) => result.item_size = larger(left.item_size, right.item_size),
            ("dyn", [inner]) => (result.size, result.item_size) = (Some(inner.largest()), inner.item_size),
            _ => {}
        }
    }

    fn operand(&self, typed: &Typed<'s>) -> Operand {
        let item_size = match (&typed.of, typed.place) {
            (Type::List(item), _) if !matches!(**item, Type::Text | Type::Bytes) => 0,
            (Type::List(_), Place::At(_)) => typed.place.element(self.root).size().unwrap_or(UNBOUNDED),
            (Type::List(_), _) => UNBOUNDED,
            _ => 0,
        };
        let literal = match &typed.expr {
            Expr::Constant(Constant::Int(int)) => Some(int.cast_unsigned()),
            Expr::Constant(Constant::Text(_)) => typed.size,
            _ => None,
        };
        let size = if matches!(typed.of, Type::Opaque(_)) {
            typed.size.unwrap_or(UNBOUNDED)
        } else {
            typed.largest()
        };
        Operand { size, item_size, literal }
    }
}

/// Whether several of the server's overloads take these, so that it does not know that the result is optional.
fn is_ambiguous_index(whole: &Type<'_>, key: &Type<'_>) -> bool {
    match whole {
        Type::Optional(inner) => inner.is_unknown() && (key.is_unknown() || matches!(key, Type::Int)),
        whole => matches!(whole, Type::Dyn),
    }
}

/// Refuses a literal that can only fail, and keeps a literal pattern so that it is compiled once.
fn prepare_literals(
    name: &str,
    overloads: &[&Function],
    arguments: &mut [Typed<'_>],
) -> Result<(), CompileError> {
    let item_types =
        arguments.last_mut().map(|last| std::mem::take(&mut last.item_types)).unwrap_or_default();
    match arguments {
        [_, Typed { expr: Expr::Constant(constant), .. }, ..]
            if overloads.iter().any(|it| it.takes_pattern()) =>
        {
            let Constant::Text(source) = constant else { return Ok(()) };
            let pattern = Pattern::new(source);
            if let Some(flaw) = pattern.syntax_error() {
                return Err(invalid(format!("the pattern {} {flaw}", Quoted(source))));
            }
            *constant = Constant::Pattern(Box::new(pattern));
        }
        [Typed { expr: Expr::Constant(constant), .. }] if CONVERSIONS.contains(&name) => {
            library::call(overloads, &[constant.value()], &mut Budget::new())
                .map_err(|_| invalid(format!("the literal in `{name}(…)` is not valid")))?;
        }
        [
            Typed { expr: Expr::Constant(Constant::Text(template)), .. },
            Typed { expr: Expr::List(_) | Expr::Constant(Constant::List(_)), .. },
        ] if name == "format" => {
            let verbs = library::verbs(template).ok_or_else(|| invalid("`format` has a malformed clause"))?;
            if verbs.len() != item_types.len() {
                return Err(invalid(format!(
                    "`format` has {} clauses, but {} values",
                    verbs.len(),
                    item_types.len()
                )));
            }
            if let Some((verb, of)) =
                verbs.iter().zip(item_types).find(|(verb, of)| !library::verb_takes(**verb, of))
            {
                return Err(invalid(format!("`%{verb}` cannot format `{of}`")));
            }
        }
        _ => {}
    }
    Ok(())
}

fn joined<'s>(role: &str, left: &Type<'s>, right: &Type<'s>) -> Result<Type<'s>, CompileError> {
    left.join(right).ok_or_else(|| match (left.to_string(), right.to_string()) {
        (left, right) if left == right => {
            invalid(format!("objects from different places in the schema cannot be {role}"))
        }
        (left, right) => invalid(format!("`{left}` and `{right}` cannot be {role}")),
    })
}

fn larger(left: Option<u64>, right: Option<u64>) -> Option<u64> {
    Some(left?.max(right?))
}
