//! The profile format as data, from which come both strict reading and the JSON Schema.

use podwright_document::view::{Field, View};
use podwright_document::{Entry, Findings, Map, Node, Quoted, closest, map, one_of};

use crate::rules::INVALID_PROFILE;

/// What a place in a profile may hold.
enum Shape {
    Any,
    Text,
    Flag,
    Count,
    Choice(&'static [&'static str]),
    List(&'static Shape),
    /// A map with keys of the author's choosing.
    Dict(&'static Shape),
    Record(&'static [Key]),
    /// The first shape for a map or list, the second for a scalar.
    Either(&'static Shape, &'static Shape),
    /// A shape, or a parameter or derivation that stands for it.
    Computed(&'static Shape),
}

struct Key {
    name: &'static str,
    shape: Shape,
    about: &'static str,
    is_required: bool,
}

use Shape::{Any, Choice, Computed, Count, Dict, Either, Flag, List, Record, Text};

const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about, is_required: false }
}

const fn required(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about, is_required: true }
}

/// The keys of a rule that say something about its `fields`.
pub(super) const BOUNDS: [&str; 6] = ["required", "allowed", "denied", "pattern", "min", "max"];

const VALUES: Shape = Computed(&List(&Any));
const ROLES: Shape = Either(&List(&Text), &Text);
const OBJECT: Shape = Dict(&Any);
const WHEN: Key = optional(
    "when",
    Either(&Dict(&Any), &Text),
    "Applies only if this parameter is set and not false, or if each of these has one of the values given.",
);
const ALLOWED: Key = optional("allowed", VALUES, "The only values taken. `*` stands for any text.");
const DENIED: Key = optional("denied", VALUES, "Values that are refused. `*` stands for any text.");
const PATTERN: Key = optional("pattern", Text, "A regular expression that the whole value must match.");
const MIN: Key = optional("min", Any, "The smallest number or quantity taken.");
const MAX: Key = optional("max", Any, "The largest number or quantity taken.");

const PARAMETER: Shape = Record(&[
    optional("description", Text, "What it is for."),
    optional("type", Choice(&["text", "integer", "boolean", "quantity", "list", "map"]), "Text if absent."),
    optional("default", Any, "The value if none is given. It may use earlier parameters."),
    optional("optional", Flag, "May stay unset, which leaves out whatever uses it."),
    optional("example", Any, "The stand-in when a template is checked without a value."),
    optional(
        "format",
        Choice(&["dns-label", "dns-subdomain", "label-value", "absolute-path"]),
        "The form of the text, or of each item.",
    ),
    ALLOWED,
    DENIED,
    PATTERN,
    MIN,
    MAX,
    optional("minItems", Count, "The fewest items that a list may have."),
    optional("contains", List(&Any), "A list must have at least one of these."),
    optional("aliases", List(&Text), "Other names that it may be set by. Its own name wins."),
    optional("secret", Flag, "Keeps the value out of findings."),
    optional("expand", Flag, "Lets Kubernetes expand `$(NAME)` in the value; otherwise that is escaped."),
    WHEN,
]);

const ROLE: Shape = Record(&[
    optional("name", Computed(&Text), "The container's name. `*` stands for any text."),
    optional(
        "in",
        Choice(&["regular", "init", "ephemeral", "all"]),
        "Where it is listed; regular if absent.",
    ),
    optional("except", ROLES, "Earlier roles whose containers are left out."),
    optional("required", Flag, "A template must have such a container."),
]);

const RULE: Shape = Record(&[
    optional("in", ROLES, "The roles whose containers this covers. `fields` then start at the container."),
    optional("fields", List(&Text), "Fields that may not be set, or that the bounds beside this apply to."),
    optional("required", Flag, "The fields must be set."),
    ALLOWED,
    DENIED,
    PATTERN,
    MIN,
    MAX,
    optional("labels", VALUES, "Reserved label keys."),
    optional("annotations", VALUES, "Reserved annotation keys."),
    optional("nodeKeys", VALUES, "Node labels reserved in `nodeSelector` and node affinity."),
    optional("env", VALUES, "Reserved variable names."),
    optional("ports", VALUES, "Reserved port numbers and names."),
    optional("volumes", VALUES, "Volumes that may be neither defined nor mounted."),
    optional("paths", VALUES, "Nothing may be mounted at or below these."),
    optional("allowHostPaths", VALUES, "`hostPath` volumes must be at or below one of these."),
    optional("allowSecrets", VALUES, "The only Secrets that the pod may name."),
    optional("severity", Computed(&Choice(&["error", "warning"])), "Error if absent."),
    optional("message", Text, "The reason, added to each finding."),
    WHEN,
]);

const GRANT: Shape = Record(&[
    required("to", ROLES, "The roles whose containers may mount the volume, once each."),
    required("volume", Computed(&Text), "The reserved volume."),
    required("path", Computed(&Text), "The exact `mountPath`. No other mount may overlap it."),
    optional("readOnly", Flag, "The mount must be read-only."),
    optional("allow", List(&Text), "Fields that the mount may have besides its name, path and `readOnly`."),
    WHEN,
]);

const TEMPLATE: Shape = Record(&[
    optional("kinds", List(&Text), "The kinds that a template must declare."),
    optional("oneDocument", Flag, "`check` too refuses a file that holds anything beside the template."),
    optional("maxBytes", Count, "The largest template or overlay."),
    optional("nodeAffinity", Choice(&["override", "intersect"]), "How an overlay's node affinity merges."),
]);

const INJECT: Shape = Record(&[
    optional("object", OBJECT, "The workload around the pod. If absent, the template keeps its kind."),
    optional("pod", OBJECT, "The `metadata` and `spec` to add to the pod."),
    optional("containers", Dict(&OBJECT), "What to add to each container, by role."),
    optional("companions", List(&OBJECT), "Other objects, written before the workload."),
]);

const DRIFT: Shape = Record(&[optional("finalizers", VALUES, "Finalizers that the cluster may add.")]);

const PROFILE: Shape = Record(&[
    required("profile", Choice(&["podwright/v1"]), "The version of this format."),
    required("name", Text, "What findings call this profile."),
    optional("description", Text, "What it is for."),
    optional("template", TEMPLATE, "What users may hand in."),
    optional("parameters", Dict(&PARAMETER), "Values given for each pod, and used as `$name`."),
    optional("roles", Dict(&ROLE), "Groups of containers, beside `all`, `regular`, `init` and `ephemeral`."),
    optional("inject", INJECT, "What the platform adds. All of it is reserved, unless marked `$default`."),
    optional("rules", List(&RULE), "What else is reserved, forbidden or bounded."),
    optional("grants", List(&GRANT), "Mounts of reserved volumes that are allowed after all."),
    optional("drift", DRIFT, "What the cluster may change."),
]);

/// Reports every place where a profile does not have the format's shape.
pub(super) fn check(profile: Field<'_>, findings: &mut Findings) {
    PROFILE.check(profile, findings);
}

/// The JSON Schema of the profile format, for editors.
pub fn json_schema() -> Node {
    let head =
        map! { "$schema" => "http://json-schema.org/draft-07/schema#", "title" => "podwright profile" };
    joined(&head, &PROFILE.schema())
}

/// Reports a key that is none of `known`.
pub(super) fn unknown_key<'k>(
    field: Field<'_>,
    known: impl Iterator<Item = &'k str> + Clone,
    findings: &mut Findings,
) {
    let help = suggest(field.key(), known);
    findings
        .error(INVALID_PROFILE, field, format!("unknown key {}", Quoted(field.key())))
        .on_key()
        .help(help);
}

/// Help for a name that is none of `known`.
pub(crate) fn suggest<'k>(written: &str, known: impl Iterator<Item = &'k str> + Clone) -> String {
    match closest(written, known.clone()) {
        Some(meant) => format!("did you mean {}?", Quoted(meant)),
        None if known.clone().next().is_none() => "there is none to choose from here".to_owned(),
        None => format!("use {}", one_of(known)),
    }
}

impl Shape {
    fn check(&self, field: Field<'_>, findings: &mut Findings) {
        // An empty `allowed:` must not pass for a bound, so null is no way to leave a key out.
        let null = Node::default();
        let node = field.peek().unwrap_or(&null);
        let is_computed = node.as_str().is_some_and(|text| text.starts_with('$'))
            || node.entries().iter().any(|entry| entry.key.starts_with('$'));
        match self {
            Any if !node.is_null() => {}
            Text if node.as_str().is_some() => {}
            Flag if node.as_bool().is_some() => {}
            Count if node.as_int().is_some_and(|count| count >= 0) => {}
            Choice(choices) if node.as_str().is_some_and(|text| choices.contains(&text)) => {}
            Computed(_) if is_computed => {}
            Computed(shape) => shape.check(field, findings),
            Either(_, scalar) if node.is_scalar() => scalar.check(field, findings),
            Either(collection, _) => collection.check(field, findings),
            List(shape) if node.as_list().is_some() => {
                field.items().for_each(|item| shape.check(item, findings))
            }
            Dict(shape) if node.as_map().is_some() => {
                field.entries().for_each(|(_, value)| shape.check(value, findings));
            }
            Record(keys) if node.as_map().is_some() => check_record(keys, field, findings),
            _ => {
                findings.error(INVALID_PROFILE, field, format!("expected {}, found {field}", self.name()));
            }
        }
    }

    fn name(&self) -> String {
        match self {
            Any => "a value".into(),
            Text => "text".into(),
            Flag => "`true` or `false`".into(),
            Count => "a whole number".into(),
            Choice(choices) => one_of(choices.iter().copied()),
            List(_) => "a list".into(),
            Dict(_) | Record(_) => "a map".into(),
            Either(shape, _) | Computed(shape) => shape.name(),
        }
    }

    fn schema(&self) -> Node {
        match self {
            Any => map! {},
            Text => map! { "type" => "string" },
            Flag => map! { "type" => "boolean" },
            Count => map! { "type" => "integer", "minimum" => 0 },
            Choice(choices) => map! { "enum" => choices.to_vec() },
            List(shape) => map! { "type" => "array", "items" => shape.schema() },
            Dict(shape) => map! { "type" => "object", "additionalProperties" => shape.schema() },
            Either(collection, scalar) => map! { "anyOf" => vec![collection.schema(), scalar.schema()] },
            Computed(shape) => {
                let computed = map! { "type" => vec!["string", "object"], "pattern" => "^\\$" };
                map! { "anyOf" => vec![shape.schema(), computed] }
            }
            Record(keys) => {
                let described = |key: &Key| joined(&map! { "description" => key.about }, &key.shape.schema());
                let required: Vec<_> =
                    keys.iter().filter(|key| key.is_required).map(|key| key.name).collect();
                map! {
                    "type" => "object",
                    "additionalProperties" => false,
                    "required" => (!required.is_empty()).then_some(required),
                    "properties" => keys.iter().map(|key| Entry::new(key.name, described(key))).collect::<Map>(),
                }
            }
        }
    }
}

fn check_record(keys: &[Key], record: Field<'_>, findings: &mut Findings) {
    for (entry, field) in record.entries() {
        match keys.iter().find(|key| key.name == entry.key) {
            Some(key) => key.shape.check(field, findings),
            None => unknown_key(field, keys.iter().map(|key| key.name), findings),
        }
    }
    for key in keys.iter().filter(|key| key.is_required && !record.child(key.name).exists()) {
        findings.error(INVALID_PROFILE, record.child(key.name), format!("`{}` is required", key.name));
    }
}

fn joined(first: &Node, second: &Node) -> Node {
    first.entries().iter().chain(second.entries()).cloned().collect::<Map>().into()
}
