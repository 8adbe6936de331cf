//! Secrets and ConfigMaps, which both become a `secret`, and references to them.

use std::fmt;

use foldhash::{HashMap, HashSet};
use podwright_check::api::core_v1::Secret;
use podwright_check::decode_bytes;
use podwright_document::view::{Dict, Field, Flag, Text, View};
use podwright_document::{Entry, Map, Node, Quoted, map};

use super::context::Context;
use super::inputs::{Kind, Object};
use super::values::{caused_by, cover, glance, last_of_each, tags, text};
use super::{limits, rules};

const DOCKER_KEY: &str = ".dockerconfigjson";

/// The name in the output and the keys of each Secret and ConfigMap, by the position of its object.
pub(super) struct Secrets<'a>(HashMap<usize, Known<'a>>);

struct Known<'a> {
    name: String,
    keys: Vec<&'a str>,
    key_set: HashSet<&'a str>,
}

/// A Secret or ConfigMap that a workload names, which need not be in the input.
pub(super) struct Reference<'s, 'a> {
    /// The name in the output.
    pub(super) name: String,
    /// The name in the workload.
    pub(super) written: Text<'a>,
    kind: Kind,
    known: Option<&'s Known<'a>>,
}

/// The value of one key.
#[derive(Clone, Copy)]
struct Item<'a> {
    value: Text<'a>,
    is_base64: bool,
}

impl<'a> Secrets<'a> {
    pub(super) fn new(cx: &mut Context<'a>) -> Self {
        let objects =
            cx.inputs.all().iter().filter(|object| matches!(object.kind, Kind::Secret | Kind::ConfigMap));
        let known = |object: &Object<'a>| {
            let keys: Vec<_> =
                items(object.kind, object.glance()).iter().map(|item| item.value.key()).collect();
            (
                object.position,
                Known {
                    name: output_name(object.kind, object.name, cx),
                    key_set: keys.iter().copied().collect(),
                    keys,
                },
            )
        };
        Self(objects.map(known).collect())
    }

    pub(super) fn refer(
        &self,
        kind: Kind,
        written: Text<'a>,
        user: &Object<'a>,
        cx: &mut Context<'a>,
    ) -> Reference<'_, 'a> {
        let known = cx.resolve(kind, written, user).and_then(|object| self.0.get(&object.position));
        let name = known.map_or_else(|| absent_name(kind, written, cx), |known| known.name.clone());
        Reference { name, written, kind, known }
    }

    pub(super) fn convert(&self, object: &Object<'a>, cx: &mut Context<'a>) -> Node {
        let root: Secret = object.read();
        let items = items(object.kind, root.field());
        let (secret_type, data) = match object.kind {
            Kind::Secret => typed_data(object, root, &items, cx),
            _ => dictionary(&items, cx),
        };
        map! {
            "kind" => "secret",
            "name" => self.0.get(&object.position).map(|known| caused_by(object.name, &*known.name)),
            "type" => secret_type,
            "tags" => tags(root.metadata().labels()),
            "data" => data,
        }
    }
}

/// The name in the output of a Secret or ConfigMap that is not in the input.
fn absent_name<'a>(kind: Kind, written: Text<'a>, cx: &mut Context<'a>) -> String {
    limits::report_secret_name(written, cx);
    let namesake = cx.inputs.find(Kind::ConfigMap, written.as_str());
    if let Some(other) = namesake.filter(|_| kind == Kind::Secret) {
        let message =
            format!("Secret {written} is not in the input, and its name in the output is that of {other}");
        cx.warning(rules::NAME, written, message).see(other.name, "becomes the secret of this name");
    }
    output_name(kind, written, cx)
}

/// A ConfigMap gives way to a Secret of its name, which its users must not get to read.
fn output_name<'a>(kind: Kind, name: Text<'a>, cx: &mut Context<'a>) -> String {
    let inputs = cx.inputs;
    let Some(secret) = inputs.find(Kind::Secret, name.as_str()).filter(|_| kind == Kind::ConfigMap) else {
        return name.as_str().to_owned();
    };
    let renamed = format!("{}-config", name.as_str());
    let rival = [Kind::Secret, Kind::ConfigMap].into_iter().find_map(|kind| inputs.find(kind, &renamed));
    let message = format!("ConfigMap {name} becomes {}, as a Secret has its name", Quoted(&renamed));
    match rival {
        Some(rival) => {
            cx.error(rules::NAME, name, message + ", but that is taken too").see(rival.name, "taken here")
        }
        None => cx.warning(rules::NAME, name, message).see(secret.name, "keeps the name"),
    };
    renamed
}

/// The values of both of an object's maps. `stringData` wins over `data`.
fn items<'a>(kind: Kind, object: Field<'a>) -> Vec<Item<'a>> {
    let maps = match kind {
        Kind::Secret => [("data", true), ("stringData", false)],
        _ => [("data", false), ("binaryData", true)],
    };
    let of_map = |(key, is_base64)| {
        object.get::<Dict<Text>>(key).iter().map(move |(_, value)| Item { value, is_base64 })
    };
    last_of_each(maps.into_iter().flat_map(of_map).collect(), |item| item.value.key())
}

fn typed_data<'a>(
    object: &Object<'a>,
    secret: Secret<'a>,
    items: &[Item<'a>],
    cx: &mut Context<'a>,
) -> (&'static str, Node) {
    if !secret.data().is_set() && !secret.string_data().is_set() {
        cx.error(rules::UNSUPPORTED, object.name, format!("{object} has no data to convert")).given(secret);
    }
    let replacements: HashSet<_> = secret.string_data().iter().map(|(key, _)| key).collect();
    secret
        .data()
        .iter()
        .filter(|(key, _)| replacements.contains(key))
        .for_each(|(_, replaced)| cover(replaced));

    let find = |key: &str| items.iter().copied().find(|item| item.value.key() == key);
    let secret_type = secret.r#type();
    let (converted, is_type_kept) = match (glance(secret_type).as_str(), find(DOCKER_KEY), items) {
        ("kubernetes.io/dockerconfigjson", Some(config), _) => (("docker", config.plain(cx)), true),
        (name, _, &[only]) if only.value.key() == "payload" => {
            (("opaque", encoded(&[only], secret, cx)), name == "Opaque")
        }
        ("kubernetes.io/basic-auth", ..) => {
            let login: Vec<_> = ["username", "password"].into_iter().filter_map(find).collect();
            if login.len() < 2 {
                let message =
                    format!("{object} needs both `username` and `password` to become a `userpass` secret");
                cx.error(rules::UNSUPPORTED, secret_type, message).given(secret);
            }
            (("userpass", encoded(&login, secret, cx)), true)
        }
        (name, ..) => (dictionary(items, cx), matches!(name, "" | "Opaque" | "kubernetes.io/tls")),
    };
    if is_type_kept {
        cover(secret_type);
    }
    converted
}

fn dictionary<'a>(items: &[Item<'a>], cx: &mut Context<'a>) -> (&'static str, Node) {
    (
        "dictionary",
        items.iter().map(|item| Entry::new(item.value.key(), item.plain(cx))).collect::<Map>().into(),
    )
}

/// The items and their one `encoding`, which stays base64 unless the Secret also has plain values.
fn encoded<'a>(items: &[Item<'a>], secret: Secret<'a>, cx: &mut Context<'a>) -> Node {
    let is_base64 = secret.string_data().is_empty() && items.iter().all(|item| item.value.get().is_some());
    let mut value = |item: &Item<'a>| {
        if is_base64 {
            caused_by(item.value, item.value.as_str().replace(['\r', '\n'], ""))
        } else {
            item.plain(cx)
        }
    };
    let entries = items.iter().map(|item| Entry::new(item.value.key(), value(item)));
    entries
        .chain([Entry::new("encoding", if is_base64 { "base64" } else { "plain" })])
        .collect::<Map>()
        .into()
}

impl<'a> Item<'a> {
    fn plain(self, cx: &mut Context<'a>) -> Node {
        if !self.is_base64 {
            return text(self.value);
        }
        let bytes = self.value.node().and_then(decode_bytes).unwrap_or_default();
        let decoded = String::from_utf8(bytes).unwrap_or_else(|_| {
            let message = format!(
                "the value of {} is not UTF-8 text, which this secret must hold",
                Quoted(self.value.key())
            );
            cx.error(rules::UNSUPPORTED, self.value, message)
                .help("move it to a Secret whose only key is `payload`, which stays base64");
            String::new()
        });
        caused_by(self.value, decoded)
    }
}

impl<'s, 'a> Reference<'s, 'a> {
    pub(super) fn is_in_input(&self) -> bool {
        self.known.is_some()
    }

    /// Whether it has `key`, if that is known.
    pub(super) fn has(&self, key: &str) -> Option<bool> {
        Some(self.known?.key_set.contains(key))
    }

    pub(super) fn uri(&self) -> String {
        format!("cpln://secret/{}", self.name)
    }

    pub(super) fn uri_of(&self, key: &str) -> String {
        format!("{}.{key}", self.uri())
    }

    /// The URI of `key`, with a warning if that is known to be missing.
    pub(super) fn checked_uri_of(&self, key: Text<'a>, cx: &mut Context<'a>) -> String {
        if self.has(key.as_str()) == Some(false) {
            cx.warning(rules::REFERENCE, key, format!("{self} has no key {key}"));
        }
        self.uri_of(key.as_str())
    }

    /// The keys. That they are unknown is an error, unless `source`, which holds the name, is optional.
    pub(super) fn keys_or_report(&self, source: Field<'a>, cx: &mut Context<'a>) -> &'s [&'a str] {
        match (self.known, source.get::<Flag>("optional").is_true()) {
            (Some(known), _) => {
                return if cx.may_copy(known.keys.len(), self.written) { &known.keys } else { &[] };
            }
            (None, true) => {
                cx.skip(self.written, format!("optional {self} is left out: it is not in the input"))
            }
            (None, false) => {
                let message = format!("the keys of {self} are needed, but it is not in the input");
                cx.error(rules::REFERENCE, self.written, message).given(source)
            }
        }
        .help("add the file that defines it");
        &[]
    }
}

/// ``Secret `login` ``.
impl fmt::Display for Reference<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.kind == Kind::Secret { "Secret" } else { "ConfigMap" }, self.written)
    }
}
