//! The totals of a run.

use std::collections::{BTreeMap, BTreeSet};

use podwright_check::{Status, Version};
use podwright_document::{Rule, Severity};

use super::{Resource, Skip};
use crate::input::Unreadable;

/// The totals of a run.
#[derive(Debug, Default)]
pub struct Summary {
    /// The release that the verdicts are for.
    pub version: Version,
    /// How many resources have no error.
    pub valid: usize,
    /// How many have one.
    pub invalid: usize,
    /// How many were not checked, by reason.
    pub skipped: BTreeMap<Skip, usize>,
    /// How many warnings they have in all.
    pub warnings: usize,
    /// How many values are filled in later, and so were not checked.
    pub unknown_values: usize,
    /// The kinds that lack a schema, as `Kind.group`, and how many resources are of each.
    pub kinds_without_schema: BTreeMap<String, usize>,
    /// The rules that were broken.
    pub rules: BTreeSet<Rule>,
    /// The paths that could not be read.
    pub unreadable: Vec<Unreadable>,
}

impl Summary {
    /// How many objects there were, checked or not.
    pub fn objects(&self) -> usize {
        let skipped = self.skipped.iter().filter(|(reason, _)| !reason.is_of_file()).map(|(_, count)| count);
        self.valid + self.invalid + skipped.sum::<usize>()
    }

    pub(super) fn count(&mut self, resource: &Resource) {
        match (resource.status(), resource.skipped) {
            (Status::Invalid, _) => self.invalid += 1,
            (_, Some(reason)) => *self.skipped.entry(reason).or_default() += 1,
            (_, None) => self.valid += 1,
        }
        if let (Status::Skipped, Some(Skip::NoSchema), Some(kind), Some(api_version)) =
            (resource.status(), resource.skipped, &resource.kind, &resource.api_version)
        {
            let group = podwright_check::schema::group_of(api_version);
            *self.kinds_without_schema.entry(format!("{kind}.{group}")).or_default() += 1;
        }
        self.warnings += resource.findings.iter().filter(|found| found.severity == Severity::Warning).count();
        self.rules.extend(resource.findings.iter().map(|finding| finding.rule));
        self.unknown_values += resource.unknown_values;
    }
}
