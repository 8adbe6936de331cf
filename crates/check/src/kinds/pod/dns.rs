//! A pod's own name, and how it resolves others.

use podwright_document::view::{Text, View};

use super::Pod;
use crate::api::core_v1::PodDNSConfig;
use crate::context::Context;
use crate::kinds::addresses;
use crate::names::Name;
use crate::{Gate, rules};

const SEARCH_BYTES: usize = 2048;

pub(super) fn check(pod: Pod<'_>, cx: &mut Context<'_>) {
    let spec = pod.spec;
    // A StatefulSet overwrites these two.
    if pod.claims.is_none() {
        cx.optional_name(spec.hostname(), Name::Label);
        cx.optional_name(spec.subdomain(), Name::Label);
    }
    if let Some(name) = cx.gated(Gate::HostnameOverride, spec.hostname_override()) {
        cx.name(name, Name::Subdomain);
        cx.at_most_bytes(name, 64);
        for flag in
            [spec.set_hostname_as_fqdn(), spec.host_network()].into_iter().filter(|flag| flag.is_true())
        {
            cx.at_most_one([flag.field(), name.field()]);
        }
    }
    for alias in spec.host_aliases().iter() {
        addresses::ip(alias.ip(), cx);
        alias.hostnames().iter().for_each(|name| _ = cx.required_name(name, Name::Subdomain));
    }

    let (policy, config) = (spec.dns_policy(), spec.dns_config());
    cx.optional_choice(policy, &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);
    if policy == "None" && config.nameservers().is_empty() {
        cx.error(rules::REQUIRED, config.nameservers(), "`dnsConfig.nameservers` must list a server")
            .see(policy, "the pod gets no other");
    }
    if config.is_set() {
        resolver(config, cx);
    }
}

fn resolver(config: PodDNSConfig<'_>, cx: &mut Context<'_>) {
    cx.at_most_items(config.nameservers(), 3);
    config.nameservers().iter().for_each(|server| _ = addresses::ip(server, cx));
    config.options().iter().for_each(|option| _ = cx.require(option.name()));

    let searches = config.searches();
    cx.at_most_items(searches, 32);
    if searches.iter().map(|domain| domain.as_str().len() + 1).sum::<usize>() > SEARCH_BYTES + 1 {
        cx.error(
            rules::OUT_OF_RANGE,
            searches,
            format!("the search list may have {SEARCH_BYTES} bytes in all"),
        );
    }
    searches.iter().for_each(|domain| search_domain(domain, cx));
}

fn search_domain(text: Text<'_>, cx: &mut Context<'_>) {
    let mut domain = text.as_str().strip_suffix('.').unwrap_or(text.as_str()).to_owned();
    if cx.enabled(Gate::RelaxedDNSSearchValidation) {
        if text == "." {
            return;
        }
        // An underscore may lead a label, or stand where a hyphen can.
        let mend = |label: &str| match label.strip_prefix('_') {
            Some(rest) if rest.starts_with(|c: char| c.is_ascii_alphanumeric()) => format!("a{rest}"),
            _ => label.to_owned(),
        };
        domain = domain.split('.').map(mend).collect::<Vec<_>>().join(".").replace('_', "-");
    }
    if let Err(flaw) = Name::Subdomain.check(&domain) {
        cx.flawed(text.field(), text.as_str(), Name::Subdomain, flaw);
    }
}
