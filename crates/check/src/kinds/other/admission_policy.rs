//! ValidatingAdmissionPolicy and its binding.

use podwright_document::view::{Text, View};

use super::{require_items, webhooks};
use crate::api::admissionregistration_v1::{
    MatchResources, ParamKind, ParamRef, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
    Validation,
};
use crate::context::Context;
use crate::custom::{Environment, Purpose};
use crate::kinds::{metadata, selectors};
use crate::names::Name;
use crate::rules;

const MOST_AUDIT_ANNOTATIONS: usize = 20;
const LONGEST_AUDIT_EXPRESSION: usize = 5 << 10;

pub(super) fn check(policy: ValidatingAdmissionPolicy<'_>, cx: &mut Context<'_>) {
    let spec = policy.spec();
    cx.choice(spec.failure_policy(), &["Fail", "Ignore"]);
    if let Some(kind) = spec.param_kind().present() {
        parameter_kind(kind, cx);
    }
    require_items(spec.match_constraints().resource_rules(), cx);
    matching(spec.match_constraints(), cx);
    let mut environment = Environment::of_policy(spec.param_kind().is_set());
    webhooks::conditions(spec.match_conditions(), &environment, cx);
    for variable in spec.variables().iter() {
        identifier(variable.name(), cx);
        environment.define(variable.name().as_str(), variable.expression(), cx);
    }

    let annotations = spec.audit_annotations();
    if spec.validations().is_empty() && annotations.is_empty() {
        cx.error(rules::REQUIRED, spec, "a policy needs `validations` or `auditAnnotations`");
    }
    spec.validations().iter().for_each(|item| validation(item, &environment, cx));
    cx.at_most_items(annotations, MOST_AUDIT_ANNOTATIONS);
    cx.unique_texts("key", annotations.iter().map(|annotation| annotation.key()));
    for annotation in annotations.iter() {
        // The key follows the policy's name and a slash, where the format is that of a label's value.
        cx.required_name(annotation.key(), Name::LabelValue);
        environment.check(annotation.value_expression(), Purpose::AuditAnnotation, cx);
        cx.at_most_bytes(annotation.value_expression(), LONGEST_AUDIT_EXPRESSION);
    }
}

fn parameter_kind(kind: ParamKind<'_>, cx: &mut Context<'_>) {
    let is_valid = |(group, version): (&str, &str)| {
        (group.is_empty() || Name::Subdomain.accepts(group)) && Name::LetterLabel.accepts(version)
    };
    if let Some(text) = cx.require(kind.api_version())
        && !metadata::group_and_version(text.as_str()).is_some_and(is_valid)
    {
        cx.error(rules::INVALID_FORMAT, text, format!("{text} is not `GROUP/VERSION` or `VERSION`"));
    }
    super::caseless_name(kind.kind(), Name::LetterLabel, cx);
}

fn identifier(name: Text<'_>, cx: &mut Context<'_>) {
    let is_word = name.as_str().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if cx.require(name).is_some() && (!is_word || name.as_str().starts_with(char::is_numeric)) {
        cx.error(rules::INVALID_NAME, name, format!("{name} cannot be the name of a CEL variable"))
            .help("use letters, digits and `_`, and do not start with a digit");
    }
}

fn validation(validation: Validation<'_>, environment: &Environment<'_>, cx: &mut Context<'_>) {
    environment.check(validation.expression(), Purpose::Validation, cx);
    if let Some(text) = validation.message_expression().non_empty() {
        environment.check(text, Purpose::Message, cx);
    }
    if let Some(message) = validation.message().non_empty() {
        let text = message.as_str().trim();
        if text.is_empty() || text.contains(['\n', '\r']) {
            cx.error(rules::INVALID_FORMAT, message, "`message` must be one line of text");
        }
    }
    cx.choice(validation.reason(), &["Forbidden", "Invalid", "RequestEntityTooLarge"]);
}

fn matching(resources: MatchResources<'_>, cx: &mut Context<'_>) {
    cx.choice(resources.match_policy(), &["Equivalent", "Exact"]);
    selectors::label_selector(resources.namespace_selector(), cx);
    selectors::label_selector(resources.object_selector(), cx);
    for rule in resources.resource_rules().iter().chain(resources.exclude_resource_rules().iter()) {
        webhooks::rule(View::new(rule.field()), cx);
        rule.resource_names().iter().for_each(|name| _ = cx.optional_name(name, Name::PathSegment));
        cx.unique("name", rule.resource_names().iter().map(|name| (name.as_str(), name)));
    }
}

pub(super) fn binding(binding: ValidatingAdmissionPolicyBinding<'_>, cx: &mut Context<'_>) {
    let spec = binding.spec();
    cx.required_name(spec.policy_name(), Name::Subdomain);
    if let Some(reference) = spec.param_ref().present() {
        parameter(reference, cx);
    }
    matching(spec.match_resources(), cx);

    let actions = spec.validation_actions();
    require_items(actions, cx);
    cx.unique_texts("action", actions.iter());
    actions.iter().for_each(|action| _ = cx.required_choice(action, &["Deny", "Warn", "Audit"]));
    if let [Some(deny), Some(warn)] =
        ["Deny", "Warn"].map(|name| actions.iter().find(|action| *action == name))
    {
        cx.error(rules::CONFLICT, warn, "a binding cannot both deny and warn").see(deny, "this denies");
    }
}

fn parameter(reference: ParamRef<'_>, cx: &mut Context<'_>) {
    match reference.name().non_empty() {
        Some(name) => _ = cx.at_most_one([name.field(), reference.selector().field()]),
        None if reference.selector().is_set() => {}
        None => _ = cx.error(rules::REQUIRED, reference, "`paramRef` needs a `name` or a `selector`"),
    }
    cx.optional_name(reference.name(), Name::PathSegment);
    selectors::label_selector(reference.selector(), cx);
    cx.required_choice(reference.parameter_not_found_action(), &["Allow", "Deny"]);
}
