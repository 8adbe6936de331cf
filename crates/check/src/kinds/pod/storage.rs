//! The volume sources that pods and PersistentVolumes share.

use podwright_document::view::{Field, Text, View};

use crate::api::core_v1::{
    AzureDiskVolumeSource, FCVolumeSource, FlexVolumeSource, FlockerVolumeSource, HostPathVolumeSource,
    ISCSIVolumeSource, QuobyteVolumeSource,
};
use crate::context::Context;
use crate::kinds::paths;
use crate::names::Name;
use crate::rules;

const HOST_PATH_TYPES: [&str; 7] =
    ["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"];

/// Checks the source that `source`'s key names.
pub(crate) fn source(source: Field<'_>, cx: &mut Context<'_>) {
    for key in required_text(source.key()) {
        cx.require(source.get(key));
    }
    let secret = source.child("secretRef").present();
    match source.key() {
        "hostPath" => {
            let host = HostPathVolumeSource::new(source);
            paths::no_parent_steps(host.path(), host.path().as_str(), cx);
            cx.optional_choice(host.r#type(), &HOST_PATH_TYPES);
        }
        "nfs" => {
            if let Some(path) =
                source.get::<Text>("path").non_empty().filter(|path| !path.as_str().starts_with('/'))
            {
                cx.error(rules::INVALID_FORMAT, path, "an NFS path must start with `/`");
            }
        }
        "gcePersistentDisk" | "awsElasticBlockStore" => _ = cx.within(source.get("partition"), 0..=255),
        "rbd" | "cephfs" if source.child("monitors").items().len() == 0 => {
            _ = cx.missing(source.child("monitors"))
        }
        "cinder" => _ = secret.map(|secret| cx.require(secret.get("name"))),
        "storageos" => {
            cx.required_name(source.get("volumeName"), Name::Label);
            cx.optional_name(source.get("volumeNamespace"), Name::Label);
            secret.map(|secret| cx.require(secret.get("name")));
        }
        "iscsi" => iscsi(View::new(source), cx),
        "fc" => fibre_channel(View::new(source), cx),
        "flocker" => flocker(View::new(source), cx),
        "flexVolume" => flex(View::new(source), cx),
        "azureDisk" => azure_disk(View::new(source), cx),
        "quobyte" => quobyte(View::new(source), cx),
        _ => {}
    }
}

fn required_text(source: &str) -> &'static [&'static str] {
    match source {
        "awsElasticBlockStore" | "cinder" | "portworxVolume" => &["volumeID"],
        "azureDisk" => &["diskName", "diskURI"],
        "azureFile" => &["secretName", "shareName"],
        "flexVolume" => &["driver"],
        "gcePersistentDisk" => &["pdName"],
        "glusterfs" => &["endpoints", "path"],
        "hostPath" => &["path"],
        "iscsi" => &["targetPortal", "iqn"],
        "nfs" => &["server", "path"],
        "photonPersistentDisk" => &["pdID"],
        "quobyte" => &["registry", "volume"],
        "rbd" => &["image"],
        "scaleIO" => &["gateway", "system", "volumeName"],
        "vsphereVolume" => &["volumePath"],
        _ => &[],
    }
}

/// Checks a CSI driver's name, which must be there and may have capitals.
pub(crate) fn csi_driver(driver: Text<'_>, cx: &mut Context<'_>) {
    if cx.require(driver).is_some() {
        match Name::Subdomain.check(&driver.as_str().to_lowercase()) {
            Ok(()) => cx.at_most_bytes(driver, 63),
            Err(flaw) => cx.flawed(driver.field(), driver.as_str(), Name::Subdomain, flaw),
        }
    }
}

fn iscsi(iscsi: ISCSIVolumeSource<'_>, cx: &mut Context<'_>) {
    for name in [iscsi.iqn().non_empty(), iscsi.initiator_name().present()].into_iter().flatten() {
        if !is_iscsi_name(name.as_str()) {
            cx.error(rules::INVALID_FORMAT, name, format!("{name} is not an iSCSI name"))
                .help("write it like `iqn.2001-04.com.example:disk`, or in the `eui.` or `naa.` form");
        }
    }
    cx.within(iscsi.lun(), 0..=255);
    if let Some(chap) =
        [iscsi.chap_auth_discovery(), iscsi.chap_auth_session()].into_iter().find(|on| on.is_true())
        && !iscsi.secret_ref().is_set()
    {
        cx.missing(iscsi.secret_ref()).see(chap, "CHAP needs a secret");
    }
}

/// With an initiator, the volume's `name` and its portal make up the name of an interface.
pub(crate) fn iscsi_name(name: Text<'_>, source: Field<'_>, cx: &mut Context<'_>) {
    let iscsi = ISCSIVolumeSource::new(source);
    if iscsi.initiator_name().is_set() && name.as_str().len() + iscsi.target_portal().as_str().len() >= 64 {
        cx.error(
            rules::OUT_OF_RANGE,
            name,
            "with an initiator, the name and the portal may have 63 bytes together",
        )
        .see(iscsi.target_portal(), "the portal");
    }
}

fn is_iscsi_name(name: &str) -> bool {
    let has_id = |length| {
        name.get(4..)
            .is_some_and(|id| id.len() == length && id.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    };
    let is_qualified = || {
        let (authority, target) = name.strip_prefix("iqn.")?.split_once(':')?;
        let (date, domain) = authority.split_once('.')?;
        let is_date = date.len() == 7
            && date
                .bytes()
                .enumerate()
                .all(|(at, byte)| if at == 4 { byte == b'-' } else { byte.is_ascii_digit() });
        let is_domain = !domain.is_empty()
            && domain.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte));
        let is_target =
            !target.is_empty() && !target.contains(|c: char| c.is_ascii_whitespace() || ",;*&$|".contains(c));
        Some(is_date && is_domain && is_target)
    };
    match name.get(..3) {
        Some("eui") => has_id(16),
        Some("naa") => has_id(32),
        _ => is_qualified() == Some(true),
    }
}

fn fibre_channel(fc: FCVolumeSource<'_>, cx: &mut Context<'_>) {
    let lists = [fc.target_wwns(), fc.wwids()].into_iter().filter(|list| !list.is_empty());
    match cx.at_most_one(lists.map(View::field)).map(View::key) {
        None => _ = cx.error(rules::REQUIRED, fc, "`fc` needs one of `targetWWNs` or `wwids`"),
        Some("targetWWNs") => _ = cx.required_within(fc.lun(), 0..=255),
        Some(_) => {}
    }
}

fn flocker(flocker: FlockerVolumeSource<'_>, cx: &mut Context<'_>) {
    let name = flocker.dataset_name();
    let set = [name, flocker.dataset_uuid()].into_iter().filter_map(Text::non_empty);
    if cx.at_most_one(set.map(View::field)).is_none() {
        cx.error(rules::REQUIRED, flocker, "`flocker` needs one of `datasetName` or `datasetUUID`");
    }
    if name.as_str().contains('/') {
        cx.error(rules::INVALID_NAME, name, "a dataset's name must not contain `/`");
    }
}

fn flex(flex: FlexVolumeSource<'_>, cx: &mut Context<'_>) {
    for (key, value) in flex.options().iter() {
        let domain = format!(".{}", key.split('/').next().unwrap_or(key).to_lowercase());
        if domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") {
            cx.error(rules::INVALID_NAME, value, "options under `kubernetes.io` and `k8s.io` are reserved")
                .on_key();
        }
    }
}

fn azure_disk(disk: AzureDiskVolumeSource<'_>, cx: &mut Context<'_>) {
    cx.choice(disk.caching_mode(), &["None", "ReadOnly", "ReadWrite"]);
    let start = if disk.kind() == "Managed" { "/subscriptions/" } else { "https://" };
    if cx.choice(disk.kind(), &["Shared", "Dedicated", "Managed"])
        && let Some(uri) = disk.disk_uri().non_empty().filter(|uri| !uri.as_str().starts_with(start))
    {
        let message = format!("the URI of a {} disk must start with `{start}`", disk.kind().or("Shared"));
        cx.error(rules::INVALID_FORMAT, uri, message).see(disk.kind(), "the kind of disk");
    }
}

fn quobyte(quobyte: QuobyteVolumeSource<'_>, cx: &mut Context<'_>) {
    let is_pair = |pair: &str| {
        let Some((host, port)) = pair.rsplit_once(':') else { return false };
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        !port.contains(['[', ']'])
            && bracketed.map_or(!host.contains([':', '[', ']']), |host| !host.contains(['[', ']']))
    };
    cx.at_most_bytes(quobyte.tenant(), 64);
    if let Some(registry) =
        quobyte.registry().non_empty().filter(|text| !text.as_str().split(',').all(is_pair))
    {
        cx.error(
            rules::INVALID_FORMAT,
            registry,
            format!("{registry} is not a list of `HOST:PORT`, with commas between"),
        );
    }
}
