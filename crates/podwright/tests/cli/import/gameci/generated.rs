//! Generated builds, and the examples, before a real API server.

use podwright::check::Checker;
use podwright::convert::Input;
use podwright::convert::gameci::{self, Caller};
use serde_json::{Value, json};

use crate::import::Objects;
use crate::import::generate::{Dice, objects_of};
use crate::reference::assert_accepted;
use crate::support::podwright;

fn secrets(dice: &mut Dice) -> Value {
    dice.list(0..3, |dice, index| json!({"name": format!("key{index}"), "value": dice.text()}))
}

fn steps(dice: &mut Dice) -> Value {
    dice.list(1..3, |dice, _| {
        let optional = json!({
            "name": dice.text(), "image": "alpine:3", "allowFailure": dice.flag(), "secrets": secrets(dice),
        });
        let step = json!({"commands": dice.text()});
        dice.with_some(step, optional)
    })
}

fn build(dice: &mut Dice) -> Value {
    let hooks = dice.list(0..4, |dice, _| {
        let hook = json!({"hook": dice.pick(json!(["before", "after", ["before", "after"]])), "commands": dice.text()});
        let optional = json!({"step": dice.pick(json!(["setup", "build"])), "secrets": secrets(dice)});
        dice.with_some(hook, optional)
    });
    let volume =
        dice.pick(json!([{}, {"kubeVolume": "cache"}, {"hostPath": "/srv"}, {"maxRetainedWorkspaces": 3}]));
    let optional = json!({
        "containerCpu": dice.pick(json!([1, 1000, "1536", "250m"])),
        "containerMemory": dice.pick(json!([1, 3072, "0.5", "4Gi", "1G"])),
        "containerCpuLimit": 4096, "containerMemoryLimit": "16Gi", "activeDeadlineSeconds": 3600,
        "kubeVolumeSize": dice.pick(json!(["1Gi", "25G", "1.5Ti"])), "kubeStorageClass": "fast",
        "runNumber": dice.pick(json!([0, 41, "98765432109"])),
        "targetPlatform": dice.pick(json!(["StandaloneWindows64", "iOS", "WebGL", "Standalone"])),
        "env": {"PLAIN": dice.text(), "with.dot": dice.text(), "NPM_TOKEN": dice.text()},
        "secrets": secrets(dice), "customParameters": dice.text(), "gitPrivateToken": dice.text(),
        "commandHooks": if dice.flag() { hooks.to_string().into() } else { hooks },
        "preBuildSteps": steps(dice), "postBuildContainerHooks": steps(dice),
        "mountDir": "/work", "workingDir": "/work/src", "projectPath": dice.text(), "logServiceIp": "10.0.0.1",
        "awsEndpoint": "http://localhost:4566", "endpointHost": "emulator", "stopHook": dice.text(),
        "tolerateDiskPressure": dice.flag(), "orchestratorDebug": dice.flag(), "serviceAccount": true,
        "serviceAccountRules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}],
    });
    let mut build = dice.with_some(volume, optional);
    build["script"] = dice.text().into();
    build[if dice.flag() { "image" } else { "customImage" }] = "gcc:15".into();
    build
}

fn generated_objects(builds: u64) -> Vec<Value> {
    let import = |seed| {
        let file = build(&mut Dice::new(seed));
        let caller = Caller { seed: Some(seed), ..Caller::default() };
        objects_of(
            gameci::import(Input::new("build.json", &file.to_string()), &caller, &Checker::default()),
            &file,
        )
    };
    (0..builds).flat_map(import).collect()
}

#[test]
fn generated_builds_import_without_an_error() {
    assert!(generated_objects(50).len() > 150);
}

#[test]
#[ignore = "needs the reference server"]
fn the_server_accepts_generated_builds_and_the_examples() {
    let mut objects = generated_objects(300);
    for example in ["examples/gameci/build.yaml", "examples/gameci/hook-files.yaml"] {
        let options = ["--repository", "examples/gameci", "--named-variables-only", "--output", "json"];
        objects.extend(Objects::of(podwright(["import", "gameci", example].into_iter().chain(options))).0);
    }
    assert_accepted(&objects);
}
