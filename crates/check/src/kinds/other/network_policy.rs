//! NetworkPolicy.

use std::net::IpAddr;

use podwright_document::view::{Text, View};

use crate::api::networking_v1::{IPBlock, NetworkPolicy, NetworkPolicyPeer, NetworkPolicyPort};
use crate::context::Context;
use crate::kinds::addresses::{self, PORTS, PROTOCOLS};
use crate::kinds::selectors;
use crate::rules;

pub(super) fn check(policy: NetworkPolicy<'_>, cx: &mut Context<'_>) {
    let spec = policy.spec();
    selectors::label_selector(spec.pod_selector(), cx);
    let ingress = spec.ingress().iter().map(|rule| (rule.ports(), rule.from()));
    for (ports, peers) in ingress.chain(spec.egress().iter().map(|rule| (rule.ports(), rule.to()))) {
        ports.iter().for_each(|item| port(item, cx));
        peers.iter().for_each(|item| peer(item, cx));
    }
    cx.at_most_items(spec.policy_types(), 2);
    for direction in spec.policy_types().iter() {
        cx.required_choice(direction, &["Ingress", "Egress"]);
    }
}

fn port(item: NetworkPolicyPort<'_>, cx: &mut Context<'_>) {
    let (port, end) = (item.port(), item.end_port());
    cx.choice(item.protocol(), &PROTOCOLS);
    if port.is_set() {
        addresses::port(port, cx);
    }
    let draft = match (port.int().get(), end.get()) {
        (Some(first), Some(last)) if last < first => {
            Some(cx.error(rules::OUT_OF_RANGE, end, format!("the range ends at {end}, before it starts")))
        }
        (Some(_), _) => {
            cx.within(end, PORTS);
            None
        }
        (None, _) => cx.forbid(end, "unless `port` is a number"),
    };
    if let Some(draft) = draft {
        draft.see(port, "the first port");
    }
}

fn peer(peer: NetworkPolicyPeer<'_>, cx: &mut Context<'_>) {
    let (pods, namespaces) = (peer.pod_selector(), peer.namespace_selector());
    selectors::label_selector(pods, cx);
    selectors::label_selector(namespaces, cx);
    match (peer.ip_block().present(), pods.present().or(namespaces.present())) {
        (Some(block), selector) => {
            ip_block(block, cx);
            cx.at_most_one(selector.map(View::field).into_iter().chain([block.field()]));
        }
        (None, Some(_)) => {}
        (None, None) => {
            cx.error(
                rules::REQUIRED,
                peer,
                "a peer needs a `podSelector`, a `namespaceSelector` or an `ipBlock`",
            )
            .help("write `podSelector: {}` for every pod in this namespace");
        }
    }
}

fn ip_block(block: IPBlock<'_>, cx: &mut Context<'_>) {
    let Some(outer) = range(block.cidr(), cx) else { return };
    for exception in block.except().iter() {
        if range(exception, cx).is_some_and(|inner| !is_strictly_inside(inner, outer)) {
            cx.error(
                rules::CONFLICT,
                exception,
                format!("{exception} is not a smaller part of {}", block.cidr()),
            )
            .see(block.cidr(), "the whole range");
        }
    }
}

fn range(text: Text<'_>, cx: &mut Context<'_>) -> Option<(IpAddr, u8)> {
    addresses::cidr(cx.require(text)?, text.as_str(), cx)
}

fn is_strictly_inside((inner, inner_length): (IpAddr, u8), (outer, outer_length): (IpAddr, u8)) -> bool {
    // An IPv4-mapped range holds IPv4 addresses, but the server compares the lengths as they are written.
    let unmapped = |address: IpAddr, length: u8| match (address, address.to_canonical()) {
        (IpAddr::V6(_), plain @ IpAddr::V4(_)) if length >= 96 => (plain, length - 96),
        _ => (address, length),
    };
    let (network, prefix) = unmapped(outer, outer_length);
    let shared_bits = match (unmapped(inner, inner_length).0, network) {
        (IpAddr::V4(inner), IpAddr::V4(outer)) => (inner.to_bits() ^ outer.to_bits()).leading_zeros(),
        (IpAddr::V6(inner), IpAddr::V6(outer)) => (inner.to_bits() ^ outer.to_bits()).leading_zeros(),
        _ => return false,
    };
    inner_length > outer_length && shared_bits >= prefix.into()
}
