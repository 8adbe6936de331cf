//! The schemas, values and rules in `schemas.txt` and `expressions.txt`, for podwright and for a server.

use serde_json::{Value, json};

use super::{GROUP, definition, yaml};
use crate::reference::kubectl;
use crate::support::pipe;

/// An object, the line that it comes from, and `valid` or the rule that it breaks.
struct Case {
    line: &'static str,
    expected: &'static str,
    object: Value,
}

/// A definition for each schema, and a `Table` for each value, whose one definition has every schema.
#[derive(Default)]
struct Table {
    definitions: Vec<Case>,
    resources: Vec<Case>,
    fields: serde_json::Map<String, Value>,
    last_schema: Value,
}

impl Table {
    fn read() -> Self {
        let mut table = Self::default();
        for (line, expected, rest) in rows(include_str!("schemas.txt")) {
            match line.starts_with(' ') {
                true => table.add_value(line, expected, yaml(rest)),
                false => table.add_schema(line, expected, yaml(rest)),
            }
        }
        let sample = podwright::document::parse_str("sample", include_str!("sample.yaml"));
        let [schema, value] = [0, 1].map(|index| serde_json::to_value(&sample[index].root).unwrap());
        for (line, outcome, rule) in rows(include_str!("expressions.txt")) {
            let schema = super::with(schema.clone(), "/x-kubernetes-validations", json!([{ "rule": rule }]));
            table.add_schema(line, if outcome == "refused" { "invalid-expression" } else { "valid" }, schema);
            match outcome {
                "holds" => table.add_value(line, "valid", value.clone()),
                "fails" => table.add_value(line, "validation-rule", value.clone()),
                _ => assert_eq!(outcome, "refused"),
            }
        }
        table
    }

    fn add_schema(&mut self, line: &'static str, expected: &'static str, schema: Value) {
        let object = definition(&format!("Case{}", self.definitions.len()), json!({ "spec": schema }));
        self.definitions.push(Case { line, expected, object });
        self.last_schema = schema;
    }

    fn add_value(&mut self, line: &'static str, expected: &'static str, value: Value) {
        let (field, name) =
            (format!("case{}", self.definitions.len()), format!("case{}", self.resources.len()));
        self.fields.insert(field.clone(), self.last_schema.clone());
        let object = json!({
            "apiVersion": format!("{GROUP}/v1"), "kind": "Table", "metadata": { "name": name }, field: value,
        });
        self.resources.push(Case { line, expected, object });
    }

    fn definition(&self) -> Value {
        definition("Table", self.fields.clone().into())
    }
}

/// Each line, its first word and the rest.
fn rows(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (first, rest) = line.trim().split_once(' ').unwrap();
        (line, first, rest.trim())
    })
}

#[test]
fn every_case_gets_its_verdict() {
    let table = Table::read();
    let all = Case { line: "the table's own definition", expected: "valid", object: table.definition() };
    let cases: Vec<_> = table.definitions.iter().chain(&table.resources).chain([&all]).collect();
    let stream: String = cases.iter().map(|case| format!("{}\n", case.object)).collect();
    let report = pipe(stream, ["check", "-k", "1.34", "-o", "json", "-"]).exits(1).json();

    let reported = report["resources"].as_array().unwrap();
    assert_eq!(reported.len(), cases.len());
    for (case, resource) in cases.iter().zip(reported) {
        let mut findings = resource["findings"].as_array().unwrap().iter();
        let first =
            findings.find(|finding| finding["severity"] == "error" || finding["rule"] == "not-checked");
        let verdict = first.map_or(&resource["status"], |finding| &finding["rule"]);
        assert_eq!(verdict, case.expected, "{}\n{resource:#}", case.line);
    }
}

#[track_caller]
fn assert_server_agrees(cases: &[Case]) {
    let objects: Vec<_> = cases.iter().map(|case| case.object.clone()).collect();
    let outcome = kubectl(&["create", "--dry-run=server", "--validate=strict", "--output=name"], &objects);
    let accepted: Vec<_> = outcome.stdout.lines().map(|line| line.split_once('/').unwrap().1).collect();
    for case in cases {
        let is_accepted = accepted.contains(&case.object["metadata"]["name"].as_str().unwrap());
        assert_eq!(is_accepted, case.expected == "valid", "{}", case.line);
    }
}

#[test]
#[ignore = "needs PODWRIGHT_REFERENCE_KUBECONFIG, for a 1.34 server, and kubectl"]
fn a_real_server_takes_the_same_definitions() {
    assert_server_agrees(&Table::read().definitions);
    assert_server_agrees(
        &super::definitions::changes()
            .map(|(object, line, expected)| Case { line, expected, object })
            .collect::<Vec<_>>(),
    );
}

#[test]
#[ignore = "needs PODWRIGHT_REFERENCE_KUBECONFIG, for a 1.34 server, and kubectl"]
fn a_real_server_takes_the_same_resources() {
    struct Installed([Value; 1]);
    impl Drop for Installed {
        fn drop(&mut self) {
            kubectl(&["delete"], &self.0);
        }
    }

    let table = Table::read();
    let installed = Installed([table.definition()]);
    kubectl(&["apply", "--server-side"], &installed.0).exits(0);
    // kubectl cannot wait for a condition until there are some, which come with the names.
    kubectl(&["wait", "--for=jsonpath={.status.acceptedNames.kind}=Table"], &installed.0).exits(0);
    kubectl(&["wait", "--for=condition=Established"], &installed.0).exits(0);
    assert_server_agrees(&table.resources);
}
