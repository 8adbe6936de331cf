//! Orders of events that a real cluster produces too rarely to test there.

use proptest::prelude::*;

use super::*;
use crate::testing::tree;

const SETTLED: bool = true;

fn pod(uid: usize, extra: &str, state: &str) -> Node {
    tree(&format!(
        "{{metadata: {{uid: u{uid}, name: p{uid}, {extra}}}, spec: {{restartPolicy: Never}}, \
         status: {{phase: Running, containerStatuses: [{{name: main, state: {state}}}]}}}}"
    ))
}

fn exited(uid: usize, status: u8) -> Node {
    pod(uid, "", &format!("{{terminated: {{exitCode: {status}, finishedAt: '{uid}'}}}}"))
}

fn running(uid: usize) -> Node {
    pod(uid, "", "{running: {}}")
}

fn scene(job: &str, pods: impl IntoIterator<Item = Node>) -> Scene<'static> {
    let mut scene = Scene::new(Some(tree(job)), "main");
    for pod in pods {
        scene.observe(uid_of(&pod), Some(pod.clone()), false);
    }
    scene
}

fn verdict(job: &str, pods: impl IntoIterator<Item = Node>) -> Option<(u8, bool)> {
    scene(job, pods).verdict().map(|verdict| (verdict.ending.status, verdict.is_final))
}

#[test]
fn a_containers_end_decides_before_the_controller_does() {
    let job = "spec: {completions: 1, backoffLimit: 0}";
    assert_eq!(verdict(job, [running(1)]), None);
    assert_eq!(verdict(job, [exited(1, 0)]), Some((0, SETTLED)));
    assert_eq!(verdict(job, [exited(1, 3)]), Some((3, SETTLED)));
}

#[test]
fn a_verdict_that_overtakes_the_pods_news_waits_for_it() {
    let job =
        "{spec: {completions: 1}, status: {succeeded: 1, conditions: [{type: Complete, status: 'True'}]}}";
    assert_eq!(verdict(job, []), Some((0, !SETTLED)));
    assert_eq!(verdict(job, [running(1)]), Some((0, !SETTLED)));
}

#[test]
fn failures_that_may_not_count_are_left_to_the_controller() {
    let deleted = pod(1, "deletionTimestamp: now", "{terminated: {exitCode: 143}}");
    assert_eq!(verdict("spec: {completions: 1, backoffLimit: 0}", [deleted]), None);
    assert_eq!(
        verdict("spec: {completions: 1, backoffLimit: 0, podFailurePolicy: {}}", [exited(1, 3)]),
        None
    );
}

#[test]
fn the_pod_that_failed_gives_the_status_and_not_those_killed_for_it() {
    let job = "{spec: {completions: 2}, status: {conditions: [{type: Failed, status: 'True'}]}}";
    let killed = pod(2, "deletionTimestamp: now", "{terminated: {exitCode: 137, finishedAt: '2'}}");
    assert_eq!(verdict(job, [exited(1, 3), killed]), Some((3, SETTLED)));
}

#[test]
fn an_index_counts_once_and_a_work_queue_waits_for_every_pod() {
    let first =
        |uid| pod(uid, &format!("annotations: {{{COMPLETION_INDEX}: '0'}}"), "{terminated: {exitCode: 0}}");
    assert_eq!(verdict("spec: {completions: 2}", [first(1), first(2)]), None);
    assert_eq!(verdict("spec: {parallelism: 2}", [exited(1, 0), running(2)]), None);
    assert_eq!(verdict("spec: {parallelism: 2}", [exited(1, 0), exited(2, 0)]), Some((0, SETTLED)));
}

#[test]
fn a_back_off_is_no_wait_to_start_but_a_full_quota_is() {
    let mut scene = scene("spec: {completions: 1, backoffLimit: 6}", [exited(1, 3)]);
    assert_eq!(scene.obstacle(false), None);
    scene.warn(tree("{reason: FailedCreate, message: 'pods is forbidden: exceeded quota'}"));
    assert_eq!(
        (scene.obstacle(false), scene.verdict()),
        (Some("pods is forbidden: exceeded quota".into()), None)
    );
}

proptest! {
    #[test]
    fn a_job_ends_at_its_completions_or_past_its_limit(
        completions in 1..4_usize,
        limit in 0..4_usize,
        statuses in prop::collection::vec(prop_oneof![Just(0), 1..100_u8], 8),
    ) {
        let mut scene = scene(&format!("spec: {{completions: {completions}, backoffLimit: {limit}}}"), []);
        let (mut successes, mut failures) = (0, 0);
        for (uid, status) in statuses.into_iter().enumerate() {
            scene.observe(&format!("u{uid}"), Some(running(uid)), false);
            prop_assert_eq!(scene.verdict(), None);
            scene.observe(&format!("u{uid}"), Some(exited(uid, status)), false);
            *(if status == 0 { &mut successes } else { &mut failures }) += 1;
            let expected = (successes == completions || failures > limit).then_some(status);
            prop_assert_eq!(scene.verdict().map(|verdict| verdict.ending.status), expected);
            if expected.is_some() {
                break;
            }
        }
    }
}
