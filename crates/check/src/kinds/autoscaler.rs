//! HorizontalPodAutoscalers.

use podwright_document::Quoted;
use podwright_document::view::{Field, Text, View};

use super::metadata::group_and_version;
use super::pod::resources;
use crate::api::autoscaling_v2::{
    CrossVersionObjectReference, HPAScalingRules, HorizontalPodAutoscalerSpec, MetricSpec, MetricTarget,
};
use crate::context::Context;
use crate::names::Name;
use crate::{Change, Gate, Quantity, rules};

const TYPES: [&str; 5] = ["Resource", "ContainerResource", "Pods", "Object", "External"];
/// The field that describes each of [`TYPES`].
const SOURCES: [&str; 5] = ["resource", "containerResource", "pods", "object", "external"];

/// Version 1 has a subset of these fields, and one of its own.
pub(super) fn check(spec: HorizontalPodAutoscalerSpec<'_>, cx: &mut Context<'_>) {
    cx.at_least(spec.field().get("targetCPUUtilizationPercentage"), 1);
    let (least, most) = (spec.min_replicas(), spec.max_replicas());
    let may_be_zero = cx.enabled(Gate::HPAScaleToZero);
    if cx.at_least(least, (!may_be_zero).into())
        && least.get() == Some(0)
        && !spec.metrics().iter().any(|metric| matches!(metric.r#type().as_str(), "Object" | "External"))
    {
        cx.error(rules::CONFLICT, least, "scaling to zero needs an `Object` or `External` metric")
            .given(spec.metrics());
    }
    if cx.required_within(most, 1..=i64::MAX) && most.or(1) < least.or(1) {
        cx.error(
            rules::CONFLICT,
            most,
            format!("`maxReplicas`, {most}, is less than `minReplicas`, {least}"),
        )
        .see(least, "the minimum");
    }

    let target = spec.scale_target_ref();
    if reference(target, cx) == Some("")
        && !target.kind().is_empty()
        && target.kind() != "ReplicationController"
    {
        cx.error(
            rules::INVALID_FORMAT,
            target.api_version(),
            "the target's `apiVersion` must name its group",
        )
        .given(target.kind())
        .help("write it like `apiVersion: apps/v1`");
    }
    spec.metrics().iter().for_each(|item| metric(item, cx));
    scaling(spec.behavior().scale_up(), cx);
    scaling(spec.behavior().scale_down(), cx);
}

/// Returns the object's API group, if the server looks at it.
fn reference<'a>(object: CrossVersionObjectReference<'a>, cx: &mut Context<'_>) -> Option<&'a str> {
    cx.required_name(object.kind(), Name::PathSegment);
    cx.required_name(object.name(), Name::PathSegment);
    let version = Some(object.api_version()).filter(|_| cx.has(Change::AutoscalerGroupsChecked))?;
    let parts = group_and_version(version.as_str());
    if parts.is_none() {
        cx.error(rules::INVALID_FORMAT, version, format!("{version} is not `GROUP/VERSION` or `VERSION`"));
    }
    Some(parts?.0)
}

fn metric(metric: MetricSpec<'_>, cx: &mut Context<'_>) {
    let sort = metric.r#type();
    if !cx.required_choice(sort, &TYPES) {
        return;
    }
    for (name, field) in TYPES.into_iter().zip(SOURCES.map(|key| metric.field().child(key))) {
        match (sort == name, field.is_set()) {
            (true, true) => source(field, cx),
            (true, false) => _ = cx.missing(field).see(sort, "for this type"),
            (false, _) => cx.rule_out(field, "in a metric of another type", (sort, "the type")),
        }
    }
}

fn source(source: Field<'_>, cx: &mut Context<'_>) {
    let (target, name) = (source.get::<MetricTarget>("target"), source.get::<Text>("name"));
    cx.required_choice(target.r#type(), &["Utilization", "Value", "AverageValue"]);
    cx.at_least(target.average_utilization(), 1);
    for amount in [target.value(), target.average_value()] {
        if amount.get().is_some_and(|amount| amount <= Quantity::ZERO) {
            cx.error(rules::OUT_OF_RANGE, amount, format!("{} must be more than 0", Quoted(amount.key())));
        }
    }
    let (value, average) = (target.value().field(), target.average_value().field());
    if let "resource" | "containerResource" = source.key() {
        cx.exactly_one(target, &[target.average_utilization().field(), average]);
        cx.require(name);
    } else {
        cx.required_name(source.child("metric").get("name"), Name::PathSegment);
    }
    match source.key() {
        "containerResource" => {
            cx.required_name(source.get("container"), Name::Label);
            name.non_empty().map(|name| resources::container_resource_name(name.as_str(), name, cx));
        }
        "pods" if !average.is_set() => _ = cx.missing(average),
        "external" => _ = cx.exactly_one(target, &[value, average]),
        "object" => {
            reference(source.get("describedObject"), cx);
            if !value.is_set() && !average.is_set() {
                cx.error(rules::REQUIRED, target, "`target` needs `value` or `averageValue`");
            }
        }
        _ => {}
    }
}

fn scaling(scaling: HPAScalingRules<'_>, cx: &mut Context<'_>) {
    cx.within(scaling.stabilization_window_seconds(), 0..=3600);
    cx.choice(scaling.select_policy(), &["Max", "Min", "Disabled"]);
    let policies = scaling.policies();
    if policies.is_set() && policies.is_empty() {
        cx.missing(policies).help("leave it out to get the default policies");
    }
    for policy in policies.iter() {
        cx.required_choice(policy.r#type(), &["Pods", "Percent"]);
        cx.required_within(policy.value(), 1..=i64::MAX);
        cx.required_within(policy.period_seconds(), 1..=1800);
    }
    if let Some(tolerance) = cx.gated(Gate::HPAConfigurableTolerance, scaling.tolerance())
        && tolerance.get().is_some_and(|amount| amount < Quantity::ZERO)
    {
        cx.error(rules::OUT_OF_RANGE, tolerance, "`tolerance` must not be negative");
    }
}
