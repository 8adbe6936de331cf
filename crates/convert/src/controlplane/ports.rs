//! A container's ports, and the Service ports that lead to them.

use foldhash::{HashMap, HashSet};
use podwright_check::api::IntOrString;
use podwright_check::api::core_v1::{Container, ContainerPort, Probe, ServicePort};
use podwright_document::view::View;
use podwright_document::{Node, map};

use super::context::Context;
use super::services::{Services, is_tcp};
use super::values::{caused_by, cover, first_of_each, glance};
use super::workload::Workload;
use super::{Protocol, rules};

/// A way to point at a container port.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target<'a> {
    Number(i64),
    Name(&'a str),
}

/// The Service ports that lead to one workload.
pub(super) struct Ports<'a> {
    /// By where they lead, each with its place in the order in which they are asked.
    served: HashMap<Target<'a>, Vec<(usize, ServicePort<'a>)>>,
    /// Those that lead to a sole container that declares no port. Kubernetes needs no declaration.
    implied: Vec<ServicePort<'a>>,
}

impl<'a> Target<'a> {
    pub(super) fn of(port: IntOrString<'a>) -> Option<Self> {
        let name = || Some(Self::Name(port.text().non_empty()?.as_str()));
        port.int().get().filter(|&number| number != 0).map(Self::Number).or_else(name)
    }

    /// Where a Service port leads.
    pub(super) fn behind(port: ServicePort<'a>) -> Option<Self> {
        Self::of(port.target_port()).or(port.port().get().map(Self::Number))
    }

    pub(super) fn number_in(self, containers: impl IntoIterator<Item = Container<'a>>) -> Option<i64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Name(name) => {
                let mut ports = containers.into_iter().flat_map(|container| container.ports().iter());
                ports.find(|port| port.name() == name)?.container_port().get()
            }
        }
    }

    fn both_of(port: ContainerPort<'a>) -> [Self; 2] {
        [Self::Number(port.container_port().or(0)), Self::Name(port.name().as_str())]
    }
}

impl<'a> Ports<'a> {
    pub(super) fn new(workload: &Workload<'a>, services: &Services<'a>, cx: &mut Context<'a>) -> Self {
        let mut served: HashMap<_, Vec<_>> = HashMap::default();
        for (order, port) in services.around(workload).flat_map(|service| service.ports()).enumerate() {
            served.entry(Target::behind(port).unwrap_or(Target::Number(0))).or_default().push((order, port));
        }

        let declared = workload.containers.iter().flat_map(|container| container.ports().iter());
        let declared: HashSet<_> = declared.flat_map(Target::both_of).collect();
        let has_bare_container = workload.containers.len() == 1 && declared.is_empty();
        let mut implied = Vec::new();
        let selecting = services.selecting(workload).flat_map(|service| service.ports());
        for port in selecting.filter(|&port| is_tcp(port)) {
            match Target::behind(port) {
                Some(target) if declared.contains(&target) => {}
                Some(Target::Number(_)) if has_bare_container => implied.push(port),
                _ => {
                    let (at, object) = (destination(port), workload.object);
                    cx.warning(
                        rules::LOSS,
                        at,
                        format!("port {at} is left out: no container of {object} declares it"),
                    )
                    .help("add it to the `ports` of the container that listens on it");
                }
            }
        }
        Self { served, implied: first_of_each(implied, |&port| Target::behind(port)) }
    }

    pub(super) fn convert(&self, container: Container<'a>, cx: &mut Context<'a>) -> Option<Node> {
        let mut ports = Vec::new();
        for port in container.ports().iter() {
            let transport = port.protocol();
            if transport.or("TCP") != "TCP" {
                cx.error(
                    rules::UNSUPPORTED,
                    transport,
                    format!("Control Plane carries only TCP, not {transport}"),
                );
            }
            let number = port.container_port();
            ports.push(self.port(caused_by(number, number.or(0)), port.name().as_str(), container, cx));
        }
        for &port in &self.implied {
            let number = destination(port);
            ports.push(self.port(caused_by(number, number.int().or(0)), "", container, cx));
        }
        (container.ports().is_set() || !ports.is_empty()).then(|| ports.into())
    }

    fn port(&self, number: Node, name: &'a str, container: Container<'a>, cx: &Context<'a>) -> Node {
        let inferred = self.protocol(number.as_int().unwrap_or_default(), name, container);
        map! { "protocol" => cx.options.protocol.unwrap_or(inferred).name(), "number" => number }
    }

    fn protocol(&self, number: i64, name: &'a str, container: Container<'a>) -> Protocol {
        let targets = [Target::Number(number), Target::Name(name)];
        let mut served: Vec<_> =
            targets.iter().filter_map(|target| self.served.get(target)).flatten().collect();
        served.sort_by_key(|(order, _)| order);

        let stated =
            |port: ServicePort<'a>| Protocol::from_app_protocol(glance(port).app_protocol().as_str());
        if let Some(protocol) = served.iter().find_map(|&&(_, port)| stated(port)) {
            let agreeing = served.iter().filter(|&&&(_, port)| stated(port) == Some(protocol));
            agreeing.for_each(|(_, port)| cover(port.app_protocol()));
            return protocol;
        }
        let names = served.iter().map(|(_, port)| port.name().as_str()).chain([name]);
        let probes = [container.readiness_probe(), container.liveness_probe()];
        let probed = probes.into_iter().filter_map(probed).find(|(target, _)| targets.contains(target));
        let hints = names.filter_map(Protocol::from_name).chain(probed.map(|(_, protocol)| protocol));
        hints.chain(Protocol::from_number(number)).max().unwrap_or(Protocol::Tcp)
    }
}

/// The field that says where a Service port leads.
fn destination(port: ServicePort<'_>) -> IntOrString<'_> {
    if Target::of(port.target_port()).is_some() { port.target_port() } else { View::new(port.port().field()) }
}

/// The port that a probe asks, and what it speaks to it.
fn probed(probe: Probe<'_>) -> Option<(Target<'_>, Protocol)> {
    let handlers = [("grpc", Protocol::Grpc), ("httpGet", Protocol::Http), ("tcpSocket", Protocol::Tcp)];
    handlers
        .into_iter()
        .find_map(|(key, protocol)| Some((Target::of(probe.field().child(key).get("port"))?, protocol)))
}
