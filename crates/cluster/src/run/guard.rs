//! Holding what the cluster admits to a profile.

use podwright_compose::{Parameters, Profile};
use podwright_document::{Node, Severity};

use super::edit::{set, take};
use super::{Output, RunError};
use crate::api::{Resource, name_of};

/// A profile to verify each created object against. Only what the cluster changed can breach it.
#[derive(Debug, Default)]
pub struct Guard {
    /// The profile.
    pub profile: Profile,
    /// Those of its parameters that its rules use. Injected values are read from what was sent.
    pub parameters: Parameters,
}

impl Guard {
    pub(super) fn verify(
        &self,
        resource: Resource,
        sent: &Node,
        admitted: &Node,
        output: &Output<'_>,
    ) -> Result<(), RunError> {
        self.compare(resource.reference(name_of(admitted)), sent, admitted, output)
    }

    /// A Job's pods go through admission by themselves, which is where most webhooks act.
    pub(super) fn verify_pod_of_job(
        &self,
        sent: &Node,
        job: &Node,
        pod: &Node,
        output: &Output<'_>,
    ) -> Result<(), RunError> {
        let mut template = pod.clone();
        let mut admitted = job.clone();
        // By the time that the pod is seen, the scheduler may have chosen its node.
        if take(&mut admitted, &["spec", "template", "spec", "nodeName"]).is_none() {
            take(&mut template, &["spec", "nodeName"]);
        }
        for part in [&["metadata", "labels"][..], &["metadata", "annotations"], &["spec"]] {
            set(&mut admitted, &[&["spec", "template"], part].concat(), take(&mut template, part));
        }
        self.compare(Resource::POD.reference(name_of(pod)), sent, &admitted, output)
    }

    fn compare(
        &self,
        subject: String,
        sent: &Node,
        admitted: &Node,
        output: &Output<'_>,
    ) -> Result<(), RunError> {
        let (mut findings, warnings): (Vec<_>, _) =
            (self.profile.drift(sent, admitted, &self.parameters).into_iter())
                .partition(|finding| finding.severity == Severity::Error);
        for warning in warnings {
            output.warn_once(format_args!("as admitted, {}: {}", warning.field, warning.message));
        }
        findings.iter_mut().for_each(|finding| finding.message = output.mask().text(&finding.message));
        if findings.is_empty() { Ok(()) } else { Err(RunError::Drift { subject, findings }) }
    }
}
