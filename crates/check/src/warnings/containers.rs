//! Warnings about containers' resources, variables and ports.

use super::{repeats, rules, whole_bytes};
use crate::api::Workload;
use crate::api::core_v1::{Container, ContainerPort};
use crate::context::Context;

pub(super) fn check(workload: Workload<'_>, cx: &mut Context<'_>) {
    let mut ports = Vec::new();
    for container in workload.spec().all_containers() {
        let resources = container.resources();
        for (name, amount) in resources.requests().iter().chain(resources.limits().iter()) {
            if matches!(name, "memory" | "ephemeral-storage") {
                whole_bytes(amount, cx);
            }
        }
        variables(container, cx);
        ports.extend(container.ports().iter());
    }
    // The server fills in the host ports of a Pod on the host's network, but not those of a template.
    let binds_all = workload.kind == "Pod" && workload.spec().host_network().is_true();
    for port in
        ports.iter().filter(|port| !port.host_ip().is_empty() && port.host_port().or(0) == 0 && !binds_all)
    {
        cx.warning(rules::NO_EFFECT, port.host_ip(), "`hostIP` does nothing without a `hostPort`").on_key();
    }
    shared_ports(&ports, cx);
}

fn variables(container: Container<'_>, cx: &mut Context<'_>) {
    for (earlier, variable) in repeats(container.env().iter(), |variable| variable.name().as_str()) {
        let (name, value) = (variable.name(), variable.value().as_str());
        let reference = format!("$({})", name.as_str());
        let extends_it = value.contains(&reference) && value != reference;
        if !extends_it && !name.is_empty() {
            cx.warning(
                rules::SHADOWED,
                name,
                format!("the variable {name} is set again, which hides its earlier value"),
            )
            .see(earlier.name(), "also set here")
            .given(variable.value())
            .help("remove one: `kubectl apply` may drop both when either changes");
        }
    }
}

fn shared_ports(ports: &[ContainerPort<'_>], cx: &mut Context<'_>) {
    let numbered = ports.iter().filter(|port| port.container_port().get().is_some());
    for (earlier, port) in repeats(numbered, |port| (port.container_port().get(), port.protocol().or("TCP")))
    {
        let (one, other) = (earlier.host_port().or(0), port.host_port().or(0));
        let (one_ip, other_ip) = (earlier.host_ip(), port.host_ip());
        let same_address = one_ip.is_empty() || other_ip.is_empty() || one_ip == other_ip.as_str();
        if one == 0 || other == 0 || one == other && same_address {
            let number = port.container_port();
            cx.warning(rules::SHADOWED, number, format!("the pod declares port {number} twice"))
                .see(earlier.container_port(), "also declared here")
                .given(*port)
                .given(*earlier)
                .help("a pod's containers share one network, so declare each port once");
        }
    }
    let names = ports.iter().filter(|port| !port.name().is_empty());
    for (earlier, port) in repeats(names, |port| port.name().as_str()) {
        let name = port.name();
        cx.warning(
            rules::SHADOWED,
            name,
            format!("two ports are named {name}, and a Service finds only the first"),
        )
        .see(earlier.name(), "also used here");
    }
}
