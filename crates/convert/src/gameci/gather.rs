//! Making one tree of a build's scattered parts: the file, YAML in its strings, hook files and variables.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use podwright_document::{Entry, FieldPath, Finding, Map, Node, Quoted, Step, Value, map};

use super::inputs::{HOOKS, PASSED_ON, SETTINGS, SYNONYMS};
use super::variables::upper_snake;
use super::{Caller, secrets};
use crate::Input;
use crate::input::{argument, embedded};
use crate::objects::{as_typed, changed_key, key_of};
use crate::rules::{IMPORT_CONFLICT, IMPORT_FORMAT, IMPORT_REFERENCE, IMPORT_VALUE};

/// Prefixes of the names of the action's own cache and deployment steps.
const BUILT_IN_STEPS: [&str; 4] = ["aws-s3-", "rclone-", "steam-deploy-", "debug-cache"];

pub(super) fn gather(root: &mut Node, caller: &Caller, problems: &mut Vec<Finding>) {
    secrets::mark_in_file(root);
    root.get_mut("env").into_iter().for_each(restore_names);
    let Some(inputs) = root.as_map_mut() else { return };
    let is_blank = |node: &Node| node.is_null() || node.as_str() == Some("");
    let is_input = |name: &str| super::inputs::ALL.iter().copied().flatten().any(|key| key.name == name);
    inputs.entries_mut().retain(|entry| !(is_blank(&entry.node) && is_input(&entry.key)));
    unite_synonyms(inputs, problems);
    fill_from_environment(inputs, caller);

    for entry in inputs.entries_mut() {
        let mut found = Vec::new();
        match &*entry.key {
            "commandHookFiles" => read_files(&mut entry.node, "command-hooks", caller, &mut found),
            "containerHookFiles" => read_files(&mut entry.node, "container-hooks", caller, &mut found),
            name if HOOKS.iter().any(|key| key.name == name) && entry.node.as_str().is_some() => {
                entry.node = embedded(name, &entry.node, &mut found).unwrap_or_default();
            }
            _ => {}
        }
        if HOOKS.iter().any(|key| key.name == entry.key) {
            secrets::mark_in_hooks(&entry.node);
            match entry.node.as_list_mut() {
                Some(hooks) => hooks.iter_mut().for_each(list_secrets),
                None => list_secrets(&mut entry.node),
            }
        }
        problems.extend(found.into_iter().map(|finding| under(entry, finding)));
    }
    list_secrets(root);
}

/// Gives a finding about an input's own text the path of that input.
fn under(input: &Entry, mut finding: Finding) -> Finding {
    if finding.origin.file() == input.key_origin.file() {
        let written = input.key_origin.spelling().unwrap_or(&input.key).trim_matches(['"', '\'']);
        let steps = std::iter::once(Step::Key(written.into())).chain(finding.field.steps).collect();
        finding.field = FieldPath { steps };
    }
    finding
}

fn unite_synonyms(inputs: &mut Map, problems: &mut Vec<Finding>) {
    for (synonym, name) in SYNONYMS {
        let Some(entry) = inputs.remove(synonym) else { continue };
        let Some(other) = inputs.entry(name) else {
            inputs.entries_mut().push(Entry { key: name.into(), ..entry });
            continue;
        };
        let message = format!("`{synonym}` and `{name}` are two names of one input");
        let conflict = Finding::error(IMPORT_CONFLICT, entry.key_origin.clone(), message)
            .with_related(other.key_origin.clone(), "also given here");
        problems.push(under(&entry, conflict));
    }
}

/// The action looks for an input that its workflow leaves out under the input's name, then in upper case.
fn fill_from_environment(inputs: &mut Map, caller: &Caller) {
    let names = [SETTINGS, HOOKS, PASSED_ON].into_iter().flatten().map(|key| key.name);
    // Neither has an effect here, and a machine may well set them for something else.
    let names = names.filter(|name| !matches!(*name, "kubeConfig" | "providerStrategy"));
    let lookups = names.map(|name| (name, [name.to_owned(), upper_snake(name)]));
    for (name, variables) in
        lookups.chain([("runNumber", ["GITHUB_RUN_NUMBER", "RUN_NUMBER"].map(String::from))])
    {
        let is_written = inputs.get(name).is_some()
            || name == "customImage" && inputs.get("image").is_some()
            || PASSED_ON.iter().any(|key| key.name == name) && names_variable(inputs, &upper_snake(name));
        let found = variables.iter().find_map(|variable| Some((variable, caller.ambient(variable)?)));
        if let Some((variable, value)) = found.filter(|_| !is_written) {
            let node = argument(&format!("${variable}"), value);
            if secrets::is_sensitive(&upper_snake(name)) {
                node.origin.mark_secret();
            }
            inputs.insert(name, node);
        }
    }
}

fn names_variable(inputs: &Map, variable: &str) -> bool {
    ["env", "secrets"].iter().any(|key| inputs.get(key).is_some_and(|map| map.get(variable).is_some()))
}

/// Replaces a list of file stems by the entries of those files, in the order of their names.
fn read_files(stems: &mut Node, folder: &str, caller: &Caller, problems: &mut Vec<Finding>) {
    let texts: Option<Vec<&str>> =
        stems.as_list().unwrap_or(std::slice::from_ref(stems)).iter().map(as_typed).collect();
    if texts.is_none() {
        let message = "expected the names of files, with commas between them or in a list";
        problems.push(Finding::error(IMPORT_FORMAT, stems.origin.clone(), message));
    }
    let names = texts.into_iter().flatten().flat_map(|text| text.split(',')).map(str::trim);
    let files: BTreeSet<String> =
        names.filter(|stem| !stem.is_empty()).map(|stem| format!("{stem}.yaml")).collect();

    let mut entries = Vec::new();
    for file in files {
        let path = Path::new("game-ci").join(folder).join(&file);
        if file.contains(['/', '\\']) {
            let message = format!("{} is not the name of a file in `game-ci/{folder}`", Quoted(&file));
            problems.push(Finding::error(IMPORT_VALUE, stems.origin.clone(), message));
            continue;
        }
        match read(caller.repository.as_deref(), &path).map(|input| input.into_root(problems)) {
            Ok(Some(Node { value: Value::List(items), .. })) => entries.extend(items),
            Ok(single) => entries.extend(single),
            Err(error) => {
                let message = format!("cannot read {}: {error}", Quoted(&path.to_string_lossy()));
                let mut finding = Finding::error(IMPORT_REFERENCE, stems.origin.clone(), message);
                if folder == "container-hooks" && BUILT_IN_STEPS.iter().any(|name| file.starts_with(name)) {
                    finding = finding.with_help("the action's own steps are not built in; write this file");
                }
                problems.push(finding);
            }
        }
    }
    stems.value = Value::List(entries);
}

fn read(repository: Option<&Path>, path: &Path) -> std::io::Result<Input> {
    let path = repository.ok_or_else(|| std::io::Error::other("no repository was given"))?.join(path);
    Input::read(&path.strip_prefix(".").unwrap_or(&path).to_string_lossy(), File::open(&path)?)
}

/// A variable named `N` or `ON` keeps its name, as values keep their text.
fn restore_names(variables: &mut Node) {
    for entry in variables.as_map_mut().into_iter().flat_map(Map::entries_mut) {
        if let Some(typed) = changed_key(entry) {
            entry.key = typed.into();
        }
    }
}

/// Rewrites `secrets: {NAME: value}` as the list that the action knows.
fn list_secrets(owner: &mut Node) {
    let Some(secrets) = owner.get_mut("secrets").filter(|secrets| secrets.as_map().is_some()) else { return };
    restore_names(secrets);
    let as_item = |entry: &Entry| {
        let mut item = if entry.node.as_map().is_some() {
            entry.node.clone()
        } else {
            map! { "value" => &entry.node }
        };
        if let Some(fields) = item.as_map_mut().filter(|fields| fields.get("name").is_none()) {
            fields.insert("name", key_of(entry));
        }
        item.at(&entry.key_origin)
    };
    secrets.value = Value::List(secrets.entries().iter().map(as_item).collect());
}
