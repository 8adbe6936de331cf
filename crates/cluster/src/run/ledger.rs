//! What a run has created, so that it deletes that and nothing else.

use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use podwright_check::api::core_v1::Pod;
use podwright_document::view::View;
use podwright_document::{Node, map};
use tokio::time::timeout;

use super::marks::{NONCE, RUN_LABEL, annotate, annotation, random_text};
use super::{Context, RunError};
use crate::api::{ApiError, Created, Outage, Resource, name_of, uid_of};

const NONCE_LENGTH: usize = 32;
/// How long to repeat a create that the server answers with a fault of its own, as when a webhook is down.
const SERVER_FAULT_PATIENCE: Duration = Duration::from_secs(10);
/// How long to try each request of the clean-up. CI systems kill a cancelled job soon after.
const CLEAN_UP_PATIENCE: Duration = Duration::from_secs(8);

/// What an object is to the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Step,
    Companion,
    /// Never deleted.
    Retained,
}

/// An object as it was sent, and as the server stored it.
pub(super) struct Admission {
    pub(super) sent: Node,
    pub(super) admitted: Node,
}

pub(super) struct Ledger<'a> {
    cx: Context<'a>,
    entries: Vec<Entry>,
    doubt: Option<Doubt<'a>>,
}

struct Entry {
    resource: Resource,
    name: String,
    uid: String,
    role: Role,
    /// The owner references that it was created with.
    own_owners: Vec<Node>,
    /// The UIDs of the steps that may own it.
    held_by: Vec<String>,
}

/// A create that may or may not have taken effect.
struct Doubt<'a> {
    resource: Resource,
    name: String,
    role: Role,
    /// What each request sent. Each has a nonce of its own.
    attempts: Vec<Node>,
    /// Kept here so that it can still be waited for after the run was stopped.
    in_flight: Option<BoxFuture<'a, Result<Created, ApiError>>>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(cx: Context<'a>) -> Self {
        Self { cx, entries: Vec::new(), doubt: None }
    }

    /// Creates an object exactly once, whatever becomes of the replies, and verifies it. Safe to cancel.
    pub(super) async fn create(
        &mut self,
        resource: Resource,
        object: &Node,
        role: Role,
    ) -> Result<Admission, RunError> {
        let (cx, name) = (self.cx, name_of(object));
        let doubt = Doubt { resource, name: name.to_owned(), role, attempts: Vec::new(), in_flight: None };
        let doubt = self.doubt.insert(doubt);
        let (mut silence, mut faults) =
            (Outage::new(cx.options.reconnect_timeout), Outage::new(SERVER_FAULT_PATIENCE));
        let mut may_exist = false;
        let result = loop {
            let mut sent = object.clone();
            annotate(&mut sent, NONCE, &random_text(NONCE_LENGTH));
            if let Some(guard) = &cx.options.guard {
                guard.profile.renew(&mut sent);
            }
            doubt.attempts.push(sent.clone());
            let body = sent.clone();
            let reply = doubt
                .in_flight
                .insert(Box::pin(async move { cx.cluster.create(resource, &body).await }))
                .await;
            doubt.in_flight = None;
            let error = match reply {
                Ok(Created { object: admitted, warnings }) => {
                    warnings.iter().for_each(|warning| cx.output.warn(warning));
                    break Ok(Admission { sent, admitted });
                }
                Err(error) => error,
            };
            may_exist |= error.is_transient();
            if may_exist && let Some(admission) = doubt.resolve(cx, cx.options.reconnect_timeout).await? {
                break Ok(admission);
            }
            if error.is_name_taken() {
                break Err(RunError::name_taken(resource.reference(name), &error));
            }
            let outage = if error.is_unanswered() { &mut silence } else { &mut faults };
            if !(error.is_transient() || error.is_conflict()) || !outage.pause().await {
                break Err(error.into());
            }
        };
        self.doubt = None;
        let admission = result?;
        self.record(resource, &admission.admitted, role);
        cx.output.say(format_args!("created {}", resource.reference(name)));
        if let Some(guard) = &cx.options.guard {
            // A claim that breaches the profile must not be there for the next run to reuse.
            let verified = guard.verify(resource, &admission.sent, &admission.admitted, cx.output);
            verified.inspect_err(|_| self.condemn_latest())?;
        }
        Ok(admission)
    }

    /// Takes charge of an object that exists.
    pub(super) fn record(&mut self, resource: Resource, object: &Node, role: Role) {
        let owners = Pod::of(object).metadata().owner_references().node();
        let own_owners = owners.map_or_else(Vec::new, |owners| owners.items().to_vec());
        self.entries
            .push(Entry { own_owners, ..Entry::new(resource, name_of(object), uid_of(object), role) });
    }

    /// The companions, in the form that [`record_companions`](Self::record_companions) reads.
    pub(super) fn companions(&self) -> String {
        let companions = self.with_role(Role::Companion);
        companions.map(|entry| format!("{}={}", entry.reference(), entry.uid)).collect::<Vec<_>>().join(",")
    }

    /// Takes charge of the companions of an earlier run.
    pub(super) fn record_companions(&mut self, list: &str) {
        let entries = parse_companions(list)
            .map(|(resource, name, uid)| Entry::new(resource, name, uid, Role::Companion));
        self.entries.extend(entries);
    }

    /// Makes the object that was created last one to delete.
    fn condemn_latest(&mut self) {
        if let Some(entry) = self.entries.last_mut().filter(|entry| entry.role == Role::Retained) {
            entry.role = Role::Companion;
        }
    }

    /// The latest step that exists or may exist, such as `job/build`.
    pub(super) fn current_step(&self) -> Option<String> {
        let in_doubt = self.doubt.as_ref().filter(|doubt| doubt.role == Role::Step);
        in_doubt
            .map(|doubt| doubt.resource.reference(&doubt.name))
            .or_else(|| self.with_role(Role::Step).last().map(Entry::reference))
    }

    /// Makes the latest step the owner of the companions, so that the cluster collects them with it if
    /// this process is killed. Then deletes the steps before it.
    pub(super) async fn hand_over(&mut self) {
        let cx = self.cx;
        let Some(Entry { resource, name, uid, .. }) = self.with_role(Role::Step).last() else { return };
        let (uid, owner) = (
            uid.clone(),
            map! {
                "apiVersion" => resource.api_version, "kind" => resource.kind, "name" => &**name, "uid" => &**uid,
            },
        );
        // The data of a long-lived pod must outlive it.
        let is_owned = |entry: &&mut Entry| {
            entry.role == Role::Companion && !(cx.options.detach && entry.resource == Resource::CLAIM)
        };
        let patches = self.entries.iter_mut().filter(is_owned).map(|entry| entry.set_owner(cx, &owner));
        if let Some(error) = join_all(patches).await.into_iter().find_map(Result::err) {
            cx.output.warn(format_args!("companions will stay if this run is killed: {error}"));
        }
        let holders: Vec<_> = self.entries.iter().flat_map(|entry| entry.held_by.clone()).collect();
        self.delete(|entry| entry.role == Role::Step && entry.uid != uid && !holders.contains(&entry.uid))
            .await;
    }

    /// Deletes all that the run has created, the steps first. Warns of what is left.
    pub(super) async fn clean_up(mut self, run: &str) {
        let unsettled = self.settle_doubt().await;
        self.delete(|entry| entry.role == Role::Step).await;
        self.delete(|entry| entry.role == Role::Companion).await;
        let left =
            self.entries.iter().filter(|entry| entry.role != Role::Retained).map(|entry| entry.resource);
        if let Some(command) = delete_command(self.cx, left.chain(unsettled), run) {
            self.cx.output.warn(format_args!("not all was deleted; finish with `{command}`"));
        }
    }

    /// Says how to delete what the run leaves.
    pub(super) async fn leave(mut self, run: &str) {
        // What is in flight may be the step that is to be left running.
        if let Some(request) = self.doubt.as_mut().and_then(|doubt| doubt.in_flight.take()) {
            drop(timeout(CLEAN_UP_PATIENCE, request).await);
        }
        let left =
            self.entries.iter().filter(|entry| entry.role != Role::Retained).map(|entry| entry.resource);
        if let Some(command) =
            delete_command(self.cx, left.chain(self.doubt.map(|doubt| doubt.resource)), run)
        {
            self.cx.output.say(format_args!("to delete what is left: {command}"));
        }
    }

    /// Finds out whether an unanswered create took effect. Returns its resource if that stays unknown.
    async fn settle_doubt(&mut self) -> Option<Resource> {
        let mut doubt = self.doubt.take()?;
        let is_answered = match doubt.in_flight.take() {
            Some(request) => timeout(CLEAN_UP_PATIENCE / 2, request).await.is_ok(),
            None => true,
        };
        match timeout(CLEAN_UP_PATIENCE, doubt.resolve(self.cx, CLEAN_UP_PATIENCE)).await {
            Ok(Ok(Some(admission))) => self.record(doubt.resource, &admission.admitted, doubt.role),
            Ok(Ok(None)) if is_answered => {}
            _ => return Some(doubt.resource),
        }
        None
    }

    async fn delete(&mut self, is_due: impl Fn(&Entry) -> bool) {
        let cx = self.cx;
        let deleted =
            join_all(self.entries.iter().map(async |entry| is_due(entry) && entry.delete(cx).await)).await;
        let mut deleted = deleted.into_iter();
        self.entries.retain(|_| deleted.next() != Some(true));
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.role == role)
    }
}

impl Entry {
    fn new(resource: Resource, name: &str, uid: &str, role: Role) -> Self {
        let (own_owners, held_by) = Default::default();
        Self { resource, name: name.to_owned(), uid: uid.to_owned(), role, own_owners, held_by }
    }

    fn reference(&self) -> String {
        self.resource.reference(&self.name)
    }

    async fn set_owner(&mut self, cx: Context<'_>, step: &Node) -> Result<(), ApiError> {
        let owners: Node = self.own_owners.iter().chain([step]).collect();
        // The UID makes the patch fail on another object of the same name.
        let patch = map! { "metadata" => map! { "uid" => &*self.uid, "ownerReferences" => owners } };
        let request = || cx.cluster.patch(self.resource, &self.name, &patch);
        let result = Outage::outlast(CLEAN_UP_PATIENCE, request).await;
        if result.is_ok() {
            self.held_by.clear();
        }
        if result.as_ref().err().is_none_or(ApiError::is_transient) {
            self.held_by.extend(step.get("uid").and_then(Node::as_str).map(str::to_owned));
        }
        result
    }

    /// Whether it is gone.
    async fn delete(&self, cx: Context<'_>) -> bool {
        let request = || cx.cluster.delete(self.resource, &self.name, &self.uid);
        let reference = self.reference();
        let result = timeout(2 * CLEAN_UP_PATIENCE, Outage::outlast(CLEAN_UP_PATIENCE, request)).await;
        match &result {
            Ok(Ok(())) => cx.output.say(format_args!("deleted {reference}")),
            Ok(Err(error)) => cx.output.warn(format_args!("cannot delete {reference}: {error}")),
            Err(_) => cx.output.warn(format_args!("cannot delete {reference}: the server does not answer")),
        }
        matches!(result, Ok(Ok(())))
    }
}

impl Doubt<'_> {
    /// The object, if it exists and carries the nonce of one of the attempts.
    async fn resolve(&mut self, cx: Context<'_>, patience: Duration) -> Result<Option<Admission>, ApiError> {
        let (resource, name) = (self.resource, &self.name);
        let Some(admitted) = Outage::outlast(patience, || cx.cluster.find(resource, name)).await? else {
            return Ok(None);
        };
        let sent = self.attempts.iter().find(|sent| annotation(sent, NONCE) == annotation(&admitted, NONCE));
        Ok(sent.cloned().map(|sent| Admission { sent, admitted }))
    }
}

/// The resource, name and UID of each companion in a step's annotation.
pub(super) fn parse_companions(list: &str) -> impl Iterator<Item = (Resource, &str, &str)> {
    list.split(',').filter_map(|companion| {
        let (reference, uid) = companion.rsplit_once('=')?;
        let (resource, name) = Resource::parse_reference(reference)?;
        Some((resource, name, uid))
    })
}

fn delete_command(cx: Context<'_>, resources: impl Iterator<Item = Resource>, run: &str) -> Option<String> {
    let mut plurals: Vec<_> = resources.map(|resource| resource.plural).collect();
    plurals.sort_unstable();
    plurals.dedup();
    let namespace = cx.cluster.namespace().unwrap_or_default();
    (!plurals.is_empty())
        .then(|| format!("kubectl delete {} -n {namespace} -l {RUN_LABEL}={run}", plurals.join(",")))
}
