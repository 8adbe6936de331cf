//! Telling which values are secret, and keeping them in the run's Secret.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use foldhash::{HashMap, HashSet};
use podwright_document::{Entry, Map, Node, mark_secret};

use super::inputs::{ALL, HOOKS};
use super::variables::upper_snake;
use crate::objects::{as_typed, keyed, secret_data};

const SENSITIVE_NAMES: [&str; 6] = [
    "ANDROID_KEYSTORE_BASE64",
    "AWS_ACCESS_KEY_ID",
    "KUBE_CONFIG",
    "UNITY_EMAIL",
    "UNITY_LICENSE",
    "UNITY_SERIAL",
];
const SENSITIVE_ENDINGS: [&str; 7] =
    ["TOKEN", "PASSWORD", "_PASS", "SECRET", "SECRET_ACCESS_KEY", "API_KEY", "PRIVATE_KEY"];

/// Shorter values turn up in other text by chance.
const SHORTEST_RECOGNISED: usize = 8;

/// Whether a variable is secret even where it is given as a plain one.
pub(super) fn is_sensitive(variable: &str) -> bool {
    SENSITIVE_NAMES.contains(&variable) || SENSITIVE_ENDINGS.iter().any(|ending| variable.ends_with(ending))
}

/// Hides the values of secrets, and of unknown inputs, which may be misspelt secret ones.
pub(super) fn mark_in_file(root: &Node) {
    root.items().iter().for_each(mark_secret);
    for Entry { key, node, .. } in root.entries() {
        let is_known = ALL.iter().copied().flatten().any(|known| known.name == key);
        if key == "secrets" {
            mark_secrets(node);
        } else if key == "env" && node.as_map().is_some() {
            let sensitive = node.entries().iter().filter(|entry| is_sensitive(&upper_snake(&entry.key)));
            sensitive.for_each(|entry| mark_secret(&entry.node));
        } else if !is_known || key == "env" || is_sensitive(&upper_snake(key)) {
            mark_secret(node);
        } else if !HOOKS.iter().any(|hooks| hooks.name == key) {
            mark_in_hooks(node);
        }
    }
}

/// Hides all in hooks and steps that is not known to be public.
pub(super) fn mark_in_hooks(hooks: &Node) {
    hooks.items().iter().for_each(mark_in_hooks);
    for Entry { key, node, .. } in hooks.entries() {
        match &**key {
            "name" | "hook" | "step" | "commands" | "image" | "allowFailure" => {}
            "verbs" | "apiGroups" | "resources" | "resourceNames" => {}
            "secrets" => mark_secrets(node),
            _ => mark_secret(node),
        }
    }
}

fn mark_secrets(secrets: &Node) {
    if secrets.is_scalar() {
        mark_secret(secrets);
    }
    for secret in secrets.children() {
        let is_public = |entry: &&Entry| matches!(&*entry.key, "name" | "variable" | "fromEnv");
        if !secret.entries().iter().any(|entry| is_public(&entry)) {
            mark_secret(secret);
        }
        secret.entries().iter().filter(|entry| !is_public(entry)).for_each(|entry| mark_secret(&entry.node));
    }
}

/// Finds secret values in text that is not meant to be secret.
pub(super) struct Recogniser(Option<AhoCorasick>);

impl Recogniser {
    pub(super) fn new<'a>(values: impl Iterator<Item = &'a str>) -> Self {
        let values: BTreeSet<&str> = values.filter(|value| value.len() >= SHORTEST_RECOGNISED).collect();
        let mut builder = AhoCorasick::builder();
        // The other kinds search faster, but take longer to build than a whole import does.
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).match_kind(MatchKind::LeftmostLongest);
        Self(if values.is_empty() { None } else { builder.build(values).ok() })
    }

    pub(super) fn finds_secret_in(&self, text: &str) -> bool {
        self.secrets_in(text).next().is_some()
    }

    /// Keeps every text that holds a secret's value out of excerpts.
    pub(super) fn mark_in(&self, node: &Node) {
        if as_typed(node).is_some_and(|text| self.finds_secret_in(text)) {
            mark_secret(node);
        }
        node.children().for_each(|child| self.mark_in(child));
    }

    /// The place of each secret value in `text`, and a number that tells it from the others.
    pub(super) fn secrets_in(&self, text: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
        let matches = self.0.iter().flat_map(move |values| values.find_iter(text));
        matches.map(|found| (found.range(), found.pattern().as_usize()))
    }
}

/// The data of the one Secret that all Jobs of a run share.
#[derive(Default)]
pub(super) struct SecretData {
    entries: Vec<Entry>,
    keys: HashMap<(String, String), String>,
    taken: HashSet<String>,
}

impl SecretData {
    /// Stores `value` and returns its key: `wanted`, unless another step has that for another value.
    pub(super) fn store(&mut self, wanted: &Node, value: &str) -> Node {
        let name = wanted.as_str().unwrap_or_default();
        let key = self.keys.entry((name.to_owned(), value.to_owned())).or_insert_with(|| {
            let mut key = name.to_owned();
            while !self.taken.insert(key.clone()) {
                key = format!("{key}.{}", self.entries.len());
            }
            self.entries.push(keyed(&Node::from(&*key).at(&wanted.origin), secret_data(value)));
            key
        });
        Node::from(&**key).at(&wanted.origin)
    }

    pub(super) fn into_map(self) -> Map {
        self.entries.into()
    }
}
