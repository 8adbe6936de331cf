//! What an instance may do, which is the platform's profile's to say.

use foldhash::HashMap;
use podwright_compose::rules::RESERVED;
use podwright_compose::{Parameters, Profile};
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

/// Holds what a record `asked` for to the profiles. The template is the platform's own, and is not judged.
pub(super) fn enforce(platform: &Platform<'_>, asked: Pod, sources: &Sources, report: &mut Report) {
    let is_replaced = platform.profile.is_some_and(|profile| profile.name() == PROFILE);
    let built_in = match (!is_replaced).then(|| Profile::load(PROFILE)).transpose() {
        Ok(built_in) => built_in,
        Err(error) => {
            return report.adopt([Finding::error(IMPORT_REFERENCE, Origin::GENERATED, error.to_string())]);
        }
    };
    let profiles: Vec<_> = built_in.iter().chain(platform.profile).collect();
    let known = known_names(&profiles, &platform.parameters);
    let reached = sources.reached_by(&asked.spec);
    let asked = asked.into_template();
    for profile in profiles {
        let findings = profile.inspect(&asked, &platform.parameters);
        report.adopt(findings.into_iter().filter(|finding| !known.contains(&finding.origin)));

        let findings = profile.inspect(&reached, &platform.parameters);
        let explain =
            |finding| Finding { help: Some("the template fills that volume from this".into()), ..finding };
        report.adopt(findings.into_iter().filter(|finding| finding.rule == RESERVED).map(explain));
    }
}

/// The places of the parameters' names that one of the profiles has, so that another need not have them.
fn known_names(profiles: &[&Profile], parameters: &Parameters) -> Vec<Origin> {
    let faults = |profile: &Profile| -> Vec<_> {
        profile.check_parameters(parameters).into_iter().map(|finding| finding.origin).collect()
    };
    // An empty profile finds fault with every name.
    let mut names = faults(&Profile::default());
    let refused: Vec<_> = profiles.iter().copied().map(faults).collect();
    names.retain(|name| refused.iter().any(|places| !places.contains(name)));
    names
}
