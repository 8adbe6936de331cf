//! The kinds around workloads: networking, storage, access, policy and the server's own extensions.

mod admission_policy;
mod api_service;
mod classes;
mod disruption;
mod endpoints;
mod ingress;
mod limit_range;
mod network_policy;
mod quota;
mod rbac;
mod storage;
mod volume;
pub(crate) mod webhooks;

use podwright_document::view::{Field, Text, View};

use super::metadata;
use crate::context::Context;
use crate::names::{Flaw, Name};
use crate::rules;
use crate::schema::Kind;

pub(crate) fn check(kind: &Kind, object: Field<'_>, cx: &mut Context<'_>) {
    if let Some(format) = name_format(kind) {
        metadata::check(kind, object.get("metadata"), format, cx);
    }
    if !kind.is_stable() {
        return;
    }
    match kind.name {
        "APIService" => api_service::check(View::new(object), cx),
        "ClusterRole" | "Role" => rbac::role(View::new(object), kind.namespaced, cx),
        "ClusterRoleBinding" | "RoleBinding" => rbac::binding(View::new(object), kind.namespaced, cx),
        "CSIDriver" => storage::driver(View::new(object), cx),
        "Endpoints" => endpoints::check(View::new(object), cx),
        "EndpointSlice" => endpoints::slice(View::new(object), cx),
        "Ingress" => ingress::check(View::new(object), cx),
        "IngressClass" => ingress::class(View::new(object), cx),
        "LimitRange" => limit_range::check(View::new(object), cx),
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            webhooks::check(View::new(object), cx);
        }
        "NetworkPolicy" => network_policy::check(View::new(object), cx),
        "PersistentVolume" => volume::check(View::new(object), cx),
        "PodDisruptionBudget" => disruption::check(View::new(object), cx),
        "PriorityClass" => classes::priority(View::new(object), cx),
        "ResourceQuota" => quota::check(View::new(object), cx),
        "RuntimeClass" => classes::runtime(View::new(object), cx),
        "StorageClass" => storage::class(View::new(object), cx),
        "ValidatingAdmissionPolicy" => admission_policy::check(View::new(object), cx),
        "ValidatingAdmissionPolicyBinding" => admission_policy::binding(View::new(object), cx),
        "VolumeAttributesClass" => storage::attributes_class(View::new(object), cx),
        _ => {}
    }
}

/// `None` for a request that the server answers without storing it, and which so needs no name.
fn name_format(kind: &Kind) -> Option<Name> {
    Some(match (kind.group(), kind.name) {
        ("authentication.k8s.io" | "authorization.k8s.io", _) | ("", "Binding") => return None,
        ("rbac.authorization.k8s.io" | "certificates.k8s.io" | "internal.apiserver.k8s.io", _)
        | ("", "Event")
        | (_, "APIService" | "IPAddress" | "LeaseCandidate" | "PodDisruptionBudget") => Name::PathSegment,
        _ => Name::Subdomain,
    })
}

/// Reports a list or map without items.
fn require_items<'a>(collection: impl View<'a>, cx: &mut Context<'_>) {
    if collection.field().peek().is_none_or(|node| node.children().next().is_none()) {
        cx.missing(collection);
    }
}

/// Checks a name that must be there, in which capitals count as lower case.
fn caseless_name(text: Text<'_>, format: Name, cx: &mut Context<'_>) {
    if cx.require(text).is_some()
        && let Err(flaw) = format.check(&text.as_str().to_lowercase())
    {
        cx.flawed(text.field(), text.as_str(), format, flaw);
    }
}

/// Checks `part` of `text` as a domain name of at least `labels` labels, such as `example`.
fn domain(text: Text<'_>, part: &str, labels: usize, example: &str, cx: &mut Context<'_>) {
    match Name::Subdomain.check(part) {
        Err(Flaw::Empty) if text.is_empty() => _ = cx.missing(text),
        Err(flaw) => cx.flawed(text.field(), text.as_str(), Name::Subdomain, flaw),
        Ok(()) if part.split('.').count() < labels => {
            cx.error(
                rules::INVALID_NAME,
                text,
                format!("{text} is not a domain name of at least {labels} parts"),
            )
            .help(format!("write it like `{example}`"));
        }
        Ok(()) => {}
    }
}
