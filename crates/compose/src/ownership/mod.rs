//! Holding what a user wrote to what a profile injects, reserves and bounds.

mod clash;
mod fields;
mod mounts;
mod names;
mod reservation;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use podwright_check::api::core_v1::{Container, PodSpec, PodTemplateSpec};
use podwright_document::view::{Field, View};
use podwright_document::{Draft, Finding, Findings, Node, Origin, Quoted, Rule, Severity, Step, closest};

use self::mounts::OpenGrant;
use self::reservation::Reservation;
use crate::layout::{Layout, containers};
use crate::profile::{Limits, Plan, PolicyRule, Reserved, Roles};
use crate::rules::{DRIFT, PROFILE_BOUND, RESERVED};
use crate::text::fits_any;

/// A profile's rules for one set of parameters, with all that follows from what it injects.
pub(crate) struct Ownership<'a> {
    plan: &'a Plan<'a>,
    layout: Layout,
    rules: Vec<FieldRule<'a>>,
    reservations: Vec<Reservation<'a>>,
    grants: Vec<OpenGrant<'a>>,
}

/// A rule about fields, whose condition holds.
struct FieldRule<'a> {
    written: &'a PolicyRule,
    terms: Terms<'a>,
    limits: Limits<'a>,
}

/// What sort of document is held to the rules.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'s> {
    /// A template with its overlays merged in.
    Template,
    /// Some of a template, of which nothing is required.
    Part,
    /// One overlay, for what it tries to remove. What it sets is judged once it is merged.
    Overlay,
    /// The operator's overlay, which may set anything, but neither remove nor merge into what is injected.
    Trusted,
    /// What a cluster added to the pod that was sent. Only errors count.
    Added(PodSpec<'s>),
    /// An admitted object. Only warnings count.
    Admitted,
}

/// Where a rule applies, and how it is reported.
#[derive(Clone, Copy)]
struct Terms<'a> {
    scope: Option<&'a [usize]>,
    severity: Severity,
    message: Option<&'a str>,
}

/// One document being judged.
struct Inspection<'a> {
    ownership: &'a Ownership<'a>,
    subject: Subject<'a>,
    object: Field<'a>,
    pod: PodTemplateSpec<'a>,
    members: &'a [(Container<'a>, Roles)],
    /// For [`Subject::Added`], the containers that were sent, by name.
    sent: Option<HashMap<&'a str, Container<'a>>>,
    findings: Findings,
}

impl<'a> Ownership<'a> {
    pub(crate) fn new(plan: &'a Plan<'a>, layout: Layout, faults: &mut Vec<Finding>) -> Self {
        let values = &plan.values;
        let mut reservations = Reservation::of_injected(&plan.injected);
        reservations.append(&mut Reservation::of_injected(&plan.withheld));
        let mut rules = Vec::with_capacity(plan.profile.policy.rules.len());
        for rule in &plan.profile.policy.rules {
            if values.is_undecided(&rule.when) || !values.holds(&rule.when) {
                continue;
            }
            let severity = rule.severity.as_ref().and_then(|severity| values.known(severity, faults));
            let is_warning = severity.is_some_and(|severity| severity.as_str() == Some("warning"));
            let terms = Terms {
                scope: rule.scope.as_deref(),
                severity: if is_warning { Severity::Warning } else { Severity::Error },
                message: rule.message.as_deref(),
            };
            reservations.extend(rule.reserves.iter().filter_map(|(sort, names)| {
                Some(Reservation {
                    sort: *sort,
                    names: values.known(names, faults)?,
                    origin: &names.origin,
                    terms,
                })
            }));
            if !rule.fields.is_empty() {
                rules.push(FieldRule { written: rule, terms, limits: rule.bounds.limits(values, faults) });
            }
        }
        Self { plan, layout, rules, reservations, grants: OpenGrant::all(plan, faults) }
    }

    /// The findings about `object`, with paths in it.
    pub(crate) fn check(&self, object: &Node, subject: Subject<'_>) -> Vec<Finding> {
        let root = Field::root(object);
        let pod = self.layout.pod(root);
        let members = self.members(pod.spec());
        let mut inspection = Inspection {
            ownership: self,
            subject,
            object: root,
            pod,
            members: &members,
            sent: match subject {
                Subject::Added(sent) => Some(containers(sent).map(|it| (it.name().as_str(), it)).collect()),
                _ => None,
            },
            findings: Findings::new(),
        };
        self.plan.owned().into_iter().for_each(|parts| inspection.clashes(parts));
        if !matches!(subject, Subject::Overlay | Subject::Trusted) {
            inspection.names();
            inspection.mounts();
            inspection.fields();
        }
        let mut findings = inspection.findings.finish(object);
        match subject {
            Subject::Added(_) => findings.retain(|finding| finding.severity == Severity::Error),
            Subject::Admitted => findings.retain(|finding| finding.severity == Severity::Warning),
            _ => {}
        }
        drop_echoes(&mut findings);
        findings
    }

    /// Reports each required role that no container has.
    pub(crate) fn missing_roles(&self, object: &Node) -> Vec<Finding> {
        let (plan, spec) = (self.plan, self.layout.pod(Field::root(object)).spec());
        let (members, mut findings) = (self.members(spec), Findings::new());
        for (index, (role, name)) in plan.profile.policy.roles.iter().zip(&plan.names).enumerate() {
            let Some(origin) = &role.required_at else { continue };
            let is_unknown = role.name.as_ref().is_some_and(|name| plan.values.is_guess(name));
            if is_unknown || members.iter().any(|(_, roles)| roles.has(index)) {
                continue;
            }
            let wanted = match name {
                Some(name) => format!("named {}", Field::root(name)),
                None => format!("in the role `{}`", role.title()),
            };
            let list = spec.field().child(role.lists.first().unwrap_or(&"containers"));
            let message = format!("{} needs a container {wanted}", plan.profile);
            let draft = findings.error(PROFILE_BOUND, list, message).see_origin(origin, "required here");
            let written = members.iter().map(|(container, _)| container.name().as_str());
            if let Some(similar) = name.as_ref().and_then(|name| closest(name.as_str()?, written)) {
                draft.help(format!("rename {}", Quoted(similar)));
            }
        }
        findings.finish(object)
    }

    /// Whether it is an error to use this name anywhere.
    pub(crate) fn reserves(&self, sort: Reserved, name: &str) -> bool {
        let mut errors = self.reservations.iter().filter(|it| it.terms.severity == Severity::Error);
        errors.any(|reservation| reservation.sort == sort && fits_any(&reservation.names, name))
    }

    fn members<'d>(&self, spec: PodSpec<'d>) -> Vec<(Container<'d>, Roles)> {
        containers(spec).map(|it| (it, self.plan.roles_of(it.key(), it.name().as_str()))).collect()
    }
}

impl Terms<'_> {
    const INJECTED: Self = Self { scope: None, severity: Severity::Error, message: None };

    fn covers(self, roles: &Roles) -> bool {
        self.scope.is_none_or(|scope| roles.has_any(scope))
    }
}

impl<'a> Inspection<'a> {
    fn containers_in(&self, terms: Terms<'a>) -> impl Iterator<Item = Container<'a>> + use<'a> {
        self.members.iter().filter(move |(_, roles)| terms.covers(roles)).map(|(container, _)| *container)
    }

    /// Reports that `what` is the profile's, or if the rule only warns, that the profile advises against it.
    fn reserved(&mut self, at: impl View<'a>, what: &str, terms: Terms<'_>, origin: &Origin) -> &mut Draft {
        let profile = self.ownership.plan.profile;
        let message = match terms.severity {
            Severity::Error => format!("{what} is reserved by {profile}"),
            Severity::Warning => format!("{profile} warns against {what}"),
        };
        self.report(RESERVED, at, message, terms, origin)
    }

    fn report(
        &mut self,
        rule: Rule,
        at: impl View<'a>,
        mut message: String,
        terms: Terms<'_>,
        origin: &Origin,
    ) -> &mut Draft {
        if let Some(reason) = terms.message {
            message = format!("{message}: {reason}");
        }
        let draft = match terms.severity {
            Severity::Error => self.findings.error(rule, at, message),
            Severity::Warning => self.findings.warning(rule, at, message),
        };
        draft.see_origin(origin, "the profile's line")
    }
}

/// Drops each error that is at or inside a field which another refuses as a whole.
pub(crate) fn drop_echoes(findings: &mut Vec<Finding>) {
    type Place = (Option<Arc<str>>, Vec<Step>);
    let refuses = |it: &Finding| it.severity == Severity::Error && [RESERVED, DRIFT].contains(&it.rule);
    let place = |it: &Finding, steps: &[Step]| -> Place { (it.origin.file().cloned(), steps.to_vec()) };
    let refused: HashSet<Place> =
        findings.iter().filter(|it| refuses(it)).map(|it| place(it, &it.field.steps)).collect();
    if refused.is_empty() {
        return;
    }
    let mut seen = HashSet::default();
    findings.retain(|finding| {
        let steps = &finding.field.steps;
        let mut parents = (1..steps.len()).filter_map(|length| steps.get(..length));
        let own = place(finding, steps);
        finding.severity == Severity::Warning
            || !parents.any(|parent| refused.contains(&place(finding, parent)))
                && (!refused.contains(&own)
                    || refuses(finding) && seen.insert((own, finding.origin.position().map(|at| at.line))))
    });
}
