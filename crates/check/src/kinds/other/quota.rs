//! ResourceQuota.

use podwright_document::view::{Dict, Text, View};
use podwright_document::{Quoted, closest};

use crate::api::QuantityField;
use crate::api::core_v1::ResourceQuota;
use crate::context::Context;
use crate::kinds::{pod, selectors};
use crate::names::Name;
use crate::{Change, rules};

const COMPUTE: [&str; 6] =
    ["cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"];
const STORAGE: [&str; 4] =
    ["ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage", "requests.storage"];
const SCOPES: [&str; 7] = [
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "CrossNamespacePodAffinity",
    "PriorityClass",
    "VolumeAttributesClass",
];

pub(super) fn check(quota: ResourceQuota<'_>, cx: &mut Context<'_>) {
    let (spec, hard) = (quota.spec(), quota.spec().hard());
    for (_, amount) in hard.iter() {
        resource_name(amount, cx);
        pod::resources::amount(amount, cx);
    }
    scopes(spec.scopes().iter(), hard, cx);
    let requirements = spec.scope_selector().match_expressions().iter();
    scopes(requirements.clone().map(|requirement| requirement.scope_name()), hard, cx);
    for requirement in requirements {
        let (scope, operator) = (requirement.scope_name(), requirement.operator());
        let has_no_values = SCOPES.contains(&scope.as_str()) && !scope.as_str().ends_with("Class");
        let operators: &[&str] = if has_no_values { &["Exists"] } else { &selectors::SET_OPERATORS };
        if cx.required_choice(operator, operators) {
            selectors::value_count(operator, requirement.values(), cx);
        }
    }
}

fn standard_names() -> impl Iterator<Item = &'static str> {
    COMPUTE.into_iter().chain(STORAGE).chain(pod::resources::COUNTED)
}

fn is_standard(name: &str) -> bool {
    name.strip_prefix("requests.").unwrap_or(name).starts_with("hugepages-")
        || standard_names().any(|standard| standard == name)
}

/// Checks the key of an amount that is not a container's.
pub(super) fn resource_name(amount: QuantityField<'_>, cx: &mut Context<'_>) {
    let name = amount.key();
    if cx.key_name(amount, Name::Qualified) && !name.contains('/') && !is_standard(name) {
        let help = match closest(name, standard_names()) {
            Some(similar) => format!("did you mean `{similar}`?"),
            None => "other names have a `/`, like `count/jobs.batch` or `requests.example.com/gpu`".into(),
        };
        cx.error(rules::RESOURCES, amount, format!("there is no resource {}", Quoted(name)))
            .on_key()
            .help(help);
    }
}

fn scopes<'a>(
    scopes: impl Iterator<Item = Text<'a>>,
    hard: Dict<'a, QuantityField<'a>>,
    cx: &mut Context<'_>,
) {
    let is_served =
        |scope: &&str| *scope != "VolumeAttributesClass" || cx.has(Change::QuotaByAttributesClass);
    let served: Vec<_> = SCOPES.into_iter().filter(is_served).collect();
    let mut seen: Vec<Text<'a>> = Vec::new();
    for scope in scopes {
        if !cx.required_choice(scope, &served) || seen.iter().any(|other| *other == scope.as_str()) {
            continue;
        }
        let denies = |a: Text<'_>, b: Text<'_>| a.as_str().strip_prefix("Not") == b.get();
        if let Some(&opposite) = seen.iter().find(|&&other| denies(scope, other) || denies(other, scope)) {
            cx.error(rules::CONFLICT, scope, format!("no pod is both {opposite} and {scope}"))
                .see(opposite, "the other scope");
        }
        for (name, amount) in
            hard.iter().filter(|(name, _)| is_standard(name) && !tracks(scope.as_str(), name))
        {
            cx.error(
                rules::CONFLICT,
                scope,
                format!("a quota with the scope {scope} cannot limit {}", Quoted(name)),
            )
            .see(amount, "the limit")
            .help("move that limit to a quota without this scope");
        }
        seen.push(scope);
    }
}

fn tracks(scope: &str, resource: &str) -> bool {
    match scope {
        "BestEffort" => resource == "pods",
        "VolumeAttributesClass" => matches!(resource, "persistentvolumeclaims" | "requests.storage"),
        _ => resource == "pods" || COMPUTE.contains(&resource),
    }
}
