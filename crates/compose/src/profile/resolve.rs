//! From the values that were given to one for each parameter.

use podwright_document::{Entry, FieldPath, Finding, Node, Quoted, Step, mark_secret};

use super::Profile;
use super::format::suggest;
use super::parameter::Parameter;
use super::values::{Basis, Slot, Values};
use crate::Parameters;
use crate::rules::INVALID_PARAMETER;

/// What becomes of a required parameter that is not given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Missing {
    /// It is reported. It still gets a stand-in, so that the template's faults are found too.
    Refuse,
    StandIn,
    /// As `StandIn`, and every `$when` on it holds.
    Assume,
}

/// What was given for one parameter.
#[derive(Clone, Copy, Default)]
struct Given<'g> {
    by_name: Option<&'g Node>,
    by_alias: Option<&'g Node>,
}

impl Profile {
    pub(super) fn resolve(
        &self,
        parameters: &Parameters,
        missing: Missing,
        faults: &mut Vec<Finding>,
    ) -> Values {
        let mut given = vec![Given::default(); self.parameters.len()];
        for entry in &parameters.given {
            self.assign(&entry.key, entry, &mut given, faults);
        }
        let mut values = Values { slots: Vec::with_capacity(given.len()), assumes_conditions: false };
        for (parameter, given) in self.parameters.iter().zip(given) {
            let given = given.by_name.into_iter().chain(given.by_alias).find(|it| !parameter.is_unset_by(it));
            let (value, basis) = parameter.resolve(given, &values, missing, faults);
            values.slots.push(Slot { value, basis, expands: parameter.expands });
        }
        Values { assumes_conditions: missing == Missing::Assume, ..values }
    }

    fn assign<'g>(&self, name: &str, entry: &'g Entry, given: &mut [Given<'g>], faults: &mut Vec<Finding>) {
        let names = self.parameters.iter().map(|parameter| &*parameter.name);
        let is_group_of = |other: &str| other.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
        if let Some((parameter, slot)) =
            self.parameters.iter().zip(&mut *given).find(|(it, _)| it.answers_to(name))
        {
            if parameter.is_secret {
                mark_secret(&entry.node);
            }
            let place = if parameter.name == name { &mut slot.by_name } else { &mut slot.by_alias };
            *place = Some(&entry.node);
        } else if entry.node.as_map().is_some() && names.clone().any(is_group_of) {
            for inner in entry.node.entries() {
                self.assign(&format!("{name}.{}", inner.key), inner, given, faults);
            }
        } else {
            // It may be a secret under a misspelt name.
            if self.takes_secrets() {
                mark_secret(&entry.node);
            }
            let message = format!("{self} has no parameter {}", Quoted(name));
            let fault = Finding::error(INVALID_PARAMETER, entry.key_origin.clone(), message);
            let field = FieldPath { steps: vec![Step::Key(name.into())] };
            faults.push(Finding { field, ..fault }.with_help(suggest(name, names)));
        }
    }
}

impl Parameter {
    fn resolve(
        &self,
        given: Option<&Node>,
        earlier: &Values,
        missing: Missing,
        faults: &mut Vec<Finding>,
    ) -> (Node, Basis) {
        let is_undecided = earlier.is_undecided(&self.when);
        if !is_undecided && !earlier.holds(&self.when) {
            if let Some(given) = given {
                let message = format!("{} must be left out with these other parameters", Quoted(&self.name));
                faults.push(self.fault(&given.origin, message, &self.when_origin));
            }
            return (Node::default(), Basis::Default);
        }

        let limits = self.bounds.limits(earlier, faults);
        let value = match (given, &self.default) {
            (Some(given), _) => self.accept(given, &limits, faults).map(|value| (value, Basis::Given)),
            (None, Some(default)) => match earlier.evaluate(default, faults) {
                value if earlier.is_guess(default) => Some((value.at(&self.origin), Basis::StandIn)),
                value if value.is_null() => Some((value, Basis::Default)),
                value => self.accept(&value, &limits, faults).map(|value| (value, Basis::Default)),
            },
            (None, None) if self.is_optional => Some((Node::default(), Basis::Default)),
            (None, None) => {
                if missing == Missing::Refuse && !is_undecided {
                    let message = format!("the parameter {} is required", Quoted(&self.name));
                    faults.push(Finding {
                        help: self.description.clone(),
                        ..self.fault(&self.origin, message, &self.origin)
                    });
                }
                None
            }
        };
        value.unwrap_or_else(|| (self.stand_in(), Basis::StandIn))
    }
}
