//! The paths, such as `.spec['a.b']`, by which a definition names a field.

use super::schema::Schema;

/// The keys of `path`, unless it is malformed.
pub(super) fn keys(path: &str) -> Option<Vec<String>> {
    let (mut keys, mut rest) = (Vec::new(), path);
    while !rest.is_empty() {
        let (key, after) = match rest.strip_prefix("['") {
            Some(quoted) => unquote(quoted)?,
            None => {
                let plain = rest.strip_prefix('.')?;
                let (key, after) = plain.split_at(plain.find(['.', '[', ']']).unwrap_or(plain.len()));
                (Some(key).filter(|key| !key.is_empty())?.to_owned(), after)
            }
        };
        keys.push(key);
        rest = after;
    }
    Some(keys)
}

/// The schema of the field at `path`.
pub(super) fn find<'s>(schema: &'s Schema, path: &str) -> Option<&'s Schema> {
    keys(path)?.iter().try_fold(schema, |schema, key| schema.field(key))
}

/// The text before `']`, and that after it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (mut key, mut characters) = (String::new(), text.chars());
    loop {
        match characters.next()? {
            '\'' => return Some((key, characters.as_str().strip_prefix(']')?)),
            '\\' => key.push(characters.next()?),
            other => key.push(other),
        }
    }
}
