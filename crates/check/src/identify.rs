//! Working out which kind an object is of.

use podwright_document::view::{Field, Text, View};
use podwright_document::{Quoted, closest, mark_secret};

use crate::context::Context;
use crate::rules;
use crate::schema::{Kind, Type, group_of, is_built_in_group};

/// API versions that were gone before the oldest supported release, with the release that removed them.
/// The kinds are listed where they went at different times or have no successor.
const REMOVED: &[(&str, &[&str], u8)] = &[
    (
        "admissionregistration.k8s.io/v1beta1",
        &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
        22,
    ),
    ("apiextensions.k8s.io/v1beta1", &[], 22),
    ("apiregistration.k8s.io/v1beta1", &[], 22),
    ("apps/v1beta1", &[], 16),
    ("apps/v1beta2", &[], 16),
    ("autoscaling/v2beta1", &[], 25),
    ("autoscaling/v2beta2", &[], 26),
    ("batch/v1beta1", &[], 25),
    ("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 22),
    ("coordination.k8s.io/v1beta1", &["Lease"], 22),
    ("discovery.k8s.io/v1beta1", &[], 25),
    ("events.k8s.io/v1beta1", &[], 25),
    ("extensions/v1beta1", &["Ingress"], 22),
    ("extensions/v1beta1", &[], 16),
    ("flowcontrol.apiserver.k8s.io/v1beta1", &[], 26),
    ("flowcontrol.apiserver.k8s.io/v1beta2", &[], 29),
    ("flowcontrol.apiserver.k8s.io/v1beta3", &[], 32),
    ("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], 22),
    ("node.k8s.io/v1beta1", &[], 25),
    ("policy/v1beta1", &[], 25),
    ("rbac.authorization.k8s.io/v1beta1", &[], 22),
    ("scheduling.k8s.io/v1beta1", &["PriorityClass"], 22),
    ("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 27),
    ("storage.k8s.io/v1beta1", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"], 22),
];

pub(crate) enum Identity {
    BuiltIn(&'static Kind),
    /// In a group that a CustomResourceDefinition or an extension server may own.
    Custom,
    /// Reported as an error.
    Unusable,
}

pub(crate) fn identify(object: Field<'_>, cx: &mut Context<'_>) -> Identity {
    // What names no type could be anything, such as a file of passwords or the rest of a Secret.
    if !object.child("kind").exists() && !object.child("apiVersion").exists() {
        object.peek().into_iter().for_each(mark_secret);
    }
    if object.peek().is_none_or(|node| node.as_map().is_none()) {
        let sort = object.peek().map_or("null", |node| node.sort());
        cx.error(
            rules::UNKNOWN_KIND,
            object,
            format!("expected an object with `apiVersion` and `kind`, but this is {sort}"),
        );
        return Identity::Unusable;
    }
    let [Some(api_version), Some(name)] = ["apiVersion", "kind"].map(|key| header(object, key, cx)) else {
        return Identity::Unusable;
    };
    let group = group_of(api_version.as_str());
    match Kind::find(api_version.as_str(), name.as_str()).filter(|kind| kind.is_in(cx.version())) {
        Some(kind) => {
            if !kind.is_stable() {
                let help = successor(kind.name, group, cx)
                    .map_or("check that your cluster enables it".into(), use_instead);
                cx.warning(
                    rules::API_VERSION,
                    api_version,
                    format!("servers have {api_version} off by default"),
                )
                .help(help);
            }
            Identity::BuiltIn(kind)
        }
        // A custom group must have a dot in it.
        None if group.contains('.') && !is_built_in_group(group) => Identity::Custom,
        None => unserved(api_version, name, cx),
    }
}

fn header<'a>(object: Field<'a>, key: &'static str, cx: &mut Context<'_>) -> Option<Text<'a>> {
    let text: Text = object.get(key);
    if text.is_set() && text.get().is_none() {
        crate::decode::decode(text.field(), &Type::String, cx);
    } else if text.is_empty() {
        let draft = cx.error(rules::UNKNOWN_KIND, text, format!("the object has no `{key}`"));
        if let Some(slip) =
            closest(key, object.entries().map(|(_, field)| field.key())).filter(|&slip| slip != key)
        {
            draft.help(format!("write `{key}` for {}", Quoted(slip)));
        }
    }
    text.non_empty()
}

#[cold]
fn unserved(api_version: Text<'_>, name: Text<'_>, cx: &mut Context<'_>) -> Identity {
    let (group, version) = (group_of(api_version.as_str()), cx.version());
    let successor = successor(name.as_str(), group, cx);
    let known = Kind::find(api_version.as_str(), name.as_str());
    let removal = REMOVED
        .iter()
        .find(|(removed, kinds, _)| {
            api_version == *removed && (kinds.is_empty() || kinds.contains(&name.as_str()))
        })
        .map(|&(.., minor)| minor)
        .or(known.map(|kind| kind.minors.end() + 1).filter(|&minor| minor <= version.minor()));
    let similar =
        closest(name.as_str(), Kind::all().iter().map(|kind| kind.name)).filter(|&other| name != other);

    let (rule, at, message, help) = match (removal, known, successor) {
        (Some(minor), ..) => {
            let help = if name == "PodSecurityPolicy" {
                Some("use Pod Security Admission".into())
            } else {
                successor.map(use_instead)
            };
            (
                rules::API_VERSION,
                api_version,
                format!("{name} in {api_version} was removed in Kubernetes 1.{minor}"),
                help,
            )
        }
        (_, Some(kind), _) => {
            let message = format!("{name} in {api_version} is new in Kubernetes 1.{}", kind.minors.start());
            (
                rules::API_VERSION,
                api_version,
                message,
                Some(format!("this check is for {version}; see `--kubernetes-version`")),
            )
        }
        (.., Some(kind)) => (
            rules::API_VERSION,
            api_version,
            format!("there is no {name} in {api_version}"),
            Some(use_instead(kind)),
        ),
        // Add-ons may define further kinds in Kubernetes' own dotted groups.
        _ if group.contains('.') && similar.is_none() => return Identity::Custom,
        _ => {
            let message = format!("Kubernetes {version} has no kind {name} in {api_version}");
            (rules::UNKNOWN_KIND, name, message, similar.map(|kind| format!("did you mean `{kind}`?")))
        }
    };
    let draft = cx.error(rule, at, message);
    if let Some(help) = help {
        draft.help(help);
    }
    Identity::Unusable
}

/// The newest stable version of a kind, in `group` if that has it.
fn successor(name: &str, group: &str, cx: &Context<'_>) -> Option<&'static Kind> {
    let served =
        Kind::all().iter().filter(|kind| kind.name == name && kind.is_stable() && kind.is_in(cx.version()));
    served.max_by_key(|kind| (kind.group() == group, kind.api_version))
}

fn use_instead(kind: &Kind) -> String {
    format!("use `apiVersion: {}`", kind.api_version)
}
