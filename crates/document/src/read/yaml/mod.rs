//! Reading one YAML document as kubectl does.
//!
//! The library parses YAML 1.2. kubectl reads some more and some less, so text that the library refuses,
//! or that it cannot be trusted with, is [respelt](respell) first.

mod anchors;
mod dialect;
mod errors;
mod input;
mod respell;
mod tags;
mod text;
mod tree;

use std::sync::Arc;

use oxc_yaml_parser::{Allocator, Parser};

use self::input::Input;
use self::respell::respell;
use super::Fatal;
use crate::{Finding, Node, Source};

/// Room for the parser's tree of most manifests.
const ARENA_BYTES: usize = 32 << 10;

pub(super) fn parse(source: &Arc<Source>, findings: &mut Vec<Finding>) -> Result<Node, Fatal> {
    let input = Input::new(source)?;
    if input.is_ordinary()
        && let Ok(root) = parse_as(&input, input.text(), findings)
    {
        return Ok(root);
    }
    findings.clear();
    parse_as(&input, &respell(&input)?, findings)
}

/// Takes the structure from `spelling`, and every value from the same place in `input`.
fn parse_as(input: &Input<'_>, spelling: &str, findings: &mut Vec<Finding>) -> Result<Node, Fatal> {
    let arena = Allocator::with_capacity(ARENA_BYTES);
    let stream = Parser::new(&arena, spelling).parse().map_err(|error| errors::explain(input, &error))?;
    input.document(&stream)?.map_or_else(|| Ok(Node::default()), |root| tree::build(input, root, findings))
}
