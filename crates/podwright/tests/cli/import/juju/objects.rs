//! The objects around the pod.

use serde_json::json;

use super::{import, import_with, objects_with, yaml};
use crate::import::{Objects, assert_refused, assert_warns, decoded, pod};
use crate::support::podwright;

const RULES: &str = "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]";

#[test]
fn the_shop_is_rendered() {
    let args =
        "import juju examples/juju/shop.yaml --app shop -n prod --deployment-type stateful --units 2 -o json";
    let objects = assert_warns(podwright(args.split(' ')), &[]);
    let names = "ConfigMap tuning, ServiceAccount shop, Role shop, RoleBinding shop, ClusterRole prod-shop1, \
        ClusterRoleBinding shop-prod-shop1, Secret shop-api-secret, Service shop, Service shop-endpoints, \
        ConfigMap shop-motd-config, StatefulSet shop";
    assert_eq!(objects.names().join(", "), names);
    assert!(decoded(&objects.only("Secret")["data"][".dockerconfigjson"]).contains(r#"{"reg.example.com":"#));

    let main = "{type: ClusterIP, selector: {app.kubernetes.io/name: shop}, ports: [{name: http, port: 8080, targetPort: 8080}]}";
    assert_eq!(objects.named("Service", "shop")["spec"], yaml(main));
    let headless = "{type: ClusterIP, clusterIP: None, selector: {app.kubernetes.io/name: shop}, publishNotReadyAddresses: true}";
    assert_eq!(objects.named("Service", "shop-endpoints")["spec"], yaml(headless));
    let binding = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: shop-prod-shop1
  labels: {app.kubernetes.io/name: shop, app.kubernetes.io/managed-by: juju, model.juju.is/name: prod}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: prod-shop1}
subjects: [{kind: ServiceAccount, name: shop, namespace: prod}]";
    assert_eq!(objects.only("ClusterRoleBinding"), &yaml(binding));
    let workload = "
replicas: 2
revisionHistoryLimit: 0
selector: {matchLabels: {app.kubernetes.io/name: shop}}
serviceName: shop-endpoints
podManagementPolicy: OrderedReady
template:
  metadata: {labels: {app.kubernetes.io/name: shop}}
  spec:
    serviceAccountName: shop
    imagePullSecrets: [{name: shop-api-secret}]
    containers:
      - name: api
        image: reg.example.com/shop:2
        ports: [{name: http, containerPort: 8080}]
        env: [{name: DEBUG, value: 'false'}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
        envFrom: [{configMapRef: {name: tuning}}]
        volumeMounts: [{name: shop-motd-config, mountPath: /etc/motd.d}]
    volumes:
      - {name: shop-motd-config, configMap: {name: shop-motd-config, items: [{key: hello, path: hello, mode: 292}]}}";
    assert_eq!(objects.only("StatefulSet")["spec"], yaml(workload));
}

#[test]
fn annotations_stay_on_their_object_and_win_only_on_services_and_secrets() {
    let fields = "configMaps: {z: {}, a: {}}
kubernetesResources:
  secrets: [{name: s, annotations: {team: own, private: x}}]
  services: [{name: s, annotations: {team: own}, spec: {ports: [{port: 1}]}}]
  ingressResources: [{name: i, annotations: {team: own}, spec: {backend: {serviceName: s, servicePort: 1}}}]";
    let objects =
        assert_warns(import_with(fields, "--annotation team=common"), &["warning[import-ignored] 7"]);
    let names =
        ["Service s", "ConfigMap a", "ConfigMap z", "Secret s", "Ingress i", "Service web", "Deployment web"];
    assert_eq!(objects.names(), names);
    let mut expected = vec![json!({"team": "common"}); 7];
    (expected[0], expected[3]) = (json!({"team": "own"}), json!({"team": "own", "private": "x"}));
    assert_eq!(
        objects.0.iter().map(|it| it["metadata"]["annotations"].clone()).collect::<Vec<_>>(),
        expected
    );
    assert_eq!(objects.0[0]["spec"], yaml("ports: [{port: 1}]"));
}

#[test]
fn the_operators_settings_fill_the_main_service() {
    let spec = "version: 3
service: {annotations: {a: spec, b: spec}}
containers:
  - {name: a, image: i, ports: [{name: one, containerPort: 80}, {name: two, containerPort: 53, protocol: UDP}]}
  - {name: b, image: i, init: true, ports: [{containerPort: 1}]}";
    let options = "--service-type loadbalancer --annotation a=common --kubernetes-service-annotations b=operator
        --kubernetes-service-target-port 8080 --kubernetes-service-external-ips 192.0.2.1,192.0.2.2
        --kubernetes-service-loadbalancer-ip 192.0.2.3 --kubernetes-service-loadbalancer-sourceranges 10.0.0.0/8";
    let objects = Objects::of(import(spec, options));
    let expected = "
type: LoadBalancer
selector: {app.kubernetes.io/name: web}
ports: [{name: one, port: 80, targetPort: 8080}, {name: two, port: 53, protocol: UDP}]
externalIPs: [192.0.2.1, 192.0.2.2]
loadBalancerIP: 192.0.2.3
loadBalancerSourceRanges: [10.0.0.0/8]";
    assert_eq!(objects.only("Service")["spec"], yaml(expected));
    assert_eq!(objects.only("Service")["metadata"]["annotations"], json!({"a": "spec", "b": "operator"}));

    assert_eq!(
        objects_with("", "--kubernetes-service-type NodePort").only("Service")["spec"]["type"],
        "NodePort"
    );
    let external =
        objects_with("", "--service-type external --kubernetes-service-externalname db.example.com");
    assert_eq!(external.only("Service")["spec"]["externalName"], "db.example.com");
    assert_refused(import_with("", "--service-type external"), &["error[required] --service-type:1"]);
}

#[test]
fn a_main_service_needs_a_port_unless_it_is_omitted() {
    let spec = "version: 3\ncontainers: [{name: a, image: i}]";
    assert_refused(import(spec, ""), &["error[import-value] 2"]);
    let objects = Objects::of(import(spec, "--service-type omit --deployment-type stateful --units 0"));
    assert_eq!(objects.names(), ["Service web-endpoints", "StatefulSet web"]);
    let workload = &objects.only("StatefulSet")["spec"];
    assert_eq!([&workload["replicas"], &workload["podManagementPolicy"]], [&json!(0), &json!("Parallel")]);
}

#[test]
fn each_kind_has_its_own_update_strategies() {
    let rolling = |fields| format!("{{type: RollingUpdate, rollingUpdate: {{{fields}}}}}");
    for (strategy, accepted_by) in [
        ("{type: RollingUpdate}".to_owned(), "stateless stateful daemon"),
        ("{type: Recreate}".into(), "stateless"),
        ("{type: OnDelete}".into(), "stateful daemon"),
        ("{type: OnDelete, rollingUpdate: {maxUnavailable: 1}}".into(), ""),
        (rolling("maxUnavailable: 10%"), "stateless daemon"),
        (rolling("maxSurge: 1"), "stateless"),
        (rolling("partition: 1"), "stateful"),
        (rolling("partition: 1, maxUnavailable: 1"), ""),
        (rolling(""), ""),
    ] {
        for (option, key) in
            [("stateless", "strategy"), ("stateful", "updateStrategy"), ("daemon", "updateStrategy")]
        {
            let fields = format!("service: {{updateStrategy: {strategy}}}");
            let outcome = import_with(&fields, &format!("--deployment-type {option}"));
            if accepted_by.contains(option) {
                assert_eq!(Objects::of(outcome).0.last().unwrap()["spec"][key], yaml(&strategy));
            } else {
                outcome.exits(1);
            }
        }
    }
    let daemon = import_with("", "--deployment-type daemon --units 2");
    let daemon = assert_warns(daemon, &["warning[import-ignored] --units:1"]);
    assert_eq!(daemon.only("DaemonSet")["spec"].get("replicas"), None);
}

#[test]
fn named_roles_are_bound_to_their_account() {
    let fields = format!(
        "serviceAccount: {{automountServiceAccountToken: false, roles: [{{name: read, {RULES}}}]}}
kubernetesResources: {{serviceAccounts: [{{name: job, roles: [{{global: true, {RULES}}}]}}]}}"
    );
    let objects = objects_with(&fields, "--model other");
    let names = "ServiceAccount web, Role read, RoleBinding web-read, ServiceAccount job, ClusterRole prod-job, \
        ClusterRoleBinding job-prod-job, Service web, Deployment web";
    assert_eq!(objects.names().join(", "), names);
    assert_eq!(pod(objects.only("Deployment"))["automountServiceAccountToken"], false);
    assert_eq!(objects.only("ClusterRole")["metadata"]["labels"]["model.juju.is/name"], "other");

    for second in ["name: read, ", ""] {
        let fields =
            format!("serviceAccount:\n  roles:\n  - {{name: read, {RULES}}}\n  - {{{second}{RULES}}}");
        assert_refused(import_with(&fields, ""), &["error[import-conflict] 6"]);
    }
}

#[test]
fn a_name_that_two_objects_share_is_an_error_with_both_places() {
    let container = "version: 3
containers: [{name: main, imageDetails: {imagePath: r.io/a, password: p}, ports: [{containerPort: 80}],
  volumeConfig: [{name: v, mountPath: /v, files: [{path: p, content: c}]}]}]";
    let account = format!("serviceAccount: {{roles: [{{name: read, {RULES}}}]}}");
    let resources = |fields: &str| format!("kubernetesResources: {{{fields}}}");
    for (fields, line, other) in [
        (
            resources(&format!("serviceAccounts: [{{name: b, roles: [{{name: read, {RULES}}}]}}]")),
            5,
            "4 | service",
        ),
        (resources(&format!("serviceAccounts: [{{name: web, roles: [{{{RULES}}}]}}]")), 5, "4 | service"),
        (resources("services: [{name: web-endpoints, spec: {clusterIP: None}}]"), 5, "--app"),
        (resources("services: [{name: web, spec: {clusterIP: None}}]"), 5, "--app"),
        (
            resources("ingressResources: [{name: web, spec: {backend: {serviceName: a, servicePort: 1}}}]"),
            5,
            "--app",
        ),
        (resources("secrets: [{name: web-main-secret}]"), 2, "5 | kubernetes"),
        ("configMaps: {web-v-config: {}}".into(), 3, "5 | configMaps"),
    ] {
        let outcome = import(&format!("{container}\n{account}\n{fields}"), "--deployment-type stateful");
        let stderr = assert_refused(outcome, &[&format!("error[import-conflict] {line}")]);
        assert!(stderr.contains(other), "{stderr}");
    }
}
