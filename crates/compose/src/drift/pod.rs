//! Drift in what a pod runs, as whom, and with which volumes.

use foldhash::HashMap;
use podwright_document::view::{Field, Flag, Text, View};

use super::compare::{Additions, Comparison, Pair};
use crate::layout::CONTAINER_LISTS;
use crate::ownership::Ownership;
use crate::profile::{Plan, Reserved};
use crate::rules::DRIFT;

const FIXED_IN_POD: [&str; 9] = [
    "restartPolicy",
    "nodeName",
    "os",
    "automountServiceAccountToken",
    "hostNetwork",
    "hostPID",
    "hostIPC",
    "hostUsers",
    "shareProcessNamespace",
];
const FIXED_IN_CONTAINER: [&str; 4] = ["image", "command", "args", "workingDir"];

impl Comparison {
    pub(super) fn pod<'a>(&mut self, pods: Pair<'a>, plan: &'a Plan<'_>, ownership: &Ownership<'_>) {
        let spec = pods.child("spec");
        for key in FIXED_IN_POD {
            self.compare(spec.child(key), Additions::Refused);
        }
        // A cluster may harden a pod. What it must not add is judged with the other additions.
        for key in ["securityContext", "runtimeClassName"] {
            self.compare(spec.child(key), Additions::Allowed);
        }
        let [sent, admitted] = [spec.sent, spec.admitted].map(|spec| {
            let name = spec.get::<Text>("serviceAccountName");
            name.non_empty().or(spec.get::<Text>("serviceAccount").non_empty()).unwrap_or(name).field()
        });
        self.compare(Pair { sent, admitted, ..spec.child("serviceAccountName") }, Additions::Refused);

        let volumes = spec.child("volumes");
        let admitted_volumes = self.by_name(volumes.admitted);
        for sent in volumes.sent.items() {
            match admitted_volumes.get(name(sent)) {
                Some(&admitted) => drop(self.compare(volumes.items(sent, admitted), Additions::Allowed)),
                None => self.removed_item(volumes, sent),
            }
        }
        for list in CONTAINER_LISTS {
            self.containers(spec.child(list), plan, ownership);
        }
        self.owned(pods, &plan.injected.pod);
    }

    fn containers(&mut self, lists: Pair<'_>, plan: &Plan<'_>, ownership: &Ownership<'_>) {
        let admitted = self.by_name(lists.admitted);
        for sent in lists.sent.items() {
            let Some(&admitted) = admitted.get(name(sent)) else {
                self.removed_item(lists, sent);
                continue;
            };
            let containers = lists.items(sent, admitted);
            for key in FIXED_IN_CONTAINER {
                self.compare(containers.child(key), Additions::Refused);
            }
            self.compare(containers.child("securityContext"), Additions::Allowed);
            self.owned(containers, &plan.injected.part_for(&plan.roles_of(lists.sent.key(), name(sent))));

            self.mounts(containers.child("volumeMounts"), ownership);
        }
    }

    /// A mount that is read-only, or of a reserved volume, stays exactly as it was.
    fn mounts<'a>(&mut self, lists: Pair<'a>, ownership: &Ownership<'_>) {
        let path = |mount: Field<'a>| mount.get::<Text>("mountPath").as_str();
        let by_path: HashMap<_, _> = lists.admitted.items().rev().map(|mount| (path(mount), mount)).collect();
        for sent in lists.sent.items() {
            if sent.get::<Flag>("readOnly").is_true() || ownership.reserves(Reserved::Volume, name(sent)) {
                match by_path.get(path(sent)) {
                    Some(&admitted) => drop(self.compare(lists.items(sent, admitted), Additions::Refused)),
                    None => self.removed_item(lists, sent),
                }
            }
        }
    }

    /// The items of an admitted list. A name that is used again is reported.
    fn by_name<'a>(&mut self, list: Field<'a>) -> HashMap<&'a str, Field<'a>> {
        let mut items = HashMap::default();
        for item in list.items() {
            if items.contains_key(name(item)) {
                let name = item.child("name");
                self.findings.error(
                    DRIFT,
                    name,
                    format!("the cluster added a second {name} to `{}`", list.key()),
                );
            } else {
                items.insert(name(item), item);
            }
        }
        items
    }
}

fn name(item: Field<'_>) -> &str {
    item.get::<Text>("name").as_str()
}
