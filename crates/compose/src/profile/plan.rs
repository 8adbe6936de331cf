//! A profile with its parameters filled in.

use std::borrow::Cow;

use podwright_document::{Finding, Node, Value};

use super::values::Values;
use super::{Expr, Missing, Profile};
use crate::Parameters;
use crate::inject::{is_default, settled};
use crate::slot::Slot;
use crate::text::fits_any;

/// What a profile does to one pod.
pub(crate) struct Plan<'p> {
    pub(crate) profile: &'p Profile,
    pub(crate) values: Values,
    pub(crate) injected: Injection,
    /// What other parameters would inject. It is reserved too, so that a template suits them all.
    pub(crate) withheld: Injection,
    pub(crate) companions: Vec<Node>,
    /// The container's name in each role that has one.
    pub(crate) names: Vec<Option<Node>>,
}

/// Parts of a workload, which still have their `$default` and `$first` marks.
pub(crate) struct Injection {
    pub(crate) object: Node,
    pub(crate) pod: Node,
    /// By the index of their role.
    pub(crate) containers: Vec<(usize, Node)>,
}

/// For each of a profile's roles, whether one container has it.
pub(crate) struct Roles(Vec<bool>);

impl Profile {
    pub(crate) fn plan(
        &self,
        parameters: &Parameters,
        missing: Missing,
        faults: &mut Vec<Finding>,
    ) -> Plan<'_> {
        let values = self.resolve(parameters, missing, faults);
        let mut evaluate = |expr: &Expr| values.evaluate(expr, faults);
        let parts = &self.parts;
        let injected = Injection {
            object: parts.object.as_ref().map(&mut evaluate).unwrap_or_default(),
            pod: parts.pod.as_ref().map(&mut evaluate).unwrap_or_default(),
            containers: parts.containers.iter().map(|(role, part)| (*role, evaluate(part))).collect(),
        };
        let rest = |part: &Option<Expr>, made| part.as_ref().and_then(|part| values.withheld(part, made));
        let containers = parts.containers.iter().zip(&injected.containers);
        let withheld = Injection {
            object: rest(&parts.object, &injected.object).unwrap_or_default(),
            pod: rest(&parts.pod, &injected.pod).unwrap_or_default(),
            containers: containers
                .filter_map(|((role, part), (_, made))| Some((*role, values.withheld(part, made)?)))
                .collect(),
        };
        Plan {
            injected,
            withheld,
            companions: parts.companions.iter().map(&mut evaluate).filter(|it| !it.is_null()).collect(),
            names: self.policy.roles.iter().map(|role| role.name.as_ref().map(&mut evaluate)).collect(),
            profile: self,
            values,
        }
    }
}

impl Plan<'_> {
    /// The roles of the container of this name in this list.
    pub(crate) fn roles_of(&self, list: &str, name: &str) -> Roles {
        let mut roles = Roles(Vec::with_capacity(self.names.len()));
        for (role, names) in self.profile.policy.roles.iter().zip(&self.names) {
            let has_role = role.lists.contains(&list)
                && names.as_ref().is_none_or(|names| fits_any(names, name))
                && !roles.has_any(&role.except);
            roles.0.push(has_role);
        }
        roles
    }

    /// All that users may not set.
    pub(crate) fn owned(&self) -> [&Injection; 2] {
        [&self.injected, &self.withheld]
    }
}

impl Injection {
    /// All that is injected into a container of these roles.
    pub(crate) fn part_for(&self, roles: &Roles) -> Cow<'_, Node> {
        let mut parts = self.containers.iter().filter(|(role, part)| roles.has(*role) && !part.is_null());
        let mut whole = parts.next().map_or_else(Cow::default, |(_, part)| Cow::Borrowed(part));
        for (_, part) in parts {
            combine(whole.to_mut(), part, Slot::CONTAINER);
        }
        whole
    }
}

impl Roles {
    pub(crate) fn has(&self, role: usize) -> bool {
        self.0.get(role) == Some(&true)
    }

    pub(crate) fn has_any(&self, roles: &[usize]) -> bool {
        roles.iter().any(|&role| self.has(role))
    }
}

/// Where two roles set the same thing, the later wins, but a default never over what is owned.
fn combine(earlier: &mut Node, later: &Node, slot: Slot) {
    let is_whole = is_default(earlier) || is_default(later);
    match &mut earlier.value {
        Value::Map(map) if !is_whole => {
            for entry in later.entries() {
                match map.get_mut(&entry.key) {
                    Some(node) => combine(node, &entry.node, slot.child(&entry.key)),
                    None => map.entries_mut().push(entry.clone()),
                }
            }
        }
        Value::List(items) if !is_whole && slot.is_collection() => {
            for item in later.items() {
                match items
                    .iter_mut()
                    .find(|own| slot.is_same_item(&settled(Node::clone(own)), &settled(item.clone())))
                {
                    Some(own) => supersede(own, item),
                    None => items.push(item.clone()),
                }
            }
        }
        _ => supersede(earlier, later),
    }
}

fn supersede(earlier: &mut Node, later: &Node) {
    if is_default(earlier) || !is_default(later) {
        earlier.clone_from(later);
    }
}
