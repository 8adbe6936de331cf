//! Ordinary manifests, which a charm may supply in place of a pod spec.

use foldhash::HashMap;
use podwright_check::schema::{Kind, group_of};
use podwright_document::view::{Field, Text, View};
use podwright_document::{Finding, Node};

use super::Renderer;
use super::custom::{known_definitions, scope_of};
use super::metadata::Scope;
use crate::rules::IMPORT_REFERENCE;

fn type_of(object: Field<'_>) -> [&str; 2] {
    ["apiVersion", "kind"].map(|key| object.get::<Text>(key).as_str())
}

impl Renderer<'_> {
    pub(super) fn add_manifests(&mut self, manifests: Field<'_>) {
        let objects = manifests.node().map_or(&[][..], Node::items);
        let custom_scopes: HashMap<_, _> = known_definitions(self.application, objects)
            .map(|it| ((it.spec().group().as_str(), it.spec().names().kind().as_str()), scope_of(it.spec())))
            .collect();
        for object in manifests.items() {
            let [api_version, kind] = type_of(object);
            let scope = match Kind::find(api_version, kind) {
                Some(built_in) if !built_in.namespaced => Some(Scope::Cluster),
                _ => custom_scopes.get(&(group_of(api_version), kind)).copied(),
            };
            self.adopt(object, scope.unwrap_or(Scope::Namespace), false);
        }

        let wanted = self.application.deployment_type.kind();
        if !manifests.items().any(|object| matches!(type_of(object), [_, kind] if kind == wanted)) {
            let message = format!("none of the manifests is a {wanted}");
            let missing = Finding::error(IMPORT_REFERENCE, manifests.origin().clone(), message);
            self.problems.push(missing.with_help("add one, or pass the `--deployment-type` of the workload"));
        }
        if let Some(units) = self.application.units {
            self.warn_of_unused("--units", &units.to_string(), "raw manifests have their own `replicas`");
        }
        self.warn_of_service_settings();
    }
}
