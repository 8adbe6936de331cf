//! Paths with wildcards, such as `spec.volumes[].hostPath` and `spec.**.privileged`.

use podwright_check::schema::Type;
use podwright_document::view::{Field, View};
use podwright_document::{Origin, Quoted};

use super::format::suggest;
use crate::text::fits;

#[derive(Debug)]
pub(crate) struct FieldPattern {
    steps: Vec<Step>,
    /// Whether it began with `object.`, and so starts at the workload and not at its pod.
    pub(crate) is_of_object: bool,
    pub(crate) origin: Origin,
}

#[derive(Debug, PartialEq)]
enum Step {
    Key(String),
    /// A key with `*` in it.
    Keys(String),
    /// `[]`.
    Items,
    /// `**`: any number of keys and items.
    Anywhere,
}

type Visit<'v, 'a> = dyn FnMut(Field<'a>, &str) + 'v;

impl FieldPattern {
    /// `None` if the text is not a path.
    pub(crate) fn parse(text: &str, origin: &Origin) -> Option<Self> {
        let inside = text.strip_prefix("object.");
        let (mut rest, mut steps) = (inside.unwrap_or(text), Vec::new());
        while !rest.is_empty() {
            let (step, after) = if let Some(after) = rest.strip_prefix("[]") {
                (Step::Items, after)
            } else if let Some(quoted) = rest.strip_prefix("[\"") {
                quoted.split_once("\"]").map(|(key, after)| (Step::key(key), after))?
            } else {
                let word = if steps.is_empty() { rest } else { rest.strip_prefix('.')? };
                match word.split_at(word.find(['.', '[']).unwrap_or(word.len())) {
                    ("", _) => return None,
                    ("**", after) => (Step::Anywhere, after),
                    (key, after) => (Step::key(key), after),
                }
            };
            steps.push(step);
            rest = after;
        }
        let is_sound = steps.last().is_some_and(|last| *last != Step::Anywhere)
            && steps.iter().filter(|step| **step == Step::Anywhere).count() <= 1;
        is_sound.then(|| Self { steps, is_of_object: inside.is_some(), origin: origin.clone() })
    }

    /// Calls `visit` with each place that fits, also where a plain key leads to nothing, and its parent's key.
    pub(crate) fn visit<'a>(&'a self, root: Field<'a>, visit: &mut Visit<'_, 'a>) {
        walk(&self.steps, root, "", visit);
    }

    /// Why no field of this type can ever fit, and what to write instead.
    pub(super) fn flaw(&self, of: Type) -> Option<(String, String)> {
        flaw(&self.steps, of)
    }
}

impl Step {
    fn key(text: &str) -> Self {
        if text.contains('*') { Self::Keys(text.to_owned()) } else { Self::Key(text.to_owned()) }
    }

    fn takes_key(&self, key: &str) -> bool {
        match self {
            Self::Key(own) => own == key,
            Self::Keys(pattern) => fits(pattern, key),
            Self::Items | Self::Anywhere => false,
        }
    }
}

fn walk<'a>(steps: &'a [Step], field: Field<'a>, parent: &str, visit: &mut Visit<'_, 'a>) {
    match steps {
        [] => visit(field, parent),
        [Step::Key(key), rest @ ..] => walk(rest, field.child(key), field.key(), visit),
        [Step::Anywhere, next, rest @ ..] => search(next, rest, field, &mut |found, parent| {
            if found.exists() {
                visit(found, parent);
            }
        }),
        [Step::Items, rest @ ..] => field.items().for_each(|item| walk(rest, item, field.key(), visit)),
        [keys, rest @ ..] => {
            let fitting = field.entries().filter(|(entry, _)| keys.takes_key(&entry.key));
            fitting.for_each(|(_, child)| walk(rest, child, field.key(), visit));
        }
    }
}

/// Goes on with `rest` from every place below `field` that fits `first`.
fn search<'a>(first: &Step, rest: &'a [Step], field: Field<'a>, visit: &mut Visit<'_, 'a>) {
    for (entry, child) in field.entries() {
        if first.takes_key(child.key()) {
            walk(rest, child, field.key(), visit);
        }
        if !entry.node.is_scalar() {
            search(first, rest, child, visit);
        }
    }
    for item in field.items() {
        if *first == Step::Items {
            walk(rest, item, field.key(), visit);
        }
        search(first, rest, item, visit);
    }
}

fn flaw(steps: &[Step], of: Type) -> Option<(String, String)> {
    let (step, rest) = steps.split_first()?;
    let nothing_fits = || ("no field fits this path".to_owned(), "check its spelling".to_owned());
    match (step, of) {
        (Step::Anywhere, _) => (!is_reachable(rest, of)).then(nothing_fits),
        (Step::Items, Type::List(inner)) | (Step::Key(_) | Step::Keys(_), Type::Map(inner)) => {
            flaw(rest, *inner)
        }
        (Step::Key(key), Type::Object(object)) => match object.field(key) {
            Some(field) => flaw(rest, field.of),
            None => Some((
                format!("a {} has no field {}", object.short_name(), Quoted(key)),
                suggest(key, object.fields.iter().map(|field| field.name)),
            )),
        },
        (Step::Keys(pattern), Type::Object(object)) => {
            let mut fields = object.fields.iter().filter(|field| fits(pattern, field.name));
            (!fields.any(|field| flaw(rest, field.of).is_none())).then(nothing_fits)
        }
        (_, Type::List(_)) => {
            Some(("this path goes through a list".into(), "write `[]` after its name".into()))
        }
        _ => Some(nothing_fits()),
    }
}

/// Only named fields count, or any misspelt name would pass for a label's key.
fn is_reachable(steps: &[Step], of: Type) -> bool {
    match of {
        Type::List(item) => is_reachable(steps, *item),
        Type::Object(object) => {
            let starts_here = match steps.first() {
                Some(Step::Key(key)) => object.field(key).is_some(),
                _ => true,
            };
            starts_here && flaw(steps, of).is_none()
                || object.fields.iter().any(|field| is_reachable(steps, field.of))
        }
        _ => false,
    }
}
