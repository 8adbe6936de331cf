//! Building a tree from a YAML parser's events.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use foldhash::HashMap;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StrInput, Tag};

use super::limits::{self, Budget};
use super::mapping::Mapping;
use super::rules::{ENCODING, SYNTAX};
use super::scalar::{key_text, plain_scalar};
use super::{Fatal, yaml_errors};
use crate::source::Content;
use crate::{Entry, Finding, Node, Origin, Source, Value};

/// How many bytes may be parsed again for the sake of comments that have no space before them.
const REPARSE_BYTES: usize = 32 << 20;

pub(super) fn parse(source: &Arc<Source>, findings: &mut Vec<Finding>) -> Result<Node, Fatal> {
    // The parser takes NUL for the end of its input, and would drop the rest.
    if let Some(nul) = memchr::memchr(0, source.text().as_bytes()) {
        return Err(yaml_errors::not_text(source, nul));
    }
    let mut text = Cow::Borrowed(source.text());
    let mut reparsed = 0;
    loop {
        let error = match Builder::new(source, &text, findings).document() {
            Ok(root) => return Ok(root),
            Err(Stop::Refused(finding)) => return Err(finding),
            Err(Stop::Scan(error)) => error,
        };
        // kubectl reads `"a"# note`, which YAML 1.2 forbids. Blanking the comment moves nothing.
        let at = error.marker().byte_offset().unwrap_or(0);
        reparsed += at;
        match comment_at(&text, at) {
            Some(comment) if *error.kind() == ErrorKind::CommentNotSeparated && reparsed < REPARSE_BYTES => {
                text.to_mut().replace_range(comment.clone(), &" ".repeat(comment.len()));
                findings.clear();
            }
            _ => return Err(yaml_errors::explain(source, &error)),
        }
    }
}

fn comment_at(text: &str, at: usize) -> Option<Range<usize>> {
    let comment = text.get(at..)?.lines().next().filter(|line| line.starts_with('#'))?;
    Some(at..at + comment.len())
}

enum Stop {
    Scan(Box<ScanError>),
    Refused(Fatal),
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

struct Builder<'a> {
    source: &'a Arc<Source>,
    parser: Parser<'a, StrInput<'a>>,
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
    fn new(source: &'a Arc<Source>, text: &'a str, findings: &'a mut Vec<Finding>) -> Self {
        let options = granit_parser::options! {
            emit_comments: false,
            // kubectl ends a file's last line, which a block scalar on it then keeps.
            block_scalar_eof_without_line_feed: source.host().is_some(),
            block_scalar_indent_at_least_one: true,
        };
        let parser = Parser::new_from_str_with_options(text, options);
        let (anchors, copied_bytes, budget) = Default::default();
        Self { source, parser, anchors, copied_bytes, budget, findings }
    }

    fn document(mut self) -> Result<Node, Stop> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(root.unwrap_or_default()),
                (Event::DocumentStart { explicit, .. }, span)
                    if root.is_some() || explicit && self.source.host().is_none() =>
                {
                    return Err(yaml_errors::second_document(self.origin(&span)).into());
                }
                (event, span) if event.is_node() => root = Some(self.node(event, &span, 0)?),
                _ => {}
            }
        }
    }

    #[inline]
    fn next(&mut self) -> Result<(Event<'a>, Span), Stop> {
        match self.parser.next_event() {
            Some(event) => event.map_err(|error| Stop::Scan(error.into())),
            None => {
                Err(Finding::error(SYNTAX, self.source.origin(0..0), "the document ends too early").into())
            }
        }
    }

    #[inline]
    fn origin(&self, span: &Span) -> Origin {
        self.source.origin(span.byte_range().unwrap_or_default())
    }

    fn node(&mut self, event: Event<'a>, span: &Span, depth: usize) -> Result<Node, Stop> {
        let mut bytes = span.byte_range().unwrap_or_default();
        let source = self.source;
        self.budget.admit(depth, || source.origin(bytes.clone()))?;
        let (value, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                (self.scalar(value, style, tag.as_deref(), span)?, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => (self.sequence(&mut bytes, depth)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.mapping(&mut bytes, depth)?, anchor_id),
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span, depth),
            _ => return Err(Finding::error(SYNTAX, self.origin(span), "expected a value").into()),
        };
        let node = Node { value, origin: source.origin(bytes) };
        if anchor != 0 {
            let (bytes, height) = measure(&node);
            self.charge(bytes, span)?;
            self.anchors.insert(anchor, Anchored { node: node.clone(), bytes, height });
        }
        Ok(node)
    }

    fn sequence(&mut self, bytes: &mut Range<usize>, depth: usize) -> Result<Value, Stop> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, span) => {
                    bytes.end = span.end.byte_offset().unwrap_or(0);
                    return Ok(Value::List(items));
                }
                (event, span) => items.push(self.node(event, &span, depth + 1)?),
            }
        }
    }

    fn mapping(&mut self, bytes: &mut Range<usize>, depth: usize) -> Result<Value, Stop> {
        let mut mapping = Mapping::default();
        loop {
            let (event, span) = self.next()?;
            if let Event::MappingEnd { .. } = event {
                bytes.end = span.end.byte_offset().unwrap_or(0);
                return Ok(Value::Map(mapping.finish(self.findings)));
            }
            let is_merge = matches!(&event, Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if value == "<<");
            let Node { value: key, origin: key_origin } = self.node(event, &span, depth + 1)?;
            let Some(key) = key_text(key) else {
                return Err(yaml_errors::unusable_key(key_origin).into());
            };
            let (event, span) = self.next()?;
            let node = self.node(event, &span, depth + 1)?;
            if is_merge {
                merge(&mut mapping, node, &key_origin)?;
            } else {
                mapping.push(Entry { key, key_origin, node });
            }
        }
    }

    fn alias(&mut self, anchor: usize, span: &Span, depth: usize) -> Result<Node, Stop> {
        let bytes = self.anchors.get(&anchor).map_or(0, |anchored| anchored.bytes);
        self.charge(bytes, span)?;
        match self.anchors.get(&anchor) {
            Some(anchored) if depth + anchored.height > limits::DEPTH => {
                Err(limits::too_deep(self.origin(span)).into())
            }
            Some(anchored) => Ok(anchored.node.clone()),
            None => {
                Err(Finding::error(SYNTAX, self.origin(span), "this alias is inside its own anchor").into())
            }
        }
    }

    fn charge(&mut self, bytes: usize, span: &Span) -> Result<(), Fatal> {
        self.copied_bytes += bytes;
        if self.copied_bytes > limits::ALIAS_BYTES {
            Err(limits::too_many_copies(self.origin(span)))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn scalar(
        &mut self,
        text: Cow<'_, str>,
        style: ScalarStyle,
        tag: Option<&Tag>,
        span: &Span,
    ) -> Result<Value, Stop> {
        if self.source.content == Content::Damaged && text.contains(char::REPLACEMENT_CHARACTER) {
            let finding =
                Finding::error(ENCODING, self.origin(span), "this value has bytes that are not UTF-8");
            self.findings
                .push(finding.with_help("save the file as UTF-8; kubectl would replace those bytes"));
        }
        let value = match tag {
            None if matches!(style, ScalarStyle::Plain { .. }) => plain_scalar(&text),
            None => None,
            Some(tag) => {
                tagged(&text, tag).map_err(|message| Finding::error(SYNTAX, self.origin(span), message))?
            }
        };
        match value {
            Some(Value::Float(float)) if !float.is_finite() => {
                let finding =
                    Finding::error(SYNTAX, self.origin(span), "JSON cannot hold an infinite number or NaN");
                Err(finding.with_help("put it in quotes if it is text").into())
            }
            Some(value) => Ok(value),
            None => Ok(Value::Text(text.into())),
        }
    }
}

/// Like [`plain_scalar`], under a tag. kubectl reads a tag that it does not know as `!!str`.
fn tagged(text: &str, tag: &Tag) -> Result<Option<Value>, &'static str> {
    let value = plain_scalar(text);
    match (tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref(), &value) {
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
