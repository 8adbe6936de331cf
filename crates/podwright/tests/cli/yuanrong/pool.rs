//! Pool records.

use serde_json::{Value, json};

use super::affinity::{near, requiring};
use super::{Import, Made, PREFERRED, REQUIRED, names, refusal};

fn pool() -> Import {
    Import::of(json!({"id": "warm", "size": 2}))
}

fn elastic() -> Import {
    pool().with("max_size", 4).with("idle_recycle_time", json!({"reserved": -1, "scaled": 30}))
}

#[test]
fn every_field_shapes_the_deployment() {
    let spread = json!([{"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}}]);
    let mounts = json!([{"name": "v", "mountPath": "/v"}]);
    let made = Import::of(json!({
        "id": "warm", "group": "Blue", "size": 2, "reuse": true, "labels": {"tier": "web", "owner": "me"},
        "image": "manager:2", "init_image": "init:2", "environment": {"B": "2", "A": "1", "": "x"},
        "resources": {"requests": {"cpu": "8.03", "memory": "1G"}, "limits": {"memory": "1.5Gi"}},
        "node_selector": {"disk": "ssd"}, "runtime_class_name": "kata", "pod_pending_duration_threshold": 60,
        "volumes": r#"[{"name": "v", "hostPath": {"path": "/v"}}]"#, "volume_mounts": mounts.to_string(),
        "tolerations": r#"[{"operator": "Exists"}]"#, "topology_spread_constraints": spread.to_string(),
        "affinities": json!({"nodeAffinity": requiring(&[&["ssd"]])}).to_string(),
    }))
    .template("spec/affinity/nodeAffinity", requiring(&[&["zone"]]))
    .make()
    .warns(&["the label `owner` is already `platform`", "empty name"]);

    let (deployment, app) = (&made.objects[0], json!({"app": "function-agent-warm"}));
    assert_eq!(
        deployment["metadata"],
        json!({"name": "function-agent-warm", "namespace": "default", "labels": app})
    );
    assert_eq!(
        (&deployment["spec"]["replicas"], &deployment["spec"]["selector"]["matchLabels"]),
        (&json!(2), &app)
    );
    let labels =
        json!({"app": app["app"], "owner": "platform", "yr-reuse": "true", "tier": "web", "Blue": "Blue"});
    assert_eq!(
        made.pod()["metadata"],
        json!({"labels": labels, "annotations": {"yr-pod-pending-duration-threshold": "60"}})
    );
    let manager = made.container("runtime-manager");
    assert_eq!([&manager["image"], &made.container("function-agent-init")["image"]], ["manager:2", "init:2"]);
    assert_eq!(names(&manager["env"])[4..], ["A", "B"]);
    assert_eq!(manager["resources"]["limits"], json!({"cpu": "8.03", "memory": "1.5Gi"}));
    assert_eq!([made.variable("CPU4COMP"), made.variable("MEM4COMP")], ["8030", "1536"]);
    for name in ["runtime-manager", "function-agent", "function-agent-init"] {
        assert_eq!(made.container(name)["volumeMounts"], mounts);
    }
    let spec = made.spec();
    assert_eq!(
        [&spec["nodeSelector"]["disk"], &spec["runtimeClassName"], &spec["tolerations"][0]["operator"]],
        ["ssd", "kata", "Exists"]
    );
    assert_eq!(spec["topologySpreadConstraints"], spread);
    let apart = json!({PREFERRED: [{"weight": 100, "podAffinityTerm": near("app", "function-agent-warm")}]});
    assert_eq!(spec["affinity"], json!({"nodeAffinity": requiring(&[&["ssd"]]), "podAntiAffinity": apart}));
}

#[test]
fn the_templates_anti_affinity_stays_and_app_still_matches_the_selector() {
    let own = json!({"podAntiAffinity": {REQUIRED: [near("a", "b")]}});
    let made = pool().template("spec/affinity", own.clone()).make();
    assert_eq!(made.spec()["affinity"], own);
    let labels =
        json!({"app": "function-agent-warm", "owner": "platform", "yr-reuse": "false", "default": "default"});
    assert_eq!(made.pod()["metadata"]["labels"], labels);
}

#[test]
fn quantities_are_read_by_value() {
    let limited =
        |cpu: &str, memory: &str| pool().with("resources/limits", json!({"cpu": cpu, "memory": memory}));
    for (cpu, memory, expected) in [
        ("0.25", "1G", ["250", "953"]),
        ("2e1", "2097152", ["20000", "2"]),
        ("1500m", "1Ti", ["1500", "1048576"]),
    ] {
        let made = limited(cpu, memory).make();
        assert_eq!([made.variable("CPU4COMP"), made.variable("MEM4COMP")], expected);
    }
    for cpu in ["fastm", "-5m", "2x", "0", "3M"] {
        let findings = limited(cpu, "1Gi").is_refused(&["resources.limits.cpu"]);
        assert_eq!(findings.matches("error[").count(), 1, "{findings}");
    }
}

#[test]
fn the_autoscaler_is_v2_and_aimed_at_the_deployment() {
    const SPEC: &str = "horizontal_pod_autoscaler_spec";
    let made = pool().with(SPEC, r#"{"minReplicas": 1, "maxReplicas": 5}"#).make();
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "function-agent-warm"});
    let expected = json!({
        "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "function-agent-warm-hpa", "namespace": "default"},
        "spec": {"minReplicas": 1, "maxReplicas": 5, "scaleTargetRef": target},
    });
    assert_eq!(made.objects[1], expected);
    pool().with(SPEC, r#"{"minReplicas": 9, "maxReplicas": 5}"#).is_refused(&[SPEC]);
    pool().with(SPEC, "{").is_refused(&["not valid JSON"]);
    elastic().with(SPEC, r#"{"maxReplicas": 5}"#).is_refused(&["cannot have an autoscaler"]);
}

#[test]
fn each_bound_is_enforced() {
    for (path, value) in [
        ("id", json!("Warm")),
        ("id", json!("w".repeat(41))),
        ("id", Value::Null),
        ("group", json!("a_b")),
        ("size", json!(-1)),
        ("size", json!("2")),
        ("max_size", json!(1)),
        ("image", json!("i".repeat(201))),
        ("runtime_class_name", json!("r".repeat(65))),
        ("pod_pending_duration_threshold", json!(-1)),
        ("idle_recycle_time/scaled", json!(-2)),
        ("topology_spread_constraints", json!(r#"[{"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]"#)),
    ] {
        let findings = pool().with(path, value).is_refused(&[&format!("^ {}", path.replace('/', "."))]);
        assert_eq!(findings.matches("error[").count(), 1, "{findings}");
    }
}

#[test]
fn an_elastic_pool_has_clones_in_place_of_replicas() {
    assert_eq!(elastic().make().objects[0]["spec"]["replicas"], 0);
    for (number, idle) in [("2", "unlimited"), ("3", "30")] {
        let made = elastic().args(&["--clone", number]).make();
        let metadata = &made.pod()["metadata"];
        assert_eq!(
            [&metadata["labels"]["yr-idle-to-recycle"], &metadata["annotations"]["yr-pod-pool"]],
            [idle, "warm"]
        );
        assert!(
            metadata["labels"].get("yr-reuse").is_none() && made.name().starts_with("function-agent-warm-")
        );
    }
    elastic().args(&["--clone", "5"]).is_refused(&["may have 4 pods"]);
}

#[test]
fn an_instance_that_names_a_pool_gets_its_clone() {
    let instance = Import::runtime(json!({})).option("AFFINITY_POOL_ID", "warm");
    instance.is_refused(&["pass it with `--pool`"]);
    let run = |pool: Import| {
        instance.clone().args(&["--pool", "pool.json"]).run_with(&[("pool.json", &pool.record.to_string())])
    };
    let made = Made::of(run(elastic())).warns(&["`DELEGATE_CONTAINER` is ignored"]);
    assert_eq!(made.objects, elastic().args(&["--clone", "3"]).make().objects);
    refusal(run(elastic().with("id", "cold")), &["is `cold`, not `warm`"]);
}
