//! The verdict on one object.

use podwright_document::view::{Field, View};
use podwright_document::{Finding, Findings, Node, has_errors};

use crate::api::Workload;
use crate::api::meta_v1::ObjectMeta;
use crate::context::Context;
use crate::custom::Definitions;
use crate::decode::decode;
use crate::identify::{Identity, identify};
use crate::pod_security::{self, Level};
use crate::schema::Type;
use crate::{Target, kinds, warnings};

/// Gives the verdict of a strict dry-run create. It is cheap to make, and can be shared between threads.
#[derive(Default)]
pub struct Checker {
    target: Target,
    pod_security: Option<Level>,
    definitions: Definitions,
}

/// What the server would say about an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Whether it would be accepted.
    pub status: Status,
    /// Its errors and warnings, in reading order.
    pub findings: Vec<Finding>,
}

/// Whether an object would be accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// There is no error.
    Valid,
    /// There is an error.
    Invalid,
    /// It is a custom resource whose schema is not known.
    Skipped,
}

impl Checker {
    /// A checker that answers as `target` would.
    pub fn new(target: Target) -> Self {
        Self { target, ..Self::default() }
    }

    /// Also enforces a Pod Security Standard, on pods and on every template.
    #[must_use]
    pub fn with_pod_security(self, level: Option<Level>) -> Self {
        Self { pod_security: level, ..self }
    }

    /// Also checks the custom resources that `definitions` describe.
    #[must_use]
    pub fn with_definitions(self, definitions: Definitions) -> Self {
        Self { definitions, ..self }
    }

    /// The server that this checker answers as.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The custom resources that it knows.
    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// The custom resources that it knows, to add to.
    pub fn definitions_mut(&mut self) -> &mut Definitions {
        &mut self.definitions
    }

    /// The verdict on `object`.
    pub fn check(&self, object: &Node) -> Verdict {
        self.check_with(object, Findings::new())
    }

    /// The verdict on `object`, given the caller's own findings about it and the fields that it has
    /// declared [unknown](Findings::unknown).
    pub fn check_with(&self, object: &Node, mut findings: Findings) -> Verdict {
        let was_judged = self.judge(Field::root(object), &mut Context::new(&self.target, &mut findings));
        let findings = findings.finish(object);
        let status = match (has_errors(&findings), was_judged) {
            (true, _) => Status::Invalid,
            (false, true) => Status::Valid,
            (false, false) => Status::Skipped,
        };
        Verdict { status, findings }
    }

    /// Decodes a part of an object strictly, such as `core_v1::Container::SCHEMA`, with no other rule.
    pub fn decode<'a>(&self, field: impl View<'a>, of: &Type, findings: &mut Findings) {
        decode(field.field(), of, &mut Context::new(&self.target, findings));
    }

    /// Checks the metadata of a custom resource, whose rules are the same for every definition.
    pub fn check_custom_metadata(&self, metadata: ObjectMeta<'_>, findings: &mut Findings) {
        self.decode(metadata, &ObjectMeta::SCHEMA, findings);
        kinds::metadata::check_custom(metadata, true, &mut Context::new(&self.target, findings));
    }

    fn judge(&self, object: Field<'_>, cx: &mut Context<'_>) -> bool {
        match identify(object, cx) {
            Identity::Unusable => {}
            Identity::Custom => return self.definitions.check(object, cx),
            Identity::BuiltIn(kind) => {
                decode(object, &Type::Object(kind.object), cx);
                kinds::check(kind, object, cx);
                warnings::check(kind, object, cx);
                if let Some((level, workload)) =
                    self.pod_security.and_then(|level| Some((level, Workload::new(object)?)))
                {
                    pod_security::check(level, workload, cx);
                }
            }
        }
        true
    }
}

impl Status {
    /// `valid`, `invalid` or `skipped`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Skipped => "skipped",
        }
    }
}
