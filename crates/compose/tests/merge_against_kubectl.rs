//! Strategic merge gives what `kubectl patch` gives, the order of lists included.

#![cfg(test)]

use std::process::Command;

use podwright_check::api::apps_v1::Deployment;
use podwright_compose::merge;
use podwright_document::{Entry, Map, Node, has_errors, map, parse_str, to_yaml};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

/// One run of kubectl applies one overlay to many bases.
const OVERLAYS: usize = 100;
const BASES: usize = 12;

/// Makes Deployments, and overlays for them, from so few names that the two often meet.
struct Generator {
    random: Xoshiro256PlusPlus,
    is_overlay: bool,
}

impl Generator {
    fn word(&mut self) -> Node {
        (*["a", "b", "c"].choose(&mut self.random).unwrap()).into()
    }

    fn some_of(&mut self, choices: &[Node]) -> Vec<Node> {
        let mut chosen: Vec<_> = choices.iter().filter(|_| self.random.random_bool(0.55)).cloned().collect();
        chosen.shuffle(&mut self.random);
        chosen
    }

    /// A map with some of `fields`. An overlay removes others.
    fn object(&mut self, fields: Node) -> Node {
        let mut kept = Vec::new();
        for entry in fields.entries() {
            match self.random.random_range(0..12) {
                0..8 => kept.push(entry.clone()),
                8 if self.is_overlay => kept.push(Entry::new(entry.key.clone(), Node::default())),
                _ => {}
            }
        }
        Map::from(kept).into()
    }

    fn words(&mut self) -> Node {
        let fields = map! { "x" => self.word(), "y.io/z" => self.word(), "w" => self.word() };
        self.object(fields)
    }

    /// For a field that every base has: kubectl drops a new map that has a directive.
    fn or_directive(&mut self, mut value: Node) -> Node {
        if self.is_overlay && self.random.random_bool(0.3) {
            let directive = *["replace", "delete"].choose(&mut self.random).unwrap();
            value.as_map_mut().unwrap().insert("$patch", directive);
        }
        value
    }

    fn keyed(&mut self, key: &str, names: [Node; 5], fields: fn(&mut Self) -> Node) -> Node {
        let mut items = Vec::new();
        for name in self.some_of(&names) {
            let fields = fields(self);
            let mut item = self.object(fields);
            if self.is_overlay && self.random.random_bool(0.15) {
                item = map! { "$patch" => "delete" };
            }
            item.as_map_mut().unwrap().insert(key, name);
            items.push(item);
        }
        if self.is_overlay && self.random.random_bool(0.1) {
            items.push(map! { "$patch" => "replace" });
        }
        items.into()
    }

    fn named(&mut self, key: &str, fields: fn(&mut Self) -> Node) -> Node {
        self.keyed(key, ["n1", "n2", "n3", "n4", "n5"].map(Node::from), fields)
    }

    fn container(&mut self) -> Node {
        let resources = map! { "limits" => self.words(), "requests" => self.words() };
        map! {
            "image" => self.word(),
            "args" => vec![self.word(), self.word()],
            "env" => self.named("name", |this| map! { "value" => this.word() }),
            "envFrom" => vec![map! { "prefix" => self.word() }],
            "ports" => self.keyed("containerPort", [1, 2, 3, 4, 5].map(Node::from), |this| map! { "name" => this.word() }),
            "volumeMounts" => self.named("mountPath", |this| map! { "name" => this.word(), "subPath" => this.word() }),
            "resources" => self.object(resources),
        }
    }

    fn volume(&mut self) -> Node {
        map! { "emptyDir" => map! { "medium" => self.word() }, "hostPath" => map! { "path" => self.word() } }
    }

    fn deployment(&mut self) -> Node {
        let pod = map! {
            "containers" => self.named("name", Self::container),
            "initContainers" => self.named("name", Self::container),
            "volumes" => self.named("name", Self::volume),
            "hostAliases" => self.named("ip", |this| map! { "hostnames" => vec![this.word()] }),
            "imagePullSecrets" => self.named("name", |_| map! {}),
            "topologySpreadConstraints" => self.named("topologyKey", |this| map! { "whenUnsatisfiable" => this.word() }),
            "tolerations" => vec![map! { "key" => self.word() }, map! { "key" => self.word() }],
            "nodeSelector" => self.words(),
            "serviceAccountName" => self.word(),
        };
        let (labels, annotations) = (self.words(), self.words());
        let finalizers = ["f1", "f2", "f3", "f4"].map(Node::from);
        let mut metadata = map! { "name" => "web", "labels" => self.or_directive(labels) };
        let mut strategy =
            map! { "type" => self.word(), "rollingUpdate" => map! { "maxSurge" => self.word() } };
        match self.random.random_range(0..4) {
            0 if self.is_overlay => {
                strategy = map! { "$retainKeys" => vec!["type"], "type" => self.word() };
                set(&mut metadata, "$deleteFromPrimitiveList/finalizers", self.some_of(&finalizers));
            }
            1 if self.is_overlay => set(&mut metadata, "$setElementOrder/finalizers", vec!["f4", "f1", "f2"]),
            // kubectl cannot order an empty list.
            _ => set(&mut metadata, "finalizers", [self.some_of(&finalizers), vec!["f0".into()]].concat()),
        }
        let template = map! {
            "metadata" => map! { "annotations" => self.or_directive(annotations) },
            "spec" => self.object(pod),
        };
        let spec = map! { "strategy" => strategy, "template" => template };
        map! { "apiVersion" => "apps/v1", "kind" => "Deployment", "metadata" => metadata, "spec" => spec }
    }
}

fn set(map: &mut Node, key: &str, value: impl Into<Node>) {
    map.as_map_mut().unwrap().insert(key, value);
}

/// Removes what kubectl lets through into items that it adds: nulls, which mean nothing, and directives,
/// which the server would refuse.
fn tidy(node: &mut Node) {
    if let Some(items) = node.as_list_mut() {
        items.retain(|item| item.get("$patch").is_none());
        items.iter_mut().for_each(tidy);
    } else if let Some(map) = node.as_map_mut() {
        map.entries_mut().retain(|entry| !entry.node.is_null());
        map.entries_mut().iter_mut().for_each(|entry| tidy(&mut entry.node));
    }
}

fn kubectl_patch(bases: &[Node], overlay: &Node) -> Vec<Node> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let json = |node: &Node| serde_json::to_string(node).unwrap();
    std::fs::write(&file, bases.iter().map(json).collect::<String>()).unwrap();
    let output = Command::new("kubectl")
        .env("KUBECONFIG", std::env::var_os("PODWRIGHT_REFERENCE_KUBECONFIG").unwrap())
        .args(["patch", "--local", "--type=strategic", "--output=json", "--patch", &json(overlay), "-f"])
        .arg(file.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}{}", to_yaml(overlay), String::from_utf8_lossy(&output.stderr));
    let documents = parse_str("kubectl", &String::from_utf8(output.stdout).unwrap());
    documents.into_iter().map(|document| document.root.unwrap()).collect()
}

#[test]
#[ignore = "needs kubectl"]
fn agrees_with_kubectl_on_generated_cases() {
    let mut generator = Generator { random: Xoshiro256PlusPlus::seed_from_u64(1), is_overlay: false };
    for _ in 0..OVERLAYS {
        generator.is_overlay = false;
        let bases: Vec<_> = (0..BASES).map(|_| generator.deployment()).collect();
        generator.is_overlay = true;
        let overlay = generator.deployment();

        let patched = kubectl_patch(&bases, &overlay);
        assert_eq!(patched.len(), BASES);
        for (base, mut expected) in bases.iter().zip(patched) {
            let mut merged = base.clone();
            let findings = merge::strategic(&mut merged, &overlay, Some(&Deployment::SCHEMA));
            assert!(!has_errors(&findings), "{findings:?}");
            tidy(&mut expected);
            let trees = [base, &overlay, &merged, &expected];
            assert!(
                merged == expected,
                "base, overlay, ours, kubectl's:\n{}",
                trees.map(to_yaml).join("---\n")
            );
        }
    }
}
