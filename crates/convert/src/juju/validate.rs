//! The rules of a pod spec that hold whatever it is rendered with.

use foldhash::{HashMap, HashSet};
use podwright_check::names::Name;
use podwright_check::rules::CLUSTER_STATE;
use podwright_check::schema::Kind;
use podwright_check::{Checker, Status};
use podwright_document::view::{Field, Flag, Text, View};
use podwright_document::{Findings, Node, Quoted, one_of};

use super::format::{VOLUME_SOURCES, Version, WEBHOOK_KEYS};
use super::{beta, environment};
use crate::rules::{
    IMPORT_CONFLICT, IMPORT_FORMAT, IMPORT_IGNORED, IMPORT_REFERENCE, IMPORT_SURPRISE, IMPORT_VALUE,
};

/// Checks a spec as it was written, before it is upgraded.
pub(super) fn spec(root: Field<'_>, version: Version, checker: &Checker, findings: &mut Findings) {
    let [variables, volumes] = version.container_keys();
    let containers = root.child("containers").items().chain(root.child("initContainers").items());
    for container in containers.clone() {
        image(container, findings);
        container.child(variables).entries().for_each(|(_, it)| environment::validate(it, findings));
        unique(
            "mount path",
            container.child(volumes).items().map(|volume| volume.get("mountPath")),
            findings,
        );
    }
    self::volumes(containers.clone().flat_map(|container| container.child(volumes).items()), root, findings);
    rolling_update(root.child("service").child("updateStrategy").child("rollingUpdate"), findings);
    roles(root.child("serviceAccount"), findings);
    resources(root.child("kubernetesResources"), checker, findings);

    if version == Version::Legacy {
        legacy(root, containers, findings);
    } else {
        ignored(root.child("omitServiceFrontend"), "pass `--service-type omit`", findings);
    }
}

fn image(container: Field<'_>, findings: &mut Findings) {
    let details = container.child("imageDetails");
    let (image, path): (Text, Text) = (container.get("image"), details.get("imagePath"));
    if image.is_empty() && path.is_empty() {
        findings
            .error(IMPORT_FORMAT, image, "a container needs `image` or `imageDetails.imagePath`")
            .given(path);
    } else if !image.is_empty() && !path.is_empty() && image != path.as_str() {
        let message = "`image` is pulled instead, and any password is used for its registry";
        findings.warning(IMPORT_IGNORED, path, message).see(image, "the image that is pulled");
    }
    let (user, password): (Text, Text) = (details.get("username"), details.get("password"));
    if !user.is_empty() && password.is_empty() {
        findings
            .warning(IMPORT_IGNORED, user, "without a `password`, no pull Secret is made")
            .given(password);
    }
}

/// The fields of a volume entry that give it content.
pub(super) fn sources(volume: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let has_content = |source: &Field<'_>| {
        source
            .node()
            .is_some_and(|it| source.key() != "files" || it.is_scalar() || it.children().next().is_some())
    };
    VOLUME_SOURCES.iter().map(move |key| volume.child(key.name)).filter(has_content)
}

fn volumes<'a>(volumes: impl Iterator<Item = Field<'a>>, root: Field<'a>, findings: &mut Findings) {
    let (config_maps, secrets) =
        (root.child("configMaps"), root.child("kubernetesResources").child("secrets"));
    let mut declared: HashSet<_> = config_maps.entries().map(|(_, it)| ("configMap", it.key())).collect();
    declared.extend(secrets.items().map(|secret| ("secret", secret.get::<Text>("name").as_str())));

    // A place that nothing fills is in doubt only if its whole list is, and not if another item is faulty.
    let [config_maps, secrets] = [config_maps, secrets].map(|list| (list, list.child("")));

    let mut first_of_name: HashMap<&str, (Text, Field)> = HashMap::default();
    for volume in volumes {
        let Some(source) = only_source(volume, findings) else { continue };
        let name: Text = volume.get("name");
        let &mut (first_name, first) = first_of_name.entry(name.as_str()).or_insert((name, source));
        if (first.key(), first.node()) != (source.key(), source.node()) {
            let message = format!("the volume {name} has another source elsewhere");
            findings.error(IMPORT_CONFLICT, name, message).see(first_name, "first given here");
        }

        let is_inline = source.key() == "files";
        let files = if is_inline { source } else { source.child("files") };
        unique("path", files.items().map(|file| file.get("path")), findings);
        for content in source.items().map(|file| file.child("content")).filter(|content| !content.exists()) {
            findings
                .error(IMPORT_FORMAT, content, "`content` is required")
                .help("for an empty file, write `\"\"`");
        }
        if let Some(wanted) = source.get::<Text>("name").non_empty().filter(|_| !is_inline)
            && !declared.contains(&(source.key(), wanted.as_str()))
        {
            let (list, gap) = if source.key() == "secret" { secrets } else { config_maps };
            let message = format!("{wanted} is not among the spec's `{}`", list.key());
            findings.error(IMPORT_REFERENCE, wanted, message).given(gap);
        }
    }
}

fn only_source<'a>(volume: Field<'a>, findings: &mut Findings) -> Option<Field<'a>> {
    let mut sources = sources(volume);
    let Some(first) = sources.next() else {
        let choices = one_of(VOLUME_SOURCES.iter().map(|key| key.name));
        let help = format!("give it at least one file or, in version 3, one of {choices}");
        findings.error(IMPORT_FORMAT, volume, "the volume has no source").help(help);
        return None;
    };
    for other in sources {
        let message = "a volume has one source, and this is another";
        findings.error(IMPORT_CONFLICT, other, message).on_key().see(first, "the first");
    }
    Some(first)
}

fn rolling_update(update: Field<'_>, findings: &mut Findings) {
    let Some(partition) = update.child("partition").present() else { return };
    for other in ["maxUnavailable", "maxSurge"].into_iter().filter_map(|key| update.child(key).present()) {
        let message = format!("`{}` and `partition` cannot both be set", other.key());
        findings.error(IMPORT_CONFLICT, other, message).see(partition, "the other one");
    }
}

fn roles(account: Field<'_>, findings: &mut Findings) {
    let names = account.child("roles").items().map(|role| role.get::<Text>("name"));
    unique("role name", names.clone(), findings);
    let Some(named) = names.clone().find(|name| !name.is_empty()) else { return };
    for unnamed in names.filter(|name| name.is_empty()) {
        let message = "either all roles of an account have a name, or none has";
        findings.error(IMPORT_CONFLICT, unnamed, message).see(named, "this one has");
    }
}

fn resources(resources: Field<'_>, checker: &Checker, findings: &mut Findings) {
    let accounts = resources.child("serviceAccounts").items();
    unique("account name", accounts.clone().map(|account| account.get("name")), findings);
    accounts.for_each(|account| roles(account, findings));

    let lists = ["services", "ingressResources", "customResourceDefinitions"].into_iter().chain(WEBHOOK_KEYS);
    lists
        .flat_map(|key| resources.child(key).items())
        .for_each(|item| labels(item.child("labels"), findings));
    for (_, webhooks) in WEBHOOK_KEYS.into_iter().flat_map(|key| resources.child(key).entries()) {
        if webhooks.items().len() == 0 {
            findings.error(IMPORT_FORMAT, webhooks, "a configuration needs at least one webhook");
        }
    }
    for ingress in resources.child("ingressResources").items() {
        beta::validate_ingress(ingress.child("spec"), findings);
    }
    definitions(resources.child("customResourceDefinitions"), findings);
    for resource in resources.child("customResources").entries().flat_map(|(_, list)| list.items()) {
        custom_resource(resource, checker, findings);
    }
}

/// A list in version 3, and a map before.
fn definitions(definitions: Field<'_>, findings: &mut Findings) {
    definitions.items().for_each(|item| beta::validate_definition(item.child("spec"), findings));
    for (_, spec) in definitions.entries() {
        if !spec.is_set() {
            findings.error(IMPORT_FORMAT, spec, "the definition is empty");
        }
        beta::validate_definition(spec, findings);
    }
}

/// Warns of each raw manifest that the checker has no schema for, and checks what it can without one.
pub(super) fn unknown_manifests(manifests: Field<'_>, checker: &Checker, findings: &mut Findings) {
    for manifest in manifests.items() {
        let [api_version, kind]: [Text; 2] = ["apiVersion", "kind"].map(|key| manifest.get(key));
        let is_skipped = |object| checker.check(object).status == Status::Skipped;
        if Kind::find(api_version.as_str(), kind.as_str()).is_none()
            && manifest.node().is_some_and(is_skipped)
        {
            let message = format!("no definition of {kind} is given, so the cluster must have it");
            findings.warning(CLUSTER_STATE, kind, message).help("pass it with `--crds` to have this checked");
            custom_resource(manifest, checker, findings);
        }
    }
}

/// The checker passes over a resource whose definition it does not know.
fn custom_resource(resource: Field<'_>, checker: &Checker, findings: &mut Findings) {
    checker.check_custom_metadata(resource.get("metadata"), findings);
    for text in
        ["apiVersion", "kind"].map(|key| resource.get::<Text>(key)).into_iter().filter(|it| it.is_empty())
    {
        findings.error(IMPORT_FORMAT, text, format!("a custom resource needs text for `{}`", text.key()));
    }
}

fn labels(labels: Field<'_>, findings: &mut Findings) {
    for (entry, label) in labels.entries() {
        if let Err(flaw) = Name::Qualified.check(&entry.key) {
            findings.error(IMPORT_VALUE, label, format!("this is not a label's key: it {flaw}")).on_key();
        }
        if let Err(flaw) = Name::LabelValue.check(entry.node.as_str().unwrap_or_default()) {
            findings.error(IMPORT_VALUE, label, format!("{label} is not a label's value: it {flaw}"));
        }
    }
}

fn legacy<'a>(root: Field<'a>, containers: impl Iterator<Item = Field<'a>>, findings: &mut Findings) {
    definitions(root.child("customResourceDefinitions"), findings);
    for container in containers {
        ignored(container.child("init"), "list init containers under `initContainers`", findings);
    }
    for key in ["serviceAccountName", "automountServiceAccountToken"] {
        ignored(root.child(key), "use `serviceAccount`, which needs version 2 or 3", findings);
    }
    for access in
        ["hostNetwork", "hostPID"].map(|key| root.get::<Flag>(key)).into_iter().filter(|it| it.is_true())
    {
        let message =
            format!("`{}` now gives the pod access to its host, which Juju never did", access.key());
        findings.warning(IMPORT_SURPRISE, access, message).help("remove it if the pod ran well without");
    }
}

fn ignored(field: Field<'_>, instead: &str, findings: &mut Findings) {
    if field.node().is_some_and(Node::is_scalar) {
        let message = format!("{} has no effect in this version of the format", Quoted(field.key()));
        findings.warning(IMPORT_IGNORED, field, message).on_key().help(instead);
    }
}

fn unique<'a>(what: &str, texts: impl Iterator<Item = Text<'a>>, findings: &mut Findings) {
    let mut seen = HashMap::default();
    for text in texts.filter_map(Text::non_empty) {
        if let Some(&first) = seen.get(text.as_str()) {
            let message = format!("the {what} {text} is used twice");
            findings.error(IMPORT_CONFLICT, text, message).see(first, "first used here");
        } else {
            seen.insert(text.as_str(), text);
        }
    }
}
