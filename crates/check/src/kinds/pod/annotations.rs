//! The annotations of a pod that the server reads.

use foldhash::HashMap;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Findings, Quoted, has_errors, parse_embedded};

use super::{Pod, declared, scheduling};
use crate::api::core_v1::SeccompProfile;
use crate::context::Context;
use crate::kinds::paths;
use crate::rules;

const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";
const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";
const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn check(pod: Pod<'_>, cx: &mut Context<'_>) {
    let mut containers = None;
    for (key, value) in pod.metadata.annotations().iter() {
        let text = value.as_str();
        match key {
            "kubernetes.io/config.mirror" if pod.spec.node_name().is_empty() => {
                cx.error(rules::CONFLICT, value, "a mirror pod needs a `nodeName`").on_key();
            }
            "controller.kubernetes.io/pod-deletion-cost"
                if text.parse::<i32>().is_err() || text != "0" && text.starts_with(['+', '0']) =>
            {
                cx.error(
                    rules::INVALID_FORMAT,
                    value,
                    format!("a deletion cost is a 32-bit integer, not {value}"),
                );
            }
            "scheduler.alpha.kubernetes.io/tolerations" if !text.is_empty() => tolerations(value, cx),
            _ if key == POD_SECCOMP || key.starts_with(CONTAINER_SECCOMP) => {
                match text.strip_prefix("localhost/") {
                    Some(path) => _ = paths::descending(value, path, cx),
                    None => {
                        _ = cx.required_choice(
                            value,
                            &["runtime/default", "docker/default", "unconfined", "localhost/PATH"],
                        )
                    }
                }
            }
            _ => {
                let Some(name) = key.strip_prefix(APP_ARMOR) else { continue };
                let names = pod.spec.all_containers().map(|container| container.name().as_str());
                if !containers.get_or_insert_with(|| foldhash::HashSet::from_iter(names)).contains(name) {
                    cx.error(
                        rules::UNDEFINED_REFERENCE,
                        value,
                        format!("there is no container named {}", Quoted(name)),
                    )
                    .on_key()
                    .given(pod.spec.containers());
                }
                if !text.starts_with("localhost/") {
                    cx.optional_choice(value, &["runtime/default", "unconfined", "localhost/NAME"]);
                }
            }
        }
    }
}

fn tolerations(json: Text<'_>, cx: &mut Context<'_>) {
    let is_list = serde_json::from_str::<Option<Vec<Option<serde_json::Map<_, _>>>>>(json.as_str()).is_ok();
    let is_valid = is_list
        && json.node().and_then(|node| parse_embedded(json.key(), node)?.root).is_none_or(|list| {
            let mut findings = Findings::new();
            scheduling::tolerations(View::of(&list), &mut cx.reporting_to(&mut findings));
            !has_errors(&findings.finish(&list))
        });
    if !is_valid {
        cx.error(rules::INVALID_FORMAT, json, "this is not a JSON list of valid tolerations")
            .help("use `spec.tolerations`");
    }
}

/// A seccomp or AppArmor profile may be set both ways only if it is the same.
pub(super) fn agree_with_fields(pod: Pod<'_>, cx: &mut Context<'_>) {
    let annotations = pod.metadata.annotations();
    let is_profile =
        |key: &str| key == POD_SECCOMP || key.starts_with(CONTAINER_SECCOMP) || key.starts_with(APP_ARMOR);
    let profiles: HashMap<_, _> = annotations.iter().filter(|(key, _)| is_profile(key)).collect();
    if profiles.is_empty() {
        return;
    }
    let defaults = pod.spec.security_context();
    agree(profiles.get(POD_SECCOMP).copied(), defaults.seccomp_profile().field(), cx);
    for container in declared(pod.spec) {
        let annotation = |prefix| profiles.get(&*format!("{prefix}{}", container.name().as_str())).copied();
        let context = container.security_context();
        agree(annotation(CONTAINER_SECCOMP), context.seccomp_profile().field(), cx);
        // On a Pod, the server first copies the annotation to a container that has no profile.
        let inherits = pod.is_template
            || annotation(APP_ARMOR).is_some_and(|text| matches!(text.as_str(), "" | "localhost/"));
        let profile =
            context.app_armor_profile().present().or(inherits.then(|| defaults.app_armor_profile()));
        if let Some(profile) = profile.filter(|_| pod.spec.os().name() != "windows") {
            agree(annotation(APP_ARMOR), profile.field(), cx);
        }
    }
}

fn agree(annotation: Option<Text<'_>>, profile: Field<'_>, cx: &mut Context<'_>) {
    let (Some(annotation), profile) = (annotation, SeccompProfile::new(profile)) else { return };
    let text = annotation.as_str();
    let is_same = match profile.r#type().as_str() {
        "Unconfined" => text == "unconfined",
        "RuntimeDefault" => matches!(text, "runtime/default" | "docker/default"),
        "Localhost" => text.strip_prefix("localhost/") == Some(profile.localhost_profile().as_str()),
        _ => true,
    };
    if !is_same {
        cx.error(rules::CONFLICT, profile, "this profile differs from the one in the annotation")
            .see(annotation, "the annotation")
            .help("remove the annotation");
    }
}
