//! What an instance may do, which is the platform's profile's to say.

use foldhash::HashMap;
use podwright_compose::Profile;
use podwright_compose::rules::RESERVED;
use podwright_document::view::View;
use podwright_document::{Finding, Node, Origin, map};

use super::Platform;
use super::pod::Pod;
use super::report::Report;
use crate::rules::IMPORT_REFERENCE;

/// The name of the built-in profile, which refuses every power that its parameters do not grant.
pub const PROFILE: &str = "yuanrong";

/// The fields that refer to an object, its kind, and the key of its name.
const REFERENCES: [(&str, &str, &str); 8] = [
    ("configMap", "ConfigMap", "name"),
    ("configMapKeyRef", "ConfigMap", "name"),
    ("configMapRef", "ConfigMap", "name"),
    ("persistentVolumeClaim", "PersistentVolumeClaim", "claimName"),
    ("secret", "Secret", "name"),
    ("secret", "Secret", "secretName"),
    ("secretKeyRef", "Secret", "name"),
    ("secretRef", "Secret", "name"),
];

/// The names of the template's volumes, by the kind and name of each object that fills them.
#[derive(Default)]
pub(super) struct Sources(HashMap<(&'static str, String), Vec<String>>);

impl Sources {
    pub(super) fn of(template: &Pod) -> Self {
        let mut sources = Self::default();
        for volume in template.view().volumes().iter() {
            let Some(node) = volume.node() else { continue };
            visit_references(node, &mut |kind, name, _| {
                sources.0.entry((kind, name.to_owned())).or_default().push(volume.name().as_str().to_owned());
            });
        }
        sources
    }

    /// A pod with each of these volumes whose content `spec` reaches by another way.
    fn reached_by(&self, spec: &Node) -> Node {
        let mut volumes = Vec::new();
        visit_references(spec, &mut |kind, name, at| {
            let names = self.0.get(&(kind, name.to_owned())).into_iter().flatten();
            volumes.extend(names.map(|volume| map! { "name" => Node::from(&**volume).at(at) }));
        });
        map! { "spec" => map! { "volumes" => volumes } }
    }
}

fn visit_references(node: &Node, visit: &mut impl FnMut(&'static str, &str, &Origin)) {
    for (field, kind, key) in REFERENCES {
        if let Some(name) = node.get(field).and_then(|reference| reference.get(key)) {
            visit(kind, name.as_str().unwrap_or_default(), &name.origin);
        }
    }
    node.children().for_each(|child| visit_references(child, visit));
}

/// Holds what a record `asked` for to the profile. The template is the platform's own, and is not judged.
pub(super) fn enforce(platform: &Platform<'_>, asked: Pod, sources: &Sources, report: &mut Report) {
    let reached = sources.reached_by(&asked.spec);
    let asked = asked.into_template();
    let inspect = |profile: &Profile| {
        let protected = profile.inspect(&reached, &platform.parameters);
        let protected = protected.into_iter().filter(|finding| finding.rule == RESERVED);
        let help = Some("the template fills that volume from this object".to_owned());
        let mut findings = profile.inspect(&asked, &platform.parameters);
        findings.extend(protected.map(|finding| Finding { help: help.clone(), ..finding }));
        findings
    };
    report.adopt(match platform.profile {
        Some(profile) => inspect(profile),
        None => match Profile::load(PROFILE) {
            Ok(built_in) => inspect(&built_in),
            Err(error) => vec![Finding::error(IMPORT_REFERENCE, Origin::GENERATED, error.to_string())],
        },
    });
}
