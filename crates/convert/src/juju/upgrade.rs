//! Rewriting a pod spec in version 3. Every value keeps the place where it was written.

use podwright_document::{Entry, Map, Node, Value, map};

use super::beta;
use super::format::{POD, PROBES_AND_SECURITY, ROLE, Version, WEBHOOK_KEYS};
use crate::objects::{items_mut, key_of, rename, set_default, take, unless_empty};
use crate::shape::Key;

const RESOURCES: &str = "kubernetesResources";
const DEFINITIONS: &str = "customResourceDefinitions";

pub(super) fn to_version_3(mut spec: Node, version: Version) -> Node {
    if version == Version::Legacy {
        legacy_to_2(&mut spec);
    }
    if version != Version::Three {
        version_2_to_3(&mut spec);
    }
    take(&mut spec, "omitServiceFrontend");
    take(&mut spec, "version");
    spec.as_map_mut().into_iter().for_each(|spec| spec.entries_mut().insert(0, Entry::new("version", 3)));

    let path = ["service", "updateStrategy", "rollingUpdate"];
    let update = path.iter().try_fold(&mut spec, |node, key| node.get_mut(key)).and_then(Node::as_map_mut);
    for Entry { node, .. } in update.into_iter().flat_map(Map::entries_mut) {
        if let Some(count) = node.as_str().and_then(|text| text.parse::<i32>().ok()) {
            node.value = Value::Int(count.into());
        }
    }
    spec
}

fn legacy_to_2(spec: &mut Node) {
    let upgrade = |container: &mut Node, is_init: bool| {
        take(container, "init");
        set_default(container, "init", is_init.then_some(true));
        let moved = split_off(container, PROBES_AND_SECURITY);
        set_default(container, "kubernetes", moved);
    };
    items_mut(spec, "containers").for_each(|container| upgrade(container, false));
    items_mut(spec, "initContainers").for_each(|container| upgrade(container, true));
    let mut init = take(spec, "initContainers");
    let containers = spec.get_mut("containers").and_then(Node::as_list_mut);
    if let Some((containers, init)) = containers.zip(init.as_mut().and_then(Node::as_list_mut)) {
        containers.append(init);
    }
    take(spec, "serviceAccountName");
    take(spec, "automountServiceAccountToken");
    let definitions = take(spec, DEFINITIONS).map(unless_empty);
    let resources = map! { "pod" => split_off(spec, POD), DEFINITIONS => definitions };
    set_default(spec, RESOURCES, unless_empty(resources));
}

fn version_2_to_3(spec: &mut Node) {
    for container in items_mut(spec, "containers") {
        rename(container, "config", "envConfig");
        rename(container, "files", "volumeConfig");
        for files in items_mut(container, "volumeConfig").filter_map(|volume| volume.get_mut("files")) {
            list_entries(files, "path", "content");
            files.as_list_mut().into_iter().flatten().for_each(|file| set_default(file, "content", ""));
        }
    }
    spec.get_mut("serviceAccount").into_iter().for_each(account);

    let Some(resources) = spec.get_mut(RESOURCES) else { return };
    items_mut(resources, "serviceAccounts").for_each(account);
    for key in WEBHOOK_KEYS {
        resources.get_mut(key).into_iter().for_each(|map| list_entries(map, "name", "webhooks"));
    }
    resources.get_mut(DEFINITIONS).into_iter().for_each(|map| list_entries(map, "name", "spec"));
    items_mut(resources, DEFINITIONS)
        .filter_map(|it| it.get_mut("spec"))
        .for_each(beta::keep_definition_beta);
}

fn account(account: &mut Node) {
    let role = split_off(account, ROLE).at(&account.origin);
    set_default(account, "roles", vec![role]);
}

/// Turns a map into a list that is sorted by key, with each key and value under these names.
fn list_entries(map: &mut Node, key: &str, value: &str) {
    let Some(entries) = map.as_map_mut().map(Map::entries_mut) else { return };
    entries.sort_unstable_by(|one, other| one.key.cmp(&other.key));
    let item = |entry: Entry| map! { key => key_of(&entry), value => entry.node }.at(&entry.key_origin);
    map.value = Value::List(entries.drain(..).map(item).collect());
}

/// Moves the fields with these `keys` into a map of their own, which is null if there are none.
fn split_off(from: &mut Node, keys: &[Key]) -> Node {
    let entries = from.as_map_mut().map(Map::entries_mut).into_iter();
    let is_moved = |entry: &mut Entry| keys.iter().any(|key| key.name == entry.key);
    let moved = entries.flat_map(|entries| entries.extract_if(.., is_moved));
    unless_empty(moved.filter(|entry| !entry.node.is_null()).collect::<Map>())
}
