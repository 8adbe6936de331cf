//! The functions and operators that the server gives rules: what each takes, costs and does.

/// Declares a module's `FUNCTIONS`, each as `"name": "signatures", price { [arguments] => result, ... }`.
/// [`signature`] has the notation. A result is anything that converts to a value, and may use `?`.
macro_rules! functions {
    ($budget:ident; $($name:literal: $signatures:literal, $price:ident $(($factor:literal))? {
        $($arguments:pat => $result:expr),+ $(,)?
    })*) => {
        pub(super) static FUNCTIONS: &[super::Function] = &[$(super::Function {
            name: $name,
            signatures: $signatures,
            price: super::Price::$price $(($factor))?,
            run: |arguments, #[allow(unused_variables)] $budget| {
                Ok(match arguments {
                    $($arguments => Some($result.into()),)+
                    _ => None,
                })
            },
        },)*];
    };
}

mod admission;
mod conversions;
mod formatting;
mod kubernetes;
mod lists;
mod network;
mod operators;
mod signature;
mod text;
mod time;

pub(super) use admission::fields;
pub(super) use conversions::TYPE_NAMES;
pub(super) use formatting::{verb_takes, verbs};
pub(super) use kubernetes::{Amount, NamedFormat};
pub(super) use lists::sort_by;

use super::cost::{Operand, Price};
use super::types::Type;
use super::value::{Items, Value};
use super::{Outcome, error};
use crate::Change;
use crate::custom::limits::Budget;

/// The name under which [`needed_change`] knows loops such as `all(index, item, …)`.
pub(super) const TWO_VARIABLES: &str = "a loop with two variables";

/// What not every supported release takes in a new definition, and the change that brought it.
/// A server evaluates each one release earlier, so that a cluster can be rolled back.
const NEWER: &[(Change, &[&str])] = &[
    (Change::CelTwoVariableLoops, &[TWO_VARIABLES, "first", "last", "optional.unwrap", "unwrapOpt"]),
    (Change::CelSemver, &["semver", "isSemver"]),
    (Change::CelListFunctions, &["distinct", "flatten", "lists.range", "reverse", "slice", "sort", "sortBy"]),
];

/// Some of a function's overloads, which have one price.
pub(super) struct Function {
    name: &'static str,
    signatures: &'static str,
    pub(super) price: Price,
    /// Gives `None` for arguments of other types.
    run: for<'a> fn(&[Value<'a>], &mut Budget) -> Outcome<Option<Value<'a>>>,
}

fn all() -> impl Iterator<Item = &'static Function> {
    let modules = [
        operators::FUNCTIONS,
        conversions::FUNCTIONS,
        text::FUNCTIONS,
        lists::FUNCTIONS,
        time::FUNCTIONS,
        network::FUNCTIONS,
        kubernetes::FUNCTIONS,
        admission::FUNCTIONS,
    ];
    modules.into_iter().flatten()
}

pub(super) fn named(name: &str) -> impl Iterator<Item = &'static Function> {
    all().filter(move |function| function.name == name)
}

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    all().map(|function| function.name)
}

pub(super) fn needed_change(name: &str) -> Option<Change> {
    NEWER.iter().find(|(_, names)| names.contains(&name)).map(|&(change, _)| change)
}

/// Runs the first of `overloads` that takes `arguments`, and pays for it.
#[inline]
pub(super) fn call<'a>(
    overloads: &[&Function],
    arguments: &[Value<'a>],
    budget: &mut Budget,
) -> Outcome<Value<'a>> {
    for argument in arguments {
        match argument {
            Value::Text(text) => budget.step_over(text.len())?,
            Value::Bytes(bytes) => budget.step_over(bytes.len())?,
            _ => {}
        }
    }
    for function in overloads {
        if let Some(result) = (function.run)(arguments, budget)? {
            budget.pay(function.cost(arguments))?;
            return Ok(result);
        }
    }
    let name = overloads.first().map_or("", |function| function.name);
    Err(error(format!("`{}` is given a value of another type than it takes", name.replace(['_', '@'], ""))))
}

impl Function {
    /// The type of the result, if this takes arguments of these types. A method's first is its receiver.
    pub(super) fn result<'s>(&self, is_method: bool, arguments: &[&Type<'s>]) -> Option<Type<'s>> {
        let results = self
            .signatures
            .split('|')
            .map(str::trim_ascii)
            .filter_map(|written| signature::apply(written, is_method, arguments));
        results.reduce(|first, other| first.same(&other).unwrap_or(Type::Dyn))
    }

    pub(super) fn takes_pattern(&self) -> bool {
        matches!(self.name, "matches" | "find" | "findAll")
    }

    /// Never more than the server charges, so that no object is refused that it would take.
    #[inline]
    fn cost(&self, arguments: &[Value<'_>]) -> u64 {
        match (self.price, arguments) {
            // The server makes a set of a literal list, and counts only the text in a list that it scans.
            (Price::Flat | Price::EachItem, _) | (Price::Order, [Value::Int(_), _]) => 1,
            (Price::Membership, [_, Value::List(Items::Made(_) | Items::Literal(_))]) => 0,
            (price, _) => {
                let operand = |index: usize| arguments.get(index).map(Operand::of).unwrap_or_default();
                price.quote(&[operand(0), operand(1)]).0
            }
        }
    }
}

impl Operand {
    #[inline]
    fn of(value: &Value<'_>) -> Self {
        Self { size: value.size() as u64, item_size: 0, literal: Some(0) }
    }
}
