//! Containers' ports.

use podwright_document::view::{Int, View};

use super::Pod;
use crate::api::core_v1::{Container, ContainerPort};
use crate::context::Context;
use crate::kinds::addresses::{PORTS, PROTOCOLS};
use crate::names::Name;
use crate::rules;

pub(super) fn check(container: Container<'_>, cx: &mut Context<'_>) {
    let ports = container.ports();
    cx.unique_texts("port name", ports.iter().map(ContainerPort::name));
    for port in ports.iter() {
        cx.optional_name(port.name(), Name::Port);
        cx.required_within(port.container_port(), PORTS);
        if let Some(on_host) = port.host_port().non_zero() {
            cx.within(on_host, PORTS);
        }
        cx.optional_choice(port.protocol(), &PROTOCOLS);
    }
}

/// The ports that the pod takes on its node.
pub(super) fn on_host(pod: Pod<'_>, cx: &mut Context<'_>) {
    let ports = pod.spec.containers().iter().flat_map(|container| container.ports().iter());
    // Init containers run one at a time, so each clashes only with itself.
    for init in pod.spec.init_containers().iter() {
        distinct(pod, init.ports().iter(), cx);
    }
    distinct(pod, ports.clone(), cx);

    let host_network = pod.spec.host_network();
    for port in ports.filter(|_| host_network.is_true()) {
        let (inner, outer) = (port.container_port(), port.host_port());
        if outer.non_zero().is_some() && outer.get() != inner.get() {
            cx.error(rules::CONFLICT, outer, "on the host's network, `hostPort` must equal `containerPort`")
                .see(inner, "the container's port")
                .see(host_network, "the host's network")
                .help("remove `hostPort`");
        }
    }
}

fn distinct<'a>(pod: Pod<'a>, ports: impl Iterator<Item = ContainerPort<'a>> + Clone, cx: &mut Context<'_>) {
    let unique = |number: fn(ContainerPort<'a>) -> Option<Int<'a>>, cx: &mut Context<'_>| {
        let taken = ports.clone().filter_map(|port| {
            let number = number(port)?;
            Some(((number.get(), port.protocol().or("TCP"), port.host_ip().as_str()), number))
        });
        cx.unique("host port", taken);
    };
    let before = cx.len();
    unique(|port| port.host_port().non_zero(), cx);
    if pod.spec.host_network().is_true() && cx.len() == before {
        let defaulted =
            |port: ContainerPort<'a>| port.host_port().non_zero().or_else(|| port.container_port().present());
        pod.once_created(cx, |cx| unique(defaulted, cx));
    }
}
