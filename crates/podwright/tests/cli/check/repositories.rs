//! Helm charts, kustomizations, Flux and SOPS.

use super::{check, config_map, verdicts};
use crate::support::{Folder, pipe};

/// A Deployment with no selector or labels, with these lines for its container.
fn deployment(container: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  template:\n    spec:\n      \
         containers:\n      - {{name: web, {container}}}\n"
    )
}

fn pod(container: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: web}}\nspec:\n  containers:\n  - {{name: web, {container}}}\n"
    )
}

/// The findings about `base/object.yaml`, under an overlay that has `changes`.
fn under_overlay(object: &str, changes: &str, files: &[(&str, &str)]) -> Vec<String> {
    let overlay = format!("resources: [../base]\n{changes}\n");
    let own = [
        ("base/kustomization.yaml", "resources: [./object.yaml]"),
        ("base/object.yaml", object),
        ("prod/kustomization.yaml", &overlay),
    ];
    check(&Folder::with(&[&own, files].concat()), ".").findings()
}

#[test]
fn other_yaml_is_skipped_but_a_broken_manifest_is_not() {
    let folder = Folder::with(&[
        ("compose.yaml", "services: {web: {image: nginx}}\n---\n- list\n"),
        ("grafana.yaml", "apiVersion: 1\ndatasources: []\n"),
        ("mixed.yaml", &format!("stray: text\n---\n{}", config_map("a"))),
        ("no-kind.yaml", "apiVersion: v1\nmetadata: {name: a}\n"),
        ("skaffold.yaml", "apiVersion: skaffold/v4beta1\nkind: Config\n"),
        ("template.yaml", "apiVersion: v1\nkind: Pod\n{{- if .Values.on }}\n"),
        ("tsconfig.json", "{ // comment\n\"strict\": [ }"),
        ("typo.yaml", "apiVersion: app/v1\nkind: Deployment\n"),
    ]);
    let expected = [
        "compose.yaml not-a-manifest",
        "grafana.yaml not-a-manifest",
        "mixed.yaml invalid unknown-kind unknown-kind",
        "mixed.yaml valid",
        "no-kind.yaml invalid unknown-kind",
        "skaffold.yaml not-a-manifest",
        "template.yaml invalid syntax",
        "tsconfig.json not-a-manifest",
        "typo.yaml invalid api-version",
    ];
    assert_eq!(verdicts(&check(&folder, ".")), expected);
    check(&folder, "compose.yaml").exits(1);
}

#[test]
fn a_charts_templates_are_skipped_and_its_other_manifests_checked() {
    let folder = Folder::with(&[
        ("chart/Chart.yaml", "apiVersion: v2\nname: web\n"),
        ("chart/crds/a.yaml", &config_map("Bad")),
        ("chart/templates/deep/a.yaml", &config_map("{{ .Release.Name }}")),
        ("chart/values.yaml", "kind: Deployment\nspec: {}\n"),
        ("templates/a.yaml", &config_map("Bad")),
    ]);
    let expected = [
        "chart/Chart.yaml helm-chart",
        "chart/crds/a.yaml invalid invalid-name",
        "chart/templates/deep/a.yaml helm-chart",
        "chart/values.yaml helm-chart",
        "templates/a.yaml invalid invalid-name",
    ];
    assert_eq!(verdicts(&check(&folder, ".")), expected);
    assert!(folder.run(["check", "chart/templates/deep"]).exits(2).stdout.contains("helm template"));
}

#[test]
fn kustomizations_and_their_patches_are_skipped() {
    let partial = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n";
    let kustomization = "patches:\n- path: ../patches/a.yaml\n# - path: off.yaml\nconfigMapGenerator: [{files: [k=data.yaml]}]\n";
    let folder = Folder::with(&[
        ("app/data.yaml", partial),
        ("app/kustomization.yaml", kustomization),
        ("app/off.yaml", partial),
        ("app/unlisted.yaml", &config_map("${NAME}")),
        ("broken/kustomization.yml", "resources: [\n"),
        ("flux/kustomization.yaml", "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"),
        ("patches/a.yaml", partial),
    ]);
    let expected = [
        "app/data.yaml patch",
        "app/kustomization.yaml kustomization",
        "app/off.yaml commented-out",
        "app/unlisted.yaml invalid invalid-name",
        "broken/kustomization.yml invalid syntax",
        "flux/kustomization.yaml no-schema",
        "patches/a.yaml patch",
    ];
    assert_eq!(verdicts(&check(&folder, ".")), expected);
}

#[test]
fn what_an_overlay_fills_in_is_unknown_and_the_rest_is_checked() {
    let image =
        "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: a}]}}";
    let operation = "[{op: add, path: /spec/containers/0/image, value: a}]";
    let replacement =
        "[{targets: [{select: {kind: Pod}, fieldPaths: ['spec.containers.[name=web].image']}]}]";
    let files = [
        ("prod/image.yaml", image),
        ("prod/transformer.yaml", "{apiVersion: builtin, kind: PatchTransformer, path: image.yaml}"),
        ("part/kustomization.yaml", "{kind: Component, patches: [{path: ../prod/image.yaml}]}"),
    ];
    let object = pod("imagePullPolicy: Often");
    let other_error = "error unsupported-value spec.containers[0].imagePullPolicy";
    for changes in [
        "patchesStrategicMerge: [image.yaml]",
        "components: [../part]",
        "transformers: [transformer.yaml]",
        &format!("patches: [{{patch: '{image}'}}]"),
        &format!("patches: [{{patch: '{operation}', target: {{name: 'w.*'}}}}]"),
        &format!("replacements: {replacement}"),
    ] {
        assert_eq!(under_overlay(&object, changes, &files), [other_error], "{changes}");
    }
    let elsewhere = format!("patches: [{{patch: '{operation}', target: {{kind: Pod, name: db}}}}]");
    assert_eq!(
        under_overlay(&object, &elsewhere, &[]),
        ["error required spec.containers[0].image", other_error]
    );
}

#[test]
fn kustomizes_own_changes_are_unknown() {
    let binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a},
        roleRef: {kind: ClusterRole, name: a}, subjects: [{kind: ServiceAccount, name: default}]}";
    for (object, changes) in [
        ("{apiVersion: v1, kind: Namespace, metadata: {name: _}}", "namespace: shop"),
        (binding, "namespace: shop"),
        (&deployment("image: a"), "commonLabels: {app: web}"),
        (&deployment("image: a"), "labels: [{includeSelectors: true, pairs: {app: web}}]"),
        (&config_map("-settings"), "namePrefix: web"),
        (&config_map("$(APP)"), "vars: [{name: APP}]"),
    ] {
        assert_eq!(under_overlay(object, changes, &[]), [""; 0], "{changes}");
        assert_ne!(under_overlay(object, "labels: [{pairs: {app: web}}]", &[]), [""; 0], "{changes}");
    }
}

#[test]
fn variables_are_unknown_and_counted_in_a_listed_file_but_exact_on_stdin() {
    let object =
        pod("image: a, imagePullPolicy: '${POLICY}', ports: [{containerPort: '${PORT:=80}', protocol: tcp}]");
    let folder =
        Folder::with(&[("app/kustomization.yaml", "resources: [in/pod.yaml]"), ("app/in/pod.yaml", &object)]);
    for path in [".", "app/in", "app/in/pod.yaml"] {
        assert_eq!(
            check(&folder, path).findings(),
            ["error unsupported-value spec.containers[0].ports[0].protocol"]
        );
    }
    assert!(folder.run(["check", "."]).stdout.contains("Left unchecked 2 values"));
    assert_eq!(pipe(object, ["check", "-o", "json", "-"]).findings().len(), 3);
}

#[test]
fn a_flux_kustomization_stands_in_for_a_missing_one() {
    let flux = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {path: ./apps}}";
    let object = config_map("${APP}");
    let folder =
        Folder::with(&[("apps/web/a.yaml", &object), ("cluster/apps.yaml", flux), ("other/a.yaml", &object)]);
    let expected =
        ["apps/web/a.yaml valid", "cluster/apps.yaml no-schema", "other/a.yaml invalid invalid-name"];
    assert_eq!(verdicts(&check(&folder, ".")), expected);
}

#[test]
fn sops_values_are_unknown_in_a_file_but_not_on_stdin() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: Db}\ndata:\n  password: ENC[AES256_GCM,data:AA==,type:str]\n\
                  sops:\n  mac: ENC[AES256_GCM,data:AA==,type:str]\n";
    assert_eq!(
        check(&Folder::with(&[("db.yaml", secret)]), ".").findings(),
        ["error invalid-name metadata.name"]
    );
    assert_eq!(pipe(secret, ["check", "-o", "json", "-"]).findings().len(), 3);
}

#[test]
fn a_key_that_an_overlay_may_add_is_not_missing() {
    let reference = pod("image: a, env: [{name: A, valueFrom: {configMapKeyRef: {name: web, key: a}}}]");
    let objects = format!("{}data: {{b: c}}\n---\n{reference}", config_map("web"));
    assert_eq!(
        under_overlay(&objects, "", &[]),
        ["warning missing-key spec.containers[0].env[0].valueFrom.configMapKeyRef.key"]
    );
    assert_eq!(under_overlay(&objects, "configMapGenerator: [{name: web, behavior: merge}]", &[]), [""; 0]);
}

#[test]
fn kustomizations_that_list_each_other_end() {
    let folder = Folder::with(&[
        ("a/kustomization.yaml", "{resources: [../b, ., c.yaml], components: [../b]}"),
        ("a/c.yaml", &config_map("c")),
        ("b/kustomization.yaml", "{resources: [../a], components: [../a]}"),
    ]);
    assert_eq!(check(&folder, ".").exits(0).json()["summary"]["valid"], 1);
}

#[test]
fn an_unknown_value_does_not_satisfy_a_profile() {
    let object = pod("image: a") + "  hostPID: ${SHARED}\n";
    let folder = Folder::with(&[("kustomization.yaml", "resources: [pod.yaml]"), ("pod.yaml", &object)]);
    let findings = check(&folder, ". --profile ci-runner").exits(1).findings().join("\n");
    assert!(findings.contains("spec.hostPID"), "{findings}");
}
