//! PodDisruptionBudget.

use podwright_document::view::View;

use crate::api::IntOrString;
use crate::api::policy_v1::PodDisruptionBudget;
use crate::context::Context;
use crate::kinds::selectors;
use crate::rules;

pub(super) fn check(budget: PodDisruptionBudget<'_>, cx: &mut Context<'_>) {
    let spec = budget.spec();
    let bounds = [spec.min_available(), spec.max_unavailable()];
    cx.at_most_one(bounds.map(View::field));
    bounds.into_iter().for_each(|bound| share(bound, cx));
    selectors::label_selector(spec.selector(), cx);
    cx.choice(spec.unhealthy_pod_eviction_policy(), &["IfHealthyBudget", "AlwaysAllow"]);
}

fn share(share: IntOrString<'_>, cx: &mut Context<'_>) {
    cx.at_least(share.int(), 0);
    if share.text().get().is_some() && share.percent().is_none_or(|percent| percent > 100) {
        cx.error(rules::OUT_OF_RANGE, share, format!("{share} is not a number, or a percentage up to 100%"));
    }
}
