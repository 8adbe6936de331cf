//! Services: their type, ports and policies.

use std::ops::RangeInclusive;

use podwright_document::view::{Field, Int, Text, View};

use super::addresses::{self, PORTS, PROTOCOLS};
use super::{metadata, service_addresses};
use crate::api::core_v1::{Service, ServicePort, ServiceSpec};
use crate::context::Context;
use crate::names::Name;
use crate::{Gate, rules};

const DEFAULT_NODE_PORTS: RangeInclusive<i64> = 30000..=32767;
const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

pub(super) fn check(service: Service<'_>, cx: &mut Context<'_>) {
    let spec = service.spec();
    metadata::labels(spec.selector(), cx);
    ports(spec, cx);
    cx.optional_choice(spec.session_affinity(), &["None", "ClientIP"]);
    if spec.session_affinity() == "ClientIP" {
        cx.within(spec.session_affinity_config().client_ip().timeout_seconds(), 1..=86400);
    }
    cx.choice(spec.internal_traffic_policy(), &["Cluster", "Local"]);
    let has_more = cx.enabled(Gate::PreferSameTrafficDistribution);
    cx.choice(
        spec.traffic_distribution(),
        if has_more { &["PreferClose", "PreferSameZone", "PreferSameNode"] } else { &["PreferClose"] },
    );

    let annotations = service.metadata().annotations();
    if let Some(mode) = annotations.find("service.kubernetes.io/topology-mode")
        && let Some(hints) = annotations.find("service.kubernetes.io/topology-aware-hints")
        && mode != hints.as_str()
    {
        cx.error(rules::CONFLICT, mode, "this differs from the older annotation for the same thing")
            .see(hints, "the older one");
    }
    if cx.optional_choice(spec.r#type(), &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]) {
        service_addresses::check(spec, cx);
        from_outside(spec, cx);
        load_balancer(spec, annotations.find(SOURCE_RANGES), cx);
    }
}

fn ports(spec: ServiceSpec<'_>, cx: &mut Context<'_>) {
    let ports = spec.ports();
    if ports.is_empty() && spec.r#type() != "ExternalName" && service_addresses::headless(spec).is_none() {
        cx.missing(ports).given(spec.r#type()).given(spec.cluster_ip());
    }
    cx.unique_texts("port name", ports.iter().map(ServicePort::name));
    for (what, key) in [("port", "port"), ("node port", "nodePort")] {
        let numbers = ports.iter().filter_map(|port| Some((port, port.field().get::<Int>(key).non_zero()?)));
        cx.unique(what, numbers.map(|(port, number)| ((number.get(), port.protocol().or("TCP")), number)));
    }
    for port in ports.iter() {
        if ports.len() > 1 && port.name().is_empty() {
            cx.missing(port.name()).help("a Service with several ports must name each");
        }
        cx.optional_name(port.name(), Name::Label);
        cx.required_within(port.port(), PORTS);
        cx.optional_choice(port.protocol(), &PROTOCOLS);
        cx.name(port.app_protocol(), Name::Qualified);
        let target = port.target_port();
        if target.int().non_zero().is_some() || !target.text().is_empty() {
            addresses::port(target, cx);
        }
        let Some(on_node) = port.node_port().non_zero() else { continue };
        match spec.r#type().or("ClusterIP") {
            "ClusterIP" => only_for(on_node.field(), "`NodePort` or `LoadBalancer`", spec, cx),
            "NodePort" | "LoadBalancer" => node_port(on_node, cx),
            _ => {}
        }
    }
}

fn node_port(port: Int<'_>, cx: &mut Context<'_>) {
    if cx.within(port, PORTS) && !DEFAULT_NODE_PORTS.contains(&port.or(0)) {
        let (first, last) = DEFAULT_NODE_PORTS.into_inner();
        cx.warning(
            rules::CLUSTER_STATE,
            port,
            format!("{port} is outside the default range of node ports, {first} to {last}"),
        )
        .help("remove it to have one chosen, unless your cluster has a wider `--service-node-port-range`");
    }
}

fn from_outside(spec: ServiceSpec<'_>, cx: &mut Context<'_>) {
    spec.external_ips().iter().for_each(|address| _ = addresses::routable_ip(address, cx));
    let (sort, policy) = (spec.r#type().or("ClusterIP"), spec.external_traffic_policy());
    if matches!(sort, "NodePort" | "LoadBalancer") || sort == "ClusterIP" && !spec.external_ips().is_empty() {
        cx.optional_choice(policy, &["Cluster", "Local"]);
    } else if !policy.is_empty() {
        only_for(policy.field(), "`NodePort` or `LoadBalancer`, or there are `externalIPs`", spec, cx);
    }
    match spec.health_check_node_port().non_zero() {
        Some(port) if sort == "LoadBalancer" && policy == "Local" => node_port(port, cx),
        Some(port) => {
            only_for(port.field(), "`LoadBalancer` and `externalTrafficPolicy` is `Local`", spec, cx)
        }
        None => {}
    }
}

fn load_balancer(spec: ServiceSpec<'_>, annotation: Option<Text<'_>>, cx: &mut Context<'_>) {
    let ranges = spec.load_balancer_source_ranges();
    // The annotation counts only where the field is empty.
    let annotation = annotation.filter(|_| ranges.is_empty());
    if spec.r#type() != "LoadBalancer" {
        let own = [spec.load_balancer_class().field(), spec.allocate_load_balancer_node_ports().field()];
        let ranges = (!ranges.is_empty()).then(|| ranges.field()).or(annotation.map(View::field));
        return own.into_iter().chain(ranges).for_each(|field| only_for(field, "`LoadBalancer`", spec, cx));
    }
    cx.name(spec.load_balancer_class(), Name::Qualified);
    ranges.iter().for_each(|range| _ = addresses::cidr(range, range.as_str().trim(), cx));
    if let Some(list) = annotation.filter(|list| !list.as_str().trim().is_empty()) {
        list.as_str().split(',').try_for_each(|range| addresses::cidr(list, range.trim(), cx).map(drop));
    }
}

fn only_for(field: Field<'_>, types: &str, spec: ServiceSpec<'_>, cx: &mut Context<'_>) {
    if field.is_set() {
        cx.rule_out(field, &format!("unless `type` is {types}"), (spec.r#type(), "the type"));
    }
}
