//! The server's validation of a CustomResourceDefinition.

mod expressions;
mod extensions;
mod structure;
mod versions;

use podwright_document::Quoted;
use podwright_document::view::{Text, View};

use super::unknown_fields::kind_name;
use crate::api::apiextensions_v1::{
    CustomResourceConversion, CustomResourceDefinition, CustomResourceDefinitionNames,
};
use crate::context::Context;
use crate::kinds::other::webhooks;
use crate::names::Name;
use crate::rules;

use crate::url::Url;

const APPROVAL: &str = "api-approved.kubernetes.io";

pub(crate) fn check_definition(definition: CustomResourceDefinition<'_>, cx: &mut Context<'_>) {
    let spec = definition.spec();

    group(definition, cx);
    names(spec.names(), cx);
    cx.required_choice(spec.scope(), &["Namespaced", "Cluster"]);
    if spec.preserve_unknown_fields().is_true() {
        cx.error(
            rules::UNSUPPORTED_VALUE,
            spec.preserve_unknown_fields(),
            "`preserveUnknownFields` cannot be true",
        )
        .help("set `x-kubernetes-preserve-unknown-fields: true` in the schema instead");
    }
    versions::check(spec.versions(), cx);
    conversion(spec.conversion(), cx);
}

fn group(definition: CustomResourceDefinition<'_>, cx: &mut Context<'_>) {
    let (metadata, group, plural) =
        (definition.metadata(), definition.spec().group(), definition.spec().names().plural());
    if !cx.required_name(group, Name::Subdomain) {
        return;
    }
    if !group.as_str().contains('.') {
        cx.error(rules::INVALID_NAME, group, format!("the group {group} needs a `.`"))
            .help("use a domain that you own");
    }
    let wanted = format!("{}.{}", plural.as_str(), group.as_str());
    let named = [metadata.name(), metadata.generate_name()].into_iter().filter_map(Text::non_empty);
    for name in
        named.filter(|name| !plural.is_empty() && (name.as_str() != wanted || metadata.name().is_empty()))
    {
        cx.error(rules::INVALID_NAME, name, "a definition's `name` must be its plural, a `.` and its group")
            .see(plural, "the plural")
            .see(group, "the group")
            .help(format!("write {}", Quoted(&format!("name: {wanted}"))));
    }

    let is_protected = ["k8s.io", "kubernetes.io"].iter().any(|domain| {
        group.as_str().strip_suffix(domain).is_some_and(|start| start.is_empty() || start.ends_with('.'))
    });
    let approval = metadata.annotations().get(APPROVAL);
    let is_link = Url::parse_request(approval.as_str()).is_some_and(|url| !url.host.is_empty());
    if is_protected && !is_link && !approval.as_str().starts_with("unapproved") {
        cx.error(rules::REQUIRED, approval, format!("the group {group} needs the annotation `{APPROVAL}`"))
            .help("set it to the URL of the review, or to text that starts with `unapproved`");
    }
}

fn names(names: CustomResourceDefinitionNames<'_>, cx: &mut Context<'_>) {
    cx.required_name(names.plural(), Name::LetterLabel);
    cx.optional_name(names.singular(), Name::LetterLabel);
    for name in names.short_names().iter().chain(names.categories().iter()) {
        cx.required_name(name, Name::LetterLabel);
    }
    let (kind, list_kind) = (names.kind(), names.list_kind());
    kind_name(kind, cx);
    kind_name(list_kind, cx);
    if list_kind.is_empty() {
        // The default adds `List`.
        cx.at_most_bytes(kind, 59);
    }
    if cx.require(kind).is_some() && list_kind == kind.as_str() {
        cx.error(rules::CONFLICT, list_kind, "`listKind` must differ from `kind`").see(kind, "the kind");
    }
}

fn conversion(conversion: CustomResourceConversion<'_>, cx: &mut Context<'_>) {
    if !conversion.is_set() || !cx.required_choice(conversion.strategy(), &["None", "Webhook"]) {
        return;
    }
    let (config, versions) =
        (conversion.webhook().client_config(), conversion.webhook().conversion_review_versions());
    if conversion.strategy() == "None" {
        cx.forbid(config, "unless `strategy` is `Webhook`");
        if !versions.is_empty() {
            cx.forbid(versions, "unless `strategy` is `Webhook`");
        }
        return;
    }
    if config.is_set() {
        webhooks::client(config.field(), cx);
    } else {
        cx.missing(config);
    }
    webhooks::review_versions(versions, cx);
}
