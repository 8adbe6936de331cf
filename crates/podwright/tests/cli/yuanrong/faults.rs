//! Bad input: every problem is reported with its option and path, and nothing is made.

use serde_json::{Value, json};

use super::{Import, names, scalar};

#[test]
fn every_problem_is_reported_at_once() {
    let paths = [
        "createOptions.DELEGATE_SIDECARS[0].env[0].value",
        "createOptions.DELEGATE_SIDECARS[0].comand",
        "createOptions.DELEGATE_SIDECARS[0].uid",
        "createOptions.DELEGATE_TOLERATIONS",
        "createOptions.DELEGATE_HOST_ALIASES[\"192.0.2.1\"]",
        "createOptions.DELEGATE_NODE_AFFINITY.required",
        "createOptions.DELEGATE_NODE_AFFINITY_POLICY",
        "createOptions.DELEGATE_RUNTIME_MANAGER.command",
        "resources.resources.CPU.scalar.value",
        "resources.resources.Memory",
        "gracefulShutdownTime",
        "requestID",
    ];
    let sidecar =
        json!({"name": "s", "image": "i:1", "env": [{"name": "N", "value": 5}], "comand": [], "uid": -1});
    let findings = Import::instance()
        .option("DELEGATE_SIDECARS", json!([sidecar]))
        .option("DELEGATE_TOLERATIONS", json!({"key": "a"}))
        .option("DELEGATE_HOST_ALIASES", json!({"192.0.2.1": []}))
        .option("DELEGATE_NODE_AFFINITY", json!({"required": {}}))
        .option("DELEGATE_NODE_AFFINITY_POLICY", "agregation")
        .option("DELEGATE_RUNTIME_MANAGER", json!({"command": []}))
        .with("resources/resources", json!({"CPU": scalar(-5)}))
        .with("gracefulShutdownTime", "soon")
        .with("requestID", Value::Null)
        .is_refused(&paths);
    assert_eq!(findings.matches("error[").count(), paths.len(), "{findings}");
}

#[test]
fn an_option_must_be_json_and_not_just_yaml() {
    for text in ["{image: ocr}", r#"{"image": "ocr:3"} x"#, r#"{"image": "ocr:3",}"#, r#"{"image": "#] {
        Import::instance()
            .option("DELEGATE_CONTAINER", text)
            .is_refused(&["not valid JSON", "createOptions.DELEGATE_CONTAINER"]);
    }
    Import::instance().option("DELEGATE_CONTAINER", "[]").is_refused(&["expected a map"]);
    Import::instance()
        .with("createOptions/DELEGATE_CONTAINER", json!({"image": "i"}))
        .is_refused(&["expected text"]);
}

#[test]
fn mounts_are_not_blamed_for_unreadable_volumes() {
    let mounts =
        Import::instance().option("DELEGATE_VOLUME_MOUNTS", json!([{"name": "v", "mountPath": "/v"}]));
    let findings = mounts.option("DELEGATE_VOLUMES", "[{").is_refused(&["not valid JSON"]);
    assert_eq!(findings.matches("error[").count(), 1, "{findings}");
}

#[test]
fn slips_in_names_are_warned_of() {
    let import = Import::instance()
        .option("DELEGATE_VOLUME", "[]")
        .option("DELEGATE_NEW", "")
        .with("functionAgentId", "a");
    import.make().warns(&[
        "did you mean `DELEGATE_VOLUMES`?",
        "`DELEGATE_NEW`",
        "did you mean `functionAgentID`?",
    ]);
}

#[test]
fn the_finished_pod_is_checked_and_the_option_is_blamed() {
    let sidecar = |name: &str| json!([{"name": name, "image": "i:1"}]);
    let mount = json!({"name": "own", "mountPath": "/m"});
    let two_sources =
        json!({"name": "A", "value": "a", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}});
    for (option, value, path) in [
        ("DELEGATE_SIDECARS", sidecar("function-agent-init"), "[0].name"),
        ("DELEGATE_INIT_CONTAINERS", sidecar("runtime-manager"), "[0].name"),
        ("DELEGATE_CONTAINER", json!({}), ""),
        ("DELEGATE_VOLUMES", json!([{"name": "own", "emptyDir": {}}]), "[0].name"),
        ("DELEGATE_VOLUMES", json!([{"name": "v", "emptyDir": {}, "configMap": {"name": "c"}}]), "[0]"),
        ("DELEGATE_VOLUME_MOUNTS", json!([mount, mount]), "[1].mountPath"),
        ("DELEGATE_VOLUME_MOUNTS", json!([{"name": "own"}]), "[0]"),
        ("DELEGATE_AGENT_VOLUME_MOUNTS", json!([{"name": "absent", "mountPath": "/m"}]), "[0].name"),
        ("DELEGATE_INIT_ENV", json!([two_sources]), "[0]"),
        ("DELEGATE_POD_ANNOTATIONS", json!({"a b": "c"}), "[\"a b\"]"),
    ] {
        let import = Import::instance().template("spec/volumes", json!([{"name": "own", "emptyDir": {}}]));
        import.option(option, value).is_refused(&["record.json:", &format!("createOptions.{option}{path}")]);
    }
}

#[test]
fn a_repeated_variable_is_a_warning_and_the_last_wins() {
    let env = json!({"env": [{"name": "DS_WORKER_PORT", "value": "1"}]});
    let made = Import::instance()
        .option("DELEGATE_RUNTIME_MANAGER", env)
        .make()
        .warns(&["DELEGATE_RUNTIME_MANAGER.env[0]"]);
    assert_eq!(names(&made.container("runtime-manager")["env"])[3..], ["DS_WORKER_PORT"; 2]);
}

#[test]
fn a_missing_container_is_an_error_but_a_missing_list_is_made() {
    let import = Import::instance().template("spec/initContainers", Value::Null);
    import
        .clone()
        .option("DELEGATE_INIT_ENV", json!([{"name": "A"}]))
        .is_refused(&["`function-agent-init`", "DELEGATE_INIT_ENV"]);
    let made = import.option("DELEGATE_INIT_CONTAINERS", json!([{"name": "fetch", "image": "i:1"}])).make();
    assert_eq!(names(&made.spec()["initContainers"]), ["fetch"]);
}

#[test]
fn labels_must_be_valid_and_not_the_platforms() {
    Import::instance()
        .with("labels", json!(["a:b:c", "yr-reuse:true", ""]))
        .option("DELEGATE_POD_INIT_LABELS", json!({"app": "mine"}))
        .option("DELEGATE_POD_LABELS", json!({"a b": "c"}))
        .option("DELEGATE_POD_ANNOTATIONS", json!({"yr-labels-x": "{}"}))
        .is_refused(&[
            "`b:c`",
            "labels[1]",
            "labels[2]",
            "INIT_LABELS.app",
            "`a b`",
            "`yr-labels-x` belongs",
        ]);
}

#[test]
fn a_fault_in_the_template_is_reported_there() {
    Import::instance()
        .template("spec/containers/1/imag", json!("x"))
        .is_refused(&["agent.json:", "containers[1].imag"]);
    Import::instance().template("spec", Value::Null).is_refused(&["`containers` is required"]);
}

#[test]
fn a_decrypted_value_is_never_shown() {
    const MARKER: &str = "planted-marker";
    for value in [
        json!({"environment": format!(r#"{{"A": "{MARKER}", "A": "{MARKER}"}}"#)}),
        json!({"environment": format!(r#"{{"A={MARKER}": "{MARKER}"}}"#)}),
        json!({"environment": format!(r#"{{"A": {MARKER}}}"#)}),
        json!({"environment": format!(r#"["{MARKER}"]"#)}),
        json!({"environment": {"A": MARKER}}),
        json!(format!(r#"{{"environment": "{MARKER}"#)),
    ] {
        let import = Import::runtime(json!({})).option("DELEGATE_DECRYPT", value.clone());
        let findings =
            import.option("DELEGATE_DECRIPT", value).is_refused(&["createOptions.DELEGATE_DECRYPT"]);
        assert!(!findings.contains(MARKER), "{findings}");
    }
    let secret = json!({"environment": json!({"A": MARKER}).to_string()});
    let made = Import::runtime(json!({}))
        .option("DELEGATE_DECRYPT", secret.clone())
        .option("DELEGATE_ENCRYPT", secret)
        .make();
    assert!(!format!("{:?}{}", made.objects, made.stderr).contains(MARKER));
}

#[test]
fn the_instances_container_is_blamed_for_a_clash_with_the_template() {
    let ports = json!([{"containerPort": 80, "hostPort": 80}]);
    Import::runtime(json!({"ports": ports}))
        .template("spec/containers/0/ports", ports)
        .is_refused(&["DELEGATE_CONTAINER.ports[0].hostPort"]);
}

#[test]
fn a_finding_names_a_decrypted_variable_but_not_its_value() {
    let made = Import::runtime(json!({"env": [{"name": "TOKEN", "value": "plain"}]}))
        .option("DELEGATE_DECRYPT", json!({"environment": r#"{"TOKEN": "planted", "a b": "planted"}"#}))
        .make()
        .warns(&["the variable `TOKEN`", "createOptions.DELEGATE_DECRYPT.environment.TOKEN"]);
    assert!(!made.stderr.contains("planted"), "{}", made.stderr);
}

#[test]
fn an_unknown_field_of_an_affinity_hides_no_other_fault() {
    let affinity = json!({"nodeAffinty": {}, "podAffinity": {super::REQUIRED: [{"topologyKey": ""}]}});
    Import::instance()
        .option("DELEGATE_AFFINITY", affinity)
        .is_refused(&["`nodeAffinty`", "[0].topologyKey"]);
}

#[test]
fn an_amount_does_not_become_zero_in_silence() {
    let storage = Import::instance().with("resources/resources/ephemeral-storage", super::scalar(0));
    storage.is_refused(&["`ephemeral-storage` must be from 1"]);
    let mut device = Import::instance();
    device.record["resources"]["resources"]["example.com/gpu"] = json!({"scalar": {"valu": 1}});
    device.make().warns(&["did you mean `value`?"]);
}

#[test]
fn other_fields_of_a_record_pass_but_an_unused_option_does_not() {
    assert_eq!(Import::instance().with("kvLabels", json!({})).make().stderr, "");
    Import::instance().args(&["--clone", "1"]).make().warns(&["`--clone` is ignored"]);
}
