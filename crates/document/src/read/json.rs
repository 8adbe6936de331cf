//! Building a tree from a JSON document.

use std::sync::Arc;

use compact_str::CompactString;
use jiter::{Jiter, JiterError, Peek};

use super::limits::Budget;
use super::mapping::Mapping;
use super::rules::SYNTAX;
use super::{Fatal, plain_scalar};
use crate::{Entry, Finding, Node, Origin, Source, Value};

pub(super) fn parse(source: &Arc<Source>, findings: &mut Vec<Finding>) -> Result<Node, Fatal> {
    let json = Jiter::new(source.text().as_bytes());
    let mut builder = Builder { source, json, budget: Budget::default(), findings };
    let root = builder.node(0)?;
    builder.json.finish().map_err(|error| syntax(source, &error))?;
    Ok(root)
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    json: Jiter<'a>,
    budget: Budget,
    findings: &'a mut Vec<Finding>,
}

impl Builder<'_> {
    fn node(&mut self, depth: usize) -> Result<Node, Fatal> {
        let source = self.source;
        let refuse = |error| syntax(source, &error);
        let peek = self.json.peek().map_err(refuse)?;
        let start = self.json.current_index();
        self.budget.admit(depth, || source.origin(start..start))?;
        let value = match peek {
            Peek::Object => self.object(depth)?,
            Peek::Array => self.array(depth)?,
            Peek::String => Value::Text(self.json.known_str().map_err(refuse)?.into()),
            // JSON's numbers, booleans and null are spelt as YAML's are.
            _ => {
                self.json.known_skip(peek).map_err(refuse)?;
                let span = start..self.json.current_index();
                plain_scalar(source.slice(span.clone()))
                    .ok_or_else(|| Finding::error(SYNTAX, source.origin(span), "this number is too large"))?
            }
        };
        Ok(Node { value, origin: source.origin(start..self.json.current_index()) })
    }

    fn array(&mut self, depth: usize) -> Result<Value, Fatal> {
        let mut items = Vec::new();
        let mut next = self.json.known_array();
        while next.map_err(|error| syntax(self.source, &error))?.is_some() {
            items.push(self.node(depth + 1)?);
            next = self.json.array_step();
        }
        self.budget.trim(&mut items);
        Ok(Value::List(items))
    }

    fn object(&mut self, depth: usize) -> Result<Value, Fatal> {
        let mut mapping = Mapping::default();
        let mut before = self.json.current_index();
        let mut next = self.json.known_object().map(|key| key.map(CompactString::from));
        while let Some(key) = next.map_err(|error| syntax(self.source, &error))? {
            let key_origin = self.quoted_since(before);
            self.budget.admit(depth, || key_origin.clone())?;
            mapping.push(Entry { key, key_origin, node: self.node(depth + 1)? });
            before = self.json.current_index();
            next = self.json.next_key().map(|key| key.map(CompactString::from));
        }
        Ok(Value::Map(mapping.finish(&self.budget, self.findings)))
    }

    /// The parser takes a key together with the comma before it and the colon after it.
    fn quoted_since(&self, from: usize) -> Origin {
        let bytes = self.json.slice_to_current(from);
        let open = bytes.iter().position(|&byte| byte == b'"').unwrap_or(0);
        let close = bytes.iter().rposition(|&byte| byte == b'"').unwrap_or(0);
        self.source.origin(from + open..from + close + 1)
    }
}

fn syntax(source: &Arc<Source>, error: &JiterError) -> Fatal {
    let at = source.text().floor_char_boundary(error.index);
    Finding::error(SYNTAX, source.origin(at..at), format!("not valid JSON: {}", error.error_type)).into()
}
