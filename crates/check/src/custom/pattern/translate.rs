//! From Go's syntax for regular expressions to Rust's.
//!
//! Go's `\d`, `\s`, `\w` and `\b` are ASCII, and it takes as plain text much that Rust gives a meaning:
//! a stray `{`, `\<`, and `[`, `&&` or `--` inside a class.

const STEPS_PER_CLASS: usize = 5_000;
const STEPS_PER_FOLDED_CLASS: usize = 300_000;

/// What is wrong with a pattern, to follow "it".
type Flaw = &'static str;

enum Atom {
    Character(char),
    /// In Rust's syntax.
    Class(String),
}

pub(super) struct Translation {
    pub(super) text: String,
    /// What it takes to expand its classes, which is far more when each must be had in both cases.
    pub(super) steps: usize,
}

struct Translator<'a> {
    rest: &'a str,
    output: String,
    /// How many classes or ranges reach beyond ASCII.
    wide_classes: usize,
    ignores_case: bool,
}

pub(super) fn from_go(pattern: &str) -> Result<Translation, Flaw> {
    let mut translator =
        Translator { rest: pattern, output: String::new(), wide_classes: 0, ignores_case: false };
    let mut follows_repeat = false;
    while !translator.rest.is_empty() {
        let is_repeat = translator.repeat();
        if is_repeat && follows_repeat {
            return Err("repeats a repetition");
        }
        if !is_repeat {
            translator.term()?;
        }
        follows_repeat = is_repeat;
    }
    let each = if translator.ignores_case { STEPS_PER_FOLDED_CLASS } else { STEPS_PER_CLASS };
    Ok(Translation { text: translator.output, steps: translator.wide_classes.saturating_mul(each) })
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    /// The text before `end`, which is passed over too.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(before)
    }

    fn copy(&mut self, prefix: &str) -> bool {
        let is_there = self.eat(prefix);
        self.output.extend(is_there.then_some(prefix));
        is_there
    }

    fn write(&mut self, atom: Atom) {
        match atom {
            Atom::Character(plain) => self.output += &regex_syntax::escape(plain.encode_utf8(&mut [0; 4])),
            Atom::Class(class) => {
                self.wide_classes += usize::from(class.starts_with('\\') || class.starts_with("[^"));
                self.output += &class;
            }
        }
    }

    fn repeat(&mut self) -> bool {
        let is_repeat = ["*", "+", "?"].iter().any(|sign| self.copy(sign)) || self.counted_repeat();
        if is_repeat {
            self.copy("?");
        }
        is_repeat
    }

    fn counted_repeat(&mut self) -> bool {
        let Some(inside) = self.rest.strip_prefix('{') else { return false };
        let (counts, rest) =
            inside.split_at(inside.bytes().take_while(|byte| b"0123456789,".contains(byte)).count());
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        let is_number = |digits: &str| digits == "0" || !digits.starts_with('0') && !digits.contains(',');
        rest.starts_with('}')
            && !least.is_empty()
            && is_number(least)
            && is_number(most)
            && self.copy(&format!("{{{counts}}}"))
    }

    fn term(&mut self) -> Result<(), Flaw> {
        if self.eat("(?") {
            self.group()?;
        } else if self.copy("[") {
            self.class()?;
        } else if self.eat(r"\Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            self.output += &regex_syntax::escape(quoted);
        } else if let Some(boundary) = [r"\b", r"\B"].into_iter().find(|boundary| self.eat(boundary)) {
            self.output += &format!("(?-u:{boundary})");
        } else if !["(", ")", "|", "^", "$", ".", r"\A", r"\z"].iter().any(|sign| self.copy(sign)) {
            let atom = self.atom()?;
            self.write(atom);
        }
        Ok(())
    }

    fn group(&mut self) -> Result<(), Flaw> {
        if ["=", "!", "<=", "<!"].iter().any(|sign| self.rest.starts_with(sign)) {
            return Err("looks ahead or behind, which Go's patterns cannot");
        }
        if self.eat("P<") || self.eat("<") {
            let is_word =
                |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            self.until(">").filter(is_word).ok_or("has a group with a malformed name")?;
            self.output.push('(');
            return Ok(());
        }
        self.output += "(?";
        self.ignores_case |= self.rest.trim_start_matches(['m', 's', 'U']).starts_with('i');
        while ["i", "m", "s", "U", "-"].iter().any(|flag| self.copy(flag)) {}
        if self.copy(":") || self.copy(")") {
            Ok(())
        } else {
            Err("has a flag other than `i`, `m`, `s` and `U`")
        }
    }

    fn class(&mut self) -> Result<(), Flaw> {
        self.copy("^");
        loop {
            self.class_item()?;
            if self.copy("]") {
                return Ok(());
            }
        }
    }

    fn class_item(&mut self) -> Result<(), Flaw> {
        if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            regex_syntax::ast::ClassAsciiKind::from_name(name.strip_prefix('^').unwrap_or(name))
                .ok_or("names a class of characters that does not exist")?;
            self.wide_classes += usize::from(name.starts_with('^'));
            self.output += &format!("[:{name}:]");
            self.rest = rest;
            return Ok(());
        }
        let first = self.atom()?;
        let may_start_range = matches!(first, Atom::Character(_)) && !self.rest.starts_with("-]");
        self.write(first);
        if may_start_range && self.copy("-") {
            let Atom::Character(last) = self.atom()? else {
                return Err("has a range that ends in a class");
            };
            self.wide_classes += usize::from(!last.is_ascii());
            self.write(Atom::Character(last));
        }
        Ok(())
    }

    fn atom(&mut self) -> Result<Atom, Flaw> {
        match self.next().ok_or("has a `[` without its `]`")? {
            '\\' => self.escape().ok_or("has an escape that Go's patterns lack"),
            plain => Ok(Atom::Character(plain)),
        }
    }

    fn escape(&mut self) -> Option<Atom> {
        let class = |class: &str| Some(Atom::Class(class.into()));
        let start = self.rest;
        Some(Atom::Character(match self.next()? {
            'd' => return class("[0-9]"),
            'D' => return class("[^0-9]"),
            's' => return class(r"[\t\n\f\r ]"),
            'S' => return class(r"[^\t\n\f\r ]"),
            'w' => return class("[0-9A-Za-z_]"),
            'W' => return class("[^0-9A-Za-z_]"),
            sign @ ('p' | 'P') => {
                let name = if self.eat("{") { self.until("}")?.to_owned() } else { self.next()?.into() };
                let sign = if (sign == 'P') == name.starts_with('^') { 'p' } else { 'P' };
                return class(&format!(r"\{sign}{{{}}}", name.trim_start_matches('^')));
            }
            first @ '0'..='7' => {
                let length = start.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
                let (digits, rest) = start.split_at(length);
                self.rest = rest;
                // One digit alone would be a back-reference.
                code_point(digits, 8).filter(|_| first == '0' || length > 1)?
            }
            'x' if self.eat("{") => code_point(self.until("}")?, 16)?,
            'x' => code_point(&String::from_iter([self.next()?, self.next()?]), 16)?,
            'a' => '\x07',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            other => Some(other).filter(|other| other.is_ascii() && !other.is_ascii_alphanumeric())?,
        }))
    }
}

fn code_point(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?)
}
