//! Ingresses, webhooks, definitions and custom resources.

use serde_json::{Value, json};

use super::{SPEC, import, import_with, objects_with, upgrade, yaml};
use crate::import::{Objects, assert_refused, assert_warns};
use crate::support::Folder;

const NAMES: &str = "group: example.com, names: {kind: Cat, plural: cats}";

fn definition_with(fields: &str) -> String {
    format!(
        "kubernetesResources:\n  customResourceDefinitions: [{{name: cats.example.com, spec: {{{NAMES}, {fields}}}}}]\n"
    )
}

#[track_caller]
fn converted(fields: &str) -> Value {
    let objects = objects_with(&definition_with(&format!("scope: Cluster, {fields}")), "");
    objects.only("CustomResourceDefinition")["spec"].clone()
}

#[test]
fn a_beta_ingress_is_converted_and_a_v1_one_is_kept() {
    let ingress = |spec: &str| {
        import_with(&format!("kubernetesResources: {{ingressResources: [{{name: i, spec: {spec}}}]}}"), "")
    };
    let beta = "{backend: {serviceName: a, servicePort: 80},
        rules: [{http: {paths: [{path: /, backend: {serviceName: b, servicePort: http}}]}}]}";
    let v1 = "{defaultBackend: {service: {name: a, port: {number: 80}}}, rules: [{http: {paths: [
        {path: /, pathType: ImplementationSpecific, backend: {service: {name: b, port: {name: http}}}}]}}]}";
    for spec in [beta, v1] {
        assert_eq!(Objects::of(ingress(spec)).only("Ingress")["spec"], yaml(v1));
    }
    let mixed = "{backend: {serviceName: a, servicePort: 1}, defaultBackend: {service: {name: a, port: {number: 1}}}}";
    assert_refused(ingress(mixed), &["error[import-conflict] 3"]);
}

#[test]
fn webhooks_keep_every_field_and_changed_defaults_are_warned_of() {
    let hook = "name: a.example.com, clientConfig: {url: 'https://example.com'}, matchConditions: [{name: c, expression: 'true'}]";
    let explicit = "failurePolicy: Ignore, matchPolicy: Exact, timeoutSeconds: 30";
    let fields = format!(
        "kubernetesResources:
  validatingWebhookConfigurations: [{{name: v, webhooks: [{{{hook}}}]}}]
  mutatingWebhookConfigurations:
    - {{name: m, annotations: {{model.juju.is/disable-prefix: 'true'}}, webhooks: [{{{hook}, {explicit}}}]}}"
    );
    let objects = assert_warns(import_with(&fields, ""), &["warning[import-surprise] 4"; 3]);
    assert_eq!(
        objects.names()[..2],
        ["MutatingWebhookConfiguration m", "ValidatingWebhookConfiguration prod-v"]
    );
    let defaults = "admissionReviewVersions: [v1beta1], sideEffects: NoneOnDryRun";
    assert_eq!(objects.0[0]["webhooks"], yaml(&format!("[{{{hook}, {explicit}, {defaults}}}]")));
    assert_eq!(objects.0[1]["webhooks"], yaml(&format!("[{{{hook}, {defaults}}}]")));
    assert_eq!(objects.0[1]["metadata"].get("namespace"), None);
}

#[test]
fn a_lone_version_is_served_and_stored_with_all_that_was_shared() {
    let spec = converted(
        "version: v1, subresources: {status: {}}, additionalPrinterColumns: [{name: A, type: string, JSONPath: .a}]",
    );
    let expected = format!(
        "{{{NAMES}, scope: Cluster, versions: [{{name: v1, served: true, storage: true, subresources: {{status: {{}}}},
        additionalPrinterColumns: [{{name: A, type: string, jsonPath: .a}}],
        schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}]}}"
    );
    assert_eq!(spec, yaml(&expected));
}

#[test]
fn unknown_fields_are_kept_at_every_level_unless_the_author_opted_out() {
    let schema = |more: &str| {
        let validation = "validation: {openAPIV3Schema: {properties: {spec: {type: object, properties: {age: {type: integer}}}}}}";
        converted(&format!("version: v1, {validation}, {more}"))["versions"][0]["schema"]["openAPIV3Schema"]
            .clone()
    };
    let expected =
        "{type: object, KEEP properties: {spec: {type: object, KEEP properties: {age: {type: integer}}}}}";
    assert_eq!(schema(""), yaml(&expected.replace("KEEP", "x-kubernetes-preserve-unknown-fields: true,")));
    assert_eq!(schema("preserveUnknownFields: false"), yaml(&expected.replace("KEEP", "")));
}

#[test]
fn a_loose_beta_schema_gets_its_v1_equivalent() {
    let properties = "{list: {type: array}, port: {oneOf: [{type: string}, {type: integer}]}}";
    let spec =
        converted(&format!("version: v1, validation: {{openAPIV3Schema: {{properties: {properties}}}}}"));
    let expected = "{list: {type: array, items: {x-kubernetes-preserve-unknown-fields: true}},
        port: {x-kubernetes-int-or-string: true}}";
    assert_eq!(spec["versions"][0]["schema"]["openAPIV3Schema"]["properties"], yaml(expected));
}

#[test]
fn a_v1_definition_is_unchanged_but_the_same_text_in_version_2_is_beta() {
    let versions =
        "versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]";
    assert_eq!(converted(versions)["versions"], yaml(versions)["versions"]);

    let definitions =
        format!("customResourceDefinitions: {{cats.example.com: {{{NAMES}, scope: Cluster, {versions}}}}}");
    let spec = format!("{}kubernetesResources: {{{definitions}}}", SPEC.replace('3', "2"));
    let objects = Objects::of(import(&spec, ""));
    let schema = &objects.0[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    assert_eq!(schema["x-kubernetes-preserve-unknown-fields"], true);
    assert_eq!(Objects::of(import(&upgrade(&spec).stdout, "")), objects);
}

#[test]
fn conversion_settings_move_under_webhook() {
    let client = "{url: 'https://example.com'}";
    let spec =
        converted(&format!("version: v1, conversion: {{strategy: Webhook, webhookClientConfig: {client}}}"));
    let expected = format!(
        "{{strategy: Webhook, webhook: {{clientConfig: {client}, conversionReviewVersions: [v1beta1]}}}}"
    );
    assert_eq!(spec["conversion"], yaml(&expected));
    assert_refused(import_with(&definition_with("version: v1"), ""), &["error[import-format] 4"]);
}

#[test]
fn a_custom_resource_follows_its_definition() {
    let import = |scope: &str, resource: &str| {
        let schema = "validation: {openAPIV3Schema: {properties: {age: {type: integer}}}}";
        let definition = definition_with(&format!("scope: {scope}, version: v1, {schema}"));
        import_with(&format!("{definition}  customResources: {{cats.example.com: [{{{resource}}}]}}"), "")
    };
    let tom = "apiVersion: example.com/v1, kind: Cat, metadata: {name: tom}, age: 3";
    assert_eq!(Objects::of(import("Namespaced", tom)).only("Cat")["metadata"]["namespace"], "prod");
    let labels =
        "{app.kubernetes.io/name: web, app.kubernetes.io/managed-by: juju, model.juju.is/name: prod}";
    assert_eq!(
        Objects::of(import("Cluster", tom)).only("Cat")["metadata"],
        json!({"name": "tom", "labels": yaml(labels)})
    );
    for (old, new) in [("/v1", "/v2"), ("Cat", "Dog"), ("example", "other")] {
        assert_refused(import("Cluster", &tom.replace(old, new)), &["error[import-reference] 5"]);
    }
    assert_refused(import("Cluster", &tom.replace("kind: Cat,", "")), &["error[import-format] 5"]);
    assert!(import("Cluster", &tom.replace('3', "old")).exits(1).stderr.contains("<stdin>:5:"));
}

#[test]
fn a_definition_may_be_in_the_cluster() {
    let cats = "kubernetesResources:
  customResources: {cats.example.com: [{apiVersion: example.com/v1, kind: Cat, metadata: {name: tom}}]}";
    assert_warns(import_with(cats, ""), &["warning[cluster-state] 4"]);
    let misnamed = import_with(&cats.replace("name: tom", "name: Tom"), "");
    assert_refused(misnamed, &["warning[cluster-state] 4", "error[invalid-name] 4"]);

    let definition = objects_with(&definition_with("scope: Cluster, version: v1"), "").0[0].to_string();
    let folder = Folder::with(&[]);
    let option = |definition: &str| format!("--crds {}", folder.write("crd.json", definition).display());
    let objects = assert_warns(import_with(cats, &option(&definition)), &[]);
    assert_eq!(objects.only("Cat")["metadata"].get("namespace"), None);
    assert_refused(
        import_with(cats, &option(&definition.replace("cats", "dogs"))),
        &["error[import-reference] 4"],
    );
}
