//! Tests of `run` and `status`. The ignored ones need a cluster that runs the image `busybox:local`,
//! named by `PODWRIGHT_TEST_KUBECONFIG`, and kubectl on `PATH`.

mod clean_up;
mod connection;
mod endings;
mod logs;
mod offline;
mod pipelines;
mod proxy;
mod space;
mod status;

use serde_json::{Value, json};

const IMAGE: &str = "busybox:local";

fn container(name: &str, script: &str) -> Value {
    json!({"name": name, "image": IMAGE, "command": ["sh", "-c", script]})
}

/// A pod that runs `script` once, and stops without delay when it is deleted.
fn pod(name: &str, script: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": name},
        "spec": {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "containers": [container("main", script)]},
    })
}

/// A Job that runs `script` once.
fn job(name: &str, script: &str) -> Value {
    json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name},
        "spec": {"backoffLimit": 0, "template": {"spec": pod(name, script)["spec"]}},
    })
}

fn secret(name: &str, value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"TOKEN": value}})
}

/// `object` with the value at a dotted path set. A number is an index, and `\.` a dot in a key.
fn with(mut object: Value, path: &str, value: impl Into<Value>) -> Value {
    let path = path.replace("\\.", "\0");
    *path.split('.').fold(&mut object, |place, key| match key.parse::<usize>() {
        Ok(index) => &mut place[index],
        Err(_) => &mut place[key.replace('\0', ".")],
    }) = value.into();
    object
}

/// A Job whose main container has `field` set.
fn with_main(job: Value, field: &str, value: impl Into<Value>) -> Value {
    with(job, &format!("spec.template.spec.containers.0.{field}"), value)
}

/// A Job whose main container has the Secret's keys as variables.
fn with_secret(job: Value, secret: &str) -> Value {
    with_main(job, "envFrom", json!([{"secretRef": {"name": secret}}]))
}

fn list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}
