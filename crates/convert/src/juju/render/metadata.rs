//! The names, labels and annotations that make an object part of an application.

use std::collections::BTreeMap;

use podwright_document::view::{Field, Text, View};
use podwright_document::{Entry, Map, Node, Quoted, map};

use super::Renderer;
use crate::input::argument;
use crate::objects::{copy, edited, keyed, set_default, take, unless_empty};
use crate::rules::{IMPORT_CONFLICT, IMPORT_IGNORED};

const SELECTOR: &str = "app.kubernetes.io/name";
const MANAGER: &str = "app.kubernetes.io/managed-by";
const MODEL: &str = "model.juju.is/name";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Namespace,
    Cluster,
}

/// Who has their way where the author and the application set the same key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Winner {
    Author,
    Application,
}

/// For an object whose labels and annotations nobody wrote.
pub(super) const NO_AUTHOR: Option<Field<'static>> = None;

/// The entries of an option that is given as `KEY=VALUE`.
pub(super) fn option_entries(option: &str, pairs: &BTreeMap<String, String>) -> Vec<Entry> {
    pairs.iter().map(|(key, value)| keyed(&argument(option, key), argument(option, value))).collect()
}

impl Renderer<'_> {
    pub(super) fn selector(&self) -> Node {
        map! { SELECTOR => &self.app }
    }

    pub(super) fn common_annotations(&self) -> Vec<Entry> {
        option_entries("--annotation", &self.application.annotations)
    }

    /// Adds an object that has `metadata` and the fields of `body`.
    pub(super) fn add(&mut self, api_version: &str, kind: &str, metadata: Node, body: &Node) {
        let origin = metadata.get("name").map(|name| name.origin.clone()).unwrap_or_default();
        let head = map! { "apiVersion" => api_version, "kind" => kind, "metadata" => metadata };
        let fields: Map = head.entries().iter().chain(body.entries()).cloned().collect();
        self.objects.push(Node::from(fields).at(&origin));
    }

    /// The metadata of an object in the namespace that has only a name.
    pub(super) fn plain_metadata(&mut self, name: Node) -> Node {
        self.metadata(name, NO_AUTHOR, Scope::Namespace, Winner::Application)
    }

    /// `author` has the `labels` and `annotations` that were written. `winner` is for the annotations.
    pub(super) fn metadata(
        &mut self,
        name: Node,
        author: Option<Field<'_>>,
        scope: Scope,
        winner: Winner,
    ) -> Node {
        let [labels, annotations] =
            ["labels", "annotations"].map(|key| author.map(|author| author.child(key)));
        map! {
            "name" => name,
            "namespace" => (scope == Scope::Namespace).then_some(&self.namespace),
            "labels" => self.overlay(labels, self.labels(scope, true), Winner::Application),
            "annotations" => self.overlay(annotations, self.common_annotations(), winner),
        }
    }

    /// Adds a whole object that the author wrote.
    pub(super) fn adopt(&mut self, object: Field<'_>, scope: Scope, names_manager: bool) {
        let written = object.child("metadata");
        if let Some(namespace) = written.get::<Text>("namespace").non_empty() {
            if scope == Scope::Cluster {
                self.findings.warning(IMPORT_IGNORED, namespace, "an object of this kind is in no namespace");
            } else if namespace != self.application.namespace.as_str() {
                let own = Quoted(&self.application.namespace);
                let message = format!("the application is in the namespace {own}, not {namespace}");
                self.findings
                    .error(IMPORT_CONFLICT, namespace, message)
                    .help("remove it, or change `--namespace`");
            }
        }
        let labels = self.labels(scope, names_manager);
        let changes = [
            ("namespace", (scope == Scope::Namespace).then_some(&self.namespace).into()),
            ("labels", self.overlay(Some(written.child("labels")), labels, Winner::Application)),
            (
                "annotations",
                self.overlay(
                    Some(written.child("annotations")),
                    self.common_annotations(),
                    Winner::Application,
                ),
            ),
        ];
        self.objects.push(edited(object, |object| {
            set_default(object, "metadata", Map::default());
            let Some(metadata) = object.get_mut("metadata") else { return };
            // A namespace of the wrong type stays, for the checker to report.
            if written.get::<Text>("namespace").get().is_some() {
                take(metadata, "namespace");
            }
            ["labels", "annotations"].iter().for_each(|key| drop(take(metadata, key)));
            changes.into_iter().for_each(|(key, value): (_, Node)| set_default(metadata, key, value));
        }));
    }

    fn labels(&self, scope: Scope, names_manager: bool) -> Vec<Entry> {
        let labels = map! {
            SELECTOR => &self.app,
            MANAGER => names_manager.then_some("juju"),
            MODEL => (scope == Scope::Cluster).then_some(&self.model),
        };
        labels.entries().to_vec()
    }

    /// The author's labels or annotations with the application's. It warns of each that the author loses.
    pub(super) fn overlay(&mut self, written: Option<Field<'_>>, own: Vec<Entry>, winner: Winner) -> Node {
        let Some(written) = written.and_then(View::present) else { return unless_empty(Map::from(own)) };
        let mut merged = copy(written);
        let Some(map) = merged.as_map_mut() else { return merged };
        for entry in own {
            match written.entries().find(|(other, _)| other.key == entry.key) {
                None => map.entries_mut().push(entry),
                Some((other, lost)) if winner == Winner::Application && other.node != entry.node => {
                    let message = format!("the application sets this key to {}", Field::root(&entry.node));
                    self.findings.warning(IMPORT_IGNORED, lost, message);
                    map.insert(&entry.key, entry.node);
                }
                Some(_) => {}
            }
        }
        unless_empty(merged)
    }
}
