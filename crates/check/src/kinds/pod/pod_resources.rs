//! What the pod as a whole asks for: its own requests and limits, overhead and device claims.

use foldhash::{HashMap, HashSet};
use podwright_document::Quoted;
use podwright_document::view::{Text, View};

use super::resources::{self, Amounts, HUGE_PAGES, millis};
use super::{Pod, declared};
use crate::api::QuantityField;
use crate::api::core_v1::{Container, PodResourceClaim, PodSpec, ResourceRequirements};
use crate::context::Context;
use crate::names::Name;
use crate::{Gate, Quantity, rules};

/// Thousandths of each resource.
type Totals<'a> = HashMap<&'a str, i128>;

pub(super) fn check(pod: Pod<'_>, cx: &mut Context<'_>) {
    resources::overhead(pod.spec.overhead(), cx);
    if cx.enabled(Gate::DynamicResourceAllocation) {
        claims(pod.spec, cx);
    }
    let Some(own) = cx.gated(Gate::PodLevelResources, pod.spec.resources()) else { return };
    cx.forbid(own.claims(), "for the whole pod; name a claim in the containers that use it");
    let amounts = own.limits().iter().chain(own.requests().iter());
    for (name, field) in amounts.clone() {
        if !matches!(name, "cpu" | "memory") && !name.starts_with(HUGE_PAGES) {
            cx.error(rules::RESOURCES, field, format!("{} cannot be set for the whole pod", Quoted(name)))
                .on_key()
                .help("use `cpu`, `memory` or `hugepages-SIZE`");
        } else if resources::amount(field, cx) {
            resources::whole_pages(field, cx);
        }
    }
    resources::requests_fit_limits(own, cx);

    let written = totals(pod.spec, |container| vec![container.resources().requests()]);
    // A Pod's containers request their limits by default, and with a limit, it requests what they do.
    let defaulted =
        totals(pod.spec, |container| vec![container.resources().limits(), container.resources().requests()]);
    let inherits =
        !own.limits().is_empty() && ["cpu", "memory"].iter().any(|name| defaulted.contains_key(name));
    if pod.is_template || !inherits {
        resources::huge_pages_have_company(amounts, cx);
    }
    let before = cx.len();
    if pod.is_template {
        own.requests().iter().for_each(|(_, request)| covers(request, &written, "request", cx));
    }
    if cx.len() == before {
        pod.once_created(cx, |cx| {
            let unrequested = own
                .limits()
                .iter()
                .filter(|(name, _)| matches!(*name, "cpu" | "memory") && own.requests().find(name).is_none());
            own.requests()
                .iter()
                .chain(unrequested)
                .for_each(|(_, field)| covers(field, &defaulted, "request", cx));
        });
    }
    limits_cover_containers(pod.spec, own, cx);
}

fn limits_cover_containers<'a>(spec: PodSpec<'a>, own: ResourceRequirements<'a>, cx: &mut Context<'_>) {
    let limits: HashMap<_, _> = own.limits().iter().collect();
    let total = totals(spec, |container| vec![container.resources().limits()]);
    for (_, pages) in own.limits().iter().filter(|(name, _)| name.starts_with(HUGE_PAGES)) {
        covers(pages, &total, "are limited to", cx);
    }
    for (name, limit) in spec.containers().iter().flat_map(|container| container.resources().limits().iter())
    {
        if let Some(&most) = limits.get(name).filter(|&&most| millis(limit) > millis(most)) {
            cx.error(
                rules::RESOURCES,
                limit,
                format!("the limit {limit} is more than the whole pod's, {most}"),
            )
            .see(most, "the pod's limit");
        }
    }
}

fn covers(own: QuantityField<'_>, totals: &Totals<'_>, verb: &str, cx: &mut Context<'_>) {
    if let Some(&total) = totals.get(own.key()).filter(|&&total| total > millis(own)) {
        let total = Quantity::from_millis(total.try_into().unwrap_or(i64::MAX));
        let message =
            format!("the pod has {own} of {}, but its containers {verb} {total}", Quoted(own.key()));
        cx.error(rules::RESOURCES, own, message);
    }
}

/// The most that the containers need at any one time. Of a container's `lists`, a later one overrides.
fn totals<'a>(spec: PodSpec<'a>, lists: fn(Container<'a>) -> Vec<Amounts<'a>>) -> Totals<'a> {
    let own = |container| -> Totals<'a> {
        lists(container)
            .into_iter()
            .flat_map(Amounts::iter)
            .map(|(name, field)| (name, millis(field)))
            .collect()
    };
    let (mut running, mut peak) = (Totals::default(), Totals::default());
    let init = spec.init_containers().iter().map(|container| (container, container.is_sidecar()));
    for (container, keeps_running) in init.chain(spec.containers().iter().map(|container| (container, true)))
    {
        for (name, amount) in own(container) {
            let now = running.get(name).unwrap_or(&0).saturating_add(amount);
            if keeps_running {
                running.insert(name, now);
            }
            peak.entry(name).and_modify(|peak| *peak = now.max(*peak)).or_insert(now);
        }
    }
    peak
}

fn claims(spec: PodSpec<'_>, cx: &mut Context<'_>) {
    let offered = spec.resource_claims();
    cx.unique_texts("claim name", offered.iter().map(PodResourceClaim::name));
    for claim in offered.iter() {
        cx.required_name(claim.name(), Name::Label);
        let sources = [claim.resource_claim_name().field(), claim.resource_claim_template_name().field()];
        if let Some(source) = cx.exactly_one(claim, &sources) {
            cx.name(Text::new(source), Name::Subdomain);
        }
    }
    let names = offered.iter().map(|claim| claim.name().as_str());
    let known: HashSet<_> = names.clone().collect();
    for used in declared(spec).map(|container| container.resources().claims()).filter(|used| !used.is_empty())
    {
        let whole: HashSet<_> = used
            .iter()
            .filter(|claim| claim.request().is_empty())
            .map(|claim| claim.name().as_str())
            .collect();
        // A claim that is used whole overlaps each of its requests.
        let identities = used.iter().map(|claim| {
            let name = claim.name().as_str();
            ((name, if whole.contains(name) { "" } else { claim.request().as_str() }), claim)
        });
        cx.unique("claim", identities);
        for claim in used.iter() {
            cx.optional_name(claim.request(), Name::Label);
            if let Some(name) = cx.require(claim.name()).filter(|name| !known.contains(name.as_str())) {
                cx.undefined(name, "resource claim", offered, names.clone());
            }
        }
    }
}
