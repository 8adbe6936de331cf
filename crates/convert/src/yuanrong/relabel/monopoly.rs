//! The labels of a pod that one instance has to itself.

use podwright_document::view::Text;

use super::{Marks, State};
use crate::yuanrong::labels::{self, APP, Listed, REUSE, SCHEDULE_POLICY, STATUS, TERMINATING};
use crate::yuanrong::names;
use crate::yuanrong::record::Instance;
use crate::yuanrong::report::Report;

/// The proxy of an instance that is waiting to be handed to another, and so keeps its pod.
const HANDING_OVER: &str = "InstanceManagerOwner";

pub(super) fn has_ended(instance: Instance<'_>, state: State) -> bool {
    state == State::Deleted
        || matches!(state, State::Failed | State::Evicted) && instance.proxy_id() != HANDING_OVER
}

pub(super) fn follow(
    marks: &mut Marks,
    instance: Instance<'_>,
    state: State,
    pod_name: Text<'_>,
    report: &mut Report,
) {
    match state {
        State::Creating => add_listed(marks, instance, report),
        State::Running => {
            marks.labels.extend(labels::when_running(instance.options(), report));
            marks.labels.set(STATUS, "running");
        }
        State::SubHealth => marks.labels.set(STATUS, "subHealth"),
        State::Exiting | State::Evicting => {
            marks.labels.set(TERMINATING, "true");
            marks.labels.set(STATUS, if state == State::Exiting { "exiting" } else { "evicting" });
        }
        State::Failed | State::Evicted | State::Deleted | State::Other => return,
    }
    marks.pin();
    match (marks.labels.get(REUSE), instance.agent_id().or(pod_name.as_str())) {
        (None | Some("false"), "") => report.missing(instance.agent_id(), "for a pod that has no name"),
        // A new `app` takes the pod out of its pool, which then makes another.
        (None | Some("false"), agent) => marks.labels.set(APP, names::app_label(agent)),
        _ => marks.labels.set(SCHEDULE_POLICY, "monopoly"),
    }
}

/// As at creation, `DELEGATE_POD_INIT_LABELS` win over the record's `labels`.
fn add_listed(marks: &mut Marks, instance: Instance<'_>, report: &mut Report) {
    let initial = labels::initial(instance.options(), report);
    for Listed { entry, is_bare } in labels::listed(instance, report) {
        if !is_bare || marks.labels.get(&entry.key).is_none() {
            marks.labels.put(initial.entry(&entry.key).cloned().unwrap_or(entry));
        }
    }
}
