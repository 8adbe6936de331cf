//! The objects to convert, indexed by kind and name.

use std::cell::Cell;
use std::collections::hash_map::Entry;
use std::fmt;

use foldhash::HashMap;
use podwright_check::api::meta_v1::ObjectMeta;
use podwright_check::schema::group_of;
use podwright_document::view::{Field, Reads, Text, View};
use podwright_document::{Node, Printable, Quoted};

use super::context::Context;
use super::rules;
use super::values::cover;

/// The part that an object plays in the conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Workload,
    Secret,
    ConfigMap,
    Claim,
    Ingress,
    Autoscaler,
    Service,
    EndpointSlice,
    ServiceAccount,
    PersistentVolume,
    StorageClass,
    Other,
}

/// One object of the input.
pub(super) struct Object<'a> {
    pub(super) position: usize,
    pub(super) kind: Kind,
    pub(super) kind_name: &'a str,
    pub(super) name: Text<'a>,
    group: &'a str,
    namespace: Text<'a>,
    root: &'a Node,
    reads: &'a Reads,
    is_read: Cell<bool>,
}

/// Every object of the input.
pub(super) struct Inputs<'a> {
    objects: Vec<Object<'a>>,
    by_name: HashMap<(Kind, &'a str), usize>,
}

/// Covers what names an object, and what a server adds to it.
pub(super) fn cover_frame(object: Field<'_>) {
    for key in ["apiVersion", "kind", "status"] {
        cover(object.child(key));
    }
    for key in [
        "name",
        "namespace",
        "creationTimestamp",
        "generation",
        "managedFields",
        "resourceVersion",
        "selfLink",
        "uid",
    ] {
        cover(object.child("metadata").child(key));
    }
}

impl Kind {
    fn of(group: &str, name: &str) -> Self {
        match (group, name) {
            ("apps", "Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet")
            | ("batch", "Job" | "CronJob")
            | ("", "ReplicationController") => Self::Workload,
            ("", "Secret") => Self::Secret,
            ("", "ConfigMap") => Self::ConfigMap,
            ("", "PersistentVolumeClaim") => Self::Claim,
            ("networking.k8s.io", "Ingress") => Self::Ingress,
            ("autoscaling", "HorizontalPodAutoscaler") => Self::Autoscaler,
            ("", "Service") => Self::Service,
            ("discovery.k8s.io", "EndpointSlice") => Self::EndpointSlice,
            ("", "ServiceAccount") => Self::ServiceAccount,
            ("", "PersistentVolume") => Self::PersistentVolume,
            ("storage.k8s.io", "StorageClass") => Self::StorageClass,
            _ => Self::Other,
        }
    }
}

impl<'a> Object<'a> {
    fn new(position: usize, root: &'a Node, reads: &'a Reads) -> Self {
        let field = Field::root(root);
        let (group, kind_name) =
            (group_of(field.get::<Text>("apiVersion").as_str()), field.get::<Text>("kind").as_str());
        let metadata: ObjectMeta = field.get("metadata");
        let (kind, name, namespace) = (Kind::of(group, kind_name), metadata.name(), metadata.namespace());
        Self { position, kind, kind_name, name, group, namespace, root, reads, is_read: Cell::new(false) }
    }

    /// The object, to convert. From now on it is not lost as a whole, but field by field.
    pub(super) fn read<V: View<'a>>(&self) -> V {
        let object = Field::tracked(self.root, self.reads);
        if !self.is_read.replace(true) {
            cover_frame(object);
        }
        V::new(object)
    }

    /// The object, to search without using it.
    pub(super) fn glance<V: View<'a>>(&self) -> V {
        V::of(self.root)
    }

    pub(super) fn namespace(&self) -> &'a str {
        self.namespace.or("default")
    }

    /// Whether both name a namespace, and not the same. One that names none may be applied to any.
    pub(super) fn is_apart_from(&self, other: &Self) -> bool {
        !self.namespace.is_empty() && !other.namespace.is_empty() && self.namespace() != other.namespace()
    }
}

/// ``Deployment `web` ``.
impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.non_empty() {
            Some(name) => write!(f, "{} {}", Printable(self.kind_name), Quoted(name.as_str())),
            None => write!(f, "the {}", Printable(self.kind_name)),
        }
    }
}

impl<'a> Inputs<'a> {
    pub(super) fn new(objects: &'a Node, reads: &'a Reads) -> Self {
        let objects: Vec<_> = objects
            .items()
            .iter()
            .enumerate()
            .map(|(position, root)| Object::new(position, root, reads))
            .collect();
        let named = objects.iter().rev().map(|object| ((object.kind, object.name.as_str()), object.position));
        Self { by_name: named.collect(), objects }
    }

    pub(super) fn all(&self) -> &[Object<'a>] {
        &self.objects
    }

    pub(super) fn of(&self, kind: Kind) -> impl Iterator<Item = &Object<'a>> {
        self.objects.iter().filter(move |object| object.kind == kind)
    }

    /// The object of this name in any namespace, as they all become one GVC.
    pub(super) fn find(&self, kind: Kind, name: &str) -> Option<&Object<'a>> {
        self.objects.get(*self.by_name.get(&(kind, name))?)
    }

    /// Reports the objects that have no name, or that of an earlier one of their kind.
    pub(super) fn check_names(&self, cx: &mut Context<'_>) {
        let mut taken = HashMap::default();
        for object in &self.objects {
            let kind =
                if object.kind == Kind::Workload { ("", "") } else { (object.group, object.kind_name) };
            match taken.entry((kind, object.name.as_str())) {
                _ if object.name.is_empty() && object.kind == Kind::Other => {}
                _ if object.name.is_empty() => {
                    cx.error(
                        rules::NAME,
                        object.name,
                        format!("{object} needs a name, as none will be generated"),
                    );
                }
                Entry::Vacant(free) => {
                    free.insert(object);
                }
                Entry::Occupied(first) => {
                    cx.error(
                        rules::NAME,
                        object.name,
                        format!("{object} has the name of an earlier {}", first.get().kind_name),
                    )
                    .see(first.get().name, "first used here")
                    .help("all namespaces become one GVC, so rename one or export them apart");
                }
            }
        }
    }
}
