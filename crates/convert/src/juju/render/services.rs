//! The author's Services, the main one and a StatefulSet's headless one.

use podwright_document::view::{Field, View};
use podwright_document::{Entry, Finding, Node, Step, closest, map};

use super::Renderer;
use super::metadata::{Scope, Winner, option_entries};
use super::pod::containers;
use crate::input::argument;
use crate::juju::{DeploymentType, ServiceSettings, ServiceType};
use crate::objects::{picked, renamed, set_default, unless_empty};
use crate::rules::{IMPORT_FORMAT, IMPORT_IGNORED, IMPORT_VALUE};

const TOLERATE_UNREADY: &str = "service.alpha.kubernetes.io/tolerate-unready-endpoints";

/// An operator's setting, as a value that points at its option.
fn setting(name: &str, value: &str) -> Node {
    argument(&format!("--kubernetes-service-{name}"), value)
}

impl Renderer<'_> {
    pub(super) fn add_services(&mut self, services: Field<'_>) {
        for service in services.items() {
            let name = self.unreserved_name(service);
            let metadata = self.metadata(name, Some(service), Scope::Namespace, Winner::Author);
            self.add("v1", "Service", metadata, &picked(service, &["spec"]));
        }
    }

    pub(super) fn add_own_services(&mut self, spec: Field<'_>, is_omitted: bool) {
        match self.application.service.charm_type {
            ServiceType::Cluster if !is_omitted => self.add_main_service(spec, "ClusterIP"),
            ServiceType::LoadBalancer if !is_omitted => self.add_main_service(spec, "LoadBalancer"),
            ServiceType::External if !is_omitted => self.add_main_service(spec, "ExternalName"),
            _ => {
                if let Some(annotations) = spec.child("service").child("annotations").present() {
                    let message = "there is no main Service to put these on";
                    self.findings.warning(IMPORT_IGNORED, annotations, message);
                }
                self.warn_of_service_settings();
            }
        }
        if self.application.deployment_type == DeploymentType::Stateful {
            let mut metadata = self.plain_metadata(self.headless_name());
            annotate(&mut metadata, vec![Entry::new(TOLERATE_UNREADY, "true")]);
            let spec = map! {
                "type" => "ClusterIP",
                "clusterIP" => "None",
                "selector" => self.selector(),
                "publishNotReadyAddresses" => true,
            };
            self.add("v1", "Service", metadata, &map! { "spec" => spec });
        }
    }

    pub(super) fn headless_name(&self) -> Node {
        Node::from(format!("{}-endpoints", self.app_name())).at(&self.app.origin)
    }

    /// For when there is no main Service.
    pub(super) fn warn_of_service_settings(&mut self) {
        let settings = &self.application.service;
        let because = "no main Service is made";
        if matches!(settings.charm_type, ServiceType::LoadBalancer | ServiceType::External) {
            self.warn_of_unused("--service-type", "--service-type", because);
        }
        if *settings != (ServiceSettings { charm_type: settings.charm_type, ..ServiceSettings::default() }) {
            self.warn_of_unused("--kubernetes-service-*", "--kubernetes-service-*", because);
        }
    }

    fn add_main_service(&mut self, spec: Field<'_>, charm_type: &str) {
        let settings = &self.application.service;
        let ports = containers(spec, false).flat_map(|container| container.child("ports").items());
        let fields = [("name", "name"), ("protocol", "protocol"), ("containerPort", "port")];
        let mut ports: Vec<Node> = ports.map(|port| renamed(port, &fields)).collect();
        if ports.is_empty() && !self.problems.iter().any(may_hide_ports) {
            let message = "the main Service needs a port, but no container has one";
            (self.findings.error(IMPORT_VALUE, spec.child("containers"), message))
                .help("add `ports` to a container, or pass `--service-type omit`");
        }
        // The checker reports a port with no number, or with 0, at its container.
        ports.retain(|port| port.get("port").is_some_and(|number| number.as_int() != Some(0)));
        let Some(first) = ports.first_mut() else { return };
        let target = settings.target_port.as_ref().map(|text| {
            let name = setting("target-port", text);
            text.parse::<i64>().map_or_else(|_| name.clone(), |number| Node::from(number).at(&name.origin))
        });
        let target = target.or_else(|| first.get("port").cloned());
        set_default(first, "targetPort", target);

        let one = |name, value: &Option<String>| value.as_ref().map(|value| setting(name, value));
        let many = |name, values: &[String]| {
            unless_empty(Node::from_iter(values.iter().map(|it| setting(name, it))))
        };
        let service = map! {
            "type" => one("type", &settings.operator_type).unwrap_or_else(|| charm_type.into()),
            "selector" => self.selector(),
            "ports" => ports,
            "externalIPs" => many("external-ips", &settings.external_ips),
            "loadBalancerIP" => one("loadbalancer-ip", &settings.load_balancer_ip),
            "loadBalancerSourceRanges" => many("loadbalancer-sourceranges", &settings.load_balancer_source_ranges),
            "externalName" => one("externalname", &settings.external_name),
        };
        // What the operator leaves out is missing for this type of Service.
        let service = service.at(&argument("--service-type", charm_type).origin);
        let author = Some(spec.child("service"));
        let mut metadata = self.metadata(self.app.clone(), author, Scope::Namespace, Winner::Author);
        annotate(&mut metadata, option_entries("--kubernetes-service-annotations", &settings.annotations));
        self.add("v1", "Service", metadata, &map! { "spec" => service });
    }
}

/// Adds annotations that win over those that are there.
fn annotate(metadata: &mut Node, annotations: Vec<Entry>) {
    for entry in annotations {
        set_default(metadata, "annotations", map! {});
        if let Some(map) = metadata.get_mut("annotations").and_then(Node::as_map_mut) {
            map.remove(&entry.key);
            map.entries_mut().push(entry);
        }
    }
}

/// Whether a list of containers or of ports is misspelt or has the wrong type.
fn may_hide_ports(problem: &Finding) -> bool {
    let last_key = problem.field.steps.iter().rev().find(|step| matches!(step, Step::Key(_)));
    problem.rule == IMPORT_FORMAT
        && matches!(last_key, Some(Step::Key(key)) if closest(key, ["containers", "ports"]).is_some())
}
