//! When a container restarts.

use podwright_document::view::View;

use super::containers::Role;
use crate::api::core_v1::{Container, PodSpec};
use crate::context::Context;
use crate::{Change, Gate, decode, rules};

pub(super) const POLICIES: [&str; 3] = ["Always", "OnFailure", "Never"];
const RESTART_ALL: &str = "RestartAllContainers";

pub(super) fn check(spec: PodSpec<'_>, container: Container<'_>, role: Role, cx: &mut Context<'_>) {
    if cx.enabled(Gate::InPlacePodVerticalScaling) {
        on_resize(spec, container, role, cx);
    }
    let policy = container.restart_policy();
    if cx.enabled(Gate::ContainerRestartRules) {
        cx.choice(policy, &POLICIES);
        on_exit(container, role, cx);
    } else if policy.is_set() && role != Role::Sidecar {
        match role {
            _ if cx.has(Change::RestartPolicyDropped) => {
                decode::dropped(policy.field(), Gate::ContainerRestartRules, cx)
            }
            Role::Regular => _ = cx.forbid(policy, "on a regular container"),
            _ => _ = cx.choice(policy, &["Always"]),
        }
    }
}

fn on_exit(container: Container<'_>, role: Role, cx: &mut Context<'_>) {
    let list = container.restart_policy_rules();
    // The server passes over the rules of an init container that has no policy.
    if list.is_empty() || role == Role::Init && !container.restart_policy().is_set() {
        return;
    }
    if !container.restart_policy().is_set() {
        cx.missing(container.restart_policy()).see(list, "these rules are exceptions to it");
    }
    let actions: &[&str] = match (role, cx.enabled(Gate::RestartAllContainersOnContainerExits)) {
        (Role::Sidecar, false) => {
            cx.forbid(list, "on a sidecar");
            return;
        }
        (_, false) => &["Restart"],
        (_, true) => &["Restart", RESTART_ALL],
    };
    cx.at_most_items(list, 20);
    for rule in list.iter() {
        cx.required_choice(rule.action(), actions);
        match rule.exit_codes().present() {
            Some(codes) => {
                cx.required_choice(codes.operator(), &["In", "NotIn"]);
                cx.at_most_items(codes.values(), 255);
            }
            None => _ = cx.missing(rule.exit_codes()),
        }
    }
}

fn on_resize(spec: PodSpec<'_>, container: Container<'_>, role: Role, cx: &mut Context<'_>) {
    let policies = container.resize_policy();
    cx.unique_texts("resource", policies.iter().map(|policy| policy.resource_name()));
    for policy in policies.iter() {
        cx.required_choice(policy.resource_name(), &["cpu", "memory"]);
        let restart = policy.restart_policy();
        if !cx.required_choice(restart, &["NotRequired", "RestartContainer"]) || restart == "NotRequired" {
            continue;
        }
        if spec.restart_policy() == "Never" {
            cx.error(rules::CONFLICT, restart, "a resize cannot restart a container of this pod")
                .see(spec.restart_policy(), "the pod never restarts")
                .help("write `NotRequired`");
        } else if role == Role::Init && cx.has(Change::InitResizeRestartRefused) {
            cx.error(rules::CONFLICT, restart, "a resize cannot restart an init container")
                .help("write `NotRequired`");
        }
    }
}
