//! What is kept of an object.

use std::fmt;

use compact_str::CompactString;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Node, Quoted};

use super::keys::{self, KeyReference, Keys};
use super::place::{Place, Route};
use super::ports::{self, Backend, Pods, ServicePorts};
use crate::api::Workload;
use crate::api::meta_v1::ObjectMeta;
use crate::schema::group_of;

/// What checks across objects need to know about one: a few hundred bytes, and none of its secret values.
#[derive(Debug)]
pub struct Facts {
    pub(super) id: usize,
    pub(super) identity: Identity,
    pub(super) name: Place,
    pub(super) details: Details,
    /// Whether the object will reach the cluster as it is.
    pub(super) is_final: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    pub(super) group: CompactString,
    pub(super) kind: CompactString,
    pub(super) namespace: CompactString,
    pub(super) name: CompactString,
}

#[derive(Debug)]
pub(super) enum Details {
    None,
    Keys(Keys),
    Workload(Pods, Vec<KeyReference>),
    Service(ServicePorts),
    Ingress(Vec<Backend>),
}

impl Facts {
    /// The facts about an object, valid or not. `None` if it has no kind or name, or was not read from text.
    pub fn of(root: &Node) -> Option<Self> {
        let object = Field::root(root);
        let metadata: ObjectMeta = object.get("metadata");
        let group = group_of(object.get::<Text>("apiVersion").get()?);
        let (kind, namespace) = (literal(object.get("kind"))?, metadata.namespace().as_str());
        let name = literal(metadata.name())?;

        let details = match (group, kind) {
            ("", "ConfigMap" | "Secret") => Keys::of(object).map_or(Details::None, Details::Keys),
            ("", "Service") => Details::Service(ServicePorts::of(View::of(root), namespace)),
            ("networking.k8s.io", "Ingress") => Details::Ingress(ports::backends(View::of(root))),
            _ => Workload::of(root).map_or(Details::None, |workload| {
                Details::Workload(
                    Pods::of(workload, namespace),
                    keys::references(workload.spec(), pod_spec_route(kind)),
                )
            }),
        };
        Some(Self {
            id: 0,
            identity: Identity {
                group: group.into(),
                kind: kind.into(),
                namespace: namespace.into(),
                name: name.into(),
            },
            name: Place::of(metadata.name(), Route::to("metadata.name"))?,
            details,
            is_final: true,
        })
    }
}

impl Identity {
    /// An object of the core group in the same namespace.
    pub(super) fn neighbour(&self, kind: &str, name: &str) -> Self {
        Self { group: "".into(), kind: kind.into(), namespace: self.namespace.clone(), name: name.into() }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, Quoted(&self.name))
    }
}

/// The text, unless it is empty or yet to be filled in or decrypted.
pub(super) fn literal(text: Text<'_>) -> Option<&str> {
    text.get().filter(|text| !text.is_empty() && !text.bytes().any(|byte| matches!(byte, b'$' | b'{' | b'[')))
}

fn pod_spec_route(kind: &str) -> Route {
    Route::to(match kind {
        "Pod" => "spec",
        "PodTemplate" => "template.spec",
        "CronJob" => "spec.jobTemplate.spec.template.spec",
        _ => "spec.template.spec",
    })
}
