//! Reporting what the conversion never read.
//!
//! The lists here only say what is no loss. A field that nobody has heard of is reported.

use foldhash::HashSet;
use podwright_document::view::{Field, Reads, Text, View};
use podwright_document::{Node, NodeId, Quoted, Value};

use super::context::Context;
use super::inputs::{Kind, Object};
use super::rules;

/// The annotations that a controller and kubectl keep for their own use.
const BOOKKEEPING: [&str; 2] =
    ["deployment.kubernetes.io/revision", "kubectl.kubernetes.io/last-applied-configuration"];

/// A key in one of these is the user's word, even if Kubernetes has a field of that name.
const FREE_MAPS: [&str; 6] = ["annotations", "data", "labels", "nodeSelector", "parameters", "stringData"];

/// Parts of these are converted, so what is lost is named inside them even when that is everything.
const GROUPS: [&str; 10] = [
    "emptyDir",
    "limits",
    "metadata",
    "metrics",
    "parameters",
    "requests",
    "resources",
    "sources",
    "spec",
    "volumes",
];

pub(super) fn report(objects: &Node, reads: &Reads, cx: &mut Context<'_>) {
    for (root, object) in objects.items().iter().zip(cx.inputs.all()) {
        match reads.unread(root).as_slice() {
            [] => {}
            [only] if only.peek().map(Node::id) == Some(root.id()) => report_object(object, cx),
            fields => {
                let mut members = Members::default();
                members.collect(root);
                fields.iter().for_each(|&field| report_field(field, &members, object, cx));
            }
        }
    }
}

fn report_object(object: &Object<'_>, cx: &mut Context<'_>) {
    let reason = match object.kind {
        Kind::Other => "Control Plane has no equivalent",
        _ => "it affects none of the converted objects",
    };
    cx.warning(
        rules::LOSS,
        object.glance::<Field>().child("kind"),
        format!("{object} is left out: {reason}"),
    );
}

fn report_field(field: Field<'_>, members: &Members, object: &Object<'_>, cx: &mut Context<'_>) {
    if says_nothing(field, members) {
        return;
    }
    let is_item = field.peek().is_some_and(|node| members.items.contains(&node.id()));
    if !is_item && GROUPS.contains(&field.key()) && field.peek().is_some_and(|node| !node.is_scalar()) {
        return children(field).for_each(|child| report_field(child, members, object, cx));
    }
    let key = Quoted(field.key());
    let subject = match field.get::<Text>("name").non_empty() {
        Some(name) if is_item => format!("{name} in {key}"),
        None if is_item => format!("an item of {key}"),
        _ => key.to_string(),
    };
    cx.warning(
        rules::LOSS,
        field,
        format!("{subject} of {object} is left out: it has no equivalent in the output"),
    )
    .on_key();
}

/// The nodes whose key is not the name of their own field.
#[derive(Default)]
struct Members {
    /// An item has its list's key.
    items: HashSet<NodeId>,
    /// The user chose these keys.
    named_freely: HashSet<NodeId>,
}

impl Members {
    fn collect(&mut self, node: &Node) {
        self.items.extend(node.items().iter().map(Node::id));
        let free_maps = node.entries().iter().filter(|entry| FREE_MAPS.contains(&&*entry.key));
        self.named_freely.extend(free_maps.flat_map(|entry| entry.node.children()).map(Node::id));
        node.children().for_each(|child| self.collect(child));
    }
}

/// Whether the field is empty, is a cluster's own note, or states what Kubernetes does anyway.
fn says_nothing(field: Field<'_>, members: &Members) -> bool {
    let Some(node) = field.peek() else { return true };
    match (field.key(), &node.value) {
        (key, _) if BOOKKEEPING.contains(&key) => true,
        _ if members.named_freely.contains(&node.id()) => false,
        (_, Value::List(_) | Value::Map(_)) => children(field).all(|child| says_nothing(child, members)),
        (key, Value::Text(text)) => matches!(
            (key, text.as_str()),
            ("completionMode", "NonIndexed")
                | ("dnsPolicy", "ClusterFirst")
                | ("externalTrafficPolicy" | "internalTrafficPolicy", "Cluster")
                | ("ipFamilyPolicy", "SingleStack")
                | ("restartPolicy", "Always")
                | ("schedulerName", "default-scheduler")
                | ("sessionAffinity", "None")
                | ("terminationMessagePath", "/dev/termination-log")
                | ("terminationMessagePolicy", "File")
                | ("volumeMode", "Filesystem")
        ),
        (key, &Value::Int(int)) => matches!(
            (key, int),
            ("completions" | "parallelism", 1)
                | ("defaultMode", 0o644)
                | ("minReadySeconds" | "partition", 0)
                | ("progressDeadlineSeconds", 600)
                | ("revisionHistoryLimit", 10)
        ),
        (key, Value::Bool(false)) => {
            matches!(
                key,
                "hostIPC" | "hostNetwork" | "hostPID" | "optional" | "paused" | "readOnly" | "suspend"
            )
        }
        _ => false,
    }
}

/// The items of a list or the values of a map.
pub(super) fn children(field: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    field.items().chain(field.entries().map(|(_, child)| child))
}
