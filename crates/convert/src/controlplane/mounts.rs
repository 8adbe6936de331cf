//! A container's volumes.

use foldhash::{HashMap, HashSet};
use podwright_check::api::core_v1::{Container, KeyToPath, ProjectedVolumeSource, Volume, VolumeMount};
use podwright_document::view::{Field, List, Text, View};
use podwright_document::{Node, map};

use super::container::Pod;
use super::context::Context;
use super::env::either;
use super::inputs::Kind;
use super::secrets::Reference;
use super::values::{caused_by, cover, glance, last_of_each};
use super::workload::Workload;
use super::{rules, volume_sets};

/// What a pod's mounts can name.
pub(super) struct Volumes<'a> {
    declared: HashMap<&'a str, Volume<'a>>,
    claim_templates: HashSet<&'a str>,
}

/// One key of a secret, as a file in a volume.
struct File<'a> {
    path: &'a str,
    uri: String,
    secret: String,
}

impl<'a> Volumes<'a> {
    pub(super) fn new(workload: &Workload<'a>) -> Self {
        let declared = workload.pod.volumes().iter().map(|volume| (glance(volume).name().as_str(), volume));
        let templates = volume_sets::templates(workload).map(|claim| claim.metadata().name().as_str());
        Self { declared: declared.collect(), claim_templates: templates.collect() }
    }
}

impl<'a> Pod<'_, 'a> {
    pub(super) fn mounts(&mut self, container: Container<'a>, cx: &mut Context<'a>) -> Option<Node> {
        let mounts = Some(container.volume_mounts()).filter(|mounts| !mounts.is_empty())?;
        Some(caused_by(mounts, mounts.iter().flat_map(|mount| self.mount(mount, cx)).collect::<Node>()))
    }

    /// A source that the platform lacks gives nothing, and stays unread for the loss report.
    fn mount(&mut self, mount: VolumeMount<'a>, cx: &mut Context<'a>) -> Vec<Node> {
        let name = mount.name().as_str();
        cover(mount.mount_path());
        // In Kubernetes too, a claim template hides a volume of its name.
        if self.volumes.claim_templates.contains(name) {
            return vec![self.volume_set(mount, &volume_sets::name_for(self.workload, name))];
        }
        let Some(volume) = self.volumes.declared.get(name).copied() else {
            let message = format!("{} has no volume {}", self.workload.object, mount.name());
            cx.error(rules::REFERENCE, mount.name(), message).given(self.workload.pod.volumes());
            return Vec::new();
        };
        cover(volume.name());
        let has_source =
            volume.field().entries().any(|(entry, source)| entry.key != "name" && source.is_set());
        if let Some(claim) = volume.persistent_volume_claim().present() {
            vec![self.claim(mount, claim.claim_name(), cx)]
        } else if let Some((kind, source)) = either(volume.field(), ["configMap", "secret"]) {
            self.secret(mount, kind, source, cx)
        } else if let Some(projected) = volume.projected().present() {
            self.projected(mount, projected, cx)
        } else if volume.empty_dir().is_set() || !has_source {
            vec![entry(mount, format!("scratch://{name}"), None)]
        } else {
            Vec::new()
        }
    }

    fn claim(&mut self, mount: VolumeMount<'a>, name: Text<'a>, cx: &mut Context<'a>) -> Node {
        if self.volumes.claim_templates.contains(name.as_str()) {
            return self.volume_set(mount, &volume_sets::name_for(self.workload, name.as_str()));
        }
        cx.require(Kind::Claim, "PersistentVolumeClaim", name, self.workload.object);
        self.uses.claims.push(name);
        self.volume_set(mount, name.as_str())
    }

    fn volume_set(&mut self, mount: VolumeMount<'a>, name: &str) -> Node {
        self.uses.has_volume_set = true;
        entry(mount, format!("cpln://volumeset/{name}"), None)
    }

    fn secret(
        &mut self,
        mount: VolumeMount<'a>,
        kind: Kind,
        source: Field<'a>,
        cx: &mut Context<'a>,
    ) -> Vec<Node> {
        let name = source.get(if kind == Kind::Secret { "secretName" } else { "name" });
        let secret = self.secrets.refer(kind, name, self.workload.object, cx);
        if let Some(files) = listed_files(&secret, source, cx) {
            return self.files(mount, files, true, cx);
        }
        // Such files are read-only on both sides.
        cover(mount.read_only());
        let uri = match mount.sub_path().non_empty() {
            Some(key) => secret.checked_uri_of(key, cx),
            None => secret.uri(),
        };
        self.uses.secrets.push(secret.name);
        vec![entry(mount, uri, None)]
    }

    fn projected(
        &mut self,
        mount: VolumeMount<'a>,
        volume: ProjectedVolumeSource<'a>,
        cx: &mut Context<'a>,
    ) -> Vec<Node> {
        let (mut files, mut is_complete) = (Vec::new(), true);
        for projection in volume.sources().iter() {
            let Some((kind, source)) = either(projection.field(), ["configMap", "secret"]) else {
                is_complete = false;
                continue;
            };
            let secret = self.secrets.refer(kind, source.get("name"), self.workload.object, cx);
            files.extend(listed_files(&secret, source, cx).unwrap_or_else(|| {
                is_complete &= secret.is_in_input();
                let file = |&path| File { path, uri: secret.uri_of(path), secret: secret.name.clone() };
                secret.keys_or_report(source, cx).iter().map(file).collect()
            }));
        }
        self.files(mount, files, is_complete, cx)
    }

    /// Mounts each file, or the one that `subPath` picks. `is_complete` says that the volume has no others.
    fn files(
        &mut self,
        mount: VolumeMount<'a>,
        files: Vec<File<'a>>,
        is_complete: bool,
        cx: &mut Context<'a>,
    ) -> Vec<Node> {
        cover(mount.read_only());
        let mut files = last_of_each(files, |file| file.path);
        let picked = mount.sub_path().non_empty();
        files.retain(|file| picked.is_none_or(|path| path == file.path));
        if let Some(path) = picked.filter(|_| files.is_empty()) {
            if is_complete {
                cx.error(
                    rules::REFERENCE,
                    path,
                    format!("volume {} has no item with the path {path}", mount.name()),
                );
            } else {
                cx.skip(
                    path,
                    format!("the mount of {path} is left out, as is the source that it comes from"),
                );
            }
        }
        let mounted = |file: File<'a>| {
            self.uses.secrets.push(file.secret);
            entry(mount, file.uri, picked.is_none().then_some(file.path))
        };
        files.into_iter().map(mounted).collect()
    }
}

/// The files that a source's `items` name, if it has any.
fn listed_files<'a>(
    secret: &Reference<'_, 'a>,
    source: Field<'a>,
    cx: &mut Context<'a>,
) -> Option<Vec<File<'a>>> {
    if secret.is_in_input() {
        cover(source.child("optional"));
    }
    let items = Some(source.get::<List<KeyToPath>>("items")).filter(|items| !items.is_empty())?;
    if !cx.may_copy(items.len(), items) {
        return Some(Vec::new());
    }
    let file = |item: KeyToPath<'a>| File {
        path: item.path().as_str(),
        uri: secret.checked_uri_of(item.key(), cx),
        secret: secret.name.clone(),
    };
    Some(items.iter().map(file).collect())
}

/// `uri` at the mount's path, or at `file` inside it.
fn entry(mount: VolumeMount<'_>, uri: String, file: Option<&str>) -> Node {
    let folder = mount.mount_path();
    let path = file.map_or_else(|| folder.as_str().to_owned(), |file| format!("{}/{file}", folder.as_str()));
    map! { "uri" => uri, "path" => caused_by(folder, path) }
}
