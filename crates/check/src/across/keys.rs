//! The keys that pods ask of ConfigMaps and Secrets.

use compact_str::CompactString;
use podwright_document::view::{Field, Flag, List, Text, View};
use podwright_document::{Finding, Quoted, closest, one_of};

use super::facts::{Details, Facts, literal};
use super::place::{Place, Route};
use super::rules::MISSING_KEY;
use super::scope::Scope;
use crate::api::core_v1::{KeyToPath, PodSpec};

/// The most keys that a hint lists.
const MOST_LISTED: usize = 8;

/// The keys of a ConfigMap or Secret, sorted.
#[derive(Debug)]
pub(super) struct Keys(Vec<CompactString>);

/// A key without which a pod does not start.
#[derive(Debug)]
pub(super) struct KeyReference {
    kind: &'static str,
    name: CompactString,
    key: CompactString,
    place: Place,
}

impl Keys {
    /// `None` if the keys are not all known: an empty object or a token is there for a controller to fill.
    pub(super) fn of(object: Field<'_>) -> Option<Self> {
        let entries =
            ["data", "stringData", "binaryData"].into_iter().flat_map(|map| object.child(map).entries());
        let keys =
            entries.map(|(entry, _)| (!entry.key.contains(['$', ':', '=', ' '])).then(|| entry.key.clone()));
        let mut keys: Vec<_> = keys.collect::<Option<_>>()?;
        keys.sort_unstable();
        let is_token = object.get::<Text>("type") == "kubernetes.io/service-account-token";
        (!keys.is_empty() && !is_token).then_some(Self(keys))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(CompactString::as_str)
    }
}

/// A ConfigMap or Secret as a pod names it.
#[derive(Clone, Copy)]
struct Store<'a> {
    kind: &'static str,
    name: Text<'a>,
    optional: Flag<'a>,
}

impl<'a> Store<'a> {
    fn config_map(name: Text<'a>, optional: Flag<'a>) -> Self {
        Self { kind: "ConfigMap", name, optional }
    }

    fn secret(name: Text<'a>, optional: Flag<'a>) -> Self {
        Self { kind: "Secret", name, optional }
    }

    fn key(self, key: Text<'a>, route: Route) -> Option<KeyReference> {
        let name = literal(self.name).filter(|_| !self.optional.is_true())?.into();
        Some(KeyReference { kind: self.kind, name, key: literal(key)?.into(), place: Place::of(key, route)? })
    }

    fn items(
        self,
        items: List<'a, KeyToPath<'a>>,
        route: Route,
        piece: &'static str,
    ) -> impl Iterator<Item = KeyReference> {
        items
            .iter()
            .enumerate()
            .filter_map(move |(index, item)| self.key(item.key(), route.item(piece, index).then("key")))
    }
}

pub(super) fn references(spec: PodSpec<'_>, route: Route) -> Vec<KeyReference> {
    let mut found = Vec::new();
    for (piece, containers) in
        [("initContainers[]", spec.init_containers()), ("containers[]", spec.containers())]
    {
        for (index, container) in containers.iter().enumerate() {
            for (position, variable) in container.env().iter().enumerate() {
                let Some(source) = variable.value_from().present() else { continue };
                let route = route.item(piece, index).item("env[]", position);
                let (config, secret) = (source.config_map_key_ref(), source.secret_key_ref());
                let store = Store::config_map(config.name(), config.optional());
                found.extend(store.key(config.key(), route.then("valueFrom.configMapKeyRef.key")));
                let store = Store::secret(secret.name(), secret.optional());
                found.extend(store.key(secret.key(), route.then("valueFrom.secretKeyRef.key")));
            }
        }
    }
    for (index, volume) in spec.volumes().iter().enumerate() {
        let route = route.item("volumes[]", index);
        let (config, secret) = (volume.config_map(), volume.secret());
        found.extend(Store::config_map(config.name(), config.optional()).items(
            config.items(),
            route,
            "configMap.items[]",
        ));
        found.extend(Store::secret(secret.secret_name(), secret.optional()).items(
            secret.items(),
            route,
            "secret.items[]",
        ));
        for (position, source) in volume.projected().sources().iter().enumerate() {
            let route = route.item("projected.sources[]", position);
            let (config, secret) = (source.config_map(), source.secret());
            found.extend(Store::config_map(config.name(), config.optional()).items(
                config.items(),
                route,
                "configMap.items[]",
            ));
            found.extend(Store::secret(secret.name(), secret.optional()).items(
                secret.items(),
                route,
                "secret.items[]",
            ));
        }
    }
    found.shrink_to_fit();
    found
}

pub(super) fn check(object: &Facts, scope: &Scope<'_, '_>, report: &mut impl FnMut(Finding)) {
    let Details::Workload(_, references) = &object.details else { return };
    for KeyReference { kind, name, key, place } in references {
        let stores = scope.named(&object.identity.neighbour(kind, name));
        let lacks_key = |store: &&Facts| matches!(&store.details, Details::Keys(keys) if keys.0.binary_search(key).is_err());
        let Some(store @ Facts { details: Details::Keys(keys), .. }) = stores.first() else { continue };
        if !stores.iter().all(lacks_key) {
            continue;
        }
        let help = match closest(key, keys.names()) {
            Some(near) => format!("did you mean {}?", Quoted(near)),
            None if keys.0.len() <= MOST_LISTED => format!("add the key, or use {}", one_of(keys.names())),
            None => "add the key, or set `optional: true`".to_owned(),
        };
        let message = format!("{} has no key {}, so the pod will not start", store.identity, Quoted(key));
        report(
            place
                .warning(MISSING_KEY, message)
                .with_related(store.name.origin(), "defined here")
                .with_help(help),
        );
    }
}
