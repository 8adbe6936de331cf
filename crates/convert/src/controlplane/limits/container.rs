//! The limits on one container.

use std::path::Path;

use foldhash::HashSet;
use podwright_check::Quantity;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Quoted, one_of};

use super::{Breaches, LONGEST_NAME, has_only};

const MIB: i64 = 1 << 20;
const MOST_MOUNTS: usize = 15;
/// Linux's limit. Looking up every parent of a longer path would take quadratic time.
const LONGEST_PATH: usize = 4096;
const RESERVED_NAMES: [&str; 3] = ["istio-proxy", "istio-validation", "queue-proxy"];
const RESERVED_PREFIXES: [&str; 2] = ["cpln-", "debugger-"];
const RESERVED_VARIABLES: [&str; 3] = ["K_SERVICE", "K_CONFIGURATION", "K_REVISION"];
const RESERVED_PATHS: [&str; 5] = ["/dev", "/dev/log", "/tmp", "/var", "/var/log"];
const POD_FIELDS: [&str; 6] = [
    "metadata.name",
    "metadata.namespace",
    "spec.nodeName",
    "status.hostIP",
    "status.podIP",
    "status.podIPs",
];
const RELAXED_RATIO_TAG: &str = "cpln/relaxMemoryToCpuRatio";

/// CPU or memory.
struct Resource {
    key: &'static str,
    min_key: &'static str,
    least: Quantity,
    /// How far apart the minimum and the maximum of a stateful workload may be.
    widest_gap: Quantity,
    is_well_spelt: fn(&str) -> bool,
    spelling: &'static str,
}

pub(super) fn check(container: Field<'_>, workload: Field<'_>, breaches: &mut Breaches) {
    let name: Text = container.get("name");
    breaches.name(name, LONGEST_NAME);
    if RESERVED_NAMES.contains(&name.as_str())
        || RESERVED_PREFIXES.iter().any(|prefix| name.as_str().starts_with(prefix))
    {
        breaches.add(name, format_args!("Control Plane keeps the container name {name} for itself"));
    }
    breaches.length(container.get("command"), "the command", 256);
    if let Some(folder) = container.get::<Text>("workingDir").present() {
        absolute(folder, breaches);
    }
    let workload_type = workload.child("spec").get::<Text>("type").as_str();
    for resource in Resource::both() {
        resource.check(container, workload_type == "stateful", breaches);
    }
    ratio(container, workload.child("tags").child(RELAXED_RATIO_TAG).is_set(), breaches);
    container.child("env").items().for_each(|each| variable(each, breaches));
    mounts(container.child("volumes"), breaches);
    for probe in
        ["livenessProbe", "readinessProbe"].into_iter().filter_map(|key| container.child(key).present())
    {
        if workload_type == "cron" {
            breaches.add(probe, "Control Plane removes the probes of a cron workload");
        }
        breaches.number(probe.get("initialDelaySeconds"), "a probe's delay", 0..=600);
        for threshold in ["successThreshold", "failureThreshold"] {
            breaches.number(probe.get(threshold), "a probe's threshold", 1..=20);
        }
        breaches.number(probe.get("periodSeconds"), "a probe's period", 1..=600);
        breaches.number(probe.get("timeoutSeconds"), "a probe's timeout", 1..=600);
    }
}

impl Resource {
    fn both() -> [Self; 2] {
        let cpu = Self {
            key: "cpu",
            min_key: "minCpu",
            least: Quantity::from_millis(25),
            widest_gap: Quantity::from_millis(4000),
            is_well_spelt: |text| {
                text.strip_suffix('m').map_or(is_decimal(text, 3), |millis| is_decimal(millis, 0))
            },
            spelling: "whole millicores, or cores with up to 3 decimals",
        };
        let memory = Self {
            key: "memory",
            min_key: "minMemory",
            least: Quantity::from_bytes(32 * MIB),
            widest_gap: Quantity::from_bytes(4096 * MIB),
            is_well_spelt: |text| {
                let mut numbers =
                    ["", "k", "M", "G", "Ki", "Mi", "Gi"].iter().filter_map(|unit| text.strip_suffix(unit));
                numbers.any(|number| is_decimal(number, 3))
            },
            spelling: "a number with up to 3 decimals, in bytes, k, M, G, Ki, Mi or Gi",
        };
        [cpu, memory]
    }

    fn check(&self, container: Field<'_>, is_stateful: bool, breaches: &mut Breaches) {
        let Self { key, least, widest_gap, spelling, .. } = *self;
        let (most, min): (Text, Text) = (container.get(key), container.get(self.min_key));
        for written in [most, min].into_iter().filter_map(View::present) {
            if !(self.is_well_spelt)(written.as_str()) {
                breaches.add(written, format_args!("{key} on Control Plane is {spelling}, unlike {written}"));
            }
            if amount(written).is_some_and(|amount| amount < least) {
                breaches
                    .add(written, format_args!("{key} on Control Plane is at least {least}, not {written}"));
            }
        }
        if let Some((high, low)) = amount(most).zip(amount(min)).filter(|_| is_stateful)
            && (high.nanos() > low.nanos().saturating_mul(4) || high > low + widest_gap)
        {
            let rule = format_args!("at most 4 times its request and {widest_gap} above it");
            breaches.add(
                most,
                format_args!("a stateful workload's {key} limit is {rule}, but {most} is further from {min}"),
            );
        }
    }
}

fn amount(text: Text<'_>) -> Option<Quantity> {
    text.get()?.parse().ok()
}

fn is_decimal(text: &str, most_decimals: usize) -> bool {
    let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(whole) && is_digits(decimals) && decimals.len() <= most_decimals && !text.ends_with('.')
}

fn ratio(container: Field<'_>, is_relaxed: bool, breaches: &mut Breaches) {
    let (cpu, memory): (Text, Text) = (container.get("cpu"), container.get("memory"));
    let most = if is_relaxed { 32 } else { 8 };
    let allowed = |cpu: Quantity| cpu.millis().saturating_mul(i128::from(most * MIB));
    if amount(cpu).zip(amount(memory)).is_some_and(|(cpu, memory)| memory.units() > allowed(cpu)) {
        // One of the two may be a default.
        let cause = if memory.origin().is_generated() { cpu } else { memory };
        breaches.add(cause, format_args!("Control Plane allows {most}Mi for each millicore, and {memory} is more than that for cpu {cpu}"));
    }
}

fn variable(variable: Field<'_>, breaches: &mut Breaches) {
    let (name, value): (Text, Text) = (variable.get("name"), variable.get("value"));
    if !has_only(name.as_str(), "-._") || name.as_str().starts_with(|c: char| c.is_ascii_digit()) {
        let rule = "letters, digits and `-._`, not starting with a digit";
        breaches.add(name, format_args!("a variable's name on Control Plane is {rule}, unlike {name}"));
    }
    if RESERVED_VARIABLES.contains(&name.as_str()) || name.as_str().starts_with("CPLN_") {
        breaches.add(name, format_args!("Control Plane keeps the variable {name} for itself"));
    }
    breaches.length(name, "the variable's name", 120);
    breaches.length(value, "the variable's value", 4096);
    if let Some(path) =
        value.as_str().strip_prefix("cpln://reference/").filter(|path| !POD_FIELDS.contains(path))
    {
        let known = one_of(POD_FIELDS);
        breaches.add(value, format_args!("Control Plane can refer to {known}, but not to {}", Quoted(path)));
    }
}

fn mounts(volumes: Field<'_>, breaches: &mut Breaches) {
    breaches.count(volumes, "mounts in a container", MOST_MOUNTS);
    let paths = volumes.items().map(|volume| volume.get::<Text>("path"));
    let mut all = HashSet::default();
    for path in paths.clone() {
        absolute(path, breaches);
        if !all.insert(Path::new(path.as_str())) {
            breaches.add(path, format_args!("Control Plane allows only one mount at {path}"));
        }
        if RESERVED_PATHS.iter().any(|reserved| Path::new(reserved) == Path::new(path.as_str())) {
            breaches.add(path, format_args!("Control Plane allows no mount at {path}"));
        }
    }
    for path in paths.filter(|path| path.as_str().len() <= LONGEST_PATH) {
        if let Some(outer) = Path::new(path.as_str()).ancestors().skip(1).find(|outer| all.contains(outer)) {
            let outer = Quoted(outer.to_str().unwrap_or_default());
            breaches.add(
                path,
                format_args!("Control Plane allows no mount inside another, and {path} is inside {outer}"),
            );
        }
    }
}

fn absolute(path: Text<'_>, breaches: &mut Breaches) {
    if !path.as_str().starts_with('/') {
        breaches.add(path, format_args!("Control Plane needs an absolute path, not {path}"));
    }
}
