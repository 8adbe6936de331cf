//! Building a tree from the parser's.

use std::ops::Range;

use oxc_yaml_parser::ast::{self, Content, FlowSequenceEntry, MappingItem};

use super::anchors::Anchors;
use super::input::{Input, range};
use super::{dialect, errors, tags, text};
use crate::read::Fatal;
use crate::read::limits::Budget;
use crate::read::mapping::Mapping;
use crate::read::rules::SYNTAX;
use crate::read::scalar::{key_text, plain_scalar};
use crate::{Entry, Finding, Node, Origin, Value, source};

pub(super) fn build(
    input: &Input<'_>,
    root: &ast::Node<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Node, Fatal> {
    let anchors = Anchors::new(input.source.text().len());
    let place = Place { depth: 0, parent: input.start(), is_in_brackets: false };
    let mut built = Node::default();
    Builder { input, anchors, budget: Budget::default(), findings }.node(root, place, &mut built)?;
    Ok(built)
}

/// Nodes are large, and costly to move, so each is built `into` the place where it stays.
struct Builder<'a> {
    input: &'a Input<'a>,
    anchors: Anchors<'a>,
    budget: Budget,
    findings: &'a mut Vec<Finding>,
}

/// What surrounds a node.
#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    /// Where the list or map that holds it starts.
    parent: usize,
    is_in_brackets: bool,
}

impl Place {
    fn inside(self, parent: &Range<usize>, is_in_brackets: bool) -> Self {
        Self { depth: self.depth + 1, parent: parent.start, is_in_brackets }
    }
}

impl Builder<'_> {
    /// A node, or the null that stands at the offset `absent`.
    #[inline]
    fn optional(
        &mut self,
        node: Option<&ast::Node<'_>>,
        absent: u32,
        place: Place,
        into: &mut Node,
    ) -> Result<(), Fatal> {
        if let Some(node) = node {
            return self.node(node, place, into);
        }
        into.origin = self.input.origin(absent as usize..absent as usize);
        self.budget.admit(place.depth, || into.origin.clone())
    }

    #[inline]
    fn node(&mut self, node: &ast::Node<'_>, place: Place, into: &mut Node) -> Result<(), Fatal> {
        match node.props.anchor {
            Some(anchor) => self.anchored(anchor, node, place, into),
            None => self.content(node, place, into),
        }
    }

    #[cold]
    fn anchored(
        &mut self,
        anchor: ast::Anchor,
        node: &ast::Node<'_>,
        place: Place,
        into: &mut Node,
    ) -> Result<(), Fatal> {
        let name = dialect::anchor_name(self.input, anchor.span)?;
        self.anchors.open(name);
        self.content(node, place, into)?;
        self.anchors.close(name, into)
    }

    fn content(&mut self, node: &ast::Node<'_>, place: Place, into: &mut Node) -> Result<(), Fatal> {
        let (input, span) = (self.input, range(node.content.span()));
        into.origin = input.origin(span.clone());
        self.budget.admit(place.depth, || into.origin.clone())?;
        let tag = node.props.tag.map(|tag| dialect::tag(input, tag.span)).transpose()?;
        let inside_quotes = span.start + 1..span.end.saturating_sub(1);
        match &node.content {
            Content::Plain(plain) => {
                let written = input.slice(span.clone());
                if place.is_in_brackets {
                    dialect::unquoted_in_brackets(input, span)?;
                }
                // Respelling puts all that is between brackets on one line.
                match plain.multiline || place.is_in_brackets && text::has_break(written) {
                    true => self.scalar(&text::unquoted(written), true, tag, into)?,
                    false => self.scalar(written, true, tag, into)?,
                }
            }
            Content::QuoteSingle(_) => {
                self.scalar(&text::single_quoted(input.slice(inside_quotes)), false, tag, into)?
            }
            Content::QuoteDouble(_) => {
                self.scalar(&text::double_quoted(input, inside_quotes)?, false, tag, into)?
            }
            content @ (Content::BlockLiteral(block) | Content::BlockFolded(block)) => {
                let is_folded = matches!(content, Content::BlockFolded(_));
                let text = text::block(input, block, is_folded, place.parent);
                into.origin = input.origin(text::block_span(input, block));
                self.scalar(&text, false, tag, into)?;
            }
            Content::Alias(alias) => {
                let name = dialect::anchor_name(input, alias.span)?;
                *into = self.anchors.copy(name, input.origin(span), place.depth)?;
            }
            Content::Mapping(map) => self.mapping(&map.children, place.inside(&span, false), into)?,
            Content::Sequence(list) => self.list(list, place.inside(&span, false), into)?,
            Content::FlowMapping(map) => {
                dialect::commas(input, map.span, map.children.iter().map(|pair| pair.span))?;
                self.mapping(&map.children, place.inside(&span, true), into)?;
            }
            Content::FlowSequence(list) => self.list_in_brackets(list, place.inside(&span, true), into)?,
        }
        Ok(())
    }

    fn list(&mut self, list: &ast::Sequence<'_>, place: Place, into: &mut Node) -> Result<(), Fatal> {
        let mut items = Vec::with_capacity(list.children.len());
        for item in &list.children {
            self.optional(item.content.as_deref(), item.span.end, place, items.push_mut(Node::default()))?;
        }
        into.value = Value::List(items);
        Ok(())
    }

    fn list_in_brackets(
        &mut self,
        list: &ast::FlowSequence<'_>,
        place: Place,
        into: &mut Node,
    ) -> Result<(), Fatal> {
        let span_of = |entry: &FlowSequenceEntry<'_>| match entry {
            FlowSequenceEntry::Item(item) => item.span,
            FlowSequenceEntry::Pair(pair) => pair.span,
        };
        dialect::commas(self.input, list.span, list.children.iter().map(span_of))?;
        let mut items = Vec::with_capacity(list.children.len());
        for entry in &list.children {
            let built = items.push_mut(Node::default());
            match entry {
                FlowSequenceEntry::Item(item) => self.node(item, place, built)?,
                FlowSequenceEntry::Pair(pair) => {
                    let span = range(pair.span);
                    self.mapping(std::slice::from_ref(&**pair), place.inside(&span, true), built)?;
                    built.origin = self.input.origin(span);
                }
            }
        }
        into.value = Value::List(items);
        Ok(())
    }

    fn mapping(&mut self, pairs: &[MappingItem<'_>], place: Place, into: &mut Node) -> Result<(), Fatal> {
        let mut mapping = Mapping::with_capacity(pairs.len());
        for pair in pairs {
            dialect::key_on_one_line(self.input, pair, place.is_in_brackets)?;
            if place.is_in_brackets {
                dialect::colon_is_apart(self.input, pair)?;
            }
            let mut key = Node::default();
            self.optional(pair.key_content(), pair.span.start, place, &mut key)?;
            if self.is_merge(&key, pair) {
                let mut merged = Node::default();
                self.optional(pair.value_content(), pair.span.end, place, &mut merged)?;
                merge(&mut mapping, merged, &key.origin)?;
            } else {
                let entry = mapping.push(Entry::new("", Node::default()));
                self.optional(pair.value_content(), pair.span.end, place, &mut entry.node)?;
                entry.key_origin = key.origin;
                entry.key =
                    key_text(key.value).ok_or_else(|| errors::unusable_key(entry.key_origin.clone()))?;
            }
        }
        into.value = Value::Map(mapping.finish(&self.budget, self.findings));
        Ok(())
    }

    fn is_merge(&self, key: &Node, pair: &MappingItem<'_>) -> bool {
        key.as_str() == Some("<<")
            && pair.key_content().is_some_and(|key| match key.props.tag {
                Some(tag) => tags::keeps_merge(self.input.slice(range(tag.span))),
                None => matches!(key.content, Content::Plain(_)),
            })
    }

    #[inline]
    fn scalar(
        &mut self,
        text: &str,
        is_plain: bool,
        tag: Option<&str>,
        into: &mut Node,
    ) -> Result<(), Fatal> {
        if self.input.source.content == source::Content::Damaged && text.contains(char::REPLACEMENT_CHARACTER)
        {
            self.findings.push(errors::not_utf8(&into.origin));
        }
        let typed = match tag {
            None if is_plain => plain_scalar(text),
            None => None,
            Some(tag) => tags::tagged(text, tag)
                .map_err(|message| Finding::error(SYNTAX, into.origin.clone(), message))?,
        };
        match typed {
            Some(Value::Float(float)) if !float.is_finite() => return Err(errors::not_finite(&into.origin)),
            Some(typed) => into.value = typed,
            None => into.value = Value::Text(text.into()),
        }
        Ok(())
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
