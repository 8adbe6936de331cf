//! Verdicts on their way out. They wait here for the checks across objects, and for what the rest of
//! their file turns out to be.

use std::io;
use std::sync::Arc;

use podwright_check::across::Inventory;
use podwright_document::{Finding, Severity};

use super::allow::Allowances;
use super::judge::Judged;
use super::read::{Feed, Part};
use super::{Observer, Options, Resource, Skip, Summary};

/// How much may wait. Objects on either side of a flush are not compared.
const MOST_BYTES: usize = 20_000_000;
/// About what one object's verdict and facts take.
const BYTES_PER_OBJECT: usize = 2000;
const MOST_OBJECTS: usize = MOST_BYTES / BYTES_PER_OBJECT;
/// A file that has no manifest among this many documents is taken to have none.
const MOST_DOUBTFUL: usize = 100;

pub(super) struct Backlog<'r, O> {
    options: &'r Options,
    observer: &'r mut O,
    summary: Summary,
    file: Option<(&'r Feed, Contents)>,
    resources: Vec<Resource>,
    /// One for each resource.
    allowances: Vec<Option<Arc<Allowances>>>,
    inventory: Inventory,
    bytes: usize,
    seen: usize,
    /// How many were seen when the current file began.
    seen_before_file: usize,
}

/// What the current file holds.
enum Contents {
    Manifests,
    /// These documents, none of which looks like a manifest.
    Doubtful(Vec<Judged>),
}

impl<'r, O: Observer> Backlog<'r, O> {
    pub(super) fn new(options: &'r Options, observer: &'r mut O, summary: Summary, files: usize) -> Self {
        let (file, allowances, bytes, seen) = Default::default();
        let room = files.min(MOST_OBJECTS);
        let (resources, inventory) = (Vec::with_capacity(room), Inventory::with_capacity(room));
        Self {
            options,
            observer,
            summary,
            file,
            resources,
            allowances,
            inventory,
            bytes,
            seen,
            seen_before_file: 0,
        }
    }

    pub(super) fn add(&mut self, feed: &'r Feed, part: Part<Judged>) -> io::Result<()> {
        let mut contents = match self.file.take_if(|(current, _)| std::ptr::eq(*current, feed)) {
            Some((_, contents)) => contents,
            None => self.begin_file(feed),
        };
        for judged in part.map_err(|error| self.summary.unreadable.push(error)).unwrap_or_default() {
            match &mut contents {
                Contents::Manifests => self.push(judged),
                Contents::Doubtful(earlier) if earlier.len() == MOST_DOUBTFUL => {}
                Contents::Doubtful(earlier) if !judged.is_manifest => earlier.push(judged),
                Contents::Doubtful(earlier) => {
                    earlier.drain(..).chain([judged]).for_each(|judged| self.push(judged));
                    contents = Contents::Manifests;
                }
            }
        }
        self.file = Some((feed, contents));
        self.observer.progress(self.seen);
        if self.bytes > MOST_BYTES { self.flush() } else { Ok(()) }
    }

    pub(super) fn finish(mut self) -> io::Result<Summary> {
        self.end_file();
        self.flush()?;
        Ok(self.summary)
    }

    fn begin_file(&mut self, feed: &Feed) -> Contents {
        self.end_file();
        self.seen_before_file = self.seen;
        if let Some(resource) = &feed.passed_over {
            self.push(Judged { resource: Resource::clone(resource), ..Judged::default() });
        }
        Contents::Doubtful(Vec::new())
    }

    fn end_file(&mut self) {
        if let Some((feed, Contents::Doubtful(documents))) = self.file.take()
            && !documents.is_empty()
        {
            let resource =
                Resource { skipped: Some(Skip::NotManifest), ..Resource::at(&feed.input.name(), 1) };
            self.push(Judged { resource, ..Judged::default() });
        }
    }

    fn push(
        &mut self,
        Judged { mut resource, origin, facts, is_patched, allowances, quoted_bytes, .. }: Judged,
    ) {
        if let Some((profile, _)) =
            self.options.profile.as_ref().filter(|_| self.seen > self.seen_before_file)
        {
            resource.findings.splice(..0, profile.second_document(&origin));
        }
        if let Some(facts) = facts {
            self.inventory.add(self.resources.len(), facts);
        }
        if let (true, Some(kind)) = (is_patched, &resource.kind) {
            self.inventory.expect_changes(kind, resource.name.as_deref());
        }
        self.bytes += BYTES_PER_OBJECT * (1 + resource.findings.len()) + quoted_bytes;
        self.seen += 1;
        self.resources.push(resource);
        self.allowances.push(allowances);
    }

    fn flush(&mut self) -> io::Result<()> {
        let next = Inventory::with_capacity(self.resources.len().min(MOST_OBJECTS));
        for (index, finding) in std::mem::replace(&mut self.inventory, next).finish() {
            if let Some(Resource { findings, .. }) = self.resources.get_mut(index) {
                let position = finding.origin.position();
                findings
                    .insert(findings.partition_point(|other| other.origin.position() <= position), finding);
            }
        }
        for (resource, allowances) in self.resources.iter_mut().zip(self.allowances.drain(..)) {
            let is_allowed = |finding: &Finding| {
                self.options.allow.iter().any(|rule| rule == finding.rule.name())
                    || allowances.as_ref().is_some_and(|comments| comments.cover(finding))
            };
            resource.findings.retain(|finding| finding.severity == Severity::Error || !is_allowed(finding));
            if self.options.strict {
                resource.findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
            }
            self.summary.count(resource);
        }
        self.observer.verdicts(&self.resources)?;
        self.resources.clear();
        self.bytes = 0;
        Ok(())
    }
}
