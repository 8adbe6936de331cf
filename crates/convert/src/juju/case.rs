//! Field names match without regard to case, so each is given its usual spelling before it is read.

use podwright_check::schema::Type;
use podwright_document::{Finding, Node, Origin, Quoted, Value};

use crate::rules::IMPORT_CONFLICT;
use crate::shape::Shape;

/// Respells the field names at and below `node`. A field that is written twice is an error.
pub(super) fn respell(node: &mut Node, shape: Shape, problems: &mut Vec<Finding>) {
    match (shape, &mut node.value) {
        (Shape::ScalarOr(&inner), _) => respell(node, inner, problems),
        (Shape::List(&item), Value::List(items)) => {
            items.iter_mut().for_each(|it| respell(it, item, problems))
        }
        (Shape::Dict(&value), Value::Map(map)) => {
            map.entries_mut().iter_mut().for_each(|entry| respell(&mut entry.node, value, problems));
        }
        (Shape::Record(groups), _) => {
            respell_fields(node, groups.iter().copied().flatten().map(|key| (key.name, key.shape)), problems);
        }
        (Shape::Kubernetes(Type::Object(object)), _) => {
            let fields = object.fields.iter().map(|field| (field.name, Shape::Kubernetes(field.of)));
            respell_fields(node, fields, problems);
        }
        (Shape::Kubernetes(Type::List(&item)), Value::List(items)) => {
            items.iter_mut().for_each(|it| respell(it, Shape::Kubernetes(item), problems));
        }
        (Shape::Kubernetes(Type::Map(&value)), Value::Map(map)) => {
            let values = map.entries_mut().iter_mut();
            values.for_each(|entry| respell(&mut entry.node, Shape::Kubernetes(value), problems));
        }
        _ => {}
    }
}

fn respell_fields(
    record: &mut Node,
    fields: impl Iterator<Item = (&'static str, Shape)> + Clone,
    problems: &mut Vec<Finding>,
) {
    let Some(map) = record.as_map_mut() else { return };
    let mut seen: Vec<(&str, Origin)> = Vec::new();
    map.entries_mut().retain_mut(|entry| {
        let Some((name, shape)) = fields.clone().find(|(name, _)| name.eq_ignore_ascii_case(&entry.key))
        else {
            return true;
        };
        if let Some((_, first)) = seen.iter().find(|(other, _)| *other == name) {
            let message = format!("{} is given twice", Quoted(name));
            let repeat = Finding::error(IMPORT_CONFLICT, entry.key_origin.clone(), message);
            problems.push(repeat.with_related(first.clone(), "first given here"));
            return false;
        }
        seen.push((name, entry.key_origin.clone()));
        entry.key = name.into();
        respell(&mut entry.node, shape, problems);
        true
    });
}
