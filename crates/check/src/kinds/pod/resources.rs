//! Requests and limits.

use foldhash::HashMap;
use podwright_document::view::{Dict, Text, View};
use podwright_document::{Quoted, closest};

use crate::api::QuantityField;
use crate::api::core_v1::ResourceRequirements;
use crate::context::Context;
use crate::names::Name;
use crate::{Quantity, rules};

pub(super) type Amounts<'a> = Dict<'a, QuantityField<'a>>;

pub(super) const HUGE_PAGES: &str = "hugepages-";
const STANDARD: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
/// What quotas count.
pub(crate) const COUNTED: [&str; 9] = [
    "pods",
    "resourcequotas",
    "services",
    "replicationcontrollers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "services.nodeports",
    "services.loadbalancers",
];

/// Whether Kubernetes itself defines the resource.
pub(crate) fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

/// Whether the name is one that a device plugin or an operator may advertise.
pub(crate) fn is_extended(name: &str) -> bool {
    !is_native(name) && !name.starts_with("requests.") && Name::Qualified.accepts(&format!("requests.{name}"))
}

/// Checks that `name`, which is `at`'s value or else its key, is a resource that a container can have.
pub(crate) fn container_resource_name<'a>(name: &str, at: impl View<'a>, cx: &mut Context<'_>) -> bool {
    if STANDARD.contains(&name) {
        return true;
    }
    let is_known =
        if name.contains('/') { is_native(name) || is_extended(name) } else { name.starts_with(HUGE_PAGES) };
    if is_known && Name::Qualified.accepts(name) {
        return true;
    }
    let help = match closest(name, STANDARD) {
        Some(standard) => format!("write `{standard}`"),
        None => {
            "use `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or a name like `example.com/gpu`"
                .into()
        }
    };
    let draft = cx.error(
        rules::RESOURCES,
        at,
        format!("{} is not a resource that a container can have", Quoted(name)),
    );
    draft.help(help);
    if at.key() == name {
        draft.on_key();
    }
    false
}

/// Checks an amount of the resource that its key names.
pub(crate) fn amount(field: QuantityField<'_>, cx: &mut Context<'_>) -> bool {
    let (name, Some(amount)) = (field.key(), field.get()) else { return true };
    if amount < Quantity::ZERO {
        cx.error(rules::OUT_OF_RANGE, field, format!("{} must not be negative", Quoted(name)));
    } else if !COUNTED.contains(&name) && !is_extended(name) {
        return true;
    } else if !amount.is_whole() {
        cx.error(rules::RESOURCES, field, format!("{} comes in whole numbers, not {field}", Quoted(name)));
    } else if overflows(field, amount) {
        cx.error(rules::OUT_OF_RANGE, field, format!("{field} is more than the server can count"));
    } else {
        return true;
    }
    false
}

/// The server counts thousandths in 64 bits, and a huge binary amount wraps around to a fraction.
fn overflows(field: QuantityField<'_>, amount: Quantity) -> bool {
    Text::new(field.field()).as_str().ends_with('i') && amount.millis() as i64 % 1000 != 0
}

/// Checks the overhead of a pod or a runtime class.
pub(crate) fn overhead(amounts: Amounts<'_>, cx: &mut Context<'_>) {
    container_amounts(amounts, cx);
    huge_pages_have_company(amounts.iter(), cx);
}

pub(super) fn container(resources: ResourceRequirements<'_>, cx: &mut Context<'_>) {
    if resources.is_set() {
        container_amounts(resources.limits(), cx);
        container_amounts(resources.requests(), cx);
        requests_fit_limits(resources, cx);
        huge_pages_have_company(resources.limits().iter().chain(resources.requests().iter()), cx);
    }
}

fn container_amounts(amounts: Amounts<'_>, cx: &mut Context<'_>) {
    for (name, field) in amounts.iter() {
        if container_resource_name(name, field, cx) && amount(field, cx) {
            whole_pages(field, cx);
        }
    }
}

pub(super) fn whole_pages(field: QuantityField<'_>, cx: &mut Context<'_>) {
    let Some(size) = field.key().strip_prefix(HUGE_PAGES) else { return };
    match size.parse::<Quantity>().ok().filter(|&size| size > Quantity::ZERO && size.is_whole()) {
        None => {
            cx.error(rules::RESOURCES, field, format!("{} does not name a page size", Quoted(field.key())))
                .on_key()
                .help("write it like `hugepages-2Mi`");
        }
        Some(page) if field.get().is_some_and(|amount| amount.units() % page.units() != 0) => {
            cx.error(rules::RESOURCES, field, format!("{field} is not a whole number of {page} pages"));
        }
        Some(_) => {}
    }
}

/// The amount as the server keeps it, in thousandths. Null counts as nothing.
pub(super) fn millis(field: QuantityField<'_>) -> i128 {
    field.get().unwrap_or_default().millis()
}

pub(super) fn requests_fit_limits(resources: ResourceRequirements<'_>, cx: &mut Context<'_>) {
    let (requests, limits) = (resources.requests(), resources.limits());
    let index: Option<HashMap<_, _>> = (limits.len() > 16).then(|| limits.iter().collect());
    for (name, request) in requests.iter() {
        let limit = index.as_ref().map_or_else(|| limits.find(name), |index| index.get(name).copied());
        let is_shared = is_native(name) && !name.starts_with(HUGE_PAGES);
        let name = Quoted(name);
        match limit {
            None if is_shared => {}
            None => {
                cx.error(
                    rules::RESOURCES,
                    request,
                    format!("{name} cannot be overcommitted, so it needs a limit"),
                )
                .given(limits)
                .help("add the same amount to `limits`");
            }
            Some(limit) if !is_shared && millis(request) != millis(limit) => {
                let message = format!("{name} cannot be overcommitted, so its request must equal its limit");
                cx.error(rules::RESOURCES, request, message).see(limit, "the limit");
            }
            Some(limit) if millis(request) > millis(limit) && millis(limit) >= 0 => {
                let message = format!("the request for {name}, {request}, is more than its limit, {limit}");
                let draft = cx.error(rules::RESOURCES, request, message).see(limit, "the limit");
                if request.key() == "memory" && Text::new(limit.field()).as_str().ends_with('m') {
                    draft.help("`m` means thousandths of a byte; write `Mi` for mebibytes");
                }
            }
            Some(_) => {}
        }
    }
}

pub(super) fn huge_pages_have_company<'a>(
    mut amounts: impl Iterator<Item = (&'a str, QuantityField<'a>)> + Clone,
    cx: &mut Context<'_>,
) {
    if let Some((_, pages)) = amounts.clone().find(|(name, _)| name.starts_with(HUGE_PAGES))
        && !amounts.any(|(name, _)| matches!(name, "cpu" | "memory"))
    {
        cx.error(rules::RESOURCES, pages, "huge pages need an amount of `cpu` or `memory` beside them")
            .on_key();
    }
}
