//! `podwright import juju`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use podwright::convert::juju::{self, Application, DeploymentType, ServiceSettings, ServiceType};

use super::importing;
use crate::shell::input;
use crate::shell::output::OutputArgs;
use crate::shell::target::TargetArgs;

const EXAMPLES: &str = "\
Examples:
  podwright import juju spec.yaml --app shop --namespace prod --deployment-type stateful --units 2
  podwright import juju spec.yaml --upgrade";

const DEPLOYMENT_TYPES: &[(&str, DeploymentType)] = &[
    ("stateless", DeploymentType::Stateless),
    ("stateful", DeploymentType::Stateful),
    ("daemon", DeploymentType::Daemon),
];
const SERVICE_TYPES: &[(&str, ServiceType)] = &[
    ("cluster", ServiceType::Cluster),
    ("loadbalancer", ServiceType::LoadBalancer),
    ("external", ServiceType::External),
    ("omit", ServiceType::Omit),
];

/// Import a Juju pod spec, as objects that need no Juju controller
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A pod spec (legacy, version 2 or 3) or a charm's raw manifests, or `-` for standard input
    file: PathBuf,
    /// The charm's second file, with `kubernetesResources`
    #[arg(long, value_name = "FILE")]
    resources: Option<PathBuf>,
    /// Print the spec in version 3, and no objects
    #[arg(long)]
    upgrade: bool,
    /// The application's name
    #[arg(long, value_name = "NAME", required_unless_present = "upgrade")]
    app: Option<String>,
    /// The namespace of the objects
    #[arg(short, long, value_name = "NS", required_unless_present = "upgrade")]
    namespace: Option<String>,
    /// The model's name, for the label on cluster-wide objects [default: the namespace]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// A Deployment, a StatefulSet or a DaemonSet
    #[arg(long, value_name = "TYPE", default_value = "stateless", value_parser = choice(DEPLOYMENT_TYPES))]
    deployment_type: DeploymentType,
    /// The number of replicas [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(0..))]
    units: Option<i32>,
    /// An annotation for every object and the pod template
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    annotation: Vec<(String, String)>,
    /// The definitions of the custom resources that the cluster already has
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The main Service")]
struct ServiceArgs {
    /// The charm's type of Service
    #[arg(long, value_name = "TYPE", default_value = "cluster", value_parser = choice(SERVICE_TYPES))]
    service_type: ServiceType,
    /// A Kubernetes type, such as `NodePort`, in place of the charm's
    #[arg(long = "kubernetes-service-type", value_name = "TYPE")]
    operator_type: Option<String>,
    /// The target of the first port
    #[arg(long = "kubernetes-service-target-port", value_name = "PORT")]
    target_port: Option<String>,
    /// An annotation, which wins over the spec's
    #[arg(long = "kubernetes-service-annotations", value_name = "KEY=VALUE", value_parser = pair)]
    annotations: Vec<(String, String)>,
    /// More addresses on which nodes accept its traffic
    #[arg(long = "kubernetes-service-external-ips", value_name = "IP,...", value_delimiter = ',')]
    external_ips: Vec<String>,
    /// The address to ask for, for a load balancer
    #[arg(long = "kubernetes-service-loadbalancer-ip", value_name = "IP")]
    load_balancer_ip: Option<String>,
    /// The networks that a load balancer lets in
    #[arg(
        long = "kubernetes-service-loadbalancer-sourceranges",
        value_name = "CIDR,...",
        value_delimiter = ','
    )]
    source_ranges: Vec<String>,
    /// The host that an `external` Service stands for
    #[arg(long = "kubernetes-service-externalname", value_name = "HOST")]
    external_name: Option<String>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let paths: Vec<_> = [&args.file].into_iter().chain(&args.resources).chain(&args.crds).collect();
    input::stdin_at_most_once(&paths)?;
    let spec = importing::read(&args.file)?;
    let resources = args.resources.as_deref().map(importing::read).transpose()?;
    if args.upgrade {
        let mut upgraded = juju::upgrade(spec, resources, &args.target.checker());
        return args.output.write_document(upgraded.objects.pop().unwrap_or_default(), &upgraded.findings);
    }

    let mut findings = Vec::new();
    let application = Application {
        name: args.app.unwrap_or_default(),
        namespace: args.namespace.unwrap_or_default(),
        model: args.model,
        deployment_type: args.deployment_type,
        units: args.units,
        service: args.service.into(),
        annotations: args.annotation.into_iter().collect(),
        definitions: (!args.crds.is_empty())
            .then(|| input::read_objects(&args.crds, &mut findings))
            .transpose()?,
    };
    let imported = juju::import(spec, resources, &application, args.target.checker());
    findings.extend(imported.findings);
    args.output.write_objects(imported.objects, &findings)
}

impl From<ServiceArgs> for ServiceSettings {
    fn from(args: ServiceArgs) -> Self {
        Self {
            charm_type: args.service_type,
            operator_type: args.operator_type,
            target_port: args.target_port,
            annotations: args.annotations.into_iter().collect(),
            external_ips: args.external_ips,
            load_balancer_ip: args.load_balancer_ip,
            load_balancer_source_ranges: args.source_ranges,
            external_name: args.external_name,
        }
    }
}

fn choice<T: Copy + Default + Send + Sync>(table: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let value = |word: String| table.iter().find(|(name, _)| *name == word).map(|&(_, value)| value);
    PossibleValuesParser::new(table.iter().map(|&(name, _)| name))
        .map(move |word| value(word).unwrap_or_default())
}

fn pair(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').context("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}
