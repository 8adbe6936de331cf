//! A pod's volumes, and the sources that only a pod can have.

use foldhash::{HashMap, HashSet};
use podwright_document::Quoted;
use podwright_document::view::{Field, Text, View};

use super::containers::PULL_POLICIES;
use super::{Pod, files, storage};
use crate::api::core_v1::{PersistentVolumeClaim, PersistentVolumeClaimTemplate, Volume};
use crate::context::Context;
use crate::kinds::{claim, metadata, paths};
use crate::names::Name;
use crate::schema::Type;
use crate::{Change, Gate, Quantity, rules};

/// What containers can mount.
pub(super) struct Volumes<'a> {
    pod: Pod<'a>,
    /// The key of each volume's source, by the volume's name.
    sources: HashMap<&'a str, &'a str>,
    /// Image volumes, which the server removes with their mounts while their gate is off.
    dropped: HashSet<&'a str>,
}

impl<'a> Volumes<'a> {
    /// The key of the source of the volume that `name` refers to. It is an error if there is none.
    pub(super) fn resolve(&self, name: Text<'_>, cx: &mut Context<'_>) -> Option<&'a str> {
        let source = self.sources.get(cx.require(name)?.as_str()).copied();
        if source.is_none() {
            let volumes = self.pod.spec.volumes();
            let names = volumes.iter().map(Volume::name).chain(claim_names(self.pod));
            cx.undefined(name, "volume", volumes, names.map(Text::as_str));
        }
        source
    }

    pub(super) fn is_dropped(&self, name: Text<'_>) -> bool {
        !self.dropped.is_empty() && self.dropped.contains(name.as_str())
    }
}

fn claim_names(pod: Pod<'_>) -> impl Iterator<Item = Text<'_>> {
    let name = |claim| PersistentVolumeClaim::metadata(claim).name();
    pod.claims.into_iter().flat_map(|claims| claims.iter()).map(name)
}

pub(super) fn check<'a>(pod: Pod<'a>, cx: &mut Context<'_>) -> Volumes<'a> {
    let mut volumes = Volumes { pod, sources: HashMap::default(), dropped: HashSet::default() };
    for name in claim_names(pod) {
        cx.required_name(name, Name::Label);
        volumes.sources.insert(name.as_str(), "persistentVolumeClaim");
    }
    let mut kept = Vec::new();
    for volume in pod.spec.volumes().iter() {
        let name = volume.name().as_str();
        if volume.image().is_set() && !cx.enabled(Gate::ImageVolume) {
            volumes.dropped.insert(name);
        } else if !volumes.sources.contains_key(name) {
            // Otherwise a StatefulSet's claim takes this volume's place.
            kept.push(volume);
        }
    }
    cx.unique_texts("volume name", kept.iter().map(|volume| volume.name()));
    for volume in kept {
        cx.required_name(volume.name(), Name::Label);
        let set = volume.field().entries().map(|(_, field)| field).filter(|field| is_source(field.key()));
        let source = cx.at_most_one(set);
        volumes.sources.insert(volume.name().as_str(), source.map_or("emptyDir", View::key));
        if let Some(source) = source {
            check_source(pod, volume, source, cx);
        }
    }
    if !pod.is_template {
        generated_claims(pod, cx);
    }
    volumes
}

fn is_source(key: &str) -> bool {
    key != "name" && matches!(Volume::SCHEMA, Type::Object(volume) if volume.field(key).is_some())
}

fn check_source(pod: Pod<'_>, volume: Volume<'_>, source: Field<'_>, cx: &mut Context<'_>) {
    match source.key() {
        "emptyDir" => {
            let size = volume.empty_dir().size_limit();
            if size.get().is_some_and(|size| size < Quantity::ZERO) {
                cx.error(rules::OUT_OF_RANGE, size, "`sizeLimit` must not be negative");
            }
            if let Some(mode) = cx.gated(Gate::EmptyDirVolumeMode, volume.empty_dir().mode()) {
                files::mode(mode, 0o1777, cx);
            }
        }
        "configMap" | "secret" | "downwardAPI" | "projected" => files::check(source, cx),
        "persistentVolumeClaim" => _ = cx.require(volume.persistent_volume_claim().claim_name()),
        "ephemeral" => claim_template(volume.ephemeral().volume_claim_template(), cx),
        "gitRepo" => {
            cx.require(volume.git_repo().repository());
            let directory = volume.git_repo().directory();
            paths::descending(directory, directory.as_str(), cx);
        }
        "image" => {
            let require = |cx: &mut Context<'_>| _ = cx.require(volume.image().reference());
            if cx.has(Change::TemplateImageVolumesChecked) {
                require(cx)
            } else {
                pod.once_created(cx, require)
            }
            cx.optional_choice(volume.image().pull_policy(), &PULL_POLICIES);
        }
        "csi" => {
            storage::csi_driver(volume.csi().driver(), cx);
            if let Some(secret) = volume.csi().node_publish_secret_ref().present() {
                cx.required_name(secret.name(), Name::Subdomain);
            }
        }
        "iscsi" => {
            storage::source(source, cx);
            storage::iscsi_name(volume.name(), source, cx);
        }
        _ => storage::source(source, cx),
    }
}

fn claim_template(template: PersistentVolumeClaimTemplate<'_>, cx: &mut Context<'_>) {
    if !template.is_set() {
        cx.missing(template);
        return;
    }
    metadata::labels(template.metadata().labels(), cx);
    metadata::annotations(template.metadata().annotations(), cx);
    for (_, field) in template.metadata().field().entries() {
        let is_zero = match field.key() {
            "labels" | "annotations" => continue,
            "generation" => field.peek().and_then(|node| node.as_int()) == Some(0),
            _ => Text::new(field).get() == Some(""),
        };
        if !is_zero {
            cx.forbid(field, "in a claim's template, which takes only labels and annotations");
        }
    }
    claim::template(template.spec(), cx);
}

/// Each ephemeral volume's claim is named after the pod and the volume.
fn generated_claims(pod: Pod<'_>, cx: &mut Context<'_>) {
    let volumes = pod.spec.volumes().iter();
    let mut claims = HashMap::default();
    for volume in volumes.clone().filter(|volume| volume.ephemeral().is_set()) {
        let (name, pod_name) = (volume.name(), metadata::final_name(pod.metadata).1);
        let claim = format!("{pod_name}-{}", name.as_str());
        if Name::Subdomain.accepts(&pod_name)
            && Name::Label.accepts(name.as_str())
            && let Err(flaw) = Name::Subdomain.check(&claim)
        {
            cx.error(rules::INVALID_NAME, name, format!("the name of its claim, {}, {flaw}", Quoted(&claim)));
        }
        claims.insert(claim, name);
    }
    for name in volumes.map(|volume| volume.persistent_volume_claim().claim_name()) {
        if let Some(&owner) = claims.get(name.as_str()) {
            cx.error(rules::CONFLICT, name, format!("the claim {name} belongs to an ephemeral volume"))
                .see(owner, "this one");
        }
    }
}
