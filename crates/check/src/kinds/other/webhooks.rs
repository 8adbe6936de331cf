//! Admission webhooks, and how the server is told to reach one.

use foldhash::HashMap;
use podwright_document::view::{Field, List, Text, View};

use super::{domain, require_items};
use crate::api::admissionregistration_v1::{
    MatchCondition, MutatingWebhookConfiguration, RuleWithOperations,
};
use crate::context::Context;
use crate::custom::{Environment, Purpose};
use crate::kinds::addresses::PORTS;
use crate::kinds::selectors;
use crate::names::Name;
use crate::rules;
use crate::url::Url;

const MOST_CONDITIONS: usize = 64;

/// A mutating webhook has all the fields of a validating one.
pub(super) fn check(configuration: MutatingWebhookConfiguration<'_>, cx: &mut Context<'_>) {
    let hooks = configuration.webhooks();
    cx.unique_texts("webhook name", hooks.iter().map(|hook| hook.name()));
    for hook in hooks.iter() {
        domain(hook.name(), hook.name().as_str(), 3, "policy.example.com", cx);
        hook.rules().iter().for_each(|item| rule(item, cx));
        cx.choice(hook.failure_policy(), &["Fail", "Ignore"]);
        cx.choice(hook.match_policy(), &["Equivalent", "Exact"]);
        cx.choice(hook.reinvocation_policy(), &["Never", "IfNeeded"]);
        cx.required_choice(hook.side_effects(), &["None", "NoneOnDryRun"]);
        cx.within(hook.timeout_seconds(), 1..=30);
        selectors::label_selector(hook.namespace_selector(), cx);
        selectors::label_selector(hook.object_selector(), cx);
        client(hook.client_config().field(), cx);
        review_versions(hook.admission_review_versions(), cx);
        conditions(hook.match_conditions(), &Environment::default(), cx);
    }
}

/// Checks the versions of a review that a webhook understands.
pub(crate) fn review_versions<'a>(versions: List<'a, Text<'a>>, cx: &mut Context<'_>) {
    versions.iter().for_each(|version| _ = cx.required_name(version, Name::LetterLabel));
    cx.unique_texts("version", versions.iter());
    if !versions.iter().any(|version| version == "v1" || version == "v1beta1") {
        cx.error(rules::REQUIRED, versions, format!("`{}` must include `v1` or `v1beta1`", versions.key()));
    }
}

/// Checks a `clientConfig`.
pub(crate) fn client(config: Field<'_>, cx: &mut Context<'_>) {
    let (url, reference): (Text, _) = (config.get("url"), config.child("service"));
    cx.exactly_one(config, &[reference, url.field()]);
    if let Some(flaw) = url.get().and_then(url_flaw) {
        // The text is left out, since it may hold a password.
        cx.error(rules::INVALID_FORMAT, url, format!("a webhook's URL {flaw}"))
            .help("write it like `https://hooks.example.com:8443/path`");
    }
    if reference.is_set() {
        service(reference, cx);
    }
    let path: Text = reference.get("path");
    let is_valid = |segments: &str| {
        segments
            .strip_suffix('/')
            .unwrap_or(segments)
            .split('/')
            .all(|segment| Name::Subdomain.accepts(segment))
    };
    if !path.is_empty() && path != "/" && !path.as_str().strip_prefix('/').is_some_and(is_valid) {
        cx.error(rules::INVALID_FORMAT, path, format!("{path} is not valid as a webhook's path"))
            .help("start with `/`, and use lower-case letters, digits, `-` and `.` between the slashes");
    }
}

pub(super) fn service(reference: Field<'_>, cx: &mut Context<'_>) {
    cx.require(reference.get("namespace"));
    cx.require(reference.get("name"));
    cx.within(reference.get("port"), PORTS);
}

fn url_flaw(text: &str) -> Option<&'static str> {
    let Some(url) = Url::parse(text) else { return Some("is malformed") };
    let flaws = [
        (!url.scheme.eq_ignore_ascii_case("https"), "must start with `https://`"),
        (url.host.is_empty(), "must have a host"),
        (url.user.is_some(), "must not have a user or password"),
        (!url.query.is_empty(), "must not have a query"),
        (!url.fragment.is_empty(), "must not have a fragment"),
    ];
    flaws.into_iter().find_map(|(applies, flaw)| applies.then_some(flaw))
}

pub(super) fn rule(rule: RuleWithOperations<'_>, cx: &mut Context<'_>) {
    for list in [rule.operations(), rule.api_groups(), rule.api_versions()] {
        require_items(list, cx);
        alone(list, "*", cx);
    }
    for operation in rule.operations().iter() {
        cx.required_choice(operation, &["CREATE", "UPDATE", "DELETE", "CONNECT", "*"]);
    }
    rule.api_versions().iter().for_each(|version| _ = cx.require(version));
    resources(rule.resources(), cx);
    cx.choice(rule.scope(), &["Cluster", "Namespaced", "*"]);
}

fn alone<'a>(list: List<'a, Text<'a>>, wildcard: &str, cx: &mut Context<'_>) {
    if let Some(item) = list.iter().find(|item| list.len() > 1 && *item == wildcard) {
        cx.error(
            rules::CONFLICT,
            item,
            format!("{item} covers everything, so it must be alone in `{}`", list.key()),
        );
    }
}

/// The server only notices an overlap where the wildcard comes first.
fn resources<'a>(resources: List<'a, Text<'a>>, cx: &mut Context<'_>) {
    require_items(resources, cx);
    alone(resources, "*/*", cx);
    let mut earlier = HashMap::default();
    let mut overlaps = Vec::new();
    for item in resources.iter().filter_map(|item| cx.require(item)) {
        let Some((resource, subresource)) = item.as_str().split_once('/') else { continue };
        let wildcard = earlier.get(&(resource, "*")).or(earlier.get(&("*", subresource)));
        overlaps.extend(wildcard.map(|&wildcard| (wildcard, item)));
        earlier.insert((resource, subresource), item);
    }
    let last_plain = resources.iter().rfind(|item| !item.is_empty() && !item.as_str().contains('/'));
    overlaps.extend(resources.iter().find(|item| *item == "*").zip(last_plain.filter(|item| *item != "*")));
    for (wildcard, item) in overlaps {
        cx.error(rules::CONFLICT, item, format!("{item} is already covered by {wildcard}"))
            .see(wildcard, "the wildcard");
    }
}

pub(super) fn conditions<'a>(
    conditions: List<'a, MatchCondition<'a>>,
    environment: &Environment<'_>,
    cx: &mut Context<'_>,
) {
    cx.at_most_items(conditions, MOST_CONDITIONS);
    cx.unique_texts("condition name", conditions.iter().map(|condition| condition.name()));
    for condition in conditions.iter() {
        cx.required_name(condition.name(), Name::Qualified);
        environment.check(condition.expression(), Purpose::MatchCondition, cx);
    }
}
