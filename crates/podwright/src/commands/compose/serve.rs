//! `compose --serve`: one JSON request a line in, one JSON answer a line out. Its fields are a contract.

use std::io::{self, BufRead, Read};

use anyhow::Result;
use podwright::compose::rules::INVALID_TEMPLATE;
use podwright::compose::{Composition, Refusal, Request, only_document};
use podwright::document::limits::DOCUMENT_BYTES;
use podwright::document::view::{Field, View};
use podwright::document::{Finding, Findings, Node, Quoted, Sources, one_of, parse, parse_str};
use podwright::report::JsonFinding;
use serde::Serialize;

use super::Composer;
use crate::shell::output;

const KEYS: [&str; 5] = ["id", "template", "overlays", "trusted", "parameters"];

#[derive(Serialize)]
struct Answer<'a> {
    id: Option<&'a Node>,
    ok: bool,
    objects: &'a [Node],
    findings: Vec<JsonFinding<'a>>,
}

/// Answers until the input ends. A bad request gets findings, as a bad template does.
pub(super) fn answer_requests(composer: &Composer) -> Result<()> {
    let (mut stdin, mut line) = (io::stdin().lock(), Vec::new());
    // One byte past the limit is enough for the parser to refuse the line.
    while (&mut stdin).take(DOCUMENT_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
        if !line.trim_ascii().is_empty() {
            output::print(answer(composer, &line)? + "\n")?;
        }
        if !line.ends_with(b"\n") {
            stdin.skip_until(b'\n')?;
        }
        line.clear();
    }
    Ok(())
}

fn answer(composer: &Composer, line: &[u8]) -> Result<String> {
    let documents = Sources::new("request", line).flatten().filter_map(|source| parse(&source));
    let documents: Vec<_> = documents.collect();
    let id = documents.first().and_then(|document| document.root.as_ref()?.get("id").cloned());
    let outcome = only_document("request", documents).and_then(|request| compose(composer, &request));
    let (objects, findings) = match &outcome {
        Ok(Composition { objects, findings }) => (&objects[..], findings),
        Err(Refusal { findings }) => (&[][..], findings),
    };
    let findings = findings.iter().map(JsonFinding::new).collect();
    Ok(serde_json::to_string(&Answer { id: id.as_ref(), ok: outcome.is_ok(), objects, findings })?)
}

fn compose(composer: &Composer, message: &Node) -> Result<Composition, Refusal> {
    let mut found = check_shape(message, composer.profile.is_some());
    let mut read = |name: &str, value: &Node| {
        // An object becomes a document of its own too, so that paths and the size limit start at it.
        let text =
            value.as_str().map_or_else(|| serde_json::to_string(value).unwrap_or_default(), str::to_owned);
        only_document(name, parse_str(name, &text)).map_err(|refusal| found.extend(refusal.findings)).ok()
    };
    let template = message.get("template").filter(|it| !it.is_null()).and_then(|it| read("template", it));
    let [overlays, trusted] = ["overlays", "trusted"].map(|key| {
        let items = message.get(key).map_or(&[][..], Node::items).iter().enumerate();
        items.filter_map(|(index, overlay)| read(&format!("{key}[{index}]"), overlay)).collect::<Vec<_>>()
    });
    Refusal::on_errors(found)?;

    let mut request = Request { overlays, ..composer.base.clone() };
    request.trusted.splice(..0, trusted);
    if let Some(parameters) = message.get("parameters").filter(|it| !it.is_null()) {
        request.parameters.set_all(parameters)?;
    }
    composer.compose(template.into_iter().collect(), request)
}

fn check_shape(message: &Node, has_profile: bool) -> Vec<Finding> {
    let (root, mut findings) = (Field::root(message), Findings::new());
    if !root.child("template").is_set() {
        findings.error(
            INVALID_TEMPLATE,
            root.child("template"),
            "a request is a JSON object with a `template`",
        );
    }
    for (entry, field) in root.entries() {
        let message = match &*entry.key {
            key if !KEYS.contains(&key) => format!("a request has no {}; use {}", Quoted(key), one_of(KEYS)),
            key @ ("overlays" | "trusted") if field.peek().is_some_and(|it| it.as_list().is_none()) => {
                format!("`{key}` must be a list")
            }
            "parameters" if !has_profile && field.entries().len() > 0 => {
                "parameters need `--profile`".to_owned()
            }
            _ => continue,
        };
        findings.error(INVALID_TEMPLATE, field, message).on_key();
    }
    findings.finish(message)
}
