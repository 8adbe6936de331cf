//! The formats of names, keys and label values.

use std::fmt;

/// A format that Kubernetes requires of a name.
///
/// ```
/// use podwright_check::names::Name;
///
/// assert!(Name::Subdomain.accepts("web.v2"));
/// assert_eq!(Name::Label.suggest("My_App").as_deref(), Some("my-app"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// An RFC 1123 label, as containers, volumes and namespaces have.
    Label,
    /// An RFC 1035 label, which starts with a letter.
    LetterLabel,
    /// An RFC 1123 subdomain, as most objects have.
    Subdomain,
    /// A label key: a name with an optional subdomain and `/` before it.
    Qualified,
    /// A label's value, which may be empty.
    LabelValue,
    /// A key of a ConfigMap or Secret.
    DataKey,
    /// A port's name.
    Port,
    /// Anything that can be one segment of a URL's path.
    PathSegment,
}

/// What keeps text from being a [`Name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// There is no text.
    Empty,
    /// It has more than this many bytes.
    TooLong(usize),
    /// It has this character.
    Character(char),
    /// It breaks this requirement.
    Shape(&'static str),
}

const ENDS: Flaw = Flaw::Shape("must start and end with a letter or digit");

impl Name {
    /// Whether `text` has this format.
    #[inline]
    pub fn accepts(self, text: &str) -> bool {
        self.check(text).is_ok()
    }

    /// The first thing that keeps `text` from having this format.
    pub fn check(self, text: &str) -> Result<(), Flaw> {
        let lower = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        let mixed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.');
        match self {
            Self::Label => {
                spelling(text, 63, lower)?;
                require(has_plain_ends(text.as_bytes()), ENDS)
            }
            Self::LetterLabel => {
                Self::Label.check(text)?;
                require(text.starts_with(char::is_alphabetic), Flaw::Shape("must start with a letter"))
            }
            Self::Subdomain => {
                spelling(text, 253, |byte| lower(byte) || byte == b'.')?;
                require(has_plain_ends(text.as_bytes()), ENDS)?;
                let flaw = Flaw::Shape("must have a letter or digit on both sides of each `.`");
                require(text.as_bytes().split(|&byte| byte == b'.').all(has_plain_ends), flaw)
            }
            Self::Qualified => {
                let slash = text.bytes().position(|byte| byte == b'/');
                let name = slash.and_then(|at| text.get(at + 1..)).unwrap_or(text);
                let flaw = Flaw::Shape("must have a lower-case domain name before its `/`");
                require(
                    slash.and_then(|at| text.get(..at)).is_none_or(|prefix| Self::Subdomain.accepts(prefix)),
                    flaw,
                )?;
                require(slash.is_none() || !name.is_empty(), ENDS)?;
                require(!name.is_empty(), Flaw::Empty)?;
                Self::LabelValue.check(name)
            }
            Self::LabelValue if text.is_empty() => Ok(()),
            Self::LabelValue => {
                spelling(text, 63, mixed)?;
                require(has_plain_ends(text.as_bytes()), ENDS)
            }
            Self::DataKey => {
                spelling(text, 253, mixed)?;
                require(
                    text != "." && !text.starts_with(".."),
                    Flaw::Shape("must not be `.` or start with `..`"),
                )
            }
            Self::Port => {
                spelling(text, 15, lower)?;
                require(has_plain_ends(text.as_bytes()), ENDS)?;
                require(text.contains(char::is_alphabetic), Flaw::Shape("must have a letter"))?;
                require(!text.contains("--"), Flaw::Shape("must not have two hyphens in a row"))
            }
            Self::PathSegment => {
                spelling(text, usize::MAX, |byte| byte != b'/' && byte != b'%')?;
                require(text != "." && text != "..", Flaw::Shape("must not be `.` or `..`"))
            }
        }
    }

    /// The format in a few words, to follow "use".
    pub fn description(self) -> &'static str {
        match self {
            Self::Label => "up to 63 lower-case letters, digits and `-`",
            Self::LetterLabel => "a letter, then up to 62 lower-case letters, digits and `-`",
            Self::Subdomain => "up to 253 lower-case letters, digits, `-` and `.`",
            Self::Qualified => {
                "up to 63 letters, digits, `-`, `_` and `.`, with an optional prefix like `example.com/`"
            }
            Self::LabelValue => "up to 63 letters, digits, `-`, `_` and `.`; an annotation can hold any text",
            Self::DataKey => "up to 253 letters, digits, `-`, `_` and `.`",
            Self::Port => "up to 15 lower-case letters, digits and `-`",
            Self::PathSegment => "any text without `/` or `%`",
        }
    }

    /// A name of this format that is close to `text`, if there is one.
    pub fn suggest(self, text: &str) -> Option<String> {
        let keeps_case = matches!(self, Self::LabelValue | Self::DataKey | Self::PathSegment);
        let mend = |c: char| match c {
            _ if c.is_ascii_alphanumeric() => Some(if keeps_case { c } else { c.to_ascii_lowercase() }),
            _ if c.is_ascii() => Some(if self.accepts(&format!("a{c}a")) { c } else { '-' }),
            _ => None,
        };
        let mended: String = text.get(..text.len().min(254))?.chars().map(mend).collect::<Option<_>>()?;
        let mended = mended.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        (!mended.is_empty() && self.accepts(mended)).then(|| mended.to_owned())
    }
}

/// A controller's name, such as `example.com/queue`.
pub(crate) fn is_domain_and_path(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "/-._~%!$&'()*+,;=:".contains(c);
    text.split_once('/').is_some_and(|(domain, path)| {
        Name::Subdomain.accepts(domain) && !path.is_empty() && path.chars().all(is_allowed)
    })
}

#[inline]
fn spelling(text: &str, longest: usize, allows: impl Fn(u8) -> bool) -> Result<(), Flaw> {
    require(!text.is_empty(), Flaw::Empty)?;
    require(text.len() <= longest, Flaw::TooLong(longest))?;
    let stray = text.bytes().position(|byte| !allows(byte)).and_then(|at| text.get(at..)?.chars().next());
    stray.map_or(Ok(()), |character| Err(Flaw::Character(character)))
}

fn has_plain_ends(text: &[u8]) -> bool {
    [text.first(), text.last()].iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
}

#[inline]
fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

/// Reads on from "it".
impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("is empty"),
            Self::TooLong(longest) => write!(f, "is longer than {longest} characters"),
            Self::Character(' ') => f.write_str("has a space"),
            Self::Character(c) if c.is_ascii_uppercase() => f.write_str("has a capital letter"),
            Self::Character(c) => write!(f, "has {}", podwright_document::Quoted(&c.to_string())),
            Self::Shape(requirement) => f.write_str(requirement),
        }
    }
}

impl std::error::Error for Flaw {}
