//! What only the expressions of webhooks and admission policies have. These are checked, and never run.

use super::{Function, Price, signature};
use crate::custom::cel::types::Fields;

/// The fields of each type, as `name type` in the notation of [`signature`].
const RECORDS: &[(&str, &str)] = &[
    (
        "AdmissionRequest",
        "kind GroupVersionKind, resource GroupVersionResource, subResource string, \
         requestKind GroupVersionKind, requestResource GroupVersionResource, requestSubResource string, \
         name string, namespace string, operation string, userInfo UserInfo, dryRun bool, options dyn",
    ),
    ("GroupVersionKind", "group string, version string, kind string"),
    ("GroupVersionResource", "group string, version string, resource string"),
    ("UserInfo", "username string, uid string, groups [string], extra {string:[string]}"),
    ("Namespace", "metadata NamespaceMetadata, spec NamespaceSpec, status NamespaceStatus"),
    (
        "NamespaceMetadata",
        "name string, generateName string, namespace string, labels {string:string}, \
         annotations {string:string}, UID string, creationTimestamp timestamp, \
         deletionGracePeriodSeconds int, deletionTimestamp timestamp, generation int, \
         resourceVersion string, finalizers [string]",
    ),
    ("NamespaceSpec", "finalizers [string]"),
    ("NamespaceStatus", "conditions [NamespaceCondition], phase string"),
    (
        "NamespaceCondition",
        "status string, type string, lastTransitionTime timestamp, message string, reason string",
    ),
    ("Authorizer", "requestResource ResourceCheck"),
];

pub(super) static FUNCTIONS: &[Function] = &[
    declared("path", "Authorizer.(string) PathCheck"),
    declared("group", "Authorizer.(string) GroupCheck"),
    declared("serviceAccount", "Authorizer.(string, string) Authorizer"),
    declared("resource", "GroupCheck.(string) ResourceCheck"),
    declared("subresource", "ResourceCheck.(string) ResourceCheck"),
    declared("namespace", "ResourceCheck.(string) ResourceCheck"),
    declared("name", "ResourceCheck.(string) ResourceCheck"),
    declared("fieldSelector", "ResourceCheck.(string) ResourceCheck"),
    declared("labelSelector", "ResourceCheck.(string) ResourceCheck"),
    declared("check", "PathCheck.(string) Decision | ResourceCheck.(string) Decision"),
    declared("allowed", "Decision.() bool"),
    declared("errored", "Decision.() bool"),
    declared("reason", "Decision.() string"),
    declared("error", "Decision.() string"),
];

/// No value that a custom resource's rule can make is of a type that these take.
const fn declared(name: &'static str, signatures: &'static str) -> Function {
    Function { name, signatures, price: Price::Flat, run: |_, _| Ok(None) }
}

/// The fields of one of Kubernetes' own types. Most have none.
pub(in crate::custom::cel) fn fields<'s>(of: &str) -> Fields<'static, 's> {
    let written = RECORDS.iter().filter(|(name, _)| *name == of).flat_map(|(_, fields)| fields.split(", "));
    written
        .filter_map(|field| field.split_once(' '))
        .map(|(name, of)| (name, signature::build(of, &[])))
        .collect()
}
