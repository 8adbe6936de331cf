//! Endpoints and EndpointSlice.

use podwright_document::view::{Text, View};

use super::{domain, require_items};
use crate::api::core_v1::Endpoints;
use crate::api::discovery_v1::{EndpointHints, EndpointSlice};
use crate::context::Context;
use crate::kinds::addresses::{self, PORTS, PROTOCOLS};
use crate::names::Name;
use crate::{Change, Gate, rules};

const MOST_ENDPOINTS: usize = 1000;
const MOST_ADDRESSES: usize = 100;
const MOST_PORTS: usize = 20_000;
const MOST_HINTS: usize = 8;

pub(super) fn check(endpoints: Endpoints<'_>, cx: &mut Context<'_>) {
    for subset in endpoints.subsets().iter() {
        if subset.addresses().is_empty() && subset.not_ready_addresses().is_empty() {
            cx.error(rules::REQUIRED, subset, "a subset needs `addresses` or `notReadyAddresses`");
        }
        for address in subset.addresses().iter().chain(subset.not_ready_addresses().iter()) {
            addresses::routable_ip(address.ip(), cx);
            cx.optional_name(address.hostname(), Name::Label);
            cx.name(address.node_name(), Name::Subdomain);
        }
        for port in subset.ports().iter() {
            if subset.ports().len() > 1 && port.name().is_empty() {
                cx.missing(port.name()).help("where there are several ports, each needs a name");
            }
            cx.optional_name(port.name(), Name::Label);
            cx.required_within(port.port(), PORTS);
            cx.optional_choice(port.protocol(), &PROTOCOLS);
            cx.name(port.app_protocol(), Name::Qualified);
        }
    }
}

pub(super) fn slice(slice: EndpointSlice<'_>, cx: &mut Context<'_>) {
    cx.required_choice(slice.address_type(), &["IPv4", "IPv6", "FQDN"]);
    cx.at_most_items(slice.endpoints(), MOST_ENDPOINTS);
    for endpoint in slice.endpoints().iter() {
        require_items(endpoint.addresses(), cx);
        cx.at_most_items(endpoint.addresses(), MOST_ADDRESSES);
        endpoint.addresses().iter().for_each(|text| address(text, slice.address_type(), cx));
        cx.name(endpoint.node_name(), Name::Subdomain);
        cx.name(endpoint.hostname(), Name::Label);
        hints(endpoint.hints(), cx);
    }
    cx.at_most_items(slice.ports(), MOST_PORTS);
    for port in slice.ports().iter() {
        cx.optional_name(port.name(), Name::Label);
        cx.choice(port.protocol(), &PROTOCOLS);
        cx.name(port.app_protocol(), Name::Qualified);
    }
    cx.unique("port name", slice.ports().iter().map(|port| (port.name().as_str(), port.name())));
}

fn address(text: Text<'_>, family: Text<'_>, cx: &mut Context<'_>) {
    match family.as_str() {
        "IPv4" | "IPv6" => {
            let Some(ip) = addresses::routable_ip(text, cx) else { return };
            if ip.is_ipv4() != (family == "IPv4") {
                cx.error(rules::CONFLICT, text, format!("{text} is not an {} address", family.as_str()))
                    .see(family, "the slice's type");
            } else if ip.is_ipv6()
                && cx.has(Change::SliceAddressesCanonical)
                && text != ip.to_string().as_str()
            {
                cx.error(rules::INVALID_FORMAT, text, format!("{text} is not in the standard form"))
                    .help(format!("write `{ip}`"));
            }
        }
        "FQDN" => {
            let name = text.as_str().strip_suffix('.').unwrap_or(text.as_str());
            match name.split('.').find_map(|label| Name::Label.check(label).err()) {
                Some(flaw) if Name::Subdomain.accepts(name) => {
                    cx.flawed(text.field(), name, Name::Label, flaw)
                }
                _ => domain(text, name, 2, "db.example.com", cx),
            }
        }
        _ => {}
    }
}

fn hints(hints: EndpointHints<'_>, cx: &mut Context<'_>) {
    cx.at_most_items(hints.for_zones(), MOST_HINTS);
    let zones = hints.for_zones().iter().map(|zone| zone.name());
    zones.clone().for_each(|zone| _ = cx.name(zone, Name::LabelValue));
    cx.unique("zone", zones.map(|zone| (zone.as_str(), zone)));

    let Some(nodes) = cx.gated(Gate::PreferSameTrafficDistribution, hints.for_nodes()) else { return };
    cx.at_most_items(nodes, MOST_HINTS);
    nodes.iter().for_each(|node| _ = cx.required_name(node.name(), Name::Subdomain));
    cx.unique_texts("node", nodes.iter().map(|node| node.name()));
}
