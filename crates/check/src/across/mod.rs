//! Mistakes that show only when objects are seen together.
//!
//! Each object leaves a few [`Facts`] behind, so that its tree and text can be dropped. An [`Inventory`]
//! compares them at the end. A reference is looked up in its own file, then in its own folder, and never
//! further, which keeps the overlays of different environments apart. A reference to an object that is
//! not there is no finding: it may well be in the cluster.
//!
//! ```
//! use podwright_check::across::{Facts, Inventory};
//! use podwright_document::parse_str;
//!
//! let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}";
//! let documents = parse_str("shop.yaml", &format!("---\n{namespace}\n---\n{namespace}\n"));
//!
//! let mut inventory = Inventory::default();
//! for (id, document) in documents.iter().enumerate() {
//!     inventory.add(id, Facts::of(document.root.as_ref().unwrap()).unwrap());
//! }
//!
//! let (id, finding) = &inventory.finish()[0];
//! assert_eq!((*id, finding.rule.name()), (1, "duplicate-object"));
//! ```

mod facts;
mod keys;
mod place;
mod ports;
pub mod rules;
mod scope;

use std::path::Path;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use podwright_document::Finding;

pub use facts::Facts;
use scope::{Index, Scope, within};

/// The facts about every object of a run.
#[derive(Debug, Default)]
pub struct Inventory {
    objects: Vec<Facts>,
    /// Kinds and names; no name stands for every object of the kind.
    changing: HashSet<(CompactString, Option<CompactString>)>,
}

impl Inventory {
    /// An empty inventory with room for this many objects.
    pub fn with_capacity(objects: usize) -> Self {
        Self { objects: Vec::with_capacity(objects), ..Self::default() }
    }

    /// Adds an object, in input order. Findings about it will carry `id`.
    pub fn add(&mut self, id: usize, facts: Facts) {
        self.objects.push(Facts { id, ..facts });
    }

    /// Declares that something will change the objects of this kind and name, or of any name, before they
    /// reach a cluster, as a kustomization's patch does. No finding then rests on their contents.
    pub fn expect_changes(&mut self, kind: &str, name: Option<&str>) {
        self.changing.insert((kind.into(), name.map(Into::into)));
    }

    /// The warnings, each with the id of its object, in the order of the ids.
    pub fn finish(mut self) -> Vec<(usize, Finding)> {
        if !self.changing.is_empty() {
            for object in &mut self.objects {
                let mut names = [None, Some(object.identity.name.clone())].into_iter();
                object.is_final &=
                    !names.any(|name| self.changing.contains(&(object.identity.kind.clone(), name)));
            }
        }

        let mut folders: HashMap<Option<&Path>, Vec<&[Facts]>> = HashMap::default();
        for file in self.objects.chunk_by(|a, b| a.name.file() == b.name.file()) {
            let folder = file.first().and_then(|object| Path::new(object.name.file()).parent());
            folders.entry(folder).or_default().push(file);
        }
        let mut findings: Vec<_> = folders.values().flat_map(|files| check_folder(files)).collect();
        findings.sort_by_key(|(id, finding)| (*id, finding.origin.position()));
        findings
    }
}

fn check_folder(files: &[&[Facts]]) -> Vec<(usize, Finding)> {
    let index = Index::of(files);
    let mut findings = Vec::new();
    for &objects in files {
        for object in objects {
            let mut report = |finding| findings.push((object.id, finding));
            let in_folder = index.named(&object.identity);
            match within(objects, in_folder) {
                copies @ [first, ..] if std::ptr::eq(*first, object) && object.is_final => {
                    // Files that each have their own copy of an object are variants, such as `dev.yaml` and
                    // `prod.yaml`, and must not look into each other.
                    let scope =
                        Scope::new(&index, objects, files.len() > 1 && copies.len() == in_folder.len());
                    keys::check(object, &scope, &mut report);
                    ports::check(object, &scope, &mut report);
                }
                // One warning stands for all the later copies.
                copies @ [first, second, ..] if std::ptr::eq(*second, object) => {
                    report(duplicate(second, first, copies.len()));
                }
                _ => {}
            }
        }
    }
    findings
}

fn duplicate(second: &Facts, first: &Facts, count: usize) -> Finding {
    second
        .name
        .warning(rules::DUPLICATE_OBJECT, format!("{} is defined {count} times in this stream", second.identity))
        .with_related(first.name.origin(), "first defined here")
        .with_help("rename or remove one: `kubectl create` refuses the second, and `kubectl apply` overwrites the first")
}

#[cfg(test)]
mod tests {
    use podwright_document::parse_str;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A ConfigMap with one key, or a pod that reads one key of a ConfigMap.
    fn text(index: usize, (is_pod, name, key): (bool, u8, u8)) -> String {
        let variable = format!("{{name: A, valueFrom: {{configMapKeyRef: {{name: c{name}, key: k{key}}}}}}}");
        let fields = match is_pod {
            true => format!(
                "kind: Pod, metadata: {{name: p{index}}}, spec: {{containers: [{{env: [{variable}]}}]}}"
            ),
            false => format!("kind: ConfigMap, metadata: {{name: c{name}}}, data: {{k{key}: a}}"),
        };
        format!("---\n{{apiVersion: v1, {fields}}}\n")
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_key_is_missing_only_if_every_copy_of_its_map_lacks_it(
            objects in prop::collection::vec((any::<bool>(), 0..3_u8, 0..3_u8), 0..10),
        ) {
            let stream: String = objects.iter().enumerate().map(|(index, &object)| text(index, object)).collect();
            let mut inventory = Inventory::default();
            for (id, document) in parse_str("app.yaml", &stream).iter().enumerate() {
                inventory.add(id, Facts::of(document.root.as_ref().unwrap()).unwrap());
            }
            let findings = inventory.finish();
            for (id, &(is_pod, name, key)) in objects.iter().enumerate() {
                let has_map = objects.iter().any(|other| (other.0, other.1) == (false, name));
                let is_reported = findings.iter().any(|(at, finding)| (*at, finding.rule) == (id, rules::MISSING_KEY));
                prop_assert_eq!(is_reported, is_pod && has_map && !objects.contains(&(false, name, key)));
            }
        }
    }
}
