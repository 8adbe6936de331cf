//! Generated specs of every version, and the examples, before a real API server.

use podwright::check::Checker;
use podwright::convert::Input;
use podwright::convert::juju::{self, Application, DeploymentType, ServiceType};
use serde_json::{Value, json};

use crate::import::generate::{Dice, objects_of};
use crate::import::{Objects, items};
use crate::reference::{assert_accepted, kubectl};
use crate::support::podwright;

/// Makes the parts of a valid spec of one version.
struct Author {
    dice: Dice,
    version: u64,
    /// Keeps this spec's definitions apart from all others on the server.
    group: String,
}

impl Author {
    fn spec(&mut self, application: &Application) -> Value {
        let more = self.dice.pick(json!([1, 2, 3])).as_u64().unwrap();
        let mut containers: Vec<Value> = (0..more).map(|index| self.container(index)).collect();
        let mut spec = json!({"configMaps": {"settings": {"key": self.dice.text()}}, "service": self.service(application)});
        let mut init = self.container(9);
        if self.version == 0 {
            let optional = json!({"initContainers": [init], "customResourceDefinitions": self.definitions()});
            spec = self.dice.with_some(spec, optional);
            spec = self.pod(spec);
        } else {
            init["init"] = true.into();
            containers.insert(0, init);
            spec["version"] = self.version.into();
            spec["kubernetesResources"] = self.resources();
            let account = json!({"serviceAccount": self.account(json!({}))});
            spec = self.dice.with_some(spec, account);
        }
        spec["containers"] = containers.into();
        spec
    }

    fn service(&mut self, application: &Application) -> Value {
        let rolling = |update: Value| json!({"type": "RollingUpdate", "rollingUpdate": update});
        let (strategies, policy) = match application.deployment_type {
            DeploymentType::Stateless => {
                (json!([{"type": "Recreate"}, rolling(json!({"maxSurge": "2"}))]), None)
            }
            DeploymentType::Stateful => {
                (json!([{"type": "OnDelete"}, rolling(json!({"partition": 1}))]), Some("serial"))
            }
            DeploymentType::Daemon => {
                (json!([{"type": "OnDelete"}, rolling(json!({"maxUnavailable": "50%"}))]), None)
            }
        };
        let (strategy, note) = (self.dice.pick(strategies), self.dice.text());
        self.dice.with_some(
            json!({}),
            json!({"updateStrategy": strategy, "scalePolicy": policy, "annotations": {"note": note}}),
        )
    }

    fn pod(&mut self, around: Value) -> Value {
        let fields = json!({
            "labels": {"tier": "front"}, "annotations": {"note": self.dice.text()}, "restartPolicy": "Always",
            "terminationGracePeriodSeconds": 5, "securityContext": {"fsGroup": 7}, "dnsPolicy": "Default",
            "readinessGates": [{"conditionType": "example.com/ok"}], "hostNetwork": true, "hostPID": true,
            "priorityClassName": "high", "priority": 3,
        });
        self.dice.with_some(around, fields)
    }

    fn container(&mut self, index: u64) -> Value {
        let dice = &mut self.dice;
        let variables = json!({
            "TEXT": dice.text(), "N": 1.5, "FLAG": true, "IP": {"field": {"path": "status.podIP"}},
            "CPU": {"resource": {"resource": "limits.cpu", "divisor": "1m"}},
            "KEY": {"secret": {"name": "vault", "key": "key"}}, "all": {"config-map": {"name": "settings"}},
        });
        let variables = dice.with_some(json!({}), variables);
        let probes = json!({"livenessProbe": {"httpGet": {"port": 80}}, "startupProbe": {"exec": {"command": ["true"]}}});
        let probes = dice.with_some(
            json!({"securityContext": {"runAsUser": 1}}),
            if index < 9 { probes } else { json!({}) },
        );
        let mut optional = if self.version == 0 { probes } else { json!({"kubernetes": probes}) };
        if self.version == 3 {
            optional["envConfig"] = variables;
            optional["volumeConfig"] = dice.list(1..4, |dice, number| {
                let mut volume = dice.pick(json!([
                    {"files": [{"path": "a.txt", "content": "", "mode": 292}]}, {"hostPath": {"path": "/srv"}},
                    {"emptyDir": {"medium": "Memory", "sizeLimit": "1Mi"}}, {"secret": {"name": "vault"}},
                    {"configMap": {"name": "settings", "files": [{"key": "key", "path": "a/b"}]}},
                ]));
                (volume["name"], volume["mountPath"]) = (format!("v{index}-{number}").into(), format!("/{number}").into());
                volume
            });
        } else {
            optional["config"] = variables;
            optional["files"] =
                json!([{"name": format!("f{index}"), "mountPath": "/f", "files": {"a": dice.text()}}]);
        }
        (optional["args"], optional["workingDir"]) = (json!([dice.text()]), dice.text().into());
        let mut container = dice.pick(json!([
            {"image": "nginx", "imagePullPolicy": "Never"},
            {"imageDetails": {"imagePath": "example.com:5000/a", "username": "u", "password": "p"}},
        ]));
        container["name"] = format!("c{index}").into();
        let protocol = dice.pick(json!(["TCP", "UDP", null]));
        container["ports"] =
            json!([{"name": format!("p{index}"), "containerPort": 80 + index, "protocol": protocol}]);
        dice.with_some(container, optional)
    }

    fn account(&mut self, mut account: Value) -> Value {
        let role = |dice: &mut Dice, _| json!({"global": dice.flag(), "rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]});
        let fields = if self.version == 3 {
            json!({"roles": self.dice.list(1..4, role)})
        } else {
            role(&mut self.dice, 0)
        };
        account.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.dice.with_some(account, json!({"automountServiceAccountToken": true}))
    }

    /// One named thing: a list in version 3, and a map before.
    fn named(&self, name: &str, key: &str, value: Value) -> Value {
        if self.version == 3 {
            json!([{"name": name, "labels": {"a": "b"}, key: value}])
        } else {
            json!({name: value})
        }
    }

    fn definitions(&mut self) -> Value {
        let mut spec = self.dice.pick(json!([
            {"version": "v1"},
            {"versions": [{"name": "v1", "served": true, "storage": true}, {"name": "v2", "served": false}]},
        ]));
        (spec["group"], spec["names"]) =
            (self.group.clone().into(), json!({"kind": "Cat", "plural": "cats"}));
        spec["scope"] = self.dice.pick(json!(["Namespaced", "Cluster"]));
        let loose =
            json!({"properties": {"age": {"type": "integer"}, "toys": {"type": "array", "items": {}}}});
        let optional = json!({
            "validation": {"openAPIV3Schema": {"properties": {"metadata": {}, "spec": loose}}},
            "subresources": {"status": {}},
            "additionalPrinterColumns": [{"name": "Age", "type": "integer", "JSONPath": ".spec.age"}],
        });
        let spec = self.dice.with_some(spec, optional);
        self.named(&format!("cats.{}", self.group), "spec", spec)
    }

    fn resources(&mut self) -> Value {
        let hook = json!({"name": "a.example.com", "clientConfig": {"service": {"name": "web", "namespace": "default"}}});
        let hooks =
            json!([self.dice.with_some(hook, json!({"sideEffects": "None", "failurePolicy": "Ignore"}))]);
        let ingress = self.dice.pick(json!([
            {"backend": {"serviceName": "web", "servicePort": 80}},
            {"rules": [{"host": "a.io", "http": {"paths": [{"backend": {"serviceName": "web", "servicePort": "p0"}}]}}]},
            {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}},
        ]));
        let mut optional = json!({
            "pod": self.pod(json!({})), "serviceAccounts": [self.account(json!({"name": "extra"}))],
            "mutatingWebhookConfigurations": self.named("change", "webhooks", hooks.clone()),
            "validatingWebhookConfigurations": self.named("judge", "webhooks", hooks),
            "ingressResources": [{"name": "door", "spec": ingress}],
        });
        if self.version == 3 {
            optional["services"] = json!([{"name": "side", "spec": {"ports": [{"port": 1}]}}]);
        }
        let mut resources = json!({"secrets": [{"name": "vault", "data": {"a": "YQ=="}, "stringData": {"key": self.dice.text()}}]});
        if self.dice.flag() {
            let spec = json!({"age": 3, "unlisted": self.dice.text()});
            let cat = json!({"apiVersion": format!("{}/v1", self.group), "kind": "Cat", "metadata": {"name": "tom"}, "spec": spec});
            resources["customResourceDefinitions"] = self.definitions();
            resources["customResources"] = json!({format!("cats.{}", self.group): [cat]});
        }
        self.dice.with_some(resources, optional)
    }
}

/// The objects of the spec with this seed, which its upgraded form must give too.
fn generated_objects(seed: u64) -> Vec<Value> {
    let types = [DeploymentType::Stateless, DeploymentType::Stateful, DeploymentType::Daemon];
    let services =
        [ServiceType::Cluster, ServiceType::LoadBalancer, ServiceType::External, ServiceType::Omit];
    let mut application = Application::new("generated", "default");
    application.deployment_type = types[seed as usize / 3 % 3];
    application.service.charm_type = services[seed as usize % 4];
    application.service.external_name = (seed % 4 == 2).then(|| "example.com".into());

    let group = format!("spec{seed}.run{}.example.com", std::process::id());
    let spec =
        Author { dice: Dice::new(seed), version: [0, 2, 3][seed as usize % 3], group }.spec(&application);
    let input = |spec: &Value| Input::new("spec.json", &spec.to_string());
    let import =
        |spec: &Value| objects_of(juju::import(input(spec), None, &application, Checker::default()), spec);
    let objects = import(&spec);
    assert_eq!(
        import(&objects_of(juju::upgrade(input(&spec), None, &Checker::default()), &spec)[0]),
        objects
    );
    objects
}

#[test]
fn generated_specs_import_and_upgrade_without_an_error() {
    assert!((0..36).flat_map(generated_objects).count() > 200);
}

#[test]
#[ignore = "needs the reference server"]
fn the_server_accepts_generated_specs_and_the_examples() {
    // A custom resource needs its definition to be really there, which the next test sees to.
    let mut objects: Vec<_> = (0..300).flat_map(generated_objects).filter(|it| it["kind"] != "Cat").collect();
    for example in [
        "web.yaml",
        "legacy.yaml --service-type omit",
        "shop.yaml --resources examples/juju/shop-resources.yaml --deployment-type stateful --units 2",
    ] {
        let args =
            format!("import juju examples/juju/{example} --app shop --namespace default --output json");
        objects.extend(Objects::of(podwright(args.split(' '))).0);
    }
    assert_accepted(&objects);
}

#[test]
#[ignore = "needs the reference server"]
fn the_server_keeps_the_unknown_fields_of_custom_resources() {
    // Other seeds than the test above has, as it runs at the same time and these definitions are real.
    let with_cats =
        (300..).map(generated_objects).filter(|objects| objects.iter().any(|it| it["kind"] == "Cat"));
    let objects = Objects(with_cats.take(6).flatten().collect());
    let [definitions, cats] = ["CustomResourceDefinition", "Cat"]
        .map(|kind| objects.all(kind).into_iter().cloned().collect::<Vec<_>>());
    kubectl(&["create"], &definitions).exits(0);
    let established = kubectl(&["wait", "--for=condition=Established"], &definitions);
    let created = kubectl(&["create", "--dry-run=server", "--validate=strict", "--output=json"], &cats);
    kubectl(&["delete", "--wait=false"], &definitions).exits(0);

    established.exits(0);
    let stdout = created.exits(0).stdout;
    let answers = serde_json::Deserializer::from_str(&stdout).into_iter::<Value>().map(Result::unwrap);
    let specs: Value = answers.map(|cat| cat["spec"].clone()).collect();
    assert_eq!(items(&specs), cats.iter().map(|cat| cat["spec"].clone()).collect::<Vec<_>>());
}
