//! Building a tree from a YAML parser's events.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use foldhash::HashMap;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, Tag};

use super::dialect::Dialect;
use super::limits::{self, Budget};
use super::mapping::Mapping;
use super::repair::{Repair, quoted_span};
use super::rules::{ENCODING, SYNTAX};
use super::scalar::{key_text, plain_scalar};
use super::{Fatal, yaml_errors};
use crate::source::Content;
use crate::{Entry, Finding, Node, Origin, Source, Value};

/// How many bytes may be parsed again after repairs, and how many times the document's own.
const REPARSE_BYTES: usize = 16 << 20;
const REPARSES: usize = 100;

const CORE_TAGS: &str = "tag:yaml.org,2002:";

pub(super) fn parse(source: &Arc<Source>, findings: &mut Vec<Finding>) -> Result<Node, Fatal> {
    // The parser takes NUL for the end of its input, and would drop the rest.
    if let Some(nul) = memchr::memchr(0, source.text().as_bytes()) {
        return Err(yaml_errors::not_text(source, nul));
    }
    let mut text = Cow::Borrowed(source.text());
    let (skipped, mut reparsed) = (heading_length(&text), 0);
    loop {
        let (repair, error) = match Builder::new(source, &text, skipped, findings).document() {
            Ok(root) => return Ok(root),
            Err(Stop::Refused(finding)) => return Err(finding),
            Err(Stop::ColonInText(at)) => (Some(Repair::word(at)), (ErrorKind::InvalidColonPlacement, at)),
            Err(Stop::Scan(error)) => {
                let at = skipped + error.marker().byte_offset().unwrap_or(0);
                (Repair::after(error.kind(), &text, at), (error.kind().clone(), at))
            }
        };
        reparsed += error.1;
        match repair.filter(|_| reparsed < REPARSE_BYTES.min(REPARSES * text.len())) {
            Some(repair) => repair.apply(text.to_mut()),
            None => return Err(yaml_errors::explain(source, &error.0, error.1)),
        }
        findings.clear();
    }
}

/// Many files open with a licence, and the parser steps through comments a character at a time.
fn heading_length(text: &str) -> usize {
    let is_comment = |line: &&str| {
        let line = line.trim_end_matches(['\r', '\n']);
        line.is_empty()
            || line.starts_with('#')
                && line.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'))
    };
    text.split_inclusive('\n').take_while(is_comment).map(str::len).sum()
}

enum Stop {
    Scan(Box<ScanError>),
    Refused(Fatal),
    /// In `[a:]`, kubectl takes the colon for a part of the text.
    ColonInText(usize),
}

impl From<Fatal> for Stop {
    fn from(finding: Fatal) -> Self {
        Self::Refused(finding)
    }
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Refused(finding.into())
    }
}

/// What an event turned out to be.
enum Read {
    Node {
        is_merge_key: bool,
    },
    /// Of a list, a map or the text, at this offset.
    End(usize),
    DocumentStart {
        explicit: bool,
        at: Range<usize>,
    },
    Other,
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    /// The source's text, or a repaired copy.
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    dialect: Dialect<'a>,
    /// How much text lies before what the parser was given.
    skipped: usize,
    anchors: HashMap<usize, Anchored>,
    copied_bytes: usize,
    budget: Budget,
    findings: &'a mut Vec<Finding>,
}

struct Anchored {
    node: Node,
    bytes: usize,
    height: usize,
}

impl<'a> Builder<'a> {
    fn new(source: &'a Arc<Source>, text: &'a str, skipped: usize, findings: &'a mut Vec<Finding>) -> Self {
        let options = granit_parser::options! {
            emit_comments: false,
            // kubectl ends a file's last line, which a block scalar on it then keeps.
            block_scalar_eof_without_line_feed: source.host().is_some(),
            block_scalar_indent_at_least_one: true,
        };
        let parser = Parser::new_from_str_with_options(text.get(skipped..).unwrap_or(text), options);
        let (anchors, copied_bytes, budget) = Default::default();
        Self {
            source,
            text,
            parser,
            dialect: Dialect::new(source),
            skipped,
            anchors,
            copied_bytes,
            budget,
            findings,
        }
    }

    fn document(mut self) -> Result<Node, Stop> {
        let (mut root, mut has_root) = (Node::default(), false);
        loop {
            match self.read(&mut root, 0)? {
                Read::End(_) => return Ok(root),
                Read::DocumentStart { explicit, at }
                    if has_root || explicit && self.source.host().is_none() =>
                {
                    return Err(yaml_errors::second_document(self.source.origin(at)).into());
                }
                Read::Node { .. } => has_root = true,
                Read::DocumentStart { .. } | Read::Other => {}
            }
        }
    }

    /// Takes the next event and, if it begins a node, reads all of that into `node`.
    ///
    /// Events and nodes are large, and costly to move, so both stay where they are.
    fn read(&mut self, node: &mut Node, depth: usize) -> Result<Read, Stop> {
        let (source, mut next) = (self.source, self.parser.next_event());
        let (event, span) = match &mut next {
            Some(Ok(next)) => next,
            Some(Err(error)) => return Err(Stop::Scan(error.clone().into())),
            None => {
                return Err(Finding::error(SYNTAX, source.origin(0..0), "the document ends too early").into());
            }
        };
        let bytes = span.byte_range().unwrap_or_default();
        let mut bytes = bytes.start + self.skipped..bytes.end + self.skipped;
        self.dialect.follow(event, span, &bytes)?;
        match *event {
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. } => {
                return Ok(Read::End(bytes.end));
            }
            Event::DocumentStart { explicit, .. } => return Ok(Read::DocumentStart { explicit, at: bytes }),
            _ => self.budget.admit(depth, || source.origin(bytes.clone()))?,
        }
        let mut is_merge_key = false;
        let anchor = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                is_merge_key = is_plain && value == "<<" && tag.as_deref().is_none_or(is_merge_tag);
                if is_plain && self.dialect.is_in_brackets() && self.ends_in_colon(&bytes) {
                    return Err(Stop::ColonInText(bytes.end));
                }
                if !std::ptr::eq(self.text, source.text()) {
                    self.undo_repairs(value.to_mut(), is_plain, &mut bytes);
                }
                self.scalar(&mut node.value, value, is_plain, tag.as_deref(), &bytes)?;
                *anchor_id
            }
            Event::SequenceStart { anchor_id, .. } => {
                bytes.end = self.sequence(&mut node.value, depth)?;
                *anchor_id
            }
            Event::MappingStart { anchor_id, .. } => {
                bytes.end = self.mapping(&mut node.value, depth)?;
                *anchor_id
            }
            Event::Alias { anchor_id, .. } => {
                *node = self.alias(*anchor_id, source.origin(bytes), depth)?;
                return Ok(Read::Node { is_merge_key });
            }
            _ => return Ok(Read::Other),
        };
        node.origin = source.origin(bytes);
        if anchor != 0 {
            let (bytes, height) = measure(node);
            self.charge(bytes, &node.origin)?;
            self.anchors.insert(anchor, Anchored { node: node.clone(), bytes, height });
        }
        Ok(Read::Node { is_merge_key })
    }

    fn ends_in_colon(&self, plain: &Range<usize>) -> bool {
        let after = self.text.as_bytes().get(plain.end..);
        !plain.is_empty() && matches!(after, Some([b':', b',' | b'[' | b']' | b'{' | b'}', ..]))
    }

    /// Gives unquoted text its last character back, and quoted text its full span.
    fn undo_repairs(&self, value: &mut String, is_plain: bool, bytes: &mut Range<usize>) {
        if !is_plain {
            *bytes = quoted_span(self.source.text(), bytes.start).unwrap_or(bytes.clone());
        } else if let Some(last) = self.source.slice(bytes.clone()).chars().next_back() {
            value.pop();
            value.push(last);
        }
    }

    /// Returns where it ends.
    fn sequence(&mut self, list: &mut Value, depth: usize) -> Result<usize, Stop> {
        let mut items = Vec::new();
        loop {
            if let Read::End(end) = self.read(items.push_mut(Node::default()), depth + 1)? {
                items.pop();
                self.budget.trim(&mut items);
                *list = Value::List(items);
                return Ok(end);
            }
        }
    }

    /// Returns where it ends.
    fn mapping(&mut self, map: &mut Value, depth: usize) -> Result<usize, Stop> {
        let mut mapping = Mapping::default();
        loop {
            let mut key = Node::default();
            match self.read(&mut key, depth + 1)? {
                Read::End(end) => {
                    *map = Value::Map(mapping.finish(&self.budget, self.findings));
                    return Ok(end);
                }
                Read::Node { is_merge_key: true } => {
                    let mut merged = Node::default();
                    self.read(&mut merged, depth + 1)?;
                    merge(&mut mapping, merged, &key.origin)?;
                }
                _ => {
                    let Some(text) = key_text(key.value) else {
                        return Err(yaml_errors::unusable_key(key.origin).into());
                    };
                    let entry =
                        mapping.push(Entry { key: text, key_origin: key.origin, node: Node::default() });
                    self.read(&mut entry.node, depth + 1)?;
                }
            }
        }
    }

    fn alias(&mut self, anchor: usize, at: Origin, depth: usize) -> Result<Node, Fatal> {
        let bytes = self.anchors.get(&anchor).map_or(0, |anchored| anchored.bytes);
        self.charge(bytes, &at)?;
        match self.anchors.get(&anchor) {
            Some(anchored) if depth + anchored.height > limits::DEPTH => Err(limits::too_deep(at)),
            Some(anchored) => Ok(anchored.node.clone()),
            None => Err(Finding::error(SYNTAX, at, "this alias is inside its own anchor").into()),
        }
    }

    fn charge(&mut self, bytes: usize, at: &Origin) -> Result<(), Fatal> {
        self.copied_bytes += bytes;
        limits::admit_copies(self.copied_bytes, self.text.len(), at)
    }

    #[inline]
    fn scalar(
        &mut self,
        value: &mut Value,
        text: &str,
        is_plain: bool,
        tag: Option<&Tag>,
        bytes: &Range<usize>,
    ) -> Result<(), Fatal> {
        let error = |rule, message| Finding::error(rule, self.source.origin(bytes.clone()), message);
        if self.source.content == Content::Damaged && text.contains(char::REPLACEMENT_CHARACTER) {
            let finding = error(ENCODING, "this value has bytes that are not UTF-8");
            self.findings
                .push(finding.with_help("save the file as UTF-8; kubectl would replace those bytes"));
        }
        let typed = match tag {
            None if is_plain => plain_scalar(text),
            None => None,
            Some(tag) => tagged(text, tag).map_err(|message| error(SYNTAX, message))?,
        };
        match typed {
            Some(Value::Float(float)) if !float.is_finite() => {
                let finding = error(SYNTAX, "JSON cannot hold an infinite number or NaN");
                return Err(finding.with_help("put it in quotes if it is text").into());
            }
            Some(typed) => *value = typed,
            None => *value = Value::Text(text.into()),
        }
        Ok(())
    }
}

fn is_merge_tag(tag: &Tag) -> bool {
    tag.suffix_in_namespace(CORE_TAGS).as_deref() == Some("merge")
}

/// Like [`plain_scalar`], under a tag. kubectl reads a tag that it does not know as `!!str`.
fn tagged(text: &str, tag: &Tag) -> Result<Option<Value>, &'static str> {
    let value = plain_scalar(text);
    match (tag.suffix_in_namespace(CORE_TAGS).as_deref(), &value) {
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

/// `<<: map` or `<<: [map, ...]`, where the first map to have a key wins.
fn merge(mapping: &mut Mapping, merged: Node, key: &Origin) -> Result<(), Fatal> {
    let maps = match merged.value {
        Value::List(maps) => maps,
        _ => vec![merged],
    };
    for node in maps.into_iter().rev() {
        let Value::Map(map) = node.value else {
            return Err(Finding::error(SYNTAX, key.clone(), "`<<` needs a map or a list of maps").into());
        };
        mapping.merge(map);
    }
    Ok(())
}

/// The memory that a copy of `node` takes, and how many levels lie below it.
fn measure(node: &Node) -> (usize, usize) {
    let keys: usize = node.entries().iter().map(|entry| entry.key.len()).sum();
    let own = size_of::<Entry>() + keys + node.as_str().map_or(0, str::len);
    node.children()
        .map(measure)
        .fold((own, 0), |(bytes, height), child| (bytes + child.0, height.max(child.1 + 1)))
}
