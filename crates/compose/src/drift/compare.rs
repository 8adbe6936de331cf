//! Telling whether two values mean the same to the server.

use foldhash::HashMap;
use podwright_check::api::QuantityField;
use podwright_check::schema::Type;
use podwright_document::view::{Field, View};
use podwright_document::{Findings, Node, Origin, Quoted, Value, mark_secret};

use super::defaults::{is_implied, mirrors_container_port};
use crate::rules::DRIFT;
use crate::slot::Slot;
use crate::text::{is_blank, scalar_text};

/// Stands on the sent side of what was only admitted.
pub(super) static NOTHING: Node = Node { value: Value::Null, origin: Origin::GENERATED };

/// The same place in both objects.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub(super) sent: Field<'a>,
    pub(super) admitted: Field<'a>,
    pub(super) slot: Slot,
}

/// Whether a field that was not sent may have been added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Additions {
    Allowed,
    Refused,
}

/// The findings about an admitted object.
pub(super) struct Comparison {
    pub(super) findings: Findings,
    /// Whether values stay out of messages.
    pub(super) is_discreet: bool,
}

impl<'a> Pair<'a> {
    pub(super) fn child(self, key: &'a str) -> Self {
        Self { sent: self.sent.child(key), admitted: self.admitted.child(key), slot: self.slot.child(key) }
    }

    /// The places of every key that either map has. Labels and data can be too many to look up one by one.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let by_key = |map: Field<'a>| map.entries().map(|(_, it)| (it.key(), it)).collect::<HashMap<_, _>>();
        let (in_sent, in_admitted) = (by_key(self.sent), by_key(self.admitted));
        let kept = self.sent.entries().map(move |(_, sent)| {
            (sent, in_admitted.get(sent.key()).copied().unwrap_or_else(|| self.admitted.child(sent.key())))
        });
        let new = self.admitted.entries().map(|(_, it)| it).filter(move |it| !in_sent.contains_key(it.key()));
        let new = new.map(|admitted| (Field::root(&NOTHING).child(admitted.key()), admitted));
        kept.chain(new).map(move |(sent, admitted)| Self {
            sent,
            admitted,
            slot: self.slot.child(sent.key()),
        })
    }

    /// Two items of these lists.
    pub(super) fn items(self, sent: Field<'a>, admitted: Field<'a>) -> Self {
        Self { sent, admitted, slot: self.slot.item() }
    }

    /// The first place at or below this one where the two differ.
    pub(super) fn difference(self, additions: Additions) -> Option<Self> {
        let key = self.sent.key();
        match (self.sent.peek().filter(|node| !is_blank(node)), self.admitted.peek()) {
            (None, _) if additions == Additions::Allowed => None,
            (None, None) => None,
            (Some(only), None) | (None, Some(only)) => (!is_implied(key, only)).then_some(self),
            (Some(sent), Some(admitted)) if sent.as_map().is_some() && admitted.as_map().is_some() => {
                // Off the host's network, a new host port is caught among the additions.
                let is_servers = |child: &Self| {
                    child.sent.key() == "hostPort"
                        && !child.sent.is_set()
                        && mirrors_container_port(self.admitted)
                };
                self.children()
                    .filter(|child| !is_servers(child))
                    .find_map(|child| child.difference(additions))
            }
            (Some(sent), Some(admitted)) if sent.is_scalar() || admitted.is_scalar() => {
                // The server fills in a zero as it does a gap.
                let is_filled_in = sent.as_int() == Some(0) && is_implied(key, admitted);
                (!is_filled_in && !self.is_same_scalar(sent, admitted)).then_some(self)
            }
            // To drop more capabilities is to harden.
            (Some(sent), Some(admitted))
                if key == "drop" && sent.items().iter().all(|it| admitted.items().contains(it)) =>
            {
                None
            }
            (Some(sent), Some(admitted)) if sent.items().len() == admitted.items().len() => {
                let mut items = self.sent.items().zip(self.admitted.items());
                items.find_map(|(sent, admitted)| self.items(sent, admitted).item_difference(additions))
            }
            _ => Some(self),
        }
    }

    /// An empty argument is still an argument.
    fn item_difference(self, additions: Additions) -> Option<Self> {
        let is_blank = self.sent.peek().is_none_or(is_blank);
        self.difference(if is_blank { Additions::Refused } else { additions })
    }

    fn is_same_scalar(self, sent: &Node, admitted: &Node) -> bool {
        let amounts = QuantityField::of(sent).get().zip(QuantityField::of(admitted).get());
        match amounts.filter(|_| matches!(self.slot.of, Type::Quantity)) {
            // Resource lists are rounded up to thousandths.
            Some((sent, admitted)) => sent.millis() == admitted.millis(),
            None => scalar_text(sent) == scalar_text(admitted),
        }
    }
}

impl Comparison {
    /// Reports the first difference, and returns whether there is none.
    pub(super) fn compare(&mut self, pair: Pair<'_>, additions: Additions) -> bool {
        pair.difference(additions).map(|difference| self.changed(difference)).is_none()
    }

    pub(super) fn changed(&mut self, Pair { sent, admitted, .. }: Pair<'_>) {
        let key = Quoted(sent.key());
        // A variable may hold a secret, and only the copy that was sent can be marked as one.
        let is_secret =
            self.is_discreet || sent.key() == "value" || sent.is_set() && sent.origin().is_secret();
        if is_secret {
            [sent, admitted].iter().filter_map(|it| it.peek()).for_each(mark_secret);
        }
        let is_shown = |field: Field<'_>| !is_secret && field.peek().is_some_and(Node::is_scalar);
        let change = match (sent.is_set(), admitted.is_set()) {
            (_, false) => format!("removed {key}"),
            (false, _) if is_shown(admitted) => format!("set {key} to {admitted}"),
            (false, _) => format!("added {key}"),
            _ if is_shown(sent) && is_shown(admitted) => format!("changed {key} from {sent} to {admitted}"),
            _ => format!("changed {key}"),
        };
        self.report(admitted, sent, &change);
    }

    pub(super) fn report(&mut self, admitted: Field<'_>, sent: Field<'_>, change: &str) {
        let draft = self.findings.error(DRIFT, admitted, format!("the cluster {change}"));
        if sent.is_set() {
            draft.see_origin(sent.origin(), "as it was sent");
        }
    }
}
