//! The instance record, which is protobuf's JSON: unknown fields pass, and numbers may be text.

use podwright_document::view::{Dict, Field, List, Text, View};
use podwright_document::{Node, closest, mark_secret, view_type};

use super::options::{self, CreateOptions};
use super::report::Report;
use crate::rules::IMPORT_FORMAT;
use crate::shape::{Key, Shape, optional};

/// A map of text.
pub(super) const STRINGS: Shape = Shape::Dict(&Shape::Text);
/// A map with any content.
pub(super) const OBJECT: Shape = Shape::Dict(&Shape::Any);
pub(super) const OBJECTS: Shape = Shape::List(&OBJECT);

/// The messages that shape a pod, each with the keys that lead to it.
const MESSAGES: [(&[&str], &[Key]); 6] = [
    (
        &[],
        &[
            optional("instanceID", Shape::Text),
            optional("requestID", Shape::Text),
            optional("function", Shape::Text),
            optional("functionAgentID", Shape::Text),
            optional("functionProxyID", Shape::Text),
            optional("resources", OBJECT),
            optional("createOptions", STRINGS),
            optional("labels", Shape::List(&Shape::Text)),
            optional("scheduleOption", OBJECT),
            optional("gracefulShutdownTime", Shape::Any),
            optional("instanceStatus", OBJECT),
        ],
    ),
    (&["resources"], &[optional("resources", Shape::Dict(&OBJECT))]),
    (&["instanceStatus"], &[optional("code", Shape::Any)]),
    (
        &["scheduleOption"],
        &[
            optional("schedPolicyName", Shape::Text),
            optional("nodeSelector", STRINGS),
            optional("resourceSelector", STRINGS),
            optional("affinity", OBJECT),
        ],
    ),
    (&["scheduleOption", "affinity"], &[optional("instanceAffinity", OBJECT)]),
    (&["scheduleOption", "affinity", "instanceAffinity"], &[optional("affinity", OBJECT)]),
];

view_type!(pub(super) Instance: "An `InstanceInfo` message.");

impl<'a> Instance<'a> {
    /// Whether `record` is an instance's, and not a pool's.
    pub(super) fn recognises(record: &Node) -> bool {
        ["instanceID", "requestID", "createOptions", "scheduleOption"]
            .iter()
            .any(|key| record.get(key).is_some())
    }

    /// Hides the record's secrets and reports what has the wrong type.
    pub(super) fn read(record: &'a Node, report: &mut Report) -> Self {
        hide_secrets(record);
        for (path, keys) in MESSAGES {
            report_slips(below(Field::root(record), path), keys.iter().map(|key| key.name), report);
        }
        report.inspect(record, |root, findings| {
            for (path, keys) in MESSAGES {
                keys.iter().for_each(|key| key.shape.check(below(root, path).child(key.name), findings));
            }
            let instance = Instance::new(root);
            for number in [instance.graceful_shutdown_time(), instance.status_code()] {
                if number.is_set() && integer(number).is_none() {
                    findings.error(IMPORT_FORMAT, number, format!("expected a whole number, found {number}"));
                }
            }
        });
        Self::of(record)
    }

    pub(super) fn id(self) -> Text<'a> {
        self.0.get("instanceID")
    }

    pub(super) fn request_id(self) -> Text<'a> {
        self.0.get("requestID")
    }

    pub(super) fn function(self) -> Text<'a> {
        self.0.get("function")
    }

    pub(super) fn agent_id(self) -> Text<'a> {
        self.0.get("functionAgentID")
    }

    pub(super) fn proxy_id(self) -> Text<'a> {
        self.0.get("functionProxyID")
    }

    pub(super) fn resources(self) -> Dict<'a, Field<'a>> {
        self.0.child("resources").get("resources")
    }

    pub(super) fn options(self) -> CreateOptions<'a> {
        self.0.get("createOptions")
    }

    pub(super) fn labels(self) -> List<'a, Text<'a>> {
        self.0.get("labels")
    }

    pub(super) fn graceful_shutdown_time(self) -> Field<'a> {
        self.0.child("gracefulShutdownTime")
    }

    pub(super) fn status_code(self) -> Field<'a> {
        self.0.child("instanceStatus").child("code")
    }

    /// Whether the instance has its pod to itself.
    pub(super) fn is_monopoly(self) -> bool {
        self.schedule().get::<Text>("schedPolicyName") == "monopoly"
    }

    pub(super) fn node_selector(self) -> Field<'a> {
        self.schedule().child("nodeSelector")
    }

    pub(super) fn resource_selector(self) -> Field<'a> {
        self.schedule().child("resourceSelector")
    }

    pub(super) fn affinities(self) -> Field<'a> {
        self.schedule().child("affinity").child("instanceAffinity").child("affinity")
    }

    fn schedule(self) -> Field<'a> {
        self.0.child("scheduleOption")
    }
}

/// The field that `path` leads to.
pub(super) fn below<'a>(field: Field<'a>, path: &[&'a str]) -> Field<'a> {
    path.iter().fold(field, |field, key| field.child(key))
}

/// A whole number, bare or in quotes.
pub(super) fn integer(field: Field<'_>) -> Option<i64> {
    let node = field.node()?;
    node.as_int().or_else(|| node.as_str()?.parse().ok())
}

/// A finite number, bare or in quotes.
pub(super) fn number(field: Field<'_>) -> Option<f64> {
    let node = field.node()?;
    node.as_float().or_else(|| node.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

/// An enumeration's value, given by its name or by its place among `names`.
pub(super) fn enumerated(field: Field<'_>, names: &[&str]) -> Option<usize> {
    let by_number = integer(field).and_then(|index| usize::try_from(index).ok());
    let by_name = || names.iter().position(|&name| Text::new(field) == name);
    by_number.filter(|&index| index < names.len()).or_else(by_name)
}

/// A message has many fields that are not about pods, so only one that looks like a slip is reported.
pub(super) fn report_slips<'k>(
    message: Field<'_>,
    known: impl Iterator<Item = &'k str> + Clone,
    report: &mut Report,
) {
    let absent: Vec<_> = known.clone().filter(|name| !message.child(name).exists()).collect();
    for (entry, _) in message.entries().filter(|(entry, _)| known.clone().all(|name| entry.key != name)) {
        // A longer name, such as `kvLabels`, is another field's.
        let length = entry.key.replace('_', "").len();
        let alike = absent.iter().copied().filter(|name| name.len().abs_diff(length) <= 1);
        if let Some(meant) = closest(&entry.key, alike) {
            report.unknown("field", entry, Some(meant));
        }
    }
}

/// Goes by keys at any depth, since a misplaced option is as secret as one in its place.
pub(super) fn hide_secrets(node: &Node) {
    for entry in node.entries().iter().filter(|entry| options::may_hold_secret(&entry.key)) {
        mark_secret(&entry.node);
    }
    node.children().for_each(hide_secrets);
}
