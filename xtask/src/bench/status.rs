//! `status` on saved output. `run` needs a cluster, and `cargo xtask latency` times it.

use std::fs::File;
use std::io::{BufWriter, Write};

use serde_json::{Value, json};

use super::case::Case;

pub(super) fn cases() -> Vec<Case> {
    [1, 500, 5_000].into_iter().map(case).collect()
}

fn case(count: usize) -> Case {
    Case::new(format!("status: {count} pods"), "status pods.json", move |folder| {
        let mut file = BufWriter::new(File::create(folder.join("pods.json"))?);
        write!(file, r#"{{"apiVersion": "v1", "kind": "List", "items": ["#)?;
        for index in 0..count {
            write!(file, "{}{:#}", if index == 0 { "" } else { "," }, pod(index))?;
        }
        write!(file, "]}}")?;
        Ok(file.flush()?)
    })
}

/// Every tenth is crash-looping.
fn pod(index: usize) -> Value {
    let is_ready = index % 10 != 9;
    let state =
        if is_ready { json!({"running": {}}) } else { json!({"waiting": {"reason": "CrashLoopBackOff"}}) };
    let env: Vec<_> = (0..10).map(|n| json!({"name": format!("SETTING_{n}"), "value": "on"})).collect();
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": format!("web-{index}"), "namespace": "shop", "labels": {"app": "web"}},
        "spec": {"nodeName": "node-1", "containers": [{"name": "web", "image": "registry.example/web:1", "env": env}]},
        "status": {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": if is_ready { "True" } else { "False" }}],
            "containerStatuses": [{"name": "web", "ready": is_ready, "restartCount": 0, "state": state}],
        },
    })
}
