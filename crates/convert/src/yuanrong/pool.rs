//! From a pool record to its Deployment and autoscaler, or to one of its cloned pods.

use std::collections::BTreeMap;

use podwright_check::api::core_v1::ResourceRequirements;
use podwright_check::names::Name;
use podwright_document::view::{Field, Flag, Int, Text, View};
use podwright_document::{Entry, Map, Node, Quoted, closest, map, view_type};

use super::pod::{AGENT, AGENT_INIT, Change, Draft, MANAGER, Part, Pod};
use super::record::{OBJECT, OBJECTS, STRINGS};
use super::report::Report;
use super::strings::{Strings, entry_at, text};
use super::{affinity, labels, names, resources};
use crate::objects::{copy, derived, key_of, unless_empty};
use crate::rules::{IMPORT_CONFLICT, IMPORT_VALUE};
use crate::shape::{Key, Shape, optional};

const FIELDS: &[Key] = &[
    optional("id", Shape::Text),
    optional("group", Shape::Text),
    optional("size", Shape::Int),
    optional("max_size", Shape::Int),
    optional("reuse", Shape::Flag),
    optional("labels", STRINGS),
    optional("image", Shape::Text),
    optional("init_image", Shape::Text),
    optional("environment", STRINGS),
    optional("resources", Shape::Any),
    optional("node_selector", STRINGS),
    optional("runtime_class_name", Shape::Text),
    optional("volumes", Shape::Text),
    optional("volume_mounts", Shape::Text),
    optional("tolerations", Shape::Text),
    optional("affinities", Shape::Text),
    optional("topology_spread_constraints", Shape::Text),
    optional(AUTOSCALER, Shape::Text),
    optional(PENDING_THRESHOLD, Shape::Int),
    optional(
        IDLE_TIME,
        Shape::Record(&[&[optional("reserved", Shape::Int), optional("scaled", Shape::Int)]]),
    ),
];
const AUTOSCALER: &str = "horizontal_pod_autoscaler_spec";
const PENDING_THRESHOLD: &str = "pod_pending_duration_threshold";
const IDLE_TIME: &str = "idle_recycle_time";
const LONGEST_NAME: usize = 40;

/// The fields that replace one of the pod's, and their greatest lengths.
const REPLACING: [(&str, Part, &str, usize); 3] = [
    ("image", MANAGER, "image", 200),
    ("init_image", AGENT_INIT, "image", 200),
    ("runtime_class_name", Part::Spec, "runtimeClassName", 64),
];
/// The fields that hold JSON lists, and the pod's list that each is appended to.
const APPENDED: [(&str, &str); 3] = [
    ("volumes", "volumes"),
    ("tolerations", "tolerations"),
    ("topology_spread_constraints", "topologySpreadConstraints"),
];

view_type!(pub(super) Pool: "A pool record.");

impl<'a> Pool<'a> {
    /// Reports what is unknown, mistyped or out of range.
    pub(super) fn read(record: &'a Node, report: &mut Report) -> Self {
        for entry in record.entries() {
            if let Some(key) = FIELDS.iter().find(|key| key.name == entry.key) {
                report.fits(&entry.node, key.shape);
            } else {
                report.unknown("field", entry, closest(&entry.key, FIELDS.iter().map(|key| key.name)));
            }
        }
        let pool = Self::of(record);
        pool.check_names(report);
        pool.check_numbers(report);
        pool
    }

    pub(super) fn id(self) -> Text<'a> {
        self.text("id")
    }

    fn text(self, key: &'a str) -> Text<'a> {
        self.0.get(key)
    }

    fn int(self, key: &'a str) -> Int<'a> {
        self.0.get(key)
    }

    fn size(self) -> i64 {
        self.int("size").or(0)
    }

    fn max_size(self) -> i64 {
        self.int("max_size").non_zero().map_or(self.size(), |most| most.or(0))
    }

    /// Whether the platform clones the pods itself, so that their number can follow the load.
    fn is_elastic(self) -> bool {
        self.max_size() > self.size()
    }

    /// A faulty id is reported once, and not again for each name that is made from it.
    fn name(self) -> String {
        let id = self.id().as_str();
        format!("function-agent-{}", if is_name(id) { id } else { "pool" })
    }

    fn check_names(self, report: &mut Report) {
        let (id, group) = (self.id(), self.text("group"));
        report.requires(id, "for a pool, as `requestID` is for an instance");
        for (name, folded, letters) in [
            (id, id.as_str().to_owned(), "lower-case letters"),
            (group, group.as_str().to_ascii_lowercase(), "letters"),
        ] {
            if !name.is_empty() && !is_name(&folded) {
                let finding = report.error(
                    IMPORT_VALUE,
                    name.origin(),
                    format!("{name} is not a valid `{}`", name.key()),
                );
                finding.help = Some(format!(
                    "use up to {LONGEST_NAME} {letters}, digits and `-`, with no `-` at either end"
                ));
            }
        }
    }

    fn check_numbers(self, report: &mut Report) {
        let idle = self.0.child(IDLE_TIME);
        for (number, least) in [
            (self.int("size"), 0),
            (self.int("max_size").non_zero().unwrap_or(self.int("size")), self.size().max(0)),
            (self.int(PENDING_THRESHOLD), 0),
            (idle.get("reserved"), -1),
            (idle.get("scaled"), -1),
        ] {
            if number.get().is_some_and(|number| !(least..=i32::MAX.into()).contains(&number)) {
                let message =
                    format!("`{}` must be from {least} to {}, not {number}", number.key(), i32::MAX);
                report.error(IMPORT_VALUE, number.origin(), message);
            }
        }
    }

    /// Makes the template's pod the pool's. A pool is the operator's, so the profile sees only its mounts.
    pub(super) fn shape(self, draft: &mut Draft<'_>) {
        self.add_metadata(draft);
        self.set_resources(draft);
        for (key, part, field, longest) in REPLACING {
            let Some(value) = self.text(key).non_empty() else { continue };
            if value.as_str().chars().count() > longest {
                draft.report.error(
                    IMPORT_VALUE,
                    value.origin(),
                    format!("`{key}` may have {longest} characters"),
                );
            }
            draft.make(part, &[field], Change::Set(copy(value)));
        }
        self.add_environment(draft);
        draft.make(Part::Spec, &["nodeSelector"], Change::Merge(copy(self.0.child("node_selector"))));
        for (key, list) in APPENDED {
            if let Some(items) = draft.report.json(self.text(key), OBJECTS) {
                draft.make(Part::Spec, &[list], Change::Append(items));
            }
        }
        if let Some(mounts) = draft.report.json(self.text("volume_mounts"), OBJECTS) {
            for container in [MANAGER, AGENT, AGENT_INIT] {
                draft.ask(container, &["volumeMounts"], Change::Append(mounts.clone()));
            }
        }
        affinity::of_pool(self.text("affinities"), &self.name(), draft);
    }

    fn add_metadata(self, draft: &mut Draft<'_>) {
        let (reuse, group) = (self.0.get::<Flag>("reuse"), self.text("group"));
        let own = Strings::of(self.0.child("labels").node());
        let place = |field: Field<'_>| field.node().map(|node| node.origin.clone()).unwrap_or_default();
        let reuse = entry_at(labels::REUSE, reuse.is_true().to_string(), &place(reuse.field()));
        let group = entry_at(group.or("default"), group.or("default"), &place(group.field()));
        draft.pod.labels.set(labels::APP, self.name());
        for label in [&reuse].into_iter().chain(own.entries()).chain([&group]) {
            match draft.pod.labels.get(&label.key) {
                None => draft.pod.labels.put(label.clone()),
                Some(kept) if kept == text(label) || label.key_origin.is_generated() => {}
                Some(kept) => {
                    let message = format!("the label {} is already {}", Quoted(&label.key), Quoted(kept));
                    draft.report.ignored(&label.key_origin, message);
                }
            }
        }
        if let Some(seconds) = self.int(PENDING_THRESHOLD).non_zero() {
            draft.pod.annotations.set("yr-pod-pending-duration-threshold", seconds.or(0).to_string());
        }
    }

    fn set_resources(self, draft: &mut Draft<'_>) {
        let Some(written) = self.0.child("resources").node() else { return };
        draft.report.decodes(written, &ResourceRequirements::SCHEMA, draft.checker);
        if written.children().all(|side| side.children().next().is_none()) {
            return;
        }
        let sides = ["requests", "limits"].into_iter().filter_map(|side| written.get(side));
        let limits: BTreeMap<&str, &Entry> =
            sides.flat_map(Node::entries).map(|entry| (&*entry.key, entry)).collect();
        let mut requirements = written.clone();
        Change::Set(unless_empty(limits.into_values().cloned().collect::<Map>()))
            .apply(&mut requirements, &["limits"]);
        resources::announce(&requirements, draft);
        draft.make(MANAGER, &["resources"], Change::Set(requirements));
    }

    fn add_environment(self, draft: &mut Draft<'_>) {
        let written = self.0.child("environment");
        let mut variables = Strings::of(written.node());
        if let Some(nameless) = variables.remove("") {
            draft.report.ignored(&nameless.key_origin, "a variable with an empty name is skipped");
        }
        let variable =
            |entry: &Entry| map! { "name" => key_of(entry), "value" => &entry.node }.at(&entry.key_origin);
        let env: Node = variables.entries().map(variable).collect();
        draft.make(MANAGER, &["env"], Change::Append(derived(env, written)));
    }

    /// The Deployment of the [shaped](Self::shape) pod, and its autoscaler if it has one.
    pub(super) fn objects(self, pod: Pod, report: &mut Report) -> Vec<Node> {
        let idle = self.0.child(IDLE_TIME);
        if !self.is_elastic() && idle.entries().any(|(_, time)| Int::new(time).non_zero().is_some()) {
            report.ignored(
                idle.origin(),
                format!("`{IDLE_TIME}` is for cloned pods, which need a `max_size` above `size`"),
            );
        }
        let autoscaler = self.autoscaler(&pod.namespace, report);
        let app = map! { labels::APP => self.name() };
        let deployment = map! {
            "apiVersion" => "apps/v1",
            "kind" => "Deployment",
            "metadata" => map! { "name" => self.name(), "namespace" => &pod.namespace, "labels" => &app },
            "spec" => map! {
                "replicas" => derived(if self.is_elastic() { 0 } else { self.size() }, self.int("size")),
                "selector" => map! { "matchLabels" => app },
                "template" => pod.into_template(),
            },
        };
        [deployment].into_iter().chain(autoscaler).collect()
    }

    fn autoscaler(self, namespace: &Node, report: &mut Report) -> Option<Node> {
        let written = self.text(AUTOSCALER);
        let mut spec = report.json(written, OBJECT).filter(|spec| spec.as_map().is_some())?;
        if self.is_elastic() {
            let message =
                "a pool whose `max_size` exceeds its `size` scales itself, and cannot have an autoscaler";
            report.error(IMPORT_CONFLICT, written.origin(), message);
        }
        let target = map! { "apiVersion" => "apps/v1", "kind" => "Deployment", "name" => self.name() };
        if let Some(other) = spec.get("scaleTargetRef").filter(|&other| *other != target) {
            report.ignored(&other.origin, "the target is always the pool's Deployment");
        }
        Change::Set(target).apply(&mut spec, &["scaleTargetRef"]);
        Some(map! {
            "apiVersion" => "autoscaling/v2",
            "kind" => "HorizontalPodAutoscaler",
            "metadata" => map! { "name" => format!("{}-hpa", self.name()), "namespace" => namespace },
            "spec" => spec,
        })
    }

    /// The pool's cloned pod of this `number`, from 1. Without one, it is a pod beyond the pool's `size`.
    pub(super) fn clone_pod(
        self,
        mut pod: Pod,
        number: Option<u32>,
        seed: Option<u64>,
        report: &mut Report,
    ) -> Node {
        let number = number.map(i64::from);
        if let Some(number) = number.filter(|&number| number > self.max_size()) {
            let message = format!("the pool may have {} pods, so there is no pod {number}", self.max_size());
            report.error(IMPORT_VALUE, self.int("max_size").origin(), message);
        }
        let is_reserved = number.is_some_and(|number| number <= self.size());
        match self.0.child(IDLE_TIME).get::<Int>(if is_reserved { "reserved" } else { "scaled" }).or(0) {
            0 => {}
            -1 => pod.labels.set(labels::IDLE_TO_RECYCLE, "unlimited"),
            seconds => pod.labels.set(labels::IDLE_TO_RECYCLE, seconds.to_string()),
        }
        pod.labels.remove(labels::REUSE);
        pod.annotations.set(labels::POOL, copy(self.id()));
        pod.into_object(names::pod([&*self.name()], seed).into())
    }
}

fn is_name(text: &str) -> bool {
    text.len() <= LONGEST_NAME && Name::Label.accepts(text)
}
