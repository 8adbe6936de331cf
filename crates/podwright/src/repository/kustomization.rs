//! What a kustomization lists and changes. Nothing is built.

use std::path::{Path, PathBuf};

use podwright_document::{Document, Finding, Node, parse_str};

use super::rewrite::{Rewrite, dotted, patched_by, slashed};
use super::{FLUX_GROUP, join};
use crate::input::Input;

pub(super) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// What `namespace` sets, by kind.
const NAMESPACE_FIELDS: &[(&[&str], &[&str])] = &[
    (&[], &["metadata/namespace"]),
    (&["Namespace"], &["metadata/name"]),
    (&["RoleBinding", "ClusterRoleBinding"], &["subjects[]/namespace"]),
    (&["APIService"], &["spec/service/namespace"]),
    (
        &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
        &["webhooks[]/clientConfig/service/namespace"],
    ),
];
/// Where labels go with `includeTemplates`.
const TEMPLATE_LABELS: &[(&[&str], &[&str])] = &[
    (
        &["DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"],
        &["spec/template/metadata/labels"],
    ),
    (&["CronJob"], &["spec/jobTemplate/spec/template/metadata/labels"]),
];
/// Where they also go with `includeSelectors`, even if there is no selector yet.
const SELECTOR_LABELS: &[(&[&str], &[&str])] = &[
    (&["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"], &["spec/selector/matchLabels"]),
    (&["ReplicationController", "Service"], &["spec/selector"]),
];

#[derive(Default)]
pub(super) struct Kustomization {
    folder: PathBuf,
    pub(super) file: PathBuf,
    /// Why it could not be read in full.
    pub(super) findings: Vec<Finding>,
    pub(super) resources: Vec<PathBuf>,
    pub(super) components: Vec<PathBuf>,
    /// The files that it reads as anything but resources.
    pub(super) patches: Vec<PathBuf>,
    /// The items of its lists that are commented out.
    pub(super) commented_out: Vec<PathBuf>,
    pub(super) rewrites: Vec<Rewrite>,
    /// The names of its `vars`.
    pub(super) variables: Vec<String>,
    pub(super) renames: bool,
}

impl Kustomization {
    pub(super) fn read(folder: &Path, working_folder: &Path) -> Option<Self> {
        let file = FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())?;
        let shown = file.strip_prefix(working_folder).unwrap_or(&file).to_owned();
        let document = Input::Found(shown).documents().ok()?.into_iter().next();
        let Document { root, findings } = document.unwrap_or(Document { root: None, findings: Vec::new() });
        let root = root.unwrap_or_default();
        if text(&root, "apiVersion").is_some_and(|version| version.starts_with(FLUX_GROUP)) {
            return None;
        }
        for source in findings.iter().filter_map(|finding| finding.origin.source()) {
            if source.text().contains("secretGenerator") {
                source.origin(0..source.text().len()).mark_secret();
            }
        }
        let mut kustomization = Self { folder: folder.to_owned(), file, findings, ..Self::default() };
        let lines = root.origin.source().into_iter().flat_map(|source| source.text().lines());
        kustomization.commented_out =
            lines.filter_map(commented_item).map(|path| join(folder, path)).collect();
        kustomization.add(&root);
        Some(kustomization)
    }

    /// Flux's fields are kustomize's, but for the name of one.
    pub(super) fn of_flux(folder: PathBuf, spec: &Node) -> Self {
        let mut kustomization = Self { resources: vec![folder.clone()], folder, ..Self::default() };
        kustomization.add(spec);
        kustomization
    }

    fn add(&mut self, root: &Node) {
        for entry in root.entries() {
            let (value, items) = (&entry.node, entry.node.items());
            match &*entry.key {
                "resources" | "bases" => self.resources.extend(self.paths(items)),
                "components" => self.components.extend(self.paths(items)),
                "configurations" | "crds" | "generators" | "validators" => {
                    self.patches.extend(self.paths(items))
                }
                "openapi" => self.patches.extend(self.paths(value.get("path"))),
                "helmCharts" => {
                    self.patches.extend(self.paths(items.iter().filter_map(|chart| chart.get("valuesFile"))))
                }
                "namespace" | "targetNamespace" => self.rewrites.extend(by_kind(NAMESPACE_FIELDS)),
                "namePrefix" | "nameSuffix" => self.rename(),
                "commonLabels" => self.add_labels(value, true, true),
                "labels" => items.iter().for_each(|labels| self.add_label_set(labels)),
                "replicas" => self.rewrites.extend(items.iter().map(replicas)),
                "vars" => {
                    self.variables.extend(items.iter().filter_map(|var| text(var, "name").map(String::from)))
                }
                "patches" | "patchesJson6902" | "patchesStrategicMerge" => {
                    items.iter().for_each(|item| self.add_patch(item))
                }
                "replacements" => items.iter().for_each(|item| self.add_replacement(item)),
                "configMapGenerator" => items.iter().for_each(|item| self.add_generator("ConfigMap", item)),
                "secretGenerator" => items.iter().for_each(|item| self.add_generator("Secret", item)),
                "transformers" => items.iter().for_each(|item| self.add_transformers(item)),
                _ => {}
            }
        }
    }

    fn paths<'n>(&self, items: impl IntoIterator<Item = &'n Node>) -> Vec<PathBuf> {
        items.into_iter().filter_map(Node::as_str).map(|path| join(&self.folder, Path::new(path))).collect()
    }

    /// The documents that `item` holds as text, or that are in the file that it names.
    fn load(&mut self, item: &Node) -> Vec<Node> {
        let Some(text) = item.as_str() else { return Vec::new() };
        let file = join(&self.folder, Path::new(text));
        let documents = if file.is_file() {
            Input::Found(self.patches.push_mut(file).clone()).documents().unwrap_or_default()
        } else {
            parse_str("", text)
        };
        documents.into_iter().filter_map(|document| document.root).filter(|root| !root.is_scalar()).collect()
    }

    fn rename(&mut self) {
        self.renames = true;
        self.rewrites.push(Rewrite::of_kinds(&[], &["metadata/name"]));
    }

    fn add_label_set(&mut self, set: &Node) {
        let flag = |key| set.get(key).and_then(Node::as_bool) == Some(true);
        if let Some(pairs) = set.get("pairs") {
            self.add_labels(
                pairs,
                flag("includeTemplates") || flag("includeSelectors"),
                flag("includeSelectors"),
            );
        }
        self.add_field_specs(list(set, "fields"));
    }

    fn add_labels(&mut self, pairs: &Node, to_templates: bool, to_selectors: bool) {
        let places = by_kind(TEMPLATE_LABELS)
            .filter(|_| to_templates)
            .chain(by_kind(SELECTOR_LABELS).filter(|_| to_selectors));
        let places = places.chain([Rewrite::of_kinds(&[], &["metadata/labels"])]);
        self.rewrites.extend(places.map(|place| place.at_keys(pairs.entries())));
    }

    fn add_field_specs(&mut self, specs: &[Node]) {
        let rewrite = |spec: &Node| {
            Some(Rewrite::of_target(spec.get("kind"), None, vec![slashed(text(spec, "path")?)]))
        };
        self.rewrites.extend(specs.iter().filter_map(rewrite));
    }

    fn add_patch(&mut self, item: &Node) {
        let texts = ["path", "patch", "patches", "jsonOp"].map(|key| item.get(key));
        for text in texts.into_iter().flatten().chain(list(item, "paths")).chain([item]) {
            for patch in self.load(text) {
                let (kind, name) = match item.get("target") {
                    Some(target) => (target.get("kind"), target.get("name")),
                    None => {
                        (patch.get("kind"), patch.get("metadata").and_then(|metadata| metadata.get("name")))
                    }
                };
                self.rewrites.push(Rewrite::of_target(kind, name, patched_by(&patch)));
            }
        }
    }

    fn add_replacement(&mut self, item: &Node) {
        let loaded = item.get("path").map(|path| self.load(path)).unwrap_or_default();
        let replacements = loaded.iter().chain(loaded.iter().flat_map(Node::items)).chain([item]);
        for target in replacements.flat_map(|replacement| list(replacement, "targets")) {
            let mut routes: Vec<_> =
                list(target, "fieldPaths").iter().filter_map(Node::as_str).map(dotted).collect();
            routes.extend(routes.is_empty().then(|| dotted("metadata.name")));
            let selected = |key| target.get("select")?.get(key);
            self.rewrites.push(Rewrite::of_target(selected("kind"), selected("name"), routes));
        }
    }

    fn add_generator(&mut self, kind: &str, generator: &Node) {
        // A file may be written `KEY=PATH`.
        let files = list(generator, "files").iter().filter_map(|file| file.as_str()?.rsplit('=').next());
        self.patches.extend(files.map(|file| join(&self.folder, Path::new(file))));
        if matches!(text(generator, "behavior"), Some("merge" | "replace")) {
            self.rewrites.push(Rewrite::of_target(
                Some(&kind.into()),
                generator.get("name"),
                vec![slashed("data")],
            ));
        }
    }

    /// The built-in transformers, which spell out what the fields above are short for.
    fn add_transformers(&mut self, item: &Node) {
        for transformer in self.load(item) {
            self.add_patch(&transformer);
            self.add_field_specs(list(&transformer, "fieldSpecs"));
            list(&transformer, "replacements").iter().for_each(|item| self.add_replacement(item));
            match text(&transformer, "kind") {
                Some("NamespaceTransformer") => self.rewrites.extend(by_kind(NAMESPACE_FIELDS)),
                Some("PrefixSuffixTransformer" | "PrefixTransformer" | "SuffixTransformer") => self.rename(),
                _ => {}
            }
        }
    }
}

/// The path in `# - patch.yaml` or `# - path: patch.yaml`.
fn commented_item(line: &str) -> Option<&Path> {
    let item = line.trim_start().strip_prefix('#')?.trim_start_matches(['#', ' ']).strip_prefix("- ")?;
    item.split_whitespace().find(|&word| word != "path:").map(Path::new)
}

fn replicas(item: &Node) -> Rewrite {
    Rewrite::of_target(None, item.get("name"), vec![slashed("spec/replicas")])
}

fn by_kind(table: &[(&[&str], &[&str])]) -> impl Iterator<Item = Rewrite> {
    table.iter().map(|(kinds, routes)| Rewrite::of_kinds(kinds, routes))
}

fn text<'n>(node: &'n Node, key: &str) -> Option<&'n str> {
    node.get(key)?.as_str()
}

fn list<'n>(node: &'n Node, key: &str) -> &'n [Node] {
    node.get(key).map_or(&[], Node::items)
}
