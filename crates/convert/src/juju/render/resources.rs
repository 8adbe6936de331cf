//! ConfigMaps, Secrets, webhook configurations and Ingresses.

use podwright_document::view::{Field, Text, View};
use podwright_document::{Node, map};

use super::Renderer;
use super::metadata::{Scope, Winner};
use crate::juju::beta;
use crate::juju::format::WEBHOOK_KEYS;
use crate::objects::{copy, derived, key_of, picked, sorted_entries};
use crate::rules::IMPORT_CONFLICT;

const NO_PREFIX: &str = "model.juju.is/disable-prefix";

impl Renderer<'_> {
    pub(super) fn add_config_maps(&mut self, config_maps: Field<'_>) {
        for (entry, data) in sorted_entries(config_maps) {
            self.add_config_map(key_of(entry), copy(data));
        }
    }

    pub(super) fn add_config_map(&mut self, name: Node, data: Node) {
        let metadata = self.plain_metadata(name);
        self.add("v1", "ConfigMap", metadata, &map! { "data" => data });
    }

    pub(super) fn add_secrets(&mut self, secrets: Field<'_>) {
        for secret in secrets.items() {
            let metadata = self.metadata(name_of(secret), Some(secret), Scope::Namespace, Winner::Author);
            self.add("v1", "Secret", metadata, &picked(secret, &["type", "data", "stringData"]));
        }
    }

    pub(super) fn add_webhooks(&mut self, resources: Field<'_>) {
        let kinds = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
        for (key, kind) in WEBHOOK_KEYS.into_iter().zip(kinds) {
            for item in resources.child(key).items() {
                let is_bare = item.child("annotations").get::<Text>(NO_PREFIX) == "true";
                let name = if is_bare { name_of(item) } else { self.prefixed(&name_of(item)) };
                let metadata = self.metadata(name, Some(item), Scope::Cluster, Winner::Application);
                let written = item.child("webhooks");
                let webhooks: Node =
                    written.items().map(|it| beta::webhook(it, &mut self.findings)).collect();
                let body = map! { "webhooks" => derived(webhooks, written) };
                self.add("admissionregistration.k8s.io/v1", kind, metadata, &body);
            }
        }
    }

    pub(super) fn add_ingresses(&mut self, ingresses: Field<'_>) {
        for ingress in ingresses.items() {
            let name = self.unreserved_name(ingress);
            let metadata = self.metadata(name, Some(ingress), Scope::Namespace, Winner::Application);
            let body = map! { "spec" => beta::ingress(ingress.child("spec")) };
            self.add("networking.k8s.io/v1", "Ingress", metadata, &body);
        }
    }

    /// The name of a Service or an Ingress, which may not be the application's.
    pub(super) fn unreserved_name(&mut self, item: Field<'_>) -> Node {
        let name: Text = item.get("name");
        if name == self.app_name() {
            (self.findings.error(
                IMPORT_CONFLICT,
                name,
                format!("the name {name} is reserved for the application"),
            ))
            .see_origin(&self.app.origin, "its name");
        }
        name_of(item)
    }
}

/// An item's `name`. One that is missing has been reported at this place, and needs no second finding.
pub(super) fn name_of(item: Field<'_>) -> Node {
    let name: Text = item.get("name");
    Node::from(name.as_str()).at(name.origin())
}
