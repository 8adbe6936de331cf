//! The objects in a document.

use podwright_document::{Document, Entry, Finding, Node, Step, Value};

/// One object of a document: the document itself, or an item of a list.
#[derive(Clone, Debug)]
pub struct Object {
    /// The object, unless the text could not be parsed.
    pub root: Option<Node>,
    /// What reading it found, with paths from `root`.
    pub findings: Vec<Finding>,
}

/// Unpacks a `List`, or a typed list such as `PodList`, as kubectl does. Anything else is one object.
pub fn objects(document: Document) -> Vec<Object> {
    let mut objects = Vec::with_capacity(1);
    unpack(Object { root: document.root, findings: document.findings }, &mut objects);
    objects
}

fn unpack(mut list: Object, objects: &mut Vec<Object>) {
    let Some(items) = list.root.as_mut().and_then(take_items) else {
        return objects.push(list);
    };
    let mut items: Vec<_> =
        items.into_iter().map(|item| Object { root: Some(item), findings: Vec::new() }).collect();
    let mut own = Vec::new();
    for mut finding in list.findings {
        let item = match finding.field.steps.as_slice() {
            [Step::Key(key), Step::Index(index), ..] if key == "items" => items.get_mut(*index),
            _ => None,
        };
        if let Some(item) = item {
            finding.field.steps.drain(..2);
            item.findings.push(finding);
        } else {
            own.push(finding);
        }
    }
    if !own.is_empty() {
        objects.push(Object { root: None, findings: own });
    }
    items.into_iter().for_each(|item| unpack(item, objects));
}

fn take_items(list: &mut Node) -> Option<Vec<Node>> {
    let kind = list.get("kind")?;
    let item_kind = Node::from(kind.as_str()?.strip_suffix("List")?).at(&kind.origin);
    let api_version = list.get("apiVersion")?.clone();
    let mut items = match &mut list.get_mut("items")?.value {
        Value::List(items) => std::mem::take(items),
        Value::Null => Vec::new(),
        _ => return None,
    };
    // The server leaves these two out of the items of a typed list.
    for item in items.iter_mut().filter_map(Node::as_map_mut).filter(|_| item_kind.as_str() != Some("")) {
        if item.get("kind").is_none() && item.get("apiVersion").is_none() {
            item.entries_mut()
                .splice(..0, [Entry::new("apiVersion", &api_version), Entry::new("kind", &item_kind)]);
        }
    }
    Some(items)
}
