//! Environment variables, and the downward API that volumes share with them.

use podwright_document::view::{Text, View};

use super::volumes::Volumes;
use crate::api::core_v1::{
    ConfigMapKeySelector, Container, EnvVar, FileKeySelector, ObjectFieldSelector, ResourceFieldSelector,
};
use crate::context::Context;
use crate::kinds::{metadata, paths};
use crate::names::Name;
use crate::{Gate, Quantity, rules};

const VARIABLE_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
const RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
];
const BYTE_DIVISORS: [&str; 13] =
    ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

pub(super) fn check(container: Container<'_>, volumes: &Volumes<'_>, cx: &mut Context<'_>) {
    for variable in container.env().iter() {
        if let Some(name) = cx.require(variable.name()) {
            variable_name(name, cx);
        }
        if variable.value_from().is_set() {
            value_from(variable, volumes, cx);
        }
    }
    for source in container.env_from().iter() {
        if let Some(prefix) = source.prefix().non_empty() {
            variable_name(prefix, cx);
        }
        let choices = [source.config_map_ref().field(), source.secret_ref().field()];
        if let Some(name) = cx.exactly_one(source, &choices).and_then(|set| cx.require(set.get("name")))
            && let Err(flaw) = Name::Subdomain.check(&metadata::completed(name.as_str()))
        {
            cx.flawed(name.field(), name.as_str(), Name::Subdomain, flaw);
        }
    }
}

fn variable_name(name: Text<'_>, cx: &mut Context<'_>) {
    let text = name.as_str();
    let (is_valid, help) = if cx.enabled(Gate::RelaxedEnvironmentVariableValidation) {
        (
            text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
            "use printable ASCII other than `=`",
        )
    } else {
        let is_valid = Name::DataKey.accepts(text) && !text.starts_with(|c: char| c.is_ascii_digit());
        (is_valid, "use letters, digits, `-`, `_` and `.`, and do not start with a digit")
    };
    if !is_valid {
        // The name is left out: `NAME=value` is the usual slip, and the value may be a secret.
        cx.error(rules::INVALID_NAME, name, "this is not a valid name for a variable").help(help);
    }
}

fn value_from(variable: EnvVar<'_>, volumes: &Volumes<'_>, cx: &mut Context<'_>) {
    let from = variable.value_from();
    let all = ["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"]
        .map(|key| from.field().child(key));
    let [stable @ .., _] = &all;
    let choices = if cx.enabled(Gate::EnvFiles) { &all[..] } else { stable };
    let Some(source) = cx.exactly_one(from, choices) else { return };
    if let Some(value) = variable.value().non_empty() {
        cx.at_most_one([value.field(), from.field()]);
    }
    match source.key() {
        "fieldRef" if from.field_ref().field_path() == "spec.host" => field_version(from.field_ref(), cx),
        "fieldRef" => pod_field(from.field_ref(), &VARIABLE_FIELDS, cx),
        "resourceFieldRef" => resource_field(from.resource_field_ref(), cx),
        "fileKeyRef" => file_key(from.file_key_ref(), volumes, cx),
        _ => {
            let selector = ConfigMapKeySelector::new(source);
            cx.required_name(selector.name(), Name::Subdomain);
            cx.required_name(selector.key(), Name::DataKey);
        }
    }
}

fn file_key(selector: FileKeySelector<'_>, volumes: &Volumes<'_>, cx: &mut Context<'_>) {
    if let Some(key) = cx.require(selector.key()) {
        variable_name(key, cx);
    }
    if let Some(path) = cx.require(selector.path()) {
        paths::no_parent_steps(path, path.as_str(), cx);
    }
    let name = selector.volume_name();
    if volumes.resolve(name, cx).is_some_and(|source| source != "emptyDir") {
        cx.error(rules::CONFLICT, name, format!("{name} must be an `emptyDir` volume to hold variables"));
    }
}

fn field_version(selector: ObjectFieldSelector<'_>, cx: &mut Context<'_>) {
    cx.optional_choice(selector.api_version(), &["v1"]);
}

/// A field of the pod: one of `whole`, or one label or annotation.
pub(super) fn pod_field(selector: ObjectFieldSelector<'_>, whole: &[&str], cx: &mut Context<'_>) {
    field_version(selector, cx);
    let path = selector.field_path();
    let key = match path.as_str().strip_suffix("']").and_then(|path| path.split_once("['")) {
        Some(("metadata.labels", key)) => key.to_owned(),
        Some(("metadata.annotations", key)) => key.to_lowercase(),
        _ => {
            cx.required_choice(path, whole);
            return;
        }
    };
    if let Err(flaw) = Name::Qualified.check(&key) {
        cx.error(rules::INVALID_NAME, path, format!("the key in {path} is not valid: it {flaw}"));
    }
}

pub(super) fn resource_field(selector: ResourceFieldSelector<'_>, cx: &mut Context<'_>) {
    let resource = selector.resource();
    let name = resource.as_str();
    let is_huge_pages = name.starts_with("limits.hugepages-") || name.starts_with("requests.hugepages-");
    if !is_huge_pages && !cx.required_choice(resource, &RESOURCES) {
        return;
    }
    let divisor = selector.divisor();
    let Some(amount) = divisor.get().filter(|&amount| amount != Quantity::ZERO) else { return };
    let allowed = if name.ends_with(".cpu") { &["1m", "1"] } else { &BYTE_DIVISORS[..] };
    // The server compares spellings, and keeps `1e3` and `+1` as they are.
    let written = Text::new(divisor.field()).as_str().trim_end();
    let has_exponent = written.contains(['e', 'E']) && written.ends_with(|c: char| c.is_ascii_digit());
    if !allowed.contains(&&*amount.to_string()) || has_exponent || written.starts_with('+') {
        cx.error(rules::UNSUPPORTED_VALUE, divisor, format!("{divisor} cannot divide {resource}"))
            .help(format!("use {}", podwright_document::one_of(allowed.iter().copied())));
    }
}
