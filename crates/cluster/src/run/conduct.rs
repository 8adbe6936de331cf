//! The order of a run: companions, then each step, then the clean-up.

use podwright_check::api::Workload;
use podwright_check::api::core_v1::Pod;
use podwright_document::Node;
use podwright_document::view::View;

use super::access::{self, FIRST_CONTACT_PATIENCE};
use super::attempt::Ending;
use super::ledger::{Ledger, Role, parse_companions};
use super::marks::{COMPANIONS, KEPT, MAIN_CONTAINER, RUN_LABEL, annotation, label, marked, random_text};
use super::plan::{Companion, Step, main_container};
use super::supervise::Supervisor;
use super::{Context, NEVER_RAN, Outcome, Plan, RunError};
use crate::api::{Outage, Resource, is_terminating, name_of, uid_of};
use crate::logs::Mask;

const RUN_ID_LENGTH: usize = 10;

pub(super) struct Conductor<'a> {
    cx: Context<'a>,
    /// The value of the run's label.
    id: String,
    ledger: Ledger<'a>,
    /// How many steps come after the current one.
    steps_left: usize,
}

impl<'a> Conductor<'a> {
    pub(super) fn new(cx: Context<'a>) -> Self {
        Self { cx, id: random_text(RUN_ID_LENGTH), ledger: Ledger::new(cx), steps_left: 0 }
    }

    pub(super) async fn run(&mut self, plan: &Plan) -> Result<Outcome, RunError> {
        let Context { cluster, options, output } = self.cx;
        output
            .hide(Mask::of(plan.objects().filter(|object| Resource::of(object) == Some(Resource::SECRET)))?);
        access::ensure(cluster, plan, options).await?;
        for companion in &plan.companions {
            self.provide(companion).await?;
        }
        let companions = self.ledger.companions();
        let objects: Vec<_> =
            plan.steps.iter().map(|step| marked(step, &self.id, &companions, options)).collect();
        // A later step that would be refused should not cost the hours of those before it.
        for (step, object) in plan.steps.iter().zip(&objects).skip(1) {
            self.cx.rehearse(step.resource, object).await?;
        }
        self.steps_left = plan.steps.len();
        for (step, object) in plan.steps.iter().zip(&objects) {
            self.steps_left -= 1;
            let admission = self.ledger.create(step.resource, object, Role::Step).await?;
            if !options.keep {
                self.ledger.hand_over().await;
            }
            let step = Step { object: admission.admitted, main: step.main.clone(), ..*step };
            match self.cx.follow(&step, Some(&admission.sent), self.steps_left == 0).await? {
                Outcome::Finished(0) => {}
                other => return Ok(other),
            }
        }
        Ok(Outcome::Finished(0))
    }

    pub(super) async fn attach(&mut self, name: &str, container: Option<&str>) -> Result<Outcome, RunError> {
        let (resource, object) = self.cx.find_step(name).await?;
        let companions = annotation(&object, COMPANIONS);
        let mut secrets = Vec::new();
        for (resource, name, uid) in parse_companions(companions).filter(|found| found.0 == Resource::SECRET)
        {
            secrets.extend(self.cx.find(resource, name).await?.filter(|secret| uid_of(secret) == uid));
        }
        self.cx.output.hide(Mask::of(&secrets)?);

        // A Job's pods have the label too, but only what a run created itself has the annotation.
        let recorded = Some(annotation(&object, MAIN_CONTAINER)).filter(|main| !main.is_empty());
        let step = Workload::of(&object);
        let main = step.map_or("", |step| main_container(step, container.or(recorded))).to_owned();
        if !step.is_some_and(|step| step.spec().containers().iter().any(|known| known.name() == &*main)) {
            return Err(RunError::NoSuchContainer(main));
        }
        if recorded.is_some() && annotation(&object, KEPT) != "true" {
            Pod::of(&object).metadata().labels().get(RUN_LABEL).as_str().clone_into(&mut self.id);
            self.ledger.record_companions(companions);
            self.ledger.record(resource, &object, Role::Step);
        }
        self.cx.follow(&Step { resource, object, main, may_fail: false }, None, true).await
    }

    /// Deletes what the run has created, or leaves it, as its options and its `result` demand.
    pub(super) async fn wind_up(self, result: &Result<Outcome, RunError>) {
        let Context { cluster, options, output } = self.cx;
        let resumable = self.ledger.current_step().filter(|_| match result {
            Err(RunError::Lost(_)) => true,
            Err(RunError::Api(error)) => error.is_unanswered(),
            Err(RunError::Interrupted) => options.leave_on_interrupt || options.keep,
            _ => false,
        });
        if let Some(step) = &resumable {
            let namespace = cluster.namespace().unwrap_or_default();
            output.say(format_args!(
                "left {step} as it is; resume with: podwright run --attach {step} -n {namespace}"
            ));
            if self.steps_left > 0 {
                output.warn(format_args!("steps after it that will not be run: {}", self.steps_left));
            }
        }
        let is_kept = match result {
            Ok(Outcome::Detached(_)) => true,
            // What breaches a profile must not stay, even to be looked at.
            Err(RunError::Drift { .. }) => false,
            _ => options.keep || resumable.is_some(),
        };
        if is_kept { self.ledger.leave(&self.id).await } else { self.ledger.clean_up(&self.id).await }
    }

    async fn provide(&mut self, companion: &Companion) -> Result<(), RunError> {
        let Companion { resource, object, is_retained } = companion;
        let (mut object, reference) = (object.clone(), resource.reference(name_of(object)));
        let created = if *is_retained {
            match self.cx.find(*resource, name_of(&object)).await? {
                Some(existing) if is_terminating(&existing) => Err(RunError::BeingDeleted(reference)),
                Some(_) => Err(RunError::NameTaken(reference)),
                None => self.ledger.create(*resource, &object, Role::Retained).await,
            }
        } else {
            label(&mut object, &self.id);
            self.ledger.create(*resource, &object, Role::Companion).await
        };
        match created {
            Err(RunError::NameTaken(reference)) if *is_retained => {
                self.cx.output.say(format_args!("reusing {reference}"));
                Ok(())
            }
            other => other.map(drop),
        }
    }
}

impl Context<'_> {
    async fn follow(self, step: &Step, sent: Option<&Node>, is_last: bool) -> Result<Outcome, RunError> {
        let (output, reference) = (self.output, step.resource.reference(name_of(&step.object)));
        let detaches = self.options.detach && is_last;
        match Supervisor::new(self, step, sent, detaches).run().await? {
            None => {}
            Some(Ending { status: 0, .. }) => output.say(format_args!("{reference} succeeded")),
            Some(Ending { cause, .. }) if step.may_fail => {
                output.warn(format_args!("{reference} failed, which is allowed: {cause}"));
                return Ok(Outcome::Finished(0));
            }
            Some(Ending { status, cause }) => {
                let fate = if status == NEVER_RAN { "did not run to its end" } else { "failed" };
                output.fail(format_args!("{reference} {fate}: {cause}"));
                return Ok(Outcome::Finished(status));
            }
        }
        Ok(if detaches { Outcome::Detached(reference) } else { Outcome::Finished(0) })
    }

    async fn rehearse(self, resource: Resource, object: &Node) -> Result<(), RunError> {
        match self.cluster.rehearse(resource, object).await {
            Err(error) if error.is_name_taken() => {
                Err(RunError::name_taken(resource.reference(name_of(object)), &error))
            }
            Err(error) if !error.is_transient() && !error.is_conflict() => Err(error.into()),
            _ => Ok(()),
        }
    }

    async fn find_step(self, reference: &str) -> Result<(Resource, Node), RunError> {
        let named = Resource::parse_reference(reference);
        for resource in [Resource::JOB, Resource::POD] {
            let (wanted, name) = named.unwrap_or((resource, reference));
            if wanted == resource
                && let Some(object) = self.find(resource, name).await?
            {
                return Ok((resource, object));
            }
        }
        Err(RunError::NothingToAttach(reference.to_owned()))
    }

    async fn find(self, resource: Resource, name: &str) -> Result<Option<Node>, RunError> {
        Ok(Outage::outlast(FIRST_CONTACT_PATIENCE, || self.cluster.find(resource, name)).await?)
    }
}
