//! Ingress and IngressClass.

use podwright_document::view::{Field, Text, View};

use super::require_items;
use crate::api::networking_v1::{
    HTTPIngressPath, Ingress, IngressBackend, IngressClass, IngressClassParametersReference,
};
use crate::context::Context;
use crate::kinds::addresses::{self, PORTS};
use crate::names::{Flaw, Name, is_domain_and_path};
use crate::{Gate, rules};

const LONGEST_HOST: usize = 253;
const LONGEST_CONTROLLER: usize = 250;

pub(super) fn check(ingress: Ingress<'_>, cx: &mut Context<'_>) {
    let spec = ingress.spec();
    match spec.default_backend().present() {
        Some(default) => backend(default, cx),
        None if spec.rules().is_empty() => {
            cx.error(rules::REQUIRED, spec, "an Ingress needs `rules` or a `defaultBackend`");
        }
        None => {}
    }
    for rule in spec.rules().iter() {
        if addresses::parse_ip(rule.host().as_str()).is_some() {
            cx.error(
                rules::INVALID_NAME,
                rule.host(),
                format!("{} is an address, not a host name", rule.host()),
            )
            .help("leave `host` out to match every request");
        } else if !rule.host().is_empty() {
            host(rule.host(), cx);
        }
        if rule.http().is_set() {
            require_items(rule.http().paths(), cx);
        }
        rule.http().paths().iter().for_each(|item| path(item, cx));
    }
    for tls in spec.tls().iter() {
        tls.hosts().iter().for_each(|name| host(name, cx));
        cx.optional_name(tls.secret_name(), Name::Subdomain);
    }

    let class = spec.ingress_class_name();
    cx.name(class, Name::Subdomain);
    let annotation = ingress.metadata().annotations().find("kubernetes.io/ingress.class");
    if let Some(annotation) = annotation.filter(|annotation| class.is_set() && *annotation != class.as_str())
    {
        cx.error(
            rules::CONFLICT,
            class,
            format!("the class is {class}, but an annotation says {annotation}"),
        )
        .see(annotation, "the annotation")
        .help("remove the annotation");
    }
}

fn host(host: Text<'_>, cx: &mut Context<'_>) {
    let Some(text) = cx.require(host).map(Text::as_str) else { return };
    let domain = text.strip_prefix("*.").unwrap_or(text);
    if domain.contains('*') {
        cx.error(
            rules::INVALID_NAME,
            host,
            format!("in {host}, `*` may only stand for the whole first part"),
        )
        .help("write it like `*.example.com`");
    } else if text.len() > LONGEST_HOST {
        cx.flawed(host.field(), text, Name::Subdomain, Flaw::TooLong(LONGEST_HOST));
    } else if let Err(flaw) = Name::Subdomain.check(domain) {
        cx.flawed(host.field(), text, Name::Subdomain, flaw);
    }
}

fn path(item: HTTPIngressPath<'_>, cx: &mut Context<'_>) {
    backend(item.backend(), cx);
    if !cx.required_choice(item.path_type(), &["Prefix", "Exact", "ImplementationSpecific"]) {
        return;
    }
    let (path, text) = (item.path(), item.path().as_str());
    let is_literal = item.path_type() != "ImplementationSpecific";
    if text.is_empty() && is_literal {
        cx.missing(path).given(item.path_type()).help("write `path: /` to match every path");
    } else if !text.is_empty() && !text.starts_with('/') {
        cx.error(rules::INVALID_FORMAT, path, format!("the path {path} must start with `/`"));
    }
    let inside = ["//", "/./", "/../", "%2f", "%2F"].into_iter().find(|part| text.contains(part));
    let at_end = || ["/..", "/."].into_iter().find(|part| text.ends_with(part));
    if let Some(part) = inside.or_else(at_end).filter(|_| is_literal) {
        cx.error(rules::INVALID_FORMAT, path, format!("the path {path} must not have `{part}`"))
            .see(item.path_type(), "only `ImplementationSpecific` allows that");
    }
}

fn backend(backend: IngressBackend<'_>, cx: &mut Context<'_>) {
    let (service, resource) = (backend.service(), backend.resource());
    cx.exactly_one(backend, &[service.field(), resource.field()]);
    if resource.is_set() {
        reference(resource.field(), cx);
    } else if service.is_set() {
        let is_relaxed = cx.enabled(Gate::RelaxedServiceNameValidation);
        cx.required_name(service.name(), if is_relaxed { Name::Label } else { Name::LetterLabel });
        let port = service.port();
        match (port.name().non_empty(), port.number().non_zero()) {
            (Some(name), Some(number)) => _ = cx.at_most_one([name.field(), number.field()]),
            (Some(name), None) => _ = cx.name(name, Name::Port),
            (None, Some(number)) => _ = cx.within(number, PORTS),
            (None, None) => _ = cx.error(rules::REQUIRED, port, "`port` needs a `name` or a `number`"),
        }
    }
}

/// A reference to an object of any kind.
fn reference(reference: Field<'_>, cx: &mut Context<'_>) {
    cx.name(reference.get("apiGroup"), Name::Subdomain);
    cx.required_name(reference.get("kind"), Name::PathSegment);
    cx.required_name(reference.get("name"), Name::PathSegment);
}

pub(super) fn class(class: IngressClass<'_>, cx: &mut Context<'_>) {
    if let Some(controller) = cx.require(class.spec().controller()) {
        cx.at_most_bytes(controller, LONGEST_CONTROLLER);
        if !is_domain_and_path(controller.as_str()) {
            cx.error(
                rules::INVALID_NAME,
                controller,
                format!("{controller} is not a domain name and a path"),
            )
            .help("write it like `example.com/ingress-controller`");
        }
    }
    if let Some(present) = class.spec().parameters().present() {
        parameters(present, cx);
    }
}

fn parameters(parameters: IngressClassParametersReference<'_>, cx: &mut Context<'_>) {
    reference(parameters.field(), cx);
    let (scope, namespace) = (parameters.scope(), parameters.namespace());
    if scope == "Namespace" {
        cx.required_name(namespace, Name::Label);
    } else if cx.choice(scope, &["Cluster", "Namespace"])
        && let Some(draft) = cx.forbid(namespace, "unless `scope` is `Namespace`")
    {
        draft.given(scope);
    }
}
