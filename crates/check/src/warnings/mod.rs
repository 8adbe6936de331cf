//! The warnings that the server sends along with an object that it accepts.
//!
//! A mistake is reported for every release, even one whose server does not point it out yet. A
//! deprecation is reported from the release that made it.

mod containers;
mod network;
mod nodes;
mod pod;
pub mod rules;
mod storage;
mod tls;
mod volumes;

use std::hash::Hash;

use foldhash::HashMap;
use podwright_document::Quoted;
use podwright_document::view::{Field, View};

use crate::api::apps_v1::StatefulSetSpec;
use crate::api::batch_v1::JobSpec;
use crate::api::core_v1::ResourceQuota;
use crate::api::meta_v1::ObjectMeta;
use crate::api::{QuantityField, Workload};
use crate::context::Context;
use crate::kinds::metadata;
use crate::names::Name;
use crate::schema::Kind;

pub(crate) fn check(kind: &Kind, object: Field<'_>, cx: &mut Context<'_>) {
    let (metadata, spec): (ObjectMeta, _) = (object.get("metadata"), object.child("spec"));
    owners(metadata, cx);
    if let Some(workload) = Workload::new(object) {
        pod::check(workload, cx);
    }
    if matches!(kind.name, "Pod" | "Deployment" | "ReplicaSet" | "ReplicationController" | "Job" | "CronJob")
    {
        host_name(metadata, cx);
    }
    match kind.name {
        "CronJob" => job(spec.child("jobTemplate").get("spec"), cx),
        "CSIStorageCapacity" => nodes::label_selector(object.get("nodeTopology"), cx),
        "Endpoints" => network::endpoints(View::new(object), cx),
        "EndpointSlice" => network::slice(View::new(object), cx),
        "Ingress" => network::ingress(View::new(object), cx),
        "Job" => job(View::new(spec), cx),
        "NetworkPolicy" => network::policy(View::new(spec), cx),
        "PersistentVolume" => storage::volume(View::new(object), cx),
        "PersistentVolumeClaim" => storage::claim(View::new(object), cx),
        "ResourceQuota" => quota(View::new(object), cx),
        "RuntimeClass" => nodes::labels(object.child("scheduling").get("nodeSelector"), cx),
        "Secret" => tls::check(View::new(object), cx),
        "Service" => network::service(View::new(object), cx),
        "ServiceAccount" => {
            let advice = "keep Secrets that its pods must not mount in another namespace";
            old_annotation(metadata, "kubernetes.io/enforce-mountable-secrets", advice, cx);
        }
        "StatefulSet" => stateful_set(View::new(spec), cx),
        "StorageClass" => storage::class(View::new(object), cx),
        _ => {}
    }
}

/// The warnings about a custom resource, all of which are about its metadata.
pub(crate) fn check_custom(metadata: ObjectMeta<'_>, cx: &mut Context<'_>) {
    owners(metadata, cx);
    for name in metadata.finalizers().iter().filter(|name| metadata::lacks_domain(name.as_str())) {
        cx.warning(
            rules::SUSPECT_VALUE,
            name,
            format!("the finalizer {name} may clash with another controller's"),
        )
        .help("give it a domain and a path, like `example.com/cleanup`");
    }
}

fn owners(metadata: ObjectMeta<'_>, cx: &mut Context<'_>) {
    for (first, again) in repeats(metadata.owner_references().iter(), |owner| owner.uid().as_str()) {
        if first.node() == again.node() {
            cx.warning(rules::SHADOWED, again, "this owner is listed twice").see(first, "also listed here");
        }
    }
}

fn host_name(metadata: ObjectMeta<'_>, cx: &mut Context<'_>) {
    if Name::Label.accepts(metadata.name().as_str()) {
        return;
    }
    let (name, full) = metadata::final_name(metadata);
    if let Err(flaw) = Name::Label.check(&full)
        && Name::Subdomain.accepts(&full)
    {
        cx.warning(rules::SUSPECT_VALUE, name, format!("{name} goes into pods' host names, but it {flaw}"))
            .help(format!("use {}", Name::Label.description()));
    }
}

fn job(spec: JobSpec<'_>, cx: &mut Context<'_>) {
    if spec.completion_mode() == "Indexed"
        && spec.completions().or(0) > 100_000
        && spec.parallelism().or(0) > 10_000
    {
        let message = "an indexed Job this large may be unable to record which indexes are done";
        cx.warning(rules::SUSPECT_VALUE, spec.parallelism(), message)
            .see(spec.completions(), "more than 100000 completions")
            .help("run at most 10000 pods at once");
    }
}

fn stateful_set(spec: StatefulSetSpec<'_>, cx: &mut Context<'_>) {
    spec.volume_claim_templates().iter().for_each(|claim| storage::claim_spec(claim.spec(), cx));
    let limit = spec.revision_history_limit();
    if limit.or(0) < 0 {
        cx.warning(
            rules::SUSPECT_VALUE,
            limit,
            "a negative `revisionHistoryLimit` keeps every revision for ever",
        );
    }
}

fn quota(quota: ResourceQuota<'_>, cx: &mut Context<'_>) {
    let hard = quota.spec().hard();
    for resource in ["cpu", "memory", "storage", "ephemeral-storage"] {
        let plain = || hard.find(resource).filter(|_| matches!(resource, "cpu" | "memory"));
        let requests = hard.find(&format!("requests.{resource}")).or_else(plain);
        if let Some((requests, limits)) = requests.zip(hard.find(&format!("limits.{resource}")))
            && requests.get() > limits.get()
        {
            let message =
                format!("requests can never reach {requests}, since limits may only add up to {limits}");
            cx.warning(rules::NO_EFFECT, requests, message).see(limits, "the quota on limits");
        }
    }
}

fn old_annotation(metadata: ObjectMeta<'_>, key: &str, advice: &str, cx: &mut Context<'_>) {
    if let Some(value) = metadata.annotations().find(key) {
        cx.warning(rules::DEPRECATED, value, format!("the annotation {} is deprecated", Quoted(key)))
            .on_key()
            .help(advice);
    }
}

fn whole_bytes(amount: QuantityField<'_>, cx: &mut Context<'_>) {
    if amount.get().is_some_and(|bytes| !bytes.is_whole()) {
        let is_milli = amount.node().and_then(|node| node.as_str()).is_some_and(|text| text.ends_with('m'));
        cx.warning(rules::SUSPECT_VALUE, amount, format!("{amount} is not a whole number of bytes")).help(
            if is_milli {
                "`m` means thousandths of a byte; `Mi` is mebibytes"
            } else {
                "use a whole number of a smaller unit"
            },
        );
    }
}

/// Each item whose identity an earlier one has, paired with the latest such one.
fn repeats<V: Copy, K: Hash + Eq>(items: impl Iterator<Item = V>, identity: impl Fn(V) -> K) -> Vec<(V, V)> {
    // Most lists have one item or none, which needs no table.
    if items.size_hint().1.is_some_and(|most| most < 2) {
        return Vec::new();
    }
    let mut seen = HashMap::with_capacity_and_hasher(items.size_hint().0, Default::default());
    items.filter_map(|item| Some((seen.insert(identity(item), item)?, item))).collect()
}
