//! Lists, and lists as sets.

use std::cmp::Ordering;

use super::operators::order;
use crate::custom::cel::value::Value::{self, Int, List, Map, Optional};
use crate::custom::cel::value::{Entries, Items, STEPS_PER_NEW_ITEM};
use crate::custom::cel::{Outcome, error};
use crate::custom::limits::Budget;
use crate::custom::schema::ListType;

functions! { budget;
    "isSorted": "[C].() bool", EachItem { [List(items)] => is_sorted(items, budget)? }
    "min": "[C].() C", EachItem { [List(items)] => extreme(items, Ordering::Less, budget)? }
    "max": "[C].() C", EachItem { [List(items)] => extreme(items, Ordering::Greater, budget)? }
    "sum": "[int].() int", EachItem { [List(items)] => sum(items, Int(0), budget)? }
    "sum": "[uint].() uint", EachItem { [List(items)] => sum(items, Value::Uint(0), budget)? }
    "sum": "[double].() double", EachItem { [List(items)] => sum(items, Value::Double(0.0), budget)? }
    "sum": "[duration].() duration", EachItem { [List(items)] => sum(items, Value::Duration(0), budget)? }
    "indexOf": "[T].(T) int", EachItem {
        [List(items), item] => items.find(item, 0..items.len(), budget)?.map_or(Int(-1), Value::from),
    }
    "lastIndexOf": "[T].(T) int", EachItem {
        [List(items), item] => items.find(item, (0..items.len()).rev(), budget)?.map_or(Int(-1), Value::from),
    }
    "first": "[T].() T?", Flat { [List(items)] => items.iter().next().transpose()? }
    "last": "[T].() T?", Flat {
        [List(items)] => items.len().checked_sub(1).map(|index| items.get(index)).transpose()?,
    }
    "unwrapOpt": "[T?].() [T]", Flat { [List(items)] => present(items, budget)? }
    "optional.unwrap": "([T?]) [T]", Flat { [List(items)] => present(items, budget)? }

    "sets.contains": "([T], [T]) bool", Pairs(1) { [List(all), List(some)] => all.contains_all(some, budget)? }
    "sets.equivalent": "([T], [T]) bool", Pairs(2) {
        [List(left), List(right)] => left.contains_all(right, budget)? && right.contains_all(left, budget)?,
    }
    "sets.intersects": "([T], [T]) bool", Pairs(1) { [List(left), List(right)] => meet(left, right, budget)? }

    "lists.range": "(int) [int]", Range {
        [Int(count)] => {
            budget.step(usize::try_from(*count).unwrap_or(0).saturating_mul(STEPS_PER_NEW_ITEM))?;
            (0..*count).map(Int).collect::<Vec<_>>()
        },
    }
    "slice": "[T].(int, int) [T]", Copy {
        [List(items), Int(start), Int(end)] => {
            let (items, index) = (items.to_vec(budget)?, |at: i64| usize::try_from(at).unwrap_or(usize::MAX));
            items.get(index(*start)..index(*end)).ok_or_else(|| error("a slice is outside its list"))?.to_vec()
        },
    }
    "reverse": "[T].() [T]", Copy { [List(items)] => Vec::from_iter(items.to_vec(budget)?.into_iter().rev()) }
    "flatten": "[[T]].() [T] | [dyn].(int) [dyn]", Copy {
        [List(items)] => flatten(items, 1, budget)?,
        [List(items), Int(depth @ 0..)] => flatten(items, *depth, budget)?,
    }
    "distinct": "[T].() [T]", Sort { [List(items)] => distinct(items, budget)? }
    "sort": "[C].() [C]", Sort {
        [List(items)] => {
            let mut items = items.to_vec(budget)?;
            sort_by(&mut items, |item| item, budget)?;
            items
        },
    }
}

/// `left + right`, in which an item of a set or a map takes the place of its like.
pub(super) fn append<'a>(
    left: &Items<'a>,
    right: &Items<'a>,
    budget: &mut Budget,
) -> Outcome<Vec<Value<'a>>> {
    let mut items = left.to_vec(budget)?;
    for item in right.to_vec(budget)? {
        let like = match (left, left.list_type(), &item) {
            (_, ListType::Set, _) => left.find(&item, 0..left.len(), budget)?,
            (Items::Written(list), ListType::Map(keys), Map(Entries::Written(new))) => {
                budget.step(left.len() * STEPS_PER_NEW_ITEM)?;
                let key = new.key(keys);
                list.items().position(|old| old.key(keys) == key)
            }
            _ => None,
        };
        match like.and_then(|index| items.get_mut(index)) {
            Some(old) => *old = item,
            None => items.push(item),
        }
    }
    Ok(items)
}

pub(in crate::custom::cel) fn sort_by<'a, T>(
    items: &mut [T],
    key: impl Fn(&T) -> &Value<'a>,
    budget: &mut Budget,
) -> Outcome<()> {
    let Some(first) = items.first().map(|item| key(item).clone()) else { return Ok(()) };
    // Sorting needs a total order, which numbers of mixed types do not quite have.
    for item in items.iter().map(&key) {
        budget.step(STEPS_PER_NEW_ITEM + item.size())?;
        order(item, &first)?;
        if std::mem::discriminant(item) != std::mem::discriminant(&first) {
            return Err(error("a list to sort has items of different types"));
        }
    }
    items.sort_by(|left, right| key(left).compare(key(right)).unwrap_or(Ordering::Equal));
    Ok(())
}

/// The items, after paying to read each.
fn scanned<'a>(items: &Items<'a>, budget: &mut Budget) -> Outcome<Vec<Value<'a>>> {
    let items = items.to_vec(budget)?;
    budget.step_over(items.iter().map(Value::size).sum())?;
    Ok(items)
}

fn is_sorted(items: &Items<'_>, budget: &mut Budget) -> Outcome<bool> {
    Ok(scanned(items, budget)?.is_sorted_by(|left, right| left.compare(right) != Some(Ordering::Greater)))
}

fn extreme<'a>(items: &Items<'a>, wanted: Ordering, budget: &mut Budget) -> Outcome<Value<'a>> {
    let best =
        |best: Value<'a>, item: Value<'a>| if item.compare(&best) == Some(wanted) { item } else { best };
    scanned(items, budget)?
        .into_iter()
        .reduce(best)
        .ok_or_else(|| error("an empty list has no `min` or `max`"))
}

fn sum<'a>(items: &Items<'a>, zero: Value<'a>, budget: &mut Budget) -> Outcome<Value<'a>> {
    let add: Vec<_> = super::named("_+_").take(1).collect();
    let mut items = items.to_vec(budget)?.into_iter();
    let first = items.next().unwrap_or(zero);
    items.try_fold(first, |sum, item| super::call(&add, &[sum, item], budget))
}

fn meet<'a>(left: &Items<'a>, right: &Items<'a>, budget: &mut Budget) -> Outcome<bool> {
    left.to_vec(budget)?.iter().try_fold(false, |found, item| Ok(found || right.contains(item, budget)?))
}

fn present<'a>(items: &Items<'a>, budget: &mut Budget) -> Outcome<Vec<Value<'a>>> {
    let inner = |item| if let Optional(inner) = item { inner.as_deref().cloned() } else { None };
    Ok(items.to_vec(budget)?.into_iter().filter_map(inner).collect())
}

fn distinct<'a>(items: &Items<'a>, budget: &mut Budget) -> Outcome<Vec<Value<'a>>> {
    let mut kept = Vec::new();
    for (index, item) in items.to_vec(budget)?.into_iter().enumerate() {
        if items.find(&item, 0..index, budget)?.is_none() {
            kept.push(item);
        }
    }
    Ok(kept)
}

fn flatten<'a>(items: &Items<'a>, depth: i64, budget: &mut Budget) -> Outcome<Vec<Value<'a>>> {
    let mut flat = Vec::new();
    for item in items.to_vec(budget)? {
        match item {
            List(inner) if depth > 0 => flat.extend(flatten(&inner, depth - 1, budget)?),
            other => flat.push(other),
        }
    }
    Ok(flat)
}
