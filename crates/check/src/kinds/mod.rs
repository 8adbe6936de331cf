//! The server's validation on create, kind by kind.

pub(crate) mod addresses;
mod apps;
mod autoscaler;
pub(crate) mod claim;
mod config;
mod cron_job;
mod job;
mod job_policies;
pub(crate) mod metadata;
mod namespace;
pub(crate) mod other;
pub(crate) mod paths;
pub(crate) mod pod;
pub(crate) mod selectors;
mod service;
mod service_addresses;

use podwright_document::view::{Field, View};

use self::pod::Pod;
use crate::Gate;
use crate::context::Context;
use crate::names::Name;
use crate::schema::Kind;

pub(crate) fn check(kind: &Kind, object: Field<'_>, cx: &mut Context<'_>) {
    let spec = object.child("spec");
    match (kind.group(), kind.name) {
        ("", "Pod") => Pod::alone(View::new(object)).check(cx),
        ("", "PodTemplate") => Pod::template(object.get("template")).check(cx),
        ("", "ReplicationController") => apps::replication_controller(View::new(spec), cx),
        ("apps", "Deployment") => apps::deployment(View::new(object), cx),
        ("apps", "ReplicaSet") => apps::replica_set(View::new(spec), cx),
        ("apps", "StatefulSet") => apps::stateful_set(View::new(object), cx),
        ("apps", "DaemonSet") => apps::daemon_set(View::new(object), cx),
        ("batch", "Job") => job::check(View::new(object), cx),
        ("batch", "CronJob") => cron_job::check(View::new(object), cx),
        ("autoscaling", "HorizontalPodAutoscaler") => autoscaler::check(View::new(spec), cx),
        ("", "Service") => service::check(View::new(object), cx),
        ("", "ConfigMap") => config::config_map(View::new(object), cx),
        ("", "Secret") => config::secret(View::new(object), cx),
        ("", "PersistentVolumeClaim") => claim::check(View::new(spec), cx),
        ("", "Namespace") => namespace::check(View::new(object), cx),
        ("", "ServiceAccount") => {}
        (_, "CustomResourceDefinition") => crate::custom::check_definition(View::new(object), cx),
        _ => return other::check(kind, object, cx),
    }
    let name = match kind.name {
        "Service" if !cx.enabled(Gate::RelaxedServiceNameValidation) => Name::LetterLabel,
        "Service" | "StatefulSet" | "Namespace" => Name::Label,
        _ => Name::Subdomain,
    };
    metadata::check(kind, object.get("metadata"), name, cx);
}
