//! Label selectors and node selectors.

use podwright_document::view::{Dict, List, Text, View};
use podwright_document::{Quoted, closest};

use super::metadata;
use crate::api::core_v1::{NodeSelector, NodeSelectorRequirement, NodeSelectorTerm};
use crate::api::meta_v1::LabelSelector;
use crate::context::Context;
use crate::names::Name;
use crate::selector::Labels;
use crate::{Change, rules};

pub(crate) const SET_OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

pub(crate) fn label_selector(selector: LabelSelector<'_>, cx: &mut Context<'_>) {
    metadata::labels(selector.match_labels(), cx);
    for requirement in selector.match_expressions().iter() {
        cx.required_name(requirement.key(), Name::Qualified);
        if cx.required_choice(requirement.operator(), &SET_OPERATORS) {
            value_count(requirement.operator(), requirement.values(), cx);
        }
        label_values(requirement.values(), cx);
    }
}

/// Reports each part of `selector` that the labels of its own template do not meet.
pub(crate) fn selects_own_pods<'a>(
    selector: LabelSelector<'a>,
    written: Dict<'a, Text<'a>>,
    cx: &mut Context<'_>,
) {
    included(selector.match_labels(), written, cx);
    let labels = Labels::new(written);
    for requirement in selector.match_expressions().iter() {
        if SET_OPERATORS.contains(&requirement.operator().as_str()) && !labels.satisfy(requirement) {
            let message =
                format!("the pods' labels do not meet the selector's requirement on {}", requirement.key());
            cx.error(rules::SELECTOR_MISMATCH, written, message)
                .given(written)
                .see(requirement, "the requirement");
        }
    }
}

/// Reports each label of `wanted` that the labels of its own template lack.
pub(crate) fn included<'a>(wanted: Dict<'a, Text<'a>>, written: Dict<'a, Text<'a>>, cx: &mut Context<'_>) {
    let labels = Labels::new(written);
    for (key, value) in wanted.iter().filter(|(key, value)| !labels.has(key, value.as_str())) {
        let (quoted, line) = (Quoted(key), format!("{key}: {}", value.as_str()));
        let draft = match labels.find(key) {
            Some(label) => {
                let message = format!("the pods' label {quoted} is {label}, but the selector wants {value}");
                cx.error(rules::SELECTOR_MISMATCH, label, message).help("give both the same value")
            }
            None => {
                let help = match closest(key, written.iter().map(|(other, _)| other)) {
                    Some(similar) => format!("is {} meant to be {quoted}?", Quoted(similar)),
                    None => format!("add {} to the template's labels", Quoted(&line)),
                };
                let message = format!("the pods have no label {quoted}, which the selector wants");
                cx.error(rules::SELECTOR_MISMATCH, written, message).help(help)
            }
        };
        draft.see(value, "the selector");
    }
}

pub(crate) fn node_selector(selector: NodeSelector<'_>, cx: &mut Context<'_>) {
    if selector.is_set() && selector.node_selector_terms().is_empty() {
        cx.missing(selector.node_selector_terms());
    }
    for term in selector.node_selector_terms().iter() {
        node_term(term, cx);
        if cx.has(Change::NodeSelectorValuesChecked) {
            term.match_expressions().iter().for_each(|requirement| label_values(requirement.values(), cx));
        }
    }
}

/// Leaves the values of `matchExpressions` alone, as the server does in a preferred term.
pub(crate) fn node_term(term: NodeSelectorTerm<'_>, cx: &mut Context<'_>) {
    for requirement in term.match_expressions().iter() {
        cx.required_name(requirement.key(), Name::Qualified);
        match requirement.operator().as_str() {
            "Gt" | "Lt" => single_value(requirement, cx),
            _ if cx.required_choice(
                requirement.operator(),
                &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"],
            ) =>
            {
                value_count(requirement.operator(), requirement.values(), cx);
            }
            _ => {}
        }
    }
    for requirement in term.match_fields().iter() {
        if cx.required_choice(requirement.operator(), &["In", "NotIn"]) {
            single_value(requirement, cx);
        }
        if cx.required_choice(requirement.key(), &["metadata.name"]) {
            for value in requirement.values().iter() {
                cx.required_name(value, Name::Subdomain);
            }
        }
    }
}

fn label_values<'a>(values: List<'a, Text<'a>>, cx: &mut Context<'_>) {
    for value in values.iter() {
        cx.name(value, Name::LabelValue);
    }
}

pub(crate) fn value_count<'a>(operator: Text<'a>, values: List<'a, Text<'a>>, cx: &mut Context<'_>) {
    match (matches!(operator.as_str(), "In" | "NotIn"), values.is_empty()) {
        (true, true) => cx.error(rules::REQUIRED, values, format!("the operator {operator} needs `values`")),
        (false, false) => {
            cx.error(rules::CONFLICT, values, format!("the operator {operator} takes no `values`"))
        }
        _ => return,
    }
    .see(operator, "the operator");
}

fn single_value(requirement: NodeSelectorRequirement<'_>, cx: &mut Context<'_>) {
    let (operator, values) = (requirement.operator(), requirement.values());
    if values.len() != 1 {
        cx.error(rules::OUT_OF_RANGE, values, format!("{operator} takes exactly one value here"))
            .see(operator, "the operator");
    }
}
