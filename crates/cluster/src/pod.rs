//! What a pod's status says about its containers.

use podwright_check::api::core_v1::{
    Container, ContainerStateTerminated, ContainerStatus, Pod, PodCondition,
};
use podwright_document::view::View;

/// Whether the kubelet starts a container again once it has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Restart {
    Always,
    OnFailure,
    Never,
}

/// When a container runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// To its end, before the next one starts.
    Init,
    /// Among the init containers, but on until the regular ones have ended.
    Sidecar,
    Regular,
}

/// A container that the kubelet has reported on.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) status: ContainerStatus<'a>,
    pub(crate) stage: Stage,
    pub(crate) restart: Restart,
}

/// The containers of a pod, init containers first.
pub(crate) fn members(pod: Pod<'_>) -> impl Iterator<Item = Member<'_>> + Clone {
    let init = pod.status().init_container_statuses().iter().map(|status| (status, true));
    let regular = pod.status().container_statuses().iter().map(|status| (status, false));
    init.chain(regular).map(move |(status, is_init)| {
        let spec = pod.spec().all_containers().find(|spec| spec.name() == status.name().as_str());
        let own_policy = spec.map_or("", |spec| spec.restart_policy().as_str());
        let stage = match (is_init, own_policy) {
            (true, "Always") => Stage::Sidecar,
            (true, _) => Stage::Init,
            (false, _) => Stage::Regular,
        };
        let has_rules = spec.is_some_and(|spec: Container<'_>| !spec.restart_policy_rules().is_empty());
        let policy = if own_policy.is_empty() { pod.spec().restart_policy().as_str() } else { own_policy };
        let restart = match policy {
            "Never" if !has_rules => Restart::Never,
            "Never" | "OnFailure" => Restart::OnFailure,
            _ if stage == Stage::Init => Restart::OnFailure,
            _ => Restart::Always,
        };
        Member { status, stage, restart }
    })
}

/// Whether the pod has succeeded or failed, after which none of its containers runs again.
pub(crate) fn is_over(pod: Pod<'_>) -> bool {
    matches!(pod.status().phase().as_str(), "Succeeded" | "Failed")
}

pub(crate) fn condition<'a>(pod: Pod<'a>, name: &str) -> Option<PodCondition<'a>> {
    pod.status().conditions().iter().find(|condition| condition.r#type() == name)
}

impl<'a> Member<'a> {
    pub(crate) fn name(self) -> &'a str {
        self.status.name().as_str()
    }

    pub(crate) fn restarts(self) -> i64 {
        self.status.restart_count().or(0)
    }

    pub(crate) fn is_running(self) -> bool {
        self.status.state().running().is_set()
    }

    /// Why it is not running yet, or not again; empty if it is not waiting.
    pub(crate) fn waiting_reason(self) -> &'a str {
        self.status.state().waiting().reason().as_str()
    }

    /// How it ended, if it has not been started again.
    pub(crate) fn exit(self) -> Option<ContainerStateTerminated<'a>> {
        self.status.state().terminated().present()
    }

    /// How the attempt before this one ended.
    pub(crate) fn earlier_exit(self) -> Option<ContainerStateTerminated<'a>> {
        self.status.last_state().terminated().present()
    }

    pub(crate) fn latest_exit(self) -> Option<ContainerStateTerminated<'a>> {
        self.exit().or(self.earlier_exit())
    }

    /// How it ended, if it is not going to be started again.
    pub(crate) fn final_exit(self) -> Option<ContainerStateTerminated<'a>> {
        self.exit().filter(|&exit| match self.restart {
            Restart::Always => false,
            Restart::OnFailure => !is_failure(exit),
            Restart::Never => true,
        })
    }

    /// The kubelet also reports an exit for a container that it never made, once the pod is over.
    pub(crate) fn has_started(self) -> bool {
        let mut exits = self.exit().into_iter().chain(self.earlier_exit());
        self.is_running() || exits.any(|exit| !is_made_up(exit))
    }

    /// `container main was killed for lack of memory (OOMKilled, status 137)`.
    pub(crate) fn describe(self, exit: ContainerStateTerminated<'_>) -> String {
        let noun = if self.stage == Stage::Regular { "container" } else { "init container" };
        let status = exit.exit_code().or(0);
        let fate = match exit.reason().as_str() {
            "OOMKilled" => format!("was killed for lack of memory (OOMKilled, status {status})"),
            "" | "Error" | "Completed" => format!("exited with status {status}"),
            reason => format!("ended with status {status} ({reason})"),
        };
        let detail = exit.message().as_str().trim();
        let separator = if detail.is_empty() { "" } else { ": " };
        format!("{noun} {} {fate}{separator}{detail}", self.name())
    }
}

pub(crate) fn is_failure(exit: ContainerStateTerminated<'_>) -> bool {
    exit.exit_code().or(0) != 0
}

/// Whether the kubelet wrote this exit for a container that it could not find.
pub(crate) fn is_made_up(exit: ContainerStateTerminated<'_>) -> bool {
    exit.reason() == "ContainerStatusUnknown"
}
