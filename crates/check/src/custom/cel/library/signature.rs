//! Matching argument types against a signature.
//!
//! `(int, string) bool` is a function, and `string.(int) bool` a method. `[T]` is a list, `{K:V}` a map and
//! `T?` optional. `number` is any number and `dyn` anything. A capital is the same type wherever it appears:
//! `N` is a number, `S` a number or a duration, `C` anything with an order, and any other anything.

use crate::custom::cel::types::Type;

type Bindings<'s> = Vec<(&'static str, Type<'s>)>;

/// The type of the result, if `signature` takes these arguments.
pub(super) fn apply<'s>(
    signature: &'static str,
    is_method: bool,
    arguments: &[&Type<'s>],
) -> Option<Type<'s>> {
    let (receiver, rest) = signature.split_once('(')?;
    let (parameters, result) = rest.split_once(')')?;
    let parameters = receiver
        .strip_suffix('.')
        .into_iter()
        .chain(parameters.split(',').map(str::trim_ascii).filter(|it| !it.is_empty()));
    let mut bindings = Bindings::new();
    let fits = receiver.is_empty() != is_method
        && parameters.clone().count() == arguments.len()
        && parameters.zip(arguments).all(|(parameter, argument)| bind(parameter, argument, &mut bindings));
    fits.then(|| build(result.trim_ascii(), &bindings))
}

fn bind<'s>(pattern: &'static str, actual: &Type<'s>, bindings: &mut Bindings<'s>) -> bool {
    match (Shape::of(pattern), actual) {
        (Shape::Variable, _) if !actual.is_unknown() && !is_in_class(pattern, actual) => false,
        (Shape::Variable, _) => match bindings.iter_mut().find(|(name, _)| *name == pattern) {
            // Each member of a class is an overload of its own, which one known operand is enough to choose.
            Some((_, bound))
                if matches!(pattern, "N" | "S" | "C") && bound.is_unknown() != actual.is_unknown() =>
            {
                *bound = if bound.is_unknown() { actual } else { &*bound }.clone();
                true
            }
            Some((_, bound)) => bound.join(actual).map(|joined| *bound = joined).is_some(),
            None => {
                bindings.push((pattern, actual.clone()));
                true
            }
        },
        (Shape::List(inner) | Shape::Optional(inner), Type::Dyn) => bind(inner, actual, bindings),
        (Shape::Map(key, value), Type::Dyn) => bind(key, actual, bindings) && bind(value, actual, bindings),
        (_, Type::Dyn | Type::Open) => true,
        (Shape::List(inner), Type::List(actual)) | (Shape::Optional(inner), Type::Optional(actual)) => {
            bind(inner, actual, bindings)
        }
        (Shape::Map(key, value), Type::Map(actual_key, actual_value)) => {
            bind(key, actual_key, bindings) && bind(value, actual_value, bindings)
        }
        (Shape::Named, _) if pattern == "number" => is_in_class("N", actual),
        (Shape::Named, _) => named(pattern).join(actual).is_some(),
        _ => false,
    }
}

pub(super) fn build<'s>(pattern: &'static str, bindings: &[(&str, Type<'s>)]) -> Type<'s> {
    match Shape::of(pattern) {
        Shape::List(item) => build(item, bindings).list(),
        Shape::Optional(inner) => build(inner, bindings).optional(),
        Shape::Map(key, value) => Type::map(build(key, bindings), build(value, bindings)),
        Shape::Variable => {
            bindings.iter().find(|(name, _)| *name == pattern).map_or(Type::Open, |(_, of)| of.clone())
        }
        Shape::Named => named(pattern),
    }
}

enum Shape {
    List(&'static str),
    Map(&'static str, &'static str),
    Optional(&'static str),
    Variable,
    Named,
}

impl Shape {
    fn of(pattern: &'static str) -> Self {
        let between = |open, close| pattern.strip_prefix(open)?.strip_suffix(close);
        let compound = pattern.strip_suffix('?').map(Self::Optional).or(between('[', ']').map(Self::List));
        let map = || between('{', '}')?.split_once(':').map(|(key, value)| Self::Map(key, value));
        compound.or_else(map).unwrap_or(if pattern.len() == 1 { Self::Variable } else { Self::Named })
    }
}

fn is_in_class(class: &str, of: &Type<'_>) -> bool {
    match of {
        Type::Int | Type::Uint | Type::Double => true,
        Type::Duration => class != "N",
        Type::Bool | Type::Text | Type::Bytes | Type::Timestamp => !matches!(class, "N" | "S"),
        _ => !matches!(class, "N" | "S" | "C"),
    }
}

fn named<'s>(name: &'static str) -> Type<'s> {
    match name {
        "dyn" => Type::Dyn,
        "bool" => Type::Bool,
        "int" => Type::Int,
        "uint" => Type::Uint,
        "double" => Type::Double,
        "string" => Type::Text,
        "bytes" => Type::Bytes,
        "duration" => Type::Duration,
        "timestamp" => Type::Timestamp,
        "type" => Type::Meta,
        opaque => Type::Opaque(opaque),
    }
}
