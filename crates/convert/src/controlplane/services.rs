//! Which Services lead to which workloads, and whom they let in.

use foldhash::{HashMap, HashSet};
use podwright_check::api::core_v1::{self, ServicePort};
use podwright_check::api::discovery_v1::EndpointSlice;
use podwright_check::api::networking_v1::Ingress;
use podwright_document::view::{Text, View};
use podwright_document::{Node, map};

use super::context::Context;
use super::inputs::{Inputs, Kind, Object};
use super::values::{cover, first_of_each, glance};
use super::workload::Workload;

const EVERYONE: &str = "0.0.0.0/0";
/// What `loadBalancerSourceRanges` replaced, and clouds still honour.
const RANGES_ANNOTATION: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

/// A Service and what it leads to.
pub(super) struct Service<'a> {
    pub(super) object: &'a Object<'a>,
    /// The workloads that its selector matches, in input order.
    pub(super) workloads: Vec<&'a Workload<'a>>,
    /// The addresses on the internet that can reach it.
    open_to: Vec<&'a str>,
}

/// Every Service, by namespace and name, and for each workload those that lead to it.
pub(super) struct Services<'a> {
    by_name: HashMap<Name<'a>, Service<'a>>,
    /// By the position of the workload's object.
    selecting: HashMap<usize, Vec<Name<'a>>>,
    /// By the name of the pod template that an EndpointSlice has as an endpoint.
    sliced: HashMap<Name<'a>, Vec<Name<'a>>>,
}

/// A namespace and a name in it.
type Name<'a> = (&'a str, &'a str);

/// The workloads that have each label, by namespace, key and value.
struct LabelIndex<'a>(HashMap<[&'a str; 3], Vec<&'a Workload<'a>>>);

impl<'a> Services<'a> {
    pub(super) fn new(workloads: &'a [Workload<'a>], cx: &mut Context<'a>) -> Self {
        let inputs = cx.inputs;
        let (index, backends) = (LabelIndex::new(workloads), ingress_backends(inputs));
        let (by_name, selecting) = Default::default();
        let mut services = Self { by_name, selecting, sliced: sliced(inputs, workloads) };
        for object in inputs.of(Kind::Service) {
            let name = (object.namespace(), object.name.as_str());
            let mut service = Service { object, workloads: index.select(object), open_to: Vec::new() };
            let ports = object.glance::<core_v1::Service>().spec().ports().len().max(1);
            if !cx.may_copy(ports.saturating_mul(service.workloads.len()), object.name) {
                break;
            }
            for workload in &service.workloads {
                services.selecting.entry(workload.object.position).or_default().push(name);
            }
            if !service.workloads.is_empty() {
                let ranges = read_access(object, cx);
                service.open_to = if backends.contains(&name) { vec![EVERYONE] } else { ranges };
            }
            services.by_name.entry(name).or_insert(service);
        }
        services
    }

    pub(super) fn find(&self, namespace: &'a str, name: &'a str) -> Option<&Service<'a>> {
        self.by_name.get(&(namespace, name))
    }

    /// The Services whose selector matches the workload's pods.
    pub(super) fn selecting(&self, workload: &Workload<'a>) -> impl Iterator<Item = &Service<'a>> {
        self.selecting
            .get(&workload.object.position)
            .into_iter()
            .flatten()
            .filter_map(|name| self.by_name.get(name))
    }

    /// Those, and the Services that are tied to the workload by name.
    pub(super) fn around(&self, workload: &Workload<'a>) -> impl Iterator<Item = &Service<'a>> {
        let namespace = workload.object.namespace();
        let sliced = self.sliced.get(&template_name(workload)).into_iter().flatten().copied();
        let named = [workload.spec.get::<Text>("serviceName"), glance(workload.pod.subdomain())];
        let tied = sliced.chain(named.map(|name| (namespace, name.as_str())));
        let all = self.selecting(workload).chain(tied.filter_map(|name| self.by_name.get(&name)));
        first_of_each(all, |service| service.object.position).into_iter()
    }

    pub(super) fn firewall(&self, workload: &Workload<'a>) -> Node {
        let ranges = self.selecting(workload).flat_map(|service| &service.open_to).copied();
        let ranges = first_of_each(ranges, |&range| range);
        map! {
            "external" => map! {
                "inboundAllowCIDR" => if ranges.contains(&EVERYONE) { vec![EVERYONE] } else { ranges },
                "outboundAllowCIDR" => vec![EVERYONE],
            },
            "internal" => map! { "inboundAllowType" => "none", "inboundAllowWorkload" => Vec::<Node>::new() },
        }
    }
}

impl<'a> Service<'a> {
    /// The ports, whose own names and numbers give way to those of the platform's endpoints.
    pub(super) fn ports(&self) -> impl Iterator<Item = ServicePort<'a>> + use<'a> {
        self.object.read::<core_v1::Service>().spec().ports().iter().inspect(|port| {
            cover(port.name());
            cover(port.port());
            if is_tcp(*port) {
                cover(port.protocol());
            }
        })
    }
}

impl<'a> LabelIndex<'a> {
    fn new(workloads: &'a [Workload<'a>]) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::default();
        for workload in workloads {
            for (key, value) in glance(workload.template.metadata().labels()).iter() {
                index.entry([workload.object.namespace(), key, value.as_str()]).or_default().push(workload);
            }
        }
        Self(index)
    }

    /// Tries only the workloads that have the selector's rarest label. An empty selector matches none.
    fn select(&self, service: &Object<'a>) -> Vec<&'a Workload<'a>> {
        let selector = service.glance::<core_v1::Service>().spec().selector();
        let having = |(key, value): (&'a str, Text<'a>)| {
            self.0.get(&[service.namespace(), key, value.as_str()]).map_or(&[][..], Vec::as_slice)
        };
        let candidates =
            selector.iter().map(having).min_by_key(|workloads| workloads.len()).unwrap_or_default();
        candidates.iter().copied().filter(|workload| workload.labels.include(selector)).collect()
    }
}

pub(super) fn is_tcp(port: ServicePort<'_>) -> bool {
    glance(port).protocol().or("TCP") == "TCP"
}

/// The addresses that a Service itself lets in from the internet. Access from inside is reported as lost.
fn read_access<'a>(object: &Object<'a>, cx: &mut Context<'a>) -> Vec<&'a str> {
    let service: core_v1::Service = object.read();
    let (spec, annotations) = (service.spec(), service.metadata().annotations());
    cover(spec.selector());
    let is_balanced = spec.r#type() == "LoadBalancer";
    let private_mark =
        annotations.iter().find(|&(key, value)| is_balanced && marks_private(key, glance(value).as_str()));
    if !is_balanced || private_mark.is_some() {
        cover(spec.cluster_ip());
        cover(spec.cluster_ips());
        let at = private_mark.map(|(_, value)| value).or(spec.r#type().present()).unwrap_or(object.name);
        cx.skip(at, format!("{object} gives no private access: the firewall lets no other workload in"))
            .help("name its callers in `firewallConfig.internal` of the workload");
        return Vec::new();
    }
    let mut ranges: Vec<_> =
        spec.load_balancer_source_ranges().iter().map(|range| range.as_str().trim()).collect();
    if ranges.is_empty() {
        let listed = annotations.get(RANGES_ANNOTATION).as_str().split(',');
        ranges.extend(listed.map(str::trim).filter(|range| !range.is_empty()));
    }
    if ranges.is_empty() { vec![EVERYONE] } else { ranges }
}

/// Whether an annotation keeps a cloud's load balancer off the internet. Each cloud has its own key.
fn marks_private(key: &str, value: &str) -> bool {
    let name = key.rsplit('/').next().unwrap_or(key);
    let says = |word: &str| value.eq_ignore_ascii_case(word);
    let is_switch =
        ["-load-balancer-internal", "-internal-load-balancer"].iter().any(|end| name.ends_with(end));
    let is_choice = ["-type", "-scheme"].iter().any(|end| name.ends_with(end));
    is_switch && !says("false") || is_choice && ["internal", "intranet", "private"].into_iter().any(says)
}

/// The Services that an Ingress rule sends traffic to.
fn ingress_backends<'a>(inputs: &Inputs<'a>) -> HashSet<Name<'a>> {
    let of_one = |object: &Object<'a>| {
        let (namespace, rules) = (object.namespace(), object.glance::<Ingress>().spec().rules());
        let paths = rules.iter().flat_map(|rule| rule.http().paths().iter());
        paths.map(move |path| (namespace, path.backend().service().name().as_str()))
    };
    inputs.of(Kind::Ingress).flat_map(of_one).collect()
}

fn template_name<'a>(workload: &Workload<'a>) -> Name<'a> {
    (workload.object.namespace(), glance(workload.template.metadata().name()).as_str())
}

/// For each pod template that an EndpointSlice names, the Services that the slices belong to.
fn sliced<'a>(inputs: &Inputs<'a>, workloads: &[Workload<'a>]) -> HashMap<Name<'a>, Vec<Name<'a>>> {
    let named = workloads.iter().map(template_name).filter(|(_, name)| !name.is_empty());
    let mut sliced: HashMap<_, _> = named.map(|name| (name, Vec::new())).collect();
    for object in inputs.of(Kind::EndpointSlice) {
        for endpoint in object.glance::<EndpointSlice>().endpoints().iter() {
            let target = endpoint.target_ref();
            let pod = (target.namespace().or(object.namespace()), target.name().as_str());
            if let Some(services) = sliced.get_mut(&pod).filter(|_| pod.0 == object.namespace()) {
                let labels = object.read::<EndpointSlice>().metadata().labels();
                services.push((pod.0, labels.get("kubernetes.io/service-name").as_str()));
            }
        }
    }
    sliced
}
