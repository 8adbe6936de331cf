//! What an instance record does to a pod.

use serde_json::{Value, json};

use super::affinity::requiring;
use super::{Import, named, names, scalar};

/// An instance that uses its own container, a sidecar, decryption and aggregated node affinity.
pub(super) fn worked_example() -> Import {
    Import::runtime(json!({"uid": 1200, "gid": 1200}))
        .template("spec/affinity/nodeAffinity", requiring(&[&["zone-a"], &["zone-b"]]))
        .with("labels", json!(["team:vision", "batch"]))
        .with("gracefulShutdownTime", "45")
        .option("DELEGATE_SIDECARS", json!([{"name": "log", "image": "shipper:1"}]))
        .option("DELEGATE_DECRYPT", json!({"environment": r#"{"RETRIES":5}"#}))
        .option("DELEGATE_NODE_AFFINITY_POLICY", "aggregation")
        .option("DELEGATE_NODE_AFFINITY", requiring(&[&["ssd"]]))
}

#[test]
fn the_worked_example_gives_its_stated_pod() {
    let made = worked_example().make();
    assert_eq!(made.stderr, "");
    let random = made.name().strip_prefix("custom-function-agent-7f3-500m-256mi-").unwrap();
    assert!(random.len() == 20 && random.bytes().all(|digit| digit.is_ascii_hexdigit()));
    assert_eq!(names(&made.spec()["containers"]), ["runtime", "runtime-manager", "function-agent", "log"]);

    let (size, secret) = (json!({"cpu": "500m", "memory": "256Mi"}), &made.objects[0]);
    let runtime = json!({
        "name": "runtime",
        "image": "ocr:3",
        "securityContext": {"runAsUser": 1200, "runAsGroup": 1200},
        "resources": {"limits": size, "requests": size},
        "env": [
            {"name": "DATASYSTEM_HOST", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "status.hostIP"}}},
            {"name": "DATASYSTEM_PORT", "value": "31501"},
            {"name": "RETRIES", "valueFrom": {"secretKeyRef": {"name": secret["metadata"]["name"], "key": "RETRIES"}}},
        ],
    });
    assert_eq!(*made.container("runtime"), runtime);
    assert_eq!(
        (&secret["data"], &secret["metadata"]["namespace"]),
        (&json!({"RETRIES": "NQ=="}), &json!("default"))
    );
    assert_eq!([made.variable("CPU4COMP"), made.variable("MEM4COMP")], ["500", "256"]);
    assert_eq!(made.container("runtime-manager")["resources"]["limits"]["cpu"], "2");
    assert_eq!(made.spec()["terminationGracePeriodSeconds"], 45);
    let labels = json!({"team": "vision", "batch": "", "app": "function-agent-dynamic", "owner": "platform"});
    assert_eq!(made.pod()["metadata"]["labels"], labels);
    assert_eq!(made.spec()["affinity"]["nodeAffinity"], requiring(&[&["zone-a", "ssd"], &["zone-b", "ssd"]]));
    assert_eq!(worked_example().make().objects, made.objects);
}

#[test]
fn each_option_lands_in_its_place_even_where_the_template_has_no_parent() {
    let mount = |path: &str| json!([{"name": "work", "mountPath": path}]);
    let made = Import::instance()
        .option("DELEGATE_VOLUMES", json!([{"name": "work", "emptyDir": {}}]))
        .option("DELEGATE_VOLUME_MOUNTS", mount("/m"))
        .option("DELEGATE_AGENT_VOLUME_MOUNTS", mount("/a"))
        .option("DELEGATE_INIT_VOLUME_MOUNTS", mount("/i"))
        .option("DELEGATE_INIT_ENV", json!([{"name": "I", "value": "on"}]))
        .option("DELEGATE_RUNTIME_MANAGER", json!({"image": "", "env": [{"name": "M", "value": "0644"}]}))
        .option("DELEGATE_INIT_CONTAINERS", json!([{"name": "fetch", "image": "fetch:1"}]))
        .option("DELEGATE_HOST_ALIASES", r#"{"192.0.2.9": ["b"], "192.0.2.1": ["a", "c"]}"#)
        .option("DELEGATE_TOLERATIONS", json!([{"key": "gpu", "operator": "Exists"}]))
        .option("DELEGATE_POD_SECCOMP_PROFILE", json!({"type": "RuntimeDefault"}))
        .option("DELEGATE_DOWNLOAD", "not JSON")
        .option("DELEGATE_SIDECARS", "")
        .template("spec/nodeSelector", json!({"disk": "hdd", "os": "linux"}))
        .with(
            "scheduleOption",
            json!({"nodeSelector": {"disk": "ssd"}, "resourceSelector": {"b": "1", "a": "2"}}),
        )
        .with("parentID", "p")
        .make();
    assert_eq!(made.stderr, "");
    assert_eq!(made.spec()["volumes"], json!([{"name": "work", "emptyDir": {}}]));
    for (container, path) in
        [("runtime-manager", "/m"), ("function-agent", "/a"), ("function-agent-init", "/i")]
    {
        assert_eq!(made.container(container)["volumeMounts"], mount(path));
    }
    assert_eq!(made.container("function-agent-init")["env"], json!([{"name": "I", "value": "on"}]));
    assert_eq!(made.container("runtime-manager")["image"], "manager:1");
    assert_eq!([made.variable("M"), made.variable("INIT_LABELS")], ["0644", r#"{"a":"2","b":"1"}"#]);
    assert_eq!(names(&made.spec()["initContainers"]), ["function-agent-init", "fetch"]);
    let aliases =
        json!([{"ip": "192.0.2.1", "hostnames": ["a", "c"]}, {"ip": "192.0.2.9", "hostnames": ["b"]}]);
    assert_eq!(made.spec()["hostAliases"], aliases);
    assert_eq!(made.spec()["tolerations"], json!([{"key": "gpu", "operator": "Exists"}]));
    assert_eq!(made.spec()["securityContext"], json!({"seccompProfile": {"type": "RuntimeDefault"}}));
    assert_eq!(made.spec()["nodeSelector"], json!({"disk": "ssd", "os": "linux"}));
}

#[test]
fn every_kubernetes_field_is_carried() {
    let sidecar = json!({
        "name": "proxy", "image": "proxy:1",
        "ports": [{"containerPort": 80}],
        "envFrom": [{"configMapRef": {"name": "all"}}],
        "env": [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "c", "key": "k", "optional": true}}}],
        "resources": {"limits": {"cpu": "1"}},
        "securityContext": {"readOnlyRootFilesystem": true},
        "livenessProbe": {"httpGet": {"port": 80}},
        "startupProbe": {"grpc": {"port": 80}},
        "lifecycle": {"preStop": {"sleep": {"seconds": 1}}},
    });
    let volumes = json!([
        {"name": "c", "configMap": {"name": "c", "optional": true, "items": [{"key": "k", "path": "p"}]}},
        {"name": "p", "projected": {"sources": [{"configMap": {"name": "c"}}]}},
        {"name": "d", "downwardAPI": {}},
    ]);
    let made = Import::instance()
        .option("DELEGATE_SIDECARS", json!([sidecar]))
        .option("DELEGATE_VOLUMES", volumes.clone())
        .make();
    assert_eq!((made.container("proxy"), &made.spec()["volumes"]), (&sidecar, &volumes));
    assert_eq!(made.container("runtime-manager")["imagePullPolicy"], "Always");
}

#[test]
fn the_platforms_container_fields_become_kubernetes_ones() {
    let sidecars = json!([
        {"name": "a", "image": "i:1", "uid": 7, "readinessProbe": {}, "resourceRequirements": {"limits": {"cpu": "1"}}},
        {"name": "b", "image": "i:1", "uid": 0, "gid": 8, "serviceAccountName": "other"},
        {"name": "c", "image": "i:1"},
    ]);
    let made =
        Import::instance().option("DELEGATE_SIDECARS", sidecars).make().warns(&["a pod has one account"]);
    let expected = [
        json!({"name": "a", "image": "i:1", "securityContext": {"runAsUser": 7}, "resources": {"limits": {"cpu": "1"}}}),
        json!({"name": "b", "image": "i:1", "securityContext": {"runAsUser": 0, "runAsGroup": 8}}),
        json!({"name": "c", "image": "i:1"}),
    ];
    assert_eq!(made.spec()["containers"].as_array().unwrap()[2..], expected);
}

#[test]
fn resources_replace_the_managers_and_what_is_dropped_is_said() {
    let mut import = Import::instance()
        .with("resources/resources/CPU", scalar(250.9))
        .with("resources/resources/ephemeral-storage", scalar("100"))
        .with("resources/resources/NPU", json!({"type": "VECTORS"}));
    import.record["resources"]["resources"]["example.com/gpu"] = json!({"type": 0, "scalar": {"value": 2}});
    let made = import.make().warns(&["cut from 250.9 to 250", "`NPU` is not a scalar"]);
    let size =
        json!({"cpu": "250m", "memory": "256Mi", "ephemeral-storage": "100Mi", "example.com/gpu": "2"});
    assert_eq!(made.container("runtime-manager")["resources"], json!({"limits": size, "requests": size}));
    assert!(made.name().starts_with("function-agent-7f3-250m-100mi-2-256mi-"));
    assert_eq!(made.variable("INIT_LABELS"), r#"{"resource.owner":"default"}"#);

    let made = Import::runtime(json!({"resourceRequirements": {"limits": {"cpu": "9"}}}))
        .with("resources/resources/ephemeral-storage", scalar(2048))
        .make()
        .warns(&["DELEGATE_CONTAINER.resourceRequirements"]);
    let resources = &made.container("runtime")["resources"];
    assert_eq!(
        [&resources["requests"]["ephemeral-storage"], &resources["limits"]["ephemeral-storage"]],
        ["500Mi", "2048Mi"]
    );
}

#[test]
fn whole_sockets_give_the_manager_a_whole_core() {
    let manager = |millicores: i64| {
        let made = Import::runtime(json!({})).with("resources/resources/CPU", scalar(millicores)).make();
        made.container("runtime-manager")["resources"].clone()
    };
    let limits = json!({"cpu": "1000m", "memory": "900Mi", "ephemeral-storage": "1Gi"});
    assert_eq!(manager(48_000), json!({"limits": limits, "requests": {"cpu": "1000m", "memory": "900Mi"}}));
    assert_eq!(manager(48_001)["limits"]["cpu"], "2");
}

#[test]
fn without_a_shutdown_time_the_templates_grace_period_stays() {
    for time in [Value::Null, json!(0), json!("0")] {
        let import = Import::runtime(json!({})).template("spec/terminationGracePeriodSeconds", json!(20));
        assert_eq!(
            import.with("gracefulShutdownTime", time).make().spec()["terminationGracePeriodSeconds"],
            20
        );
    }
}

#[test]
fn decrypted_variables_need_no_other_and_may_be_any_json() {
    let environment = r#"{"b": {"y": 1.10, "x": [null]}, "a c": "$(HOME)\n"}"#;
    let import = Import::runtime(json!({})).option("DELEGATE_ENCRYPT", json!({"environment": environment}));
    let made = import.args(&["--datasystem-deployed", "false"]).make();
    assert_eq!(names(&made.container("runtime")["env"]), ["a c", "b"]);
    // `$(HOME)\n` and `{"x":[null],"y":1.10}`
    assert_eq!(made.objects[0]["data"], json!({"-0": "JChIT01FKQo=", "b": "eyJ4IjpbbnVsbF0sInkiOjEuMTB9"}));

    let made = Import::instance().option("DELEGATE_DECRYPT", json!({"environment": environment})).make();
    assert_eq!(made.warns(&["for `DELEGATE_CONTAINER`"]).objects.len(), 1);
}

#[test]
fn metadata_follows_the_stated_precedence() {
    let owner = json!([{"apiVersion": "v1", "kind": "Pod", "name": "o", "uid": "u"}]);
    let made = Import::instance()
        .template("metadata/annotations", json!({"note": "template", "kept": "yes"}))
        .template("metadata/ownerReferences", owner)
        .with("labels", json!(["owner:first", "owner:second", "tier:listed"]))
        .option("DELEGATE_POD_INIT_LABELS", json!({"tier": "init"}))
        .option("DELEGATE_POD_LABELS", json!({"later": "yes"}))
        .option("DELEGATE_POD_ANNOTATIONS", json!({"note": "instance"}))
        .make()
        .warns(&["`owner` is repeated"]);
    let metadata = json!({
        "name": made.name(),
        "namespace": "default",
        "labels": {"app": "function-agent-dynamic", "owner": "first", "tier": "init"},
        "annotations": {"note": "instance", "kept": "yes", "yr-default": "yr-default"},
    });
    assert_eq!(made.pod()["metadata"], metadata);
}

#[test]
fn a_long_name_keeps_its_random_part() {
    let name = |id: &str| Import::instance().with("instanceID", id).make().name().to_owned();
    let long = "X_".repeat(40);
    let (short, one, other) = (name("a"), name(&format!("{long}1")), name(&format!("{long}2")));
    assert!(one.len() <= 63 && one.starts_with("function-agent-x-x-") && one != other);
    assert_eq!(one.rsplit('-').next(), short.rsplit('-').next());
}

#[test]
fn a_system_function_gets_the_platforms_account_and_certificates() {
    let system = Import::instance().option("resource.owner", "system").grant("system", true);
    let made =
        system.clone().with("function", "0/0-system-scheduler/latest").args(&["--etcd-secret", "tls"]).make();
    assert!(made.name().starts_with("function-agent-7f3-500m-256mi-scheduler-"));
    assert_eq!(
        [&made.spec()["serviceAccountName"], &made.spec()["priorityClassName"]],
        ["system-function", "system-cluster-critical"]
    );
    assert_eq!(made.spec()["automountServiceAccountToken"], true);
    assert_eq!(
        named(&made.spec()["volumes"], "etcd-client-certs")["secret"],
        json!({"secretName": "tls", "defaultMode": 288})
    );
    let mounts = json!([{"name": "etcd-client-certs", "mountPath": "/home/snuser/resource/etcd"}]);
    assert_eq!(made.container("runtime-manager")["volumeMounts"], mounts);

    let made = system.with("function", "0/scheduler/latest").make();
    assert!(!made.name().contains("scheduler") && made.spec()["volumes"].is_null());
}
