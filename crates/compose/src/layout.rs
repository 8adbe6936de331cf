//! Finding one's way in a workload: where its pod is, and what type each place has.

use std::sync::LazyLock;

use podwright_check::api::Workload;
use podwright_check::api::core_v1::{Container, PodSpec, PodTemplateSpec};
use podwright_check::schema::{Kind, Type};
use podwright_document::view::{Field, View};
use podwright_document::{Map, Node};

/// The lists of a pod's containers.
pub(crate) const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

static LAYOUTS: LazyLock<Vec<Layout>> = LazyLock::new(|| {
    let layout = |kind: &'static Kind| {
        Some(Layout { kind, path: Workload::template_path(kind.api_version, kind.name)? })
    };
    Kind::all().iter().filter(|kind| kind.is_stable()).filter_map(layout).collect()
});

/// A kind that has a pod in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) kind: &'static Kind,
    /// The keys that lead to the pod's `metadata` and `spec`.
    pub(crate) path: &'static [&'static str],
}

impl Layout {
    pub(crate) fn named(name: &str) -> Option<Self> {
        LAYOUTS.iter().copied().find(|layout| layout.kind.name == name)
    }

    /// The layout that an object's `kind` names, unless its `apiVersion` is another.
    pub(crate) fn declared(object: &Node) -> Option<Self> {
        Self::named(kind_of(object)?).filter(|layout| layout.has_version_of(object))
    }

    /// The layout that a document declares or, with no `kind`, seems to have.
    pub(crate) fn of(document: &Node) -> Option<Self> {
        if document.get("kind").is_some() { Self::declared(document) } else { Self::guessed(document) }
    }

    /// The layout of a document with no `kind`, going by where it has a `template`.
    pub(crate) fn guessed(partial: &Node) -> Option<Self> {
        let in_spec = |key| partial.get("spec").is_some_and(|spec| spec.get(key).is_some());
        Self::named(match partial.get("template") {
            Some(_) => "PodTemplate",
            None if in_spec("jobTemplate") => "CronJob",
            None if in_spec("template") => "Deployment",
            None => "Pod",
        })
    }

    /// Whether the object has this kind's `apiVersion`, or none.
    pub(crate) fn has_version_of(self, object: &Node) -> bool {
        object.get("apiVersion").is_none_or(|version| version.as_str() == Some(self.kind.api_version))
    }

    pub(crate) fn is(self, other: Self) -> bool {
        self.kind.name == other.kind.name
    }

    pub(crate) fn schema(self) -> Type {
        Type::Object(self.kind.object)
    }

    pub(crate) fn pod(self, object: Field<'_>) -> PodTemplateSpec<'_> {
        View::new(self.path.iter().fold(object, |field, key| field.child(key)))
    }
}

pub(crate) fn kind_of(object: &Node) -> Option<&str> {
    object.get("kind")?.as_str()
}

pub(crate) fn name_of(node: &Node) -> &str {
    node.get("name").and_then(Node::as_str).unwrap_or_default()
}

/// Every container, whose view's key is that of its list.
pub(crate) fn containers(spec: PodSpec<'_>) -> impl Iterator<Item = Container<'_>> {
    CONTAINER_LISTS.into_iter().flat_map(move |list| spec.field().child(list).items()).map(Container::new)
}

/// The map at `path`, made where it is missing. `None` if something else is in the way.
pub(crate) fn descend<'n>(mut node: &'n mut Node, path: &[&str]) -> Option<&'n mut Node> {
    for key in path {
        if node.get(key).is_none_or(Node::is_null) {
            let empty = Node::from(Map::default()).at(&node.origin);
            node.as_map_mut()?.insert(key, empty);
        }
        node = node.get_mut(key)?;
    }
    node.as_map().is_some().then_some(node)
}

/// The node at `path`, to change.
pub(crate) fn find_mut<'n>(node: &'n mut Node, path: &[&str]) -> Option<&'n mut Node> {
    path.iter().try_fold(node, |node, key| node.get_mut(key))
}
