//! Ingresses, which become one `domain` for each host.

use std::cmp::Reverse;
use std::collections::hash_map::Entry as Slot;

use foldhash::HashMap;
use podwright_check::api::core_v1;
use podwright_check::api::networking_v1::{HTTPIngressPath, Ingress, IngressRule, IngressServiceBackend};
use podwright_document::view::{Text, View};
use podwright_document::{Entry, Map, Node, Quoted, map};

use super::context::Context;
use super::inputs::{Kind, Object};
use super::ports::Target;
use super::rules;
use super::services::{Service, Services};
use super::values::{caused_by, cover, first_of_each, glance, text};
use super::workload::Workload;

/// The rules for one host, from any number of Ingresses.
struct Domain<'a> {
    name: &'a str,
    rules: Vec<(&'a Object<'a>, IngressRule<'a>)>,
}

struct Route<'a> {
    path: Text<'a>,
    is_exact: bool,
    workload: &'a str,
    port: Option<i64>,
}

/// The domains, each with the position of the first Ingress that names its host.
pub(super) fn convert<'a>(services: &Services<'a>, cx: &mut Context<'a>) -> Vec<(usize, Node)> {
    let (mut domains, mut places) = (Vec::<Domain>::new(), HashMap::default());
    for ingress in cx.inputs.of(Kind::Ingress) {
        let spec = ingress.read::<Ingress>().spec();
        if spec.rules().is_empty() {
            cx.error(
                rules::UNSUPPORTED,
                spec.rules(),
                format!("{ingress} has no rules to make a domain from"),
            )
            .given(spec);
        }
        for rule in spec.rules().iter() {
            let Some(name) = domain_name(rule, cx) else { continue };
            let place = *places.entry(name).or_insert(domains.len());
            match domains.get_mut(place) {
                Some(domain) => domain.rules.push((ingress, rule)),
                None => domains.push(Domain { name, rules: vec![(ingress, rule)] }),
            }
        }
    }
    domains.iter().filter_map(|domain| domain.convert(services, cx)).collect()
}

fn domain_name<'a>(rule: IngressRule<'a>, cx: &mut Context<'a>) -> Option<&'a str> {
    let Some(host) = rule.host().non_empty() else {
        cx.skip(rule, "the rule is left out: a domain needs a `host`")
            .help("its workloads are still public, at the addresses that the platform gives them");
        return None;
    };
    if rule.http().paths().is_empty() {
        cx.error(
            rules::UNSUPPORTED,
            rule.http().paths(),
            format!("the rule for {host} has no paths to route"),
        )
        .given(rule);
    }
    let parent = host.as_str().strip_prefix("*.");
    if parent.is_some() {
        cx.warning(
            rules::CHANGE,
            host,
            format!("{host} works only if the GVC has a dedicated load balancer"),
        );
    }
    Some(parent.unwrap_or(host.as_str()))
}

impl<'a> Domain<'a> {
    fn convert(&self, services: &Services<'a>, cx: &mut Context<'a>) -> Option<(usize, Node)> {
        let &(first, first_rule) = self.rules.first()?;
        let paths = self
            .rules
            .iter()
            .flat_map(|&(ingress, rule)| rule.http().paths().iter().map(move |path| (ingress, path)));
        let routes: Vec<_> =
            paths.filter_map(|(ingress, path)| Route::new(path, ingress, services, cx)).collect();
        let mut routes = distinct(routes, cx);
        // The platform sorts prefixes itself, but takes the routes as they come once one is a regex.
        if routes.iter().any(|route| route.is_exact) {
            routes.sort_by_key(|route| (!route.is_exact).then(|| Reverse(route.path().len())));
        }
        let routes =
            caused_by(first_rule.host(), routes.iter().map(|route| route.convert(cx)).collect::<Node>());
        let has_wildcard = self.rules.iter().any(|(_, rule)| rule.host().as_str().starts_with('*'));
        let domain = map! {
            "kind" => "domain",
            "name" => self.name,
            "description" => format!("Converted from K8s Ingress: {}", first.name.as_str()),
            "tags" => self.tags(),
            "spec" => map! {
                "dnsMode" => "cname",
                "certChallengeType" => "http01",
                "acceptAllSubdomains" => has_wildcard.then_some(true),
                "ports" => vec![map! { "number" => 443, "protocol" => "http2", "routes" => routes }],
            },
        };
        Some((first.position, domain))
    }

    /// The labels of all its Ingresses. Where they disagree the first wins, and the others stay unread.
    fn tags(&self) -> Option<Map> {
        let ingresses =
            first_of_each(self.rules.iter().map(|&(ingress, _)| ingress), |ingress| ingress.position);
        let labels: Vec<_> = ingresses
            .iter()
            .filter_map(|each| each.read::<Ingress>().metadata().labels().present())
            .collect();
        let (mut tags, mut values) = (Vec::new(), HashMap::default());
        for (key, value) in labels.iter().flat_map(|labels| labels.iter()) {
            match values.entry(key) {
                Slot::Vacant(free) => {
                    free.insert(value.as_str());
                    tags.push(Entry::new(key, text(value)));
                }
                Slot::Occupied(first) if glance(value) == *first.get() => cover(value),
                Slot::Occupied(_) => {}
            }
        }
        (!labels.is_empty()).then(|| tags.into())
    }
}

/// Drops exact repeats, and warns of a path that leads to two places.
fn distinct<'a>(routes: Vec<Route<'a>>, cx: &mut Context<'a>) -> Vec<Route<'a>> {
    let routes = first_of_each(routes, |route| (route.path(), route.is_exact, route.workload, route.port));
    let mut firsts = HashMap::default();
    for route in &routes {
        if let Some(earlier) = firsts.insert((route.path(), route.is_exact), route.path) {
            let message = format!(
                "the domain already routes {} elsewhere, so this route gets no requests",
                Quoted(route.path())
            );
            cx.warning(rules::CHANGE, route.path, message).see(earlier, "routed here");
        }
    }
    routes
}

impl<'a> Route<'a> {
    fn new(
        path: HTTPIngressPath<'a>,
        ingress: &Object<'a>,
        services: &Services<'a>,
        cx: &mut Context<'a>,
    ) -> Option<Self> {
        let Some(backend) = path.backend().service().present() else {
            cx.error(rules::UNSUPPORTED, path.backend(), "a domain can route only to a Service");
            return None;
        };
        let name = backend.name();
        let Some(service) = services.find(ingress.namespace(), name.as_str()) else {
            let namespace = Quoted(ingress.namespace());
            let message =
                format!("{ingress} needs Service {name} in namespace {namespace}, which is not in the input");
            cx.error(rules::REFERENCE, name, message).given(backend).help("add the file that defines it");
            return None;
        };
        let workload = routed_workload(service, name, cx)?;
        let port = container_port(backend, service, workload);
        if port.is_none() {
            let message = format!(
                "the route has no port: this one does not lead through {} to a container",
                service.object
            );
            cx.warning(rules::REFERENCE, backend.port(), message);
        }
        Some(Self {
            path: path.path(),
            is_exact: path.path_type() == "Exact",
            workload: workload.name(),
            port,
        })
    }

    fn path(&self) -> &'a str {
        self.path.or("/")
    }

    fn convert(&self, cx: &Context<'_>) -> Node {
        map! {
            "prefix" => (!self.is_exact).then(|| caused_by(self.path, self.path())),
            "regex" => self.is_exact.then(|| exact_regex(self.path())),
            "workloadLink" => format!("//gvc/{}/workload/{}", cx.options.gvc, self.workload),
            "port" => self.port,
        }
    }
}

fn routed_workload<'a>(
    service: &Service<'a>,
    name: Text<'a>,
    cx: &mut Context<'a>,
) -> Option<&'a Workload<'a>> {
    let mut workloads = service.workloads.iter().copied().filter(|workload| !workload.is_cron());
    let (first, object) = (workloads.next(), service.object);
    match (first, workloads.next()) {
        (None, _) => {
            let selector = object.glance::<core_v1::Service>().spec().selector();
            cx.error(
                rules::REFERENCE,
                name,
                format!("{object} selects no workload in the input that can serve requests"),
            )
            .see(selector, "its selector");
        }
        (Some(first), Some(second)) => {
            let (first, second) = (first.object, second.object);
            cx.warning(
                rules::CHANGE,
                name,
                format!("the route leads only to {first}, though {object} also selects {second}"),
            );
        }
        (Some(_), None) => {}
    }
    first
}

fn container_port<'a>(
    backend: IngressServiceBackend<'a>,
    service: &Service<'a>,
    workload: &Workload<'a>,
) -> Option<i64> {
    let (number, name) = (backend.port().number().non_zero(), backend.port().name());
    let port = service.ports().find(|port| match number {
        Some(number) => port.port().get() == number.get(),
        None => port.name() == name.as_str(),
    })?;
    Target::behind(port)?.number_in(workload.containers.iter().copied())
}

fn exact_regex(path: &str) -> String {
    let escaped =
        path.chars().flat_map(|c| r".*+?^${}()|[]\".contains(c).then_some('\\').into_iter().chain([c]));
    format!("^{}$", escaped.collect::<String>())
}
