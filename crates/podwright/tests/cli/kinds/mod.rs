//! The kinds around workloads, the server's warnings, and checks across objects.

mod across;
mod table;

use crate::support::pipe;

const CHECK: [&str; 4] = ["check", "--output", "json", "-"];

fn tls_secret(certificate: &str, key: &str) -> String {
    let secret = serde_json::json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tls"}, "type": "kubernetes.io/tls",
        "stringData": {"tls.crt": certificate, "tls.key": key},
    });
    secret.to_string()
}

fn pem(label: &str, body: &str) -> String {
    format!("-----BEGIN {label}-----\r\n{body}\r\n-----END {label}-----\r\n")
}

#[test]
fn a_tls_secret_needs_whole_pem_blocks_of_the_right_sorts() {
    let (certificate, key) = (pem("CERTIFICATE", "MAMCAQA="), pem("EC PRIVATE KEY", "MAMCAQA="));
    let findings =
        |certificate: &str, key: &str| pipe(tls_secret(certificate, key), CHECK).exits(0).findings();
    let about = |key: &str| format!("warning suspect-value stringData[\"{key}\"]");

    assert_eq!(findings(&certificate, &(pem("EC PARAMETERS", "AA==") + &key)), [""; 0]);
    assert_eq!(findings(&key, &certificate), [about("tls.crt"), about("tls.key")]);
    assert_eq!(findings(&pem("CERTIFICATE", "MAMC"), &key), [about("tls.crt")]);
    assert_eq!(findings(&certificate, &pem("ENCRYPTED PRIVATE KEY", "MAMCAQA=")), [about("tls.key")]);
}

#[test]
fn a_warning_about_a_key_does_not_show_it() {
    let outcome = pipe(tls_secret("planted-marker", "planted-marker"), ["check", "-"]).exits(0);
    let shown = outcome.stdout + &outcome.stderr;
    assert!(shown.contains("no usable private key") && !shown.contains("planted"), "{shown}");
}

#[test]
fn a_feature_gate_overrides_its_releases_default() {
    let ingress = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: web}\n\
                   spec: {defaultBackend: {service: {name: 1st, port: {number: 80}}}}";
    for (version, setting, status) in [("1.34", "true", 0), ("1.36", "false", 1)] {
        let gates = format!("RelaxedServiceNameValidation={setting}");
        pipe(ingress, ["check", "--kubernetes-version", version, "--feature-gates", &gates, "-"])
            .exits(status);
    }
}
