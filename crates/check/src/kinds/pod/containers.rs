//! Containers, of every role.

use podwright_document::Quoted;
use podwright_document::view::View;

use super::volumes::Volumes;
use super::{Pod, declared, env, mounts, ports, probes, resources, restarts, security};
use crate::api::core_v1::Container;
use crate::context::Context;
use crate::names::Name;
use crate::rules;

pub(super) const PULL_POLICIES: [&str; 3] = ["Always", "IfNotPresent", "Never"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Regular,
    Init,
    Sidecar,
}

pub(super) fn check(pod: Pod<'_>, volumes: &Volumes<'_>, cx: &mut Context<'_>) {
    let spec = pod.spec;
    if spec.containers().is_empty() {
        cx.missing(spec.containers());
    }
    cx.unique_texts("container name", declared(spec).map(Container::name));
    for init in spec.init_containers().iter() {
        container(pod, init, if init.is_sidecar() { Role::Sidecar } else { Role::Init }, volumes, cx);
    }
    for regular in spec.containers().iter() {
        container(pod, regular, Role::Regular, volumes, cx);
    }
    ports::on_host(pod, cx);
}

fn container(
    pod: Pod<'_>,
    container: Container<'_>,
    role: Role,
    volumes: &Volumes<'_>,
    cx: &mut Context<'_>,
) {
    cx.required_name(container.name(), Name::Label);
    if let Some(image) = cx.require(container.image()).filter(|image| *image != image.as_str().trim()) {
        pod.once_created(cx, |cx| {
            cx.error(rules::INVALID_FORMAT, image, "the image's name has white space around it")
                .help("remove it; a block scalar ends in a line break unless it starts with `|-` or `>-`");
        });
    }
    cx.optional_choice(container.image_pull_policy(), &PULL_POLICIES);
    cx.optional_choice(container.termination_message_policy(), &["File", "FallbackToLogsOnError"]);
    ports::check(container, cx);
    env::check(container, volumes, cx);
    mounts::check(container, volumes, cx);
    resources::container(container.resources(), cx);
    security::container(pod.spec, container.security_context(), cx);
    restarts::check(pod.spec, container, role, cx);
    if role != Role::Init {
        return probes::check(pod, container, cx);
    }
    for key in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
        if let Some(field) = container.field().child(key).present() {
            cx.error(rules::CONFLICT, field, format!("an init container cannot have {}", Quoted(key)))
                .on_key()
                .given(container.restart_policy())
                .help("remove it, or make this a sidecar with `restartPolicy: Always`");
        }
    }
}
