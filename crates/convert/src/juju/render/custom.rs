//! Custom resources and their definitions.

use foldhash::HashMap;
use podwright_check::api::apiextensions_v1::{CustomResourceDefinition, CustomResourceDefinitionSpec};
use podwright_check::custom::is_definition;
use podwright_check::rules::CLUSTER_STATE;
use podwright_check::schema::group_of;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Node, Quoted, map};

use super::Renderer;
use super::metadata::{Scope, Winner};
use super::resources::name_of;
use crate::juju::{Application, beta};
use crate::objects::sorted_entries;
use crate::rules::IMPORT_REFERENCE;

/// The cluster's definitions, and then those among `objects`.
pub(super) fn known_definitions<'a>(
    application: &'a Application,
    objects: &'a [Node],
) -> impl Iterator<Item = CustomResourceDefinition<'a>> {
    application.definitions.iter().flatten().chain(objects).filter(|it| is_definition(it)).map(View::of)
}

pub(super) fn scope_of(spec: CustomResourceDefinitionSpec<'_>) -> Scope {
    if spec.scope() == "Cluster" { Scope::Cluster } else { Scope::Namespace }
}

impl Renderer<'_> {
    pub(super) fn add_custom(&mut self, resources: Field<'_>) {
        let first = self.objects.len();
        for item in
            resources.child("customResourceDefinitions").items().filter(|it| it.child("spec").is_set())
        {
            let metadata = self.metadata(name_of(item), Some(item), Scope::Cluster, Winner::Application);
            let body = map! { "spec" => beta::definition(item.child("spec")) };
            self.add("apiextensions.k8s.io/v1", "CustomResourceDefinition", metadata, &body);
        }
        let own = self.objects.get(first..).unwrap_or_default().to_vec();
        let by_name: HashMap<_, _> = known_definitions(self.application, &own)
            .map(|it| (it.metadata().name().as_str(), it.spec()))
            .collect();

        for (_, list) in sorted_entries(resources.child("customResources")) {
            let definition = by_name.get(list.key()).copied();
            if definition.is_none() {
                self.report_undefined(list);
            }
            for resource in list.items() {
                self.check_served(resource, list.key(), definition);
                self.adopt(resource, definition.map_or(Scope::Namespace, scope_of), true);
            }
        }
    }

    fn report_undefined(&mut self, list: Field<'_>) {
        let name = Quoted(list.key());
        if self.application.definitions.is_some() {
            let message = format!("neither the spec nor `--crds` has the definition {name}");
            self.findings.error(IMPORT_REFERENCE, list, message).on_key();
        } else {
            let message = format!("the spec has no definition {name}, so the cluster must have it");
            (self.findings.warning(CLUSTER_STATE, list, message).on_key())
                .help("pass it with `--crds` to have these resources checked");
        }
    }

    fn check_served(
        &mut self,
        resource: Field<'_>,
        name: &str,
        spec: Option<CustomResourceDefinitionSpec<'_>>,
    ) {
        let [api_version, kind]: [Text; 2] = ["apiVersion", "kind"].map(|key| resource.get(key));
        let version = api_version.as_str().rsplit('/').next().unwrap_or_default();
        let group = spec.map_or(name.split_once('.').map(|(_, group)| group), |spec| spec.group().get());
        let is_served = spec.is_none_or(|spec| {
            spec.versions().iter().any(|it| it.name() == version && it.served().is_true())
        });
        let name = Quoted(name);
        if !is_served || group != Some(group_of(api_version.as_str())) {
            self.findings.error(
                IMPORT_REFERENCE,
                api_version,
                format!("{name} does not serve {api_version}"),
            );
        }
        if let Some(defined) = spec.and_then(|spec| spec.names().kind().get()).filter(|&it| kind != it) {
            self.findings.error(
                IMPORT_REFERENCE,
                kind,
                format!("{name} defines {}, not {kind}", Quoted(defined)),
            );
        }
    }
}
