//! Jobs and CronJobs, which become a workload of type `cron`.

use podwright_check::api::batch_v1::{CronJobSpec, JobSpec};
use podwright_check::cron::Schedule;
use podwright_document::view::{Field, Flag, View};
use podwright_document::{Node, map};

use super::context::Context;
use super::rules;
use super::values::{caused_by, cover, glance, int};
use super::workload::Workload;

/// The workload's `defaultOptions` and its `job`.
pub(super) fn convert<'a>(workload: &Workload<'a>, cx: &mut Context<'a>) -> (Node, Node) {
    let cron = (workload.object.kind_name == "CronJob").then(|| CronJobSpec::new(workload.spec));
    if cron.is_none() {
        let message =
            format!("{} becomes a suspended cron workload, which must be started by hand", workload.object);
        cx.warning(rules::CHANGE, workload.object.glance::<Field>().child("kind"), message)
            .help("leave it suspended, or it will run every minute");
    }
    let is_suspended = workload.spec.get::<Flag>("suspend").is_true() || cron.is_none();

    let job = cron.map_or(JobSpec::new(workload.spec), |cron| cron.job_template().spec());
    let deadlines = [job.active_deadline_seconds(), workload.pod.active_deadline_seconds()];
    let deadline = deadlines.into_iter().filter_map(View::present).min_by_key(|deadline| deadline.get());
    let history = cron.and_then(|cron| cx.clamp(cron.successful_jobs_history_limit(), 1..=10));
    let job = map! {
        "schedule" => cron.map_or("* * * * *".into(), schedule),
        "concurrencyPolicy" => cron.map_or("Forbid", |cron| cron.concurrency_policy().or("Allow")),
        "historyLimit" => history.unwrap_or(5),
        "restartPolicy" => workload.pod.restart_policy().or("Never"),
        "activeDeadlineSeconds" => deadline.and_then(int),
    };
    (map! { "capacityAI" => false, "suspend" => is_suspended.then_some(true) }, job)
}

/// A schedule that has no numeric form is kept, and reported as beyond the platform's limits.
fn schedule(cron: CronJobSpec<'_>) -> Node {
    if matches!(glance(cron).time_zone().as_str(), "UTC" | "Etc/UTC") {
        cover(cron.time_zone());
    }
    let written = cron.schedule();
    let numeric = Schedule::parse(written.as_str()).ok().and_then(Schedule::to_numeric);
    caused_by(written, numeric.unwrap_or_else(|| written.as_str().to_owned()))
}
