//! A field of a tree that is no longer in memory.

use podwright_document::view::View;
use podwright_document::{Bookmark, FieldPath, Finding, Origin, Rule, Step};

/// Enough to report a finding at a field later, in far less memory than its path and source would take.
#[derive(Debug)]
pub(super) struct Place {
    bookmark: Bookmark,
    route: Route,
}

/// A path as pieces such as `containers[].env[]`, and the index for each `[]`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Route {
    pieces: [&'static str; 5],
    indices: [u32; 3],
}

impl Route {
    pub(super) fn to(piece: &'static str) -> Self {
        Self::default().then(piece)
    }

    pub(super) fn then(mut self, piece: &'static str) -> Self {
        if let Some(free) = self.pieces.iter_mut().find(|piece| piece.is_empty()) {
            *free = piece;
        }
        self
    }

    /// Goes on to an item of the list at the end of `piece`.
    pub(super) fn item(mut self, piece: &'static str, index: usize) -> Self {
        let used = self.pieces.iter().filter(|piece| piece.ends_with("[]")).count();
        if let Some(free) = self.indices.get_mut(used) {
            *free = u32::try_from(index).unwrap_or(u32::MAX);
        }
        self.then(piece)
    }

    fn path(self) -> FieldPath {
        let mut indices = self.indices.into_iter();
        let mut steps = Vec::new();
        for step in self.pieces.iter().flat_map(|piece| piece.split_terminator('.')) {
            steps.push(Step::Key(step.trim_end_matches("[]").into()));
            if step.ends_with("[]") {
                steps.extend(indices.next().map(|index| Step::Index(index as usize)));
            }
        }
        FieldPath { steps }
    }
}

impl Place {
    /// `None` if nobody wrote the field.
    pub(super) fn of<'a>(field: impl View<'a>, route: Route) -> Option<Self> {
        Some(Self { bookmark: Bookmark::of(field.origin())?, route })
    }

    pub(super) fn file(&self) -> &str {
        self.bookmark.file()
    }

    pub(super) fn origin(&self) -> Origin {
        self.bookmark.origin()
    }

    pub(super) fn warning(&self, rule: Rule, message: String) -> Finding {
        Finding { field: self.route.path(), ..Finding::warning(rule, self.origin(), message) }
    }
}
