//! Where the definitions of custom resources come from.

use super::{check, config_map, verdicts};
use crate::support::{Folder, Outcome, command, pipe};

fn definition(size: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: widgets.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Widget, plural: widgets}}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {{openAPIV3Schema: {{type: object, properties: {{size: {{type: {size}}}}}}}}}
"
    )
}

const WIDGET: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nsize: large\n";

fn statuses(outcome: &Outcome) -> Vec<String> {
    let report = outcome.json();
    let widgets =
        report["resources"].as_array().unwrap().iter().filter(|resource| resource["kind"] == "Widget");
    widgets.map(|widget| widget["status"].as_str().unwrap().into()).collect()
}

#[test]
fn a_definition_counts_wherever_it_is_in_the_input() {
    let filler = format!("{}data: {{a: {}}}\n---\n", config_map("filler"), "x".repeat(100_000)).repeat(15);
    let definition = definition("integer");
    for (first, last) in [(WIDGET, &*definition), (&definition, WIDGET)] {
        let stream = format!("{first}---\n{filler}{last}");
        assert_eq!(statuses(&pipe(&*stream, ["check", "-o", "json", "-"])), ["invalid"]);

        let folder = Folder::with(&[
            ("a/1.yaml", first),
            ("a/2.yaml", &filler),
            ("a/3.yaml", last),
            ("all.yaml", &stream),
        ]);
        assert_eq!(statuses(&check(&folder, "a")), ["invalid"]);
        assert_eq!(statuses(&check(&folder, "all.yaml")), ["invalid"]);
        let mut mixed = command();
        mixed.current_dir(folder.path()).args(["check", "-o", "json", "a/1.yaml", "a/2.yaml", "-"]);
        assert_eq!(statuses(&Outcome::of(mixed.write_stdin(last))), ["invalid"]);
    }
}

#[test]
fn looking_ahead_in_a_stream_changes_no_verdict() {
    let large = format!("{}# {}\n---\n", config_map("large"), "x".repeat(1 << 20)).repeat(20);
    let json = "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\"} {\"kind\": 1}\n---\n";
    let stream = [
        format!("{WIDGET}---\n{large}{json}a: [\n---\n").as_bytes(),
        b"a: \xfc\n---\n",
        config_map("Z").as_bytes(),
    ]
    .concat();
    let folder = Folder::with(&[]);
    folder.write("<stdin>", &stream);
    let from_file = folder.run(["check", "-o", "short", "<stdin>"]).exits(1).stdout;
    assert!(from_file.contains("[encoding]") && from_file.contains("Checked 25 of 26"), "{from_file}");
    assert_eq!(pipe(stream, ["check", "-o", "short", "-"]).stdout, from_file);
}

#[test]
fn the_input_beats_crds_which_beat_a_catalogue() {
    let folder = Folder::with(&[
        ("w.yaml", WIDGET),
        ("text.yaml", &definition("string")),
        ("number.yaml", &definition("integer")),
        ("schemas/example.com/widget_v1.json", r#"{"properties": {"size": {"type": "integer"}}}"#),
    ]);
    for (args, status) in [
        ("", "skipped"),
        ("--schemas schemas", "invalid"),
        ("--schemas schemas --crds text.yaml", "valid"),
        ("--crds text.yaml number.yaml", "invalid"),
    ] {
        assert_eq!(statuses(&check(&folder, &format!("w.yaml {args}"))), [status], "{args}");
    }
}

#[test]
fn a_resource_with_no_schema_is_named_and_can_be_made_to_fail() {
    let folder = Folder::with(&[("w.yaml", WIDGET)]);
    let summary = folder.run(["check", "."]).exits(0).stdout;
    assert!(
        summary.starts_with("Checked 0 of 1 resource") && summary.contains("Widget.example.com (1)"),
        "{summary}"
    );
    assert_eq!(verdicts(&check(&folder, ". --require-schemas").exits(1)), ["w.yaml invalid missing-schema"]);
    check(&folder, ". --require-schemas --skip Widget").exits(0);
}

#[test]
fn unusable_definitions_are_bad_usage() {
    let folder =
        Folder::with(&[("w.yaml", WIDGET), ("broken.yaml", "kind: CustomResourceDefinition\nspec: [\n")]);
    for (args, message) in [
        ("--crds w.yaml", "w.yaml holds no CustomResourceDefinition"),
        ("--crds gone", "cannot read gone"),
        ("--crds broken.yaml", "broken.yaml:2:7"),
        ("--schemas w.yaml", "not a folder"),
    ] {
        let stderr = check(&folder, &format!("w.yaml {args}")).exits(2).stderr;
        assert!(stderr.contains(message), "{stderr}");
    }
}
