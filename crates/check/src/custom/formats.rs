//! The values of `format` that the server knows. It ignores any other.

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use super::limits::Budget;
use super::pattern::Pattern;
use super::time;
use crate::Change;
use crate::context::Context;
use crate::kinds::addresses::{parse_cidr, parse_ip};
use crate::names::Name;
use crate::url::Url;

/// A format of text.
pub(super) struct Format {
    /// Without hyphens, which the server passes over.
    pub(super) name: &'static str,
    /// What fits, to follow "is not".
    pub(super) description: &'static str,
    pub(super) accepts: fn(&str) -> bool,
}

const fn format(name: &'static str, description: &'static str, accepts: fn(&str) -> bool) -> Format {
    Format { name, description, accepts }
}

/// A function that says whether all of some text matches a pattern.
macro_rules! shape {
    ($pattern:literal) => {
        |text: &str| {
            static PATTERN: LazyLock<Pattern> =
                LazyLock::new(|| Pattern::new(concat!("^(?:", $pattern, ")$")));
            PATTERN.is_match(text, &mut Budget::new()) == Ok(true)
        }
    };
}

static FORMATS: &[Format] = &[
    format("bsonobjectid", "24 hexadecimal digits", |text| text.len() == 24 && is_hex(text)),
    format("byte", "base64", is_base64),
    format("cidr", "an address range like `10.0.0.0/8`", |text| parse_cidr(text).is_some()),
    format("creditcard", "a card number", is_card_number),
    format("date", "a date like `2025-01-31`", |text| time::date(text).is_some()),
    format("datetime", "a time like `2025-01-31T12:00:00Z`", time::is_date_time),
    format("duration", "a duration like `1h30m`", |text| time::duration(text).is_some()),
    format("email", "an email address", is_email),
    format("hexcolor", "a colour like `#ff8800`", shape!("#?(?:[[:xdigit:]]{3}){1,2}")),
    format("hostname", "a host name", is_hostname),
    format("ipv4", "an IPv4 address", |text| text.contains('.') && parse_ip(text).is_some()),
    format("ipv6", "an IPv6 address", |text| text.parse::<Ipv6Addr>().is_ok()),
    format("isbn", "an ISBN", |text| is_isbn10(text) || is_isbn13(text)),
    format("isbn10", "an ISBN of 10 digits", is_isbn10),
    format("isbn13", "an ISBN of 13 digits", is_isbn13),
    format("k8slongname", "a name of lower-case letters, digits, `-` and `.`", |text| {
        Name::Subdomain.accepts(text)
    }),
    format("k8sshortname", "a name of lower-case letters, digits and `-`", |text| Name::Label.accepts(text)),
    format("mac", "a MAC address", is_mac),
    format("password", "a password", |_| true),
    format("rgbcolor", "a colour like `rgb(255, 136, 0)`", is_rgb),
    format("ssn", "a social security number", shape!(r"\d{3}[- ]\d{2}[- ]\d{4}")),
    format("uri", "a URL or an absolute path", |text| Url::parse_request(text).is_some()),
    format("uuid", "a UUID", |text| uuid_digits(text).is_some()),
    format("uuid3", "a UUID of version 3", |text| {
        uuid_digits(text).is_some_and(|(version, _)| version == '3')
    }),
    format("uuid4", "a UUID of version 4", |text| matches!(uuid_digits(text), Some(('4', 8..=11)))),
    format("uuid5", "a UUID of version 5", |text| matches!(uuid_digits(text), Some(('5', 8..=11)))),
];

impl Format {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name.bytes().eq(name.bytes().filter(|&byte| byte != b'-')))
    }

    pub(super) fn is_checked(&self, cx: &Context<'_>) -> bool {
        !self.name.starts_with("k8s") || cx.has(Change::NameFormatsEnforced)
    }
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_base64(text: &str) -> bool {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}

/// The digits for the version and the variant. Any hyphen may be left out.
fn uuid_digits(text: &str) -> Option<(char, u32)> {
    let mut digits = text.chars().filter(|&c| c != '-');
    shape!("[[:xdigit:]]{8}(?:-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}")(text)
        .then(|| Some((digits.nth(12)?, digits.nth(3)?.to_digit(16)?)))?
}

fn is_hostname(text: &str) -> bool {
    let is_inner = |c: char| c.is_alphanumeric() || "$+<=>^`|~-".contains(c) || !c.is_ascii() && is_symbol(c);
    let is_label = |label: &str| {
        (1..=63).contains(&label.len()) && label.chars().all(is_inner) && !label.starts_with('-')
    };
    match text.rsplit_once('.') {
        _ if text.len() > 255 => false,
        // A name of one label can have a hyphen only as its second character.
        None => is_label(text) && text.chars().skip(2).all(|c| c != '-'),
        Some((host, top)) => {
            host.split('.').all(|label| is_label(label) && !label.ends_with('-'))
                && is_label(top)
                && top.chars().count() > 1
                && top.chars().all(char::is_alphabetic)
        }
    }
}

fn is_symbol(character: char) -> bool {
    shape!(r"\pS")(character.encode_utf8(&mut [0; 4]))
}

/// `ann@example.com`, alone or in angle brackets after a name.
fn is_email(text: &str) -> bool {
    let is_dotted = |text: &str| {
        let is_plain = |c: char| !c.is_ascii() || c.is_ascii_graphic() && !r#"()<>[]:;@\,""#.contains(c);
        text.split('.').all(|word| !word.is_empty() && word.chars().all(is_plain))
    };
    let text = text.trim_matches([' ', '\t']);
    let text = text
        .strip_suffix(')')
        .and_then(|rest| rest.split_once('('))
        .map_or(text, |(text, _)| text.trim_end());
    let address =
        text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')).map_or(text, |(_, address)| address);
    address.rsplit_once('@').is_some_and(|(user, domain)| {
        let literal = domain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        (is_dotted(user) || user.len() > 2 && user.starts_with('"') && user.ends_with('"'))
            && (is_dotted(domain) || literal.and_then(parse_ip).is_some())
    })
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        text.split(separator).all(|group| group.len() == width && is_hex(group))
            && [12, 16, 40].contains(&(text.split(separator).count() * width))
    })
}

fn is_rgb(text: &str) -> bool {
    let is_level = |level: &str| level.parse::<u8>().is_ok_and(|number| number.to_string() == level);
    let levels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')')).unwrap_or_default();
    levels.split(',').count() == 3 && levels.split(',').map(str::trim_ascii).all(is_level)
}

/// The digits of an ISBN, where a final `X` is ten.
fn isbn_digits(text: &str, count: usize) -> Option<Vec<u32>> {
    let characters = text.chars().filter(|&c| c != '-' && !c.is_ascii_whitespace()).enumerate();
    let digits = characters
        .map(|(index, c)| if (count, index, c) == (10, 9, 'X') { Some(10) } else { c.to_digit(10) });
    digits.collect::<Option<Vec<_>>>().filter(|digits| digits.len() == count)
}

fn is_isbn10(text: &str) -> bool {
    isbn_digits(text, 10).is_some_and(|digits| weighted_sum(&digits, 1..).is_multiple_of(11))
}

fn is_isbn13(text: &str) -> bool {
    isbn_digits(text, 13)
        .is_some_and(|digits| weighted_sum(&digits, [1, 3].into_iter().cycle()).is_multiple_of(10))
}

fn weighted_sum(digits: &[u32], weights: impl Iterator<Item = u32>) -> u32 {
    digits.iter().zip(weights).map(|(digit, weight)| digit * weight).sum()
}

fn is_card_number(text: &str) -> bool {
    let number: String = text.chars().filter(char::is_ascii_digit).collect();
    let lengths: &[usize] = match number.as_bytes() {
        [b'4', ..] => &[13, 16],
        [b'5', b'1'..=b'5', ..] | [b'6', b'0', b'1', b'1', ..] | [b'6' | b'3', b'5', ..] => &[16],
        [b'3', b'4' | b'7', ..] | [b'2', b'1', b'3', b'1', ..] | [b'1', b'8', b'0', b'0', ..] => &[15],
        [b'3', b'0', b'0'..=b'5', ..] | [b'3', b'6' | b'8', ..] => &[14],
        _ => &[],
    };
    let luhn = number
        .bytes()
        .rev()
        .zip([1, 2].into_iter().cycle())
        .map(|(digit, weight)| u32::from(digit - b'0') * weight);
    lengths.contains(&number.len())
        && luhn.map(|product| product / 10 + product % 10).sum::<u32>().is_multiple_of(10)
}
