//! The pod's volumes.

use foldhash::HashSet;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Map, Node, map};

use super::Renderer;
use super::resources::name_of;
use crate::juju::validate::sources;
use crate::objects::{copy, derived, keyed, renamed};

impl Renderer<'_> {
    /// A volume of inline files has the name of its ConfigMap.
    pub(super) fn volume_name(&self, volume: Field<'_>) -> Node {
        let name: Text = volume.get("name");
        match sources(volume).next() {
            Some(source) if source.key() == "files" => {
                derived(format!("{}-{}-config", self.app_name(), name.as_str()), name)
            }
            _ => name_of(volume),
        }
    }

    /// One volume for each name, in the order of first mention.
    pub(super) fn volumes(&mut self, spec: Field<'_>) -> Vec<Node> {
        let mut seen = HashSet::default();
        let entries = spec.child("containers").items().flat_map(|it| it.child("volumeConfig").items());
        entries.filter(|it| seen.insert(it.get::<Text>("name").as_str())).map(|it| self.volume(it)).collect()
    }

    fn volume(&mut self, volume: Field<'_>) -> Node {
        let name = self.volume_name(volume);
        let reference = |source, name| {
            renamed(source, &[("name", name), ("defaultMode", "defaultMode"), ("files", "items")])
        };
        let (key, source) = match sources(volume).next() {
            Some(files) if files.key() == "files" => ("configMap", self.inline_files(&name, files)),
            Some(source) if source.key() == "configMap" => ("configMap", reference(source, "name")),
            Some(source) if source.key() == "secret" => ("secret", reference(source, "secretName")),
            Some(source) => (source.key(), copy(source)),
            // The lack of a source has been reported, and the mounts need a volume.
            None => ("emptyDir", map! {}),
        };
        derived(map! { "name" => name, key => source }, volume)
    }

    /// Adds the ConfigMap of `files`, and returns the source that mounts it.
    fn inline_files(&mut self, name: &Node, files: Field<'_>) -> Node {
        let named = files.items().filter(|file| !file.get::<Text>("path").is_empty());
        let content = |file: Field<'_>| {
            let content: Text = file.get("content");
            keyed(&copy(file.child("path")), derived(content.as_str(), content))
        };
        self.add_config_map(name.clone(), derived(named.clone().map(content).collect::<Map>(), files));
        let item = |file| renamed(file, &[("path", "key"), ("path", "path"), ("mode", "mode")]);
        map! { "name" => name, "items" => named.map(item).collect::<Node>() }
    }
}
