//! ConfigMaps and Secrets.

use foldhash::HashMap;
use podwright_document::Quoted;
use podwright_document::view::{Dict, Text, View};
use serde_json::{Map, Value};

use crate::api::core_v1::{ConfigMap, Secret};
use crate::context::Context;
use crate::names::Name;
use crate::{decode, rules};

const MOST_BYTES: usize = 1 << 20;

pub(super) fn config_map(map: ConfigMap<'_>, cx: &mut Context<'_>) {
    let (text, binary) = (map.data(), map.binary_data());
    let entries = text.iter().chain(binary.iter());
    entries.clone().for_each(|(_, value)| _ = cx.key_name(value, Name::DataKey));
    if !binary.is_empty() {
        let written: HashMap<_, _> = text.iter().collect();
        for (value, &first) in binary.iter().filter_map(|(key, value)| Some((value, written.get(key)?))) {
            cx.error(rules::DUPLICATE, value, format!("the key {} is also in `data`", Quoted(value.key())))
                .on_key()
                .see(first, "first used here");
        }
    }
    let sizes = text
        .iter()
        .map(|(_, value)| value.as_str().len())
        .chain(binary.iter().map(|(_, value)| decoded(value).len()));
    fits(sizes.sum(), text.present().unwrap_or(binary), cx);
}

pub(super) fn secret(secret: Secret<'_>, cx: &mut Context<'_>) {
    let (encoded, plain) = (secret.data(), secret.string_data());
    encoded.iter().chain(plain.iter()).for_each(|(_, value)| _ = cx.key_name(value, Name::DataKey));
    let decoded = encoded.iter().map(|(key, value)| (key, (value, decoded(value))));
    // `stringData` overrides `data`.
    let content: HashMap<_, (_, Vec<u8>)> =
        decoded.chain(plain.iter().map(|(key, value)| (key, (value, value.as_str().into())))).collect();
    let written = encoded.present().or(plain.present()).unwrap_or(encoded);
    fits(content.values().map(|(_, bytes)| bytes.len()).sum(), written, cx);

    let sort = secret.r#type();
    let lacks = |what: &str, cx: &mut Context<'_>| {
        cx.error(rules::REQUIRED, written, format!("a Secret of this type needs the key {what}"))
            .on_key()
            .see(sort, "the type");
    };
    let needed: &[&str] = match sort.as_str() {
        "kubernetes.io/service-account-token" => {
            let account = secret.metadata().annotations().get("kubernetes.io/service-account.name");
            if account.is_empty() {
                let message = "a token needs the annotation `kubernetes.io/service-account.name`";
                cx.error(rules::REQUIRED, account, message).see(sort, "the type");
            }
            &[]
        }
        "kubernetes.io/basic-auth"
            if !content.contains_key("username") && !content.contains_key("password") =>
        {
            return lacks("`username` or `password`", cx);
        }
        "kubernetes.io/dockercfg" => &[".dockercfg"],
        "kubernetes.io/dockerconfigjson" => &[".dockerconfigjson"],
        "kubernetes.io/ssh-auth" => &["ssh-privatekey"],
        "kubernetes.io/tls" => &["tls.crt", "tls.key"],
        _ => &[],
    };
    for &key in needed {
        match content.get(key) {
            None => lacks(&format!("`{key}`"), cx),
            Some((value, bytes)) if key == "ssh-privatekey" && bytes.is_empty() => _ = cx.missing(*value),
            Some((value, bytes)) if key.starts_with(".docker") && !is_json_object(bytes) => {
                cx.error(rules::INVALID_FORMAT, *value, format!("`{key}` must hold a JSON object"));
            }
            Some(_) => {}
        }
    }
}

fn is_json_object(bytes: &[u8]) -> bool {
    serde_json::from_str::<Option<Map<String, Value>>>(&String::from_utf8_lossy(bytes)).is_ok()
}

fn decoded(value: Text<'_>) -> Vec<u8> {
    value.node().and_then(decode::bytes).unwrap_or_default()
}

fn fits<'a>(size: usize, data: Dict<'a, Text<'a>>, cx: &mut Context<'_>) {
    if size > MOST_BYTES {
        cx.error(
            rules::OUT_OF_RANGE,
            data,
            format!("the values may have {MOST_BYTES} bytes in all, but have {size}"),
        );
    }
}
