//! Warnings about Services, their endpoints, Ingresses and NetworkPolicies.

use std::net::IpAddr;

use podwright_document::view::{Field, Text, View};

use super::{old_annotation, rules};
use crate::api::core_v1::{Endpoints, Service, ServiceSpec};
use crate::api::discovery_v1::EndpointSlice;
use crate::api::networking_v1::{Ingress, NetworkPolicySpec};
use crate::context::Context;
use crate::kinds::addresses;
use crate::{Change, Gate};

pub(super) fn service(service: Service<'_>, cx: &mut Context<'_>) {
    let spec = service.spec();
    let advice = "use the annotation `service.kubernetes.io/topology-mode`, or `spec.trafficDistribution`";
    old_annotation(service.metadata(), "service.kubernetes.io/topology-aware-hints", advice, cx);
    let cluster_ip = spec.cluster_ips().first().unwrap_or(spec.cluster_ip());
    let further = spec.cluster_ips().iter().skip(1).chain(spec.external_ips().iter());
    further.chain([cluster_ip, spec.load_balancer_ip()]).for_each(|ip| address(ip, cx));
    spec.load_balancer_source_ranges().iter().for_each(|text| range(text, cx));
    ignored_fields(spec, cluster_ip, cx);
    if let Some(ip) =
        spec.load_balancer_ip().non_empty().filter(|ip| addresses::parse_ip(ip.as_str()).is_none())
    {
        cx.warning(rules::SUSPECT_VALUE, ip, format!("{ip} is not an IP address"));
    }

    if spec.traffic_distribution() == "PreferClose" && cx.has(Change::PreferCloseDeprecated) {
        cx.warning(rules::DEPRECATED, spec.traffic_distribution(), "`PreferClose` is deprecated")
            .help("write `PreferSameZone`, which means the same");
    }
    if !spec.external_ips().is_empty() && cx.has(Change::ExternalIPsDeprecated) {
        cx.warning(rules::DEPRECATED, spec.external_ips(), "`externalIPs` is deprecated")
            .help("use a Service of type `LoadBalancer`, or a Gateway");
    }
}

fn ignored_fields(spec: ServiceSpec<'_>, cluster_ip: Text<'_>, cx: &mut Context<'_>) {
    let mut ignored = |field: Field<'_>, is_used: bool, reason: Text<'_>, when: &str| {
        if is_used {
            cx.warning(rules::NO_EFFECT, field, format!("`{}` does nothing {when}", field.key()))
                .on_key()
                .given(reason);
        }
    };
    let (sort, external_ips) = (spec.r#type(), spec.external_ips());
    if sort == "ExternalName" {
        ignored(external_ips.field(), !external_ips.is_empty(), sort, "in a Service of type `ExternalName`");
        return;
    }
    let name = spec.external_name();
    ignored(name.field(), !name.is_empty(), sort, "unless `type` is `ExternalName`");
    if cluster_ip == "None" {
        let (balancer, affinity, when) =
            (spec.load_balancer_ip(), spec.session_affinity(), "in a headless Service");
        ignored(external_ips.field(), !external_ips.is_empty(), cluster_ip, when);
        ignored(balancer.field(), !balancer.is_empty(), cluster_ip, when);
        ignored(affinity.field(), affinity == "ClientIP", cluster_ip, when);
    }
}

pub(super) fn endpoints(endpoints: Endpoints<'_>, cx: &mut Context<'_>) {
    if cx.has(Change::EndpointsDeprecated) {
        cx.warning(rules::DEPRECATED, endpoints.kind(), "the kind `Endpoints` is deprecated")
            .help("use an EndpointSlice, of `discovery.k8s.io/v1`");
    }
    for subset in endpoints.subsets().iter() {
        subset
            .addresses()
            .iter()
            .chain(subset.not_ready_addresses().iter())
            .for_each(|item| address(item.ip(), cx));
    }
}

pub(super) fn slice(slice: EndpointSlice<'_>, cx: &mut Context<'_>) {
    let family = slice.address_type();
    if family == "FQDN" {
        cx.warning(rules::DEPRECATED, family, "endpoints of type `FQDN` are deprecated")
            .help("use a Service of type `ExternalName`");
    } else if family == "IPv4" || !cx.has(Change::SliceAddressesCanonical) {
        slice
            .endpoints()
            .iter()
            .flat_map(|endpoint| endpoint.addresses().iter())
            .for_each(|ip| address(ip, cx));
    }
}

pub(super) fn ingress(ingress: Ingress<'_>, cx: &mut Context<'_>) {
    if !ingress.spec().ingress_class_name().is_set() {
        old_annotation(ingress.metadata(), "kubernetes.io/ingress.class", "set `spec.ingressClassName`", cx);
    }
}

pub(super) fn policy(spec: NetworkPolicySpec<'_>, cx: &mut Context<'_>) {
    let peers =
        spec.ingress().iter().map(|rule| rule.from()).chain(spec.egress().iter().map(|rule| rule.to()));
    for block in peers.flat_map(|peers| peers.iter()).map(|peer| peer.ip_block()) {
        block.except().iter().chain([block.cidr()]).for_each(|text| range(text, cx));
    }
}

/// Reports an address that is not in its one standard spelling, unless it is refused for that.
pub(super) fn address(text: Text<'_>, cx: &mut Context<'_>) {
    let is_refused = || cx.enabled(Gate::StrictIPCIDRValidation) && !addresses::is_unambiguous(text.as_str());
    if let Some(ip) = addresses::parse_ip(text.as_str()).filter(|_| !is_refused()) {
        respell(text, &ip.to_string(), cx);
    }
}

fn range(text: Text<'_>, cx: &mut Context<'_>) {
    let Some((ip, length)) = addresses::parse_cidr(text.as_str().trim()) else { return };
    let is_strict = cx.enabled(Gate::StrictIPCIDRValidation);
    if !addresses::has_host_bits((ip, length)) {
        match ip.to_canonical() {
            IpAddr::V4(_) if is_strict => {}
            IpAddr::V4(mapped) if ip.is_ipv6() => {
                respell(text, &format!("{mapped}/{}", length.saturating_sub(96)), cx)
            }
            _ => respell(text, &format!("{ip}/{length}"), cx),
        }
    } else if !is_strict {
        cx.warning(rules::SUSPECT_VALUE, text, format!("{text} could mean one address or its whole network"))
            .help("write the first address of the range");
    }
}

fn respell(text: Text<'_>, standard: &str, cx: &mut Context<'_>) {
    if text.as_str().trim() != standard {
        let draft = cx.warning(
            rules::SUSPECT_VALUE,
            text,
            format!("{text} is not in the standard form, and programs may disagree on it"),
        );
        if !text.origin().is_secret() {
            draft.help(format!("write `{standard}`"));
        }
    }
}
