//! Raw manifests.

use super::{SPEC, import, upgrade, yaml};
use crate::import::{assert_refused, assert_warns};

const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: own}
spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: main, image: nginx}]}}
";

#[test]
fn manifests_join_the_application() {
    let role =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r, labels: {k: v}}}";
    let objects =
        assert_warns(import(&format!("---\n{DEPLOYMENT}---\n---\n{role}"), "--annotation t=a"), &[]);
    let workload = "{name: own, namespace: prod, labels: {app.kubernetes.io/name: web}, annotations: {t: a}}";
    assert_eq!(objects.0[0]["metadata"], yaml(workload));
    assert_eq!(objects.0[0]["spec"], yaml(DEPLOYMENT)["spec"]);
    let role = "{name: r, labels: {k: v, app.kubernetes.io/name: web, model.juju.is/name: prod}, annotations: {t: a}}";
    assert_eq!(objects.0[1]["metadata"], yaml(role));
}

#[test]
fn manifests_are_validated_and_a_foreign_namespace_is_a_conflict() {
    let faulty = DEPLOYMENT.replace("own}", "own, namespace: other}").replace("image:", "imag:");
    assert_refused(import(&faulty, ""), &["error[import-conflict] 3", "error[unknown-field] 6"]);
    assert_warns(import(&DEPLOYMENT.replace("own}", "own, namespace: prod}"), ""), &[]);
    assert_refused(import(&format!("{DEPLOYMENT}---\n{DEPLOYMENT}"), ""), &["error[import-conflict] 10"]);
    import(&format!("{DEPLOYMENT}---\njust text"), "").exits(1);
}

#[test]
fn manifests_need_their_workload_and_exclude_a_pod_spec() {
    assert_refused(import(DEPLOYMENT, "--deployment-type daemon"), &["error[import-reference] 1"]);
    assert_refused(import(&format!("{DEPLOYMENT}---\n{SPEC}"), ""), &["error[import-conflict] 8"]);
    assert_refused(upgrade(DEPLOYMENT), &["error[import-format] 1"]);
}

#[test]
fn a_manifest_of_an_unknown_kind_does_not_pass_in_silence() {
    let cat = format!("{DEPLOYMENT}---\napiVersion: example.com/v1\nkind: Cat\nmetadata: {{name: tom}}");
    assert_warns(import(&cat, ""), &["warning[cluster-state] 9"]);
    assert_refused(
        import(&cat.replace("name: tom", ""), ""),
        &["warning[cluster-state] 9", "error[required] 10"],
    );
}
