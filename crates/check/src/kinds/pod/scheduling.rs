//! Where a pod may run.

use foldhash::HashMap;
use podwright_document::view::{List, Text, View};

use super::Pod;
use crate::api::core_v1::{NodeAffinity, PodAffinity, PodAffinityTerm, PodSchedulingGate, Toleration};
use crate::api::meta_v1::LabelSelector;
use crate::context::Context;
use crate::kinds::{metadata, selectors};
use crate::names::Name;
use crate::selector::Labels;
use crate::{Gate, rules};

type Keys<'a> = List<'a, Text<'a>>;

pub(super) fn check(pod: Pod<'_>, cx: &mut Context<'_>) {
    let spec = pod.spec;
    metadata::labels(spec.node_selector(), cx);
    cx.optional_name(spec.node_name(), Name::Subdomain);
    cx.optional_name(spec.priority_class_name(), Name::Subdomain);
    cx.choice(spec.preemption_policy(), &["PreemptLowerPriority", "Never"]);
    tolerations(spec.tolerations(), cx);
    spread(pod, cx);
    if let Some(affinity) = spec.affinity().present() {
        node_affinity(affinity.node_affinity(), cx);
        pod_affinity(pod, affinity.pod_affinity(), cx);
        pod_affinity(pod, View::new(affinity.pod_anti_affinity().field()), cx);
    }
    if let Some(group) = cx.gated(Gate::GenericWorkload, spec.scheduling_group()) {
        cx.required_name(group.pod_group_name(), Name::Subdomain);
    }

    let gates = spec.scheduling_gates();
    cx.unique_texts("gate", gates.iter().map(PodSchedulingGate::name));
    gates.iter().for_each(|gate| _ = cx.required_name(gate.name(), Name::Qualified));
    if let Some(node) = spec.node_name().non_empty().filter(|_| !gates.is_empty()) {
        pod.once_created(cx, |cx| {
            cx.error(rules::CONFLICT, node, "a pod cannot have a node while it has scheduling gates")
                .see(gates, "the gates");
        });
    }
}

pub(crate) fn tolerations<'a>(tolerations: List<'a, Toleration<'a>>, cx: &mut Context<'_>) {
    let compares = cx.enabled(Gate::TaintTolerationComparisonOperators);
    let operators: &[&str] = if compares { &["Equal", "Exists", "Lt", "Gt"] } else { &["Equal", "Exists"] };
    for toleration in tolerations.iter() {
        let (key, operator, value) = (toleration.key(), toleration.operator(), toleration.value());
        cx.optional_name(key, Name::Qualified);
        match operator.as_str() {
            _ if !cx.optional_choice(operator, operators) => {}
            "Exists" => _ = value.non_empty().map(|value| cx.forbid(value, "with the operator `Exists`")),
            _ if key.is_empty() => {
                _ = cx.missing(key).help("to tolerate every taint, write `operator: Exists`")
            }
            "" | "Equal" => _ = cx.name(value, Name::LabelValue),
            _ if value.as_str().parse::<i64>().is_ok_and(|number| value == &*number.to_string()) => {}
            _ => {
                _ = cx.error(rules::INVALID_FORMAT, value, format!("{operator} compares with a whole number"))
            }
        }
        let (effect, seconds) = (toleration.effect(), toleration.toleration_seconds());
        if cx.optional_choice(effect, &["NoSchedule", "PreferNoSchedule", "NoExecute"])
            && effect != "NoExecute"
        {
            cx.rule_out(seconds, "unless `effect` is `NoExecute`", (effect, "the effect"));
        }
    }
}

fn node_affinity(affinity: NodeAffinity<'_>, cx: &mut Context<'_>) {
    selectors::node_selector(affinity.required_during_scheduling_ignored_during_execution(), cx);
    for preferred in affinity.preferred_during_scheduling_ignored_during_execution().iter() {
        cx.required_within(preferred.weight(), 1..=100);
        selectors::node_term(preferred.preference(), cx);
    }
}

fn pod_affinity(pod: Pod<'_>, affinity: PodAffinity<'_>, cx: &mut Context<'_>) {
    for required in affinity.required_during_scheduling_ignored_during_execution().iter() {
        pod_term(pod, required, cx);
    }
    for preferred in affinity.preferred_during_scheduling_ignored_during_execution().iter() {
        cx.required_within(preferred.weight(), 1..=100);
        pod_term(pod, preferred.pod_affinity_term(), cx);
    }
}

fn pod_term(pod: Pod<'_>, term: PodAffinityTerm<'_>, cx: &mut Context<'_>) {
    selectors::label_selector(term.label_selector(), cx);
    selectors::label_selector(term.namespace_selector(), cx);
    term.namespaces().iter().for_each(|name| _ = cx.required_name(name, Name::Label));
    cx.required_name(term.topology_key(), Name::Qualified);

    let (same, different) = (term.match_label_keys(), term.mismatch_label_keys());
    own_label_keys(same, term.label_selector(), cx);
    own_label_keys(different, term.label_selector(), cx);
    selected_once(pod, same, term.label_selector(), cx);
    let excluded: HashMap<_, _> = different.iter().map(|key| (key.as_str(), key)).collect();
    for (key, &other) in same.iter().filter_map(|key| Some((key, excluded.get(key.as_str())?))) {
        cx.error(rules::CONFLICT, key, format!("the label {key} cannot both match and differ"))
            .see(other, "it must differ");
    }
}

fn spread(pod: Pod<'_>, cx: &mut Context<'_>) {
    let constraints = pod.spec.topology_spread_constraints();
    let identities =
        constraints.iter().map(|it| ((it.topology_key().as_str(), it.when_unsatisfiable().as_str()), it));
    cx.unique("pair of `topologyKey` and `whenUnsatisfiable`", identities);
    for constraint in constraints.iter() {
        cx.required_within(constraint.max_skew(), 1..=i64::MAX);
        cx.require(constraint.topology_key());
        let (action, domains) = (constraint.when_unsatisfiable(), constraint.min_domains());
        cx.required_choice(action, &["DoNotSchedule", "ScheduleAnyway"]);
        if cx.at_least(domains, 1) && action == "ScheduleAnyway" {
            cx.rule_out(domains, "with `ScheduleAnyway`", (action, "set here"));
        }
        for policy in [constraint.node_affinity_policy(), constraint.node_taints_policy()] {
            cx.choice(policy, &["Honor", "Ignore"]);
        }
        let (keys, selector) = (constraint.match_label_keys(), constraint.label_selector());
        selectors::label_selector(selector, cx);
        own_label_keys(keys, selector, cx);
        if cx.enabled(Gate::MatchLabelKeysInPodTopologySpreadSelectorMerge) {
            selected_once(pod, keys, selector, cx);
        } else if !keys.is_empty() {
            let uses = uses(selector);
            keys.iter()
                .filter(|key| uses.contains_key(key.as_str()))
                .for_each(|key| selected_twice(key, selector, cx));
        }
    }
}

/// Keys whose values in the pod's own labels the server adds to `selector`.
fn own_label_keys(keys: Keys<'_>, selector: LabelSelector<'_>, cx: &mut Context<'_>) {
    if !keys.is_empty() && !selector.is_set() {
        cx.rule_out(keys, "without `labelSelector`", (selector, "empty"));
    }
    keys.iter().for_each(|key| _ = cx.required_name(key, Name::Qualified));
}

/// The selector may use each of `keys` once, counting what the server adds for the pod's own labels.
fn selected_once(pod: Pod<'_>, keys: Keys<'_>, selector: LabelSelector<'_>, cx: &mut Context<'_>) {
    if keys.is_empty() || !selector.is_set() {
        return;
    }
    let (mut uses, labels) = (uses(selector), Labels::new(pod.metadata.labels()));
    for key in keys.iter() {
        let count = uses.entry(key.as_str()).or_default();
        if *count > 1 {
            selected_twice(key, selector, cx);
        } else if labels.find(key.as_str()).is_some() {
            if *count == 1 {
                pod.once_created(cx, |cx| selected_twice(key, selector, cx));
            }
            *count = 1;
        }
    }
}

fn uses(selector: LabelSelector<'_>) -> HashMap<&str, usize> {
    let mut uses: HashMap<_, _> = selector.match_labels().iter().map(|(key, _)| (key, 1)).collect();
    selector.match_expressions().iter().for_each(|it| *uses.entry(it.key().as_str()).or_default() += 1);
    uses
}

fn selected_twice(key: Text<'_>, selector: LabelSelector<'_>, cx: &mut Context<'_>) {
    cx.error(rules::CONFLICT, key, format!("the label {key} is selected twice"))
        .see(selector, "the selector")
        .help("list it once, in `matchLabelKeys` or in `labelSelector`");
}
