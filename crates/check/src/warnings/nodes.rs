//! Selecting nodes by labels that they no longer have.

use podwright_document::view::{Dict, Text, View};
use podwright_document::{Draft, Quoted};

use super::rules;
use crate::api::core_v1::NodeSelectorTerm;
use crate::api::meta_v1::LabelSelector;
use crate::context::Context;

pub(super) fn labels<'a>(labels: Dict<'a, Text<'a>>, cx: &mut Context<'_>) {
    for (key, value) in labels.iter() {
        old_label(key, value, cx).map(Draft::on_key);
    }
}

pub(super) fn key(key: Text<'_>, cx: &mut Context<'_>) {
    old_label(key.as_str(), key, cx);
}

pub(super) fn term(term: NodeSelectorTerm<'_>, cx: &mut Context<'_>) {
    term.match_expressions().iter().for_each(|requirement| key(requirement.key(), cx));
}

pub(super) fn label_selector(selector: LabelSelector<'_>, cx: &mut Context<'_>) {
    labels(selector.match_labels(), cx);
    selector.match_expressions().iter().for_each(|requirement| key(requirement.key(), cx));
}

fn old_label<'a, 'c>(label: &str, at: impl View<'a>, cx: &'c mut Context<'_>) -> Option<&'c mut Draft> {
    let successor = match label {
        "beta.kubernetes.io/arch" => "kubernetes.io/arch",
        "beta.kubernetes.io/os" => "kubernetes.io/os",
        "beta.kubernetes.io/instance-type" => "node.kubernetes.io/instance-type",
        "failure-domain.beta.kubernetes.io/region" => "topology.kubernetes.io/region",
        "failure-domain.beta.kubernetes.io/zone" => "topology.kubernetes.io/zone",
        "node-role.kubernetes.io/master" => "node-role.kubernetes.io/control-plane",
        _ => return None,
    };
    let message = format!("the node label {} is deprecated", Quoted(label));
    Some(cx.warning(rules::DEPRECATED, at, message).help(format!("write `{successor}`")))
}
