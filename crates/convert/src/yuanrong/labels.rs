//! The labels and annotations that an instance asks for, and those that are the platform's.

use podwright_check::names::Name;
use podwright_document::view::{Text, View};
use podwright_document::{Entry, Origin, Quoted};

use super::options::{self, CreateOptions};
use super::record::{Instance, STRINGS};
use super::report::Report;
use super::strings::{Strings, entry_at, text};
use crate::rules::{IMPORT_CONFLICT, IMPORT_VALUE};

pub(super) const APP: &str = "app";
pub(super) const REUSE: &str = "yr-reuse";
pub(super) const IDLE_TO_RECYCLE: &str = "yr-idle-to-recycle";
pub(super) const SCHEDULE_POLICY: &str = "schedule-policy";
pub(super) const STATUS: &str = "instanceStatus";
pub(super) const TERMINATING: &str = "gracefulTerminating";
/// The labels by which the platform finds pods and tells their state.
pub(super) const RESERVED: [&str; 6] = [APP, REUSE, IDLE_TO_RECYCLE, SCHEDULE_POLICY, STATUS, TERMINATING];

/// Begins the annotation that records the labels of one instance on a shared pod.
pub(super) const CLAIM_PREFIX: &str = "yr-labels-";
/// The annotation that records what instances' labels have covered up.
pub(super) const ORIGINALS: &str = "yr-original-labels";
/// The annotation that names the pool of a cloned pod.
pub(super) const POOL: &str = "yr-pod-pool";
/// An annotation that every new pod has, with itself as its value.
pub(super) const PLACEHOLDER: &str = "yr-default";

/// An item of a record's `labels`.
pub(super) struct Listed {
    pub(super) entry: Entry,
    /// Whether it is a key alone, whose value is empty.
    pub(super) is_bare: bool,
}

/// The parts of `key` or `key:value`.
pub(super) fn split(label: &str) -> (&str, Option<&str>) {
    label.split_once(':').map_or((label, None), |(key, value)| (key, Some(value)))
}

/// The valid ones of the record's `labels`, in order.
pub(super) fn listed(instance: Instance<'_>, report: &mut Report) -> Vec<Listed> {
    let parse = |label: Text<'_>| {
        let (key, value) = split(label.get()?);
        Some(Listed {
            entry: entry_at(key, value.unwrap_or_default(), label.origin()),
            is_bare: value.is_none(),
        })
    };
    instance.labels().iter().filter_map(parse).filter(|label| admit(&label.entry, report)).collect()
}

/// The valid labels of `DELEGATE_POD_INIT_LABELS`.
pub(super) fn initial(options: CreateOptions<'_>, report: &mut Report) -> Strings {
    let mut labels = Strings::of(options.json(options::INIT_LABELS, STRINGS, report).as_ref());
    labels.retain(|label| admit(label, report));
    labels
}

/// The valid labels of `DELEGATE_POD_LABELS`.
pub(super) fn when_running(options: CreateOptions<'_>, report: &mut Report) -> Strings {
    let mut labels = Strings::of(options.json(options::POD_LABELS, STRINGS, report).as_ref());
    if let Some(nameless) = labels.remove("") {
        report.ignored(&nameless.key_origin, "a label with an empty key is skipped");
    }
    labels.retain(|label| admit(label, report));
    labels
}

/// The labels that an instance gives a new pod.
pub(super) fn at_creation(instance: Instance<'_>, report: &mut Report) -> Strings {
    let mut labels = Strings::default();
    for Listed { entry, .. } in listed(instance, report) {
        match labels.get(&entry.key) {
            None => labels.put(entry),
            Some(first) if first == text(&entry) => {}
            Some(_) => {
                let message =
                    format!("{} is repeated, and a new pod gets the first value", Quoted(&entry.key));
                report.ignored(&entry.key_origin, message);
            }
        }
    }
    labels.extend(initial(instance.options(), report));
    labels
}

/// The annotations that an instance gives a new pod.
pub(super) fn annotations(options: CreateOptions<'_>, report: &mut Report) -> Strings {
    let mut annotations = Strings::of(options.json(options::ANNOTATIONS, STRINGS, report).as_ref());
    if let Some(lost) = annotations.remove(PLACEHOLDER).filter(|entry| text(entry) != PLACEHOLDER) {
        report.ignored(&lost.key_origin, format!("the platform sets `{PLACEHOLDER}` itself"));
    }
    let is_reserved = |key: &str| key.starts_with(CLAIM_PREFIX) || key == ORIGINALS || key == POOL;
    for entry in annotations.entries().filter(|entry| is_reserved(&entry.key)) {
        refuse_reserved("annotation", entry, report);
    }
    annotations
}

/// Reports a label that is malformed or the platform's. Not all reach a pod that is then checked.
fn admit(label: &Entry, report: &mut Report) -> bool {
    if RESERVED.contains(&&*label.key) {
        refuse_reserved("label", label, report);
        return false;
    }
    let mut check = |what: &str, written: &str, format: Name, at: &Origin| {
        let Err(flaw) = format.check(written) else { return true };
        let subject = if at.is_secret() { "this".to_owned() } else { Quoted(written).to_string() };
        let finding =
            report.error(IMPORT_VALUE, at, format!("{subject} is not a valid label {what}: it {flaw}"));
        finding.help = Some(format!("use {}", format.description()));
        false
    };
    check("key", &label.key, Name::Qualified, &label.key_origin)
        & check("value", text(label), Name::LabelValue, &label.node.origin)
}

fn refuse_reserved(what: &str, entry: &Entry, report: &mut Report) {
    let message = format!("the {what} {} belongs to the platform", Quoted(&entry.key));
    report.error(IMPORT_CONFLICT, &entry.key_origin, message).help = Some("choose another key".into());
}
