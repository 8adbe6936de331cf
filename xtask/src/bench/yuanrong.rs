//! The cases for `podwright import yuanrong` and `podwright relabel`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::case::Case;

const TEMPLATE: &str = include_str!("../../../examples/yuanrong/agent.yaml");
const POD: &str = include_str!("../../../examples/yuanrong/pod.yaml");
const POOL: &str = include_str!("../../../examples/yuanrong/pool.json");
const IMPORT: &str = "import yuanrong record.json --template agent.yaml";

pub(super) fn cases() -> Vec<Case> {
    let case = |name: String, args: &str, record: String| {
        Case::new(name, args, move |folder| write(folder, &record))
    };
    let mut cases = vec![case("import yuanrong: a pool".into(), IMPORT, POOL.into())];
    for size in [1, 10, 100, 1000, 10_000] {
        cases.push(case(format!("import yuanrong: {size} sidecars and variables"), IMPORT, instance(size)));
    }
    for size in [1, 10, 100] {
        cases.push(case(
            format!("relabel: {size} labels"),
            "relabel pod.yaml --record record.json",
            instance(size),
        ));
    }
    cases
}

fn write(folder: &Path, record: &str) -> Result<()> {
    for (name, text) in [("record.json", record), ("agent.yaml", TEMPLATE), ("pod.yaml", POD)] {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}

/// A running instance with `size` each of sidecars, decrypted variables and labels.
fn instance(size: usize) -> String {
    let sidecars: Value =
        (0..size).map(|n| json!({"name": format!("c{n}"), "image": "app:1", "uid": 1000})).collect();
    let strings =
        Value::from((0..size).map(|n| (format!("K{n}"), json!("v"))).collect::<Map<_, _>>()).to_string();
    let record = json!({
        "instanceID": "job-7f3",
        "requestID": "r1",
        "instanceStatus": {"code": 3},
        "resources": {"resources": {"CPU": {"scalar": {"value": 500}}, "Memory": {"scalar": {"value": 256}}}},
        "createOptions": {
            "DELEGATE_CONTAINER": json!({"image": "app:1"}).to_string(),
            "DELEGATE_SIDECARS": sidecars.to_string(),
            "DELEGATE_DECRYPT": json!({"environment": strings}).to_string(),
            "DELEGATE_POD_LABELS": strings,
        },
    });
    record.to_string()
}
