//! Which objects a reference may mean.

use foldhash::{HashMap, HashMapExt};

use super::facts::{Details, Facts, Identity};
use super::ports::Label;

/// With more candidates than this nothing is reported, which bounds the work for each reference.
const MOST_CANDIDATES: usize = 256;

/// The objects of one folder. Each list is in input order.
pub(super) struct Index<'a> {
    by_identity: HashMap<&'a Identity, Vec<&'a Facts>>,
    by_pod_label: HashMap<Label, Vec<&'a Facts>>,
}

/// Where one object's references are looked up.
pub(super) struct Scope<'s, 'a> {
    index: &'s Index<'a>,
    file: &'a [Facts],
    sees_folder: bool,
}

impl<'a> Index<'a> {
    pub(super) fn of(files: &[&'a [Facts]]) -> Self {
        let count = files.iter().map(|file| file.len()).sum();
        let mut index = Self { by_identity: HashMap::with_capacity(count), by_pod_label: HashMap::new() };
        for object in files.iter().copied().flatten() {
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

    fn labelled(&self, label: Label) -> &[&'a Facts] {
        self.by_pod_label.get(&label).map_or(&[], Vec::as_slice)
    }
}

/// Those of a list of the index that are in `file`.
pub(super) fn within<'s, 'a>(file: &[Facts], objects: &'s [&'a Facts]) -> &'s [&'a Facts] {
    let (file, place) = (file.as_ptr_range(), |object: &&Facts| std::ptr::from_ref(*object));
    let [start, end] =
        [file.start, file.end].map(|end| objects.partition_point(|object| place(object) < end));
    objects.get(start..end).unwrap_or_default()
}

impl<'s, 'a> Scope<'s, 'a> {
    pub(super) fn new(index: &'s Index<'a>, file: &'a [Facts], sees_folder: bool) -> Self {
        Self { index, file, sees_folder }
    }

    /// The nearest definitions of an object.
    pub(super) fn named(&self, identity: &Identity) -> Vec<&'a Facts> {
        self.nearest(std::iter::once(self.index.named(identity)), |_| true)
    }

    /// The nearest workloads whose pods have all these labels.
    pub(super) fn selected(&self, selector: &[Label]) -> Vec<&'a Facts> {
        self.nearest(
            selector.iter().map(|&label| self.index.labelled(label)),
            |object| matches!(&object.details, Details::Workload(pods, _) if pods.has_labels(selector)),
        )
    }

    /// What `matches` is in each of `lists`, so only the shortest is searched.
    ///
    /// Empty unless every candidate is known in full, since any of them may be the one that is meant.
    fn nearest(
        &self,
        lists: impl Iterator<Item = &'s [&'a Facts]> + Clone,
        matches: impl Fn(&Facts) -> bool,
    ) -> Vec<&'a Facts> {
        let in_file = lists.clone().map(|list| within(self.file, list)).min_by_key(|list| list.len());
        let in_folder = lists.min_by_key(|list| list.len()).filter(|_| self.sees_folder);
        for candidates in in_file.into_iter().chain(in_folder) {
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
