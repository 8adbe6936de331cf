//! The profile format: parameters, derivations, injection, rules, and faults in a profile.

use serde_json::{Value, json};

use super::{ask, ask_all, yaml};
use crate::support::{Folder, podwright, repository};

const POD: &str = "{metadata: {name: a}, spec: {containers: [{name: app, image: a}]}}";

fn pod_with(spec: &str, container: &str) -> String {
    format!("{{metadata: {{name: a}}, spec: {{containers: [{{name: app, image: a, {container}}}], {spec}}}}}")
}

fn folder(profile: &str) -> Folder {
    Folder::with(&[
        ("profile.yaml", &format!("profile: podwright/v1\nname: test\n{profile}\n")),
        ("pod.yaml", POD),
    ])
}

#[track_caller]
fn assert_errors(profile: &str, cases: &[(String, &str)]) {
    let requests: Vec<Value> = cases.iter().map(|(template, _)| json!({"template": template})).collect();
    for ((template, expected), answer) in cases.iter().zip(ask_all(profile, &requests)) {
        assert_eq!(answer.errors().join(" "), *expected, "{template}");
    }
}

#[test]
fn the_schema_file_is_what_the_binary_prints() {
    let file =
        std::fs::read_to_string(repository().join("crates/compose/profiles/profile.schema.json")).unwrap();
    let printed = podwright(["compose", "--print-schema"]).exits(0).stdout;
    assert!(file == printed, "write it again with `podwright compose --print-schema`");
}

#[test]
fn a_faulty_profile_is_reported_at_its_line_and_nothing_is_written() {
    for (profile, complaint) in [
        ("rule: []", "did you mean `rules`?"),
        ("name: again", "repeated-key"),
        ("parameters: {a: {type: float}}", "expected `text`"),
        ("parameters: {a: {type: integer, default: many}}", "must be a whole number"),
        ("parameters: {a: {default: $b}, b: {}}", "no parameter `b` is declared before this"),
        ("parameters: {a: {pattern: 'a)|(b'}}", "is not a regular expression"),
        ("parameters: {a: {allowed: [x]}, b: {when: {a: z}}}", "`a` is never `z`"),
        ("parameters: {a: {}, b: {aliases: [a]}}", "already names a parameter"),
        ("inject: {pod: {spec: {hostname: {$jion: [a]}}}}", "did you mean `$join`?"),
        ("inject: {pod: {spec: {hostname: {$random: 65}}}}", "from 1 to 64"),
        ("inject: {pod: {spec: {restartPolcy: Never}}}", "restartPolicy"),
        ("inject: {pod: {spec: {hostPID: 'no'}}}", "wrong-type"),
        ("inject: {containers: {main: {image: a}}}", "no role `main`"),
        ("inject: {object: {apiVersion: v1, kind: Service}}", "of a workload"),
        (
            "inject: {object: {apiVersion: v1, kind: Pod, spec: {hostPID: true}}}",
            "belongs under `inject.pod`",
        ),
        ("inject: {companions: [{metadata: {name: a}}]}", "needs `apiVersion` and `kind`"),
        ("rules: [{fields: [spec.hostPid]}]", "did you mean `hostPID`?"),
        ("rules: [{fields: [spec.volumes.hostPath]}]", "write `[]`"),
        ("rules: [{fields: ['spec.**.priviliged']}]", "no field fits"),
        ("rules: [{fields: ['spec..a']}]", "is not a path"),
        ("rules: [{fields: [spec.priority], max: lots}]", "a number or a quantity"),
        ("rules: [{fields: [spec.hostname], allowed: }]", "expected a list"),
        ("rules: [{allowed: [a]}]", "needs `fields`"),
        ("rules: [{in: all}]", "names nothing"),
        ("grants: [{to: all, volume: a}]", "`path` is required"),
    ] {
        let outcome = folder(profile).run(["compose", "--profile", "profile.yaml", "pod.yaml"]).exits(1);
        assert!(
            outcome.stderr.contains(complaint) && outcome.stderr.contains("profile.yaml:3:"),
            "{}",
            outcome.stderr
        );
        assert_eq!(outcome.stdout, "");
    }
    assert!(podwright(["compose", "--profile", "kandve", "-"]).exits(2).stderr.contains("`kandev`"));
}

#[test]
fn derivations_and_conditions_fill_the_tree() {
    let profile = "
parameters:
  id: {}
  count: {type: integer, default: 2}
  zones: {type: list, default: [a, b]}
  labels: {type: map, default: {}}
  debug: {type: boolean, default: false}
  note: {optional: true}
inject:
  pod:
    metadata:
      labels: {own: x, $spread: $labels}
      annotations:
        joined: {$join: [$id, $count, $zones], with: '-'}
        hashed: {$hash: $id, digits: 8}
        found: {$lookup: $count, in: {'2': two}, else: other}
        dollar: $$id
        debug: {$when: debug, $value: 'yes'}
        note: $note
        noted: {$join: [see, $note]}
";
    let answer =
        ask(profile, json!({"template": POD, "parameters": {"id": "abc", "labels": {"team": "maps"}}}));
    let expected = "{name: a, labels: {own: x, team: maps}, annotations: {joined: abc-2-a-b, hashed: ba7816bf, found: two, dollar: $id}}";
    assert_eq!(answer.workload()["metadata"], yaml(expected));

    let answer =
        ask(profile, json!({"template": POD, "parameters": {"id": "a", "count": "3", "debug": "true"}}));
    let annotations = &answer.workload()["metadata"]["annotations"];
    assert_eq!([&annotations["found"], &annotations["debug"]], ["other", "yes"]);
    let answer =
        ask(profile, json!({"template": POD, "parameters": {"id": "a", "labels": {"own": "y"}, "idd": "a"}}));
    assert_eq!(answer.errors().len(), 2);
}

#[test]
fn a_parameter_stays_the_text_that_was_given() {
    let folder = folder(
        "parameters: {text: {}}
inject:
  pod: {metadata: {annotations: {text: $text}}}
  containers: {all: {args: [$text], env: [{name: A, value: {$join: [$text, '(B)']}}]}}",
    );
    for text in
        ["on", "0644", "1e3", "~", "", " a ", "a\nb: c\n---\n", "$text", "x: {$random: 4} # y", "$(HOME)$"]
    {
        let set = format!("--set=text={text}");
        let pod =
            yaml(&folder.run(["compose", "--profile", "profile.yaml", "pod.yaml", &set]).exits(0).stdout);
        assert_eq!(pod["metadata"]["annotations"]["text"], text);
        let for_kubelet = if text == "$(HOME)$" { "$$(HOME)$$" } else { text };
        assert_eq!(pod["spec"]["containers"][0]["args"][0], for_kubelet);
        assert_eq!(pod["spec"]["containers"][0]["env"][0]["value"], format!("{for_kubelet}(B)"));
    }
}

#[test]
fn set_wins_over_a_file_and_a_bad_value_is_reported_at_its_line() {
    let folder =
        folder("parameters: {host.name: {format: dns-label}}\ninject: {pod: {spec: {hostname: $host.name}}}");
    folder.write("values.yaml", "host:\n  name: A_b\n");
    let compose = ["compose", "--profile", "profile.yaml", "--values", "values.yaml", "pod.yaml"];
    assert!(folder.run(compose).exits(1).stderr.contains("values.yaml:2:9"));
    assert!(folder.run(compose.iter().chain(&["--set=host.name=b"])).exits(0).stdout.contains("hostname: b"));
    folder.run(compose.iter().chain(&["--set=host.name"])).exits(2);
}

#[test]
fn a_secret_parameter_is_in_no_finding() {
    let folder = folder(
        "parameters: {token: {secret: true, pattern: '[A-Z_]+'}, tokens: {type: list, secret: true, format: dns-label, default: []}}
inject: {pod: {spec: {hostname: {$join: [a, $token]}}}}",
    );
    folder.write("broken.yaml", "token: [MARKER\n");
    folder.write("nested.yaml", "token: {a: MARKER}\n");
    for option in [
        "--set=token=MARKER_",
        "--set=token=MARKER 1",
        "--set=tokn=MARKER",
        "--set=tokens=[MARKER]",
        "--values=broken.yaml",
        "--values=nested.yaml",
    ] {
        let stderr = folder.run(["compose", "--profile", "profile.yaml", "pod.yaml", option]).exits(1).stderr;
        assert!(!stderr.to_uppercase().contains("MARKER"), "{stderr}");
    }
}

#[test]
fn injected_items_keep_their_place_and_defaults_give_way() {
    let profile = "
roles: {app: {name: app}}
inject:
  pod: {spec: {initContainers: [{$first: true, name: before, image: a}, {name: after, image: a}], tolerations: [{operator: Exists}]}}
  containers:
    all: {imagePullPolicy: {$default: Always}, env: [{$first: true, name: FIRST}, {$default: {name: TZ, value: UTC}}]}
    app: {imagePullPolicy: Never, env: [{name: LAST}]}
";
    let spec = "initContainers: [{name: own, image: a}], tolerations: [{key: a}]";
    let answer =
        ask(profile, json!({"template": pod_with(spec, "env: [{name: Z}, {name: TZ, value: CET}]")}));
    let expected = "
containers:
  - {name: app, image: a, imagePullPolicy: Never, env: [{name: FIRST}, {name: Z}, {name: TZ, value: CET}, {name: LAST}]}
initContainers:
  - {name: before, image: a}
  - {name: own, image: a, imagePullPolicy: Always, env: [{name: FIRST}, {name: TZ, value: UTC}]}
  - {name: after, image: a}
tolerations: [{key: a}, {operator: Exists}]
";
    assert_eq!(answer.workload()["spec"], yaml(expected));
    assert_errors(
        profile,
        &[
            (pod_with("", "imagePullPolicy: Never"), "spec.containers[0].imagePullPolicy"),
            (pod_with("", "env: [{name: FIRST}]"), "spec.containers[0].env[0].name"),
            (pod_with("initContainers: [{name: after, image: b}]", ""), "spec.initContainers[0].name"),
        ],
    );
}

#[test]
fn what_is_injected_cannot_be_undone_from_elsewhere_in_the_pod() {
    let profile = "inject: {pod: {spec: {securityContext: {runAsNonRoot: true, runAsUser: {$default: 1000}},
        containers: [{name: proxy, image: a, ports: [{containerPort: 15000}]}]}}}";
    assert_errors(
        profile,
        &[
            (
                pod_with("", "securityContext: {runAsNonRoot: false}"),
                "spec.containers[0].securityContext.runAsNonRoot",
            ),
            (pod_with("", "securityContext: {runAsUser: 1001}"), ""),
            (pod_with("", "ports: [{containerPort: 15000}]"), "spec.containers[0].ports[0].containerPort"),
        ],
    );
}

#[test]
fn bounds_hold_values_by_meaning() {
    let profile = "
rules:
  - {in: regular, fields: [resources.*.memory], min: 1Mi, max: 1Gi}
  - {in: init, fields: [image], allowed: [registry.example/*], pattern: '.*:[0-9]+'}
  - {in: init, fields: [workingDir], required: true}
  - {fields: [spec.serviceAccountName], allowed: [jobs]}
  - {fields: [object.spec.replicas], max: 3}
  - {allowHostPaths: [/data], allowSecrets: [team-*]}
";
    let init = |fields: &str| pod_with(&format!("initContainers: [{{name: i, {fields}}}]"), "");
    let volume = |source: &str| pod_with(&format!("volumes: [{{name: v, {source}}}]"), "");
    let deployment =
        "{kind: Deployment, metadata: {name: a}, spec: {replicas: 4, selector: {matchLabels: {a: b}},
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}";
    assert_errors(
        profile,
        &[
            (pod_with("", "resources: {limits: {memory: 1024Mi}}"), ""),
            (
                pod_with("", "resources: {limits: {memory: 1073741825}}"),
                "spec.containers[0].resources.limits.memory",
            ),
            (
                pod_with("", "resources: {requests: {memory: 1M}}"),
                "spec.containers[0].resources.requests.memory",
            ),
            (init("image: 'registry.example/a:1', workingDir: /"), ""),
            (init("image: 'registry.example.org/a:1', workingDir: /"), "spec.initContainers[0].image"),
            (init("image: 'registry.example/a:1x', workingDir: /"), "spec.initContainers[0].image"),
            (init("image: 'registry.example/a:1'"), "spec.initContainers[0].workingDir"),
            (pod_with("serviceAccountName: jobs", ""), ""),
            (pod_with("serviceAccount: admin", ""), "spec.serviceAccount"),
            (deployment.to_owned(), "spec.replicas"),
            (volume("hostPath: {path: /data/a}"), ""),
            (volume("hostPath: {path: /database}"), "spec.volumes[0].hostPath.path"),
            (volume("secret: {secretName: team-a}"), ""),
            (volume("secret: {secretName: root}"), "spec.volumes[0].secret.secretName"),
            (
                volume("projected: {sources: [{secret: {name: root}}]}"),
                "spec.volumes[0].projected.sources[0].secret.name",
            ),
            (
                volume("csi: {driver: a, nodePublishSecretRef: {name: root}}"),
                "spec.volumes[0].csi.nodePublishSecretRef.name",
            ),
            (
                pod_with("", "envFrom: [{secretRef: {name: root}}]"),
                "spec.containers[0].envFrom[0].secretRef.name",
            ),
        ],
    );
}

#[test]
fn check_concludes_nothing_from_a_stand_in() {
    let folder = folder(
        "parameters: {cap: {type: quantity}, main: {}, policy: {}}
roles: {main: {name: $main, required: true}}
inject: {pod: {spec: {dnsPolicy: $policy}}}
rules: [{in: all, fields: [resources.limits.memory], max: $cap}]",
    );
    folder.write("pod.yaml", pod_with("", "resources: {limits: {memory: 2Gi}}"));
    let check = ["check", "--profile", "profile.yaml", "--output", "json", "pod.yaml"];
    assert_eq!(folder.run(check).exits(0).findings(), [""; 0]);
    let bounded = folder.run(check.iter().chain(&["--set=cap=1Gi"])).exits(1);
    assert_eq!(bounded.findings(), ["error profile-bound spec.containers[0].resources.limits.memory"]);
}
