//! A checked expression, with its names resolved.

use super::library::Function;
use super::value::{Items, Value};
use crate::custom::pattern::Pattern;

pub(super) enum Expr {
    Constant(Constant),
    /// `self`.
    This,
    /// An optional `oldSelf`, which a new object lacks.
    Old,
    /// A loop's or a binding's variable, counted from the outermost.
    Local(usize),
    /// `a.b.c` through objects: for each step, an index into the properties of the schema before it.
    Path(Box<Expr>, Vec<usize>),
    /// `a.b`, where `a` is a map.
    Select(Box<Expr>, Member),
    /// `a.?b`, or `a.b` where `a` is optional.
    SelectOptional(Box<Expr>, Member),
    /// `has(a.b)`, where `a` is an object.
    HasProperty(Box<Expr>, usize),
    Has(Box<Expr>, Member),
    Not(Box<Expr>),
    Logic(Junction, Box<[Expr; 2]>),
    Equal(Box<[Expr; 2]>),
    /// A condition and its two results.
    Choose(Box<[Expr; 3]>),
    /// `a.or(b)`, or with `unwraps`, `a.orValue(b)`.
    OrElse {
        operands: Box<[Expr; 2]>,
        unwraps: bool,
    },
    /// `a.optFlatMap(x, b)`, or with `wraps`, `a.optMap(x, b)`.
    AndThen {
        operands: Box<[Expr; 2]>,
        wraps: bool,
    },
    /// The overloads that the arguments' types leave open, and the arguments.
    Call(Vec<&'static Function>, Vec<Expr>),
    List(Vec<Element>),
    Map(Vec<(Expr, Element)>),
    Loop(Box<Loop>),
}

pub(super) enum Constant {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(String),
    Bytes(Vec<u8>),
    Type(&'static str),
    Pattern(Box<Pattern>),
    List(Vec<Constant>),
}

pub(super) enum Member {
    /// An index into the properties of the operand's schema.
    Property(usize),
    Key(String),
}

/// An item of a list or a value of a map. An optional one is left out if it has no value.
pub(super) struct Element {
    pub(super) expr: Expr,
    pub(super) is_optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Junction {
    All,
    Any,
}

pub(super) struct Loop {
    pub(super) kind: LoopKind,
    pub(super) range: Expr,
    /// Whether it has a variable for the index or key, and one for the value.
    pub(super) has_two_variables: bool,
    pub(super) filter: Option<Expr>,
    pub(super) body: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoopKind {
    Quantifier(Junction),
    ExistsOne,
    List,
    /// The body gives each key's new value.
    Values,
    /// The body gives maps to join.
    Entries,
    /// The body gives what to sort each item by.
    Sort,
}

impl Expr {
    pub(super) fn select(self, member: Member) -> Self {
        match (self, member) {
            (Self::Path(start, mut steps), Member::Property(index)) => {
                steps.push(index);
                Self::Path(start, steps)
            }
            (start, Member::Property(index)) => Self::Path(Box::new(start), vec![index]),
            (map, key) => Self::Select(Box::new(map), key),
        }
    }

    /// A list of literals is one literal, which is not made anew each time.
    pub(super) fn list(elements: Vec<Element>) -> Self {
        if !elements.iter().all(|element| matches!(element.expr, Self::Constant(_))) {
            return Self::List(elements);
        }
        let constant = |element: Element| {
            if let Self::Constant(constant) = element.expr { Some(constant) } else { None }
        };
        Self::Constant(Constant::List(elements.into_iter().filter_map(constant).collect()))
    }
}

impl Constant {
    #[inline]
    pub(super) fn value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(int) => Value::Int(*int),
            Self::Uint(uint) => Value::Uint(*uint),
            Self::Double(double) => Value::Double(*double),
            Self::Text(text) => text.as_str().into(),
            Self::Bytes(bytes) => Value::Bytes(bytes.as_slice().into()),
            Self::Type(name) => Value::Type(name),
            Self::Pattern(pattern) => Value::Pattern(pattern),
            Self::List(items) => Value::List(Items::Literal(items)),
        }
    }
}

impl Junction {
    /// The operand that settles the result, whatever the others give.
    pub(super) fn decisive(self) -> bool {
        self == Self::Any
    }
}
