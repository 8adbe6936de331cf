//! The Deployment, StatefulSet or DaemonSet.

use podwright_document::view::{Field, Text, View};
use podwright_document::{Node, map, one_of};

use super::Renderer;
use crate::input::argument;
use crate::juju::DeploymentType::{Daemon, Stateful, Stateless};
use crate::objects::copy;
use crate::rules::{IMPORT_CONFLICT, IMPORT_FORMAT};

impl Renderer<'_> {
    pub(super) fn add_workload(&mut self, spec: Field<'_>, template: Node) {
        let deployment_type = self.application.deployment_type;
        let (kind, is_stateful) = (deployment_type.kind(), deployment_type == Stateful);
        let policy: Text = spec.child("service").get("scalePolicy");
        if !is_stateful && !policy.is_empty() {
            (self.findings.error(IMPORT_CONFLICT, policy, format!("a {kind} has no `scalePolicy`")))
                .help("remove it, or pass `--deployment-type stateful`");
        }
        let strategy = spec.child("service").child("updateStrategy");
        self.check_rolling_update(strategy);

        let workload = map! {
            "replicas" => self.replicas(),
            "revisionHistoryLimit" => 0,
            "selector" => map! { "matchLabels" => self.selector() },
            "serviceName" => is_stateful.then(|| self.headless_name()),
            "podManagementPolicy" => is_stateful.then(|| if policy == "serial" { "OrderedReady" } else { "Parallel" }),
            if deployment_type == Stateless { "strategy" } else { "updateStrategy" } => copy(strategy),
            "template" => template,
        };
        let metadata = self.plain_metadata(self.app.clone());
        self.add("apps/v1", kind, metadata, &map! { "spec" => workload });
    }

    fn replicas(&mut self) -> Option<Node> {
        let units = self.application.units;
        if self.application.deployment_type == Daemon {
            self.warn_of_unused("--units", &units?.to_string(), "a DaemonSet has one pod on each node");
            return None;
        }
        let units = units.unwrap_or(1);
        Some(Node::from(units).at(&argument("--units", &units.to_string()).origin))
    }

    /// Juju allows less here than Kubernetes does. The strategy's `type` is left to the checker.
    fn check_rolling_update(&mut self, strategy: Field<'_>) {
        let Some(update) = strategy.child("rollingUpdate").present() else { return };
        let deployment_type = self.application.deployment_type;
        let allowed: &[&str] = match deployment_type {
            Stateless => &["maxSurge", "maxUnavailable"],
            Stateful => &["partition"],
            Daemon => &["maxUnavailable"],
        };
        let (kind, choices) = (deployment_type.kind(), one_of(allowed.iter().copied()));
        let written = update.entries().map(|(_, field)| field).filter(|field| field.is_set());
        if let Some(other) = strategy.get::<Text>("type").non_empty().filter(|it| *it != "RollingUpdate") {
            let message = "`rollingUpdate` needs the type `RollingUpdate`";
            self.findings.error(IMPORT_CONFLICT, update, message).on_key().see(other, "the type");
        } else if written.clone().next().is_none() {
            self.findings.error(IMPORT_FORMAT, update, format!("`rollingUpdate` needs {choices}"));
        }
        for field in written.filter(|field| !allowed.contains(&field.key())) {
            let message = format!("the rolling update of a {kind} takes only {choices}");
            self.findings.error(IMPORT_CONFLICT, field, message).on_key();
        }
    }
}
