//! What Juju knew about an application, apart from its pod spec.

use std::collections::BTreeMap;

use podwright_document::Node;

/// The settings that a pod spec is rendered with.
#[derive(Clone, Debug, Default)]
pub struct Application {
    /// Names the workload, the main Service and the primary ServiceAccount.
    pub name: String,
    /// The namespace of the objects.
    pub namespace: String,
    /// The model's name, if it is not the namespace's.
    pub model: Option<String>,
    /// The kind of workload.
    pub deployment_type: DeploymentType,
    /// The number of replicas, if it is not 1.
    pub units: Option<i32>,
    /// The main Service.
    pub service: ServiceSettings,
    /// Put on every object and on the pod template.
    pub annotations: BTreeMap<String, String>,
    /// The CustomResourceDefinitions that the cluster has, if they are known.
    pub definitions: Option<Vec<Node>>,
}

/// The kind of workload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeploymentType {
    /// A Deployment.
    #[default]
    Stateless,
    /// A StatefulSet, with a headless Service.
    Stateful,
    /// A DaemonSet.
    Daemon,
}

/// The type of the main Service, as a charm gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ServiceType {
    /// `ClusterIP`.
    #[default]
    Cluster,
    /// `LoadBalancer`.
    LoadBalancer,
    /// `ExternalName`.
    External,
    /// No main Service.
    Omit,
}

/// The charm's type of Service, and the operator's `kubernetes-service-*` settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ServiceSettings {
    /// The charm's choice.
    pub charm_type: ServiceType,
    /// A Kubernetes type of Service, which wins over any of the charm's but [`ServiceType::Omit`].
    pub operator_type: Option<String>,
    /// The number or name of the first port's target.
    pub target_port: Option<String>,
    /// Annotations, which win over the pod spec's.
    pub annotations: BTreeMap<String, String>,
    /// `externalIPs`.
    pub external_ips: Vec<String>,
    /// `loadBalancerIP`.
    pub load_balancer_ip: Option<String>,
    /// `loadBalancerSourceRanges`.
    pub load_balancer_source_ranges: Vec<String>,
    /// `externalName`.
    pub external_name: Option<String>,
}

impl Application {
    /// One stateless unit behind a `ClusterIP` Service.
    pub fn new(name: impl Into<String>, namespace: impl Into<String>) -> Self {
        Self { name: name.into(), namespace: namespace.into(), ..Self::default() }
    }
}

impl DeploymentType {
    /// The workload's `kind`.
    pub const fn kind(self) -> &'static str {
        match self {
            Self::Stateless => "Deployment",
            Self::Stateful => "StatefulSet",
            Self::Daemon => "DaemonSet",
        }
    }
}
