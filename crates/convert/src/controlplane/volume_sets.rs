//! Claims and claim templates, which become a `volumeset`.

use foldhash::HashMap;
use podwright_check::api::QuantityField;
use podwright_check::api::core_v1::{PersistentVolume, PersistentVolumeClaim, PersistentVolumeClaimSpec};
use podwright_check::api::storage_v1::StorageClass;
use podwright_document::view::{Dict, Field, Int, List, Text, View};
use podwright_document::{Node, Quoted, map};

use super::context::Context;
use super::inputs::{Kind, Object, cover_frame};
use super::rules;
use super::values::{caused_by, cover, first_of_each, glance, text};
use super::workload::Workload;

/// The StorageClass parameters in which clouds name a type of disk, and their fast types.
const DISK_TYPE_KEYS: [&str; 4] = ["type", "storageaccounttype", "diskformat", "storageType"];
const FAST_DISKS: [&str; 7] = ["io1", "io2", "pd-extreme", "UltraSSD_LRS", "thick", "fast", "persistent_1"];
const FILE_SYSTEM_KEYS: [&str; 2] = ["csi.storage.k8s.io/fstype", "fsType"];
const SHARED_MODES: [&str; 2] = ["ReadWriteMany", "ReadOnlyMany"];

/// Who mounts each claim, by its name.
#[derive(Default)]
pub(super) struct Claims<'a>(HashMap<&'a str, Vec<User<'a>>>);

struct User<'a> {
    object: &'a Object<'a>,
    claim_name: Text<'a>,
    is_cron: bool,
    has_replicas: bool,
}

impl<'a> Claims<'a> {
    /// Notes that a workload with these `defaultOptions` mounts `claims`.
    pub(super) fn record(&mut self, workload: &Workload<'a>, claims: &[Text<'a>], options: &Node) {
        let has_replicas = Field::root(options).child("autoscaling").get::<Int>("maxScale").or(1) > 1;
        for &claim_name in first_of_each(claims, |name| name.as_str()) {
            let user =
                User { object: workload.object, claim_name, is_cron: workload.is_cron(), has_replicas };
            self.0.entry(claim_name.as_str()).or_default().push(user);
        }
    }

    pub(super) fn convert(&self, object: &Object<'a>, cx: &mut Context<'a>) -> Node {
        let spec = object.read::<PersistentVolumeClaim>().spec();
        let users = self.0.get(object.name.as_str()).map_or(&[][..], Vec::as_slice);
        let needs_sharing = users.len() > 1 || users.iter().any(|user| user.is_cron || user.has_replicas);
        let is_shared = needs_sharing && pick(spec.access_modes().iter(), &SHARED_MODES).is_some();
        if !is_shared {
            report_sharing(object, spec, users, cx);
        }
        volume_set(text(object.name), spec, is_shared, object, cx)
    }
}

/// A volume set that is not shared serves one stateful workload, with a disk for each replica.
fn report_sharing<'a>(
    claim: &Object<'a>,
    spec: PersistentVolumeClaimSpec<'a>,
    users: &[User<'a>],
    cx: &mut Context<'a>,
) {
    let owner = users.iter().find(|user| !user.is_cron).map(|user| user.object);
    for &User { object, claim_name, is_cron, has_replicas } in users {
        let draft = match owner.filter(|owner| owner.position != object.position) {
            _ if is_cron => cx.error(
                rules::UNSUPPORTED,
                claim_name,
                format!("{object} can mount only a shared volume set, and {claim} is not one"),
            ),
            Some(owner) => cx.error(
                rules::UNSUPPORTED,
                claim_name,
                format!("{claim} is not shared, and {owner} already mounts it"),
            ),
            None if has_replicas => cx.warning(
                rules::CHANGE,
                claim_name,
                format!("each replica of {object} gets its own disk for {claim}"),
            ),
            None => continue,
        };
        draft.see(spec.access_modes(), "not shared").help("give the claim the access mode `ReadWriteMany`");
    }
}

/// A StatefulSet's claim templates.
pub(super) fn templates<'a>(
    workload: &Workload<'a>,
) -> impl Iterator<Item = PersistentVolumeClaim<'a>> + use<'a> {
    workload.spec.get::<List<PersistentVolumeClaim>>("volumeClaimTemplates").iter()
}

/// The name of the volume set for a claim template.
pub(super) fn name_for(workload: &Workload<'_>, template: &str) -> String {
    format!("{}-{template}", workload.name())
}

pub(super) fn of_templates<'a>(workload: &Workload<'a>, cx: &mut Context<'a>) -> Vec<Node> {
    let convert = |claim: PersistentVolumeClaim<'a>| {
        cover_frame(claim.field());
        let written = claim.metadata().name();
        volume_set(
            caused_by(written, name_for(workload, written.as_str())),
            claim.spec(),
            false,
            workload.object,
            cx,
        )
    };
    templates(workload).map(convert).collect()
}

/// Reports the templates whose volume set would have the name of a claim, or of another template's.
pub(super) fn check_names<'a>(workloads: &[Workload<'a>], cx: &mut Context<'a>) {
    let claims = cx.inputs.of(Kind::Claim).map(|claim| (claim.name.as_str().to_owned(), claim.name));
    let mut taken: HashMap<_, _> = claims.collect();
    // A repeated workload is reported already.
    for workload in first_of_each(workloads, |workload| workload.name()) {
        for written in templates(workload).map(|claim| claim.metadata().name()) {
            let name = name_for(workload, written.as_str());
            let message =
                format!("the template becomes volume set {}, and that name is taken", Quoted(&name));
            if let Some(other) = taken.insert(name, written) {
                cx.error(rules::NAME, written, message).see(other, "taken here");
            }
        }
    }
}

fn volume_set<'a>(
    name: Node,
    claim: PersistentVolumeClaimSpec<'a>,
    is_shared: bool,
    owner: &Object<'a>,
    cx: &mut Context<'a>,
) -> Node {
    let is_implied = |mode: &Text<'_>| matches!(glance(*mode).as_str(), "ReadWriteOnce" | "ReadWriteOncePod");
    claim.access_modes().iter().filter(is_implied).for_each(cover);
    let volume = cx.require(Kind::PersistentVolume, "PersistentVolume", claim.volume_name(), owner);
    let volume = volume.map(|volume| volume.read::<PersistentVolume>().spec());

    let (class, file_system, least) = if is_shared {
        ("shared", "shared", 10)
    } else {
        let parameters = class_parameters(claim, cx);
        let stated =
            |keys: &'static [&'static str]| keys.iter().filter_map(move |key| Some(parameters?.get(key)));
        let file_system = match volume {
            Some(volume) => {
                pick(volume.field().entries().map(|(_, source)| source.get("fsType")), &["xfs", "ext4"])
            }
            None => pick(stated(&FILE_SYSTEM_KEYS), &["xfs", "ext4"]),
        };
        match pick(stated(&DISK_TYPE_KEYS), &FAST_DISKS) {
            Some(_) => ("high-throughput-ssd", file_system.unwrap_or("ext4"), 200),
            None => ("general-purpose-ssd", file_system.unwrap_or("ext4"), 10),
        }
    };
    let requested = claim.resources().requests().get("storage");
    cover(requested);
    let size = volume.map_or(requested, |volume| volume.capacity().get("storage"));
    let gigabytes = gigabytes(size).unwrap_or(least);
    if gigabytes < least {
        cx.warning(
            rules::CHANGE,
            size,
            format!("{size} becomes {least} GB, the least for a `{class}` volume set"),
        );
    }
    map! {
        "kind" => "volumeset",
        "name" => name,
        "spec" => map! {
            "initialCapacity" => caused_by(size, gigabytes.max(least)),
            "performanceClass" => class,
            "fileSystemType" => file_system,
        },
    }
}

fn class_parameters<'a>(
    claim: PersistentVolumeClaimSpec<'a>,
    cx: &Context<'a>,
) -> Option<Dict<'a, Text<'a>>> {
    let class = cx.inputs.find(Kind::StorageClass, glance(claim).storage_class_name().as_str())?;
    cover(claim.storage_class_name());
    Some(class.read::<StorageClass>().parameters())
}

/// The first of `fields` that has one of the `known` values. The others stay unread.
fn pick<'a>(mut fields: impl Iterator<Item = Text<'a>>, known: &[&str]) -> Option<&'a str> {
    fields.find(|&field| known.contains(&glance(field).as_str()))?.get()
}

/// A whole number of `G` keeps its number. Anything else is rounded up to GiB.
fn gigabytes(size: QuantityField<'_>) -> Option<i64> {
    let decimal = Text::new(size.field()).as_str().strip_suffix('G').and_then(|digits| digits.parse().ok());
    let bytes = u128::try_from(size.get()?.units()).ok()?;
    decimal.or(Some(i64::try_from(bytes.div_ceil(1 << 30)).unwrap_or(i64::MAX)))
}
