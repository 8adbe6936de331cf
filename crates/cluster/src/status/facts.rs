//! Single tests of a pod, and address look-ups, as an openYuanrong scheduler needs them.

use std::time::Duration;

use podwright_check::api::core_v1::{self, ContainerStatus, Pod};
use podwright_document::Node;
use podwright_document::view::View;

const POOL: &str = "yr-pod-pool";
const PENDING_THRESHOLD: &str = "yr-pod-pending-duration-threshold";
const DEFAULT_PENDING_THRESHOLD: Duration = Duration::from_secs(120);
const DATA_WORKER: &str = "ds-worker";

/// Whether there is a container status and each has an ID. A pool's pod must also be `Running`.
pub fn containers_created(pod: &Node) -> bool {
    let is_pooled = Pod::of(pod).metadata().annotations().find(POOL).is_some();
    statuses(pod).len() > 0
        && statuses(pod).all(|status| !status.container_id().is_empty())
        && (!is_pooled || phase(pod) == "Running")
}

/// Whether the pod is being deleted, or any of its containers was created and has ended.
pub fn is_terminating(pod: &Node) -> bool {
    crate::api::is_terminating(pod)
        || statuses(pod)
            .any(|status| !status.container_id().is_empty() && status.state().terminated().is_set())
}

/// Whether the container `ds-worker` is ready.
pub fn is_data_worker_ready(pod: &Node) -> bool {
    statuses(pod).any(|status| status.name() == DATA_WORKER && status.ready().is_true())
}

/// Whether the phase is `Pending`.
pub fn is_pending(pod: &Node) -> bool {
    phase(pod) == "Pending"
}

/// Whether the phase is `Failed` or `Unknown`.
pub fn is_abnormal(pod: &Node) -> bool {
    matches!(phase(pod), "Failed" | "Unknown")
}

/// Whether the pod is pending, and has been for its [threshold](pending_threshold) or longer.
pub fn is_pending_too_long(pod: &Node, pending_for: Duration) -> bool {
    is_pending(pod) && pending_for >= pending_threshold(pod)
}

/// The seconds in the annotation `yr-pod-pending-duration-threshold`; 120 if it is absent, 0 or unreadable.
pub fn pending_threshold(pod: &Node) -> Duration {
    let seconds = Pod::of(pod).metadata().annotations().get(PENDING_THRESHOLD).as_str().parse().ok();
    seconds.filter(|&seconds| seconds > 0).map_or(DEFAULT_PENDING_THRESHOLD, Duration::from_secs)
}

/// A container's ID without its scheme, such as `containerd://`.
pub fn container_id<'a>(pod: &'a Node, container: &str) -> Option<&'a str> {
    let id = statuses(pod).find(|status| status.name() == container)?.container_id().non_empty()?.as_str();
    Some(id.split_once("://").map_or(id, |(_, id)| id))
}

/// A node's first `InternalIP` address.
pub fn node_ip(node: &Node) -> Option<&str> {
    let mut addresses = core_v1::Node::of(node).status().addresses().iter();
    addresses.find(|address| address.r#type() == "InternalIP")?.address().get()
}

/// The `<ip>` of an agent ID `function-agent-<ip>-<port>`.
pub fn agent_ip(agent_id: &str) -> Option<&str> {
    Some(agent_id.strip_prefix("function-agent-")?.split_once('-')?.0)
}

fn phase(pod: &Node) -> &str {
    Pod::of(pod).status().phase().as_str()
}

fn statuses(pod: &Node) -> impl ExactSizeIterator<Item = ContainerStatus<'_>> {
    Pod::of(pod).status().container_statuses().iter()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::tree;

    #[test]
    fn containers_are_created_once_there_is_one_and_each_has_an_id() {
        let created = |text| containers_created(&tree(text));
        assert!(created("status: {phase: Pending, containerStatuses: [{containerID: a}]}"));
        assert!(!created("status: {containerStatuses: []}"));
        assert!(!created("status: {containerStatuses: [{containerID: a}, {name: b}]}"));

        let pooled = |phase| {
            let status = format!("status: {{phase: {phase}, containerStatuses: [{{containerID: a}}]}}");
            containers_created(&tree(&format!("metadata: {{annotations: {{yr-pod-pool: ''}}}}\n{status}")))
        };
        assert!(pooled("Running") && !pooled("Pending"));
    }

    #[test]
    fn terminating_looks_at_every_container_and_the_timestamp() {
        let terminating = |text| is_terminating(&tree(text));
        assert!(terminating("status: {containerStatuses: [{}, {containerID: a, state: {terminated: {}}}]}"));
        assert!(terminating("metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"));
        assert!(!terminating("status: {containerStatuses: [{state: {terminated: {}}}]}"));
    }

    #[test]
    fn phases_and_the_data_worker() {
        let phases = ["Pending", "Running", "Succeeded", "Failed", "Unknown"];
        let pods = phases.map(|phase| tree(&format!("status: {{phase: {phase}}}")));
        assert_eq!(pods.each_ref().map(is_pending), [true, false, false, false, false]);
        assert_eq!(pods.each_ref().map(is_abnormal), [false, false, false, true, true]);

        let ready =
            |status| is_data_worker_ready(&tree(&format!("status: {{containerStatuses: [{status}]}}")));
        assert!(ready("{name: ds-worker, ready: true}"));
        assert!(!ready("{name: ds-worker, ready: false}, {name: runtime, ready: true}"));
    }

    #[test]
    fn the_pending_threshold_falls_back_on_two_minutes() {
        for (written, seconds) in [("5", 5), ("0", 120), ("-3", 120), ("soon", 120)] {
            let metadata = format!("metadata: {{annotations: {{{PENDING_THRESHOLD}: '{written}'}}}}");
            let pod = tree(&format!("{metadata}\nstatus: {{phase: Pending}}"));
            assert!(is_pending_too_long(&pod, Duration::from_secs(seconds)));
            assert!(!is_pending_too_long(&pod, Duration::from_millis(seconds * 1000 - 1)));
        }
    }

    #[test]
    fn ids_and_addresses() {
        let pod = tree("status: {containerStatuses: [{name: runtime, containerID: 'containerd://ab12'}]}");
        assert_eq!((container_id(&pod, "runtime"), container_id(&pod, "other")), (Some("ab12"), None));

        let addresses = "[{type: Hostname, address: a}, {type: InternalIP, address: 10.0.0.7}, \
                         {type: InternalIP, address: 10.0.0.8}]";
        assert_eq!(node_ip(&tree(&format!("status: {{addresses: {addresses}}}"))), Some("10.0.0.7"));
        assert_eq!(agent_ip("function-agent-10.0.0.7-58866"), Some("10.0.0.7"));
        assert_eq!((agent_ip("function-agent-10.0.0.7"), agent_ip("agent-1-2")), (None, None));
    }
}
