//! URLs as Go reads them, which unlike a browser mends nothing and adds no defaults.

/// The parts of a URL, as they were written. A part that is absent is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Url<'a> {
    pub(crate) scheme: &'a str,
    pub(crate) user: Option<&'a str>,
    /// With its port.
    pub(crate) host: &'a str,
    pub(crate) path: &'a str,
    pub(crate) query: &'a str,
    pub(crate) fragment: &'a str,
}

impl<'a> Url<'a> {
    /// Reads a URL, which may be relative.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        unescape(fragment)?;
        Some(Self { fragment, ..Self::read(text, false)? })
    }

    /// Reads what can be the target of a request: an absolute URL or path, in which `#` is not special.
    pub(crate) fn parse_request(text: &'a str) -> Option<Self> {
        Self::read(text, true)
    }

    /// The host without brackets, and the port.
    pub(crate) fn host_and_port(self) -> (&'a str, &'a str) {
        let split = self.host.rsplit_once(':').filter(|(_, port)| !port.contains(']'));
        let (host, port) = split.unwrap_or((self.host, ""));
        (host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host), port)
    }

    fn read(text: &'a str, is_request: bool) -> Option<Self> {
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme.bytes().all(|byte| is_in(byte, "+-."))
        };
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let (scheme, rest) =
            text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self { scheme, query, path: rest, ..Self::default() };
        if !rest.starts_with('/') && text != "*" {
            if !scheme.is_empty() {
                return Some(Self { path: "", ..url });
            }
            if is_request || rest.split('/').next().is_some_and(|first| first.contains(':')) {
                return None;
            }
        }
        let may_have_host = !scheme.is_empty() || !is_request && !rest.starts_with("///");
        if let Some(rest) = rest.strip_prefix("//").filter(|_| may_have_host) {
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (user, host) =
                authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
            url = Self { user, host, path, ..url };
        }
        let is_user = |user: &str| {
            user.bytes().all(|byte| is_in(byte, "-._:~!$&'()*+,;=%@")) && unescape(user).is_some()
        };
        (url.user.is_none_or(is_user) && url.has_valid_host() && unescape(url.path).is_some()).then_some(url)
    }

    fn has_valid_host(self) -> bool {
        let (host, port) = self.host_and_port();
        // Only the bytes of other scripts, and a zone's `%`, may be escaped.
        let is_escape_allowed = |after: &str| after.starts_with("25") || after.starts_with(|c| c >= '8');
        port.bytes().all(|byte| byte.is_ascii_digit())
            && !host.starts_with('[')
            && host.bytes().all(|byte| !byte.is_ascii() || is_in(byte, "-._~!$&'()*+,;=:[]<>\"%"))
            && host.split('%').skip(1).all(is_escape_allowed)
            && unescape(host).is_some()
    }
}

/// Whether `byte` is a letter, a digit or one of `others`.
pub(crate) fn is_in(byte: u8, others: &str) -> bool {
    byte.is_ascii_alphanumeric() || others.as_bytes().contains(&byte)
}

/// The bytes that `text` stands for, unless a `%` lacks its two hexadecimal digits.
pub(crate) fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).filter(|_| !piece.starts_with('+'))?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    Some(bytes)
}
