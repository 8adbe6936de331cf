//! What a cluster added to a pod, which is held to the profile as a user's text is.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use podwright_check::api::core_v1::PodSpec;
use podwright_document::view::{Field, View};
use podwright_document::{Entry, Finding, Findings, Map, Node, Origin, Quoted, Value};

use super::compare::{Additions, NOTHING, Pair};
use super::defaults::{is_implied, is_servers_item, mirrors_container_port};
use crate::layout::{CONTAINER_LISTS, Layout, containers, descend};
use crate::ownership::{Ownership, Subject};
use crate::profile::FieldPattern;
use crate::rules::DRIFT;
use crate::text::{fits, scalar_text};

/// Paths and the values at them that reach the node. No container may gain them.
const HOST_ACCESS: [(&str, &str); 3] = [
    ("securityContext.privileged", "true"),
    ("securityContext.windowsOptions.hostProcess", "true"),
    ("ports[].hostPort", "*"),
];

/// What the pod and its own containers may not gain. A sidecar that a cluster injects often needs these.
const PRIVILEGES: [(&str, &str); 8] = [
    ("securityContext.allowPrivilegeEscalation", "true"),
    ("securityContext.capabilities.add", "*"),
    ("securityContext.runAsUser", "0"),
    ("securityContext.runAsNonRoot", "false"),
    ("securityContext.procMount", "Unmasked"),
    ("securityContext.*Profile.type", "Unconfined"),
    ("securityContext.sysctls", "*"),
    ("volumes[].hostPath", "*"),
];

/// The findings about what is new in the admitted pod's spec.
pub(super) fn check(objects: Pair<'_>, layout: Layout, ownership: &Ownership<'_>) -> Vec<Finding> {
    let specs = layout.path.iter().fold(objects, |pair, key| pair.child(key)).child("spec");
    let sent = PodSpec::new(specs.sent);
    let subtraction = Subtraction {
        mounts_token: !sent.automount_service_account_token().is_false(),
        is_on_host_network: sent.host_network().is_true(),
    };

    let mut added = Node::from(Map::default()).at(objects.admitted.origin());
    if let Some(pod) = descend(&mut added, layout.path).and_then(Node::as_map_mut) {
        pod.insert("spec", subtraction.of(specs));
    }
    let mut found = escalations(&added, layout, sent);
    found.extend(ownership.check(&added, Subject::Added(sent)).into_iter().map(|finding| Finding {
        rule: DRIFT,
        message: format!("in what the cluster added, {}", finding.message),
        help: None,
        ..finding
    }));
    found
}

fn escalations(added: &Node, layout: Layout, sent: PodSpec<'_>) -> Vec<Finding> {
    let spec = layout.pod(Field::root(added)).spec();
    let sent_names: HashSet<_> = containers(sent).map(|container| container.name().as_str()).collect();
    let mut findings = Findings::new();
    for (table, covers_sidecars) in [(&HOST_ACCESS[..], true), (&PRIVILEGES[..], false)] {
        for (path, value) in table {
            let Some(pattern) = FieldPattern::parse(path, &Origin::GENERATED) else { continue };
            let judged =
                containers(spec).filter(|it| covers_sidecars || sent_names.contains(it.name().as_str()));
            for root in judged.map(View::field).chain([spec.field()]) {
                pattern.visit(root, &mut |field, _| {
                    let text = field.peek().map(|node| scalar_text(node).unwrap_or_default());
                    if text.is_some_and(|text| fits(value, &text)) {
                        let message =
                            format!("the cluster gave the pod more access with {}", Quoted(field.key()));
                        findings.error(DRIFT, field, message);
                    }
                });
            }
        }
    }
    findings.finish(added)
}

/// Takes what was sent, and the server's defaults, out of what was admitted.
struct Subtraction {
    mounts_token: bool,
    is_on_host_network: bool,
}

impl Subtraction {
    /// Null if nothing is left. An item that is taken out leaves a null, so that paths stay true.
    fn of(&self, pair: Pair<'_>) -> Node {
        let Some(admitted) = pair.admitted.peek() else { return Node::default() };
        let value = match &admitted.value {
            Value::Map(_) => self.entries(pair).map(Value::Map),
            Value::List(_) if pair.slot.is_collection() => self.items(pair).map(Value::List),
            value => pair.difference(Additions::Refused).map(|_| value.clone()),
        };
        Node { value: value.unwrap_or_default(), origin: admitted.origin.clone() }
    }

    fn entries(&self, maps: Pair<'_>) -> Option<Map> {
        let is_container = CONTAINER_LISTS.contains(&maps.admitted.key());
        let places: HashMap<_, _> = maps.children().map(|child| (child.admitted.key(), child)).collect();
        let left = maps.admitted.entries().filter_map(|(entry, _)| {
            let node = match &*entry.key {
                // A container's roles go by its name.
                "name" if is_container => entry.node.clone(),
                // The server copies each to the other, and a change is reported as one.
                "serviceAccount" | "serviceAccountName" => return None,
                "hostPort" if self.is_on_host_network && mirrors_container_port(maps.admitted) => {
                    return None;
                }
                key => self.of(*places.get(key)?),
            };
            (!node.is_null()).then(|| Entry {
                key: entry.key.clone(),
                key_origin: entry.key_origin.clone(),
                node,
            })
        });
        let left: Map = left.collect();
        let is_new = || {
            !maps.sent.is_set() && maps.admitted.peek().is_some_and(|it| !is_implied(maps.admitted.key(), it))
        };
        (!left.entries().is_empty() || is_new()).then_some(left)
    }

    fn items(&self, lists: Pair<'_>) -> Option<Vec<Node>> {
        let key = lists.slot.merge_key();
        let id =
            |item: Field<'_>| key.and_then(|key| Some(scalar_text(item.peek()?.get(key)?)?.into_owned()));
        let mut unmatched = HashMap::<_, VecDeque<_>>::default();
        for item in lists.sent.items() {
            unmatched.entry(id(item)).or_default().push_back(item);
        }
        let left = lists.admitted.items().map(|admitted| {
            let same_id = unmatched.entry(id(admitted)).or_default();
            let is_same = |&sent: &Field<'_>| {
                key.is_some() || lists.items(sent, admitted).difference(Additions::Refused).is_none()
            };
            let is_servers = |item| is_servers_item(lists.admitted.key(), item, self.mounts_token);
            match same_id.iter().position(is_same).and_then(|index| same_id.remove(index)) {
                Some(sent) => self.of(lists.items(sent, admitted)),
                None if admitted.peek().is_some_and(is_servers) => Node::default(),
                None => self.of(lists.items(Field::root(&NOTHING), admitted)),
            }
        });
        let left: Vec<Node> = left.collect();
        left.iter().any(|item| !item.is_null()).then_some(left)
    }
}
