//! Volumes whose files the kubelet writes: ConfigMaps, Secrets, the downward API and projections.

use podwright_document::view::{Field, Int, List, Text, View};

use super::{env, security};
use crate::api::core_v1::{
    ClusterTrustBundleProjection, DownwardAPIVolumeFile, KeyToPath, PodCertificateProjection,
    ProjectedVolumeSource, ServiceAccountTokenProjection,
};
use crate::context::Context;
use crate::kinds::{paths, selectors};
use crate::names::Name;
use crate::{Gate, rules};

const FILE_FIELDS: [&str; 5] =
    ["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];
const PROJECTIONS: [(&str, Option<Gate>); 6] = [
    ("secret", None),
    ("configMap", None),
    ("downwardAPI", None),
    ("serviceAccountToken", None),
    ("clusterTrustBundle", Some(Gate::ClusterTrustBundleProjection)),
    ("podCertificate", Some(Gate::PodCertificateRequest)),
];

pub(super) fn check(source: Field<'_>, cx: &mut Context<'_>) {
    mode(source.get("defaultMode"), 0o777, cx);
    owner(source.get("defaultUser"), cx);
    match source.key() {
        "configMap" => keys(source.get("name"), source.get("items"), cx),
        "secret" => keys(source.get("secretName"), source.get("items"), cx),
        "downwardAPI" => pod_facts(source.get("items"), cx),
        _ => projected(View::new(source), cx),
    }
}

pub(super) fn mode(mode: Int<'_>, most: i64, cx: &mut Context<'_>) {
    let Some(bits) = mode.get().filter(|bits| !(0..=most).contains(bits)) else { return };
    let draft =
        cx.error(rules::OUT_OF_RANGE, mode, format!("a file's mode must be from 0 to 0{most:o} (octal)"));
    if let Some(meant) =
        i64::from_str_radix(&bits.to_string(), 8).ok().filter(|meant| (0..=most).contains(meant))
    {
        draft.help(format!("{bits} is decimal; write `0{bits}` in YAML, or `{meant}` in JSON"));
    }
}

fn owner(user: Int<'_>, cx: &mut Context<'_>) {
    if cx.enabled(Gate::AtomicWriteVolumeUserFields) {
        cx.within(user, security::IDS);
    }
}

fn file(item: Field<'_>, cx: &mut Context<'_>) {
    paths::written_file(item.get("path"), cx);
    mode(item.get("mode"), 0o777, cx);
    owner(item.get("user"), cx);
}

fn keys<'a>(name: Text<'a>, items: List<'a, KeyToPath<'a>>, cx: &mut Context<'_>) {
    cx.require(name);
    for item in items.iter() {
        cx.require(item.key());
        file(item.field(), cx);
    }
}

fn pod_facts<'a>(items: List<'a, DownwardAPIVolumeFile<'a>>, cx: &mut Context<'_>) {
    for item in items.iter() {
        file(item.field(), cx);
        let (field, resource) = (item.field_ref(), item.resource_field_ref());
        match cx.exactly_one(item, &[field.field(), resource.field()]).map(View::key) {
            Some("fieldRef") => env::pod_field(field, &FILE_FIELDS, cx),
            Some(_) => {
                cx.require(resource.container_name());
                env::resource_field(resource, cx);
            }
            None => {}
        }
    }
}

fn projected(volume: ProjectedVolumeSource<'_>, cx: &mut Context<'_>) {
    let mut written = Vec::new();
    for projection in volume.sources().iter() {
        let enabled = PROJECTIONS.map(|(key, gate)| gate.is_none_or(|gate| cx.enabled(gate)).then_some(key));
        let sources = enabled.into_iter().flatten().map(|key| projection.field().child(key));
        let Some(source) = cx.at_most_one(sources) else { continue };
        written.extend(source.child("items").items().map(|item| item.get::<Text>("path")));
        match source.key() {
            "downwardAPI" => pod_facts(source.get("items"), cx),
            // The server lets a token's path clash with another.
            "serviceAccountToken" => token(View::new(source), cx),
            "clusterTrustBundle" => written.push(trust_bundle(View::new(source), cx)),
            "podCertificate" => written.extend(certificate(View::new(source), cx)),
            _ => keys(source.get("name"), source.get("items"), cx),
        }
    }
    cx.unique_texts("path", written.into_iter());
}

fn token(token: ServiceAccountTokenProjection<'_>, cx: &mut Context<'_>) {
    cx.within(token.expiration_seconds(), 600..=1 << 32);
    file(token.field(), cx);
}

fn trust_bundle<'a>(bundle: ClusterTrustBundleProjection<'a>, cx: &mut Context<'_>) -> Text<'a> {
    match cx.exactly_one(bundle, &[bundle.name().field(), bundle.signer_name().field()]).map(View::key) {
        Some("name") => {
            // A signer's bundles are named `DOMAIN:SIGNER:NAME`.
            if let Some(name) = cx.require(bundle.name())
                && let Some(Err(flaw)) =
                    name.as_str().rsplit(':').next().map(|own| Name::Subdomain.check(own))
            {
                cx.flawed(name.field(), name.as_str(), Name::Subdomain, flaw);
            }
            cx.forbid(bundle.label_selector(), "beside `name`");
        }
        Some(_) => {
            signer(bundle.signer_name(), cx);
            selectors::label_selector(bundle.label_selector(), cx);
        }
        None => {}
    }
    file(bundle.field(), cx);
    bundle.path()
}

fn certificate<'a>(source: PodCertificateProjection<'a>, cx: &mut Context<'_>) -> [Text<'a>; 3] {
    signer(source.signer_name(), cx);
    cx.required_choice(
        source.key_type(),
        &["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"],
    );
    let domain = source.signer_name().as_str().split('/').next().unwrap_or_default();
    let days = if domain == "kubernetes.io" || domain.ends_with(".kubernetes.io") { 1 } else { 91 };
    cx.within(source.max_expiration_seconds(), 3600..=days * 24 * 3600);
    owner(source.user(), cx);
    let files = [source.credential_bundle_path(), source.key_path(), source.certificate_chain_path()];
    files.into_iter().filter_map(Text::non_empty).for_each(|path| paths::written_file(path, cx));
    if files.into_iter().all(Text::is_empty) {
        let message =
            "`podCertificate` needs one of `credentialBundlePath`, `keyPath` or `certificateChainPath`";
        cx.error(rules::REQUIRED, source, message);
    }
    files
}

fn signer(name: Text<'_>, cx: &mut Context<'_>) {
    let is_valid = name.as_str().split_once('/').is_some_and(|(domain, path)| {
        domain.contains('.') && Name::Subdomain.accepts(domain) && Name::Subdomain.accepts(path)
    });
    if cx.require(name).is_some() && !is_valid {
        cx.error(rules::INVALID_NAME, name, format!("{name} is not a signer's name"))
            .help("write it like `example.com/signer`");
    }
}
