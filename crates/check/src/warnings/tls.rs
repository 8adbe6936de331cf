//! A TLS Secret that holds no certificate or no key.

use podwright_document::Node;
use podwright_document::view::View;

use super::rules;
use crate::api::core_v1::Secret;
use crate::context::Context;
use crate::decode;

pub(super) fn check(secret: Secret<'_>, cx: &mut Context<'_>) {
    if secret.r#type() != "kubernetes.io/tls" {
        return;
    }
    for (key, label, what) in
        [("tls.crt", "CERTIFICATE", "certificate"), ("tls.key", "PRIVATE KEY", "private key")]
    {
        let (value, content) = match (secret.string_data().find(key), secret.data().find(key)) {
            (Some(text), _) => (text, text.as_str().into()),
            (None, Some(encoded)) => (encoded, encoded.node().and_then(decode::bytes).unwrap_or_default()),
            (None, None) => continue,
        };
        if !has_block(&String::from_utf8_lossy(&content), label) {
            cx.warning(rules::SUSPECT_VALUE, value, format!("`{key}` holds no usable {what}")).on_key().help(
                format!(
                    "it must be unencrypted PEM, from a line like `-----BEGIN {label}-----` to its `END` line"
                ),
            );
        }
    }
}

/// Whether the first PEM block whose label ends in `label` holds one whole DER structure.
fn has_block(pem: &str, label: &str) -> bool {
    let mut lines = pem.lines().map(str::trim_end);
    let Some(found) = lines.find_map(|line| {
        line.strip_prefix("-----BEGIN ")?.strip_suffix("-----").filter(|found| found.ends_with(label))
    }) else {
        return false;
    };
    let body: String =
        lines.clone().take_while(|line| !line.starts_with("-----")).map(str::trim_start).collect();
    let is_closed = lines.find(|line| line.starts_with("-----")) == Some(&format!("-----END {found}-----"));
    is_closed
        && !found.starts_with("ENCRYPTED")
        && decode::bytes(&Node::from(body)).is_some_and(|der| is_sequence(&der))
}

fn is_sequence(der: &[u8]) -> bool {
    match der {
        [0x30, length @ ..=0x7f, content @ ..] | [0x30, 0x81, length, content @ ..] => {
            content.len() == usize::from(*length)
        }
        [0x30, 0x82, high, low, content @ ..] => {
            content.len() == usize::from(u16::from_be_bytes([*high, *low]))
        }
        _ => false,
    }
}
