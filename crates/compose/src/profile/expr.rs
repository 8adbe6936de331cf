//! Values that depend on parameters: `$name`, `$when` and the derivations.

use podwright_document::view::{Field, View};
use podwright_document::{Findings, Node, Origin, Quoted, Value};

use super::format::{suggest, unknown_key};
use super::parameter::Parameter;
use crate::rules::INVALID_PROFILE;

/// Marks an injected value that users may override. It is left in the evaluated tree.
pub(crate) const DEFAULT: &str = "$default";
/// Marks an injected item that goes before the user's. It is left in the evaluated tree.
pub(crate) const FIRST: &str = "$first";

const DIRECTIVES: [&str; 9] =
    ["$when", "$value", "$join", "$hash", "$random", "$lookup", "$spread", DEFAULT, FIRST];
const LONGEST_HEX: i64 = 64;

/// A tree with holes for parameters.
#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) form: Form,
    pub(crate) origin: Origin,
}

#[derive(Debug)]
pub(crate) enum Form {
    /// A scalar, or a list of them.
    Constant(Node),
    /// The parameter at this index.
    Parameter(usize),
    List(Vec<Expr>),
    Map {
        members: Vec<Member>,
        spread: Option<Box<Expr>>,
    },
    When(Condition, Box<Expr>),
    Join {
        parts: Box<Expr>,
        separator: String,
    },
    Hash {
        of: Box<Expr>,
        digits: usize,
    },
    Random {
        digits: usize,
    },
    Lookup {
        key: Box<Expr>,
        cases: Vec<Member>,
        otherwise: Option<Box<Expr>>,
    },
}

#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) key: String,
    pub(crate) key_origin: Origin,
    pub(crate) value: Expr,
}

/// Tests that must all hold: a parameter's index, and the values that it may have. Null stands for any.
#[derive(Debug, Default)]
pub(crate) struct Condition(pub(crate) Vec<(usize, Node)>);

/// Reads the parts of a profile that may name the parameters declared so far.
pub(super) struct Reader<'r> {
    pub(super) parameters: &'r [Parameter],
    pub(super) findings: &'r mut Findings,
}

impl Expr {
    /// What is written under `key`.
    pub(crate) fn member(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|member| member.key == key).map(|member| &member.value)
    }

    /// The keys of a map, whatever its condition.
    pub(crate) fn members(&self) -> &[Member] {
        if let Form::Map { members, .. } = &self.unconditional().form { members } else { &[] }
    }

    pub(crate) fn unconditional(&self) -> &Self {
        if let Form::When(_, inner) = &self.form { inner.unconditional() } else { self }
    }

    /// The value, if it is the same for every pod.
    pub(crate) fn constant(&self) -> Option<&Node> {
        if let Form::Constant(node) = &self.form { Some(node) } else { None }
    }
}

impl Reader<'_> {
    pub(super) fn fault<'a>(&mut self, at: impl View<'a>, message: impl Into<String>) {
        self.findings.error(INVALID_PROFILE, at, message);
    }

    pub(super) fn optional(&mut self, field: Field<'_>) -> Option<Expr> {
        field.present().map(|field| self.expr(field))
    }

    pub(super) fn expr(&mut self, field: Field<'_>) -> Expr {
        let form = match field.peek().map(|node| &node.value) {
            Some(Value::Text(text)) => self.text(field, text),
            Some(Value::List(_)) => self.list(field),
            Some(Value::Map(_)) => self.map(field),
            _ => Form::Constant(field.peek().cloned().unwrap_or_default()),
        };
        let expr = Expr { form, origin: field.origin().clone() };
        match field.child("$when") {
            when if when.exists() => {
                Expr { origin: expr.origin.clone(), form: Form::When(self.condition(when), Box::new(expr)) }
            }
            _ => expr,
        }
    }

    pub(super) fn condition(&mut self, when: Field<'_>) -> Condition {
        if let Some(name) = when.peek().and_then(Node::as_str) {
            return Condition(
                self.index(when, name).map(|index| (index, Node::default())).into_iter().collect(),
            );
        }
        if when.exists() && when.entries().len() == 0 {
            self.fault(when, "a condition is a parameter's name, or a map from names to values");
        }
        let mut tests = Vec::new();
        for (entry, values) in when.entries() {
            let Some(index) = self.index(values, &entry.key) else { continue };
            if let Some(never) = self.parameters.get(index).and_then(|it| it.never_taken(&entry.node)) {
                self.fault(values, format!("{} is never {}", Quoted(&entry.key), Field::root(never)));
            }
            tests.push((index, entry.node.clone()));
        }
        Condition(tests)
    }

    fn index(&mut self, at: Field<'_>, name: &str) -> Option<usize> {
        let names = self.parameters.iter().map(|parameter| &*parameter.name);
        let index = names.clone().position(|known| known == name);
        if index.is_none() {
            let message = format!("no parameter {} is declared before this", Quoted(name));
            self.findings.error(INVALID_PROFILE, at, message).help(suggest(name, names));
        }
        index
    }

    fn text(&mut self, field: Field<'_>, text: &str) -> Form {
        let constant = |text: &str| Form::Constant(Node::from(text).at(field.origin()));
        match text.strip_prefix('$') {
            Some(name) if is_name(name) => {
                self.index(field, name).map_or(Form::Constant(Node::default()), Form::Parameter)
            }
            Some(escaped) if escaped.strip_prefix('$').is_some_and(is_name) => constant(escaped),
            _ => constant(text),
        }
    }

    fn list(&mut self, list: Field<'_>) -> Form {
        let items: Vec<Expr> = list.items().map(|item| self.expr(item)).collect();
        let is_plain = |node: &&Node| node.is_scalar() && !node.is_null();
        match items.iter().map(|item| item.constant().filter(is_plain)).collect::<Option<Node>>() {
            Some(constants) => Form::Constant(constants.at(list.origin())),
            None => Form::List(items),
        }
    }

    fn map(&mut self, map: Field<'_>) -> Form {
        let has = |key| map.child(key).exists();
        if has("$value") {
            self.only(map, &["$value"]);
            self.expr(map.child("$value")).form
        } else if has("$join") {
            self.only(map, &["$join", "with"]);
            let with = map.child("with");
            let separator = with.peek().map_or(Some(""), Node::as_str).unwrap_or_else(|| {
                self.fault(with, format!("expected text, found {with}"));
                ""
            });
            Form::Join { parts: self.expr(map.child("$join")).into(), separator: separator.to_owned() }
        } else if has("$hash") {
            self.only(map, &["$hash", "digits"]);
            Form::Hash { of: self.expr(map.child("$hash")).into(), digits: self.digits(map.child("digits")) }
        } else if has("$random") {
            self.only(map, &["$random"]);
            Form::Random { digits: self.digits(map.child("$random")) }
        } else if has("$lookup") {
            self.only(map, &["$lookup", "in", "else"]);
            if map.child("in").entries().len() == 0 {
                self.fault(map.child("in"), "`$lookup` needs `in`, a map from values to results");
            }
            let cases = self.members(map.child("in"), |_| true);
            let otherwise = self.optional(map.child("else")).map(Box::new);
            Form::Lookup { key: self.expr(map.child("$lookup")).into(), cases, otherwise }
        } else {
            if has(DEFAULT) {
                self.only(map, &[DEFAULT]);
            }
            for (entry, field) in map.entries().filter(|(entry, _)| entry.key.starts_with('$')) {
                if !DIRECTIVES.contains(&&*entry.key) {
                    unknown_key(field, DIRECTIVES.into_iter(), self.findings);
                }
            }
            let members = self.members(map, |key| !matches!(key, "$when" | "$spread"));
            Form::Map { members, spread: self.optional(map.child("$spread")).map(Box::new) }
        }
    }

    fn members(&mut self, map: Field<'_>, keep: fn(&str) -> bool) -> Vec<Member> {
        let kept = map.entries().filter(|(entry, _)| keep(&entry.key));
        kept.map(|(entry, field)| Member {
            key: entry.key.to_string(),
            key_origin: entry.key_origin.clone(),
            value: self.expr(field),
        })
        .collect()
    }

    fn only(&mut self, map: Field<'_>, keys: &[&'static str]) {
        for (entry, field) in map.entries() {
            if entry.key != "$when" && !keys.contains(&&*entry.key) {
                unknown_key(field, keys.iter().copied(), self.findings);
            }
        }
    }

    fn digits(&mut self, field: Field<'_>) -> usize {
        let digits = field.peek().map_or(Some(LONGEST_HEX), Node::as_int);
        let digits = digits.filter(|digits| (1..=LONGEST_HEX).contains(digits));
        digits.and_then(|digits| digits.try_into().ok()).unwrap_or_else(|| {
            self.fault(field, format!("expected a number of digits from 1 to {LONGEST_HEX}, found {field}"));
            0
        })
    }
}

/// Whether `text` can name a parameter. `$(NAME)` and `${NAME}` are thus never taken for one.
pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}
