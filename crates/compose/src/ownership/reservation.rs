//! Names that a profile keeps for itself, whether it lists them or injects them.

use std::borrow::Cow;

use podwright_document::{Node, Origin};

use super::Terms;
use crate::inject::is_default;
use crate::layout::CONTAINER_LISTS;
use crate::profile::{Injection, Reserved};

pub(super) struct Reservation<'a> {
    pub(super) sort: Reserved,
    /// A pattern or a list of them.
    pub(super) names: Cow<'a, Node>,
    pub(super) origin: &'a Origin,
    pub(super) terms: Terms<'a>,
}

impl<'a> Reservation<'a> {
    /// The injected names that mean something beyond the place where they are injected.
    pub(super) fn of_injected(parts: &'a Injection) -> Vec<Self> {
        let mut reservations = Vec::new();
        let mut reserve = |sort, names: Option<Cow<'a, Node>>, origin| {
            reservations.extend(names.map(|names| Self { sort, names, origin, terms: Terms::INJECTED }));
        };
        let in_spec = |key| parts.pod.get("spec").and_then(|spec| spec.get(key));

        let selector = in_spec("nodeSelector").filter(|it| !is_default(it)).map_or(&[][..], Node::entries);
        for entry in selector.iter().filter(|entry| !is_default(&entry.node)) {
            reserve(Reserved::NodeKey, Some(Cow::Owned(entry.key.as_str().into())), &entry.key_origin);
        }
        for volume in owned_items(in_spec("volumes")) {
            let claim = volume.get("persistentVolumeClaim").and_then(|claim| claim.get("claimName"));
            reserve(Reserved::Volume, volume.get("name").map(Cow::Borrowed), &volume.origin);
            reserve(Reserved::Claim, claim.map(Cow::Borrowed), &volume.origin);
        }
        // A pod's containers share their ports.
        let added = CONTAINER_LISTS.into_iter().flat_map(|list| owned_items(in_spec(list)));
        for container in parts.containers.iter().map(|(_, part)| part).chain(added) {
            for port in owned_items(container.get("ports")) {
                for key in ["name", "containerPort"] {
                    reserve(Reserved::Port, port.get(key).map(Cow::Borrowed), &port.origin);
                }
            }
        }
        reservations
    }
}

/// The items of an injected list that are not defaults.
pub(super) fn owned_items(list: Option<&Node>) -> impl Iterator<Item = &Node> {
    list.into_iter().flat_map(Node::items).filter(|item| !is_default(item))
}
