//! The seven kinds that become a `workload`.

use podwright_check::api::core_v1::{Container, PodSpec, PodTemplateSpec};
use podwright_check::api::meta_v1::ObjectMeta;
use podwright_check::selector::Labels;
use podwright_document::view::{Field, View};
use podwright_document::{Map, Node, map};

use super::context::Context;
use super::identities::{self, Identities};
use super::inputs::Object;
use super::mounts::Volumes;
use super::ports::Ports;
use super::scaling::Autoscalers;
use super::secrets::Secrets;
use super::services::Services;
use super::values::{caused_by, cover, glance, int, tags, text};
use super::volume_sets::Claims;
use super::{WorkloadType, container, job, rollout, rules};

/// An object that runs pods.
pub(super) struct Workload<'a> {
    pub(super) object: &'a Object<'a>,
    /// The object's `spec`, whose fields have the same names in every kind that has them.
    pub(super) spec: Field<'a>,
    pub(super) template: PodTemplateSpec<'a>,
    pub(super) pod: PodSpec<'a>,
    /// The pod's labels, to match selectors against.
    pub(super) labels: Labels<'a>,
    /// The regular containers, then the sidecars.
    pub(super) containers: Vec<Container<'a>>,
}

/// The other objects that shape a workload, and what it shares with other workloads.
pub(super) struct Surroundings<'a> {
    pub(super) secrets: Secrets<'a>,
    pub(super) services: Services<'a>,
    pub(super) autoscalers: Autoscalers<'a>,
    pub(super) claims: Claims<'a>,
    pub(super) identities: Identities,
}

impl<'a> Workload<'a> {
    pub(super) fn new(object: &'a Object<'a>) -> Option<Self> {
        let root: Field = object.read();
        let template = podwright_check::api::Workload::new(root)?.template;
        let pod = template.spec();
        let sidecars = pod.init_containers().iter().filter(|&container| container.is_sidecar());
        let containers = pod.containers().iter().chain(sidecars).collect();
        let labels = Labels::new(glance(template.metadata().labels()));
        Some(Self { object, spec: root.child("spec"), template, pod, labels, containers })
    }

    pub(super) fn name(&self) -> &'a str {
        self.object.name.as_str()
    }

    pub(super) fn is_cron(&self) -> bool {
        matches!(self.object.kind_name, "Job" | "CronJob")
    }
}

pub(super) fn convert<'a>(
    workload: &Workload<'a>,
    around: &mut Surroundings<'a>,
    cx: &mut Context<'a>,
) -> Node {
    // It only tells the controller which pods are its own.
    cover(workload.spec.child("selector"));
    for skipped in workload.pod.init_containers().iter().filter(|&container| !container.is_sidecar()) {
        let message = format!("init container {} is left out: Control Plane has none", skipped.name());
        cx.skip(skipped, message).help("do its work in the main container's command");
    }

    let (ports, volumes) = (Ports::new(workload, &around.services, cx), Volumes::new(workload));
    let mut pod =
        container::Pod { workload, secrets: &around.secrets, ports, volumes, uses: Default::default() };
    let containers: Vec<_> = workload.containers.iter().map(|&each| pod.convert(each, cx)).collect();
    let uses = pod.uses;
    identities::report_pull_secrets(workload, cx);

    let (workload_type, options, rollout, job) = if workload.is_cron() {
        let (options, job) = job::convert(workload, cx);
        ("cron", options, None, Some(job))
    } else {
        let rollout = rollout::convert(workload);
        let workload_type = service_type(&containers, uses.has_volume_set, rollout.is_some(), cx);
        (workload_type, around.autoscalers.default_options(workload, uses.has_volume_set, cx), rollout, None)
    };
    around.claims.record(workload, &uses.claims, &options);
    if workload.object.kind_name == "DaemonSet" {
        let message = format!("{} becomes one replica, not one on each node", workload.object);
        cx.warning(rules::CHANGE, workload.object.glance::<Field>().child("kind"), message);
    }

    map! {
        "kind" => "workload",
        "name" => text(workload.object.name),
        "tags" => workload_tags(workload),
        "spec" => map! {
            "type" => workload_type,
            "containers" => caused_by(workload.pod.containers(), containers),
            "defaultOptions" => options,
            "job" => job,
            "rolloutOptions" => rollout,
            "securityOptions" => security_options(workload.pod),
            "firewallConfig" => around.services.firewall(workload),
            "identityLink" => around.identities.link(workload, uses.secrets, &cx.options.gvc),
        },
    }
}

fn service_type(
    containers: &[Node],
    has_volume_set: bool,
    has_rollout: bool,
    cx: &Context<'_>,
) -> &'static str {
    let suits_serverless = |container: &Node| {
        let container = Field::root(container);
        let is_grpc = |probe| container.child(probe).child("grpc").is_set();
        container.child("ports").items().len() == 1 && !is_grpc("livenessProbe") && !is_grpc("readinessProbe")
    };
    match cx.options.workload_type {
        _ if has_volume_set => "stateful",
        WorkloadType::Auto if !has_rollout && containers.iter().all(suits_serverless) => "serverless",
        _ => "standard",
    }
}

fn workload_tags(workload: &Workload<'_>) -> Option<Map> {
    let own = workload.object.read::<Field>().get::<ObjectMeta>("metadata").labels();
    let of_pod = workload.template.metadata().labels();
    if of_pod.is_empty() {
        return tags(own);
    }
    for (key, value) in own.iter() {
        if workload.labels.has(key, glance(value).as_str()) {
            cover(value);
        }
    }
    tags(of_pod)
}

fn security_options(pod: PodSpec<'_>) -> Option<Node> {
    let context = pod.security_context().present()?;
    Some(map! { "filesystemGroupId" => int(context.fs_group()), "runAsUser" => int(context.run_as_user()) })
}
