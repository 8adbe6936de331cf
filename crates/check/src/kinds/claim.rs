//! PersistentVolumeClaims, alone and as templates.

use podwright_document::view::{List, Text, View};

use super::selectors;
use crate::api::core_v1::{PersistentVolumeClaimSpec, TypedLocalObjectReference};
use crate::context::Context;
use crate::names::Name;
use crate::{Gate, Quantity, rules};

const ONE_POD: &str = "ReadWriteOncePod";

pub(crate) fn check(spec: PersistentVolumeClaimSpec<'_>, cx: &mut Context<'_>) {
    storage(spec, cx);
    let (source, reference) = (spec.data_source(), spec.data_source_ref());
    let is_dropped = !reference.namespace().is_empty() && !cx.enabled(Gate::CrossNamespaceVolumeDataSource);
    if reference.is_set() && !is_dropped {
        return data_sources(spec, cx);
    }
    match (source.api_group().as_str(), source.kind().as_str()) {
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot") => {
            data_source(source, cx)
        }
        _ if source.is_set() => {
            let message = "the server drops a `dataSource` that is neither a claim nor a snapshot, so the volume starts empty";
            cx.warning(rules::UNSUPPORTED_VALUE, source, message).help("use `dataSourceRef`");
        }
        _ => {}
    }
}

/// A claim inside another object, from which the server drops nothing.
pub(crate) fn template(spec: PersistentVolumeClaimSpec<'_>, cx: &mut Context<'_>) {
    storage(spec, cx);
    data_sources(spec, cx);
}

pub(crate) fn access_modes<'a>(modes: List<'a, Text<'a>>, cx: &mut Context<'_>) {
    if modes.is_empty() {
        cx.missing(modes).help("add `accessModes: [ReadWriteOnce]`");
    }
    for mode in modes.iter() {
        cx.required_choice(mode, &["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", ONE_POD]);
    }
    if let (Some(alone), Some(other)) =
        (modes.iter().find(|mode| *mode == ONE_POD), modes.iter().find(|mode| *mode != ONE_POD))
    {
        cx.error(rules::CONFLICT, alone, format!("`{ONE_POD}` cannot be combined with another mode"))
            .see(other, "another");
    }
}

fn storage(spec: PersistentVolumeClaimSpec<'_>, cx: &mut Context<'_>) {
    access_modes(spec.access_modes(), cx);
    selectors::label_selector(spec.selector(), cx);
    cx.optional_name(spec.storage_class_name(), Name::Subdomain);
    cx.choice(spec.volume_mode(), &["Filesystem", "Block"]);
    if let Some(class) = cx.gated(Gate::VolumeAttributesClass, spec.volume_attributes_class_name()) {
        cx.optional_name(class, Name::Subdomain);
    }
    let size = spec.resources().requests().get("storage");
    if !size.is_set() {
        cx.error(rules::REQUIRED, size, "a claim needs a size in `resources.requests.storage`");
    } else if size.get().is_some_and(|size| size <= Quantity::ZERO) {
        cx.error(rules::OUT_OF_RANGE, size, "a claim's size must be more than 0");
    }
}

fn data_sources(spec: PersistentVolumeClaimSpec<'_>, cx: &mut Context<'_>) {
    let (source, namespace) = (spec.data_source(), spec.data_source_ref().namespace());
    let reference = TypedLocalObjectReference::new(spec.data_source_ref().field());
    data_source(source, cx);
    data_source(reference, cx);
    cx.optional_name(namespace, Name::Label);
    if !namespace.is_empty() {
        cx.rule_out(source, "when `dataSourceRef` has a namespace", (namespace, "the namespace"));
    } else if source.is_set() && reference.is_set() && identity(source) != identity(reference) {
        cx.error(rules::CONFLICT, source, "`dataSource` and `dataSourceRef` must name the same object")
            .see(reference, "the other one");
    }
}

fn identity(source: TypedLocalObjectReference<'_>) -> (Option<&str>, &str, &str) {
    (source.api_group().get(), source.kind().as_str(), source.name().as_str())
}

fn data_source(source: TypedLocalObjectReference<'_>, cx: &mut Context<'_>) {
    if !source.is_set() {
        return;
    }
    cx.require(source.name());
    let (group, kind) = (source.api_group(), source.kind());
    cx.optional_name(group, Name::Subdomain);
    if cx.require(kind).is_some() && group.is_empty() && kind != "PersistentVolumeClaim" {
        cx.missing(group).see(kind, "only a PersistentVolumeClaim has none");
    }
}
