//! Finding the text that no excerpt or message may show.

use std::ops::Range;
use std::sync::Arc;

use crate::{Entry, Node, Source};

/// kubectl copies the whole object, values and all, into this annotation.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const PUBLIC_METADATA: [&str; 7] =
    ["name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"];

/// Keeps every value at or below `node` out of excerpts and messages. Keys stay visible.
pub fn mark_secret(node: &Node) {
    if node.is_scalar() {
        node.origin.mark_secret();
    }
    node.entries().iter().filter(|entry| is_bare(entry)).for_each(|entry| entry.key_origin.mark_secret());
    node.children().for_each(mark_secret);
}

/// Whether a key has no colon. A value in braces, as in `password: {hunter2}`, reads as such a key.
fn is_bare(entry: &Entry) -> bool {
    let after = |source: &Arc<Source>| {
        let rest = source.slice(entry.key_origin.span().end..source.text().len());
        !rest.trim_start().starts_with(':')
    };
    entry.node.is_null() && entry.key_origin.source().is_some_and(after)
}

/// Marks the values of every Secret in a document, in lists too.
pub(crate) fn mark_secrets(source: &Arc<Source>, root: &Node) {
    mark_within(source, root, 0..source.text().len(), false);
}

/// A document that cannot be parsed has no structure to go by, so if it may hold a Secret, all of it is one.
pub(crate) fn mark_unparsed(source: &Source) {
    if may_hold_secret(source) {
        source.mark_secret(0..source.text().len());
    }
}

/// What comes before the next document of a stream.
#[derive(Default)]
pub(crate) enum Preceding {
    #[default]
    Public,
    Secret,
    /// Not searched yet, as few documents need that.
    Object(Arc<Source>),
}

impl Preceding {
    /// A stray `---` cuts a Secret in two, so a document that begins no object is as secret as the one before.
    pub(crate) fn pass_on(&mut self, next: &Arc<Source>) {
        *self = match self {
            _ if next.text().contains("apiVersion") => Self::Object(Arc::clone(next)),
            Self::Object(source) if may_hold_secret(source) => Self::Secret,
            Self::Secret => Self::Secret,
            _ => Self::Public,
        };
        if matches!(self, Self::Secret) {
            next.mark_secret(0..next.text().len());
        }
    }
}

fn may_hold_secret(source: &Source) -> bool {
    let text = source.text();
    let names_kind = |(at, _): (usize, &str)| {
        let before = source.slice(0..at).trim_end_matches([' ', '\t', '\r', '\n', '"', '\'', ':', '=']);
        before.ends_with("kind") || before.ends_with("Kind")
    };
    let has_data_without_kind = !text.contains("kind") && text.contains("data");
    has_data_without_kind
        || text.contains("stringData")
        || text.match_indices("Secret").chain(text.match_indices("secret")).any(names_kind)
}

fn mark_within(source: &Arc<Source>, node: &Node, span: Range<usize>, in_secret_list: bool) {
    let kind = node.get("kind").and_then(Node::as_str);
    let items = node.as_list().or_else(|| node.get("items")?.as_list()).unwrap_or_default();
    let ends = items.iter().skip(1).map(|next| next.origin.span().start).chain([span.end]);
    for (item, end) in items.iter().zip(ends) {
        mark_within(source, item, item.origin.span().start..end, kind == Some("SecretList"));
    }
    let is_secret = match kind {
        Some(kind) => ["secret", "secrets"].iter().any(|name| kind.trim().eq_ignore_ascii_case(name)),
        None => node.get("data").is_some(),
    };
    if is_secret || in_secret_list || node.get("stringData").is_some() {
        mark_all_but_public(source, node, span);
    }
}

/// Goes by what is known to be public, since a value may also sit in a comment, under a misspelt
/// field or under a repeated key that the tree no longer has.
fn mark_all_but_public(source: &Source, secret: &Node, span: Range<usize>) {
    let mut public = Vec::new();
    for entry in secret.entries() {
        let is_public = matches!(&*entry.key, "apiVersion" | "kind" | "type" | "immutable" | "metadata");
        if entry.key == "metadata" && entry.node.as_map().is_some() {
            public.push(entry.key_origin.span());
            // Data that lost its heading lands here.
            for field in entry.node.entries() {
                sort_entry(field, PUBLIC_METADATA.contains(&&*field.key), &mut public);
            }
        } else {
            sort_entry(entry, is_public, &mut public);
        }
    }
    public.sort_unstable_by_key(|range| range.start);
    public.push(span.end..span.end);

    let is_syntax = |c: char| c.is_whitespace() || ":,{}[]-".contains(c);
    let mut done = span.start;
    for range in public {
        let gap = source.slice(done..range.start);
        let start = done + gap.len() - gap.trim_start_matches(is_syntax).len();
        source.mark_secret(start..start + gap.trim_matches(is_syntax).len());
        done = done.max(range.end);
    }
}

fn sort_entry(entry: &Entry, is_public: bool, public: &mut Vec<Range<usize>>) {
    // `{password:hunter2}`, typed without a space, is a key with no value.
    let holds_value = is_bare(entry) || entry.node.is_null() && entry.key.contains([':', '=', ' ']);
    if is_public || !holds_value {
        public.push(entry.key_origin.span());
    } else {
        entry.key_origin.mark_secret();
    }
    // Data indented too far lands in `metadata`.
    let is_public = is_public && !matches!(&*entry.key, LAST_APPLIED | "data" | "stringData");
    sort_value(&entry.node, is_public, public);
}

fn sort_value(node: &Node, is_public: bool, public: &mut Vec<Range<usize>>) {
    match (node.is_scalar(), is_public) {
        (true, true) => public.push(node.origin.span()),
        (true, false) => node.origin.mark_secret(),
        (false, _) => {
            node.items().iter().for_each(|item| sort_value(item, is_public, public));
            node.entries().iter().for_each(|entry| sort_entry(entry, is_public, public));
        }
    }
}
