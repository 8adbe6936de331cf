//! Types, scaling, rollouts and jobs.

use super::storage::{CLAIM_VOLUME, claim};
use super::{App, CRON, JOB, WEB, core, export, object, refused, run};

fn autoscaler(name: &str, kind: &str, fields: &str) -> String {
    let spec = format!(
        "spec: {{scaleTargetRef: {{apiVersion: apps/v1, kind: {kind}, name: web}}, maxReplicas: 3, {fields}}}"
    );
    object("autoscaling/v2", "HorizontalPodAutoscaler", name, &spec)
}

fn utilization(resource: &str, percent: u8) -> String {
    format!(
        "{{type: Resource, resource: {{name: {resource}, target: {{type: Utilization, averageUtilization: {percent}}}}}}}"
    )
}

fn on_cpu(fields: &str) -> String {
    autoscaler("web", "Deployment", &format!("metrics: [{}], {fields}", utilization("cpu", 60)))
}

#[test]
fn a_plain_deployment_is_closed_and_loses_nothing() {
    let spec = "{type: standard, containers: [{name: app, image: nginx, cpu: 50m, memory: 128Mi}],
        defaultOptions: {autoscaling: {minScale: 1, maxScale: 1}, capacityAI: false},
        firewallConfig: {external: {inboundAllowCIDR: [], outboundAllowCIDR: [0.0.0.0/0]},
                         internal: {inboundAllowType: none, inboundAllowWorkload: []}}}";
    WEB.export().has("workload/spec", spec).has("workload/tags", "{app: web}").warns(&[]);
}

#[test]
fn each_long_running_kind_is_standard() {
    for kind in ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"] {
        let app = App { kind, spec: "replicas: 4", ..WEB }.export();
        app.spec("type", "standard")
            .spec("defaultOptions/autoscaling", "{minScale: 4, maxScale: 4}")
            .warns(&[]);
    }
    App { kind: "DaemonSet", ..WEB }.export().spec("type", "standard").warns(&["change DaemonSet"]);
}

#[test]
fn tags_fall_back_on_the_objects_own_labels() {
    let job = App { metadata: "labels: {team: ops}", ..JOB }.text().replace("labels: {app: web}", "");
    export(&job).has("workload/tags", "{team: ops}");
    App { metadata: "labels: {app: web, team: ops}", ..WEB }.export().warns(&["loss team"]);
}

#[test]
fn auto_makes_serverless_only_what_suits_it() {
    let one_port = App { container: "ports: [{containerPort: 80}]", ..WEB };
    let mounts = "ports: [{containerPort: 80}], volumeMounts: [{name: data, mountPath: /data}]";
    for (app, expected) in [
        (one_port, "serverless"),
        (WEB, "standard"),
        (App { more_containers: "{name: side, image: envoy}", ..one_port }, "standard"),
        (App { spec: "minReadySeconds: 5", ..one_port }, "standard"),
        (App { container: "ports: [{containerPort: 80}, {containerPort: 81}]", ..WEB }, "standard"),
        (
            App { container: "ports: [{containerPort: 80}], livenessProbe: {grpc: {port: 80}}", ..WEB },
            "standard",
        ),
        (App { container: mounts, pod: CLAIM_VOLUME, ..WEB }, "stateful"),
        (App { kind: "Job", ..one_port }, "cron"),
    ] {
        run(&(app.text() + &claim("10Gi", "")), &["--workload-type", "auto"]).spec("type", expected);
    }
    one_port.export().spec("type", "standard");
}

#[test]
fn f01_no_replicas_is_suspended() {
    let stopped = App { spec: "replicas: 0", ..WEB };
    stopped.export().spec(
        "defaultOptions",
        "{autoscaling: {minScale: 1, maxScale: 1}, capacityAI: false, suspend: true}",
    );
    stopped.with(&on_cpu("")).spec("defaultOptions/suspend", "true");
}

#[test]
fn f02_a_paused_deployment_keeps_running() {
    let paused = App { spec: "paused: true, replicas: 3", ..WEB }.export();
    paused
        .spec("defaultOptions", "{autoscaling: {minScale: 3, maxScale: 3}, capacityAI: false}")
        .warns(&["loss paused"]);
}

#[test]
fn f03_zero_and_a_daemon_sets_surge_are_kept() {
    let app = |kind, spec| App { kind, spec, ..WEB }.export();
    app("Deployment", "strategy: {rollingUpdate: {maxSurge: 0}}")
        .spec("rolloutOptions/maxSurgeReplicas", "'0'");
    app("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}")
        .spec("rolloutOptions/maxSurgeReplicas", "'2'")
        .spec("rolloutOptions/maxUnavailableReplicas", "'0'");
}

#[test]
fn f04_each_strategy_has_its_own_defaults() {
    for (kind, spec, unavailable, surge) in [
        ("Deployment", "strategy: {type: RollingUpdate}", "25%", "25%"),
        ("Deployment", "strategy: {type: Recreate}", "100%", "'0'"),
        ("StatefulSet", "updateStrategy: {type: RollingUpdate}", "'1'", "25%"),
    ] {
        let expected = format!(
            "{{minReadySeconds: 0, maxUnavailableReplicas: {unavailable}, maxSurgeReplicas: {surge}, scalingPolicy: OrderedReady}}"
        );
        App { kind, spec, ..WEB }.export().spec("rolloutOptions", &expected).warns(&[]);
    }
    App { kind: "StatefulSet", spec: "updateStrategy: {type: OnDelete}", ..WEB }
        .export()
        .warns(&["loss updateStrategy"]);
}

#[test]
fn f05_resource_metrics_become_targets() {
    let on = |kind, metrics: String| autoscaler("web", kind, &format!("metrics: [{metrics}]"));
    let scaling = |fields: &str| format!("{{minScale: 1, maxScale: 3, {fields}}}");
    let (path, cpu, memory) =
        ("defaultOptions/autoscaling", utilization("cpu", 60), utilization("memory", 70));

    WEB.with(&on_cpu("")).spec(path, &scaling("target: 60")).warns(&[]);
    WEB.with(&on("Deployment", memory.clone())).spec(path, &scaling("metric: memory, target: 70"));
    WEB.with(&on("Deployment", format!("{cpu}, {memory}")))
        .spec(path, &scaling("multi: [{metric: cpu, target: 60}, {metric: memory, target: 70}]"));
    WEB.with(&autoscaler("web", "Deployment", "targetCPUUtilizationPercentage: 60").replace("/v2", "/v1"))
        .spec(path, &scaling("target: 60"));
    App { container: "volumeMounts: [{name: data, mountPath: /data}]", pod: CLAIM_VOLUME, ..WEB }
        .with(&(on_cpu("") + &claim("10Gi", "")))
        .spec(path, &scaling("metric: cpu, target: 60"));
}

#[test]
fn a_metric_of_another_sort_is_reported() {
    let pods = "{type: Pods, pods: {metric: {name: qps}, target: {type: AverageValue, averageValue: 5}}}";
    WEB.with(&autoscaler("web", "Deployment", &format!("metrics: [{pods}]")))
        .warns(&["change metrics", "loss {type"]);
}

#[test]
fn f06_an_autoscaler_matches_kind_and_namespace() {
    for other in [autoscaler("web", "StatefulSet", ""), autoscaler("web, namespace: other", "Deployment", "")]
    {
        WEB.with(&other)
            .spec("defaultOptions/autoscaling/maxScale", "1")
            .warns(&["loss HorizontalPodAutoscaler"]);
    }
}

#[test]
fn the_last_autoscaler_wins() {
    WEB.with(&(autoscaler("old", "Deployment", "minReplicas: 3") + &on_cpu("minReplicas: 2")))
        .spec("defaultOptions/autoscaling/minScale", "2")
        .warns(&["loss HorizontalPodAutoscaler"]);
}

#[test]
fn f07_an_autoscalers_minimum_is_one_by_default() {
    App { spec: "replicas: 5", ..WEB }
        .with(&on_cpu(""))
        .spec("defaultOptions/autoscaling", "{minScale: 1, maxScale: 3, target: 60}");
}

#[test]
fn f08_any_behavior_converts() {
    let path = "defaultOptions/autoscaling/scaleToZeroDelay";
    let window = |way, seconds| {
        WEB.with(&on_cpu(&format!("behavior: {{{way}: {{stabilizationWindowSeconds: {seconds}}}}}")))
    };
    window("scaleUp", 60).spec(path, "null").warns(&["loss behavior"]);
    window("scaleDown", 0).spec(path, "30").warns(&["change 0"]);
    window("scaleDown", 3600).spec(path, "3600").warns(&[]);
}

#[test]
fn f09_a_job_is_suspended() {
    JOB.export()
        .spec("defaultOptions", "{capacityAI: false, suspend: true}")
        .spec(
            "job",
            "{schedule: '* * * * *', concurrencyPolicy: Forbid, historyLimit: 5, restartPolicy: Never}",
        )
        .warns(&["change Job"]);
    CRON.export().spec("defaultOptions", "{capacityAI: false}").warns(&[]);
}

#[test]
fn f10_the_shortest_deadline_counts() {
    let (path, job) = ("job/activeDeadlineSeconds", App { spec: "activeDeadlineSeconds: 600", ..JOB });
    job.export().spec(path, "600");
    App { pod: "activeDeadlineSeconds: 900", ..job }.export().spec(path, "600");
    App { pod: "activeDeadlineSeconds: 300", ..job }.export().spec(path, "300");
    export(&CRON.text().replace("{template:", "{activeDeadlineSeconds: 600, template:")).spec(path, "600");
    App { pod: "activeDeadlineSeconds: 86401", ..CRON }.export().spec(path, "86401").warns(&["limit 86401"]);
}

#[test]
fn f11_runs_may_overlap_as_in_kubernetes() {
    CRON.export().spec("job/concurrencyPolicy", "Allow");
    App { spec: "schedule: '@daily', concurrencyPolicy: Allow", ..CRON }
        .export()
        .spec("job/concurrencyPolicy", "Allow");
}

#[test]
fn f12_schedules_become_numeric() {
    let cron = |spec| App { spec, ..CRON }.export();
    cron("schedule: '@daily'").spec("job/schedule", "0 0 * * *");
    cron("schedule: 0 3 * * MON, timeZone: Etc/UTC").spec("job/schedule", "0 3 * * 1").warns(&[]);
    cron("schedule: '0 3 ? Jan-mar,DEC sun'").spec("job/schedule", "0 3 * 1-3,12 0");
    cron("schedule: '@hourly', timeZone: Asia/Tokyo").warns(&["loss timeZone"]);
    cron("schedule: '@every 90s'").warns(&["limit @every"]);
}

#[test]
fn f13_the_history_limit_is_brought_into_range() {
    for (written, expected) in [("0", "1"), ("20", "10")] {
        let spec = format!("schedule: '@daily', successfulJobsHistoryLimit: {written}");
        App { spec: &spec, ..CRON }
            .export()
            .spec("job/historyLimit", expected)
            .warns(&[&format!("change {written}")]);
    }
}

#[test]
fn f20_the_user_and_the_grace_period_are_kept() {
    App { pod: "securityContext: {runAsUser: 1000, fsGroup: 9}, terminationGracePeriodSeconds: 300", ..WEB }
        .export()
        .spec("securityOptions", "{runAsUser: 1000, filesystemGroupId: 9}")
        .spec("rolloutOptions", "{terminationGracePeriodSeconds: 300}")
        .warns(&[]);
}

#[test]
fn names_are_unique_across_kinds_of_workload_and_namespaces() {
    assert_eq!(App { metadata: "namespace: other", ..JOB }.refused_with(&WEB.text()), ["name web"]);
    assert_eq!(
        refused(&(core("ConfigMap", "aa", "") + &core("ConfigMap", "aa, namespace: b", ""))),
        ["name aa"]
    );
    assert_eq!(refused(&JOB.text().replace("name: web", "generateName: web-")), ["name metadata"]);
}
