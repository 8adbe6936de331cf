//! Ports, the firewall and domains.

use super::{App, Export, WEB, core, export, object, run};

const LISTENING: App = App { container: "ports: [{name: main, containerPort: 8080}]", ..WEB };
const CIDRS: &str = "firewallConfig/external/inboundAllowCIDR";
const ROUTES: &str = "domain/spec/ports/0/routes";
const LINK: &str = "workloadLink: '//gvc/{{GVC}}/workload/web'";

fn service(name: &str, port: &str, fields: &str) -> String {
    core("Service", name, &format!("spec: {{selector: {{app: web}}, ports: [{{{port}}}], {fields}}}"))
}

fn balancer(name: &str, fields: &str) -> String {
    service(name, "port: 80, targetPort: 8080", &format!("type: LoadBalancer, {fields}"))
}

fn rule(host: &str, paths: &[(&str, &str)]) -> String {
    let path = |(path_type, path): &(&str, &str)| {
        format!(
            "{{path: '{path}', pathType: {path_type}, backend: {{service: {{name: front, port: {{number: 80}}}}}}}}"
        )
    };
    format!(
        "{{host: '{host}', http: {{paths: [{}]}}}}",
        paths.iter().map(path).collect::<Vec<_>>().join(",\n  ")
    )
}

pub(super) fn ingress(name: &str, host: &str, paths: &[(&str, &str)]) -> String {
    object("networking.k8s.io/v1", "Ingress", name, &format!("spec: {{rules: [{}]}}", rule(host, paths)))
}

/// Exports Ingresses with the Service and workload behind them.
pub(super) fn routed(ingresses: &str) -> Export {
    LISTENING.with(
        &(balancer("front", "")
            .replace("port: 80, targetPort: 8080", "name: site, port: 80, targetPort: main")
            + ingresses),
    )
}

#[test]
fn f32_only_a_service_that_selects_the_pods_opens_them() {
    LISTENING.with(&balancer("front", "")).spec(CIDRS, "[0.0.0.0/0]").warns(&[]);
    for closed in [
        balancer("front, namespace: other", ""),
        balancer("front", "").replace("{app: web}", "{}"),
        balancer("front", "").replace("{app: web}", "{app: web, tier: db}"),
    ] {
        LISTENING.with(&closed).spec(CIDRS, "[]").warns(&["loss Service"]);
    }
    let elsewhere =
        ingress("site, namespace: other", "a.io", &[("Prefix", "/")]) + &service("front", "port: 80", "");
    assert_eq!(LISTENING.refused_with(&elsewhere), ["reference front"]);
}

#[test]
fn f33_source_ranges_limit_access() {
    let limited = balancer("one", "loadBalancerSourceRanges: [10.0.0.0/8]");
    let annotated = balancer(
        "two, annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: '1.2.3.0/24, 10.0.0.0/8'}",
        "",
    );
    LISTENING.with(&limited).spec(CIDRS, "[10.0.0.0/8]").warns(&[]);
    LISTENING.with(&(limited.clone() + &annotated)).spec(CIDRS, "[10.0.0.0/8, 1.2.3.0/24]").warns(&[]);
    LISTENING.with(&(limited + &balancer("open", ""))).spec(CIDRS, "[0.0.0.0/0]");
}

#[test]
fn an_internal_load_balancer_opens_nothing() {
    for (annotation, expected) in [
        ("networking.gke.io/load-balancer-type: Internal", "[]"),
        ("service.beta.kubernetes.io/aws-load-balancer-scheme: internal", "[]"),
        ("service.beta.kubernetes.io/azure-load-balancer-internal: 'true'", "[]"),
        ("service.beta.kubernetes.io/azure-load-balancer-internal: 'false'", "[0.0.0.0/0]"),
        ("service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing", "[0.0.0.0/0]"),
    ] {
        LISTENING.with(&balancer(&format!("front, annotations: {{{annotation}}}"), "")).spec(CIDRS, expected);
    }
}

#[test]
fn an_ingress_opens_a_private_service() {
    let private = service("front", "port: 80, targetPort: 8080", "");
    LISTENING.with(&private).spec(CIDRS, "[]");
    LISTENING.with(&(private + &ingress("site", "a.io", &[("Prefix", "/")]))).spec(CIDRS, "[0.0.0.0/0]");
}

#[test]
fn f34_a_backends_port_may_be_a_name() {
    let site = ingress("site", "a.io", &[("Prefix", "/")]);
    routed(&site.replace("number: 80", "name: site"))
        .has(ROUTES, &format!("[{{prefix: /, {LINK}, port: 8080}}]"))
        .warns(&[]);
    routed(&site.replace("number: 80", "name: nope"))
        .has(ROUTES, &format!("[{{prefix: /, {LINK}}}]"))
        .warns(&["reference port"]);
}

#[test]
fn f35_no_route_hides_another_and_a_host_has_one_domain() {
    let first = ingress("one, labels: {a: b}", "a.io", &[("Prefix", "/"), ("Exact", "/x.y")]);
    let second = ingress("two, labels: {c: d}", "a.io", &[("Prefix", "/api"), ("Prefix", "/")]);
    let routes = [r"regex: '^/x\.y$'", "prefix: /api", "prefix: /"]
        .map(|path| format!("{{{path}, {LINK}, port: 8080}}"));
    let merged = routed(&(first + &second));
    merged.has(ROUTES, &format!("[{}]", routes.join(", "))).has("domain/tags", "{a: b, c: d}").warns(&[]);
    assert_eq!(merged.names(), ["domain a.io", "workload web"]);
    routed(&ingress("one", "a.io", &[("Prefix", "/"), ("Prefix", "/api")]))
        .has(&format!("{ROUTES}/0/prefix"), "/");
}

#[test]
fn a_wildcard_accepts_all_subdomains() {
    routed(&ingress("site", "*.a.io", &[("Prefix", "/")]))
        .has("domain/name", "a.io")
        .has("domain/spec/acceptAllSubdomains", "true")
        .warns(&["change *.a.io"]);
}

#[test]
fn f39_a_rule_without_a_host_is_left_out() {
    let hostless = routed(&ingress("site", "", &[("Prefix", "/")]));
    assert_eq!(hostless.warns(&["loss {host"]).names(), ["workload web"]);
}

#[test]
fn a_route_needs_a_workload_that_serves() {
    let site = ingress("site", "a.io", &[("Prefix", "/")]) + &balancer("front", "");
    assert_eq!(App { kind: "Job", ..LISTENING }.refused_with(&site), ["reference front"]);
}

#[test]
fn the_protocol_comes_from_the_strongest_hint() {
    for (container, service_port, expected) in [
        ("ports: [{containerPort: 99}]", "port: 99", "tcp"),
        ("ports: [{containerPort: 3001}]", "port: 3001", "http"),
        ("ports: [{containerPort: 80, name: h2c-main}]", "port: 80", "http2"),
        ("ports: [{containerPort: 80, name: main}]", "port: 1, targetPort: main, name: grpc-api", "grpc"),
        ("ports: [{containerPort: 99}], livenessProbe: {httpGet: {port: 99}}", "port: 99", "http"),
        (
            "ports: [{containerPort: 99}], livenessProbe: {grpc: {port: 99}}, readinessProbe: {tcpSocket: {port: 99}}",
            "port: 99",
            "tcp",
        ),
        ("ports: [{containerPort: 50051}]", "port: 50051, appProtocol: kubernetes.io/h2c", "http2"),
    ] {
        let input = App { container, ..WEB }.text() + &service("front", service_port, "");
        export(&input).container("ports/0/protocol", expected);
        run(&input, &["--protocol", "http2"]).container("ports/0/protocol", "http2");
    }
}

#[test]
fn a_service_without_a_selector_can_be_tied_by_name() {
    let grpc = core("Service", "peers", "spec: {ports: [{name: grpc, port: 8080}]}");
    let slice = object(
        "discovery.k8s.io/v1",
        "EndpointSlice",
        "peers, labels: {kubernetes.io/service-name: peers}",
        "addressType: IPv4, endpoints: [{addresses: [10.0.0.1], targetRef: {kind: Pod, name: peer}}]",
    );
    for tied in [
        App { kind: "StatefulSet", spec: "serviceName: peers", ..LISTENING }.text(),
        App { pod: "subdomain: peers", ..LISTENING }.text(),
        LISTENING.text().replace("{labels:", "{name: peer, labels:") + &slice,
    ] {
        export(&(tied + &grpc)).container("ports/0/protocol", "grpc");
    }
    LISTENING.with(&(grpc + &slice)).container("ports/0/protocol", "http");
}

#[test]
fn f36_tcp_can_be_stated_and_nothing_else_is_carried() {
    LISTENING
        .with(&service("front", "port: 8080, appProtocol: tcp", ""))
        .container("ports", "[{protocol: tcp, number: 8080}]");
    let container = "ports: [{containerPort: 90, protocol: SCTP}, {containerPort: 91, protocol: UDP}]";
    assert_eq!(App { container, ..WEB }.refused_with(""), ["unsupported SCTP", "unsupported UDP"]);
}

#[test]
fn f37_a_services_port_need_not_be_declared() {
    WEB.with(&(balancer("one", "") + &balancer("two", "")))
        .container("ports", "[{protocol: http, number: 8080}]")
        .warns(&[]);
    App { more_containers: "{name: side, image: a}", ..WEB }
        .with(&balancer("front", ""))
        .container("ports", "null")
        .warns(&["loss 8080"]);
}
