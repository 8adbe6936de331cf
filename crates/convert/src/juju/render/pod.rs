//! The pod template, its containers and their pull Secrets.

use podwright_document::view::{Field, Flag, Text, View};
use podwright_document::{Map, Node, map};

use super::Renderer;
use super::metadata::Winner;
use super::resources::name_of;
use crate::juju::{DeploymentType, environment};
use crate::objects::{copy, copy_text, derived, picked, secret_data, unless_empty};
use crate::rules::IMPORT_VALUE;

/// The init containers of a spec, or its main ones.
pub(super) fn containers(spec: Field<'_>, init: bool) -> impl Iterator<Item = Field<'_>> {
    spec.child("containers").items().filter(move |container| container.get::<Flag>("init").is_true() == init)
}

fn image(container: Field<'_>) -> Text<'_> {
    container
        .get::<Text>("image")
        .non_empty()
        .unwrap_or_else(|| container.child("imageDetails").get("imagePath"))
}

/// The host and port that an image's name begins with, if it spells them out.
fn registry(image: &str) -> Option<&str> {
    let (first, _) = image.split_once('/')?;
    (first.contains(['.', ':']) || first == "localhost").then_some(first)
}

impl Renderer<'_> {
    /// Adds a Secret for each container that has a password, and returns the references to them.
    pub(super) fn add_pull_secrets(&mut self, spec: Field<'_>) -> Vec<Node> {
        containers(spec, false)
            .chain(containers(spec, true))
            .filter_map(|it| self.add_pull_secret(it))
            .collect()
    }

    fn add_pull_secret(&mut self, container: Field<'_>) -> Option<Node> {
        let details = container.child("imageDetails");
        let password = details.get::<Text>("password").non_empty()?.as_str();
        let image = image(container).non_empty()?;
        let Some(registry) = registry(image.as_str()) else {
            (self.findings.error(
                IMPORT_VALUE,
                image,
                format!("{image} names no registry to use the password for"),
            ))
            .help("begin it with the registry's host");
            return None;
        };
        let user = details.get::<Text>("username").as_str();
        let login = map! { "Username" => user, "Password" => password, "Email" => "" };
        let config = serde_json::to_string(&map! { "auths" => map! { registry => login } }).ok()?;

        let owner: Text = container.get("name");
        let name = derived(format!("{}-{}-secret", self.app_name(), owner.as_str()), owner);
        let metadata = self.plain_metadata(name.clone());
        let data = map! { ".dockerconfigjson" => secret_data(&config) };
        self.add(
            "v1",
            "Secret",
            metadata,
            &map! { "type" => "kubernetes.io/dockerconfigjson", "data" => data },
        );
        Some(map! { "name" => name })
    }

    /// Also adds the ConfigMaps that hold inline files.
    pub(super) fn pod_template(&mut self, spec: Field<'_>, pull_secrets: Vec<Node>) -> Node {
        let pod = spec.child("kubernetesResources").child("pod");
        let is_stateful = self.application.deployment_type == DeploymentType::Stateful;
        let selector = self.selector().entries().to_vec();
        let metadata = map! {
            "generateName" => (!is_stateful).then(|| format!("{}-", self.app_name())),
            "labels" => self.overlay(Some(pod.child("labels")), selector, Winner::Application),
            "annotations" =>
                self.overlay(Some(pod.child("annotations")), self.common_annotations(), Winner::Application),
        };

        let [init, main] =
            [true, false].map(|init| Node::from_iter(containers(spec, init).map(|it| self.container(it))));
        let account = spec.child("serviceAccount");
        let made = map! {
            "serviceAccountName" => account.is_set().then_some(&self.app),
            "automountServiceAccountToken" => copy(account.child("automountServiceAccountToken")),
            "imagePullSecrets" => unless_empty(pull_secrets),
            "initContainers" => unless_empty(init),
            "containers" => derived(main, spec.child("containers")),
            "volumes" => unless_empty(self.volumes(spec)),
        };
        let written = pod.entries().map(|(entry, _)| entry);
        let written =
            written.filter(|entry| !matches!(&*entry.key, "labels" | "annotations") && !entry.node.is_null());
        map! { "metadata" => metadata, "spec" => written.chain(made.entries()).cloned().collect::<Map>() }
    }

    fn container(&self, container: Field<'_>) -> Node {
        let (env, env_from) = environment::render(container.child("envConfig"));
        let mount = |volume: Field<'_>| {
            derived(
                map! { "name" => self.volume_name(volume), "mountPath" => copy(volume.child("mountPath")) },
                volume,
            )
        };
        let parts = [
            map! { "name" => name_of(container), "image" => copy_text(image(container)) },
            picked(container, &["imagePullPolicy", "command", "args", "workingDir", "ports"]),
            map! {
                "env" => unless_empty(env),
                "envFrom" => unless_empty(env_from),
                "volumeMounts" => unless_empty(Node::from_iter(container.child("volumeConfig").items().map(mount))),
            },
            copy(container.child("kubernetes")),
        ];
        let fields = parts.iter().flat_map(Node::entries).filter(|entry| !entry.node.is_null());
        derived(fields.cloned().collect::<Map>(), container)
    }
}
