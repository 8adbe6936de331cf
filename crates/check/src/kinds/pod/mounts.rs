//! Where a container sees its volumes.

use podwright_document::view::View;

use super::volumes::Volumes;
use crate::api::core_v1::{Container, VolumeDevice, VolumeMount};
use crate::context::Context;
use crate::kinds::paths;
use crate::{Change, Gate, rules};

pub(super) fn check(container: Container<'_>, volumes: &Volumes<'_>, cx: &mut Context<'_>) {
    let mounts = container.volume_mounts().iter().filter(|mount| !volumes.is_dropped(mount.name()));
    let devices = container.volume_devices().iter();
    let paths =
        mounts.clone().map(VolumeMount::mount_path).chain(devices.clone().map(VolumeDevice::device_path));
    cx.unique_texts("path", paths);
    mounts.clone().for_each(|item| mount(container, item, volumes, cx));
    if devices.len() == 0 {
        return;
    }
    cx.unique_texts("volume", devices.clone().map(VolumeDevice::name));
    let mounted: foldhash::HashMap<_, _> =
        mounts.map(|mount| (mount.name().as_str(), mount.name())).collect();
    for device in devices {
        let name = device.name();
        match volumes.resolve(name, cx) {
            None | Some("persistentVolumeClaim" | "ephemeral") => {}
            Some(_) => {
                _ = cx.error(
                    rules::CONFLICT,
                    name,
                    format!("{name} is not a claim, so it cannot be a device"),
                )
            }
        }
        if let Some(&mount) = mounted.get(name.as_str()) {
            cx.error(rules::CONFLICT, name, format!("{name} cannot be both a device and a mount"))
                .see(mount, "mounted here");
        }
        if let Some(path) = cx.require(device.device_path()) {
            paths::no_parent_steps(path, path.as_str(), cx);
        }
    }
}

fn mount(container: Container<'_>, mount: VolumeMount<'_>, volumes: &Volumes<'_>, cx: &mut Context<'_>) {
    let source = volumes.resolve(mount.name(), cx);
    cx.require(mount.mount_path());
    let parts = [mount.sub_path(), mount.sub_path_expr()].into_iter().filter(|path| !path.is_empty());
    if let Some(part) = cx.at_most_one(parts.clone().map(View::field))
        && source == Some("image")
        && !cx.has(Change::ImageVolumeSubPaths)
    {
        cx.forbid(part, "on an image volume before Kubernetes 1.33");
    }
    for path in parts {
        paths::descending(path, path.as_str(), cx);
    }

    let propagation = mount.mount_propagation();
    cx.choice(propagation, &["None", "HostToContainer", "Bidirectional"]);
    let privileged = container.security_context().privileged();
    if propagation == "Bidirectional" && !privileged.is_true() {
        cx.error(
            rules::CONFLICT,
            propagation,
            "only a privileged container can propagate mounts to the host",
        )
        .see(privileged, "not privileged");
    }
    let recursive = mount.recursive_read_only();
    if recursive.is_set()
        && cx.choice(recursive, &["Disabled", "IfPossible", "Enabled"])
        && recursive != "Disabled"
    {
        if !mount.read_only().is_true() {
            cx.error(rules::CONFLICT, recursive, "`recursiveReadOnly` needs `readOnly: true`")
                .given(mount.read_only());
        }
        if propagation.get().is_some_and(|mode| mode != "None") {
            cx.error(
                rules::CONFLICT,
                recursive,
                "a mount that propagates cannot be read-only all the way down",
            )
            .see(propagation, "it propagates");
        }
    }
    if let Some(options) = cx.gated(Gate::VolumeBindMountOptions, mount.bind_mount_options()) {
        cx.unique_texts("option", options.iter());
        options.iter().for_each(|option| _ = cx.required_choice(option, &["noexec", "nodev", "nosuid"]));
    }
}
