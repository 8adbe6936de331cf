//! Custom resources and their definitions.
//!
//! ```
//! use podwright_check::custom::Definitions;
//! use podwright_check::{Checker, Target};
//! use podwright_document::parse_str;
//!
//! let read = |text| parse_str("backup.yaml", text).remove(0).root.unwrap();
//! let mut definitions = Definitions::new();
//! definitions.add(read("
//! apiVersion: apiextensions.k8s.io/v1
//! kind: CustomResourceDefinition
//! spec:
//!   group: example.com
//!   names: {kind: Backup}
//!   versions:
//!   - name: v1
//!     served: true
//!     schema: {openAPIV3Schema: {type: object, properties: {keep: {type: integer, minimum: 1}}}}
//! "));
//!
//! let checker = Checker::new(Target::default()).with_definitions(definitions);
//! let backup = read("{apiVersion: example.com/v1, kind: Backup, metadata: {name: db}, keep: 0}");
//! let verdict = checker.check(&backup);
//! assert_eq!(verdict.findings[0].message, "`keep` must be at least 1, not `0`");
//! ```

mod catalogue;
mod cel;
mod definition;
mod field_path;
mod formats;
mod instance;
mod limits;
mod pattern;
mod resource;
mod schema;
mod time;
mod unknown_fields;
mod validate;

use std::path::PathBuf;
use std::sync::OnceLock;

use foldhash::HashMap;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Node, Quoted, Rule, one_of};

use self::catalogue::Catalogues;
pub use self::cel::syntax_error as cel_syntax_error;
pub(crate) use self::cel::{Environment, Purpose};
pub(crate) use self::definition::check_definition;
use self::resource::Resource;
use crate::api::apiextensions_v1::{CustomResourceDefinition, CustomResourceDefinitionSpec};
use crate::context::Context;
use crate::rules;

/// A custom resource breaks one of its definition's `x-kubernetes-validations`.
pub const VALIDATION_RULE: Rule = Rule::new("validation-rule");
/// A part of a schema could not be applied, so the server may still refuse the object.
pub const NOT_CHECKED: Rule = Rule::new("not-checked");
/// A definition's schema is not one that the server takes.
pub const INVALID_SCHEMA: Rule = Rule::new("invalid-schema");
/// A definition's CEL does not compile, or may cost too much.
pub const INVALID_EXPRESSION: Rule = Rule::new("invalid-expression");

/// The schemas of custom resources. Each is compiled once, when a resource first needs it.
#[derive(Default)]
pub struct Definitions {
    by_kind: HashMap<String, Vec<Definition>>,
    catalogues: Catalogues,
}

struct Definition {
    object: Node,
    /// One for each version; `None` where it has no schema.
    resources: Vec<OnceLock<Option<Resource>>>,
}

/// Whether `object` is a CustomResourceDefinition.
pub fn is_definition(object: &Node) -> bool {
    let object = CustomResourceDefinition::of(object);
    object.kind() == "CustomResourceDefinition" && object.api_version() == "apiextensions.k8s.io/v1"
}

impl Definitions {
    /// No schemas yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps `object` if it [is a definition](is_definition), and returns whether it is.
    ///
    /// Where several serve the same version of a kind, the last one counts.
    pub fn add(&mut self, object: Node) -> bool {
        if !is_definition(&object) {
            return false;
        }
        let spec = CustomResourceDefinition::of(&object).spec();
        let resources = spec.versions().iter().map(|_| OnceLock::new()).collect();
        self.by_kind
            .entry(spec.names().kind().as_str().into())
            .or_default()
            .push(Definition { object, resources });
        true
    }

    /// Looks in `folder` for the JSON Schema of each kind that has no definition, after earlier folders.
    pub fn add_catalogue(&mut self, folder: impl Into<PathBuf>) {
        self.catalogues.add(folder.into());
    }

    /// Checks `object`, and returns whether there was a schema to judge it by.
    pub(crate) fn check(&self, object: Field<'_>, cx: &mut Context<'_>) -> bool {
        let [api_version, kind]: [Text; 2] = ["apiVersion", "kind"].map(|key| object.get(key));
        let (group, version) = api_version.as_str().split_once('/').unwrap_or_default();
        let definitions = self.by_kind.get(kind.as_str()).into_iter().flatten().rev();
        let mut definitions = definitions.filter(|definition| definition.spec().group() == group);

        if let Some(resource) = definitions.clone().find_map(|definition| definition.resource(version)) {
            resource.check(object, cx);
            return true;
        }
        // A definition without schemas is a patch or a stub, and may not list every version.
        if let Some(definition) = definitions.find(|definition| definition.is_whole()) {
            definition.report_unserved(api_version, kind, cx);
            return true;
        }
        self.catalogues.with(api_version.as_str(), kind.as_str(), |found| {
            match found {
                Some(Ok(resource)) => resource.check(object, cx),
                Some(Err(reason)) => {
                    cx.warning(
                        NOT_CHECKED,
                        kind,
                        format!("the schema of {kind} cannot be read from {reason}"),
                    );
                }
                None => {}
            }
            matches!(found, Some(Ok(_)))
        })
    }
}

impl Definition {
    fn spec(&self) -> CustomResourceDefinitionSpec<'_> {
        CustomResourceDefinition::of(&self.object).spec()
    }

    fn is_whole(&self) -> bool {
        let versions = self.spec().versions();
        !versions.is_empty() && versions.iter().all(|version| version.schema().open_apiv3_schema().is_set())
    }

    fn resource(&self, name: &str) -> Option<&Resource> {
        let mut versions = self.spec().versions().iter().zip(&self.resources);
        let (version, compiled) =
            versions.find(|(version, _)| version.name() == name && version.served().is_true())?;
        let compile = || {
            let schema = version.schema().open_apiv3_schema().node()?;
            Some(Resource::from_definition(version, schema, self.spec().scope() != "Cluster"))
        };
        compiled.get_or_init(compile).as_ref()
    }

    #[cold]
    fn report_unserved(&self, api_version: Text<'_>, kind: Text<'_>, cx: &mut Context<'_>) {
        let spec = self.spec();
        let served = spec.versions().iter().filter(|version| version.served().is_true());
        let served: Vec<_> =
            served.map(|version| format!("{}/{}", spec.group().as_str(), version.name().as_str())).collect();
        let draft = cx
            .error(
                rules::API_VERSION,
                api_version,
                format!("the definition of {kind} does not serve {api_version}"),
            )
            .see_origin(spec.names().kind().origin(), "defined here");
        if !served.is_empty() {
            draft.help(format!("use {}", one_of(served.iter().map(String::as_str))));
        }
    }
}

/// What to call a field in a message.
fn subject(field: Field<'_>) -> String {
    if field.key().is_empty() { "the object".into() } else { Quoted(field.key()).to_string() }
}
