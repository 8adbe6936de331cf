//! Replicas and autoscalers.

use foldhash::HashMap;
use podwright_check::api::autoscaling_v1;
use podwright_check::api::autoscaling_v2::{
    HorizontalPodAutoscaler, HorizontalPodAutoscalerSpec, MetricSpec,
};
use podwright_document::view::{Field, Int, Text, View};
use podwright_document::{Node, map};

use super::context::Context;
use super::inputs::{Inputs, Kind, Object};
use super::rules;
use super::values::{caused_by, cover, first_of_each, glance, int};
use super::workload::Workload;

/// The last autoscaler for each namespace, kind and name.
pub(super) struct Autoscalers<'a>(HashMap<[&'a str; 3], &'a Object<'a>>);

impl<'a> Autoscalers<'a> {
    pub(super) fn new(inputs: &'a Inputs<'a>) -> Self {
        let by_target = |object: &'a Object<'a>| {
            let target = object.glance::<HorizontalPodAutoscaler>().spec().scale_target_ref();
            ([object.namespace(), target.kind().as_str(), target.name().as_str()], object)
        };
        Self(inputs.of(Kind::Autoscaler).map(by_target).collect())
    }

    /// The `defaultOptions` of a workload that is no cron.
    pub(super) fn default_options(
        &self,
        workload: &Workload<'a>,
        is_stateful: bool,
        cx: &mut Context<'a>,
    ) -> Node {
        let object = workload.object;
        let replicas = workload.spec.get::<Int>("replicas").or(1);
        let autoscaler = self.0.get(&[object.namespace(), object.kind_name, workload.name()]);
        let autoscaling = match autoscaler.filter(|_| object.kind_name != "DaemonSet") {
            Some(autoscaler) => autoscaling(autoscaler, workload, is_stateful, cx),
            None => map! { "minScale" => replicas.max(1), "maxScale" => replicas.max(1) },
        };
        // Kubernetes too leaves an autoscaled workload stopped at 0.
        map! { "autoscaling" => autoscaling, "capacityAI" => false, "suspend" => (replicas == 0).then_some(true) }
    }
}

fn autoscaling<'a>(
    autoscaler: &Object<'a>,
    workload: &Workload<'a>,
    is_stateful: bool,
    cx: &mut Context<'a>,
) -> Node {
    let spec = autoscaler.read::<HorizontalPodAutoscaler>().spec();
    cover(spec.scale_target_ref());
    let targets = targets(spec, workload);
    if targets.is_empty() {
        let message = format!(
            "{autoscaler} has no cpu or memory utilization target, so the platform's default applies"
        );
        cx.warning(rules::CHANGE, spec.metrics(), message);
    }
    let (metric, target, multi) = match *targets.as_slice() {
        [] => (None, None, None),
        // Only a standard workload is known to scale on cpu by default.
        [(metric, target)] => ((is_stateful || metric != "cpu").then_some(metric), int(target), None),
        _ => {
            let each = |&(metric, target)| map! { "metric" => metric, "target" => int(target) };
            (None, None, Some(targets.iter().map(each).collect::<Node>()))
        }
    };
    map! {
        "minScale" => caused_by(spec.min_replicas(), spec.min_replicas().or(1)),
        "maxScale" => int(spec.max_replicas()),
        "metric" => metric,
        "target" => target,
        "multi" => multi,
        "scaleToZeroDelay" => cx.clamp(spec.behavior().scale_down().stabilization_window_seconds(), 30..=3600),
    }
}

/// The first utilization target for cpu and for memory, in either version of the API.
fn targets<'a>(spec: HorizontalPodAutoscalerSpec<'a>, workload: &Workload<'a>) -> Vec<(&'a str, Int<'a>)> {
    let only_cpu =
        autoscaling_v1::HorizontalPodAutoscalerSpec::new(spec.field()).target_cpu_utilization_percentage();
    if only_cpu.is_set() {
        return vec![("cpu", only_cpu)];
    }
    let usable = spec.metrics().iter().filter_map(|metric| Some((metric, utilization_source(metric)?)));
    let read = |(metric, source): (MetricSpec<'a>, Field<'a>)| {
        cover(metric.r#type());
        cover(source.child("target").child("type"));
        // The platform measures the whole replica.
        if workload.containers.len() == 1 {
            cover(source.child("container"));
        }
        (source.get::<Text>("name").as_str(), source.child("target").get("averageUtilization"))
    };
    first_of_each(usable, |&(_, source)| glance(source).get::<Text>("name").as_str())
        .into_iter()
        .map(read)
        .collect()
}

fn utilization_source(metric: MetricSpec<'_>) -> Option<Field<'_>> {
    let is_usable = |source: &Field<'_>| {
        matches!(glance(*source).get::<Text>("name").as_str(), "cpu" | "memory")
            && source.child("target").child("averageUtilization").is_set()
    };
    [metric.resource().field(), metric.container_resource().field()].into_iter().find(is_usable)
}
