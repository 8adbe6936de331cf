//! APIService.

use podwright_document::Quoted;
use podwright_document::view::View;

use super::webhooks;
use crate::api::apiregistration_v1::APIService;
use crate::context::Context;
use crate::names::Name;
use crate::rules;

pub(super) fn check(service: APIService<'_>, cx: &mut Context<'_>) {
    let (metadata, spec) = (service.metadata(), service.spec());
    let (group, version) = (spec.group(), spec.version());
    let expected = format!("{}.{}", version.as_str(), group.as_str());
    let prefix = metadata.generate_name();
    for name in [metadata.name(), prefix].into_iter().filter(|name| !name.is_empty()) {
        if name != expected.as_str() || metadata.name().is_empty() {
            cx.error(rules::INVALID_NAME, name, "an APIService must be named after its version and group")
                .given(version)
                .given(group)
                .help(format!("write {}", Quoted(&format!("name: {expected}"))));
        }
    }
    // Only the core API has no group.
    if version != "v1" && group.is_empty() {
        cx.missing(group).given(version);
    }
    cx.optional_name(group, Name::Subdomain);
    cx.required_name(version, Name::LetterLabel);
    cx.required_within(spec.group_priority_minimum(), 1..=20_000);
    cx.required_within(spec.version_priority(), 1..=1000);

    let bundle = spec.ca_bundle().non_empty().map(View::field);
    let insecure = Some(spec.insecure_skip_tls_verify()).filter(|flag| flag.is_true()).map(View::field);
    if spec.service().is_set() {
        webhooks::service(spec.service().field(), cx);
        cx.at_most_one(bundle.into_iter().chain(insecure));
    } else {
        for field in bundle.into_iter().chain(insecure) {
            cx.rule_out(field, "without a `service`", (spec.service(), "the service"));
        }
    }
}
