//! A profile, and reading one.

mod bounds;
mod expr;
mod format;
mod parameter;
mod pattern;
mod plan;
mod policy;
mod resolve;
mod trial;
mod values;

use std::fmt;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use podwright_document::view::{Field, Flag, Int, Text, View};
use podwright_document::{Document, Findings, Node, Origin, Quoted, Sources, parse, parse_str};

pub(crate) use self::bounds::Limits;
use self::expr::Reader;
pub(crate) use self::expr::{DEFAULT, Expr, FIRST, Form};
pub use self::format::json_schema;
use self::parameter::Parameter;
pub(crate) use self::pattern::FieldPattern;
pub(crate) use self::plan::{Injection, Plan, Roles};
pub(crate) use self::policy::{Grant, Policy, PolicyRule, Reserved};
pub(crate) use self::resolve::Missing;
pub(crate) use self::values::random_hex;
use crate::layout::Layout;
use crate::merge::NodeAffinityPolicy;
use crate::rules::{INVALID_PROFILE, INVALID_TEMPLATE};
use crate::{LoadError, Refusal, only_document};

const BUILT_IN: [(&str, &str); 4] = [
    ("ci-runner", include_str!("../../profiles/ci-runner.yaml")),
    ("kandev", include_str!("../../profiles/kandev.yaml")),
    ("notebook", include_str!("../../profiles/notebook.yaml")),
    ("yuanrong", include_str!("../../profiles/yuanrong.yaml")),
];

/// What a platform adds to its users' pods, and what it forbids them. Load it once and share it.
///
/// The default profile is empty: it adds and forbids nothing.
#[derive(Debug, Default)]
pub struct Profile {
    name: String,
    origin: Origin,
    parameters: Vec<Parameter>,
    pub(crate) kinds: Option<Node>,
    /// Where it is said that a file holds one template and nothing else.
    pub(crate) one_document: Option<Origin>,
    pub(crate) max_bytes: Option<usize>,
    pub(crate) node_affinity: NodeAffinityPolicy,
    pub(crate) parts: Parts,
    pub(crate) policy: Policy,
    pub(crate) finalizers: Option<Expr>,
}

/// What a profile injects.
#[derive(Debug, Default)]
pub(crate) struct Parts {
    pub(crate) object: Option<Expr>,
    pub(crate) pod: Option<Expr>,
    /// By the index of their role.
    pub(crate) containers: Vec<(usize, Expr)>,
    pub(crate) companions: Vec<Expr>,
}

impl Profile {
    /// The built-in profile of this name, or else the file at this path.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is not a valid profile.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        if let Some(text) = Self::built_in_text(&name) {
            return Ok(Self::parse(&format!("<{name}>"), text)?);
        }
        let sources = File::open(path)
            .and_then(|file| Sources::new(&*name, file).collect::<io::Result<Vec<_>>>())
            .map_err(|source| LoadError::Unreadable { path: path.to_owned(), source })?;
        Ok(Self::from_documents(&name, sources.iter().filter_map(parse).collect())?)
    }

    /// The profile in `text`, which findings call `name`.
    ///
    /// # Errors
    ///
    /// With all that is wrong with it.
    pub fn parse(name: &str, text: &str) -> Result<Self, Refusal> {
        Self::from_documents(name, parse_str(name, text))
    }

    /// The names that [`load`](Self::load) knows.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// The file of a built-in profile.
    pub fn built_in_text(name: &str) -> Option<&'static str> {
        BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
    }

    /// The name that the profile gives itself.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn takes_secrets(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.is_secret)
    }

    /// Whether `origin` is in this profile's own text.
    pub(crate) fn holds(&self, origin: &Origin) -> bool {
        self.origin.source().zip(origin.source()).is_some_and(|(own, other)| Arc::ptr_eq(own, other))
    }

    fn from_documents(name: &str, documents: Vec<Document>) -> Result<Self, Refusal> {
        let root = only_document(name, documents).map_err(|mut refusal| {
            let misnamed = refusal.findings.iter_mut().filter(|finding| finding.rule == INVALID_TEMPLATE);
            misnamed.for_each(|finding| finding.rule = INVALID_PROFILE);
            refusal
        })?;
        let mut findings = Findings::new();
        format::check(Field::root(&root), &mut findings);
        let profile = Self::read(Field::root(&root), &mut findings);
        let mut faults = findings.finish(&root);
        faults.dedup_by(|later, earlier| later.field == earlier.field && later.origin == earlier.origin);
        Refusal::on_errors(faults)?;
        Refusal::on_errors(profile.try_out())?;
        Ok(profile)
    }

    fn read(root: Field<'_>, findings: &mut Findings) -> Self {
        let mut parameters = Vec::new();
        for (entry, field) in root.child("parameters").entries() {
            let parameter = Reader { parameters: &parameters, findings }.parameter(entry, field);
            parameters.push(parameter);
        }
        let mut reader = Reader { parameters: &parameters, findings };
        let (template, inject) = (root.child("template"), root.child("inject"));
        for kind in template.child("kinds").items() {
            if Layout::named(Text::new(kind).as_str()).is_none() {
                reader.fault(kind, format!("{kind} is not a kind that has a pod in it"));
            }
        }
        let policy = reader.policy(root);
        let containers = inject.child("containers").entries().filter_map(|(entry, part)| {
            Some((reader.role(&policy.roles, part, &entry.key)?, reader.expr(part)))
        });
        let parts = Parts {
            containers: containers.collect(),
            object: reader.optional(inject.child("object")),
            pod: reader.optional(inject.child("pod")),
            companions: inject.child("companions").items().map(|companion| reader.expr(companion)).collect(),
        };
        Self {
            name: root.get::<Text>("name").as_str().to_owned(),
            origin: root.origin().clone(),
            kinds: template.child("kinds").peek().cloned(),
            one_document: Some(template.get::<Flag>("oneDocument"))
                .filter(|it| it.is_true())
                .map(|it| it.origin().clone()),
            max_bytes: template.get::<Int>("maxBytes").get().and_then(|most| most.try_into().ok()),
            node_affinity: match template.get::<Text>("nodeAffinity").as_str() {
                "intersect" => NodeAffinityPolicy::Intersect,
                _ => NodeAffinityPolicy::Override,
            },
            finalizers: reader.optional(root.child("drift").child("finalizers")),
            parts,
            policy,
            parameters,
        }
    }
}

/// ``profile `kandev` ``, as messages call it.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "profile {}", Quoted(&self.name))
    }
}
