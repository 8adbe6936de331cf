//! Each output format, with ordinary input and with text that must stay text.

use serde_json::json;

use super::{FORMATS, check, config_map};
use crate::support::{Folder, Outcome, command};

const MIXED: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  containers:
  - {name: web, image: nginx}
  - {name: web, image: envoy}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}
---
{apiVersion: example.com/v1, kind: Widget}
---
a: [
";

fn report(folder: &Folder, format: &str) -> Outcome {
    folder.run(["check", ".", "--kubernetes-version", "1.34", "--output", format]).exits(1)
}

#[test]
fn each_format_is_as_reviewed() {
    let folder = Folder::with(&[("my apps/web.yaml", MIXED)]);
    for format in FORMATS {
        // SARIF ends with the rules' pages, which are reviewed where they are written.
        let report = report(&folder, format).stdout;
        insta::assert_snapshot!(format, report.split("\n\"tool\":").next().unwrap());
    }
}

#[test]
fn sarif_explains_the_rules_that_were_broken() {
    let sarif = report(&Folder::with(&[("web.yaml", MIXED)]), "sarif").json();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(
        rules.iter().map(|rule| &rule["id"]).collect::<Vec<_>>(),
        ["cluster-state", "duplicate", "syntax"]
    );
    assert!(rules[1]["help"]["markdown"].as_str().unwrap().contains("## Wrong"));
}

#[test]
fn json_keeps_its_contract() {
    let report = check(&Folder::with(&[("web.yaml", MIXED)]), "web.yaml").exits(1).json();
    assert_eq!(report["summary"], json!({"valid": 1, "invalid": 2, "skipped": 1, "warnings": 1}));
    let fields = |object: &serde_json::Value, keys: &str| {
        json!(keys.split(' ').map(|key| object.get(key).unwrap()).collect::<Vec<_>>())
    };
    let (resources, keys) = (&report["resources"], "file line apiVersion kind namespace name status");
    assert_eq!(fields(&resources[0], keys), json!(["web.yaml", 1, "v1", "Pod", "shop", "web", "invalid"]));
    assert_eq!(fields(&resources[3], keys), json!(["web.yaml", 16, null, null, null, null, "invalid"]));
    let finding = fields(&resources[0]["findings"][0], "severity rule field line column");
    assert_eq!(finding, json!(["error", "duplicate", "spec.containers[1].name", 7, 12]));
}

#[test]
fn reports_for_programs_are_well_formed_with_no_finding_and_with_no_input() {
    let folder = Folder::with(&[("a.yaml", &config_map("a"))]);
    for path in ["a.yaml", "gone.yaml"] {
        let run = |format| folder.run(["check", path, "-o", format]);
        assert!(run("json").json()["resources"].is_array());
        let sarif = &run("sarif").json()["runs"][0];
        assert_eq!(sarif["results"], json!([]));
        assert_eq!(sarif["invocations"][0]["executionSuccessful"], path == "a.yaml");
        roxmltree::Document::parse(&run("junit").stdout).unwrap();
    }
}

#[test]
fn colour_is_for_terminals_unless_the_environment_says_otherwise() {
    let has_colour = |variables: &[(&str, &str)]| {
        let mut command = command();
        command.args(["check", "-"]).envs(variables.iter().copied()).write_stdin(config_map("Bad"));
        Outcome::of(&mut command).stdout.contains('\x1b')
    };
    assert!(!has_colour(&[]) && has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[cfg(unix)]
#[test]
fn control_characters_and_markup_stay_text() {
    let hostile = "\x1b[2J\x07\r\n::error::x%0A,a=b ##[error]]]><b c=\"'&\u{9b}\u{202e}\u{ffff}";
    let quoted =
        serde_json::to_string(hostile).unwrap().replace('\u{9b}', "\\x9b").replace('\u{ffff}', "\\uffff");
    let stream = format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: {quoted}, labels: {{{quoted}: {quoted}}}}}\n{quoted}: 1 # \u{202e}\n\
         ---\napiVersion: example.com/v1\nkind: {quoted}\n---\napiVersion: v1\nkind: {quoted}\n---\na: \x1b[2J\n"
    );
    let name = format!("a{hostile}.yaml");
    let folder = Folder::with(&[(&name, &stream)]);
    for format in ["pretty", "short", "junit", "github"] {
        let Outcome { stdout, stderr, .. } = report(&folder, format);
        let is_active = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
        assert!(!stdout.contains(is_active) && !stderr.contains(is_active), "{stdout}{stderr}");
        assert!(stdout.contains("\\u{1b}[2J") && !stdout.contains("\n::error::"), "{stdout}");
    }

    assert_eq!(report(&folder, "json").json()["resources"][0]["name"], hostile);
    let findings = report(&folder, "json").findings().len();
    let sarif = report(&folder, "sarif").json();
    let uri = sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        .as_str()
        .unwrap();
    assert_eq!(percent_encoding::percent_decode_str(uri).decode_utf8().unwrap(), name);

    let junit = report(&folder, "junit").stdout;
    let xml = roxmltree::Document::parse(&junit).unwrap();
    assert_eq!(xml.descendants().filter(|node| node.has_tag_name("testcase")).count(), 4);
    assert!(!xml.descendants().any(|node| node.has_tag_name("b")));

    let github = report(&folder, "github").stdout;
    let (commands, plain): (Vec<_>, Vec<_>) = github.lines().partition(|line| line.starts_with("::"));
    assert!(commands.len() == findings && !plain.concat().contains("##["), "{github}");
    for command in commands {
        let properties = command.split("::").nth(1).unwrap().split(',');
        let keys: Vec<_> = properties.map(|property| property.split('=').next().unwrap()).collect();
        assert_eq!(keys, ["error file", "line", "col", "title"]);
        assert!(!command.contains("x%0A,"), "{command}");
    }
}

#[test]
fn no_format_shows_a_secret() {
    let head = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: Bad\n";
    let bodies = [
        "data:\n  a: PLANTED!\n",
        "stringData: {bad key: PLANTED, b: [PLANTED], c: {d: PLANTED}}\n",
        "stringData:\n  a: PLANTED\n  a: PLANTED # PLANTED\n",
        "stringData:\n  bad/key: |\n    PLANTED\n  other/key: 1\n",
        "stringData: {password:PLANTED}\n",
        "stringData: PLANTED\n",
        "strinData: {a: PLANTED}\n",
        "  data: {a: PLANTED}\n",
        "  annotations: {kubectl.kubernetes.io/last-applied-configuration: PLANTED, bad key: b}\n",
        "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: '{PLANTED'}\n",
        "stringData:\n  a: \"PLANTED\n",
        "stringData:\n  a: PLANTED: b\n",
        "stringData:\n  a: *PLANTED\n",
        "stringData:\n  a: !!int PLANTED\n",
        "stringData:\n  a: PLANTED\x01\n",
    ];
    let one_line =
        r#"{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "Bad"}, "data": {"a": "PLANTED!"}}"#;
    let folder = Folder::with(&[
        ("twice.json", &format!("{one_line}{one_line}")),
        (
            "list.json",
            &format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{one_line}, {{"kind": "Pod"}}]}}"#),
        ),
        ("cut.json", one_line.trim_end_matches('}')),
        ("app/kustomization.yaml", "secretGenerator:\n- literals: [a=PLANTED\n"),
    ]);
    for (index, body) in bodies.iter().enumerate() {
        folder.write(&format!("{index}.yaml"), format!("{head}{body}"));
    }
    assert_eq!(report(&folder, "json").json()["summary"]["invalid"], bodies.len() + 6);
    for format in FORMATS {
        let Outcome { stdout, stderr, .. } = report(&folder, format);
        let shown = stdout.lines().chain(stderr.lines()).find(|line| line.to_lowercase().contains("planted"));
        assert_eq!(shown, None, "{format}");
    }
}
