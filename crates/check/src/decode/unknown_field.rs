//! Saying what an unknown field was probably meant to be.

use podwright_document::view::{Field, View};
use podwright_document::{Entry, Quoted, closest};

use super::Enclosing;
use crate::context::Context;
use crate::schema::{Object, Type};
use crate::{Version, rules};

/// How many levels too high a field may be and still be recognised.
const SEARCH_DEPTH: usize = 3;
/// Each guess searches the maps around the field. One with more keys than this is no slip.
const MOST_KEYS: usize = 200;

#[cold]
pub(super) fn report<'a>(field: Field<'a>, entry: &Entry, here: &Enclosing<'_, 'a>, cx: &mut Context<'_>) {
    let owner = here.object.short_name();
    if entry.key_origin.is_secret() {
        cx.error(rules::UNKNOWN_FIELD, field, format!("{owner} has no such field")).on_key().certain();
        return;
    }
    let guess = guess(field.key(), here, cx.version());
    if !cx.is_strict {
        let message = format!("the server drops {}, as {owner} has no such field", Quoted(field.key()));
        let draft = cx.warning(rules::UNKNOWN_FIELD, field, message).on_key();
        if let Some((help, _)) = guess {
            draft.help(help);
        }
        return;
    }
    if let Some(meant) = guess.as_ref().and_then(|(_, meant)| *meant).filter(|meant| !meant.is_set()) {
        cx.unknown(meant);
    }
    let draft = cx
        .error(rules::UNKNOWN_FIELD, field, format!("{owner} has no field {}", Quoted(field.key())))
        .on_key()
        .certain();
    if let Some((help, _)) = guess {
        draft.help(help);
    }
}

/// Advice, and the field that the user meant to set.
fn guess<'a>(
    key: &'a str,
    here: &Enclosing<'_, 'a>,
    version: Version,
) -> Option<(String, Option<Field<'a>>)> {
    if let Some(schema) = here.object.field(key) {
        let advice = match (*schema.minors.start(), *schema.minors.end()) {
            (first, _) if first > version.minor() => {
                format!("it is new in Kubernetes 1.{first}, and this check is for {version}")
            }
            (_, last) => format!("it was removed after Kubernetes 1.{last}"),
        };
        return Some((advice, None));
    }
    if std::iter::successors(Some(here), |map| map.outer).any(|map| map.field.entries().len() > MOST_KEYS) {
        return None;
    }
    let names = here
        .object
        .fields
        .iter()
        .filter(|field| field.minors.contains(&version.minor()))
        .map(|field| field.name);
    let similar =
        closest(key, names).map(|name| (format!("did you mean `{name}`?"), Some(here.field.child(name))));
    let is_slip = similar
        .as_ref()
        .and_then(|(_, meant)| *meant)
        .is_some_and(|meant| meant.key().eq_ignore_ascii_case(key));
    let misplaced = || above(key, here, version).or_else(|| below(key, here, version));
    if is_slip { similar } else { misplaced().or(similar) }
}

fn above<'a>(
    key: &'a str,
    here: &Enclosing<'_, 'a>,
    version: Version,
) -> Option<(String, Option<Field<'a>>)> {
    let outer = std::iter::successors(here.outer, |inner| inner.outer)
        .take(2)
        .find(|outer| outer.object.field_in(key, version).is_some() && !outer.field.child(key).is_set())?;
    let advice = format!("it is a field of the {} around this: indent it less", outer.object.short_name());
    Some((advice, Some(outer.field.child(key))))
}

fn below<'a>(
    key: &'a str,
    here: &Enclosing<'_, 'a>,
    version: Version,
) -> Option<(String, Option<Field<'a>>)> {
    let path =
        (1..=SEARCH_DEPTH).find_map(|depth| path_to(key, here.object, Some(here.field), depth, version))?;
    let meant = path.iter().fold(here.field, |field, name| field.child(name)).child(key);
    Some((format!("it belongs under `{}`", path.join(".")), Some(meant)))
}

/// The fields that lead, in exactly `depth` steps, to an object that has `key`. Those the user wrote come first.
fn path_to(
    key: &str,
    object: &Object,
    written: Option<Field<'_>>,
    depth: usize,
    version: Version,
) -> Option<Vec<&'static str>> {
    if depth == 0 {
        return object.field_in(key, version).map(|_| Vec::new());
    }
    let inner =
        object.fields.iter().filter(|field| field.name != "status").filter_map(|field| match field.of {
            Type::Object(inner) | Type::List(&Type::Object(inner)) => {
                Some((field.name, inner, written.and_then(|written| written.child(field.name).present())))
            }
            _ => None,
        });
    let is_likely =
        |name: &str, written: &Option<Field<'_>>| written.is_some() || matches!(name, "spec" | "template");
    let likely = inner.clone().filter(|(name, _, written)| is_likely(name, written));
    let others = inner.filter(|(name, _, written)| depth == 1 && !is_likely(name, written));
    likely.chain(others).find_map(|(name, inner, written)| {
        let written = written.map(|field| field.items().next().unwrap_or(field));
        Some([vec![name], path_to(key, inner, written, depth - 1, version)?].concat())
    })
}
