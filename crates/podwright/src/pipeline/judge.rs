//! From the text of one document to its verdicts.

use std::sync::Arc;

use podwright_check::{Checker, Status, manifest};
use podwright_document::{Finding, Source, parse};

use super::{Options, Resource, Skip};

/// What every core shares.
pub(super) struct Judge {
    checker: Checker,
}

impl Judge {
    pub(super) fn new(options: Options) -> Self {
        Self { checker: Checker::new(options.target) }
    }

    pub(super) fn document(&self, source: &Arc<Source>, resources: &mut Vec<Resource>) {
        for manifest::Object { root, findings } in parse(source).into_iter().flat_map(manifest::objects) {
            let start = root.as_ref().and_then(|root| root.origin.position()).unwrap_or(source.start());
            let mut resource = Resource { findings, ..Resource::at(source.name(), start.line) };
            if let Some(root) = &root {
                let mut verdict = self.checker.check(root);
                resource = resource.named_after(root);
                resource.skipped = (verdict.status == Status::Skipped).then_some(Skip::NoSchema);
                resource.findings.append(&mut verdict.findings);
                Finding::sort(&mut resource.findings);
            }
            resources.push(resource);
        }
    }
}
