//! The ports that Services ask of pods, and Ingresses of Services.

use std::fmt;
use std::hash::BuildHasher;

use compact_str::CompactString;
use foldhash::quality::FixedState;
use podwright_document::view::{Dict, Field, Text, View};
use podwright_document::{Finding, Quoted, one_of};

use super::facts::{Details, Facts, literal};
use super::place::{Place, Route};
use super::rules::MISSING_PORT;
use super::scope::Scope;
use crate::api::Workload;
use crate::api::core_v1::Service;
use crate::api::networking_v1::{Ingress, IngressBackend};

/// With more ports than this an object is not compared, which bounds the work for each reference.
const MOST_PORTS: usize = 64;

/// The hash of a namespace, a label's key and its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label(u64);

/// What a Service sees of a workload's pods.
#[derive(Debug)]
pub(super) struct Pods {
    /// Sorted.
    pub(super) labels: Box<[Label]>,
    /// `None` if some are not known.
    ports: Option<Box<[Port]>>,
    /// A container need not declare what it listens on, and one that declares nothing may listen anywhere.
    all_declare_ports: bool,
}

#[derive(Debug)]
pub(super) struct ServicePorts {
    selector: Box<[Label]>,
    /// `None` if some are not known, or if traffic does not go by them.
    ports: Option<Box<[Port]>>,
    targets: Box<[Target]>,
    is_headless: bool,
}

/// A Service that an Ingress sends traffic to.
#[derive(Debug)]
pub(super) struct Backend {
    service: CompactString,
    target: Target,
}

#[derive(Debug)]
struct Port {
    name: CompactString,
    number: i64,
    protocol: Protocol,
}

/// A port that is asked for.
#[derive(Debug)]
struct Target {
    port: NameOrNumber,
    protocol: Protocol,
    place: Place,
}

#[derive(Debug)]
enum NameOrNumber {
    Name(CompactString),
    Number(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Protocol {
    Tcp,
    Udp,
    Sctp,
}

fn labels(labels: Dict<'_, Text<'_>>, namespace: &str) -> Box<[Label]> {
    let hash = |(key, value): (&str, Text<'_>)| {
        Label(FixedState::default().hash_one((namespace, key, value.as_str())))
    };
    let mut labels: Box<[Label]> = labels.iter().map(hash).collect();
    labels.sort_unstable();
    labels
}

fn known_ports(ports: impl Iterator<Item = Option<Port>>) -> Option<Box<[Port]>> {
    ports.collect::<Option<Box<[Port]>>>().filter(|ports| ports.len() <= MOST_PORTS)
}

impl Pods {
    pub(super) fn of(workload: Workload<'_>, namespace: &str) -> Self {
        let spec = workload.spec();
        let sidecars = spec.init_containers().iter().filter(|container| container.is_sidecar());
        let containers = spec.containers().iter().chain(sidecars);
        let ports = containers.clone().flat_map(|container| container.ports().iter());
        Self {
            labels: labels(workload.metadata().labels(), namespace),
            ports: known_ports(
                ports.map(|port| Port::of(port.name(), port.container_port().get(), port.protocol())),
            ),
            all_declare_ports: containers.into_iter().all(|container| !container.ports().is_empty()),
        }
    }

    pub(super) fn has_labels(&self, selector: &[Label]) -> bool {
        selector.iter().all(|label| self.labels.binary_search(label).is_ok())
    }

    fn lacks(&self, target: &Target) -> bool {
        let is_certain = matches!(target.port, NameOrNumber::Name(_))
            || self.all_declare_ports && self.ports.as_deref().is_some_and(|ports| !ports.is_empty());
        is_certain && target.is_missing_from(self.ports.as_deref())
    }
}

impl ServicePorts {
    pub(super) fn of(service: Service<'_>, namespace: &str) -> Self {
        let spec = service.spec();
        let routed = Some(spec.ports()).filter(|_| spec.r#type() != "ExternalName");
        let ports = routed.and_then(|ports| {
            known_ports(ports.iter().map(|port| Port::of(port.name(), port.port().get(), port.protocol())))
        });
        let targets =
            spec.ports().iter().enumerate().filter(|_| ports.is_some()).filter_map(|(index, port)| {
                let route = Route::to("spec").item("ports[]", index);
                let target = port.target_port().field();
                match target.node().filter(|node| node.as_int() != Some(0) && node.as_str() != Some("")) {
                    Some(_) => Target::of(target, port.protocol(), route.then("targetPort")),
                    None => Target::of(port.port().field(), port.protocol(), route.then("port")),
                }
            });
        let targets = targets.collect();
        Self {
            selector: labels(spec.selector(), namespace),
            ports,
            targets,
            is_headless: spec.cluster_ip() == "None",
        }
    }
}

pub(super) fn backends(ingress: Ingress<'_>) -> Vec<Backend> {
    let of = |backend: IngressBackend<'_>, route: Route| {
        let (service, port) = (backend.service(), backend.service().port());
        let (field, piece) = match port.name().non_empty() {
            Some(name) => (name.field(), "service.port.name"),
            None => (port.number().field(), "service.port.number"),
        };
        let port = NameOrNumber::of(field)?;
        let target = Target { port, protocol: Protocol::Tcp, place: Place::of(field, route.then(piece))? };
        Some(Backend { service: literal(service.name())?.into(), target })
    };
    let mut backends = Vec::from_iter(of(ingress.spec().default_backend(), Route::to("spec.defaultBackend")));
    for (index, rule) in ingress.spec().rules().iter().enumerate() {
        for (position, path) in rule.http().paths().iter().enumerate() {
            let route =
                Route::to("spec").item("rules[]", index).item("http.paths[]", position).then("backend");
            backends.extend(of(path.backend(), route));
        }
    }
    backends
}

pub(super) fn check(object: &Facts, scope: &Scope<'_, '_>, report: &mut impl FnMut(Finding)) {
    match &object.details {
        Details::Service(service) => check_service(service, scope, report),
        Details::Ingress(backends) => {
            backends.iter().filter_map(|backend| check_backend(object, backend, scope)).for_each(report)
        }
        _ => {}
    }
}

fn check_service(service: &ServicePorts, scope: &Scope<'_, '_>, report: &mut impl FnMut(Finding)) {
    let workloads = scope.selected(&service.selector);
    let Some(workload @ Facts { details: Details::Workload(pods, _), .. }) = workloads.first() else {
        return;
    };
    let all_lack = |target: &Target| {
        workloads
            .iter()
            .all(|workload| matches!(&workload.details, Details::Workload(pods, _) if pods.lacks(target)))
    };
    // An undeclared number works if the program listens on it, and a headless Service's port is often a
    // dummy. So a number is in doubt only where the Service reaches no declared port at all.
    let reaches_nothing = !service.is_headless && service.targets.iter().all(all_lack);
    for target in service.targets.iter().filter(|target| all_lack(target)) {
        let message = match target.port {
            NameOrNumber::Name(_) => format!("the selected pods have no {target}, so it gets no traffic"),
            NameOrNumber::Number(_) if reaches_nothing => format!("the selected pods declare no {target}"),
            NameOrNumber::Number(_) => continue,
        };
        let finding = target.place.warning(MISSING_PORT, message);
        let finding = finding.with_related(
            workload.name.origin(),
            format!("the pods are those of this {}", workload.identity.kind),
        );
        report(match target.choices(pods.ports.as_deref()) {
            Some(choices) => {
                finding.with_help(format!("set `targetPort` to {choices}, or add the port to a container"))
            }
            None => finding.with_help("add the port to a container's `ports`"),
        });
    }
}

fn check_backend(
    ingress: &Facts,
    Backend { service, target }: &Backend,
    scope: &Scope<'_, '_>,
) -> Option<Finding> {
    fn ports_of(service: &Facts) -> Option<&[Port]> {
        if let Details::Service(service) = &service.details { service.ports.as_deref() } else { None }
    }
    // With this name, the AWS Load Balancer Controller takes the backend from an annotation.
    let is_annotated = matches!(&target.port, NameOrNumber::Name(name) if name == "use-annotation");
    let services = scope.named(&ingress.identity.neighbour("Service", service));
    let service = services.first().filter(|_| !is_annotated)?;
    if !services.iter().all(|service| target.is_missing_from(ports_of(service))) {
        return None;
    }
    let finding = target.place.warning(MISSING_PORT, format!("{} has no {target}", service.identity));
    let help = target
        .choices(ports_of(service))
        .map(|choices| format!("a backend names the Service's own port: use {choices}"));
    Some(Finding { help, ..finding.with_related(service.name.origin(), "defined here") })
}

impl Port {
    fn of(name: Text<'_>, number: Option<i64>, protocol: Text<'_>) -> Option<Self> {
        let name = if name.is_empty() { "" } else { literal(name)? };
        Some(Self { name: name.into(), number: number?, protocol: Protocol::of(protocol)? })
    }
}

impl Target {
    fn of(field: Field<'_>, protocol: Text<'_>, route: Route) -> Option<Self> {
        Some(Self {
            port: NameOrNumber::of(field)?,
            protocol: Protocol::of(protocol)?,
            place: Place::of(field, route)?,
        })
    }

    fn is_missing_from(&self, ports: Option<&[Port]>) -> bool {
        let is_meant = |port: &Port| match &self.port {
            NameOrNumber::Name(name) => port.name == name && port.protocol == self.protocol,
            // Containers often leave out the protocol of a port that they only document.
            NameOrNumber::Number(number) => port.number == *number,
        };
        ports.is_some_and(|ports| !ports.iter().any(is_meant))
    }

    /// The ports that could be written in its place.
    fn choices(&self, ports: Option<&[Port]>) -> Option<String> {
        let spell = |port: &Port| match self.port {
            NameOrNumber::Name(_) if !port.name.is_empty() => port.name.to_string(),
            _ => port.number.to_string(),
        };
        let choices: Vec<_> =
            ports?.iter().filter(|port| port.protocol == self.protocol).map(spell).collect();
        (!choices.is_empty()).then(|| one_of(choices.iter().map(String::as_str)))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let protocol = match self.protocol {
            Protocol::Tcp => "TCP",
            Protocol::Udp => "UDP",
            Protocol::Sctp => "SCTP",
        };
        match &self.port {
            NameOrNumber::Name(name) => write!(f, "{protocol} port named {}", Quoted(name)),
            NameOrNumber::Number(number) => write!(f, "port {number}"),
        }
    }
}

impl NameOrNumber {
    fn of(field: Field<'_>) -> Option<Self> {
        let name = || literal(Text::new(field)).map(|name| Self::Name(name.into()));
        field.node()?.as_int().map(Self::Number).or_else(name)
    }
}

impl Protocol {
    fn of(protocol: Text<'_>) -> Option<Self> {
        match protocol.or("TCP") {
            "TCP" => Some(Self::Tcp),
            "UDP" => Some(Self::Udp),
            "SCTP" => Some(Self::Sctp),
            _ => None,
        }
    }
}
