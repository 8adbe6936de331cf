//! What an instance may do is up to the platform's profile.

use serde_json::json;

use super::{Import, Made, refusal};
use crate::support::podwright;

#[test]
fn each_power_is_refused_until_it_is_granted() {
    let volume = |source: &str, fields| {
        Import::instance().option("DELEGATE_VOLUMES", json!([{"name": "v", source: fields}]))
    };
    let secret_variable =
        json!([{"name": "A", "valueFrom": {"secretKeyRef": {"name": "db", "key": "k", "optional": true}}}]);
    let privileged = json!([{"name": "s", "image": "i:1", "securityContext": {"privileged": true}}]);
    let manager = Import::instance().option("DELEGATE_RUNTIME_MANAGER", json!({"image": "manager:2"}));
    for (import, place, parameter, value) in [
        (
            volume("hostPath", json!({"path": "/data/models"})),
            "DELEGATE_VOLUMES[0].hostPath",
            "host_paths",
            json!(["/data"]),
        ),
        (
            volume("secret", json!({"secretName": "db"})),
            "DELEGATE_VOLUMES[0].secret",
            "secrets",
            json!(["db"]),
        ),
        (
            volume("projected", json!({"sources": [{"secret": {"name": "db"}}]})),
            "sources[0].secret",
            "secrets",
            json!(["d*"]),
        ),
        (
            Import::runtime(json!({"env": secret_variable})),
            "DELEGATE_CONTAINER.env[0]",
            "secrets",
            json!(["db"]),
        ),
        (
            Import::runtime(json!({"serviceAccountName": "etl"})),
            "DELEGATE_CONTAINER.serviceAccountName",
            "accounts",
            json!(["etl"]),
        ),
        (manager, "DELEGATE_RUNTIME_MANAGER.image", "images", json!(["manager:*"])),
        (Import::instance().option("resource.owner", "system"), "resource.owner", "system", json!(true)),
        (
            Import::instance().option("DELEGATE_SIDECARS", privileged),
            "securityContext.privileged",
            "privileged",
            json!(true),
        ),
        (
            Import::runtime(json!({"securityContext": {"capabilities": {"add": ["SYS_ADMIN"]}}})),
            "add[0]",
            "privileged",
            json!(true),
        ),
    ] {
        import.is_refused(&[place]);
        if value.is_array() {
            import.clone().grant(parameter, json!(["/other"])).is_refused(&[place]);
        }
        import.grant(parameter, value).make();
    }
}

#[test]
fn what_is_granted_takes_effect() {
    let made = Import::runtime(json!({"serviceAccountName": "etl"}))
        .option("DELEGATE_RUNTIME_MANAGER", json!({"image": "manager:2"}))
        .grant("accounts", json!(["etl"]))
        .grant("images", json!(["manager:2"]))
        .make();
    assert_eq!(
        [&made.spec()["serviceAccountName"], &made.container("runtime-manager")["image"]],
        ["etl", "manager:2"]
    );
    assert!(made.container("runtime").get("serviceAccountName").is_none());
}

#[test]
fn a_protected_volume_is_refused_everywhere_but_in_the_template() {
    let mounts = json!([{"name": "sts-config", "mountPath": "/sts"}]);
    let container = json!({"name": "runtime", "image": "i:1", "volumeMounts": mounts});
    let guarded = |import: Import| {
        import
            .template("spec/volumes", json!([{"name": "sts-config", "secret": {"secretName": "sts"}}]))
            .template("spec/containers/1/volumeMounts", json!([{"name": "sts-config", "mountPath": "/own"}]))
    };
    guarded(Import::instance()).make();
    for (option, value) in [
        ("DELEGATE_CONTAINER", container.clone()),
        ("DELEGATE_SIDECARS", json!([container])),
        ("DELEGATE_INIT_CONTAINERS", json!([container])),
        ("DELEGATE_VOLUME_MOUNTS", mounts.clone()),
        ("DELEGATE_AGENT_VOLUME_MOUNTS", mounts.clone()),
        ("DELEGATE_INIT_VOLUME_MOUNTS", mounts.clone()),
    ] {
        let import = guarded(Import::instance().option(option, value));
        import.is_refused(&[option, "`sts-config`"]);
        import.grant("protected_volumes", json!(["other"])).make();
    }
    guarded(Import::of(json!({"id": "p", "volume_mounts": mounts.to_string()})))
        .is_refused(&["volume_mounts[0]"]);
}

#[test]
fn a_platform_can_bring_its_own_profile() {
    let profile =
        "profile: podwright/v1\nname: ours\nrules:\n- {in: all, fields: [image], allowed: ['ocr:*']}\n";
    let run = |import: Import| import.args(&["--profile", "ours.yaml"]).run_with(&[("ours.yaml", profile)]);
    Made::of(run(Import::runtime(json!({}))));
    let sidecar = Import::instance().option("DELEGATE_SIDECARS", json!([{"name": "s", "image": "other:1"}]));
    refusal(run(sidecar), &["DELEGATE_SIDECARS[0].image", "ours.yaml"]);
}

#[test]
fn what_fills_a_protected_volume_cannot_be_had_under_another_name() {
    let sources = json!([{"configMap": {"name": "sts"}}, {"secret": {"name": "keys"}}]);
    let volumes = json!([
        {"name": "sts-config", "projected": {"sources": sources}},
        {"name": "settings", "configMap": {"name": "settings"}},
    ]);
    let guarded =
        |import: Import| import.template("spec/volumes", volumes.clone()).grant("secrets", json!(["*"]));
    let volume = |source: &str, fields| {
        guarded(Import::instance().option("DELEGATE_VOLUMES", json!([{"name": "v", source: fields}])))
    };
    volume("configMap", json!({"name": "sts"})).is_refused(&["VOLUMES[0].configMap.name", "`sts-config`"]);
    volume("secret", json!({"secretName": "keys"})).is_refused(&["VOLUMES[0].secret.secretName"]);
    guarded(Import::runtime(json!({"envFrom": [{"configMapRef": {"name": "sts"}}]})))
        .is_refused(&["DELEGATE_CONTAINER.envFrom[0]"]);
    volume("configMap", json!({"name": "settings"})).make();
    volume("secret", json!({"secretName": "sts"})).make();
}

#[test]
fn a_new_account_replaces_the_templates_under_its_older_name_too() {
    let system = Import::instance().option("resource.owner", "system").grant("system", true);
    let own = Import::runtime(json!({"serviceAccountName": "etl"})).grant("accounts", json!(["etl"]));
    for import in [system, own] {
        assert_eq!(
            import.template("spec/serviceAccount", json!("agent")).make().spec().get("serviceAccount"),
            None
        );
    }
}

#[test]
fn another_profile_grants_nothing_by_its_silence() {
    let ours = "profile: podwright/v1\nname: ours\nparameters: {names: {type: list, default: []}}\n\
                rules: [{volumes: $names}]\n";
    let run =
        |import: Import, text: &str| import.args(&["--profile", "p.yaml"]).run_with(&[("p.yaml", text)]);
    let asking =
        Import::instance().option("DELEGATE_VOLUMES", json!([{"name": "v", "hostPath": {"path": "/data"}}]));
    refusal(run(asking.clone(), ours), &["`host_paths`"]);

    let granted = asking.clone().grant("host_paths", json!(["/data"]));
    Made::of(run(granted.clone().grant("names", json!(["other"])), ours));
    refusal(run(granted.clone().grant("names", json!(["v"])), ours), &["reserved by profile `ours`"]);
    refusal(run(granted.clone().grant("nmaes", json!([])), ours), &["no parameter `nmaes`"]);
    refusal(run(granted.grant("system", "maybe"), ours), &["invalid-parameter"]);

    let built_in = podwright(["compose", "--print-profile", "yuanrong"]).exits(0).stdout;
    let edited =
        built_in.replace("host_paths: {type: list, default: []", "host_paths: {type: list, default: [/data]");
    Made::of(run(asking, &edited));
}
