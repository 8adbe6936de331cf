//! One view for every kind that has a pod in it.

use podwright_document::Node;
use podwright_document::view::{Field, Text, View};

use super::core_v1::{Container, PodSpec, PodTemplateSpec};
use super::meta_v1::ObjectMeta;
use crate::schema::group_of;

/// A Pod, or an object that makes pods from a template.
#[derive(Clone, Copy)]
pub struct Workload<'a> {
    /// The whole object.
    pub object: Field<'a>,
    /// The object's kind.
    pub kind: &'a str,
    /// The template, or the Pod itself, which has the same two fields.
    pub template: PodTemplateSpec<'a>,
}

impl<'a> Workload<'a> {
    /// The view of `object`, if it is of a kind that has a pod.
    pub fn of(object: &'a Node) -> Option<Self> {
        Self::new(Field::root(object))
    }

    /// Like [`of`](Self::of), for an object at any place.
    pub fn new(object: Field<'a>) -> Option<Self> {
        let kind = object.get::<Text>("kind").as_str();
        let path = Self::template_path(object.get::<Text>("apiVersion").as_str(), kind)?;
        Some(Self {
            object,
            kind,
            template: View::new(path.iter().fold(object, |field, key| field.child(key))),
        })
    }

    /// The keys that lead from an object of this kind to its template.
    pub fn template_path(api_version: &str, kind: &str) -> Option<&'static [&'static str]> {
        Some(match (group_of(api_version), kind) {
            ("", "Pod") => &[],
            ("", "PodTemplate") => &["template"],
            ("", "ReplicationController")
            | ("apps", "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet")
            | ("batch", "Job") => &["spec", "template"],
            ("batch", "CronJob") => &["spec", "jobTemplate", "spec", "template"],
            _ => return None,
        })
    }

    /// The pod's metadata.
    pub fn metadata(self) -> ObjectMeta<'a> {
        self.template.metadata()
    }

    /// The pod's spec.
    pub fn spec(self) -> PodSpec<'a> {
        self.template.spec()
    }
}

impl<'a> PodSpec<'a> {
    /// The init containers, the regular ones, and the ephemeral ones, which have the same fields.
    pub fn all_containers(self) -> impl Iterator<Item = Container<'a>> + Clone {
        let ephemeral = self.ephemeral_containers().iter().map(|container| Container::new(container.field()));
        self.init_containers().iter().chain(self.containers().iter()).chain(ephemeral)
    }
}

impl Container<'_> {
    /// Whether this init container keeps running beside the others.
    pub fn is_sidecar(self) -> bool {
        self.restart_policy() == "Always"
    }
}
