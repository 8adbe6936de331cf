//! Checking files, folders and streams on all cores, in bounded memory, with verdicts in input order.
//!
//! ```
//! use podwright::pipeline::{self, Options, Resource};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("shop.yaml"), "{apiVersion: v1, kind: Namespace, metadata: {name: Shop}}")?;
//!
//! let mut resources: Vec<Resource> = Vec::new();
//! let summary = pipeline::check(&[folder.path()], Options::default(), &mut resources)?;
//! assert_eq!(summary.invalid, 1);
//! assert_eq!(resources[0].findings[0].field.to_string(), "metadata.name");
//! # Ok::<(), std::io::Error>(())
//! ```

mod allow;
mod backlog;
mod definitions;
mod judge;
mod read;
mod resource;
mod stream;
mod summary;

use std::io;
use std::path::Path;

use podwright_check::custom::Definitions;
use podwright_check::pod_security::Level;
use podwright_check::{Checker, Target};
use podwright_compose::{Parameters, Profile};
use podwright_document::Rule;

use self::backlog::Backlog;
pub use self::definitions::{DefinitionsError, read_definitions};
use self::judge::{Judge, Parsed};
use self::read::{Feed, Pass};
pub use self::resource::{Resource, Skip};
pub use self::summary::Summary;
use crate::input::{self, Exclusions, Input};
use crate::repository::Repository;

/// A custom resource has no schema, and [`Options::require_schemas`] is set.
pub const MISSING_SCHEMA: Rule = Rule::new("missing-schema");

/// What to check for.
#[derive(Default)]
pub struct Options {
    /// The server whose verdict is wanted.
    pub target: Target,
    /// A Pod Security Standard to enforce.
    pub pod_security: Option<Level>,
    /// A platform's profile and its parameters, to check each workload as a template for it.
    pub profile: Option<(Profile, Parameters)>,
    /// The schemas of custom resources. Definitions in the input join them, and take precedence.
    pub definitions: Definitions,
    /// Whether a custom resource with no schema is an error.
    pub require_schemas: bool,
    /// Whether warnings are errors.
    pub strict: bool,
    /// The rules whose warnings are dropped.
    pub allow: Vec<String>,
    /// The kinds to skip, each as `Kind`, `Kind.group` or `apiVersion/Kind`.
    pub skip: Vec<String>,
    /// The paths to leave out.
    pub exclusions: Exclusions,
}

/// Receives the verdicts of a run, on the thread that started it.
pub trait Observer {
    /// The next verdicts. An error ends the run.
    fn verdicts(&mut self, resources: &[Resource]) -> io::Result<()>;

    /// How many resources were read so far. Called often.
    fn progress(&mut self, _resources: usize) {}
}

/// Checks every document at `paths`, as [`input::find`] understands them.
///
/// A path that cannot be read does not end the run: it is listed in the summary. Only `observer` can fail.
pub fn check(
    paths: &[impl AsRef<Path>],
    mut options: Options,
    observer: &mut impl Observer,
) -> io::Result<Summary> {
    let mut summary = Summary { version: options.target.version, ..Summary::default() };
    let roots = paths.iter().map(AsRef::as_ref);
    let found = roots.clone().flat_map(|root| input::find_except(root, &options.exclusions));
    let inputs: Vec<_> =
        found.filter_map(|input| input.map_err(|error| summary.unreadable.push(error)).ok()).collect();
    let repository = Repository::around(roots, &inputs);
    let feeds: Vec<_> = inputs.into_iter().map(|input| feed(input, &repository)).collect();

    let definitions = std::mem::take(&mut options.definitions);
    let judge = Judge::new(&options, definitions, &feeds, &repository);
    let mut backlog = Backlog::new(&options, observer, summary, feeds.len());
    read::for_each_batch(
        &feeds,
        Pass::Verdicts,
        Parsed::of,
        |input, parsed| judge.documents(input, parsed),
        |feed, part| backlog.add(feed, part),
    )?;
    backlog.finish()
}

/// A file that the user named is always read.
fn feed(input: Input, repository: &Repository) -> Feed {
    let reason = if let Input::Found(path) = &input { repository.passes_over(path) } else { None };
    let passed_over = reason.map(|(reason, findings)| Resource {
        skipped: Some(reason),
        findings: findings.to_vec(),
        ..Resource::at(&input.name(), 1)
    });
    Feed::new(input, passed_over)
}

impl Options {
    fn checker(&self) -> Checker {
        Checker::new(self.target.clone()).with_pod_security(self.pod_security)
    }
}

impl Observer for Vec<Resource> {
    fn verdicts(&mut self, resources: &[Resource]) -> io::Result<()> {
        self.extend_from_slice(resources);
        Ok(())
    }
}
