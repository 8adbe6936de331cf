//! The cases for `podwright compose` and `podwright drift`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::case::{Case, Stage};

const KUSTOMIZATION: &str = "resources: [base.yaml]\npatches: [{path: patch.yaml}]\n";
const REQUESTS: &str = "requests.json";

pub(super) fn cases() -> Vec<Case> {
    let merge = |name: &str, deployments: usize, containers: usize| {
        let prepare = move |folder: &Path| write_base_and_patch(folder, deployments, containers);
        Case::new(format!("compose: {name}"), "compose base.yaml patch.yaml", prepare)
            .peer("kustomize", ["build", "."])
    };
    let serve = |pods: usize| {
        let prepare = move |folder: &Path| write_requests(folder, pods);
        Case::new(
            format!("compose: {pods} small pods with a profile"),
            "compose --serve --profile kandev",
            prepare,
        )
        .stdin(REQUESTS)
        .stage(Stage::Compose, REQUESTS)
    };
    let drift = |deployments: usize| {
        let prepare = move |folder: &Path| {
            let admitted = base(deployments, 2).replace("\nmetadata:\n", "\nmetadata:\n  uid: 4b1f\n");
            fs::write(folder.join("admitted.yaml"), admitted)?;
            write_base_and_patch(folder, deployments, 2)
        };
        Case::new(format!("drift: {deployments} objects"), "drift base.yaml admitted.yaml", prepare)
    };
    vec![
        merge("one small base and patch", 1, 1),
        merge("30 Deployments, each patched", 30, 2),
        merge("300 Deployments, each patched", 300, 2),
        merge("one Deployment of 300 containers", 1, 300),
        serve(1),
        serve(10_000),
        serve(100_000),
        drift(2),
        drift(200),
        drift(2_000),
    ]
}

fn write_base_and_patch(folder: &Path, deployments: usize, containers: usize) -> Result<()> {
    let patch = stream(
        deployments,
        containers,
        |_| "  replicas: 3\n  template:\n".into(),
        |index| {
            format!(
                "      - name: part-{index}
        env:
        - {{name: LEVEL, value: warn}}
        resources:
          limits: {{memory: 1Gi}}
"
            )
        },
    );
    fs::write(folder.join("base.yaml"), base(deployments, containers))?;
    fs::write(folder.join("patch.yaml"), patch)?;
    Ok(fs::write(folder.join("kustomization.yaml"), KUSTOMIZATION)?)
}

fn base(deployments: usize, containers: usize) -> String {
    let head = |index| {
        format!(
            "  selector:\n    matchLabels: {{app: app-{index}}}\n  template:\n    metadata:\n      labels: {{app: app-{index}}}\n"
        )
    };
    stream(deployments, containers, head, |index| {
        format!(
            "      - name: part-{index}
        image: registry.example/part:{index}
        ports:
        - containerPort: {}
        env:
        - {{name: LEVEL, value: info}}
        - {{name: REGION, value: north}}
        resources:
          requests: {{cpu: 100m, memory: 128Mi}}
",
            8000 + index
        )
    })
}

/// Deployments, each with a `head` that leads to its pod's `spec`.
fn stream(
    deployments: usize,
    containers: usize,
    head: fn(usize) -> String,
    container: fn(usize) -> String,
) -> String {
    let containers: String = (0..containers).map(container).collect();
    let deployment = |index| {
        let (identity, head) = (format!("metadata:\n  name: app-{index}"), head(index));
        format!(
            "---\napiVersion: apps/v1\nkind: Deployment\n{identity}\nspec:\n{head}    spec:\n      containers:\n{containers}"
        )
    };
    (0..deployments).map(deployment).collect()
}

fn write_requests(folder: &Path, pods: usize) -> Result<()> {
    let request = |index| {
        let agent = json!({
            "name": "kandev-agent",
            "image": format!("registry.example/toolbox:{index}"),
            "env": [{"name": "TEAM", "value": "search"}],
            "resources": {"limits": {"memory": "2Gi"}},
        });
        let template =
            json!({"apiVersion": "v1", "kind": "PodTemplate", "template": {"spec": {"containers": [agent]}}});
        let parameters = json!({
            "namespace": "default", "platform": "linux/amd64", "workspace.mode": "empty_dir",
            "instance_id": format!("i-{index}"), "executor_id": "e", "profile_id": "p",
            "task_id": "t", "session_id": "s", "environment_id": "v",
        });
        format!("{}\n", json!({"template": template, "parameters": parameters}))
    };
    Ok(fs::write(folder.join(REQUESTS), (0..pods).map(request).collect::<String>())?)
}
