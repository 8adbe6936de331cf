//! Reserved keys, variables, ports, volumes and claims, and the host paths and Secrets that are allowed.

use std::sync::LazyLock;

use podwright_check::api::core_v1::NodeSelectorRequirement;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Node, Origin, Quoted, one_of};

use super::reservation::Reservation;
use super::{Inspection, Subject};
use crate::profile::{FieldPattern, Reserved};
use crate::rules::PROFILE_BOUND;
use crate::text::{NormalPath, fits_any, one_or_many, scalar_text};

/// Every field of a pod's spec or a container that names a Secret.
static SECRET_NAMES: LazyLock<Vec<FieldPattern>> = LazyLock::new(|| {
    let paths = [
        "**.secretName",
        "**.secret.name",
        "**.*ecretRef.name",
        "**.secretKeyRef.name",
        "imagePullSecrets[].name",
    ];
    paths.iter().filter_map(|path| FieldPattern::parse(path, &Origin::GENERATED)).collect()
});

impl<'a> Inspection<'a> {
    pub(super) fn names(&mut self) {
        let spec = self.pod.spec();
        for reservation in &self.ownership.reservations {
            let containers = self.containers_in(reservation.terms);
            match reservation.sort {
                Reserved::Label => self.metadata_keys("labels", "label", reservation),
                Reserved::Annotation => self.metadata_keys("annotations", "annotation", reservation),
                Reserved::NodeKey => self.node_keys(reservation),
                Reserved::Variable => {
                    let names = containers.flat_map(|it| it.env().iter()).map(|it| it.name().field());
                    self.values(names, "variable", reservation);
                }
                Reserved::Port => {
                    let ports = containers.flat_map(|it| it.ports().iter());
                    let ids = ports.flat_map(|port| [port.name().field(), port.container_port().field()]);
                    self.values(ids, "port", reservation);
                }
                Reserved::Volume => {
                    self.values(spec.volumes().iter().map(|it| it.name().field()), "volume", reservation);
                }
                Reserved::Claim => {
                    let names =
                        spec.volumes().iter().map(|it| it.persistent_volume_claim().claim_name().field());
                    self.values(names, "claim", reservation);
                }
                Reserved::OtherHostPath => self.host_paths(reservation),
                Reserved::OtherSecret => self.secrets(reservation),
                Reserved::Path => {}
            }
        }
    }

    fn values(&mut self, fields: impl Iterator<Item = Field<'a>>, noun: &str, reservation: &Reservation<'_>) {
        for field in fields {
            if field.peek().and_then(scalar_text).is_some_and(|name| fits_any(&reservation.names, &name)) {
                self.reserved(field, &format!("the {noun} {field}"), reservation.terms, reservation.origin);
            }
        }
    }

    fn keys(&mut self, map: Field<'a>, noun: &str, reservation: &Reservation<'_>) {
        for (entry, field) in map.entries().filter(|(entry, _)| fits_any(&reservation.names, &entry.key)) {
            let what = format!("the {noun} {}", Quoted(&entry.key));
            self.reserved(field, &what, reservation.terms, reservation.origin).on_key();
        }
    }

    fn metadata_keys(&mut self, key: &'a str, noun: &str, reservation: &Reservation<'_>) {
        self.keys(self.pod.metadata().field().child(key), noun, reservation);
        if !self.ownership.layout.path.is_empty() {
            self.keys(self.object.child("metadata").child(key), noun, reservation);
        }
    }

    fn node_keys(&mut self, reservation: &Reservation<'_>) {
        let spec = self.pod.spec();
        self.keys(spec.node_selector().field(), "node label", reservation);

        let affinity = spec.affinity().node_affinity();
        let required = affinity.required_during_scheduling_ignored_during_execution().node_selector_terms();
        let preferred = affinity.preferred_during_scheduling_ignored_during_execution();
        for term in required.iter().chain(preferred.iter().map(|it| it.preference())) {
            let subject = self.subject;
            let expressions = term.match_expressions().iter().filter(|&it| !is_harmless(it, subject));
            let keys = expressions.chain(term.match_fields().iter()).map(|it| it.field().child("key"));
            self.values(keys, "node label", reservation);
        }
    }

    fn host_paths(&mut self, allowed: &Reservation<'_>) {
        let roots: Vec<_> = texts(&allowed.names).map(NormalPath::new).collect();
        for path in self.pod.spec().volumes().iter().filter_map(|it| it.host_path().path().present()) {
            // The node follows links, so `..` can lead anywhere.
            let is_plain =
                path.as_str().starts_with('/') && !path.as_str().split('/').any(|part| part == "..");
            if !is_plain || !roots.iter().any(|root| NormalPath::new(path.as_str()).is_within(root)) {
                self.not_allowed(path, "host path", allowed);
            }
        }
    }

    fn secrets(&mut self, allowed: &Reservation<'a>) {
        let roots: Vec<Field<'a>> = match allowed.terms.scope {
            Some(_) => self.containers_in(allowed.terms).map(View::field).collect(),
            None => vec![self.pod.spec().field()],
        };
        for (root, pattern) in
            roots.into_iter().flat_map(|root| SECRET_NAMES.iter().map(move |it| (root, it)))
        {
            pattern.visit(root, &mut |field, _| {
                if let Some(name) =
                    Text::new(field).non_empty().filter(|it| !fits_any(&allowed.names, it.as_str()))
                {
                    self.not_allowed(name, "Secret", allowed);
                }
            });
        }
    }

    fn not_allowed(&mut self, name: Text<'a>, noun: &str, allowed: &Reservation<'_>) {
        let message =
            format!("the {noun} {name} is not among those that {} allows", self.ownership.plan.profile);
        let draft = self.report(PROFILE_BOUND, name, message, allowed.terms, allowed.origin);
        if texts(&allowed.names).next().is_some() {
            draft.help(format!("use {}", one_of(texts(&allowed.names))));
        }
    }
}

fn texts(names: &Node) -> impl Iterator<Item = &str> {
    one_or_many(names).iter().filter_map(Node::as_str)
}

/// A cluster may add a requirement that the value in the pod's own selector meets.
fn is_harmless(requirement: NodeSelectorRequirement<'_>, subject: Subject<'_>) -> bool {
    let Subject::Added(sent) = subject else { return false };
    let Some(chosen) = sent.node_selector().find(requirement.field().get::<Text>("key").as_str()) else {
        return false;
    };
    let is_listed = requirement.values().iter().any(|value| value == chosen.as_str());
    match requirement.operator().as_str() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        operator => operator == "Exists",
    }
}
