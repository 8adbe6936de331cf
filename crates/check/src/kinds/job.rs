//! Jobs, and the spec that CronJobs share with them.

use podwright_document::view::{Int, Text, View};
use podwright_document::{Entry, Map, Node, Quoted};

use super::pod::Pod;
use super::{job_policies, metadata, selectors};
use crate::api::batch_v1::{Job, JobSpec};
use crate::context::Context;
use crate::names::{Name, is_domain_and_path};
use crate::rules;
use crate::selector::Labels;

const NAME_LABELS: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];
const UID_LABELS: [&str; 2] = ["controller-uid", "batch.kubernetes.io/controller-uid"];
const MOST_INDEXES: i64 = 100_000;
/// The tighter limit of a Job that has more than [`MOST_INDEXES`] and retries each on its own.
const MOST_AT_SCALE: i64 = 10_000;

pub(super) fn check(job: Job<'_>, cx: &mut Context<'_>) {
    let spec = job.spec();
    let defaults_to_one = !spec.completions().is_set() && !spec.parallelism().is_set();
    let completions = if defaults_to_one { Some(1) } else { spec.completions().get() };
    check_spec(spec, completions, cx);

    let (written, name) = metadata::final_name(job.metadata());
    selectors::label_selector(spec.selector(), cx);
    if !spec.manual_selector().is_true() {
        generated_selector(spec, written, &name, cx);
    } else if spec.selector().is_set() {
        selectors::selects_own_pods(spec.selector(), spec.template().metadata().labels(), cx);
    } else {
        cx.missing(spec.selector()).see(spec.manual_selector(), "the server makes none");
    }
    if let Some(count @ 1..) = completions.filter(|_| spec.completion_mode() == "Indexed")
        && Name::Subdomain.accepts(&name)
        && let hostname = format!("{name}-{}", count - 1)
        && let Err(flaw) = Name::Label.check(&hostname)
    {
        cx.error(
            rules::INVALID_NAME,
            written,
            format!("the last pod's host name, {}, {flaw}", Quoted(&hostname)),
        );
    }
}

/// The server labels the pods with the Job's name and UID, and selects them by that alone.
fn generated_selector(spec: JobSpec<'_>, written: Text<'_>, name: &str, cx: &mut Context<'_>) {
    if Name::Subdomain.accepts(name) && !Name::LabelValue.accepts(name) {
        cx.error(
            rules::INVALID_NAME,
            written,
            "a Job's name may have 63 characters, as it becomes a label of its pods",
        );
    }
    let labels = spec.template().metadata().labels();
    for (key, value) in labels.iter() {
        if UID_LABELS.contains(&key) || NAME_LABELS.contains(&key) && value != name {
            cx.error(rules::CONFLICT, value, format!("the server sets the label {} itself", Quoted(key)))
                .given(written)
                .help("remove it");
        }
    }
    let selector = spec.selector();
    if !selector.is_set() {
        return;
    }
    let names = NAME_LABELS.map(|key| Entry::new(key, name));
    let generated = names.into_iter().chain(UID_LABELS.map(|key| Entry::new(key, "unknown")));
    let all = generated.clone().chain(labels.iter().map(|(key, value)| Entry::new(key, value.as_str())));
    let sets: [Map; 2] = [generated.collect(), all.collect()];
    if !sets.map(Node::from).iter().all(|labels| Labels::new(View::of(labels)).meet(selector)) {
        cx.error(rules::CONFLICT, selector, "the server makes a Job's selector itself")
            .given(spec.manual_selector())
            .help("remove it, or set `manualSelector: true`");
    }
}

/// `completions` is the spec's, or its default.
pub(super) fn check_spec(spec: JobSpec<'_>, completions: Option<i64>, cx: &mut Context<'_>) {
    Pod::template(spec.template()).check(cx);
    let policy = spec.template().spec().restart_policy();
    if policy.or("Always") == "Always" {
        let rule = if policy.is_empty() { rules::REQUIRED } else { rules::UNSUPPORTED_VALUE };
        cx.error(
            rule,
            policy,
            "a Job's pods must end, so `restartPolicy` cannot be `Always`, which is the default",
        )
        .help("write `restartPolicy: Never` or `restartPolicy: OnFailure`");
    }
    for number in [
        spec.parallelism(),
        spec.completions(),
        spec.active_deadline_seconds(),
        spec.backoff_limit(),
        spec.backoff_limit_per_index(),
        spec.max_failed_indexes(),
        spec.ttl_seconds_after_finished(),
    ] {
        cx.at_least(number, 0);
    }
    if let Some(manager) = spec.managed_by().present().and_then(|manager| cx.require(manager)) {
        controller_name(manager, cx);
    }
    job_policies::on_failure(spec, cx);

    let mode = spec.completion_mode();
    if mode == "Indexed" {
        indexed(spec, completions, cx);
    } else if cx.choice(mode, &["NonIndexed", "Indexed"]) {
        for field in [
            spec.backoff_limit_per_index().field(),
            spec.max_failed_indexes().field(),
            spec.success_policy().field(),
        ] {
            cx.rule_out(field, "unless `completionMode` is `Indexed`", (mode, "the mode"));
        }
    }
}

fn controller_name(name: Text<'_>, cx: &mut Context<'_>) {
    if is_domain_and_path(name.as_str()) {
        cx.at_most_bytes(name, 63);
    } else {
        cx.error(rules::INVALID_NAME, name, format!("{name} is not a controller's name"))
            .help("write it like `example.com/controller`");
    }
}

fn indexed(spec: JobSpec<'_>, completions: Option<i64>, cx: &mut Context<'_>) {
    let Some(completions) = completions else {
        cx.missing(spec.completions()).see(spec.completion_mode(), "an indexed Job has a fixed number");
        return;
    };
    let (per_index, failed) = (spec.backoff_limit_per_index(), spec.max_failed_indexes());
    let is_at_scale = completions > MOST_INDEXES && per_index.is_set();
    let most = if is_at_scale { MOST_AT_SCALE } else { MOST_INDEXES };
    for number in [spec.parallelism(), failed].into_iter().filter(|number: &Int<'_>| number.or(0) > 0) {
        cx.within(number, 0..=most);
    }
    if is_at_scale && !failed.is_set() {
        cx.missing(failed).see(spec.completions(), format!("more than {MOST_INDEXES}"));
    }
    if failed.is_set() && !per_index.is_set() {
        cx.missing(per_index).see(failed, "this counts the indexes that reach it");
    }
    if failed.get().is_some_and(|failed| failed > completions) {
        cx.error(rules::OUT_OF_RANGE, failed, format!("the Job has only {completions} indexes"))
            .see(spec.completions(), "the number of indexes");
    }
    job_policies::on_success(spec, completions, cx);
}
