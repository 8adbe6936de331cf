//! What is reported about one document.

use std::sync::Arc;

use compact_str::CompactString;
use podwright_check::Status;
use podwright_check::schema::group_of;
use podwright_document::{Finding, Node, Position, Quoted, has_errors};

/// The verdict on one object, on text that could not be parsed, or on a file that was passed over.
#[derive(Clone, Debug, Default)]
pub struct Resource {
    /// The file's name.
    pub file: Arc<str>,
    /// The line on which it begins.
    pub line: usize,
    /// Its `apiVersion`.
    pub api_version: Option<CompactString>,
    /// Its `kind`.
    pub kind: Option<CompactString>,
    /// Its `metadata.namespace`.
    pub namespace: Option<CompactString>,
    /// Its `metadata.name`.
    pub name: Option<CompactString>,
    /// Why it was not checked, if it was not.
    pub skipped: Option<Skip>,
    /// How many of its values are filled in later, and so were not checked.
    pub unknown_values: usize,
    /// Its errors and warnings, in reading order.
    pub findings: Vec<Finding>,
}

/// Why a [`Resource`] was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    /// It is a custom resource with no definition or schema.
    NoSchema,
    /// The user asked to skip its kind.
    Kind,
    /// The file is part of a Helm chart.
    HelmChart,
    /// The file is a kustomization.
    Kustomization,
    /// A kustomization lists the file as a patch, or as another input that is no resource.
    Patch,
    /// A kustomization lists the file only in a comment.
    CommentedOut,
    /// The file holds no Kubernetes object.
    NotManifest,
}

impl Resource {
    pub(super) fn at(file: &Arc<str>, line: usize) -> Self {
        let file = Arc::clone(file);
        let (api_version, kind, namespace, name, skipped, unknown_values, findings) = Default::default();
        Self { file, line, api_version, kind, namespace, name, skipped, unknown_values, findings }
    }

    pub(super) fn name_after(&mut self, object: &Node) {
        let text = |parent: Option<&Node>, key| {
            parent?.get(key).filter(|node| !node.origin.is_secret())?.as_str().map(CompactString::from)
        };
        let metadata = object.get("metadata");
        (self.api_version, self.kind) = (text(Some(object), "apiVersion"), text(Some(object), "kind"));
        (self.namespace, self.name) = (text(metadata, "namespace"), text(metadata, "name"));
    }

    /// Whether it is of a kind that is written `Kind`, `Kind.group` or `apiVersion/Kind`.
    pub(super) fn is_of(&self, written: &str) -> bool {
        let (Some(api_version), Some(kind)) = (&self.api_version, &self.kind) else { return false };
        let (name, is_in_group) = match (written.rsplit_once('/'), written.split_once('.')) {
            (Some((own, name)), _) => (name, own == api_version),
            (None, Some((name, group))) => (name, group == group_of(api_version)),
            (None, None) => (written, true),
        };
        is_in_group && name.eq_ignore_ascii_case(kind)
    }

    /// Whether it would be accepted.
    pub fn status(&self) -> Status {
        match (has_errors(&self.findings), self.skipped) {
            (true, _) => Status::Invalid,
            (false, Some(_)) => Status::Skipped,
            (false, None) => Status::Valid,
        }
    }

    /// The file that one of its findings is in: its own, unless a profile is at fault.
    pub fn file_of<'a>(&'a self, finding: &'a Finding) -> &'a str {
        finding.origin.file().unwrap_or(&self.file)
    }

    /// Where one of its findings is. One about a generated field is at the resource's start.
    pub fn position_of(&self, finding: &Finding) -> Position {
        finding.origin.position().unwrap_or(Position { line: self.line, column: 1 })
    }

    /// What to call it in a sentence, as in ``Deployment `web` ``. Not yet safe to print.
    pub fn subject(&self) -> Option<String> {
        let kind = self.kind.as_ref().filter(|kind| !kind.is_empty())?;
        Some(self.name.as_ref().map_or_else(|| kind.to_string(), |name| format!("{kind} {}", Quoted(name))))
    }
}

impl Skip {
    /// Its name in JSON, such as `no-schema`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::NoSchema => "no-schema",
            Self::Kind => "kind",
            Self::HelmChart => "helm-chart",
            Self::Kustomization => "kustomization",
            Self::Patch => "patch",
            Self::CommentedOut => "commented-out",
            Self::NotManifest => "not-a-manifest",
        }
    }

    /// Whether it applies to a whole file, and not to an object.
    pub const fn is_of_file(self) -> bool {
        !matches!(self, Self::NoSchema | Self::Kind)
    }
}
