//! `run` through a proxy that cuts its connections.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::clean_up::{gated_job, release};
use super::proxy::{Fate, Proxy};
use super::space::{Space, eventually};
use super::{assert_says, job, secret, with_secret};
use crate::support::Outcome;

const LINES: usize = 100_000;
const LOG_CUTS: [usize; 8] = [0, 1_000, 300_017, 77_777, 900_001, 500_000, 700_003, 999];

/// Deals out `fates` to the requests that start and go on like this, and lets all others pass.
fn deal(method: &'static str, part: &'static str, fates: &[Fate]) -> impl FnMut(&str) -> Fate + use<> {
    let mut fates = Vec::from(fates).into_iter();
    move |request| {
        if request.starts_with(method) && request.contains(part) { fates.next() } else { None }
            .unwrap_or(Fate::Pass)
    }
}

fn cut_logs_and_watches() -> impl FnMut(&str) -> Fate {
    let mut logs = deal("GET", "/log?", &LOG_CUTS.map(Fate::CutReplyAt));
    let mut watches = deal("GET", "watch=true", &[Fate::CutReplyAt(900); 6]);
    move |request| {
        if request.contains("/log?") && !request.contains("tailLines") {
            logs(request)
        } else {
            watches(request)
        }
    }
}

/// Lines that repeat and bursts that share a second are the hard cases. The container waits for [`release`],
/// since a busy runtime drops what it has not copied soon after the exit.
fn chatty_job() -> Value {
    let bursts = "for i in 0 1 2 3 4; do seq $((i * 10000)) $((i * 10000 + 9999)) | sed p; sleep 1; done";
    job("gated", &format!("trap 'printf last; exit 0' USR1; {bursts}; sleep 600 & wait"))
}

#[track_caller]
fn assert_whole(run: Outcome, proxy: &Proxy) {
    let expected: String =
        (0..LINES).map(|line| format!("{}\n", line / 2)).chain(["last\n".into()]).collect();
    let first_wrong = run.stdout.lines().zip(expected.lines()).position(|(found, right)| found != right);
    assert_eq!((first_wrong, run.stdout.len()), (None, expected.len()), "{}", run.stderr);
    assert!(proxy.cuts() >= LOG_CUTS.len(), "only {} cuts", proxy.cuts());
    assert!(!run.exits(0).stderr.contains("missing"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_create_that_is_cut_takes_effect_once() {
    let mut space = Space::new();
    let fates = [Fate::CutReplyAt(0), Fate::LoseRequest, Fate::CutReplyAt(600)];
    let proxy = Proxy::before(&mut space, deal("POST", "/namespaces/", &fates));
    let run = space
        .run(&[secret("token", "hunter2"), with_secret(job("once", "echo $TOKEN"), "token")], &[])
        .exits(0);
    assert_eq!((&*run.stdout, proxy.cuts()), ("***\n", 3));
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_lost_reply_never_makes_it_adopt_an_object_of_the_same_name() {
    let mut space = Space::new();
    space.apply(&secret("token", "theirs").to_string());
    let proxy = Proxy::before(&mut space, deal("POST", "/secrets", &[Fate::CutReplyAt(0)]));
    let run = space.run(&[secret("token", "ours"), job("never", "true")], &[]).exits(125);
    assert_says(&run.stderr, &["secret/token already exists"]);
    assert_eq!(proxy.cuts(), 1);
    space.holds_only(&["secret/token"]);
}

#[test]
#[ignore = "needs a cluster"]
fn ctrl_c_in_mid_create_deletes_what_was_made() {
    let mut space = Space::new();
    let proxy = Proxy::before(&mut space, deal("POST", "/jobs", &[Fate::Stall]));
    let run = space.start(&[secret("token", "hunter2"), gated_job()], &[]);
    eventually(|| (proxy.cuts() > 0).then_some(()).ok_or("no create".into()));
    run.signal("INT");
    assert_says(&run.finish().exits(130).stderr, &["deleted job/gated"]);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn no_line_is_lost_or_repeated_when_a_live_log_is_cut() {
    let mut space = Space::new();
    let proxy = Proxy::before(&mut space, cut_logs_and_watches());
    let mut run = space.start(&[chatty_job()], &[]);
    run.wait_for("49999\n49999\n");
    release(&space);
    assert_whole(run.finish(), &proxy);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn no_line_is_lost_or_repeated_when_a_finished_log_is_cut() {
    let mut space = Space::new();
    space.run(&[chatty_job()], &["--detach"]).exits(0);
    let last_lines = || space.kubectl(&["logs", "job/gated", "--tail=2"]);
    eventually(|| Some(last_lines()).filter(|lines| lines == "49999\n49999\n").ok_or_else(last_lines));
    release(&space);
    space.kubectl(&["wait", "job/gated", "--for=condition=Complete", "--timeout=2m"]);

    let proxy = Proxy::before(&mut space, cut_logs_and_watches());
    assert_whole(space.podwright(&["run", "--attach", "gated"]), &proxy);
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_job_that_ends_during_an_outage_is_picked_up_after_it() {
    let mut space = Space::new();
    let proxy = Proxy::before(&mut space, |_| Fate::Pass);
    let mut run = space.start(&[secret("token", "hunter2"), gated_job()], &[]);
    run.wait_for("waiting\n");
    proxy.set_down(true);
    run.wait_for("lost the connection");
    release(&space);
    space.kubectl(&["wait", "job/gated", "--for=condition=Failed", "--timeout=2m"]);
    proxy.set_down(false);
    assert_eq!(run.finish().exits(3).stdout, "waiting\nreleased ***\n");
    space.holds_only(&[]);
}

#[test]
#[ignore = "needs a cluster"]
fn losing_the_connection_never_deletes_a_running_job() {
    let mut space = Space::new();
    // Only the watches fail, so a delete would get through.
    let is_cut = Arc::new(OnceLock::new());
    let seen = Arc::clone(&is_cut);
    let proxy = Proxy::before(&mut space, move |request| {
        if seen.get().is_some() && request.starts_with("GET") { Fate::LoseRequest } else { Fate::Pass }
    });
    let mut run = space.start(&[secret("token", "hunter2"), gated_job()], &["--reconnect-timeout", "1s"]);
    run.wait_for("waiting\n");
    is_cut.set(()).unwrap();
    proxy.set_down(false);
    assert_says(&run.finish().exits(125).stderr, &["cannot reach", "--attach job/gated"]);
    assert!(space.get("job/gated")["metadata"]["deletionTimestamp"].is_null());
    assert_eq!(space.get("secret/token")["data"]["TOKEN"], "aHVudGVyMg==");
}
