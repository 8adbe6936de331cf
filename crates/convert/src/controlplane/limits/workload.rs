//! The limits on a workload as a whole.

use foldhash::HashSet;
use podwright_document::view::{Field, Int, Text, View};

use super::{Breaches, container};

const LONGEST_NAME: usize = 49;
const MOST_CONTAINERS: usize = 8;
const RESERVED_PORTS: [i64; 11] = [8012, 8022, 9090, 9091, 15000, 15001, 15006, 15020, 15021, 15090, 41000];

pub(super) fn check(workload: Field<'_>, breaches: &mut Breaches) {
    let (name, spec) = (workload.get::<Text>("name"), workload.child("spec"));
    breaches.name(name, LONGEST_NAME);
    if name.as_str().ends_with("-headless") {
        breaches.add(name, "a workload's name on Control Plane cannot end in `-headless`");
    }
    let containers = spec.child("containers");
    breaches.count(containers, "containers in a workload", MOST_CONTAINERS);
    containers.items().for_each(|each| container::check(each, workload, breaches));
    ports(containers, breaches);
    autoscaling(spec.child("defaultOptions").child("autoscaling"), breaches);

    let (rollout, security, job) =
        (spec.child("rolloutOptions"), spec.child("securityOptions"), spec.child("job"));
    breaches.number(rollout.get("terminationGracePeriodSeconds"), "a grace period", 0..=900);
    breaches.number(security.get("runAsUser"), "a user id", 1..=65_534);
    breaches.number(security.get("filesystemGroupId"), "a group id", 1..=65_534);
    breaches.number(job.get("activeDeadlineSeconds"), "a deadline", 1..=86_400);
    if let Some(unavailable) = rollout.child("maxUnavailableReplicas").present()
        && spec.get::<Text>("type") == "stateful"
    {
        breaches.add(
            unavailable,
            "Control Plane ignores how many replicas of a stateful workload may be unavailable",
        );
    }
    let schedule: Text = job.get("schedule");
    if schedule.as_str().starts_with('@') {
        breaches.add(
            schedule,
            format_args!(
                "a schedule on Control Plane is five numeric fields, and {schedule} has no such form"
            ),
        );
    }
}

fn ports(containers: Field<'_>, breaches: &mut Breaches) {
    let mut seen = HashSet::default();
    for port in containers.items().flat_map(|container| container.child("ports").items()) {
        let number: Int = port.get("number");
        breaches.number(number, "a port", 80..=65_535);
        if RESERVED_PORTS.contains(&number.or(0)) {
            breaches.add(number, format_args!("Control Plane keeps port {number} for itself"));
        }
        if !seen.insert(number.get()) {
            breaches.add(number, format_args!("Control Plane allows port {number} only once in a workload"));
        }
    }
}

fn autoscaling(autoscaling: Field<'_>, breaches: &mut Breaches) {
    let least: Int = autoscaling.get("minScale");
    if least.get() == Some(0) {
        breaches.add(least, "Control Plane cannot scale to 0 on cpu or memory");
    }
    for metric in autoscaling.child("multi").items().chain([autoscaling]) {
        breaches.number(metric.get("target"), "a utilization target", 1..=100);
    }
}
