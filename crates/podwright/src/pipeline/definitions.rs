//! Finding the definitions of custom resources.

use std::convert::Infallible;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use memchr::memmem::Finder;
use podwright_check::custom::Definitions;
use podwright_check::manifest;
use podwright_document::{Finding, Printable, Source, parse};

use super::read::{Feed, Pass, for_each_batch};
use crate::input::{self, Unreadable};
use crate::parallel::for_each_in_order;

/// Why the definitions at a path cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum DefinitionsError {
    /// A file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    /// A definition cannot be parsed.
    #[error(transparent)]
    Malformed(Box<Finding>),
    /// There is none.
    #[error("{} holds no CustomResourceDefinition", Printable(.0))]
    Empty(Arc<str>),
}

/// Adds the CustomResourceDefinitions of a file or folder to `definitions`, without checking them.
pub fn read_definitions(path: &Path, definitions: &mut Definitions) -> Result<(), DefinitionsError> {
    let feeds =
        input::find(path).map(|input| Ok(Feed::new(input?, None))).collect::<Result<Vec<_>, Unreadable>>()?;
    match gather(&feeds, definitions) {
        (_, Some(error)) => Err(error),
        (0, None) => Err(DefinitionsError::Empty(input::name_of(path))),
        _ => Ok(()),
    }
}

pub(super) fn may_hold_definition(source: &Source) -> bool {
    static KIND: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("CustomResourceDefinition"));
    KIND.find(source.text().as_bytes()).is_some()
}

/// Adds the definitions in `feeds`, in order. Returns how many there were, and the first problem.
pub(super) fn gather(feeds: &[Feed], definitions: &mut Definitions) -> (usize, Option<DefinitionsError>) {
    let (mut count, mut problems) = (0, Vec::new());
    // Rendered overlays repeat the same large definitions, of which the last counts.
    let (hasher, mut latest, mut order) = (RandomState::default(), HashMap::default(), 0..);
    let candidate =
        |source: Arc<Source>| may_hold_definition(&source).then(|| (hasher.hash_one(source.text()), source));
    let Ok(()) = for_each_batch(
        feeds,
        Pass::Definitions,
        candidate,
        |_, candidates| candidates.flatten().collect(),
        |_, part| {
            match part {
                Ok(found) => {
                    latest.extend(found.into_iter().map(|(hash, source)| (hash, (order.next(), source))))
                }
                Err(unreadable) => problems.push(unreadable.into()),
            }
            Ok::<_, Infallible>(())
        },
    );
    let mut sources: Vec<_> = latest.into_values().collect();
    sources.sort_unstable_by_key(|&(order, _)| order);

    let objects = |(_, source)| parse(&source).map(manifest::objects).unwrap_or_default();
    let Ok(()) = for_each_in_order(sources.into_iter(), objects, |objects| {
        for manifest::Object { root, mut findings } in objects {
            match root {
                Some(root) => count += usize::from(definitions.add(root)),
                None => {
                    problems.extend(findings.pop().map(|finding| DefinitionsError::Malformed(finding.into())))
                }
            }
        }
        Ok::<_, Infallible>(())
    });
    (count, problems.into_iter().next())
}
