//! The Pod Security Standards, as a namespace of the target's release enforces them.
//!
//! ```
//! use podwright_check::pod_security::{BASELINE, Level};
//! use podwright_check::Checker;
//! use podwright_document::parse_str;
//!
//! let text = "{apiVersion: v1, kind: Pod, metadata: {name: web},
//!     spec: {hostPID: true, containers: [{name: web, image: 'web:1'}]}}";
//! let pod = parse_str("pod.yaml", text).remove(0).root.unwrap();
//!
//! let verdict = Checker::default().with_pod_security(Some(Level::Baseline)).check(&pod);
//! let finding = verdict.findings.iter().find(|finding| finding.rule == BASELINE).unwrap();
//! assert_eq!(finding.field.to_string(), "spec.hostPID");
//! ```

mod app_armor;
mod audit;
mod capabilities;
mod dropped_capabilities;
mod host_namespaces;
mod host_paths;
mod host_ports;
mod host_probes;
mod host_process;
mod non_root;
mod non_root_user;
mod privilege_escalation;
mod privileged;
mod proc_mount;
mod proc_mount_in_user_namespace;
mod required_seccomp;
mod se_linux;
mod seccomp;
mod sysctls;
mod volume_types;

use std::fmt;
use std::str::FromStr;

use podwright_document::{Quoted, Rule};

use self::audit::Audit;
use crate::api::Workload;
use crate::context::Context;

/// The pod has a privilege that the baseline standard forbids.
pub const BASELINE: Rule = Rule::new("pod-security-baseline");
/// The pod lacks hardening that the restricted standard asks for.
pub const RESTRICTED: Rule = Rule::new("pod-security-restricted");

/// Every check. A restricted one reports only what the baseline ones let through.
pub const CHECKS: &[Check] = &[
    app_armor::CHECK,
    capabilities::CHECK,
    host_namespaces::CHECK,
    host_paths::CHECK,
    host_ports::CHECK,
    host_probes::CHECK,
    host_process::CHECK,
    privileged::CHECK,
    proc_mount::CHECK,
    se_linux::CHECK,
    seccomp::CHECK,
    sysctls::CHECK,
    dropped_capabilities::CHECK,
    non_root::CHECK,
    non_root_user::CHECK,
    privilege_escalation::CHECK,
    proc_mount_in_user_namespace::CHECK,
    required_seccomp::CHECK,
    volume_types::CHECK,
];

/// A standard, parsed from `baseline` or `restricted`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Forbids the known ways out of a container.
    Baseline,
    /// All of baseline, and requires hardening.
    Restricted,
}

/// Text that names no [`Level`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not a Pod Security level; use `baseline` or `restricted`", Quoted(.0))]
pub struct UnknownLevel(pub String);

/// One control of a standard.
#[derive(Debug)]
pub struct Check {
    /// What it is about, as findings give it.
    pub name: &'static str,
    /// The least strict standard that has it.
    pub level: Level,
    /// The minor version of the first release that has it.
    pub since: u8,
    run: fn(&mut Audit<'_, '_, '_>),
}

pub(crate) fn check(level: Level, workload: Workload<'_>, cx: &mut Context<'_>) {
    let minor = cx.version().minor();
    for check in CHECKS.iter().filter(|check| check.level <= level && check.since <= minor) {
        (check.run)(&mut Audit::new(check, workload, cx));
    }
}

impl Level {
    /// Both levels, the less strict first.
    pub const ALL: [Self; 2] = [Self::Baseline, Self::Restricted];

    /// `baseline` or `restricted`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Restricted => "restricted",
        }
    }

    const fn rule(self) -> Rule {
        match self {
            Self::Baseline => BASELINE,
            Self::Restricted => RESTRICTED,
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Level {
    type Err = UnknownLevel;

    fn from_str(text: &str) -> Result<Self, UnknownLevel> {
        Self::ALL.into_iter().find(|level| level.name() == text).ok_or_else(|| UnknownLevel(text.into()))
    }
}
