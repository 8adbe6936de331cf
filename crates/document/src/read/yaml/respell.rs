//! Spelling what kubectl reads so that a parser of YAML 1.2 finds the same structure in it.
//!
//! kubectl asks for no indentation between brackets or quotes, and has its own rules for tabs, comments and
//! punctuation in text. So the copy has all that is between brackets or quotes on one line, and a letter for
//! every character of a value. It keeps the length, so each value can be read from its place in the original.
//!
//! What is left is only structure. That is counted on the way, which holds the parser to the limits.

use std::ops::Range;

use super::errors;
use super::input::Input;
use crate::read::Fatal;
use crate::read::limits::{self, Budget};

pub(super) fn respell(input: &Input<'_>) -> Result<String, Fatal> {
    let mut text = input.text().to_owned();
    if !text.is_ascii() && input.is_for_kubectl() {
        text = text.replace(['\u{2028}', '\u{2029}'], "  \n");
    }
    let (indents, brackets, key, budget, marks) = Default::default();
    let start = input.start() + if input.source.text().starts_with('\u{feff}') { 3 } else { 0 };
    let mut speller = Speller {
        input,
        bytes: text.into_bytes(),
        at: start,
        line_start: start,
        indents,
        brackets,
        key,
        may_start_key: true,
        last: Last::Mark,
        budget,
        marks,
    };
    while speller.token()? {}
    // Characters are only ever overwritten whole.
    Ok(String::from_utf8(speller.bytes).unwrap_or_default())
}

struct Speller<'a> {
    input: &'a Input<'a>,
    bytes: Vec<u8>,
    at: usize,
    line_start: usize,
    /// The column of each open list and map that has no brackets.
    indents: Vec<usize>,
    /// The offset of each open bracket.
    brackets: Vec<usize>,
    /// The column of what a colon would make a key.
    key: Option<usize>,
    /// Whether only indentation and dashes come before on this line.
    may_start_key: bool,
    last: Last,
    budget: Budget,
    /// Each dash, comma or colon belongs to a value, which may be left unwritten.
    marks: usize,
}

/// The token before the next.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    /// Punctuation, an anchor or a tag.
    Mark,
    /// Text that nothing closes.
    Text,
    /// A closing quote or bracket, or an alias.
    Closer,
}

impl Speller<'_> {
    /// Passes the next token, if there is one.
    fn token(&mut self) -> Result<bool, Fatal> {
        let gap = self.at;
        self.skip_gap()?;
        let (start, column, is_block) = (self.at, self.column(), self.brackets.is_empty());
        let Some(byte) = self.peek(0).filter(|_| is_block || !self.is_at_document_marker()) else {
            return self.brackets.last().map_or(Ok(false), |&open| Err(errors::unclosed(self.input, open)));
        };
        let indent = self.indents.last().copied();
        // Not after a line break between quotes or brackets, which the parser will not see.
        while is_block && self.may_start_key && self.indents.pop_if(|indent| *indent > column).is_some() {}
        let last = std::mem::replace(&mut self.last, Last::Mark);
        if !is_block && last == Last::Text && !self.ends_unquoted(is_block) {
            return Err(errors::missing_comma(self.input, start));
        }
        match byte {
            _ if self.is_at_document_marker() => self.pass_marker(),
            b'-' | b'?' | b':' if self.is_space(1) => self.pass_indicator(byte)?,
            // As in JSON, where a colon needs no space after it.
            b':' if !is_block && last == Last::Closer => self.pass_indicator(byte)?,
            b',' => self.at += 1,
            b']' | b'}' => {
                self.brackets.pop();
                (self.at, self.last) = (self.at + 1, Last::Closer);
            }
            b'&' | b'!' => self.pass_name(),
            b'%' if column == 0 && is_block => self.pass_directive()?,
            _ => {
                self.count_value()?;
                // A `|` on the line below its key, and indented no further, moves up.
                if matches!(byte, b'|' | b'>') && last == Last::Mark && indent == Some(column) {
                    self.fill(gap..start, b' ');
                }
                return self.pass_value(byte).map(|()| true);
            }
        }
        self.marks += usize::from(self.last == Last::Mark);
        if self.marks > limits::VALUES {
            Err(limits::too_many_values(self.input.origin(start..start + 1)))
        } else {
            Ok(true)
        }
    }

    fn skip_gap(&mut self) -> Result<(), Fatal> {
        let (start, is_block) = (self.at, self.brackets.is_empty());
        let mut ends_text = self.last == Last::Text;
        loop {
            match self.peek(0) {
                Some(b' ') => self.at += 1,
                Some(b'\t') if is_block && self.may_start_key => {
                    return Err(errors::tab(self.input, self.at));
                }
                Some(b'\t') => self.blank_until(self.at + 1),
                Some(b'\n' | b'\r') => self.pass_break(),
                Some(b'#') => self.pass_comment(std::mem::take(&mut ends_text)),
                _ => break,
            }
        }
        if !is_block {
            self.fill(start..self.at, b' ');
        }
        Ok(())
    }

    fn pass_break(&mut self) {
        self.at += 1;
        self.line_start = self.at;
        if self.brackets.is_empty() {
            (self.may_start_key, self.key) = (true, None);
        }
    }

    /// Only a comment that ends some text has a part in the structure.
    fn pass_comment(&mut self, ends_text: bool) {
        let mark = if self.may_start_key { self.line_start } else { self.at };
        self.blank_until(self.line_end());
        if ends_text {
            self.fill(mark..mark + 1, b'#');
        }
    }

    fn pass_marker(&mut self) {
        self.indents.clear();
        (self.at, self.may_start_key) = (self.at + "---".len(), false);
    }

    fn pass_directive(&mut self) -> Result<(), Fatal> {
        if self.input.is_for_kubectl() {
            return Err(errors::directive(self.input, self.at..self.line_end()));
        }
        self.at += 1;
        self.blank_until(self.line_end());
        Ok(())
    }

    fn pass_indicator(&mut self, indicator: u8) -> Result<(), Fatal> {
        if self.brackets.is_empty() {
            let key = self.key.take().filter(|_| indicator == b':');
            let column = key.unwrap_or(self.column());
            if self.indents.last().is_none_or(|&indent| indent < column) {
                self.count_value()?;
                self.indents.push(column);
            }
            self.may_start_key = key.is_none();
        }
        self.at += 1;
        Ok(())
    }

    fn count_value(&mut self) -> Result<(), Fatal> {
        self.budget
            .admit(self.indents.len() + self.brackets.len(), || self.input.origin(self.at..self.at + 1))
    }

    fn begin_node(&mut self) {
        if std::mem::take(&mut self.may_start_key) {
            self.key = Some(self.column());
        }
    }

    /// An anchor, an alias or a tag.
    fn pass_name(&mut self) {
        self.begin_node();
        let (start, is_tag) = (self.at, self.peek(0) == Some(b'!'));
        while !self.is_space(0) && (is_tag || !self.peek(0).is_some_and(is_punctuation)) {
            self.at += 1;
        }
        self.fill(start + 1..self.at, b'x');
    }

    fn pass_value(&mut self, first: u8) -> Result<(), Fatal> {
        self.begin_node();
        match first {
            b'[' | b'{' => {
                self.brackets.push(self.at);
                self.at += 1;
            }
            b'*' => {
                self.pass_name();
                self.last = Last::Closer;
            }
            b'"' | b'\'' => self.pass_quoted(first)?,
            b'|' | b'>' if self.brackets.is_empty() => self.pass_block()?,
            b'|' | b'>' | b'@' | b'`' | b'%' => return Err(errors::reserved(self.input, self.at)),
            _ => self.pass_unquoted()?,
        }
        Ok(())
    }

    fn pass_quoted(&mut self, quote: u8) -> Result<(), Fatal> {
        let (open, first_line) = (self.at, self.line_start);
        self.at += 1;
        loop {
            self.at += memchr::memchr3(quote, b'\\', b'\n', self.rest()).unwrap_or(self.rest().len());
            match (quote, self.rest()) {
                (b'"', [b'\\', b'"' | b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => self.at += 2,
                (_, [b'\\', ..]) => self.at += 1,
                (_, [b'\n', ..]) => {
                    (self.at, self.line_start) = (self.at + 1, self.at + 1);
                    if self.is_at_document_marker() {
                        return Err(errors::unclosed(self.input, open));
                    }
                }
                (_, []) => return Err(errors::unclosed(self.input, open)),
                _ => break,
            }
        }
        self.fill(open + 1..self.at, b'x');
        (self.at, self.last) = (self.at + 1, Last::Closer);
        // Then this quote was meant to open some other text.
        let is_followed =
            !self.is_space(0) && !matches!(self.peek(0), Some(b',' | b']' | b'}' | b':' | b'#'));
        if is_followed && self.line_start > first_line {
            Err(errors::unclosed(self.input, open))
        } else {
            Ok(())
        }
    }

    fn pass_unquoted(&mut self) -> Result<(), Fatal> {
        let (is_block, least) = (self.brackets.is_empty(), self.least_indent());
        self.last = Last::Text;
        while !self.is_space(0) && !self.ends_unquoted(is_block) {
            let word = self.at;
            while !self.is_space(0) && !self.ends_unquoted(is_block) {
                self.at += 1;
            }
            self.fill(word..self.at, b'x');
            self.may_start_key = false;
            let space = self.at;
            while let Some(byte @ (b' ' | b'\t' | b'\n' | b'\r')) = self.peek(0) {
                match byte {
                    b'\t' if self.line_start > space && self.column() < least => {
                        return Err(errors::tab(self.input, self.at));
                    }
                    b'\n' | b'\r' => self.pass_break(),
                    _ => self.blank_until(self.at + 1),
                }
            }
            if !is_block {
                self.fill(space..self.at, b' ');
            }
            let is_outdented = is_block && self.line_start > space && self.column() < least;
            if is_outdented || self.peek(0) == Some(b'#') || self.is_at_document_marker() {
                break;
            }
        }
        Ok(())
    }

    fn ends_unquoted(&self, is_block: bool) -> bool {
        self.peek(0).is_some_and(|byte| byte == b':' && self.is_space(1) || !is_block && is_punctuation(byte))
    }

    fn pass_block(&mut self) -> Result<(), Fatal> {
        let (least, mut indent) = (self.least_indent().max(1), None);
        self.at += 1;
        while let Some(byte @ (b'+' | b'-' | b'0'..=b'9')) = self.peek(0) {
            indent = indent.or(byte.checked_sub(b'1').map(|stated| least + usize::from(stated)));
            self.at += 1;
        }
        while matches!(self.peek(0), Some(b' ' | b'\t')) {
            self.blank_until(self.at + 1);
        }
        if self.peek(0) == Some(b'#') {
            self.pass_comment(false);
        }
        let mut widest = least;
        while matches!(self.peek(0), Some(b'\n' | b'\r')) {
            self.pass_break();
            self.last = Last::Text;
            self.at += self.rest().iter().take_while(|&&byte| byte == b' ').count();
            widest = widest.max(self.column());
            match self.peek(0) {
                Some(b'\t') if indent.is_none() && self.column() >= least => {
                    return Err(errors::block_starts_with_tab(self.input, self.at));
                }
                Some(b'\n' | b'\r') | None => {}
                Some(_) if self.column() < *indent.get_or_insert(widest) => break,
                Some(_) => {
                    let end = self.line_end();
                    self.fill(self.at..end, b'x');
                    self.at = end;
                }
            }
        }
        Ok(())
    }

    fn is_at_document_marker(&self) -> bool {
        self.column() == 0 && matches!(self.rest().get(..3), Some(b"---" | b"...")) && self.is_space(3)
    }

    fn least_indent(&self) -> usize {
        self.indents.last().map_or(0, |indent| indent + 1)
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    fn line_end(&self) -> usize {
        self.at + memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len())
    }

    fn rest(&self) -> &[u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn peek(&self, ahead: usize) -> Option<u8> {
        self.bytes.get(self.at + ahead).copied()
    }

    fn is_space(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead), Some(b' ' | b'\t' | b'\n' | b'\r') | None)
    }

    fn blank_until(&mut self, end: usize) {
        self.fill(self.at..end, b' ');
        self.at = end;
    }

    fn fill(&mut self, span: Range<usize>, byte: u8) {
        self.bytes.get_mut(span).unwrap_or_default().fill(byte);
    }
}

fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}
