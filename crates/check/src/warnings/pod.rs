//! Warnings about a pod, or a template for one.

use podwright_document::Quoted;
use podwright_document::view::View;

use super::{containers, network, nodes, repeats, rules, volumes, whole_bytes};
use crate::api::Workload;
use crate::api::core_v1::{Affinity, PodAffinity, PodSpec};
use crate::api::meta_v1::LabelSelector;
use crate::context::Context;
use crate::names::Name;

pub(super) fn check(workload: Workload<'_>, cx: &mut Context<'_>) {
    let spec = workload.spec();
    annotations(workload, cx);
    containers::check(workload, cx);
    spec.volumes().iter().for_each(|volume| volumes::check(volume, cx));
    nodes::labels(spec.node_selector(), cx);
    if let Some(present) = spec.affinity().present() {
        affinity(present, cx);
    }
    for constraint in spec.topology_spread_constraints().iter() {
        nodes::key(constraint.topology_key(), cx);
        selects_something(constraint.label_selector(), cx);
    }
    hosts(spec, cx);
    pull_secrets(spec, cx);
    whole_bytes(spec.overhead().get("memory"), cx);
    whole_bytes(spec.overhead().get("ephemeral-storage"), cx);
    let grace = spec.termination_grace_period_seconds();
    if grace.or(0) < 0 {
        cx.warning(rules::SUSPECT_VALUE, grace, "a negative grace period counts as one second");
    }
}

fn annotations(workload: Workload<'_>, cx: &mut Context<'_>) {
    const SECCOMP: &str = "securityContext.seccompProfile";
    let (annotations, spec) = (workload.metadata().annotations(), workload.spec());
    let mut contexts = None;
    let mut context_of = |name: &str| {
        let by_name =
            || spec.all_containers().map(|item| (item.name().as_str(), item.security_context())).collect();
        let contexts: &foldhash::HashMap<_, _> = contexts.get_or_insert_with(by_name);
        contexts.get(name).copied()
    };
    for (key, value) in annotations.iter() {
        let (state, field) = match key.split_once('/').unwrap_or_default() {
            ("scheduler.alpha.kubernetes.io", "critical-pod") => ("no longer works", "priorityClassName"),
            ("security.alpha.kubernetes.io", "sysctls" | "unsafe-sysctls") => {
                ("no longer works", "securityContext.sysctls")
            }
            ("seccomp.security.alpha.kubernetes.io", "pod")
                if !spec.security_context().seccomp_profile().is_set() =>
            {
                ("no longer works", SECCOMP)
            }
            ("container.seccomp.security.alpha.kubernetes.io", name)
                if context_of(name).is_some_and(|context| !context.seccomp_profile().is_set()) =>
            {
                ("no longer works", SECCOMP)
            }
            ("container.apparmor.security.beta.kubernetes.io", name)
                if context_of(name).is_some_and(|context| !context.app_armor_profile().is_set())
                    && (workload.kind == "Pod" || !spec.security_context().app_armor_profile().is_set()) =>
            {
                ("is deprecated", "securityContext.appArmorProfile")
            }
            _ => continue,
        };
        cx.warning(rules::DEPRECATED, value, format!("the annotation {} {state}", Quoted(key)))
            .on_key()
            .help(format!("set `{field}`"));
    }
}

fn affinity(affinity: Affinity<'_>, cx: &mut Context<'_>) {
    let to_nodes = affinity.node_affinity();
    let required = to_nodes.required_during_scheduling_ignored_during_execution().node_selector_terms();
    required.iter().for_each(|term| nodes::term(term, cx));
    for term in to_nodes.preferred_during_scheduling_ignored_during_execution().iter() {
        nodes::term(term.preference(), cx);
        for value in term.preference().match_expressions().iter().flat_map(|item| item.values().iter()) {
            if let Err(flaw) = Name::LabelValue.check(value.as_str()) {
                cx.warning(
                    rules::SUSPECT_VALUE,
                    value,
                    format!("no label can have the value {value}: it {flaw}"),
                );
            }
        }
    }
    for to_pods in [affinity.pod_affinity(), PodAffinity::new(affinity.pod_anti_affinity().field())] {
        let preferred = to_pods.preferred_during_scheduling_ignored_during_execution();
        let required = to_pods.required_during_scheduling_ignored_during_execution();
        for term in required.iter().chain(preferred.iter().map(|term| term.pod_affinity_term())) {
            selects_something(term.label_selector(), cx);
        }
    }
}

fn selects_something(selector: LabelSelector<'_>, cx: &mut Context<'_>) {
    if !selector.is_set() {
        cx.warning(rules::NO_EFFECT, selector, "without a `labelSelector`, this matches no pod")
            .help("select the pods that it is about; `labelSelector: {}` matches all");
    }
}

fn hosts(spec: PodSpec<'_>, cx: &mut Context<'_>) {
    let aliased = spec.host_aliases().iter().map(|alias| alias.ip());
    for (earlier, ip) in repeats(aliased.clone(), |ip| ip.as_str()) {
        cx.warning(
            rules::SHADOWED,
            ip,
            format!("{ip} has two entries, of which `kubectl apply` may keep one"),
        )
        .see(earlier, "the other one")
        .help("list all its host names in one entry");
    }
    aliased.chain(spec.dns_config().nameservers().iter()).for_each(|ip| network::address(ip, cx));
}

fn pull_secrets(spec: PodSpec<'_>, cx: &mut Context<'_>) {
    let names = spec.image_pull_secrets().iter().map(|secret| secret.name());
    for name in names.clone().filter(|name| name.is_empty()) {
        cx.warning(rules::NO_EFFECT, name, "this pull secret has no name");
    }
    for (earlier, name) in repeats(names.filter(|name| !name.is_empty()), |name| name.as_str()) {
        cx.warning(rules::SHADOWED, name, format!("the pull secret {name} is listed twice"))
            .see(earlier, "also listed here");
    }
}
