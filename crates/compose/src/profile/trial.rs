//! Trying a profile out with stand-ins, so that its author sees its faults and not its users.

use podwright_check::Checker;
use podwright_check::schema::{Kind, Type};
use podwright_document::view::{Field, View};
use podwright_document::{Finding, Findings, Node, trace_to_sources};

use super::{Missing, Plan, Profile};
use crate::Parameters;
use crate::inject::settled;
use crate::layout::{Layout, kind_of};
use crate::ownership::Ownership;
use crate::rules::{INVALID_PARAMETER, INVALID_PROFILE};
use crate::slot::Slot;

impl Profile {
    pub(super) fn try_out(&self) -> Vec<Finding> {
        let mut faults = Vec::new();
        let plan = self.plan(&Parameters::default(), Missing::Assume, &mut faults);
        if let Some(layout) = Layout::named("Pod") {
            Ownership::new(&plan, layout, &mut faults);
        }
        plan.decode_parts(&mut faults);
        for fault in faults.iter_mut().filter(|fault| fault.rule == INVALID_PARAMETER) {
            fault.rule = INVALID_PROFILE;
        }
        trace_to_sources(&mut faults, &Node::default());
        faults
    }
}

impl Plan<'_> {
    fn decode_parts(&self, faults: &mut Vec<Finding>) {
        let checker = Checker::default();
        let mut decode = |part: &Node, type_of: &dyn Fn(&Node, &mut Findings) -> Option<Type>| {
            let (part, mut findings) = (settled(part.clone()), Findings::new());
            if let Some(of) = type_of(&part, &mut findings) {
                checker.decode(Field::root(&part), &of, &mut findings);
            }
            // Without a field of its own, a fault is traced to the text that it marks.
            faults.extend(
                findings.finish(&part).into_iter().map(|it| Finding { field: Default::default(), ..it }),
            );
        };
        decode(&self.injected.object, &workload_type);
        decode(&self.injected.pod, &|_, _| Some(Slot::POD.of));
        self.injected.containers.iter().for_each(|(_, part)| decode(part, &|_, _| Some(Slot::CONTAINER.of)));
        self.companions.iter().for_each(|companion| decode(companion, &companion_type));
    }
}

fn workload_type(object: &Node, findings: &mut Findings) -> Option<Type> {
    let root = Field::root(object).present()?;
    let Some(layout) = Layout::declared(object).filter(|_| root.child("apiVersion").is_set()) else {
        let message =
            "`object` needs the `apiVersion` and `kind` of a workload, such as `batch/v1` and `Job`";
        findings.error(INVALID_PROFILE, root.child("kind"), message);
        return None;
    };
    let spec = layout.pod(root).spec();
    if spec.is_set() {
        findings.error(INVALID_PROFILE, spec, "the pod's `spec` belongs under `inject.pod`").on_key();
    }
    Some(layout.schema())
}

fn companion_type(companion: &Node, findings: &mut Findings) -> Option<Type> {
    let names = companion.get("apiVersion").and_then(Node::as_str).zip(kind_of(companion));
    if names.is_none() {
        findings.error(INVALID_PROFILE, Field::root(companion), "a companion needs `apiVersion` and `kind`");
    }
    names.and_then(|(api_version, kind)| Kind::find(api_version, kind)).map(|kind| Type::Object(kind.object))
}
