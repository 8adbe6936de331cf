//! What `run` does before it has a cluster.

use std::net::TcpListener;

use serde_json::{Value, json};

use super::{assert_says, job, list, pod, secret, with, with_main};
use crate::support::{Folder, pipe, podwright};

fn planned(objects: &[Value], args: &[&str]) -> Vec<Value> {
    let outcome = pipe(list(objects), [&["run", "-", "--dry-run", "-o", "json"], args].concat()).exits(0);
    outcome.json()["items"].as_array().unwrap().clone()
}

#[test]
fn a_deployment_becomes_a_job_that_no_service_routes_to() {
    let args = "run --from examples/run/web.yaml --dry-run -o json --image web:2 -e MODE=once -e NEW=$(A) -- ./migrate up";
    let plan = || podwright(args.split(' ')).exits(0).json()["items"].clone();
    let (first, second) = (plan(), plan());
    assert_eq!(first.as_array().unwrap().len(), 1);
    assert!(first[0]["metadata"]["name"].as_str().unwrap().starts_with("web-"));
    assert_ne!(first[0]["metadata"]["name"], second[0]["metadata"]["name"]);

    let env = json!([{"name": "MODE", "value": "once"}, {"name": "NEW", "value": "$$(A)"}]);
    let spec = json!({
        "containers": [{"name": "web", "image": "web:2", "env": env, "command": ["./migrate", "up"]}],
        "readinessGates": [{"conditionType": "podwright.dev/never-ready"}],
        "restartPolicy": "Never",
    });
    let template = json!({"metadata": {"labels": {"team": "shop"}}, "spec": spec});
    assert_eq!(first[0]["spec"], json!({"backoffLimit": 0, "template": template}));
}

#[test]
fn a_cronjob_with_the_longest_name_keeps_its_job_settings() {
    let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": with(job("", "true"), "spec.backoffLimit", 2)["spec"]});
    let cron_job = json!({
        "apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "n".repeat(52)},
        "spec": {"schedule": "@daily", "jobTemplate": template},
    });
    let job = planned(&[cron_job], &[]).remove(0);
    assert_eq!(
        (&job["spec"], &job["metadata"]["labels"]),
        (&template["spec"], &template["metadata"]["labels"])
    );
    assert_eq!(job["metadata"]["name"].as_str().unwrap().len(), 58);
}

#[test]
fn companions_come_before_the_steps_which_keep_their_order() {
    let generated = with(with(pod("", "true"), "metadata.name", ()), "metadata.generateName", "a-");
    let plan = planned(&[job("z", "true"), secret("token", "x"), generated], &[]);
    let names: Vec<_> = plan.iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect();
    assert!(
        matches!(names[..], ["token", "z", last] if last.starts_with("a-") && last.len() == 7),
        "{names:?}"
    );
}

#[test]
fn bad_input_is_reported_in_full_before_any_cluster_is_needed() {
    let objects = [
        with_main(job("a", "true"), "imagePulPolicy", "Never"),
        with(job("a", "true"), "metadata.namespace", "one"),
        with(secret("s", "PLANTED"), "metadata.namespace", "two"),
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "n"}}),
        with(pod("p", "true"), r"metadata.annotations.podwright\.dev/allow-failure", "yes"),
    ];
    let run = pipe(
        serde_json::to_string_pretty(&json!({"apiVersion": "v1", "kind": "List", "items": objects})).unwrap(),
        ["run", "-"],
    )
    .exits(125);
    let phrases =
        ["imagePulPolicy", "also named `a`", "`two` is a second", "not create a `Namespace`", "`yes` is not"];
    assert_says(&run.stderr, &phrases);
    assert!(!run.stderr.contains("kubeconfig") && !run.stderr.contains("PLANTED"), "{}", run.stderr);
}

#[test]
fn options_that_do_not_fit_the_input_are_refused() {
    let named = with(job("a", "true"), "metadata.namespace", "one");
    let cases: [(&[Value], &[&str], &str); 5] = [
        (&[secret("s", "x")], &["-"], "nothing to run"),
        (&[job("a", "true")], &["-", "--container", "other"], "pass --container with `main`"),
        (&[job("a", "true"), job("b", "true")], &["-", "--", "date"], "change one step"),
        (&[named], &["-", "--namespace", "two"], "the input names `one`"),
        (&[job("a", "true")], &["--from", "-"], "one CronJob or Deployment"),
    ];
    for (objects, args, phrase) in cases {
        assert_says(&pipe(list(objects), [&["run"], args].concat()).exits(125).stderr, &[phrase]);
    }
}

#[test]
fn a_cluster_that_cannot_be_used_is_named_with_the_next_step() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let kubeconfig = format!(
        "current-context: here\ncontexts: [{{name: here, context: {{cluster: c, namespace: ci}}}}]\n\
         clusters: [{{name: c, cluster: {{server: '{server}'}}}}]\n"
    );
    let folder = Folder::with(&[
        ("job.json", &job("a", "true").to_string()),
        ("config", &kubeconfig),
        ("broken", "users: PLANTED"),
    ]);
    let cases: [(&[&str], &[&str]); 4] = [
        (&[], &["no-such-kubeconfig", "check --kubeconfig"]),
        (&["--kubeconfig", "broken"], &["malformed"]),
        (&["--kubeconfig", "config", "--context", "there"], &["no context `there`", "`here`"]),
        (&["--kubeconfig", "config"], &["cannot reach", &server]),
    ];
    for (args, phrases) in cases {
        for (command, status) in
            [(&["run", "job.json"][..], 125), (&["status"], 2), (&["status", "--watch"], 2)]
        {
            let outcome = folder.run([command, args].concat()).exits(status);
            assert_says(&outcome.stderr, phrases);
            assert!(!outcome.stderr.contains("PLANTED"));
        }
    }
}
