//! `import juju`.

mod beta;
mod generated;
mod objects;
mod pod;
mod raw;
mod reading;

use serde_json::Value;

use super::Objects;
use crate::support::{Outcome, pipe};

/// The two lines of a least version 3 spec.
const SPEC: &str = "version: 3\ncontainers: [{name: main, image: nginx, ports: [{containerPort: 80}]}]\n";

/// Imports `spec` as the application `web` in the namespace `prod`.
fn import(spec: &str, options: &str) -> Outcome {
    let args = "import juju - --app web --namespace prod --output json";
    pipe(spec, args.split(' ').chain(options.split_whitespace()))
}

/// Imports [`SPEC`] and more fields, which begin on line 3.
fn import_with(fields: &str, options: &str) -> Outcome {
    import(&format!("{SPEC}{fields}"), options)
}

#[track_caller]
fn objects_with(fields: &str, options: &str) -> Objects {
    Objects::of(import_with(fields, options))
}

/// Imports one container with more fields, which begin on line 5.
fn import_container(fields: &str) -> Outcome {
    let fields = fields.replace('\n', "\n  ");
    import(
        &format!("version: 3\ncontainers:\n- name: main\n  image: nginx\n  {fields}"),
        "--service-type omit",
    )
}

fn upgrade(spec: &str) -> Outcome {
    pipe(spec, ["import", "juju", "-", "--upgrade", "--output", "json"])
}

/// An expected value.
fn yaml(text: &str) -> Value {
    serde_json::to_value(podwright::document::parse_str("expected", text).remove(0).root.unwrap()).unwrap()
}
