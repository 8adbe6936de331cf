//! One pod of a step, and how it ended.

use podwright_check::api::core_v1::{ContainerStateTerminated, Pod};
use podwright_document::Node;
use podwright_document::view::View;

use super::NEVER_RAN;
use crate::api::is_terminating;
use crate::pod::{Member, Restart, Stage, is_failure, is_made_up, is_over, members};
use crate::status::{State, disruption};

/// The status of a failure that has no failing status of its own.
pub(super) const FAILED: u8 = 1;
/// The statuses of SIGKILL and SIGTERM. Who sent them shows in the pod's status only a moment later.
const STOPPED: [u8; 2] = [137, 143];

/// How a pod or a step ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Ending {
    pub(super) status: u8,
    pub(super) cause: String,
}

/// A pod as it was last seen.
#[derive(Debug)]
pub(super) struct Attempt {
    pub(super) pod: Node,
    pub(super) is_gone: bool,
    pub(super) end: Option<End>,
}

#[derive(Clone, Debug)]
pub(super) struct End {
    pub(super) ending: Ending,
    /// Whether it was ended from outside, which a Job may not count as a failure.
    pub(super) is_disrupted: bool,
    /// An RFC 3339 time, or empty.
    pub(super) at: String,
}

impl Attempt {
    pub(super) fn new(pod: Node, main: &str) -> Self {
        Self { end: end(&pod, false, main), pod, is_gone: false }
    }

    pub(super) fn update(&mut self, pod: Option<Node>, is_gone: bool, main: &str) {
        self.is_gone |= is_gone;
        if let Some(pod) = pod {
            self.pod = pod;
        }
        // Deleting a pod that has ended does not change how it ended.
        if self.end.is_none() || !(self.is_gone || is_terminating(&self.pod)) {
            self.end = end(&self.pod, self.is_gone, main);
        }
    }

    pub(super) fn view(&self) -> Pod<'_> {
        Pod::of(&self.pod)
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_gone || is_over(self.view())
    }

    /// Whether the main container has started, or an init container is at its first try.
    pub(super) fn is_under_way(&self, main: &str) -> bool {
        self.is_initializing()
            || members(self.view()).any(|member| member.name() == main && member.has_started())
    }

    pub(super) fn is_initializing(&self) -> bool {
        members(self.view())
            .any(|member| member.stage == Stage::Init && member.is_running() && member.restarts() == 0)
    }

    /// Whether it is running with all of its containers.
    pub(super) fn is_up(&self) -> bool {
        let mut lasting = members(self.view()).filter(|member| member.stage != Stage::Init);
        self.view().status().phase() == "Running"
            && !is_terminating(&self.pod)
            && lasting.all(Member::is_running)
    }

    /// The regular containers that go on after the main one.
    pub(super) fn lingering<'a>(&'a self, main: &'a str) -> impl Iterator<Item = &'a str> {
        let others = members(self.view())
            .filter(move |member| member.stage == Stage::Regular && member.name() != main);
        others
            .filter(|member| self.end.is_some() && !self.is_over() && member.exit().is_none())
            .map(Member::name)
    }

    /// Whether there is nothing more to learn from waiting.
    pub(super) fn is_settled(&self, main: &str) -> bool {
        let is_explained = |end: &End| {
            let is_out_of_memory =
                members(self.view()).filter_map(Member::exit).any(|exit| exit.reason() == "OOMKilled");
            let may_be_stopped = STOPPED.contains(&end.ending.status) && !is_out_of_memory;
            end.is_disrupted || !may_be_stopped
        };
        self.is_over() || self.end.as_ref().is_some_and(is_explained) && self.lingering(main).next().is_none()
    }
}

fn end(node: &Node, is_gone: bool, main: &str) -> Option<End> {
    let pod = Pod::of(node);
    let (is_deleted, is_over) = (is_gone || is_terminating(node), is_gone || is_over(pod));
    let main_exit = members(pod).find(|member| member.name() == main).and_then(|main| {
        let real = |exit: Option<_>| exit.filter(|&exit| !is_made_up(exit));
        let exit = match main.restart {
            Restart::Always => main.earlier_exit().or(main.exit()),
            // A Job that runs out of retries deletes the pod, which kills a try that might have gone on.
            Restart::OnFailure if is_deleted && is_over => real(main.earlier_exit()).or(real(main.exit())),
            _ if is_over => real(main.exit()).or(real(main.earlier_exit())),
            _ => real(main.final_exit()),
        };
        Some((main, exit?))
    });
    let failed_init = || {
        let init = members(pod).filter(|member| member.stage == Stage::Init);
        let exits = init
            .filter_map(|init| Some((init, if is_over { init.latest_exit()? } else { init.final_exit()? })));
        exits.into_iter().find(|&(_, exit)| is_failure(exit) && !is_made_up(exit))
    };
    let exit = main_exit.or_else(failed_init);
    if exit.is_none() && !is_over {
        return None;
    }
    let outside = disruption(pod, State::Failed).map(|cause| cause.to_string());
    let outside = outside.or_else(|| is_deleted.then(|| "the pod was deleted".into()));
    let is_disrupted = outside.is_some() && pod.status().phase() != "Succeeded" || is_deleted;
    let status = match exit {
        Some((_, exit)) if is_failure(exit) => status_of(exit),
        Some(_) if !is_disrupted => 0,
        _ if members(pod).any(Member::has_started) => FAILED,
        _ => NEVER_RAN,
    };
    let causes = outside.into_iter().chain(exit.map(|(member, exit)| member.describe(exit)));
    let causes: Vec<_> = causes.map(|cause| cause.trim_end_matches(['.', ' ']).to_owned()).collect();
    let cause = if causes.is_empty() { format!("container {main} has no status") } else { causes.join("; ") };
    let at = exit.map_or("", |(_, exit)| exit.finished_at().as_str()).to_owned();
    Some(End { ending: Ending { status, cause }, is_disrupted, at })
}

/// Windows has wider exit codes than a process can pass on here.
fn status_of(exit: ContainerStateTerminated<'_>) -> u8 {
    exit.exit_code().or(0).try_into().unwrap_or(u8::MAX)
}
