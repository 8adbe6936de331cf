//! Generated records: valid ones import and a real server accepts the result, and damaged ones never crash.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::affinity::{near, requiring};
use super::instance::worked_example;
use super::{Import, Made, REQUIRED, embedded, scalar};
use crate::reference::assert_accepted;
use crate::support::podwright;

struct Generator(Xoshiro256PlusPlus);

impl Generator {
    fn new() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(1))
    }

    fn pick(&mut self, choices: Value) -> Value {
        choices.as_array().unwrap().choose(&mut self.0).unwrap().clone()
    }

    /// About half of the map's entries.
    fn some(&mut self, mut map: Value) -> Value {
        map.as_object_mut().unwrap().retain(|_, _| self.0.random_bool(0.5));
        map
    }

    fn text(&mut self) -> Value {
        self.pick(json!(["on", "0644", "1e3", "", "a \"b\"\n$(C) $$", "naïve 🙂", "null"]))
    }

    fn labels(&mut self) -> Value {
        self.some(json!({"tier": "on", "example.com/team": "0644", "empty": ""}))
    }

    fn container(&mut self, name: &str) -> Value {
        let fields = json!({
            "command": [self.text(), self.text()],
            "env": [{"name": "TEXT", "value": self.text()}, {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
            "uid": self.0.random_range(0..3000),
            "gid": self.0.random_range(0..3000),
            "volumeMounts": [{"name": "work", "mountPath": "/work", "readOnly": true}],
            "livenessProbe": self.pick(json!([{}, {"exec": {"command": ["true"]}}, {"tcpSocket": {"port": 80}}])),
            "lifecycle": {"preStop": {"exec": {"command": ["sync"]}}},
            "resourceRequirements": {"requests": {"cpu": "0.1"}, "limits": {"cpu": "1", "memory": "1G"}},
        });
        let mut container = self.some(fields);
        (container["name"], container["image"]) = (name.into(), "app:1".into());
        container
    }

    fn volumes(&mut self) -> Value {
        json!([self.pick(json!([
            {"name": "work", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}},
            {"name": "work", "hostPath": {"path": "/data/work", "type": "Directory"}},
            {"name": "work", "secret": {"secretName": "db", "defaultMode": 288}},
            {"name": "work", "persistentVolumeClaim": {"claimName": "work"}},
        ]))])
    }

    fn instance(&mut self) -> Import {
        let mounts = json!([{"name": "work", "mountPath": "/w"}]);
        let options = json!({
            "DELEGATE_CONTAINER": self.container("runtime"),
            "DELEGATE_SIDECARS": [self.container("one"), self.container("two")],
            "DELEGATE_INIT_CONTAINERS": [{"name": "fetch", "image": "app:1", "args": [self.text()]}],
            "DELEGATE_RUNTIME_MANAGER": {"image": "manager:2", "env": [{"name": "M", "value": self.text()}]},
            "DELEGATE_INIT_ENV": [{"name": "I", "value": self.text()}],
            "DELEGATE_DECRYPT": {"environment": json!({"KEY": self.text(), "odd name": [1]}).to_string()},
            "DELEGATE_VOLUME_MOUNTS": mounts,
            "DELEGATE_AGENT_VOLUME_MOUNTS": mounts,
            "DELEGATE_INIT_VOLUME_MOUNTS": mounts,
            "DELEGATE_HOST_ALIASES": {"192.0.2.1": ["db"], "2001:db8::1": ["a.example", "b"]},
            "DELEGATE_TOLERATIONS": [{"key": "gpu", "value": "on"}],
            "DELEGATE_AFFINITY": {"podAntiAffinity": {REQUIRED: [near("a", "b")]}},
            "DELEGATE_NODE_AFFINITY": requiring(&[&["ssd"], &["gpu", "fast"]]),
            "DELEGATE_NODE_AFFINITY_POLICY": self.pick(json!(["aggregation", "coverage"])),
            "DELEGATE_POD_SECCOMP_PROFILE": {"type": "Localhost", "localhostProfile": "p.json"},
            "DELEGATE_POD_ANNOTATIONS": {"note": self.text()},
            "DELEGATE_POD_INIT_LABELS": self.labels(),
            "resource.owner": "system",
        });
        let mut import = Import::instance()
            .template("spec/affinity/nodeAffinity", requiring(&[&["zone"]]))
            .with("instanceID", self.pick(json!(["", "job-A_b.", "x-..", "é", "long".repeat(30)])))
            .with("function", "t/0-system-Front.End/v1")
            .with("labels", json!(["batch", "team:vision"]))
            .with("gracefulShutdownTime", self.pick(json!([0, 30, "600"])))
            .with("resources/resources/CPU", scalar(self.pick(json!([1, 500.5, 24000]))))
            .with("resources/resources/ephemeral-storage", scalar(self.0.random_range(1..1000)))
            .with("scheduleOption/nodeSelector", self.labels())
            .with(
                "scheduleOption/affinity/instanceAffinity/affinity",
                self.some(json!({"a": 0, "b:c": 1, "d": 2, "e:": 3})),
            )
            .option("DELEGATE_VOLUMES", self.volumes())
            .args(&["--etcd-secret", "etcd"]);
        for (option, value) in self.some(options).as_object().unwrap() {
            import = import.option(option, value.clone());
        }
        import.grants = json!({"host_paths": ["/data"], "secrets": ["db"], "images": ["*"], "system": true});
        import
    }

    fn pool(&mut self) -> Import {
        let metric = json!({"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 70}}});
        let fields = json!({
            "group": "Blue-1", "size": self.0.random_range(0..5), "reuse": true, "labels": self.labels(),
            "image": "manager:2", "environment": {"E": self.text()}, "node_selector": self.labels(),
            "resources": {"requests": {"cpu": self.pick(json!(["0.25", 2, "8.03"])), "memory": "1G"}},
            "runtime_class_name": "kata", "pod_pending_duration_threshold": 30,
            "volume_mounts": embedded(&json!([{"name": "work", "mountPath": "/w"}])),
            "affinities": embedded(&json!({"nodeAffinity": requiring(&[&["ssd"]])})),
            "topology_spread_constraints": embedded(&json!([{"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}])),
        });
        let pool = Import::of(self.some(fields))
            .with("id", self.pick(json!(["0", "p".repeat(40)])))
            .with("volumes", embedded(&self.volumes()));
        match self.0.random_range(0..3) {
            0 => pool.with(
                "horizontal_pod_autoscaler_spec",
                embedded(&json!({"maxReplicas": 9, "metrics": [metric]})),
            ),
            1 => pool.with("max_size", 9).with("idle_recycle_time/scaled", 60).args(&["--clone", "9"]),
            _ => pool,
        }
    }

    fn import(&mut self) -> Import {
        if self.0.random_bool(0.7) { self.instance() } else { self.pool() }
    }

    /// Replaces one value, which may be inside the JSON of a string, with one of any type.
    fn damage(&mut self, value: &mut Value) {
        if let Some(mut inner) = value.as_str().and_then(|text| serde_json::from_str(text).ok()) {
            self.damage(&mut inner);
            return *value = inner.to_string().into();
        }
        let mut children: Vec<_> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(map) => map.values_mut().collect(),
            _ => Vec::new(),
        };
        if children.is_empty() || self.0.random_bool(0.15) {
            *value = self.pick(json!([null, true, -1, 1e300, "", "x y", [], [null], {}, {"x": []}]));
        } else {
            let child = children.swap_remove(self.0.random_range(0..children.len()));
            self.damage(child);
        }
    }
}

#[test]
fn a_damaged_record_is_imported_or_refused_at_a_place() {
    let mut generator = Generator::new();
    let mut refused = 0;
    for _ in 0..100 {
        let mut import = generator.import();
        let mut fields: Vec<_> = import.record.as_object_mut().unwrap().values_mut().collect();
        let field = fields.swap_remove(generator.0.random_range(0..fields.len()));
        generator.damage(field);
        let outcome = import.run_with(&[]);
        assert_eq!(outcome.status, i32::from(outcome.stdout.is_empty()), "{outcome:?}");
        assert!(!outcome.stderr.contains("which was generated"), "{}\n{}", import.record, outcome.stderr);
        refused += outcome.status;
    }
    assert!((1..100).contains(&refused), "{refused} were refused");
}

#[test]
#[ignore = "needs the reference server"]
fn the_server_accepts_the_examples_and_generated_records() {
    let mut generator = Generator::new();
    let mut objects: Vec<_> = (0..400).flat_map(|_| generator.import().make().objects).collect();
    objects.extend(worked_example().make().objects);
    for example in ["instance", "pool"] {
        let command = format!(
            "import yuanrong examples/yuanrong/{example}.json --template examples/yuanrong/agent.yaml -o json"
        );
        objects.extend(Made::of(podwright(command.split(' '))).objects);
    }
    assert_accepted(&objects);
}
