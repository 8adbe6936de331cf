//! When a Job counts as failed or as done.

use podwright_document::view::{Text, View};

use crate::api::batch_v1::{JobSpec, PodFailurePolicyOnExitCodesRequirement};
use crate::api::core_v1::PodSpec;
use crate::context::Context;
use crate::names::Name;
use crate::rules;

const MOST_RULES: usize = 20;

pub(super) fn on_failure(spec: JobSpec<'_>, cx: &mut Context<'_>) {
    let (policy, replacement) = (spec.pod_failure_policy(), spec.pod_replacement_policy());
    if !policy.is_set() {
        cx.choice(replacement, &["TerminatingOrFailed", "Failed"]);
        return;
    }
    if replacement.get().is_some_and(|when| when != "Failed") {
        cx.unsupported(replacement, &["Failed"]).see(policy, "this waits until a pod has failed");
    }
    let pod = spec.template().spec();
    if pod.restart_policy() == "OnFailure" {
        cx.error(
            rules::CONFLICT,
            pod.restart_policy(),
            "a Job with a `podFailurePolicy` needs `restartPolicy: Never`",
        )
        .see(policy, "the policy");
    }
    cx.at_most_items(policy.rules(), MOST_RULES);
    for rule in policy.rules().iter().take(MOST_RULES) {
        let action = rule.action();
        cx.required_choice(action, &["FailJob", "FailIndex", "Ignore", "Count"]);
        if action == "FailIndex" && !spec.backoff_limit_per_index().is_set() {
            cx.error(rules::CONFLICT, action, "`FailIndex` needs `backoffLimitPerIndex`")
                .given(spec.backoff_limit_per_index());
        }
        let (codes, conditions) = (rule.on_exit_codes(), rule.on_pod_conditions());
        if codes.is_set() {
            exit_codes(codes, pod, cx);
        }
        if !conditions.is_empty() {
            cx.at_most_one([codes.field(), conditions.field()]);
        } else if !codes.is_set() {
            cx.error(rules::REQUIRED, rule, "a rule needs one of `onExitCodes` or `onPodConditions`");
        }
        cx.at_most_items(conditions, 20);
        for condition in conditions.iter() {
            cx.required_name(condition.r#type(), Name::Qualified);
            cx.optional_choice(condition.status(), &["True", "False", "Unknown"]);
        }
    }
}

fn exit_codes(codes: PodFailurePolicyOnExitCodesRequirement<'_>, pod: PodSpec<'_>, cx: &mut Context<'_>) {
    cx.required_choice(codes.operator(), &["In", "NotIn"]);
    let names = pod.all_containers().map(|container| container.name().as_str());
    if let Some(name) =
        codes.container_name().present().filter(|name| !names.clone().any(|other| *name == other))
    {
        cx.undefined(name, "container", pod.containers(), names);
    }
    let values = codes.values();
    if values.is_empty() {
        cx.missing(values);
    }
    cx.at_most_items(values, 255);
    cx.unique("exit code", values.iter().map(|code| (code.or(0), code)));
    if !values.iter().map(|code| code.or(0)).is_sorted() {
        cx.error(rules::INVALID_FORMAT, values, "exit codes must be listed from low to high");
    }
    if let Some(zero) = values.iter().find(|code| code.or(0) == 0).filter(|_| codes.operator() == "In") {
        cx.error(rules::UNSUPPORTED_VALUE, zero, "exit code 0 is not a failure");
    }
}

pub(super) fn on_success(spec: JobSpec<'_>, completions: i64, cx: &mut Context<'_>) {
    let Some(list) = spec.success_policy().present().map(|policy| policy.rules()) else { return };
    if list.is_empty() {
        cx.missing(list);
    }
    cx.at_most_items(list, MOST_RULES);
    for rule in list.iter() {
        let (indexes, count) = (rule.succeeded_indexes(), rule.succeeded_count());
        if !indexes.is_set() && !count.is_set() {
            cx.error(rules::REQUIRED, rule, "a rule needs `succeededIndexes`, `succeededCount` or both");
        }
        cx.at_most_bytes(indexes, 64 << 10);
        match indexes.present().map_or(Ok(completions), |indexes| count_indexes(indexes, completions)) {
            Ok(most) => _ = cx.within(count, 0..=most),
            Err(flaw) => {
                cx.error(
                    rules::INVALID_FORMAT,
                    indexes,
                    format!("{indexes} is not a list of this Job's indexes: {flaw}"),
                )
                .given(spec.completions())
                .help("write it like `0,2-4`");
            }
        }
    }
}

fn count_indexes(indexes: Text<'_>, completions: i64) -> Result<i64, &'static str> {
    let (mut count, mut previous) = (0, -1);
    for interval in indexes.as_str().split(',').filter(|_| !indexes.is_empty()) {
        let (first, last) =
            interval.split_once('-').map_or((interval, None), |(first, last)| (first, Some(last)));
        let mut next = |text: &str| {
            let index = text
                .parse::<i64>()
                .ok()
                .filter(|_| !text.starts_with('-'))
                .ok_or("a part is not a number")?;
            match index {
                _ if index >= completions => Err("each must be below `completions`"),
                _ if index <= std::mem::replace(&mut previous, index) => Err("they must rise"),
                _ => Ok(index),
            }
        };
        let first = next(first)?;
        count += last.map_or(Ok(first), next)? - first + 1;
    }
    Ok(count)
}
