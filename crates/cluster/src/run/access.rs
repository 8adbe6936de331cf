//! Asking up front for the permissions that a run needs, so that it never makes what it cannot delete.

use std::time::Duration;

use futures_util::future::try_join_all;

use super::{Plan, RunError, RunOptions};
use crate::api::{Action, Cluster, Outage, Resource};

/// A server that was never reached is more likely the wrong one than down for a moment.
pub(super) const FIRST_CONTACT_PATIENCE: Duration = Duration::from_millis(500);

/// Fails with all the permissions that are missing.
pub(super) async fn ensure(cluster: &Cluster, plan: &Plan, options: &RunOptions) -> Result<(), RunError> {
    let asked = needs(plan, options).into_iter().map(|action| async move {
        match Outage::outlast(FIRST_CONTACT_PATIENCE, || cluster.forbids(action)).await {
            Ok(is_forbidden) => Ok(is_forbidden.then_some(action)),
            // A proxy may not pass the question on. The requests themselves will tell.
            Err(error) if error.is_forbidden() || error.is_not_found() => Ok(None),
            Err(error) => Err(error),
        }
    });
    let denied: Vec<_> = try_join_all(asked).await?.into_iter().flatten().collect();
    if denied.is_empty() { Ok(()) } else { Err(RunError::Denied(denied)) }
}

fn needs(plan: &Plan, options: &RunOptions) -> Vec<Action> {
    let temporary = plan.companions.iter().filter(|companion| !companion.is_retained);
    let steps = plan.steps.iter().map(|step| step.resource);
    let created = temporary.map(|companion| companion.resource).chain(steps.clone());
    let changes: &[_] = if options.keep { &["create"] } else { &["create", "delete"] };
    let writes = created.flat_map(|resource| changes.iter().map(move |verb| resource.action(verb)));
    let reads =
        steps.chain([Resource::POD]).flat_map(|resource| ["list", "watch"].map(|verb| resource.action(verb)));
    let mut needs = Vec::new();
    for action in writes.chain(reads).chain((!options.detach).then_some(Action::READ_LOG)) {
        if !needs.contains(&action) {
            needs.push(action);
        }
    }
    needs
}
