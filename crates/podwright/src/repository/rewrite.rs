//! Fields that kustomize will set, and the objects that it will set them in.

use podwright_document::view::{Field, View};
use podwright_document::{Entry, Node};

/// Some fields of some objects.
pub(super) struct Rewrite {
    /// Any, if there is none.
    kinds: Vec<String>,
    name: Option<String>,
    routes: Vec<Route>,
    /// Whether it may add or remove what other objects refer to.
    pub(super) is_patch: bool,
}

/// Keys. In a list, a step is an index, `*` or `KEY=VALUE`.
pub(super) type Route = Vec<String>;

impl Rewrite {
    /// One of kustomize's own changes. `routes` are written `a/b/c`.
    pub(super) fn of_kinds(kinds: &[&str], routes: &[&str]) -> Self {
        let kinds = kinds.iter().map(|&kind| kind.into()).collect();
        Self {
            kinds,
            name: None,
            routes: routes.iter().map(|route| slashed(route)).collect(),
            is_patch: false,
        }
    }

    /// A change to what `target` selects. A pattern or a label selector is taken to select everything.
    pub(super) fn of_target(kind: Option<&Node>, name: Option<&Node>, routes: Vec<Route>) -> Self {
        let literal = |node: Option<&Node>| {
            let is_plain = |c: char| c.is_alphanumeric() || "-.:_".contains(c);
            node?.as_str().filter(|text| !text.is_empty() && text.chars().all(is_plain)).map(String::from)
        };
        Self { kinds: literal(kind).into_iter().collect(), name: literal(name), routes, is_patch: true }
    }

    /// The same change, to these keys of the maps that it names.
    pub(super) fn at_keys(self, keys: &[Entry]) -> Self {
        let extend = |route: &Route, entry: &Entry| [route.as_slice(), &[entry.key.to_string()]].concat();
        let routes = self.routes.iter().flat_map(|route| keys.iter().map(|key| extend(route, key))).collect();
        Self { routes, ..self }
    }

    /// With `is_renamed`, a target may be named with a prefix or suffix that the object is yet to get.
    pub(super) fn applies_to(&self, kind: &str, name: &str, is_renamed: bool) -> bool {
        (self.kinds.is_empty() || self.kinds.iter().any(|own| own == kind))
            && self.name.as_ref().is_none_or(|own| own == name || is_renamed && own.contains(name))
    }

    pub(super) fn for_each_field<'a>(&'a self, object: Field<'a>, visit: &mut impl FnMut(Field<'a>)) {
        self.routes.iter().for_each(|route| follow(object, route, visit));
    }
}

fn follow<'a>(field: Field<'a>, route: &'a [String], visit: &mut impl FnMut(Field<'a>)) {
    let Some((step, rest)) = route.split_first() else { return visit(field) };
    if step == "*" {
        return field.items().for_each(|item| follow(item, rest, visit));
    }
    if field.peek().and_then(Node::as_list).is_none() {
        return if field.is_set() { follow(field.child(step), rest, visit) } else { visit(field) };
    }
    let is_meant = |(index, item): &(usize, Field<'_>)| match step.split_once('=') {
        Some((key, value)) => item.peek().and_then(|item| item.get(key)?.as_str()) == Some(value),
        None => step.parse() == Ok(*index),
    };
    match field.items().enumerate().find(is_meant) {
        Some((_, item)) => follow(item, rest, visit),
        // The list gains an item.
        None => visit(field),
    }
}

/// A JSON pointer, or the path of a field spec such as `spec/containers[]/image`.
pub(super) fn slashed(path: &str) -> Route {
    let path = path.replace("\\/", "~1").replace("[]", "/*");
    let steps = path.split('/').filter(|step| !step.is_empty());
    steps.map(|step| step.replace("~1", "/").replace("~0", "~")).collect()
}

/// The path of a replacement, such as `spec.containers.[name=web].image`.
pub(super) fn dotted(path: &str) -> Route {
    let mut in_brackets = false;
    let is_separator = |c| {
        in_brackets = c == '[' || in_brackets && c != ']';
        c == '.' && !in_brackets
    };
    path.split(is_separator)
        .map(|step| step.trim_matches(['[', ']']).into())
        .filter(|step: &String| !step.is_empty())
        .collect()
}

/// The fields that a patch sets, whether it is a list of JSON operations or a strategic merge patch.
pub(super) fn patched_by(patch: &Node) -> Vec<Route> {
    let mut routes = Vec::new();
    for operation in patch.items() {
        let text = |key| operation.get(key).and_then(Node::as_str);
        let changed = match text("op") {
            Some("test") => [None, None],
            Some("move") => [text("path"), text("from")],
            _ => [text("path"), None],
        };
        routes.extend(changed.into_iter().flatten().map(slashed));
    }
    if patch.as_map().is_some() {
        merged(patch, &mut Vec::new(), &mut routes);
    }
    routes
}

fn merged(patch: &Node, route: &mut Route, routes: &mut Vec<Route>) {
    let name = |item: &Node| Some(format!("name={}", item.get("name")?.as_str()?));
    let items: Option<Vec<_>> = patch.items().iter().map(|item| Some((name(item)?, item))).collect();
    let mut children = items.unwrap_or_default();
    let is_item = route.last().is_some_and(|step| step.starts_with("name="));
    let only_selects = |key: &str| match route.as_slice() {
        [] => matches!(key, "apiVersion" | "kind"),
        [parent] if parent == "metadata" => matches!(key, "name" | "namespace"),
        _ => is_item && key == "name" && patch.entries().len() > 1,
    };
    if children.is_empty() && patch.entries().is_empty() || patch.get("$patch").is_some() {
        return routes.push(route.clone());
    }
    let entries = patch.entries().iter().filter(|entry| !only_selects(&entry.key));
    children.extend(entries.map(|entry| (entry.key.to_string(), &entry.node)));
    for (step, child) in children {
        route.push(step);
        merged(child, route, routes);
        route.pop();
    }
}
