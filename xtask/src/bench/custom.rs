//! The cases for custom resources. podwright reads their CRD, and kubeconform a JSON Schema without the rules.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::case::Case;
use super::manifests::Manifests;

const MB: usize = 1_000_000;
const ROUTE: &str = "\
apiVersion: example.com/v1
kind: Route
metadata:
  name: NAME
  namespace: shop
  labels:
    app.kubernetes.io/name: NAME
spec:
  hostnames:
  - NAME.example.com
  rules:
  - path:
      type: Prefix
      value: /api/NAME
    timeout: 30s
    backends:
    - name: NAME
      port: 8080
      weight: 90
    - name: NAME-canary
      port: 8080
      weight: 10
  - path:
      value: /static
    headers:
    - name: x-tenant
      value: NAME
    backends:
    - name: assets
      port: 80
";

pub(super) fn cases() -> Vec<Case> {
    let routes = Manifests::new(|index| ROUTE.replace("NAME", &format!("shop-{index}")));
    let case = |name: &str, source: &str, bytes: usize, extra_fields: usize| {
        let routes = routes.clone();
        let prepare = move |folder: &Path| {
            write_schemas(folder, extra_fields)?;
            routes.write_stream(&folder.join("input.yaml"), bytes)
        };
        let location = "schemas/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json";
        Case::new(format!("custom: {name}"), &format!("check --require-schemas {source} input.yaml"), prepare)
            .peer("kubeconform", ["-strict", "-summary", "-schema-location", location, "input.yaml"])
    };
    vec![
        case("one resource", "--crds crd.json", 1, 0),
        case("one resource, 1 MB CRD", "--crds crd.json", 1, 300),
        case("4 MB stream", "--crds crd.json", 4 * MB, 0),
        case("4 MB stream, 1 MB CRD", "--crds crd.json", 4 * MB, 300),
        case("4 MB stream, catalogue", "--schemas schemas", 4 * MB, 0),
        case("40 MB stream", "--crds crd.json", 40 * MB, 0),
    ]
}

fn write_schemas(folder: &Path, extra_fields: usize) -> Result<()> {
    let mut schema = route_schema(extra_fields);
    let version =
        json!({ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": schema } });
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": { "name": "routes.example.com" },
        "spec": {
            "group": "example.com", "scope": "Namespaced", "names": { "kind": "Route", "plural": "routes" },
            "versions": [version],
        },
    });
    fs::write(folder.join("crd.json"), format!("{definition:#}"))?;
    close(&mut schema);
    fs::create_dir_all(folder.join("schemas/example.com"))?;
    Ok(fs::write(folder.join("schemas/example.com/route_v1.json"), format!("{schema:#}"))?)
}

/// Forbids unknown fields, as the tools that make catalogues do.
fn close(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    keywords.values_mut().for_each(close);
    if keywords.contains_key("properties") {
        keywords.insert("additionalProperties".into(), false.into());
    }
}

fn route_schema(extra_fields: usize) -> Value {
    let text =
        |pattern: &str| json!({ "type": "string", "minLength": 1, "maxLength": 253, "pattern": pattern });
    let name = text(r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$");
    let list = |items: Value| json!({ "type": "array", "maxItems": 16, "items": items });
    let object = |required: &[&str], properties: Value, rules: &[&str]| {
        let rules: Vec<_> = rules.iter().map(|rule| json!({ "rule": rule })).collect();
        json!({
            "type": "object", "required": required, "properties": properties,
            "x-kubernetes-validations": rules,
        })
    };
    let path = object(
        &["value"],
        json!({
            "type": { "type": "string", "enum": ["Exact", "Prefix", "Regex"], "default": "Prefix" },
            "value": text("^.+$"),
        }),
        &[
            "self.type == 'Regex' || self.value.startsWith('/')",
            "self.type == 'Regex' || !self.value.contains('//') && !self.value.endsWith('/..')",
            "self.type in ['Exact', 'Prefix'] ? self.value.matches('^[-A-Za-z0-9/._~%]+$') : true",
        ],
    );
    let number = |most: u32| json!({ "type": "integer", "minimum": 1, "maximum": most, "default": 1 });
    let backend =
        object(&["name"], json!({ "name": name, "port": number(65535), "weight": number(100) }), &[]);
    let header = object(&["name", "value"], json!({ "name": name, "value": text("^.+$") }), &[]);
    let rule = object(
        &["backends"],
        json!({
            "path": path, "timeout": text("^([0-9]+(h|m|s|ms))+$"),
            "headers": list(header), "backends": list(backend),
        }),
        &[
            "self.backends.all(a, self.backends.exists_one(b, a.name == b.name))",
            "self.backends.map(backend, backend.weight).sum() <= 100",
            "!has(self.timeout) || duration(self.timeout) <= duration('1h')",
        ],
    );

    let described =
        json!({ "type": "string", "maxLength": 63, "description": "What this setting does. ".repeat(6) });
    let settings: Map<_, _> = (0..10).map(|index| (format!("setting{index}"), described.clone())).collect();
    let section = object(&["setting2"], settings.into(), &["!has(self.setting0) || !has(self.setting1)"]);
    let mut fields: Map<_, _> =
        (0..extra_fields).map(|index| (format!("section{index}"), section.clone())).collect();
    fields.extend([("hostnames".into(), list(name)), ("rules".into(), list(rule))]);
    let spec = object(&["rules"], fields.into(), &["self.rules.filter(rule, !has(rule.path)).size() <= 1"]);
    let (text, map) = (json!({ "type": "string" }), json!({ "type": "object" }));
    object(&["spec"], json!({ "apiVersion": text, "kind": text, "metadata": map, "spec": spec }), &[])
}
