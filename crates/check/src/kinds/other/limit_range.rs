//! LimitRange.

use std::collections::BTreeMap;

use podwright_document::Quoted;
use podwright_document::view::View;

use super::quota;
use crate::api::QuantityField;
use crate::api::core_v1::{LimitRange, LimitRangeItem};
use crate::context::Context;
use crate::kinds::pod::resources;
use crate::names::Name;
use crate::rules;

/// What one item says about one resource.
#[derive(Clone, Copy, Default)]
struct Bounds<'a> {
    min: Option<Bound<'a>>,
    default_request: Option<Bound<'a>>,
    default: Option<Bound<'a>>,
    max: Option<Bound<'a>>,
    ratio: Option<Bound<'a>>,
}

#[derive(Clone, Copy)]
struct Bound<'a> {
    /// The map that holds it, such as `min`.
    role: &'a str,
    field: QuantityField<'a>,
    millis: i128,
}

pub(super) fn check(range: LimitRange<'_>, cx: &mut Context<'_>) {
    let items = range.spec().limits();
    cx.unique_texts("type", items.iter().map(|item| item.r#type()));
    for item in items.iter() {
        let subject = item.r#type();
        if subject.as_str().contains('/') {
            cx.name(subject, Name::Qualified);
        } else {
            cx.required_choice(subject, &["Container", "Pod", "PersistentVolumeClaim"]);
        }
        if subject == "Pod" {
            for defaults in [item.default(), item.default_request()].into_iter().filter(|map| !map.is_empty())
            {
                cx.forbid(defaults, "for the type `Pod`, only for `Container`");
            }
        }
        let lacks_storage = item.min().find("storage").or(item.max().find("storage")).is_none();
        if subject == "PersistentVolumeClaim" && lacks_storage {
            cx.error(rules::REQUIRED, item, "a limit on claims needs `storage` in `min` or `max`");
        }
        for (resource, bounds) in by_resource(item, cx) {
            bounds.check_order(cx);
            bounds.check_ratio(cx);
            if !resources::is_native(resource) || resource.starts_with("hugepages-") {
                bounds.check_no_overcommit(subject == "Container", cx);
            }
        }
    }
}

/// Checks the names of the item's resources, and gathers the amounts.
fn by_resource<'a>(item: LimitRangeItem<'a>, cx: &mut Context<'_>) -> BTreeMap<&'a str, Bounds<'a>> {
    let mut gathered: BTreeMap<_, Bounds<'a>> = BTreeMap::new();
    let is_for_containers = matches!(item.r#type().as_str(), "Container" | "Pod");
    for map in
        [item.min(), item.default_request(), item.default(), item.max(), item.max_limit_request_ratio()]
    {
        for (resource, field) in map.iter() {
            if is_for_containers {
                resources::container_resource_name(resource, field, cx);
            } else if resource != "storage" && !cx.is_unknown(item.r#type()) {
                quota::resource_name(field, cx);
            }
            let bounds = gathered.entry(resource).or_default();
            let slot = match map.key() {
                "min" => &mut bounds.min,
                "defaultRequest" => &mut bounds.default_request,
                "default" => &mut bounds.default,
                "max" => &mut bounds.max,
                _ => &mut bounds.ratio,
            };
            *slot = Some(Bound { role: map.key(), field, millis: field.get().unwrap_or_default().millis() });
        }
    }
    gathered
}

impl Bounds<'_> {
    fn check_order(self, cx: &mut Context<'_>) {
        let rising = [self.min, self.default_request, self.default, self.max].into_iter().flatten();
        for (low, high) in rising.clone().zip(rising.skip(1)).filter(|(low, high)| low.millis > high.millis) {
            let (at, relation, other) = if low.role == "min" && high.role != "max" {
                (high, "less", low)
            } else {
                (low, "more", high)
            };
            let (resource, role, bound) = (Quoted(at.field.key()), at.role, other.role);
            let message =
                format!("the `{role}` of {resource} is {relation} than its `{bound}`, {}", other.field);
            cx.error(rules::RESOURCES, at.field, message).see(other.field, format!("the `{bound}`"));
        }
    }

    fn check_ratio(self, cx: &mut Context<'_>) {
        let Some(Bound { field, millis, .. }) = self.ratio else { return };
        if millis < 1000 {
            cx.error(
                rules::OUT_OF_RANGE,
                field,
                format!("a ratio of limit to request must be at least 1, not {field}"),
            );
        } else if let Some((min, max)) = self.min.zip(self.max)
            && millis as f64 / 1000.0 > max.millis as f64 / min.millis as f64
        {
            cx.error(
                rules::RESOURCES,
                field,
                format!("the ratio {field} is more than `max` divided by `min`"),
            )
            .see(min.field, "the `min`")
            .see(max.field, "the `max`");
        }
    }

    /// A container's `default` falls back on `max`.
    fn check_no_overcommit(self, is_container: bool, cx: &mut Context<'_>) {
        let limit = self.default.or(self.max.filter(|_| is_container));
        if let Some((request, limit)) = self.default_request.zip(limit)
            && request.millis < limit.millis
        {
            let resource = Quoted(request.field.key());
            let message =
                format!("{resource} cannot be overcommitted, so its request must be {}", limit.field);
            cx.error(rules::RESOURCES, request.field, message).see(limit.field, "the default limit");
        }
    }
}
