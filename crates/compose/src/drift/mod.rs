//! What a cluster changed, between the object that was sent and the one that it admitted.

mod added;
mod compare;
mod defaults;
mod identity;
mod owned;
mod pod;

use foldhash::HashMap;
use podwright_check::schema::{Kind, Type};
use podwright_document::view::{Field, Text, View};
use podwright_document::{Finding, Findings, Node, Severity};

use self::compare::{Additions, Comparison, Pair};
use crate::layout::{Layout, find_mut, kind_of};
use crate::ownership::{Ownership, Subject, drop_echoes};
use crate::profile::{Expr, Form, Missing, random_hex};
use crate::rules::DRIFT;
use crate::slot::Slot;
use crate::{Parameters, Profile};

impl Profile {
    /// The changes to owned and security-relevant fields, and the profile's warnings about `admitted`.
    ///
    /// The server's own defaults are no change. All of `sent` counts as meant, whoever added it, and the
    /// injected values are read from it: only parameters that rules use need be given.
    pub fn drift(&self, sent: &Node, admitted: &Node, parameters: &Parameters) -> Vec<Finding> {
        let mut found = Vec::new();
        let mut plan = self.plan(parameters, Missing::Assume, &mut found);
        let workload = Layout::declared(sent);
        let Some(layout) = workload.or_else(|| Layout::named("Pod")) else { return found };
        plan.adopt(layout.pod(Field::root(sent)));
        let ownership = Ownership::new(&plan, layout, &mut found);
        let finalizers = self.finalizers.as_ref().and_then(|it| plan.values.known(it, &mut found));

        let kind = sent.get("apiVersion").and_then(Node::as_str).zip(kind_of(sent));
        let schema =
            kind.and_then(|(version, kind)| Kind::find(version, kind)).map(|it| Type::Object(it.object));
        let objects = Pair {
            sent: Field::root(sent),
            admitted: Field::root(admitted),
            slot: Slot::new(schema.unwrap_or(Type::Any)),
        };
        let mut comparison =
            Comparison { findings: Findings::new(), is_discreet: kind_of(sent) == Some("Secret") };
        if !comparison.compare(objects.child("kind"), Additions::Refused) {
            return comparison.findings.finish(admitted);
        }
        comparison.identity(objects, finalizers.as_deref());
        let pods = layout.path.iter().fold(objects, |pair, key| pair.child(key));
        comparison.reserved_keys(objects, pods, &ownership);
        let parts = plan.companions.iter().chain([&plan.injected.object]);
        for part in parts.filter(|part| kind_of(part) == kind_of(sent)) {
            comparison.owned(objects, part);
        }

        if workload.is_some() {
            comparison.pod(pods, &plan, &ownership);
            found.extend(comparison.findings.finish(admitted));
            found.extend(ownership.missing_roles(sent));
            found.extend(added::check(objects, layout, &ownership));
            found.extend(ownership.check(admitted, Subject::Admitted));
        } else {
            comparison.other_kind(objects);
            found.extend(comparison.findings.finish(admitted));
        }
        drop_echoes(&mut found);
        Finding::sort(&mut found);
        found
    }

    /// [`drift`](Self::drift) for several objects, paired by kind and name, or else by kind and order.
    ///
    /// An object with no counterpart is an error if it was sent, and a warning if it was admitted.
    pub fn drift_of_all(&self, sent: &[Node], admitted: &[Node], parameters: &Parameters) -> Vec<Finding> {
        let mut by_name = HashMap::<_, Vec<usize>>::default();
        for (index, object) in admitted.iter().enumerate().rev() {
            by_name.entry(identity_of(object)).or_default().push(index);
        }
        let mut unpaired: Vec<_> = admitted.iter().map(Some).collect();
        let mut take = |index: usize| unpaired.get_mut(index)?.take();
        let pairs: Vec<_> =
            sent.iter().map(|it| by_name.get_mut(&identity_of(it))?.pop().and_then(&mut take)).collect();
        let mut by_kind = HashMap::<_, Vec<&Node>>::default();
        for object in unpaired.into_iter().flatten().rev() {
            by_kind.entry(kind_of(object)).or_default().push(object);
        }

        let mut found = Vec::new();
        for (sent, pair) in sent.iter().zip(pairs) {
            match pair.or_else(|| by_kind.get_mut(&kind_of(sent))?.pop()) {
                Some(admitted) => found.extend(self.drift(sent, admitted, parameters)),
                None => found.push(alone(
                    sent,
                    Severity::Error,
                    "was sent, but is not among the admitted objects",
                )),
            }
        }
        let extra = by_kind.into_values().flatten();
        found.extend(extra.map(|it| alone(it, Severity::Warning, "is not among the objects that were sent")));
        Finding::sort(&mut found);
        found
    }

    /// Makes each `$random` label and annotation of a composed object afresh. Call it before each create.
    pub fn renew(&self, object: &mut Node) {
        let kind = object.get("kind").cloned();
        let is_of_kind = |part: &&Expr| part.member("kind").and_then(Expr::constant) == kind.as_ref();
        for part in self.parts.companions.iter().chain(&self.parts.object).filter(is_of_kind) {
            renew(part, object);
        }
        let pod = Layout::declared(object).and_then(|layout| find_mut(object, layout.path));
        if let Some((part, pod)) = self.parts.pod.as_ref().zip(pod) {
            renew(part, pod);
        }
    }
}

/// Names stay, since other objects may refer to them.
fn renew(part: &Expr, object: &mut Node) {
    for key in ["labels", "annotations"] {
        let written = part.member("metadata").and_then(|metadata| metadata.member(key));
        for member in written.map_or(&[][..], Expr::members) {
            if let Form::Random { digits } = member.value.unconditional().form
                && let Some(node) = find_mut(object, &["metadata", key, &member.key])
            {
                node.value = random_hex(digits);
            }
        }
    }
}

fn identity_of(object: &Node) -> (Option<&str>, Option<&str>) {
    (kind_of(object), Field::root(object).child("metadata").get::<Text>("name").get())
}

fn alone(object: &Node, severity: Severity, fate: &str) -> Finding {
    let kind = Field::root(object).child("kind");
    let finding = Finding::error(DRIFT, kind.origin().clone(), format!("this {kind} {fate}"));
    Finding { severity, ..finding }
}
