//! Which objects a reference may mean.

use foldhash::HashMap;

use super::facts::{Details, Facts, Identity};
use super::ports::Label;

/// With more candidates than this nothing is reported, which bounds the work for each reference.
const MOST_CANDIDATES: usize = 256;

/// The objects of one file or one folder.
#[derive(Default)]
pub(super) struct Index<'a> {
    by_identity: HashMap<&'a Identity, Vec<&'a Facts>>,
    by_pod_label: HashMap<Label, Vec<&'a Facts>>,
}

/// Where one object's references are looked up.
pub(super) struct Scope<'s, 'a> {
    file: &'s Index<'a>,
    folder: Option<&'s Index<'a>>,
}

impl<'a> Index<'a> {
    pub(super) fn of(objects: impl IntoIterator<Item = &'a Facts>) -> Self {
        let mut index = Self::default();
        for object in objects {
            index.by_identity.entry(&object.identity).or_default().push(object);
            if let Details::Workload(pods, _) = &object.details {
                pods.labels
                    .iter()
                    .for_each(|&label| index.by_pod_label.entry(label).or_default().push(object));
            }
        }
        index
    }

    pub(super) fn named(&self, identity: &Identity) -> &[&'a Facts] {
        self.by_identity.get(identity).map_or(&[], Vec::as_slice)
    }

    /// The workloads with the rarest of the selector's labels, among which are all that it selects.
    fn labelled(&self, selector: &[Label]) -> &[&'a Facts] {
        let lists = selector.iter().map(|label| self.by_pod_label.get(label).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|list| list.len()).unwrap_or_default()
    }
}

impl<'s, 'a> Scope<'s, 'a> {
    /// Files that each have their own copy of `object` are variants, such as `dev.yaml` and `prod.yaml`,
    /// and must not look into each other.
    pub(super) fn of(object: &Facts, file: &'s Index<'a>, folder: Option<&'s Index<'a>>) -> Self {
        let copies = |index: &Index<'_>| index.named(&object.identity).len();
        Self { file, folder: folder.filter(|folder| copies(folder) == copies(file)) }
    }

    /// The nearest definitions of an object.
    pub(super) fn named(&self, identity: &Identity) -> Vec<&'a Facts> {
        self.nearest(|index| index.named(identity), |_| true)
    }

    /// The nearest workloads whose pods have all these labels.
    pub(super) fn selected(&self, selector: &[Label]) -> Vec<&'a Facts> {
        self.nearest(
            |index| index.labelled(selector),
            |object| matches!(&object.details, Details::Workload(pods, _) if pods.has_labels(selector)),
        )
    }

    /// Empty unless every candidate is known in full, since any of them may be the one that is meant.
    fn nearest(
        &self,
        look_up: impl Fn(&'s Index<'a>) -> &'s [&'a Facts],
        matches: impl Fn(&Facts) -> bool,
    ) -> Vec<&'a Facts> {
        for index in std::iter::once(self.file).chain(self.folder) {
            let candidates = look_up(index);
            if candidates.len() > MOST_CANDIDATES {
                break;
            }
            let found: Vec<_> = candidates.iter().copied().filter(|object| matches(object)).collect();
            if found.iter().any(|object| !object.is_final) {
                break;
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }
}
