//! The resources that are used, and their paths.

use std::fmt::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use podwright_check::api::meta_v1::LabelSelector;
use podwright_check::schema::group_of;
use podwright_document::Node;
use podwright_document::view::Text;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// A kind of object, as the API addresses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    /// Such as `batch/v1`.
    pub api_version: &'static str,
    /// Such as `Job`.
    pub kind: &'static str,
    /// Such as `jobs`.
    pub plural: &'static str,
    /// kubectl's short name, if it has one.
    short: Option<&'static str>,
}

/// What a request does, in the terms of a Role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Action {
    /// Such as `get`.
    pub verb: &'static str,
    /// What it is done to.
    pub resource: Resource,
    /// Such as `log`.
    pub subresource: Option<&'static str>,
}

/// Some objects of one resource.
#[derive(Clone, Debug)]
pub(crate) struct Selection {
    pub(crate) resource: Resource,
    labels: String,
    fields: String,
}

macro_rules! resources {
    ($($name:ident: $api_version:literal $kind:literal $plural:literal $short:expr;)*) => {
        impl Resource {
            $(
                #[doc = concat!("`", $api_version, "` ", $kind, ".")]
                pub const $name: Self =
                    Self { api_version: $api_version, kind: $kind, plural: $plural, short: $short };
            )*
            const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

resources! {
    ACCESS_REVIEW: "authorization.k8s.io/v1" "SelfSubjectAccessReview" "selfsubjectaccessreviews" None;
    CLAIM: "v1" "PersistentVolumeClaim" "persistentvolumeclaims" Some("pvc");
    CONFIG_MAP: "v1" "ConfigMap" "configmaps" Some("cm");
    CRON_JOB: "batch/v1" "CronJob" "cronjobs" Some("cj");
    DAEMON_SET: "apps/v1" "DaemonSet" "daemonsets" Some("ds");
    DEPLOYMENT: "apps/v1" "Deployment" "deployments" Some("deploy");
    EVENT: "v1" "Event" "events" Some("ev");
    JOB: "batch/v1" "Job" "jobs" None;
    NETWORK_POLICY: "networking.k8s.io/v1" "NetworkPolicy" "networkpolicies" Some("netpol");
    POD: "v1" "Pod" "pods" Some("po");
    REPLICA_SET: "apps/v1" "ReplicaSet" "replicasets" Some("rs");
    ROLE: "rbac.authorization.k8s.io/v1" "Role" "roles" None;
    ROLE_BINDING: "rbac.authorization.k8s.io/v1" "RoleBinding" "rolebindings" None;
    SECRET: "v1" "Secret" "secrets" None;
    SERVICE: "v1" "Service" "services" Some("svc");
    SERVICE_ACCOUNT: "v1" "ServiceAccount" "serviceaccounts" Some("sa");
    STATEFUL_SET: "apps/v1" "StatefulSet" "statefulsets" Some("sts");
}

impl Resource {
    /// The resource of an object, if it is one of these.
    pub fn of(object: &Node) -> Option<Self> {
        let (api_version, kind) = (object.get("apiVersion")?.as_str()?, object.get("kind")?.as_str()?);
        Self::ALL.iter().copied().find(|known| known.api_version == api_version && known.kind == kind)
    }

    /// Splits a reference as kubectl takes it: `job/build`, `deploy/web` or `cronjobs.batch/nightly`.
    pub fn parse_reference(reference: &str) -> Option<(Self, &str)> {
        let (kind, name) = reference.split_once('/')?;
        let (word, group) = kind.split_once('.').unwrap_or((kind, ""));
        let is_meant = |known: &Self| {
            let mut words = [known.kind, known.plural].into_iter().chain(known.short);
            words.any(|known| known.eq_ignore_ascii_case(word)) && ["", known.group()].contains(&group)
        };
        let resource = Self::ALL.iter().copied().find(is_meant)?;
        (!name.is_empty() && !name.contains('/')).then_some((resource, name))
    }

    /// `job/build`.
    pub fn reference(self, name: &str) -> String {
        format!("{}/{name}", self.kind.to_ascii_lowercase())
    }

    pub(crate) fn selects_pods(self) -> bool {
        [Self::JOB, Self::DEPLOYMENT, Self::REPLICA_SET, Self::STATEFUL_SET, Self::DAEMON_SET].contains(&self)
    }

    pub(crate) const fn action(self, verb: &'static str) -> Action {
        Action { verb, resource: self, subresource: None }
    }

    pub(super) fn group(self) -> &'static str {
        group_of(self.api_version)
    }

    pub(super) fn collection_path(self, namespace: Option<&str>) -> String {
        let root = if self.group().is_empty() { "api" } else { "apis" };
        let scope = namespace.map(|name| format!("/namespaces/{}", utf8_percent_encode(name, ESCAPED)));
        format!("/{root}/{}{}/{}", self.api_version, scope.unwrap_or_default(), self.plural)
    }

    pub(crate) fn object_path(self, namespace: Option<&str>, name: &str) -> String {
        format!("{}/{}", self.collection_path(namespace), utf8_percent_encode(name, ESCAPED))
    }
}

impl Action {
    pub(crate) const READ_LOG: Self = Self { subresource: Some("log"), ..Resource::POD.action("get") };
}

/// `create jobs.batch` or `get pods/log`.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.resource.plural)?;
        match (self.resource.group(), self.subresource) {
            (_, Some(subresource)) => write!(f, "/{subresource}"),
            ("", None) => Ok(()),
            (group, None) => write!(f, ".{group}"),
        }
    }
}

impl Selection {
    pub(crate) fn all(resource: Resource) -> Self {
        Self { resource, labels: String::new(), fields: String::new() }
    }

    pub(crate) fn named(resource: Resource, name: &str) -> Self {
        Self::all(resource).with_field("metadata.name", name)
    }

    /// The pods that a workload's selector matches.
    pub(crate) fn pods_of(selector: LabelSelector<'_>) -> Self {
        let labels = selector.match_labels().iter().map(|(key, value)| format!("{key}={}", value.as_str()));
        let expressions = selector.match_expressions().iter().map(|requirement| {
            let key = requirement.key().as_str();
            let values: Vec<_> = requirement.values().iter().map(Text::as_str).collect();
            match requirement.operator().as_str() {
                "Exists" => key.to_owned(),
                "DoesNotExist" => format!("!{key}"),
                operator => format!("{key} {} ({})", operator.to_ascii_lowercase(), values.join(",")),
            }
        });
        labels.chain(expressions).fold(Self::all(Resource::POD), |all, term| all.with_labels(&term))
    }

    pub(crate) fn with_labels(mut self, selector: &str) -> Self {
        push_term(&mut self.labels, selector);
        self
    }

    pub(crate) fn with_field(mut self, field: &str, value: &str) -> Self {
        let value = value.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\=");
        push_term(&mut self.fields, &format!("{field}={value}"));
        self
    }

    pub(super) fn path(&self, namespace: Option<&str>, options: &[(&str, &str)]) -> String {
        let selectors = [("labelSelector", &*self.labels), ("fieldSelector", &*self.fields)];
        with_query(self.resource.collection_path(namespace), selectors.iter().chain(options).copied())
    }
}

fn push_term(terms: &mut String, term: &str) {
    if !terms.is_empty() && !term.is_empty() {
        terms.push(',');
    }
    terms.push_str(term);
}

/// Adds the parameters that have a value.
pub(crate) fn with_query<'a>(
    mut path: String,
    query: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> String {
    for (index, (key, value)) in query.into_iter().filter(|(_, value)| !value.is_empty()).enumerate() {
        let separator = if index == 0 { '?' } else { '&' };
        // Writing to a `String` cannot fail.
        let _ = write!(path, "{separator}{key}={}", utf8_percent_encode(value, ESCAPED));
    }
    path
}
