//! Warnings about claims, PersistentVolumes and StorageClasses.

use podwright_document::view::{Field, View};

use super::{nodes, old_annotation, rules, whole_bytes};
use crate::Change;
use crate::api::core_v1::{PersistentVolume, PersistentVolumeClaim, PersistentVolumeClaimSpec};
use crate::api::meta_v1::ObjectMeta;
use crate::api::storage_v1::StorageClass;
use crate::context::Context;

pub(super) fn claim(claim: PersistentVolumeClaim<'_>, cx: &mut Context<'_>) {
    class_annotation(claim.metadata(), cx);
    claim_spec(claim.spec(), cx);
}

pub(super) fn claim_spec(spec: PersistentVolumeClaimSpec<'_>, cx: &mut Context<'_>) {
    whole_bytes(spec.resources().requests().get("storage"), cx);
    whole_bytes(spec.resources().limits().get("storage"), cx);
}

pub(super) fn volume(volume: PersistentVolume<'_>, cx: &mut Context<'_>) {
    let spec = volume.spec();
    class_annotation(volume.metadata(), cx);
    old_annotation(
        volume.metadata(),
        "volume.beta.kubernetes.io/mount-options",
        "set `spec.mountOptions`",
        cx,
    );
    whole_bytes(spec.capacity().get("storage"), cx);
    spec.node_affinity().required().node_selector_terms().iter().for_each(|term| nodes::term(term, cx));
    spec.field()
        .entries()
        .filter(|(_, source)| source.is_set())
        .for_each(|(_, source)| old_source(source, cx));
    let policy = spec.persistent_volume_reclaim_policy();
    if policy == "Recycle" {
        cx.warning(rules::DEPRECATED, policy, "the policy `Recycle` is deprecated")
            .help("let a StorageClass make a new volume for each claim");
    }
}

pub(super) fn class(class: StorageClass<'_>, cx: &mut Context<'_>) {
    let requirements =
        class.allowed_topologies().iter().flat_map(|term| term.match_label_expressions().iter());
    requirements.for_each(|requirement| nodes::key(requirement.key(), cx));
}

fn class_annotation(metadata: ObjectMeta<'_>, cx: &mut Context<'_>) {
    old_annotation(metadata, "volume.beta.kubernetes.io/storage-class", "set `spec.storageClassName`", cx);
}

/// Reports a type of volume that nodes no longer mount, or soon will not.
pub(super) fn old_source(source: Field<'_>, cx: &mut Context<'_>) {
    const CSI: &str = "use the storage system's CSI driver";
    let (gone_in, advice) = match source.key() {
        "photonPersistentDisk" => (16, CSI),
        "scaleIO" => (22, CSI),
        "flocker" | "quobyte" | "storageos" => (25, CSI),
        "glusterfs" => (26, CSI),
        "cephfs" | "rbd" => (31, CSI),
        "gitRepo" => {
            (Change::GitRepoVolumesOff.since().minor(), "clone into an `emptyDir` from an init container")
        }
        _ => return,
    };
    let message = format!("`{}` volumes do not work in Kubernetes 1.{gone_in} and later", source.key());
    cx.warning(rules::DEPRECATED, source, message).help(advice);
}
