//! From a charm's files to a valid version 3 spec, or to its raw manifests.

use podwright_check::{Checker, manifest};
use podwright_document::view::{Field, Flag, View};
use podwright_document::{Finding, Findings, Node, Origin};

use super::format::Version;
use super::{case, secrets, upgrade, validate};
use crate::Input;
use crate::imported::{finish_traced, trace};
use crate::rules::{IMPORT_CONFLICT, IMPORT_FORMAT, IMPORT_VALUE};

/// What a charm handed over.
pub(super) enum Content {
    Spec(Spec),
    /// A list of objects.
    Manifests(Node),
}

/// A pod spec in its version 3 form. It may be faulty, in which case that has been reported.
pub(super) struct Spec {
    pub(super) root: Node,
    /// Where a legacy spec asks for no main Service, which version 3 cannot.
    pub(super) omits_service: Option<Origin>,
}

pub(super) fn read(
    spec: Input,
    resources: Option<Input>,
    checker: &Checker,
    problems: &mut Vec<Finding>,
) -> Option<Content> {
    let has_resources = resources.is_some();
    let resources = resources.and_then(|input| input.into_root(problems)).inspect(secrets::mark);
    if spec.documents().iter().filter_map(|document| document.root.as_ref()).any(is_manifest) {
        return Some(Content::Manifests(manifests(spec, resources, problems)));
    }
    let root = spec.into_root(problems).inspect(secrets::mark);
    // Whatever is in a file that could not be parsed would seem to be missing.
    let mut root = root.filter(|_| resources.is_some() == has_resources)?;

    let mut early = Vec::new();
    join(&mut root, resources, &mut early);
    let version = version(&root, &mut early);
    version.into_iter().for_each(|version| case::respell(&mut root, version.shape(), &mut early));
    trace(&mut early);
    problems.append(&mut early);
    let version = version?;

    let mut findings = Findings::new();
    version.shape().check_for(checker, Field::root(&root), &mut findings);
    let advice = if findings.is_empty() { None } else { version_that_fits(&root, version, checker) };
    validate::spec(Field::root(&root), version, checker, &mut findings);
    problems.extend(finish_traced(findings, &root).into_iter().map(|finding| match advice {
        Some(advice) if finding.rule == IMPORT_FORMAT => finding.with_help(advice),
        _ => finding,
    }));

    let omits: Flag = Field::root(&root).get("omitServiceFrontend");
    let omits_service = (version == Version::Legacy && omits.is_true()).then(|| omits.origin().clone());
    root.as_map()?;
    Some(Content::Spec(Spec { root: upgrade::to_version_3(root, version), omits_service }))
}

fn is_manifest(root: &Node) -> bool {
    !is_pod_spec(root) && (root.get("apiVersion").is_some() || root.get("kind").is_some())
}

fn is_pod_spec(root: &Node) -> bool {
    root.entries().iter().any(|entry| entry.key.eq_ignore_ascii_case("containers"))
}

fn manifests(input: Input, resources: Option<Node>, problems: &mut Vec<Finding>) -> Node {
    let mut roots = Vec::new();
    for object in input.into_documents().into_iter().flat_map(manifest::objects) {
        problems.extend(object.findings);
        roots.extend(object.root);
    }
    let (specs, objects): (Vec<_>, Vec<_>) = roots.into_iter().partition(is_pod_spec);
    for spec in specs.into_iter().inspect(secrets::mark).chain(resources) {
        let message = "a charm has either raw manifests or a pod spec, and this is part of a pod spec";
        problems.push(Finding::error(IMPORT_CONFLICT, spec.origin, message));
    }
    let start = objects.first().map(|first| first.origin.clone()).unwrap_or_default();
    Node::from(objects).at(&start)
}

/// Adds the second file's fields to the first's. Respelling finds those that both have.
fn join(root: &mut Node, resources: Option<Node>, problems: &mut Vec<Finding>) {
    let Some((fields, mut resources)) = root.as_map_mut().zip(resources) else { return };
    match resources.as_map_mut() {
        Some(more) => fields.entries_mut().append(more.entries_mut()),
        None => {
            let message = format!("expected a map with `kubernetesResources`, found {}", resources.sort());
            problems.push(Finding::error(IMPORT_FORMAT, resources.origin, message));
        }
    }
}

fn version(root: &Node, problems: &mut Vec<Finding>) -> Option<Version> {
    let mut entries = Field::root(root).entries();
    let Some((entry, number)) = entries.find(|(entry, _)| entry.key.eq_ignore_ascii_case("version")) else {
        return Some(Version::Legacy);
    };
    if entry.key != "version" {
        let message = "`version` must be in lower case, or Juju reads the spec as a legacy one";
        problems.push(Finding::error(IMPORT_FORMAT, entry.key_origin.clone(), message));
    }
    match number.node().map_or(Some(0), Node::as_int) {
        Some(0) => Some(Version::Legacy),
        Some(2) => Some(Version::Two),
        Some(3) => Some(Version::Three),
        _ => {
            let unknown =
                Finding::error(IMPORT_VALUE, number.origin().clone(), format!("{number} is not a version"));
            problems.push(unknown.with_help("write 2 or 3 without quotes, or for a legacy spec, no version"));
            None
        }
    }
}

/// Advice for a spec that has exactly the fields of another version than the one that it `claims`.
fn version_that_fits(root: &Node, claims: Version, checker: &Checker) -> Option<&'static str> {
    let fits = |version: Version| {
        let (mut root, mut findings) = (root.clone(), Findings::new());
        case::respell(&mut root, version.shape(), &mut Vec::new());
        version.shape().check_for(checker, Field::root(&root), &mut findings);
        findings.is_empty()
    };
    let advice = [
        (Version::Three, "the spec's fields are those of `version: 3`"),
        (Version::Two, "the spec's fields are those of `version: 2`"),
        (Version::Legacy, "the spec's fields are those of the legacy format, which has no `version`"),
    ];
    advice.into_iter().find(|&(version, _)| version != claims && fits(version)).map(|(_, advice)| advice)
}
