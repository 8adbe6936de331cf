//! A container's variables.

use podwright_document::view::{Field, Text, View};
use podwright_document::{Findings, Node, Quoted, Value, map, one_of};

use super::format::VARIABLE_FORMS;
use crate::objects::{as_typed, derived, key_of, renamed, sorted_entries};
use crate::rules::{IMPORT_CONFLICT, IMPORT_FORMAT, IMPORT_SURPRISE};

pub(super) fn validate(variable: Field<'_>, findings: &mut Findings) {
    let names = || VARIABLE_FORMS.iter().map(|form| form.name);
    let Some(node) = variable.node() else {
        findings
            .error(IMPORT_FORMAT, variable, "the variable has no value")
            .help("for an empty one, write `\"\"`");
        return;
    };
    if let (Some(typed), Some(text)) = (as_typed(node), text_of(node))
        && typed != text
    {
        let message = match node.origin.is_secret() {
            true => format!("YAML reads this as {}, which changes its text", node.sort()),
            false => {
                format!("YAML reads {} as {}, so the value is {}", Quoted(typed), node.sort(), Quoted(&text))
            }
        };
        findings.warning(IMPORT_SURPRISE, variable, message).help("put it in quotes to keep it as it is");
    }
    let mut forms = names().map(|name| variable.child(name)).filter(|form| form.exists());
    match forms.next() {
        Some(first) => {
            for other in forms {
                let message = "a variable has one source, and this is another";
                findings.error(IMPORT_CONFLICT, other, message).on_key().see(first, "the first").certain();
            }
            if !first.is_set() {
                findings.error(IMPORT_FORMAT, first, format!("`{}` may not be empty", first.key()));
            }
        }
        // Any other key has been reported as unknown.
        None if node.as_map().is_some() && node.entries().is_empty() => {
            findings.error(IMPORT_FORMAT, variable, format!("expected one of {}", one_of(names())));
        }
        None => {}
    }
}

/// A container's `env` and `envFrom`, each sorted by name.
pub(super) fn render(variables: Field<'_>) -> (Vec<Node>, Vec<Node>) {
    let (mut env, mut whole) = (Vec::new(), Vec::new());
    for (entry, value) in sorted_entries(variables) {
        let name = key_of(entry);
        if let Some(text) = text_of(&entry.node) {
            env.push(map! { "name" => name, "value" => derived(text, value) });
            continue;
        }
        let mut forms = value.entries().map(|(_, form)| form);
        let Some(((key, fields), form)) = forms.find_map(|form| Some((reference(form)?, form))) else {
            continue;
        };
        let source = map! { key => renamed(form, fields) };
        if fields == WHOLE_OBJECT {
            whole.push((form.get::<Text>("name").as_str(), source));
        } else {
            env.push(map! { "name" => name, "valueFrom" => source });
        }
    }
    whole.sort_by_key(|&(name, _)| name);
    (env, whole.into_iter().map(|(_, source)| source).collect())
}

type Renames = &'static [(&'static str, &'static str)];

const WHOLE_OBJECT: Renames = &[("name", "name"), ("optional", "optional")];
const ONE_KEY: Renames = &[("name", "name"), ("key", "key"), ("optional", "optional")];

/// What Kubernetes calls a form and its fields.
fn reference(form: Field<'_>) -> Option<(&'static str, Renames)> {
    Some(match (form.key(), form.get::<Text>("key").is_empty()) {
        ("field", _) => ("fieldRef", &[("path", "fieldPath"), ("api-version", "apiVersion")]),
        ("resource", _) => (
            "resourceFieldRef",
            &[("resource", "resource"), ("container-name", "containerName"), ("divisor", "divisor")],
        ),
        ("secret", false) => ("secretKeyRef", ONE_KEY),
        ("secret", true) => ("secretRef", WHOLE_OBJECT),
        ("config-map", false) => ("configMapKeyRef", ONE_KEY),
        ("config-map", true) => ("configMapRef", WHOLE_OBJECT),
        _ => return None,
    })
}

/// The text of a scalar once YAML has read it.
fn text_of(node: &Node) -> Option<String> {
    match &node.value {
        Value::Text(text) => Some(text.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Int(int) => Some(int.to_string()),
        Value::Float(float) => Some(float.to_string()),
        Value::Null | Value::List(_) | Value::Map(_) => None,
    }
}
