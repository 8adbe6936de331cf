//! A Service's addresses inside the cluster.

use podwright_document::view::{Text, View};

use super::addresses;
use crate::api::core_v1::ServiceSpec;
use crate::context::Context;
use crate::names::Name;
use crate::rules;

/// `clusterIPs`, which defaults to `clusterIP` alone.
fn cluster_ips(spec: ServiceSpec<'_>) -> impl Iterator<Item = Text<'_>> + Clone {
    let list = spec.cluster_ips();
    list.iter().chain(spec.cluster_ip().non_empty().filter(|_| list.is_empty()))
}

/// The `None` that makes the Service headless.
pub(super) fn headless(spec: ServiceSpec<'_>) -> Option<Text<'_>> {
    cluster_ips(spec).next().filter(|first| *first == "None")
}

pub(super) fn check(spec: ServiceSpec<'_>, cx: &mut Context<'_>) {
    let sort = spec.r#type();
    if sort == "ExternalName" {
        return external_name(spec, cx);
    }
    let (single, list, families) = (spec.cluster_ip(), spec.cluster_ips(), spec.ip_families());
    if let Some(first) = list.first().filter(|first| single.is_empty() || single != first.as_str()) {
        cx.error(rules::CONFLICT, first, "the first of `clusterIPs` must also be given as `clusterIP`")
            .see(single, "`clusterIP`");
    }
    cx.unique_texts("family", families.iter());
    families.iter().for_each(|family| _ = cx.required_choice(family, &["IPv4", "IPv6"]));
    cx.at_most_items(list, if headless(spec).is_some() { 1 } else { 2 });

    let policy = spec.ip_family_policy();
    cx.choice(policy, &["SingleStack", "PreferDualStack", "RequireDualStack"]);
    let is_dual_by_default = headless(spec).is_some() && spec.selector().is_empty();
    if policy.get().map_or(!is_dual_by_default, |policy| policy == "SingleStack")
        && let Some(two) = [list, families].into_iter().find(|list| list.len() == 2)
    {
        cx.error(rules::CONFLICT, two, "two IP families need a dual-stack `ipFamilyPolicy`")
            .see(policy, "the policy")
            .help("set `ipFamilyPolicy` to `PreferDualStack` or `RequireDualStack`");
    }
    match headless(spec) {
        Some(none) if matches!(sort.as_str(), "NodePort" | "LoadBalancer") => {
            cx.error(rules::CONFLICT, none, format!("a Service of type {sort} cannot be headless"))
                .see(sort, "the type");
        }
        Some(_) => {}
        None => one_of_each_family(spec, cx),
    }
}

fn one_of_each_family(spec: ServiceSpec<'_>, cx: &mut Context<'_>) {
    let (mut families, mut previous) = (spec.ip_families().iter(), None);
    for text in cluster_ips(spec).take(2) {
        let wanted = families.next();
        let Some(address) = addresses::ip(text, cx) else { continue };
        let family = if address.is_ipv4() { "IPv4" } else { "IPv6" };
        if let Some((_, first)) = previous.replace((family, text)).filter(|&(other, _)| other == family) {
            cx.error(rules::CONFLICT, text, format!("a Service has at most one {family} address"))
                .see(first, "the first");
        } else if let Some(wanted) =
            wanted.filter(|wanted| *wanted != family && matches!(wanted.as_str(), "IPv4" | "IPv6"))
        {
            cx.error(rules::CONFLICT, text, format!("{text} is not an {} address", wanted.as_str()))
                .see(wanted, "the family");
        }
    }
}

fn external_name(spec: ServiceSpec<'_>, cx: &mut Context<'_>) {
    let name = spec.external_name();
    let host = name.as_str().strip_suffix('.').unwrap_or(name.as_str());
    if cx.require(name).is_some()
        && let Err(flaw) = Name::Subdomain.check(host)
    {
        cx.flawed(name.field(), host, Name::Subdomain, flaw);
    }
    let lists =
        [spec.cluster_ips(), spec.ip_families()].into_iter().filter(|list| !list.is_empty()).map(View::field);
    let texts = spec.cluster_ip().non_empty().into_iter().chain([spec.ip_family_policy()]).map(View::field);
    for field in lists.chain(texts) {
        cx.rule_out(field, "on a Service that is only a DNS alias", (spec.r#type(), "the type"));
    }
}
