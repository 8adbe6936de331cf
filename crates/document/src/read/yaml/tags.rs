//! What a tag such as `!!str` does to a scalar.

use base64::Engine;

use crate::{Value, plain_scalar};

/// What anchors and the handles of tags are made of.
pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

/// One like `!x!y` is not, as it needs a `%TAG` line, which kubectl cuts off its document.
pub(super) fn is_well_formed(tag: &str) -> bool {
    let rest = tag.strip_prefix('!').unwrap_or(tag);
    let uri = match rest.strip_prefix('!').or_else(|| rest.strip_prefix('<')?.strip_suffix('>')) {
        Some("") => return false,
        Some(uri) => uri,
        None if rest.trim_start_matches(is_name_character).starts_with('!') => return false,
        None => rest,
    };
    let is_escape =
        |after: &str| after.get(..2).is_some_and(|code| code.bytes().all(|it| it.is_ascii_hexdigit()));
    uri.chars().all(|character| is_name_character(character) || ";/?:@&=+$,.!~*'()[]%".contains(character))
        && uri.split('%').skip(1).all(is_escape)
}

/// The name of one of YAML's own tags.
fn core_name(tag: &str) -> Option<&str> {
    tag.strip_prefix("!!").or_else(|| tag.strip_prefix("!<tag:yaml.org,2002:")?.strip_suffix('>'))
}

/// Whether `<<` under this tag still merges.
pub(super) fn keeps_merge(tag: &str) -> bool {
    tag == "!" || core_name(tag) == Some("merge")
}

/// Like [`plain_scalar`], under a tag. kubectl reads a tag that it does not know as `!!str`.
pub(super) fn tagged(text: &str, tag: &str) -> Result<Option<Value>, &'static str> {
    let value = plain_scalar(text);
    match (core_name(tag), &value) {
        (Some("null"), Some(Value::Null))
        | (Some("bool"), Some(Value::Bool(_)))
        | (Some("int" | "float"), Some(Value::Int(_)))
        | (Some("float"), Some(Value::Float(_))) => Ok(value),
        (Some("null" | "bool" | "int" | "float"), _) => {
            Err("the value is not of the type that its tag names")
        }
        (Some("binary"), _) => {
            let bytes = base64::prelude::BASE64_STANDARD.decode(text.replace(['\r', '\n'], ""));
            let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
            Ok(Some(Value::Text(text.ok_or("a `!!binary` value must be the base64 of UTF-8 text")?.into())))
        }
        _ => Ok(None),
    }
}
