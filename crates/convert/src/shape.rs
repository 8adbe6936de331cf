//! Strict reading of a foreign format.
//!
//! A format is declared as a constant [`Shape`]. Checking reports every field that does not fit and
//! declares it unknown, so an importer can go on to read the tree through views as if all were well.

use podwright_check::Checker;
use podwright_check::schema::Type;
use podwright_document::view::{Field, View};
use podwright_document::{Entry, Findings, Node, Quoted, Value, closest, one_of};

use crate::objects::{changed_key, is_blank};
use crate::rules::{IMPORT_FORMAT, IMPORT_SURPRISE, IMPORT_VALUE};

/// What a value must look like. Null fits wherever a key may be left out.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// Anything; the importer looks at it itself.
    Any,
    Text,
    Flag,
    Int,
    /// Text, a number or a boolean.
    Scalar,
    /// One of these words, or empty text.
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// A list, or a single item in its place. Read it with [`one_or_more`].
    OneOrMore(&'static Shape),
    /// Text, a number or a boolean, or else this.
    ScalarOr(&'static Shape),
    /// A part of a Kubernetes object.
    Kubernetes(Type),
    /// A map with any keys.
    Dict(&'static Shape),
    /// A map with only these keys, in groups that several records can share.
    Record(&'static [&'static [Key]]),
}

/// A key of a [`Shape::Record`].
#[derive(Clone, Copy)]
pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    is_required: bool,
}

/// A key that may be left out.
pub(crate) const fn optional(name: &'static str, shape: Shape) -> Key {
    Key { name, shape, is_required: false }
}

/// A key that must be there, and be neither empty text nor an empty list.
pub(crate) const fn required(name: &'static str, shape: Shape) -> Key {
    Key { name, shape, is_required: true }
}

/// The items of a [`Shape::OneOrMore`].
pub(crate) fn one_or_more(field: Field<'_>) -> impl Iterator<Item = Field<'_>> + Clone {
    field.items().chain(field.peek().filter(|node| node.as_list().is_none()).map(|_| field))
}

impl Shape {
    /// Reports all that does not fit, at or below `field`.
    pub(crate) fn check(self, field: Field<'_>, findings: &mut Findings) {
        self.check_for(&Checker::default(), field, findings);
    }

    /// Like [`check`](Self::check), with the Kubernetes types of the `checker`'s release.
    pub(crate) fn check_for(self, checker: &Checker, field: Field<'_>, findings: &mut Findings) {
        let Some(node) = field.peek() else { return };
        match (self, &node.value) {
            (Self::Any, _) | (Self::Text, Value::Text(_)) | (Self::Flag, Value::Bool(_)) => {}
            (Self::Int, _) if node.as_int().is_some() => {}
            (Self::Scalar | Self::ScalarOr(_), _) if node.is_scalar() => {}
            (Self::ScalarOr(other), Value::Map(_)) => other.check_for(checker, field, findings),
            (Self::Kubernetes(of), _) => checker.decode(field, &of, findings),
            (Self::OneOf(words), Value::Text(text)) => check_word(field, text, words, findings),
            (Self::List(item) | Self::OneOrMore(item), Value::List(_)) => {
                field.items().for_each(|field| item.check_item(checker, field, findings));
            }
            (Self::OneOrMore(item), _) => item.check_for(checker, field, findings),
            (Self::Dict(value), Value::Map(_)) => {
                for (entry, field) in field.entries() {
                    warn_of_changed_key(entry, field, findings);
                    value.check_for(checker, field, findings);
                }
            }
            (Self::Record(groups), Value::Map(_)) => check_record(checker, field, groups, findings),
            _ => self.refuse(field, findings),
        }
    }

    fn check_item(self, checker: &Checker, item: Field<'_>, findings: &mut Findings) {
        if item.is_set() { self.check_for(checker, item, findings) } else { self.refuse(item, findings) }
    }

    fn refuse(self, field: Field<'_>, findings: &mut Findings) {
        let found = field.peek().map_or("nothing", Node::sort);
        let message = format!("expected {}, found {found}", self.sort());
        let finding = findings.error(IMPORT_FORMAT, field, message).certain();
        if matches!(self, Self::Text) && field.peek().is_some_and(Node::is_scalar) {
            finding.help("put it in quotes");
        }
        findings.unknown(field);
    }

    fn sort(self) -> String {
        match self {
            Self::Kubernetes(Type::Object(_)) => "a map".into(),
            Self::Any | Self::Kubernetes(_) => "a value".into(),
            Self::Text => "text".into(),
            Self::Flag => "`true` or `false`".into(),
            Self::Int => "a whole number".into(),
            Self::Scalar => "text, a number or a boolean".into(),
            Self::ScalarOr(other) => format!("text, a number, a boolean or {}", other.sort()),
            Self::OneOf(words) => one_of(words.iter().copied()),
            Self::List(_) => "a list".into(),
            Self::OneOrMore(item) => format!("{}, or a list of them", item.sort()),
            Self::Dict(_) | Self::Record(_) => "a map".into(),
        }
    }
}

fn warn_of_changed_key(entry: &Entry, field: Field<'_>, findings: &mut Findings) {
    if changed_key(entry).is_some() && !entry.key_origin.is_secret() {
        let message = format!("YAML reads this key as {}", Quoted(&entry.key));
        findings
            .warning(IMPORT_SURPRISE, field, message)
            .on_key()
            .help("put it in quotes to keep it as it is");
    }
}

fn check_word(field: Field<'_>, text: &str, words: &[&str], findings: &mut Findings) {
    if !text.is_empty() && !words.contains(&text) {
        let message = format!("expected {}, found {field}", one_of(words.iter().copied()));
        findings.error(IMPORT_VALUE, field, message).certain();
        findings.unknown(field);
    }
}

fn check_record(checker: &Checker, record: Field<'_>, groups: &[&[Key]], findings: &mut Findings) {
    let keys = || groups.iter().copied().flatten();
    let mut misspelt = Vec::new();
    for (entry, field) in record.entries() {
        match keys().find(|key| key.name == entry.key) {
            Some(key) => key.shape.check_for(checker, field, findings),
            None => misspelt.extend(report_unknown(field, keys().map(|key| key.name), findings)),
        }
    }
    for key in keys() {
        let field = record.child(key.name);
        if !field.exists() && misspelt.contains(&key.name) {
            findings.unknown(field);
        } else if key.is_required && field.peek().is_none_or(is_blank) && !findings.is_unknown(field) {
            let problem = if field.exists() { "may not be empty" } else { "is required" };
            findings.error(IMPORT_FORMAT, field, format!("`{}` {problem}", key.name)).certain();
            findings.unknown(field);
        }
    }
}

/// Reports a field whose key is none of `known`, and returns the one that was probably meant.
pub(crate) fn report_unknown<'k>(
    field: Field<'_>,
    known: impl Iterator<Item = &'k str> + Clone,
    findings: &mut Findings,
) -> Option<&'k str> {
    const MOST_LISTED: usize = 16;
    // `{hunter2}`, and `{password:hunter2}` without a space, are keys with no value.
    let may_hold_value = !field.is_set();
    let message = if may_hold_value {
        "unknown field".into()
    } else {
        format!("unknown field {}", Quoted(field.key()))
    };
    let meant = closest(field.key(), known.clone());
    let finding = findings.error(IMPORT_FORMAT, field, message).on_key().certain();
    if let Some(meant) = meant {
        finding.help(format!("did you mean `{meant}`?"));
    } else if known.clone().count() <= MOST_LISTED {
        finding.help(format!("expected {}", one_of(known)));
    }
    meant
}
