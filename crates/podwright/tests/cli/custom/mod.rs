//! Custom resources and their definitions.

mod catalogue;
mod definitions;
mod limits;
mod resources;
mod tables;

use serde_json::{Value, json};

use crate::support::{Folder, Outcome};

const GROUP: &str = "custom-tests.example.com";

/// A definition of `kind` whose objects have these top-level fields.
fn definition(kind: &str, properties: Value) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({ "openAPIV3Schema": { "type": "object", "properties": properties } });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{plural}.{GROUP}") },
        "spec": {
            "group": GROUP, "scope": "Namespaced", "names": { "kind": kind, "plural": plural },
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": schema }],
        },
    })
}

/// A `Pool` whose `spec` has this schema.
fn pool_definition(spec: Value) -> Value {
    definition("Pool", json!({ "spec": spec }))
}

fn pool(spec: Value) -> Value {
    json!({ "apiVersion": format!("{GROUP}/v1"), "kind": "Pool", "metadata": { "name": "web" }, "spec": spec })
}

/// `object` with the field at a JSON pointer set, whose parent must be there.
fn with(mut object: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    object.pointer_mut(parent).unwrap()[key] = value;
    object
}

/// Checks `object` against a definition that is not itself checked.
fn check(definition: &Value, object: &Value, options: &[&str]) -> Outcome {
    let folder =
        Folder::with(&[("crds.json", &definition.to_string()), ("input.json", &format!("{object:#}"))]);
    folder.run(["check", "--crds", "crds.json", "input.json"].iter().chain(options))
}

fn findings(definition: &Value, object: &Value) -> Vec<String> {
    check(definition, object, &["-o", "json"]).findings()
}

fn yaml(text: &str) -> Value {
    let document = podwright::document::parse_str("case", &format!("value: {text}")).remove(0);
    serde_json::to_value(document.root.unwrap().get("value")).unwrap()
}
