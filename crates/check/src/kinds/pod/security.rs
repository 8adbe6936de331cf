//! Security contexts, and the namespaces that a pod shares with its host.

use std::ops::RangeInclusive;

use podwright_document::Quoted;
use podwright_document::view::{Field, Text, View};

use super::{declared, windows};
use crate::api::core_v1::{AppArmorProfile, PodSpec, SeccompProfile, SecurityContext, Sysctl};
use crate::context::Context;
use crate::kinds::paths;
use crate::{Change, Gate, rules};

pub(super) const IDS: RangeInclusive<i64> = 0..=i32::MAX as i64;
const PROFILE_TYPES: [&str; 3] = ["RuntimeDefault", "Localhost", "Unconfined"];
const IPC_SYSCTLS: [&str; 10] =
    ["sem", "shm", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msg", "msgmax", "msgmnb", "msgmni"];

pub(super) fn pod(spec: PodSpec<'_>, cx: &mut Context<'_>) {
    if spec.share_process_namespace().is_true() && spec.host_pid().is_true() {
        cx.at_most_one([spec.host_pid().field(), spec.share_process_namespace().field()]);
    }
    if has_user_namespace(spec, cx) {
        apart_from_host(spec, cx);
    }
    let Some(context) = spec.security_context().present() else { return };
    shared(context.field(), cx);
    for group in context.supplemental_groups().iter().chain([context.fs_group()]) {
        cx.within(group, IDS);
    }
    cx.choice(context.fs_group_change_policy(), &["Always", "OnRootMismatch"]);
    if let Some(policy) = cx.gated(Gate::SupplementalGroupsPolicy, context.supplemental_groups_policy()) {
        cx.choice(policy, &["Merge", "Strict"]);
    }
    if let Some(policy) = cx.gated(Gate::SELinuxChangePolicy, context.se_linux_change_policy()) {
        cx.choice(
            policy,
            if cx.enabled(Gate::SELinuxMount) { &["Recursive", "MountOption"] } else { &["Recursive"] },
        );
    }
    cx.unique_texts("sysctl", context.sysctls().iter().map(Sysctl::name));
    context.sysctls().iter().for_each(|item| sysctl(spec, item.name(), cx));
}

pub(super) fn container(spec: PodSpec<'_>, context: SecurityContext<'_>, cx: &mut Context<'_>) {
    if !context.is_set() {
        return;
    }
    shared(context.field(), cx);
    if let Some(mount) = cx.gated(Gate::ProcMountType, context.proc_mount())
        && cx.choice(mount, &["Default", "Unmasked"])
        && mount == "Unmasked"
        && !has_user_namespace(spec, cx)
    {
        cx.error(rules::CONFLICT, mount, "an unmasked `/proc` needs `hostUsers: false`")
            .given(spec.host_users());
    }
    let escalation = context.allow_privilege_escalation();
    if escalation.is_false() {
        let privileged = Some(context.privileged()).filter(|flag| flag.is_true()).map(View::field);
        let admin =
            context.capabilities().add().iter().find(|name| *name == "CAP_SYS_ADMIN").map(View::field);
        if let Some(power) = privileged.or(admin) {
            cx.error(rules::CONFLICT, escalation, "this container can always escalate its privileges")
                .see(power, "because of this")
                .help("remove one of them");
        }
    }
}

/// The fields that a pod's context and a container's both have.
fn shared(context: Field<'_>, cx: &mut Context<'_>) {
    cx.within(context.get("runAsUser"), IDS);
    cx.within(context.get("runAsGroup"), IDS);
    windows::options(context.get("windowsOptions"), cx);
    if let Some(path) = local_profile(context.get("seccompProfile"), cx) {
        paths::descending(path, path.as_str(), cx);
    }
    let app_armor = context.get::<AppArmorProfile>("appArmorProfile");
    if let Some(name) = local_profile(View::new(app_armor.field()), cx).and_then(|name| cx.require(name)) {
        cx.at_most_bytes(name, 4095);
        if name != name.as_str().trim() {
            cx.error(rules::INVALID_FORMAT, name, "the profile's name has white space around it");
        }
    }
}

/// Checks a seccomp or AppArmor profile, and returns its name if it is one on the node.
fn local_profile<'a>(profile: SeccompProfile<'a>, cx: &mut Context<'_>) -> Option<Text<'a>> {
    let (sort, name) = (profile.present()?.r#type(), profile.localhost_profile());
    if !cx.required_choice(sort, &PROFILE_TYPES) {
        return None;
    }
    if sort != "Localhost" {
        cx.rule_out(name, "unless `type` is `Localhost`", (sort, "the type"));
        return None;
    }
    if !name.is_set() {
        cx.missing(name).see(sort, "for this type");
    }
    name.present()
}

fn has_user_namespace(spec: PodSpec<'_>, cx: &Context<'_>) -> bool {
    spec.host_users().is_false() && cx.enabled(Gate::UserNamespacesSupport)
}

fn apart_from_host(spec: PodSpec<'_>, cx: &mut Context<'_>) {
    let network = Some(spec.host_network()).filter(|_| !cx.enabled(Gate::UserNamespacesHostNetworkSupport));
    let shared = network.into_iter().chain([spec.host_pid(), spec.host_ipc()]).filter(|flag| flag.is_true());
    let refuses_devices = cx.has(Change::UserNamespacesRefuseDevices);
    let devices = declared(spec)
        .map(|container| container.volume_devices())
        .filter(|list| refuses_devices && !list.is_empty());
    for field in shared.map(View::field).chain(devices.map(View::field)) {
        cx.rule_out(field, "in a pod with its own users", (spec.host_users(), "its own users"));
    }
}

fn sysctl(spec: PodSpec<'_>, name: Text<'_>, cx: &mut Context<'_>) {
    let Some(text) = cx.require(name).map(Text::as_str) else { return };
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_segment = |segment: &str| {
        segment.starts_with(is_plain)
            && segment.ends_with(is_plain)
            && segment.chars().all(|c| is_plain(c) || matches!(c, '-' | '_'))
    };
    if text.len() > 253 || !text.split(['.', '/']).all(is_segment) {
        cx.error(rules::INVALID_NAME, name, format!("{name} is not a sysctl's name"))
            .help("write it like `net.core.somaxconn`");
        return;
    }
    // Whichever separator comes first is the separator; the other is a part of a segment.
    let separator = text.chars().find(|c| matches!(c, '.' | '/')).unwrap_or('.');
    let namespace = match *text.splitn(3, separator).collect::<Vec<_>>() {
        ["net", _, ..] => spec.host_network(),
        ["fs", "mqueue", _] => spec.host_ipc(),
        ["kernel", setting] if IPC_SYSCTLS.contains(&setting) => spec.host_ipc(),
        _ => return,
    };
    if namespace.is_true() {
        cx.error(
            rules::CONFLICT,
            name,
            format!("with {}, setting {name} would change the host", Quoted(namespace.key())),
        )
        .see(namespace, "shared with the host");
    }
}
