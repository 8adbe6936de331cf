//! Warnings about a pod's volumes.

use podwright_document::view::{Field, List, Text, View};

use super::{rules, storage};
use crate::api::core_v1::Volume;
use crate::context::Context;

pub(super) fn check(volume: Volume<'_>, cx: &mut Context<'_>) {
    for (_, source) in volume.field().entries().filter(|(_, source)| source.is_set()) {
        match source.key() {
            "configMap" | "secret" | "downwardAPI" => overlaps(item_paths(source).collect(), cx),
            "projected" => projected(source.get("sources"), cx),
            "ephemeral" => storage::claim_spec(volume.ephemeral().volume_claim_template().spec(), cx),
            _ => storage::old_source(source, cx),
        }
    }
}

fn item_paths(source: Field<'_>) -> impl Iterator<Item = Text<'_>> {
    source.child("items").items().map(|item| item.get("path"))
}

fn projected<'a>(sources: List<'a, Field<'a>>, cx: &mut Context<'_>) {
    let mut paths = Vec::new();
    for source in sources.iter() {
        if source.entries().all(|(_, projection)| !projection.is_set()) {
            cx.warning(rules::NO_EFFECT, source, "this source projects nothing");
        }
        for (_, projection) in source.entries() {
            let files = ["path", "credentialBundlePath", "keyPath", "certificateChainPath"];
            paths.extend(item_paths(projection).chain(files.map(|key| projection.get(key))));
        }
    }
    overlaps(paths, cx);
}

/// Reports a file that has the path of another, or needs that one to be a folder.
fn overlaps(mut paths: Vec<Text<'_>>, cx: &mut Context<'_>) {
    fn segments(path: Text<'_>) -> impl Iterator<Item = &str> {
        path.as_str().trim_end_matches('/').split('/')
    }
    paths.retain(|path| !path.is_empty());
    // In this order, whatever lies inside a path comes right after it.
    paths.sort_by(|&a, &b| segments(a).cmp(segments(b)));
    let mut outer: Option<Text<'_>> = None;
    for path in paths {
        let holds_it = |outer: &Text<'_>| segments(*outer).eq(segments(path).take(segments(*outer).count()));
        match outer.filter(holds_it) {
            Some(other) => {
                cx.warning(
                    rules::SHADOWED,
                    path,
                    format!("the volume cannot hold this file at {path} and another at {other}"),
                )
                .see(other, "the other file");
            }
            None => outer = Some(path),
        }
    }
}
