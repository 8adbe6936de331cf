//! PersistentVolume.

use podwright_document::view::{Dict, Field, Text, View};

use crate::api::QuantityField;
use crate::api::core_v1::{CSIPersistentVolumeSource, PersistentVolume, PersistentVolumeSpec};
use crate::context::Context;
use crate::kinds::pod::storage;
use crate::kinds::{claim, paths, selectors};
use crate::names::Name;
use crate::{Gate, Quantity, rules};

/// In the order in which the server looks for them.
const SOURCES: [&str; 22] = [
    "hostPath",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "glusterfs",
    "flocker",
    "nfs",
    "rbd",
    "quobyte",
    "cephfs",
    "iscsi",
    "cinder",
    "fc",
    "flexVolume",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "scaleIO",
    "local",
    "storageos",
    "csi",
];

pub(super) fn check(volume: PersistentVolume<'_>, cx: &mut Context<'_>) {
    let spec = volume.spec();
    claim::access_modes(spec.access_modes(), cx);
    capacity(spec.capacity(), cx);
    cx.optional_choice(spec.persistent_volume_reclaim_policy(), &["Retain", "Delete", "Recycle"]);
    cx.optional_name(spec.storage_class_name(), Name::Subdomain);
    cx.choice(spec.volume_mode(), &["Filesystem", "Block"]);
    let affinity = spec.node_affinity();
    if affinity.is_set() && !affinity.required().is_set() {
        cx.missing(affinity.required());
    }
    selectors::node_selector(affinity.required(), cx);
    if let Some(class) = cx.gated(Gate::VolumeAttributesClass, spec.volume_attributes_class_name()) {
        cx.name(class, Name::Subdomain);
        if !spec.csi().is_set() {
            cx.error(rules::CONFLICT, class, "only a `csi` volume can have an attributes class")
                .given(spec.csi());
        }
    }

    let sources = SOURCES.map(|key| spec.field().child(key));
    let Some(first) = sources.into_iter().find(|source| source.is_set()) else {
        cx.error(rules::REQUIRED, spec, "the volume needs a source, such as `csi`, `nfs` or `local`");
        return;
    };
    source(first, volume, cx);
    // The server lets a `flexVolume` pass beside a source that it has met before.
    let is_extra_flex = |source: &Field<'_>| source.key() == "flexVolume" && first.key() != "flexVolume";
    cx.at_most_one(sources.into_iter().filter(|source| !is_extra_flex(source)));
    if let Some(flex) = sources.into_iter().find(is_extra_flex).and_then(View::present) {
        source(flex, volume, cx);
    }
    if let Some(options) = volume.metadata().annotations().find("volume.beta.kubernetes.io/mount-options")
        && !takes_annotated_options(first.key())
    {
        let message = format!("a `{}` volume takes no mount options from an annotation", first.key());
        cx.error(rules::CONFLICT, options, message).on_key().see(first, "the source");
    }
}

fn takes_annotated_options(source: &str) -> bool {
    !["csi", "fc", "flexVolume", "flocker", "hostPath", "local", "portworxVolume", "scaleIO", "storageos"]
        .contains(&source)
}

fn capacity<'a>(capacity: Dict<'a, QuantityField<'a>>, cx: &mut Context<'_>) {
    let size = capacity.get("storage");
    if !size.is_set() {
        cx.missing(size);
    } else if size.get().is_some_and(|size| size <= Quantity::ZERO) {
        cx.error(rules::OUT_OF_RANGE, size, format!("`storage` must be more than 0, not {size}"));
    }
    for (_, other) in capacity.iter().filter(|&(name, _)| name != "storage") {
        cx.error(rules::RESOURCES, other, "a volume's capacity has only `storage`").on_key();
    }
}

/// Checks what a source has in common with a pod's, and then what it has not.
fn source(source: Field<'_>, volume: PersistentVolume<'_>, cx: &mut Context<'_>) {
    storage::source(source, cx);
    let (spec, secret) = (volume.spec(), source.child("secretRef"));
    match source.key() {
        "azureFile" => _ = spec.azure_file().secret_namespace().present().map(|name| cx.require(name)),
        "cinder" | "storageos" if secret.is_set() => _ = cx.require(secret.get("namespace")),
        "csi" => csi(spec.csi(), cx),
        "glusterfs" => _ = cx.name(spec.glusterfs().endpoints_namespace(), Name::Label),
        "hostPath" => recycled_root(spec, cx),
        "iscsi" => {
            storage::iscsi_name(volume.metadata().name(), source, cx);
            secret.present().map(|secret| cx.require(secret.get("name")));
        }
        "local" => {
            if let Some(path) = cx.require(spec.local().path()) {
                paths::no_parent_steps(path, path.as_str(), cx);
            }
            if !spec.node_affinity().is_set() {
                cx.missing(spec.node_affinity()).see(source, "a local volume must say which node has it");
            }
        }
        _ => {}
    }
}

fn recycled_root(spec: PersistentVolumeSpec<'_>, cx: &mut Context<'_>) {
    let (path, policy): (Text, _) = (spec.host_path().path(), spec.persistent_volume_reclaim_policy());
    let is_root =
        path.as_str().starts_with('/') && path.as_str().split('/').all(|step| matches!(step, "" | "."));
    if is_root && policy == "Recycle" {
        cx.error(rules::CONFLICT, policy, "`Recycle` would erase the node's root").see(path, "the root");
    }
}

fn csi(csi: CSIPersistentVolumeSource<'_>, cx: &mut Context<'_>) {
    storage::csi_driver(csi.driver(), cx);
    cx.require(csi.volume_handle());
    // The server does not look at `nodeStageSecretRef`.
    let secrets = [
        csi.controller_publish_secret_ref(),
        csi.controller_expand_secret_ref(),
        csi.node_publish_secret_ref(),
        csi.node_expand_secret_ref(),
    ];
    for secret in secrets.into_iter().filter_map(View::present) {
        cx.required_name(secret.name(), Name::Subdomain);
        cx.required_name(secret.namespace(), Name::Label);
    }
}
