//! What every object's `metadata` must satisfy.

use std::borrow::Cow;

use podwright_document::view::{Dict, List, Text, View};

use crate::api::meta_v1::{ObjectMeta, OwnerReference};
use crate::context::Context;
use crate::names::Name;
use crate::schema::Kind;
use crate::{Change, rules};

const ANNOTATION_BYTES: usize = 256 << 10;
const STANDARD_FINALIZERS: [&str; 3] = ["kubernetes", "orphan", "foregroundDeletion"];
/// The kinds whose `generation` the server does not overwrite.
const KEEP_GENERATION: [&str; 18] = [
    "APIService",
    "ClusterRole",
    "ClusterRoleBinding",
    "ConfigMap",
    "Endpoints",
    "HorizontalPodAutoscaler",
    "LimitRange",
    "Namespace",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "ResourceQuota",
    "Role",
    "RoleBinding",
    "RuntimeClass",
    "Secret",
    "Service",
    "ServiceAccount",
    "StorageClass",
];
/// The server cuts `generateName` to this length, and adds five characters.
const LONGEST_PREFIX: usize = 58;

/// Checks the metadata of a built-in kind whose objects are named in the format `name`.
pub(crate) fn check(kind: &Kind, metadata: ObjectMeta<'_>, name: Name, cx: &mut Context<'_>) {
    // The server makes up a name for a LimitRange that has none.
    if kind.name != "LimitRange" || !final_name(metadata).1.is_empty() {
        names(metadata, name, cx);
    }
    common(metadata, kind.namespaced, cx);
    if KEEP_GENERATION.contains(&kind.name) || kind.name == "Pod" && !cx.has(Change::PodGenerationTracked) {
        cx.at_least(metadata.generation(), 0);
    }
    // The validation of these does not go through the core group's stricter wrapper.
    let is_strict = !matches!(
        kind.group(),
        "admissionregistration.k8s.io"
            | "apiextensions.k8s.io"
            | "apiregistration.k8s.io"
            | "coordination.k8s.io"
            | "node.k8s.io"
            | "policy"
    ) && kind.name != "Event";
    metadata.finalizers().iter().for_each(|item| finalizer(item, is_strict, cx));
}

pub(crate) fn check_custom(metadata: ObjectMeta<'_>, namespaced: bool, cx: &mut Context<'_>) {
    names(metadata, Name::Subdomain, cx);
    common(metadata, namespaced, cx);
    metadata.finalizers().iter().for_each(|item| finalizer(item, false, cx));
}

/// Checks the metadata of an object inside a custom resource, which needs no name.
pub(crate) fn check_embedded(metadata: ObjectMeta<'_>, cx: &mut Context<'_>) {
    if !final_name(metadata).1.is_empty() {
        names(metadata, Name::PathSegment, cx);
    }
    cx.at_least(metadata.generation(), 0);
    common(metadata, true, cx);
    metadata.finalizers().iter().for_each(|item| finalizer(item, false, cx));
}

/// The name that the object will have, with stand-ins for the random part of a generated one.
pub(crate) fn final_name(metadata: ObjectMeta<'_>) -> (Text<'_>, String) {
    let (name, prefix) = (metadata.name(), metadata.generate_name());
    if !name.is_empty() || prefix.is_empty() {
        return (name, name.as_str().to_owned());
    }
    let (kept, _) = prefix.as_str().split_at(prefix.as_str().floor_char_boundary(LONGEST_PREFIX));
    (prefix, format!("{kept}xxxxx"))
}

fn common(metadata: ObjectMeta<'_>, namespaced: bool, cx: &mut Context<'_>) {
    // The server clears the namespace of a cluster-wide object.
    if namespaced {
        cx.optional_name(metadata.namespace(), Name::Label);
    }
    if let Some(version) = metadata.resource_version().non_empty() {
        cx.warning(rules::CLUSTER_STATE, version, "an object with a `resourceVersion` cannot be created")
            .help("remove it, unless this replaces that very version of an existing object");
    }
    labels(metadata.labels(), cx);
    annotations(metadata.annotations(), cx);
    owners(metadata.owner_references(), cx);

    let finalizer = |name: &str| metadata.finalizers().iter().find(|item| *item == name);
    if let (Some(orphan), Some(foreground)) = (finalizer("orphan"), finalizer("foregroundDeletion")) {
        cx.error(rules::CONFLICT, foreground, "an object cannot both orphan its dependents and delete them")
            .see(orphan, "this orphans them");
    }
}

fn names(metadata: ObjectMeta<'_>, format: Name, cx: &mut Context<'_>) {
    let (name, prefix) = (metadata.name(), metadata.generate_name());
    if prefix.is_empty() {
        cx.required_name(name, format);
        return;
    }
    cx.optional_name(name, format);
    let as_name = match prefix.as_str() {
        text if format == Name::PathSegment => format!("{text}a"),
        text => completed(text).into_owned(),
    };
    let generated = if name.is_empty() { format.check(&final_name(metadata).1) } else { Ok(()) };
    if let Err(flaw) = format.check(&as_name).and(generated) {
        cx.flawed(prefix.field(), prefix.as_str(), format, flaw);
    }
}

/// What the server checks in place of a name's prefix: it swaps the last two bytes, not just a final
/// hyphen, for one letter.
pub(crate) fn completed(prefix: &str) -> Cow<'_, str> {
    match prefix.strip_suffix('-').filter(|stem| !stem.is_empty()) {
        Some(stem) => format!("{}a", stem.split_at(stem.floor_char_boundary(stem.len() - 1)).0).into(),
        None => prefix.into(),
    }
}

pub(crate) fn labels<'a>(labels: Dict<'a, Text<'a>>, cx: &mut Context<'_>) {
    for (_, value) in labels.iter() {
        cx.key_name(value, Name::Qualified);
        cx.name(value, Name::LabelValue);
    }
}

pub(crate) fn annotations<'a>(annotations: Dict<'a, Text<'a>>, cx: &mut Context<'_>) {
    let mut size = 0;
    for (key, value) in annotations.iter() {
        // Unlike a label's, an annotation's prefix may have capitals.
        if !Name::Qualified.accepts(key) && !Name::Qualified.accepts(&key.to_lowercase()) {
            cx.key_name(value, Name::Qualified);
        }
        size += key.len() + value.as_str().len();
    }
    if size > ANNOTATION_BYTES {
        let message = format!("annotations may have {ANNOTATION_BYTES} bytes in all, but these have {size}");
        cx.error(rules::OUT_OF_RANGE, annotations, message);
    }
}

/// Whether a finalizer has no domain, and is not one of Kubernetes' own.
pub(crate) fn lacks_domain(finalizer: &str) -> bool {
    !finalizer.contains('/') && !STANDARD_FINALIZERS.contains(&finalizer)
}

/// With `is_strict`, a name without a domain must be one of Kubernetes' own.
pub(crate) fn finalizer(name: Text<'_>, is_strict: bool, cx: &mut Context<'_>) {
    if cx.required_name(name, Name::Qualified) && is_strict && lacks_domain(name.as_str()) {
        cx.error(rules::INVALID_NAME, name, format!("the finalizer {name} needs a domain"))
            .help(format!("write it like `example.com/{}`", name.as_str()));
    }
}

fn owners<'a>(owners: List<'a, OwnerReference<'a>>, cx: &mut Context<'_>) {
    for owner in owners.iter() {
        let api_version = owner.api_version();
        if cx.require(api_version).is_some()
            && group_and_version(api_version.as_str()).is_none_or(|(_, version)| version.is_empty())
        {
            cx.error(
                rules::INVALID_FORMAT,
                api_version,
                format!("{api_version} is not `GROUP/VERSION` or `VERSION`"),
            );
        }
        for text in [owner.kind(), owner.name(), owner.uid()] {
            cx.require(text);
        }
        if owner.kind() == "Event" && group_and_version(api_version.as_str()) == Some(("", "v1")) {
            cx.error(rules::UNSUPPORTED_VALUE, owner.kind(), "an Event cannot own an object");
        }
    }
    // The server drops exact repeats before it validates.
    let mut controllers = owners.iter().filter(|owner| owner.controller().is_true());
    let Some(first) = controllers.next() else { return };
    for other in controllers.filter(|other| other.node() != first.node()) {
        cx.error(rules::CONFLICT, other.controller(), "only one owner can be the controller")
            .see(first.controller(), "the first");
    }
}

/// The parts of `apps/v1` or `v1`, unless there are more than two.
pub(crate) fn group_and_version(api_version: &str) -> Option<(&str, &str)> {
    Some(api_version.split_once('/').unwrap_or(("", api_version)))
        .filter(|(_, version)| !version.contains('/'))
}
