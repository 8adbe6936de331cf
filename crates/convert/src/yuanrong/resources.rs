//! An instance's resources, and the variables that tell `runtime-manager` about them.

use podwright_check::Quantity;
use podwright_check::api::QuantityField;
use podwright_check::api::core_v1::EnvVar;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Entry, Node, Origin, Quoted, map};

use super::pod::{Change, Draft, MANAGER, Pod};
use super::record::{Instance, enumerated, number, report_slips};
use super::report::Report;
use super::strings::{Strings, entry_at};
use crate::rules::{IMPORT_CONFLICT, IMPORT_FORMAT, IMPORT_VALUE};

/// The record's name for a resource, the one that Kubernetes has, and the unit of the record's number.
const UNITS: [(&str, &str, &str); 3] =
    [("CPU", "cpu", "m"), ("Memory", "memory", "Mi"), (STORAGE, STORAGE, "Mi")];
const REQUIRED: [&str; 2] = ["CPU", "Memory"];
const STORAGE: &str = "ephemeral-storage";
const STORAGE_REQUEST: &str = "500Mi";
/// In MiB, this is the largest amount that a quantity holds.
const MOST: f64 = (i64::MAX >> 20) as f64;
/// Limits of whole processor sockets, which the kubelet binds to the container.
const BOUND_CORES: [i64; 4] = [24, 48, 72, 96];

/// The limits that an instance asks for, by their Kubernetes names.
pub(super) struct Limits(Strings);

impl Limits {
    pub(super) fn read(instance: Instance<'_>, report: &mut Report) -> Self {
        let resources = instance.resources();
        for name in REQUIRED.into_iter().filter(|name| !resources.get(name).is_set()) {
            report.missing(resources.get(name), "in `resources.resources`");
        }
        let mut limits = Strings::default();
        for (written, resource) in resources.field().entries() {
            let Some(amount) = amount(written, resource, report) else { continue };
            let known = UNITS.iter().find(|(name, ..)| *name == resource.key());
            let (name, unit) = known.map_or((resource.key(), ""), |&(_, name, unit)| (name, unit));
            if limits.get(name).is_some() {
                report.error(
                    IMPORT_CONFLICT,
                    &written.key_origin,
                    format!("two resources would be `{name}`"),
                );
            }
            let value = Node::from(format!("{}{unit}", amount.0)).at(amount.1);
            limits.put(Entry { key: name.into(), key_origin: written.key_origin.clone(), node: value });
        }
        Self(limits)
    }

    /// The amounts, in the order of their names.
    pub(super) fn amounts(&self) -> impl Iterator<Item = &str> {
        self.0.entries().map(super::strings::text)
    }

    /// A container's `resources`.
    pub(super) fn requirements(&self) -> Node {
        let mut requests = self.0.clone();
        if self.quantity(STORAGE) > STORAGE_REQUEST.parse().ok() {
            requests.set(STORAGE, STORAGE_REQUEST);
        }
        map! { "limits" => self.0.clone(), "requests" => requests }
    }

    /// Gives `runtime-manager` whole cores as well, if `runtime` is to be bound to its own.
    pub(super) fn bind_cores(&self, draft: &mut Draft<'_>) {
        let is_bound =
            |_: &&Entry| BOUND_CORES.iter().any(|&cores| self.quantity("cpu") == Some(cores.into()));
        let Some(at) = self.0.entry("cpu").filter(is_bound).map(|cpu| &cpu.node.origin) else { return };
        let Some(manager) = draft.pod.require(MANAGER, at, draft.report) else { return };
        for side in ["limits", "requests"] {
            for (name, amount) in [("cpu", "1000m"), ("memory", "900Mi")] {
                Change::Set(Node::from(amount).at(at)).apply(manager, &["resources", side, name]);
            }
        }
    }

    fn quantity(&self, name: &str) -> Option<Quantity> {
        self.0.get(name)?.parse().ok()
    }
}

/// The whole part of a scalar resource, and where it was written.
fn amount<'a>(written: &Entry, resource: Field<'a>, report: &mut Report) -> Option<(i64, &'a Origin)> {
    resource.node()?.as_map()?;
    let (name, is_required) = (Quoted(resource.key()), REQUIRED.contains(&resource.key()));
    let (kind, scalar) = (resource.child("type"), resource.child("scalar"));
    if kind.is_set() && enumerated(kind, &["SCALAR"]).is_none() {
        match is_required {
            true => report.error(IMPORT_VALUE, kind.origin(), format!("{name} must be of type `SCALAR`")),
            false => report
                .ignored(&written.key_origin, format!("{name} is not a scalar, so the pod does not get it")),
        };
        return None;
    }
    report_slips(resource, ["type", "scalar"].into_iter(), report);
    report_slips(scalar, ["value"].into_iter(), report);
    let value = scalar.child("value");
    // Protobuf leaves a zero out.
    let is_zero = !value.is_set() && scalar.node().is_none_or(|scalar| scalar.as_map().is_some());
    let Some(exact) = number(value).or(is_zero.then_some(0.0)) else {
        report.error(IMPORT_FORMAT, value.origin(), format!("{name} needs a number at `scalar.value`"));
        return None;
    };
    // No pod can run in no storage, but it can do without a device.
    let least = if is_required || resource.key() == STORAGE { 1.0 } else { 0.0 };
    if !(least..=MOST).contains(&exact) {
        report.error(
            IMPORT_VALUE,
            value.origin(),
            format!("{name} must be from {least} to {MOST}, not {exact}"),
        );
        return None;
    }
    if exact.fract() != 0.0 {
        report.ignored(value.origin(), format!("{name} is cut from {exact} to {}", exact.trunc()));
    }
    Some((exact as i64, value.origin()))
}

/// Tells `runtime-manager` the limits among `requirements`, in millicores and MiB.
pub(super) fn announce(requirements: &Node, draft: &mut Draft<'_>) {
    const NANOS_IN_MILLI: i128 = 1_000_000;
    const NANOS_IN_MIB: i128 = 1_000_000_000 << 20;
    let limits = Field::root(requirements).child("limits");
    for (variable, resource, nanos, unit) in
        [("CPU4COMP", "cpu", NANOS_IN_MILLI, "millicores"), ("MEM4COMP", "memory", NANOS_IN_MIB, "MiB")]
    {
        let limit: QuantityField = limits.get(resource);
        let Some(units) = limit.get().map(|quantity| quantity.nanos() / nanos) else { continue };
        let is_announced =
            rewrite_variable(&mut draft.pod, entry_at(variable, units.to_string(), limit.origin()));
        if units < 1 || is_announced && i32::try_from(units).is_err() {
            let message = format!("the {resource} limit must be from 1 to {} {unit}, not {limit}", i32::MAX);
            draft.report.error(IMPORT_VALUE, limit.origin(), message);
        }
    }
}

/// Gives a variable of `runtime-manager` a new value. Returns whether the template has that variable.
pub(super) fn rewrite_variable(pod: &mut Pod, variable: Entry) -> bool {
    let env = pod.find(MANAGER).and_then(|manager| manager.get_mut("env")?.as_list_mut());
    let mut is_found = false;
    for old in env.into_iter().flatten() {
        let name: Text = EnvVar::of(old).name();
        if name == &*variable.key {
            *old = map! { "name" => name.node(), "value" => &variable.node }.at(&old.origin);
            is_found = true;
        }
    }
    is_found
}
