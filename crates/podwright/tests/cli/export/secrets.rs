//! Secrets, ConfigMaps and who may read them.

use super::{App, Export, WEB, command, core, export, refused, run};
use crate::support::{Folder, Outcome};

const USING: App =
    App { container: "env: [{name: A, valueFrom: {secretKeyRef: {name: se, key: a}}}]", ..WEB };

fn secret(fields: &str) -> Export {
    export(&core("Secret", "se", fields))
}

#[test]
fn each_type_of_secret_has_its_own_form() {
    for (fields, expected_type, data) in [
        ("data: {a: aGk=}", "dictionary", "{a: hi}"),
        (
            "type: kubernetes.io/tls, data: {tls.crt: aGk=, tls.key: aGk=}",
            "dictionary",
            "{tls.crt: hi, tls.key: hi}",
        ),
        ("data: {payload: /v8=}", "opaque", "{payload: /v8=, encoding: base64}"),
        ("stringData: {payload: hi}", "opaque", "{payload: hi, encoding: plain}"),
        (
            "type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: eyJhdXRocyI6e319}",
            "docker",
            r#"'{"auths":{}}'"#,
        ),
    ] {
        secret(fields).has("secret/type", expected_type).has("secret/data", data).warns(&[]);
    }
    assert_eq!(refused(&core("Secret", "se", "")), ["unsupported se"]);
}

#[test]
fn f28_data_is_decoded_before_it_is_merged() {
    secret("data: {a: aGk=, b: aGk=}, stringData: {b: x}").has("secret/data", "{a: hi, b: x}").warns(&[]);
    secret("type: kubernetes.io/basic-auth, data: {username: aGk=}, stringData: {password: x}")
        .has("secret/type", "userpass")
        .has("secret/data", "{username: hi, password: x, encoding: plain}");
}

#[test]
fn f29_a_login_may_be_plain_text() {
    secret("type: kubernetes.io/basic-auth, stringData: {username: u, password: p, realm: r}")
        .has("secret/data", "{username: u, password: p, encoding: plain}")
        .warns(&["loss realm"]);
    let half = core("Secret", "se", "type: kubernetes.io/basic-auth, stringData: {username: u}");
    assert_eq!(refused(&half), ["unsupported kubernetes.io/basic-auth"]);
}

#[test]
fn f30_keys_beside_payload_are_kept() {
    secret("data: {payload: aGk=, other: aGk=}")
        .has("secret/type", "dictionary")
        .has("secret/data", "{payload: hi, other: hi}");
}

#[test]
fn f31_base64_is_decoded_or_refused() {
    let binary = run(&core("Secret", "se", "data: {blob: /v8=}"), &[]).exits(1).outcome.stderr;
    assert!(binary.contains("the value of `blob` is not UTF-8") && !binary.contains("/v8="), "{binary}");
    secret(r#"data: {a: "aGk=\n"}"#).has("secret/data", "{a: hi}");
    export(&core("ConfigMap", "cm", "data: {a: x}, binaryData: {k: aGk=}"))
        .has("secret/data", "{a: x, k: hi}");
}

#[test]
fn f41_a_date_stays_as_written() {
    let stdout = export(&core("ConfigMap", "cm", "data: {day: 2024-01-31}")).outcome.stdout;
    assert!(stdout.contains("day: \"2024-01-31\"\n"), "{stdout}");
}

#[test]
fn a_file_keeps_its_last_line_break_as_with_kubectl() {
    export("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cm}\ndata:\n  a: |\n    x")
        .has("secret/data/a", r#""x\n""#);
}

#[test]
fn f42_links_name_the_gvc_or_a_placeholder() {
    USING.export().spec("identityLink", "'//gvc/{{GVC}}/identity/identity-web'");
    for (variable, args, expected) in
        [("env", &[][..], "env"), ("env", &["--gvc", "flag"], "flag"), ("", &[], "{{GVC}}")]
    {
        let outcome =
            Outcome::of(command().env("CPLN_GVC", variable).arg("-").args(args).write_stdin(USING.text()));
        assert_eq!(outcome.stdout.matches(&format!("//gvc/{expected}/identity/identity-web")).count(), 2);
    }
    run(&USING.text(), &["--gvc", "a/b"]).exits(2);
}

#[test]
fn f43_pull_secrets_are_named_for_the_gvc() {
    let app = App { pod: "imagePullSecrets: [{name: one}, {name: two}], serviceAccountName: robot", ..WEB };
    let input = app.text() + &core("ServiceAccount", "robot", "imagePullSecrets: [{name: three}]");
    for args in [&[][..], &["--gvc", "shop"]] {
        let export = run(&input, args).exits(0);
        assert_eq!(export.warns(&["loss imagePullSecrets"; 2]).names(), ["workload web"]);
        let stderr = &export.outcome.stderr;
        assert!(
            stderr.contains("add //secret/one, //secret/two to") && stderr.contains("add //secret/three to"),
            "{stderr}"
        );
    }
}

#[test]
fn f47_secret_values_go_only_to_the_output() {
    const MARKER: &str = "planted-marker";
    let home = Folder::with(&[]);
    for (name, fields, status) in [
        ("a.b", "immutable: true, stringData: {a: VALUE}", 0),
        ("se", "type: kubernetes.io/basic-auth, stringData: {username: u, password: p, more: VALUE}", 0),
        (
            "se",
            r#"type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{"a": "VALUE"}'}"#,
            0,
        ),
        ("se", "data: {a: VALUE}", 1),
        ("se", "data: {a: /v8=}, stringData: {b: VALUE}", 1),
        ("se", "stringData: {a: VALUE, a: [}", 1),
    ] {
        let input = core("Secret", name, &fields.replace("VALUE", MARKER));
        let mut command = command();
        command.current_dir(home.path()).env("HOME", home.path()).env("TMPDIR", home.path());
        let Outcome { stderr, .. } = Outcome::of(command.arg("-").write_stdin(input)).exits(status);
        assert!(!stderr.is_empty() && !stderr.contains(MARKER), "{stderr}");
    }
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn workloads_with_the_same_secrets_share_an_identity() {
    let uses = |name, first: &str, second: &str| {
        let reference =
            |secret| format!("{{name: {secret}, valueFrom: {{secretKeyRef: {{name: {secret}, key: k}}}}}}");
        App { name, container: &format!("env: [{}, {}]", reference(first), reference(second)), ..WEB }.text()
    };
    let export = export(&[uses("one", "b", "a"), uses("two", "a", "b"), uses("three", "a", "c")].concat());
    assert_eq!(
        export.names()[3..],
        [
            "identity identity-one",
            "identity identity-three",
            "policy policy-identity-one",
            "policy policy-identity-three"
        ]
    );
    assert_eq!(export.resources()[1]["spec"]["identityLink"], "//gvc/{{GVC}}/identity/identity-one");
    export.has("policy/targetLinks", "[//secret/b, //secret/a]");
}

#[test]
fn a_config_map_gives_way_to_a_secret_of_its_name() {
    let both = core("ConfigMap", "se", "data: {a: x}") + &core("Secret", "se", "stringData: {a: x}");
    App { container: "envFrom: [{configMapRef: {name: se}}]", ..WEB }
        .with(&both)
        .has("secret/name", "se-config")
        .container("env/0/value", "cpln://secret/se-config.a")
        .warns(&["name se"]);
    assert_eq!(refused(&(both + &core("ConfigMap", "se-config", ""))), ["name se"]);
}

#[test]
fn a_reference_that_would_reach_another_object_is_reported() {
    USING.with(&core("ConfigMap", "se", "data: {a: x}")).warns(&["name se"]);
    App { metadata: "namespace: shop", ..USING }
        .with(&core("Secret", "se, namespace: bank", "stringData: {a: x}"))
        .warns(&["change se"]);
}
