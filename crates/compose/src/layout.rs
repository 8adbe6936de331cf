//! Finding one's way in a workload: where its pod is, and what type each place has.

use podwright_check::api::Workload;
use podwright_check::api::core_v1::{Container, PodSpec, PodTemplateSpec};
use podwright_check::schema::{Kind, Patch, Type};
use podwright_document::view::{Field, View};
use podwright_document::{Map, Node};

use crate::text::scalar_text;

/// The lists of a pod's containers.
pub(crate) const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

/// A kind that has a pod in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) kind: &'static Kind,
    /// The keys that lead to the pod's `metadata` and `spec`.
    pub(crate) path: &'static [&'static str],
}

/// What the schema says about a place.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) of: Type,
    pub(crate) patch: Patch,
}

impl Layout {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let mut kinds = Kind::all().iter().filter(|kind| kind.name == name && kind.is_stable());
        kinds.find_map(|kind| Some(Self { kind, path: Workload::template_path(kind.api_version, name)? }))
    }

    /// The layout that an object's `kind` names, unless its `apiVersion` is another.
    pub(crate) fn declared(object: &Node) -> Option<Self> {
        let version = object.get("apiVersion");
        Self::named(kind_of(object)?)
            .filter(|layout| version.is_none_or(|version| version.as_str() == Some(layout.kind.api_version)))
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

impl Slot {
    pub(crate) const POD: Self = Self::new(PodTemplateSpec::SCHEMA);
    pub(crate) const CONTAINER: Self = Self::new(Container::SCHEMA);

    pub(crate) const fn new(of: Type) -> Self {
        Self { of, patch: Patch::Default }
    }

    pub(crate) fn child(self, key: &str) -> Self {
        match self.of {
            Type::Object(object) => object
                .field(key)
                .map_or(Self::new(Type::Any), |field| Self { of: field.of, patch: field.patch }),
            Type::Map(value) => Self::new(*value),
            _ => Self::new(Type::Any),
        }
    }

    pub(crate) fn item(self) -> Self {
        Self::new(if let Type::List(item) = self.of { *item } else { Type::Any })
    }

    pub(crate) fn is_known(self) -> bool {
        !matches!(self.of, Type::Any)
    }

    /// Whether keys are data here, as in labels, so that even an empty value says something.
    pub(crate) fn has_free_keys(self) -> bool {
        matches!(self.of, Type::Map(_))
    }

    /// Whether this is a list of independent items, and not one value such as a command.
    pub(crate) fn is_collection(self) -> bool {
        matches!(self.item().of, Type::Object(_)) || self.patch == Patch::Merge
    }

    pub(crate) fn merge_key(self) -> Option<&'static str> {
        if let Patch::MergeBy(key) = self.patch { Some(key) } else { None }
    }

    /// Whether two items of this list are the same one: by merge key, or if there is none, by value.
    pub(crate) fn is_same_item(self, first: &Node, second: &Node) -> bool {
        match self.merge_key() {
            Some(key) => {
                first.get(key).is_some_and(|id| second.get(key).map(scalar_text) == Some(scalar_text(id)))
            }
            None => first == second,
        }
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
