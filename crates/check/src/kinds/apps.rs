//! The controllers that keep pods running.

use podwright_document::Quoted;
use podwright_document::view::{Field, Text, View};

use super::pod::Pod;
use super::{claim, metadata, selectors};
use crate::api::IntOrString;
use crate::api::apps_v1::{DaemonSet, Deployment, ReplicaSetSpec, StatefulSet, StatefulSetUpdateStrategy};
use crate::api::core_v1::{PodTemplateSpec, ReplicationControllerSpec};
use crate::api::meta_v1::{LabelSelector, ObjectMeta};
use crate::context::Context;
use crate::names::Name;
use crate::{Change, Gate, rules};

/// A StatefulSet's pods are labelled with its name, a hyphen and a hash of up to ten characters.
const LONGEST_STATEFUL_NAME: usize = 52;

pub(super) fn replication_controller(spec: ReplicationControllerSpec<'_>, cx: &mut Context<'_>) {
    let template = spec.template();
    if !template.is_set() {
        cx.missing(template);
        return;
    }
    let labels = template.metadata().labels();
    // The selector defaults to the template's labels.
    if spec.selector().is_empty() && labels.is_empty() {
        cx.missing(spec.selector()).given(labels);
    }
    selectors::included(spec.selector(), labels, cx);
    keeps_running(spec.field(), "ReplicationController", cx);
    Pod::template(template).check(cx);
}

pub(super) fn replica_set(spec: ReplicaSetSpec<'_>, cx: &mut Context<'_>) {
    controller(spec.field(), "ReplicaSet", cx);
    Pod::template(spec.template()).check(cx);
}

pub(super) fn deployment(deployment: Deployment<'_>, cx: &mut Context<'_>) {
    let spec = deployment.spec();
    controller(spec.field(), "Deployment", cx);
    Pod::template(spec.template()).check(cx);
    cx.at_least(spec.revision_history_limit(), 0);
    numeric_annotation(deployment.metadata(), "deprecated.deployment.rollback.to", cx);

    let (deadline, ready) = (spec.progress_deadline_seconds(), spec.min_ready_seconds());
    if cx.at_least(deadline, 0) && deadline.or(600) <= ready.or(0) {
        let message = format!(
            "`progressDeadlineSeconds`, {}, must be more than `minReadySeconds`, {}",
            deadline.or(600),
            ready.or(0)
        );
        cx.error(rules::CONFLICT, deadline.present().unwrap_or(ready), message)
            .see(ready, "the wait for each pod")
            .given(deadline);
    }

    let (sort, rolling) = (spec.strategy().r#type(), spec.strategy().rolling_update());
    if sort == "Recreate" {
        only_when_rolling(rolling, sort, cx);
    } else if cx.optional_choice(sort, &["RollingUpdate", "Recreate"]) {
        let (unavailable, surge) = (rolling.max_unavailable(), rolling.max_surge());
        if (pods(unavailable, true, cx), pods(surge, false, cx)) == (Some(0), Some(0)) {
            stalled(unavailable, surge, cx);
        }
    }
}

pub(super) fn daemon_set(set: DaemonSet<'_>, cx: &mut Context<'_>) {
    let spec = set.spec();
    controller(spec.field(), "DaemonSet", cx);
    Pod::template(spec.template()).check(cx);
    cx.at_least(spec.revision_history_limit(), 0);
    numeric_annotation(set.metadata(), "deprecated.daemonset.template.generation", cx);

    let (sort, rolling) = (spec.update_strategy().r#type(), spec.update_strategy().rolling_update());
    if !cx.optional_choice(sort, &["RollingUpdate", "OnDelete"]) || sort == "OnDelete" {
        return;
    }
    let (unavailable, surge) = (rolling.max_unavailable(), rolling.max_surge());
    let down = if unavailable.is_set() { pods(unavailable, true, cx) } else { Some(1) };
    let extra = if surge.is_set() { pods(surge, true, cx) } else { Some(0) };
    match (down, extra) {
        (Some(0), Some(0)) => stalled(unavailable, surge, cx),
        (Some(1..), Some(1..)) => {
            cx.error(rules::CONFLICT, surge, "a DaemonSet can surge only if `maxUnavailable` is 0")
                .see(unavailable, "not 0")
                .help("set `maxUnavailable: 0`; its default is 1");
        }
        _ => {}
    }
}

pub(super) fn stateful_set(set: StatefulSet<'_>, cx: &mut Context<'_>) {
    let spec = set.spec();
    controller(spec.field(), "StatefulSet", cx);
    cx.optional_choice(spec.pod_management_policy(), &["OrderedReady", "Parallel"]);
    cx.at_least(spec.ordinals().start(), 0);
    stateful_updates(spec.update_strategy(), cx);
    let retention = spec.persistent_volume_claim_retention_policy();
    for policy in [retention.when_deleted(), retention.when_scaled()] {
        cx.optional_choice(policy, &["Retain", "Delete"]);
    }

    let pod = Pod::template(spec.template()).with_claims(spec.volume_claim_templates());
    pod.check_metadata(cx);
    // Older servers accept these, and the controller then fails to create pods.
    checked_since(Change::StatefulServiceNameChecked, cx, |cx| {
        _ = cx.optional_name(spec.service_name(), Name::Label)
    });
    checked_since(Change::StatefulTemplatesChecked, cx, |cx| {
        pod.check_spec(cx);
        spec.volume_claim_templates().iter().for_each(|item| claim::template(item.spec(), cx));
    });
    let (written, name) = metadata::final_name(set.metadata());
    if name.len() > LONGEST_STATEFUL_NAME && Name::Label.accepts(&name) {
        let message = format!(
            "with a hash, a name of over {LONGEST_STATEFUL_NAME} characters is too long for the pods' revision label"
        );
        cx.deferred(|cx| _ = cx.error(rules::INVALID_NAME, written, message));
    }
}

fn checked_since(change: Change, cx: &mut Context<'_>, check: impl FnOnce(&mut Context<'_>)) {
    if cx.has(change) { check(cx) } else { cx.deferred(check) }
}

fn stateful_updates(strategy: StatefulSetUpdateStrategy<'_>, cx: &mut Context<'_>) {
    let (sort, rolling) = (strategy.r#type(), strategy.rolling_update());
    let recreates = cx.enabled(Gate::StatefulSetRecreateStrategy);
    if !cx.optional_choice(
        sort,
        if recreates { &["RollingUpdate", "OnDelete", "Recreate"] } else { &["RollingUpdate", "OnDelete"] },
    ) {
        return;
    }
    if sort.or("RollingUpdate") != "RollingUpdate" {
        return only_when_rolling(rolling, sort, cx);
    }
    cx.at_least(rolling.partition(), 0);
    if let Some(unavailable) = cx.gated(Gate::MaxUnavailableStatefulSet, rolling.max_unavailable())
        && pods(unavailable, true, cx) == Some(0)
    {
        cx.error(
            rules::OUT_OF_RANGE,
            unavailable,
            "`maxUnavailable` cannot be 0, or no pod could be replaced",
        );
    }
}

/// What every controller with a label selector has.
fn controller(spec: Field<'_>, kind: &str, cx: &mut Context<'_>) {
    let selector = spec.get::<LabelSelector>("selector");
    let labels = spec.get::<PodTemplateSpec>("template").metadata().labels();
    if selector.match_labels().is_empty() && selector.match_expressions().is_empty() {
        cx.missing(selector)
            .given(selector)
            .help("repeat the template's labels under `selector.matchLabels`");
    }
    selectors::label_selector(selector, cx);
    selectors::selects_own_pods(selector, labels, cx);
    keeps_running(spec, kind, cx);
}

fn keeps_running(spec: Field<'_>, kind: &str, cx: &mut Context<'_>) {
    cx.at_least(spec.get("replicas"), 0);
    cx.at_least(spec.get("minReadySeconds"), 0);
    let pod = spec.get::<PodTemplateSpec>("template").spec();
    let policy = pod.restart_policy();
    if matches!(policy.as_str(), "OnFailure" | "Never") {
        cx.error(
            rules::UNSUPPORTED_VALUE,
            policy,
            format!("a {kind}'s pods always restart, so this cannot be {policy}"),
        )
        .help("remove it, or use a Job for work that ends");
    }
    if pod.active_deadline_seconds().is_set() {
        cx.forbid(pod.active_deadline_seconds(), &format!("in a {kind}, whose pods never end"));
    }
}

/// Checks a count or percentage of pods, and returns the number in it.
fn pods(field: IntOrString<'_>, is_share: bool, cx: &mut Context<'_>) -> Option<i64> {
    if field.text().get().is_none() {
        return field.int().get().filter(|_| cx.at_least(field.int(), 0));
    }
    match field.percent() {
        None => {
            let is_number = field.text().as_str().parse::<u32>().is_ok();
            cx.error(rules::INVALID_FORMAT, field, format!("{field} is neither a number nor a percentage"))
                .help(if is_number { "remove the quotes" } else { "write it like `1` or `25%`" });
        }
        Some(101..) if is_share => {
            cx.error(rules::OUT_OF_RANGE, field, format!("{} cannot be more than 100%", Quoted(field.key())));
        }
        percent => return percent,
    }
    None
}

fn stalled(unavailable: IntOrString<'_>, surge: IntOrString<'_>, cx: &mut Context<'_>) {
    cx.error(
        rules::CONFLICT,
        unavailable,
        "with `maxUnavailable` and `maxSurge` both 0, no pod could be replaced",
    )
    .see(surge, "also 0");
}

fn only_when_rolling<'a>(rolling: impl View<'a>, sort: Text<'_>, cx: &mut Context<'_>) {
    cx.rule_out(rolling, "unless `type` is `RollingUpdate`", (sort, "the type"));
}

/// The server keeps some fields of removed API versions in annotations, and reads them back.
fn numeric_annotation(metadata: ObjectMeta<'_>, key: &str, cx: &mut Context<'_>) {
    if let Some(value) = metadata.annotations().find(key).and_then(Text::non_empty)
        && value.as_str().parse::<i64>().is_err()
    {
        cx.error(rules::INVALID_FORMAT, value, format!("{value} is not a whole number"));
    }
}
