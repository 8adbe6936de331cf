//! Manifests to time `check` on.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, ensure};
use serde_json::json;

const APPLICATION: &str = include_str!("application.yaml");
const FILES_PER_FOLDER: usize = 20;

/// An endless supply of documents, each ending in a line break.
#[derive(Clone)]
pub(super) struct Manifests(Rc<dyn Fn(usize) -> String>);

impl Manifests {
    pub(super) fn new(document: impl Fn(usize) -> String + 'static) -> Self {
        Self(Rc::new(document))
    }

    /// The objects of one application after another.
    pub(super) fn valid() -> Self {
        let objects = documents(APPLICATION);
        Self::new(move |index| {
            let object = objects.get(index % objects.len()).map_or("", String::as_str);
            object.replace("NAME", &format!("shop-{}", index / objects.len()))
        })
    }

    /// The same, each with a bad name and a misspelt field.
    pub(super) fn invalid() -> Self {
        let Self(valid) = Self::valid();
        Self::new(move |index| {
            valid(index).replacen("name: shop-", "name: Shop:", 1).replacen("labels:", "lables:", 1)
        })
    }

    /// Deployments, indented as kubectl writes JSON.
    pub(super) fn json() -> Self {
        Self::new(|index| {
            let labels = json!({ "app.kubernetes.io/name": format!("shop-{index}"), "tier": "web" });
            let env: Vec<_> =
                (0..6).map(|n| json!({ "name": format!("SETTING_{n}"), "value": "on" })).collect();
            let container = json!({
                "name": "web", "image": "registry.example/shop:1.4.2", "env": env,
                "ports": [{ "name": "http", "containerPort": 8080 }],
                "resources": { "requests": { "cpu": "100m", "memory": "64Mi" }, "limits": { "memory": "1Gi" } },
                "readinessProbe": { "httpGet": { "path": "/ready", "port": "http" } },
            });
            let template = json!({ "metadata": { "labels": labels }, "spec": { "containers": [container] } });
            let deployment = json!({
                "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": format!("shop-{index}") },
                "spec": { "replicas": 2, "selector": { "matchLabels": labels }, "template": template },
            });
            format!("{deployment:#}\n")
        })
    }

    /// The documents of a folder's YAML files, over and over.
    pub(super) fn from_folder(folder: &Path) -> Result<Self> {
        let mut all = Vec::new();
        for entry in ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
                all.extend(documents(&fs::read_to_string(path)?));
            }
        }
        ensure!(!all.is_empty(), "{} holds no YAML", folder.display());
        Ok(Self::new(move |index| all.get(index % all.len()).cloned().unwrap_or_default()))
    }

    /// Writes one stream of at least `bytes`.
    pub(super) fn write_stream(&self, file: &Path, bytes: usize) -> Result<()> {
        let (mut out, mut written) = (BufWriter::new(File::create(file)?), 0);
        for document in (0..).map(&*self.0) {
            write!(out, "---\n{document}")?;
            written += document.len();
            if written >= bytes {
                break;
            }
        }
        Ok(out.flush()?)
    }

    /// Writes a file for each document.
    pub(super) fn write_tree(&self, root: &Path, files: usize) -> Result<()> {
        for index in 0..files {
            let folder = root.join(format!("team-{}", index / FILES_PER_FOLDER));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("{index}.yaml")), self.0(index))?;
        }
        Ok(())
    }
}

fn documents(stream: &str) -> Vec<String> {
    let documents = stream.trim_start_matches("---\n").split("\n---\n").map(str::trim_end);
    documents.filter(|document| !document.is_empty()).map(|document| format!("{document}\n")).collect()
}
