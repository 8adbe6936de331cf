//! Mounts of reserved volumes and paths, and the grants that allow some.

use std::borrow::Cow;

use podwright_check::api::core_v1::Container;
use podwright_document::view::{Field, Flag, Text, View};
use podwright_document::{Finding, Node, Origin, Quoted};

use super::reservation::owned_items;
use super::{Inspection, Subject, Terms};
use crate::profile::{Grant, Plan, Reserved, Roles};
use crate::rules::RESERVED;
use crate::text::{NormalPath, fits_any, is_blank, one_or_many};

/// Each list of mounts, with the key of its paths.
const MOUNT_LISTS: [(&str, &str); 2] = [("volumeMounts", "mountPath"), ("volumeDevices", "devicePath")];

/// A grant whose condition holds.
pub(super) struct OpenGrant<'a> {
    grant: &'a Grant,
    volume: Node,
    path: Node,
}

/// A volume or device in a container.
#[derive(Clone, Copy)]
struct Mount<'a> {
    item: Field<'a>,
    volume: Text<'a>,
    path: Text<'a>,
}

/// A path that a container's other mounts must keep off.
struct Fence<'a> {
    written: &'a str,
    path: NormalPath<'a>,
    /// Whether something is mounted there, which a mount above it would enclose.
    is_mounted: bool,
    terms: Terms<'a>,
    origin: &'a Origin,
}

impl<'a> OpenGrant<'a> {
    pub(super) fn all(plan: &'a Plan<'_>, faults: &mut Vec<Finding>) -> Vec<Self> {
        let values = &plan.values;
        let grants = plan.profile.policy.grants.iter();
        let open = grants.filter(|grant| values.is_undecided(&grant.when) || values.holds(&grant.when));
        open.map(|grant| {
            let [volume, path] = [&grant.volume, &grant.path].map(|expr| values.evaluate(expr, faults));
            Self { grant, volume, path }
        })
        .collect()
    }
}

impl<'a> Fence<'a> {
    fn around_mount(written: &'a str, origin: &'a Origin) -> Self {
        Self { written, path: NormalPath::new(written), is_mounted: true, terms: Terms::INJECTED, origin }
    }
}

fn mounts_of(container: Container<'_>) -> impl Iterator<Item = Mount<'_>> {
    MOUNT_LISTS.into_iter().flat_map(move |(list, path)| {
        let items = container.field().child(list).items();
        items.map(move |item| Mount { item, volume: item.get("name"), path: item.get(path) })
    })
}

impl<'a> Inspection<'a> {
    pub(super) fn mounts(&mut self) {
        for (container, roles) in self.members.iter().filter(|(it, _)| mounts_of(*it).next().is_some()) {
            let parts = self.ownership.plan.owned().map(|parts| parts.part_for(roles));
            let mut fences = self.fences(*container, roles, &parts);
            let (mut others, mut used) = (Vec::new(), Vec::new());
            for mount in mounts_of(*container) {
                match self.grant_for(mount, roles) {
                    Some(grant) => {
                        let is_repeat = used.iter().any(|&other| std::ptr::eq(other, grant));
                        self.hold_to_grant(mount, grant, is_repeat);
                        if !is_repeat {
                            used.push(grant);
                            fences.extend(
                                grant.path.as_str().map(|it| Fence::around_mount(it, &grant.grant.origin)),
                            );
                        }
                    }
                    None => others.push(mount),
                }
            }
            for mount in others {
                self.mounted_path(mount, &fences);
                self.mounted_volume(mount, roles);
            }
        }
    }

    fn fences<'f>(
        &self,
        container: Container<'a>,
        roles: &Roles,
        parts: &'f [Cow<'_, Node>],
    ) -> Vec<Fence<'f>>
    where
        'a: 'f,
    {
        let mut fences = Vec::new();
        let listed = self
            .ownership
            .reservations
            .iter()
            .filter(|it| it.sort == Reserved::Path && it.terms.covers(roles));
        for reservation in listed {
            fences.extend(one_or_many(&reservation.names).iter().filter_map(|path| {
                let fence = Fence::around_mount(path.as_str()?, reservation.origin);
                Some(Fence { is_mounted: false, terms: reservation.terms, ..fence })
            }));
        }
        if let Some(sent) = &self.sent {
            let before = sent.get(container.name().as_str()).into_iter().flat_map(|it| mounts_of(*it));
            let held = before.filter(|it| self.ownership.reserves(Reserved::Volume, it.volume.as_str()));
            fences.extend(held.map(|it| Fence::around_mount(it.path.as_str(), it.path.origin())));
        } else {
            for (list, key) in MOUNT_LISTS {
                let held = parts.iter().flat_map(|part| owned_items(part.get(list)));
                fences.extend(
                    held.filter_map(|it| Some(Fence::around_mount(it.get(key)?.as_str()?, &it.origin))),
                );
            }
        }
        // An error must not hide behind a warning about the same path.
        fences.sort_by_key(|fence| fence.terms.severity);
        fences
    }

    /// The grant that a mount claims: the one at its path, or else any for its volume.
    fn grant_for(&self, mount: Mount<'a>, roles: &Roles) -> Option<&'a OpenGrant<'a>> {
        if matches!(self.subject, Subject::Added(_)) || mount.item.key() != "volumeMounts" {
            return None;
        }
        let grants = self.ownership.grants.iter().filter(|open| roles.has_any(&open.grant.to));
        grants
            .filter(|open| open.volume.as_str() == Some(mount.volume.as_str()))
            .min_by_key(|open| open.path.as_str() != mount.path.get())
    }

    fn hold_to_grant(&mut self, mount: Mount<'a>, open: &OpenGrant<'_>, is_repeat: bool) {
        let (grant, profile) = (open.grant, self.ownership.plan.profile);
        let mut refuse = |at: Field<'a>, terms: &str| {
            let message = format!("{profile} lets this container mount {} only {terms}", mount.volume);
            self.report(RESERVED, at, message, Terms::INJECTED, &grant.origin);
        };
        if is_repeat {
            return refuse(mount.item, "once");
        }
        if mount.path.get() != open.path.as_str() {
            refuse(mount.path.field(), &format!("at exactly {}", Field::root(&open.path)));
        }
        if grant.is_read_only && !mount.item.get::<Flag>("readOnly").is_true() {
            refuse(mount.item.child("readOnly"), "with `readOnly: true`");
        }
        for (entry, field) in mount.item.entries().filter(|(entry, _)| !is_blank(&entry.node)) {
            let key = entry.key.as_str();
            if !matches!(key, "name" | "mountPath" | "readOnly")
                && !grant.other_fields.iter().any(|it| it == key)
            {
                refuse(field, &format!("without {}", Quoted(key)));
            }
        }
    }

    fn mounted_path(&mut self, mount: Mount<'a>, fences: &[Fence<'_>]) {
        let Some((written, first)) = mount.path.non_empty().zip(fences.first()) else { return };
        let (readings, profile) = (NormalPath::readings(written.as_str()), self.ownership.plan.profile);
        let is_within = |fence: &Fence<'_>| readings.iter().any(|path| path.is_within(&fence.path));
        let encloses = |fence: &Fence<'_>| readings.iter().any(|path| fence.path.is_within(path));
        let (fence, message) = match fences.iter().find(|it| is_within(it) || it.is_mounted && encloses(it)) {
            Some(fence) => {
                let relation = if is_within(fence) { "at or below" } else { "above" };
                (
                    fence,
                    format!("{written} is {relation} {}, which {profile} reserves", Quoted(fence.written)),
                )
            }
            None if !written.as_str().starts_with('/') => {
                (first, format!("{written} must be an absolute path, as {profile} reserves some"))
            }
            None => return,
        };
        self.report(RESERVED, mount.item, message, fence.terms, fence.origin);
    }

    fn mounted_volume(&mut self, mount: Mount<'a>, roles: &Roles) {
        let Some(name) = mount.volume.get() else { return };
        for reservation in self.ownership.reservations.iter().filter(|it| it.sort == Reserved::Volume) {
            if reservation.terms.covers(roles) && fits_any(&reservation.names, name) {
                let what = format!("the volume {}", mount.volume);
                self.reserved(mount.volume, &what, reservation.terms, reservation.origin);
            }
        }
    }
}
