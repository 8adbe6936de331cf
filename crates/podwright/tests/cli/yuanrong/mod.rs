//! `import yuanrong` and `relabel`.

mod affinity;
mod faults;
mod generated;
mod instance;
mod policy;
mod pool;
mod relabel;

use serde_json::{Value, json};

use crate::support::{Folder, Outcome};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// One run of `import yuanrong`.
#[derive(Clone)]
struct Import {
    record: Value,
    /// The template's `metadata` and `spec`.
    pod: Value,
    /// The parameters of the built-in profile.
    grants: Value,
    args: Vec<&'static str>,
}

/// The objects of a run that succeeded.
struct Made {
    objects: Vec<Value>,
    stderr: String,
}

fn scalar(value: impl Into<Value>) -> Value {
    json!({"scalar": {"value": value.into()}})
}

/// The text that an option holds for this JSON.
fn embedded(value: &Value) -> Value {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned).into()
}

/// The item of a list that has this name, or null.
fn named<'v>(list: &'v Value, name: &str) -> &'v Value {
    list.as_array().into_iter().flatten().find(|item| item["name"] == name).unwrap_or(&Value::Null)
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().map(|item| item["name"].as_str().unwrap()).collect()
}

/// Sets the value at a path like `a/b/0`. Null removes it.
fn set(root: &mut Value, path: &str, value: Value) {
    let (parents, last) = path.rsplit_once('/').unwrap_or(("", path));
    let parent = parents.split_terminator('/').fold(root, |node, step| match step.parse::<usize>() {
        Ok(index) => &mut node[index],
        Err(_) => &mut node[step],
    });
    match value {
        Value::Null => _ = parent.as_object_mut().map(|map| map.remove(last)),
        value => parent[last] = value,
    }
}

impl Import {
    fn of(record: Value) -> Self {
        let env = [("CPU4COMP", "1"), ("MEM4COMP", "1"), ("INIT_LABELS", ""), ("DS_WORKER_PORT", "31501")]
            .map(|(name, value)| json!({"name": name, "value": value}));
        let pod = json!({
            "metadata": {"labels": {"app": "agent", "owner": "platform"}},
            "spec": {
                "initContainers": [{"name": "function-agent-init", "image": "init:1"}],
                "containers": [
                    {"name": "runtime-manager", "image": "manager:1", "imagePullPolicy": "Always", "env": env,
                     "resources": {"limits": {"cpu": "2", "memory": "2Gi", "ephemeral-storage": "1Gi"}}},
                    {"name": "function-agent", "image": "agent:1"},
                ],
            },
        });
        Self { record, pod, grants: json!({}), args: Vec::new() }
    }

    fn instance() -> Self {
        let resources = json!({"CPU": scalar(500), "Memory": scalar(256)});
        Self::of(json!({"instanceID": "job-7f3", "requestID": "r1", "resources": {"resources": resources}}))
    }

    /// An instance with a container of its own, which has these fields beside its image.
    fn runtime(mut fields: Value) -> Self {
        fields["image"] = "ocr:3".into();
        Self::instance().option("DELEGATE_CONTAINER", fields)
    }

    fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        set(&mut self.record, path, value.into());
        self
    }

    fn option(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.record["createOptions"][name] = embedded(&value.into());
        self
    }

    fn template(mut self, path: &str, value: Value) -> Self {
        set(&mut self.pod, path, value);
        self
    }

    fn grant(mut self, parameter: &str, value: impl Into<Value>) -> Self {
        self.grants[parameter] = value.into();
        self
    }

    fn args(mut self, args: &[&'static str]) -> Self {
        self.args.extend(args);
        self
    }

    fn run_with(&self, files: &[(&str, &str)]) -> Outcome {
        let template = json!({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": "agent", "namespace": "default"}, "spec": {"template": self.pod},
        });
        let folder = Folder::with(files);
        folder.write("record.json", format!("{:#}", self.record));
        folder.write("agent.json", format!("{template:#}"));
        folder.write("grants.json", self.grants.to_string());
        let command = "import yuanrong record.json --template agent.json --seed 1 -k 1.34 -o json";
        let grants = (self.grants != json!({})).then_some(["--values", "grants.json"]);
        folder.run(command.split(' ').chain(grants.into_iter().flatten()).chain(self.args.iter().copied()))
    }

    #[track_caller]
    fn make(&self) -> Made {
        Made::of(self.run_with(&[]))
    }

    /// Asserts that nothing is made, and that the findings have each of these texts. Returns the findings.
    #[track_caller]
    fn is_refused(&self, expected: &[&str]) -> String {
        refusal(self.run_with(&[]), expected)
    }
}

#[track_caller]
fn refusal(outcome: Outcome, expected: &[&str]) -> String {
    let outcome = outcome.exits(1);
    assert_eq!(outcome.stdout, "");
    for text in expected {
        assert!(outcome.stderr.contains(text), "no {text:?} in:\n{}", outcome.stderr);
    }
    outcome.stderr
}

impl Made {
    #[track_caller]
    fn of(outcome: Outcome) -> Self {
        let outcome = outcome.exits(0);
        Self { objects: outcome.json()["items"].as_array().unwrap().clone(), stderr: outcome.stderr }
    }

    /// The Pod, or the Deployment's template.
    fn pod(&self) -> &Value {
        let pod = self.objects.iter().find(|object| object["kind"] == "Pod");
        pod.unwrap_or_else(|| &self.objects[0]["spec"]["template"])
    }

    fn name(&self) -> &str {
        self.pod()["metadata"]["name"].as_str().unwrap()
    }

    fn spec(&self) -> &Value {
        &self.pod()["spec"]
    }

    fn container(&self, name: &str) -> &Value {
        let list = if name.ends_with("init") { "initContainers" } else { "containers" };
        named(&self.spec()[list], name)
    }

    /// The value of a variable of `runtime-manager`.
    fn variable(&self, name: &str) -> &Value {
        &named(&self.container("runtime-manager")["env"], name)["value"]
    }

    #[track_caller]
    fn warns(self, expected: &[&str]) -> Self {
        for text in expected {
            assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        }
        self
    }
}
