//! Releases' APIs, from the generated source of `k8s-openapi`, where no server is at hand.
//!
//! That crate compiles one release at a time, and its generated text is regular enough to read directly.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use regex::Regex;

use super::{Field, Kind, Release, type_name};

struct Patterns {
    definition: Regex,
    field: Regex,
    json_name: Regex,
    merge_key: Regex,
    kind: Regex,
}

pub(super) fn read(root: &Path) -> Result<BTreeMap<u8, Release>> {
    let patterns = Patterns {
        definition: Regex::new(r"^// Generated from definition (\S+)")?,
        field: Regex::new(r"(?m)^    pub (\w+): (.+),$")?,
        json_name: Regex::new(r#""(\S+)" => Field::Key_(\w+),"#)?,
        merge_key: Regex::new(
            r"list::map\(\s+&mut self\.(\w+),\s+\S+\s+&\[\|lhs, rhs\| lhs\.(\w+) == rhs\.\w+\]",
        )?,
        kind: Regex::new(
            r#"(?s)API_VERSION: [^"]+"(\S+)".+? KIND: [^"]+"(\w+)".+?SEGMENT: [^"]+"(\w+)";\s+type Scope = crate::(Namespace|Cluster)"#,
        )?,
    };
    let mut releases = BTreeMap::new();
    for folder in root.join("src").read_dir()? {
        let folder = folder?;
        if let Some(minor) = folder.file_name().to_string_lossy().strip_prefix("v1_") {
            read_folder(&folder.path(), &patterns, releases.entry(minor.parse()?).or_default())?;
        }
    }
    Ok(releases)
}

fn read_folder(folder: &Path, patterns: &Patterns, release: &mut Release) -> Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            read_folder(&path, patterns, release)?;
        } else {
            read_definition(&std::fs::read_to_string(path)?, patterns, release);
        }
    }
    Ok(())
}

fn read_definition(text: &str, patterns: &Patterns, release: &mut Release) {
    let Some((_, [definition])) = patterns.definition.captures(text).map(|found| found.extract()) else {
        return;
    };
    let own_type = type_name(definition.split('.'));
    let pairs = |pattern: &Regex| -> Vec<[&str; 2]> {
        pattern.captures_iter(text).map(|found| found.extract().1).collect()
    };
    let rust_types: BTreeMap<_, _> = pairs(&patterns.field).into_iter().map(Into::<(_, _)>::into).collect();
    let merge_keys: BTreeMap<_, _> =
        pairs(&patterns.merge_key).into_iter().map(Into::<(_, _)>::into).collect();
    let fields = pairs(&patterns.json_name).into_iter().map(|[name, rust_name]| Field {
        name: name.into(),
        // `apiVersion` and `kind` are constants, not fields.
        type_name: rust_types.get(rust_name).map_or_else(|| "string".into(), |rust| table_type(rust)),
        patch: merge_keys.get(rust_name).map(|key| format!("merge={}", camel_case(key))).unwrap_or_default(),
    });
    if own_type.contains('.') {
        release.types.insert(own_type.clone(), fields.collect());
    }
    if let Some((_, [api_version, name, resource, scope])) =
        patterns.kind.captures(text).map(|found| found.extract())
        && rust_types.get("metadata").is_some_and(|metadata| metadata.ends_with("ObjectMeta"))
        && name != "ComponentStatus"
    {
        let (api_version, name, resource) = (api_version.into(), name.into(), resource.into());
        release.kinds.insert(Kind {
            api_version,
            name,
            resource,
            namespaced: scope == "Namespace",
            type_name: own_type,
        });
    }
}

fn table_type(rust: &str) -> String {
    match rust.strip_suffix('>').and_then(|generic| generic.split_once('<')) {
        Some(("std::vec::Vec", item)) => format!("[]{}", table_type(item)),
        Some(("std::collections::BTreeMap", pair)) => {
            format!("{{}}{}", table_type(pair.trim_start_matches("std::string::String, ")))
        }
        Some((_, inner)) => table_type(inner),
        None => match rust {
            "std::string::String" => "string".into(),
            "crate::ByteString" => "bytes".into(),
            "bool" => "boolean".into(),
            "i32" => "int32".into(),
            "i64" => "int64".into(),
            "f64" => "number".into(),
            path => type_name(path.replace("::", ".").split('.')),
        },
    }
}

fn camel_case(rust_name: &str) -> String {
    heck::AsLowerCamelCase(rust_name).to_string()
}
