//! The values of an object that are filled in on its way to a cluster.

use foldhash::HashSet;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Findings, Node};

use super::kustomization::Kustomization;
use super::rewrite::Rewrite;

/// What happens to the objects of one file.
#[derive(Default)]
pub(crate) struct Rendering<'r> {
    kustomizations: Vec<&'r Kustomization>,
    variables: Option<&'r HashSet<String>>,
}

/// Takes out what SOPS added to an object, and returns whether there was any.
pub(crate) fn remove_sops_metadata(object: &mut Node) -> bool {
    let is_encrypted = object.get("sops").is_some_and(|sops| sops.get("mac").is_some());
    is_encrypted && object.as_map_mut().and_then(|map| map.remove("sops")).is_some()
}

impl<'r> Rendering<'r> {
    pub(super) fn new(kustomizations: Vec<&'r Kustomization>, variables: &'r HashSet<String>) -> Self {
        Self { kustomizations, variables: Some(variables) }
    }

    /// How many kustomizations have a part in it.
    pub(crate) fn steps(&self) -> usize {
        self.kustomizations.len()
    }

    /// Whether `object` may gain or lose what other objects refer to.
    pub(crate) fn patches(&self, object: &Node) -> bool {
        self.rewrites(object).any(|rewrite| rewrite.is_patch)
    }

    /// Findings that know which fields of `object` are unknown, and how many written values those are.
    pub(crate) fn unknowns(&self, object: &Node, is_encrypted: bool) -> (Findings, usize) {
        let (mut findings, mut count) = (Findings::new(), 0);
        if self.kustomizations.is_empty() && !is_encrypted {
            return (findings, count);
        }
        let mut declare = |field: Field<'_>| {
            count += usize::from(field.is_set() && !findings.is_unknown(field));
            findings.unknown(field);
        };
        let is_placeholder = |text: &str| {
            is_encrypted && text.starts_with("ENC[") || self.steps() > 0 && self.has_variable(text)
        };
        placeholders(Field::root(object), &is_placeholder, &mut declare);
        self.rewrites(object).for_each(|rewrite| rewrite.for_each_field(Field::root(object), &mut declare));
        (findings, count)
    }

    /// `${NAME}` is Flux's. `$(NAME)` is kustomize's if it is declared, and otherwise Kubernetes' own.
    fn has_variable(&self, text: &str) -> bool {
        let is_declared = |name: &str| self.variables.is_some_and(|names| names.contains(name));
        text.split('$').skip(1).any(|rest| match rest.split_at_checked(1) {
            Some(("{", rest)) => rest.contains('}'),
            Some(("(", rest)) => rest.split_once(')').is_some_and(|(name, _)| is_declared(name)),
            _ => false,
        })
    }

    fn rewrites<'a>(&'a self, object: &'a Node) -> impl Iterator<Item = &'r Rewrite> + 'a {
        let object = Field::root(object);
        let (kind, name): (Text, Text) = (object.get("kind"), object.child("metadata").get("name"));
        let is_renamed = self.kustomizations.iter().any(|own| own.renames);
        let rewrites = self.kustomizations.iter().flat_map(|own| &own.rewrites);
        rewrites.filter(move |rewrite| rewrite.applies_to(kind.as_str(), name.as_str(), is_renamed))
    }
}

fn placeholders<'a>(field: Field<'a>, is_one: &impl Fn(&str) -> bool, visit: &mut impl FnMut(Field<'a>)) {
    if Text::new(field).get().is_some_and(is_one) {
        visit(field);
    }
    field.items().for_each(|item| placeholders(item, is_one, visit));
    for (entry, child) in field.entries() {
        if is_one(&entry.key) { visit(child) } else { placeholders(child, is_one, visit) }
    }
}
