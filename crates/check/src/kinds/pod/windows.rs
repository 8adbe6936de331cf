//! What differs between Linux and Windows pods.

use podwright_document::view::{Field, Flag, Text, View};

use super::declared;
use crate::api::core_v1::{Container, PodSpec, WindowsSecurityContextOptions};
use crate::context::Context;
use crate::names::Name;
use crate::{Gate, rules};

/// The fields of a pod's or a container's security context that Windows lacks.
const LINUX_ONLY: [(&str, Option<Gate>); 16] = [
    ("allowPrivilegeEscalation", None),
    ("appArmorProfile", None),
    ("capabilities", None),
    ("fsGroup", None),
    ("fsGroupChangePolicy", None),
    ("privileged", None),
    ("procMount", None),
    ("readOnlyRootFilesystem", None),
    ("runAsGroup", None),
    ("runAsUser", None),
    ("seccompProfile", None),
    ("seLinuxChangePolicy", Some(Gate::SELinuxChangePolicy)),
    ("seLinuxOptions", None),
    ("supplementalGroups", None),
    ("supplementalGroupsPolicy", Some(Gate::SupplementalGroupsPolicy)),
    ("sysctls", None),
];

pub(super) fn check(spec: PodSpec<'_>, cx: &mut Context<'_>) {
    host_processes(spec, cx);
    let Some(os) = spec.os().present().map(|os| os.name()) else { return };
    if !cx.required_choice(os, &["linux", "windows"]) {
        return;
    }
    let contexts = declared(spec)
        .map(|container| container.security_context().field())
        .chain([spec.security_context().field()]);
    let foreign: Vec<Field<'_>> = if os == "linux" {
        contexts.map(|context| context.child("windowsOptions")).collect()
    } else {
        let keys = LINUX_ONLY.iter().filter(|(_, gate)| gate.is_none_or(|gate| cx.enabled(gate)));
        let in_contexts = contexts.flat_map(|context| keys.clone().map(move |(key, _)| context.child(key)));
        let shared = [spec.host_pid(), spec.host_ipc()].into_iter().filter(|flag| flag.is_true());
        let flags = shared
            .chain([spec.share_process_namespace()])
            .chain(cx.gated(Gate::UserNamespacesSupport, spec.host_users()));
        in_contexts
            .filter(|field| field.key() != "sysctls" || field.items().len() > 0)
            .chain(flags.map(View::field))
            .chain(cx.gated(Gate::PodLevelResources, spec.resources().field()))
            .collect()
    };
    let reason = format!("in a {} pod", if os == "linux" { "Linux" } else { "Windows" });
    for field in foreign {
        cx.rule_out(field, &reason, (os, "the pod's system"));
    }
}

fn host_process(container: Container<'_>) -> Flag<'_> {
    container.security_context().windows_options().host_process()
}

fn host_processes(spec: PodSpec<'_>, cx: &mut Context<'_>) {
    let default = spec.security_context().windows_options().host_process();
    let flags = declared(spec).map(host_process);
    let Some(first) = flags.clone().chain([default]).find(|flag| flag.is_true()) else { return };
    for flag in flags {
        if let Some(own) = flag.get().filter(|&own| default.get() == Some(!own)) {
            cx.error(rules::CONFLICT, flag, format!("`hostProcess` is {own} here, but not for the pod"))
                .see(default, "the pod's");
        } else if !flag.is_true() && !default.is_true() {
            cx.error(rules::CONFLICT, flag, "if one container is a host process, all must be")
                .see(first, "this one is");
        }
    }
    if !spec.host_network().is_true() {
        cx.error(rules::CONFLICT, spec.host_network(), "host processes need `hostNetwork: true`")
            .see(first, "a host process");
    }
}

pub(super) fn options(options: WindowsSecurityContextOptions<'_>, cx: &mut Context<'_>) {
    cx.name(options.gmsa_credential_spec_name(), Name::Subdomain);
    if let Some(spec) = options.gmsa_credential_spec().present().and_then(|spec| cx.require(spec)) {
        cx.at_most_bytes(spec, 64 << 10);
    }
    if let Some(name) = options.run_as_user_name().present().and_then(|name| cx.require(name))
        && let Some(flaw) = user_name_flaw(name)
    {
        cx.error(rules::INVALID_NAME, name, format!("{name} is not a Windows user's name: {flaw}"));
    }
}

fn user_name_flaw(name: Text<'_>) -> Option<&'static str> {
    let (domain, user) =
        name.as_str().split_once('\\').map_or((None, name.as_str()), |(domain, user)| (Some(domain), user));
    let is_net_bios = |domain: &str| {
        (1..=15).contains(&domain.chars().count())
            && !domain.starts_with('.')
            && !domain.contains(|c| r#"/:*?"<>|"#.contains(c))
    };
    let is_dns = |domain: &str| {
        domain.len() < 256 && domain.to_ascii_lowercase().split('.').all(|label| Name::Label.accepts(label))
    };
    Some(match () {
        () if name.as_str().contains(|c: char| c.is_ascii_control()) => "it has a control character",
        () if domain.is_some_and(|domain| !is_net_bios(domain) && !is_dns(domain)) => {
            "its domain is neither a NetBIOS nor a DNS name"
        }
        () if user.chars().all(|c| matches!(c, '.' | ' ')) => "the user needs more than dots and spaces",
        () if user.len() > 104 => "the user is longer than 104 characters",
        () if user.contains(|c| r#""/\:;|=,+*?<>@[]"#.contains(c)) => {
            r#"the user has one of "/\:;|=,+*?<>@[]"#
        }
        () => return None,
    })
}
