//! Drift in any object's metadata, and in the kinds that have no pod.

use std::collections::BTreeSet;

use podwright_document::Node;
use podwright_document::view::{Field, Text, View};

use super::compare::{Additions, Comparison, Pair};
use crate::ownership::Ownership;
use crate::profile::Reserved;
use crate::rules::DRIFT;
use crate::text::fits_any;

const CLAIM: &str = "PersistentVolumeClaim";

impl Comparison {
    pub(super) fn identity(&mut self, objects: Pair<'_>, allowed_finalizers: Option<&Node>) {
        let metadata = objects.child("metadata");
        let uid = metadata.admitted.get::<Text>("uid");
        if uid.is_empty() {
            self.findings.error(DRIFT, uid, "the admitted object has no `uid`, so no server made it");
        }
        // The server supplies a generated name and the context's namespace.
        self.compare(metadata.child("name"), Additions::Allowed);
        self.compare(metadata.child("namespace"), Additions::Allowed);
        self.compare(metadata.child("ownerReferences"), Additions::Refused);

        let finalizers = metadata.child("finalizers");
        let sent = texts(finalizers.sent);
        for finalizer in finalizers.admitted.items() {
            let name = Text::new(finalizer).as_str();
            let is_servers =
                name == "kubernetes.io/pvc-protection" && objects.sent.get::<Text>("kind") == CLAIM;
            if !is_servers && !sent.contains(name) && !allowed_finalizers.is_some_and(|it| fits_any(it, name))
            {
                self.report(finalizer, finalizers.sent, &format!("added the finalizer {finalizer}"));
            }
        }
    }

    /// `pods` are the same as `objects`, unless those have a template.
    pub(super) fn reserved_keys(&mut self, objects: Pair<'_>, pods: Pair<'_>, ownership: &Ownership<'_>) {
        for (key, sort) in [("labels", Reserved::Label), ("annotations", Reserved::Annotation)] {
            let [outer, inner] = [objects, pods].map(|owners| owners.child("metadata").child(key));
            // A Job that has no labels is given its template's.
            let is_inherited = key == "labels"
                && outer.sent.entries().len() == 0
                && outer.admitted.peek() == inner.admitted.peek();
            for maps in [inner].into_iter().chain((!is_inherited).then_some(outer)) {
                let reserved = maps.children().filter(|values| ownership.reserves(sort, values.sent.key()));
                reserved.for_each(|values| self.free_key(values));
            }
        }
    }

    /// A label has no default, and is there even when it is empty.
    pub(super) fn free_key(&mut self, values: Pair<'_>) {
        if values.sent.exists() != values.admitted.exists() {
            self.changed(values);
        } else {
            self.compare(values, Additions::Refused);
        }
    }

    pub(super) fn other_kind(&mut self, objects: Pair<'_>) {
        if objects.sent.get::<Text>("kind") == CLAIM {
            return self.claim(objects.child("spec"));
        }
        for (entry, _) in objects.sent.entries() {
            // The server moves `stringData` into `data`.
            if !matches!(&*entry.key, "metadata" | "status" | "stringData") {
                self.compare(objects.child(&entry.key), Additions::Allowed);
            }
        }
    }

    fn claim(&mut self, spec: Pair<'_>) {
        self.same_set(spec.child("accessModes"));
        for key in ["resources", "volumeMode", "volumeAttributesClassName", "selector"] {
            self.compare(spec.child(key), Additions::Refused);
        }
        // The server copies either source to the other.
        for (key, twin) in [("dataSource", "dataSourceRef"), ("dataSourceRef", "dataSource")] {
            let sources = spec.child(key);
            let sent = sources.sent.present().or(spec
                .sent
                .child(twin)
                .present()
                .filter(|_| sources.admitted.is_set()));
            self.compare(Pair { sent: sent.unwrap_or(sources.sent), ..sources }, Additions::Refused);
        }
        let class = spec.child("storageClassName");
        if class.sent.is_set() {
            self.compare(class, Additions::Refused);
        }
    }

    pub(super) fn same_set(&mut self, lists: Pair<'_>) {
        if texts(lists.sent) != texts(lists.admitted) {
            self.changed(lists);
        }
    }
}

fn texts(list: Field<'_>) -> BTreeSet<&str> {
    list.items().map(|item| Text::new(item).as_str()).collect()
}
