//! From a request to checked objects.

use podwright_check::{Checker, Status, Verdict};
use podwright_document::view::{Field, View};
use podwright_document::{Entry, Finding, Node, has_errors, trace_to_sources};

use crate::inject::{inject, settled};
use crate::layout::Layout;
use crate::overlay::Merger;
use crate::ownership::{Ownership, Subject, drop_echoes};
use crate::profile::{Missing, Plan};
use crate::rules::INVALID_PROFILE;
use crate::template::Reshaper;
use crate::{Composition, Parameters, Profile, Refusal, Request};

impl Profile {
    /// Merges a request's documents, holds them to this profile, adds its parts and checks the result.
    ///
    /// # Errors
    ///
    /// With every finding, if any is an error. Each is at the line, and has the path, that the user wrote.
    pub fn compose(&self, request: Request, checker: &Checker) -> Result<Composition, Refusal> {
        let mut found = Vec::new();
        let plan = self.plan(&request.parameters, Missing::Refuse, &mut found);
        let objects = plan.compose(request, checker, &mut found).unwrap_or_default();
        Ok(Composition { objects, findings: Refusal::on_errors(found)? })
    }

    /// The verdict on a template, as if it were composed, with stand-ins for parameters that are not given.
    ///
    /// An object that is no [template](Self::is_template) gets the checker's own verdict.
    pub fn check(&self, template: &Node, parameters: &Parameters, checker: &Checker) -> Verdict {
        if !self.is_template(template) {
            return checker.check(template);
        }
        let mut findings = Vec::new();
        let plan = self.plan(parameters, Missing::StandIn, &mut findings);
        plan.compose(Request::new(template.clone()), checker, &mut findings);
        Finding::sort(&mut findings);
        Verdict { status: if has_errors(&findings) { Status::Invalid } else { Status::Valid }, findings }
    }

    /// What is wrong with the parameters that are given. None is required.
    pub fn check_parameters(&self, parameters: &Parameters) -> Vec<Finding> {
        let mut findings = Vec::new();
        self.plan(parameters, Missing::StandIn, &mut findings);
        findings
    }

    /// Holds a part of a pod or workload to what this profile reserves and bounds.
    ///
    /// Nothing is injected, no field is required, and no rule of Kubernetes is applied. Required parameters
    /// must be given, since a rule may rest on them.
    pub fn inspect(&self, part: &Node, parameters: &Parameters) -> Vec<Finding> {
        let mut findings = Vec::new();
        let plan = self.plan(parameters, Missing::Refuse, &mut findings);
        if let Some(layout) = Layout::declared(part).or_else(|| Layout::guessed(part)) {
            let ownership = Ownership::new(&plan, layout, &mut findings);
            findings.extend(ownership.check(part, Subject::Part));
        }
        findings
    }
}

impl Plan<'_> {
    /// `None` if there is nothing to go on with, which `found` then explains.
    fn compose(mut self, request: Request, checker: &Checker, found: &mut Vec<Finding>) -> Option<Vec<Node>> {
        let Request { template, overlays, trusted, node_affinity, .. } = request;
        let wrong_kind = self.profile.check_kind(&template);
        if !wrong_kind.is_empty() {
            found.extend(wrong_kind);
            return None;
        }
        let reshaper = self.reshaper(&template, checker, found)?;
        let layout = reshaper.target;
        let policy = node_affinity.unwrap_or(self.profile.node_affinity);
        let merger = Merger { checker, schema: Some(layout.schema()), layout: Some(layout), policy };
        let ownership = Ownership::new(&self, layout, found);

        let lack = reshaper.lack_of_spec(&template);
        let mut object = reshaper.reshape(template, found)?;
        let apply = |object: &mut Node, overlays: Vec<Node>, subject, found: &mut Vec<Finding>| {
            for overlay in overlays {
                if let Some(overlay) = reshaper.reshape(overlay, found) {
                    found.extend(traced(ownership.check(&overlay, subject), &overlay));
                    let faults = merger.apply(object, &overlay, found);
                    found.extend(traced(faults, &overlay));
                }
            }
        };
        apply(&mut object, overlays, Subject::Overlay, found);
        found.extend(traced(ownership.check(&object, Subject::Template), &object));
        apply(&mut object, trusted, Subject::Trusted, found);
        let has_spec = layout.pod(Field::root(&object)).spec().is_set();
        if !lack.is_empty() && !has_spec && !self.injects_containers() {
            if !has_errors(&*found) {
                found.extend(lack);
            }
            return None;
        }
        found.extend(traced(ownership.missing_roles(&object), &object));

        self.declare_kind(&mut object, layout);
        inject(&mut object, &mut self, layout, checker, found);
        let objects: Vec<Node> =
            std::mem::take(&mut self.companions).into_iter().map(settled).chain([object]).collect();
        self.check_results(&objects, checker, found);
        Some(objects)
    }

    fn reshaper<'a>(
        &'a self,
        template: &Node,
        checker: &'a Checker,
        found: &mut Vec<Finding>,
    ) -> Option<Reshaper<'a>> {
        let declared = Layout::declared(template);
        let target = match self.injected.object.get("kind") {
            Some(kind) => Layout::declared(&self.injected.object).or_else(|| {
                let message = format!("{} is not a kind that has a pod in it", Field::root(kind));
                found.push(Finding::error(INVALID_PROFILE, kind.origin.clone(), message));
                None
            })?,
            None => declared.or_else(|| Layout::named("Pod"))?,
        };
        let sets = |keys: &[&str]| {
            let parts = [Some(&self.injected.object), target.path.is_empty().then_some(&self.injected.pod)];
            let mut metadata = parts.into_iter().flatten().filter_map(|part| part.get("metadata"));
            metadata.any(|metadata| keys.iter().any(|key| metadata.get(key).is_some()))
        };
        let groups: [&[&str]; 2] = [&["name", "generateName"], &["namespace"]];
        let carried = groups.into_iter().filter(|keys| !sets(keys)).flatten().copied().collect();
        let is_whole = declared.is_some_and(|declared| declared.is(target));
        Some(Reshaper { profile: self.profile, checker, target, is_whole, carried })
    }

    fn injects_containers(&self) -> bool {
        Field::root(&self.injected.pod).child("spec").child("containers").is_set()
    }

    fn declare_kind(&self, object: &mut Node, layout: Layout) {
        let Some(map) = object.as_map_mut() else { return };
        for (key, value) in [("apiVersion", layout.kind.api_version), ("kind", layout.kind.name)] {
            if map.get(key).is_none() && self.injected.object.get(key).is_none() {
                map.entries_mut().push(Entry::new(key, value));
            }
        }
    }

    fn check_results(&self, objects: &[Node], checker: &Checker, found: &mut Vec<Finding>) {
        // What Kubernetes then finds in the profile's own lines only follows from the user's error.
        let is_refused = has_errors(&*found);
        for object in objects {
            let mut findings = checker.check(object).findings;
            findings.retain(|finding| {
                let is_consequence = is_refused && self.profile.holds(&finding.origin);
                !is_consequence && !self.values.stands_in_at(&finding.origin)
            });
            found.extend(traced(findings, object));
        }
        drop_echoes(found);
    }
}

fn traced(mut findings: Vec<Finding>, object: &Node) -> Vec<Finding> {
    trace_to_sources(&mut findings, object);
    findings
}
