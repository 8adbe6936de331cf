//! StorageClass, VolumeAttributesClass and CSIDriver.

use std::collections::{BTreeMap, BTreeSet};

use podwright_document::view::{Dict, Text};

use super::{caseless_name, require_items};
use crate::api::core_v1::TopologySelectorTerm;
use crate::api::storage_v1::{CSIDriver, StorageClass, VolumeAttributesClass};
use crate::context::Context;
use crate::names::Name;
use crate::{Gate, rules};

const MOST_PARAMETERS: usize = 512;
const PARAMETER_BYTES: usize = 256 << 10;

pub(super) fn class(class: StorageClass<'_>, cx: &mut Context<'_>) {
    caseless_name(class.provisioner(), Name::Qualified, cx);
    parameters(class.parameters(), cx);
    cx.optional_choice(class.reclaim_policy(), &["Delete", "Retain"]);
    cx.choice(class.volume_binding_mode(), &["Immediate", "WaitForFirstConsumer"]);

    let terms = class.allowed_topologies().iter();
    for term in terms.clone() {
        require_items(term.match_label_expressions(), cx);
        for requirement in term.match_label_expressions().iter() {
            cx.required_name(requirement.key(), Name::Qualified);
            require_items(requirement.values(), cx);
            cx.unique("value", requirement.values().iter().map(|value| (value.as_str(), value)));
        }
        cx.unique_texts("key", term.match_label_expressions().iter().map(|requirement| requirement.key()));
    }
    cx.unique("topology", terms.map(|term| (topology(term), term)));
}

/// What a term selects, whatever order it is written in.
fn topology(term: TopologySelectorTerm<'_>) -> BTreeMap<&str, BTreeSet<&str>> {
    let requirements = term.match_label_expressions().iter();
    requirements.map(|item| (item.key().as_str(), item.values().iter().map(Text::as_str).collect())).collect()
}

fn parameters<'a>(parameters: Dict<'a, Text<'a>>, cx: &mut Context<'_>) {
    cx.at_most_items(parameters, MOST_PARAMETERS);
    if let Some(unnamed) = parameters.find("") {
        cx.error(rules::INVALID_NAME, unnamed, "a parameter needs a name").on_key();
    }
    let size: usize = parameters.iter().map(|(key, value)| key.len() + value.as_str().len()).sum();
    if size > PARAMETER_BYTES {
        let message = format!("parameters may have {PARAMETER_BYTES} bytes in all, but these have {size}");
        cx.error(rules::OUT_OF_RANGE, parameters, message);
    }
}

pub(super) fn attributes_class(class: VolumeAttributesClass<'_>, cx: &mut Context<'_>) {
    caseless_name(class.driver_name(), Name::Qualified, cx);
    require_items(class.parameters(), cx);
    parameters(class.parameters(), cx);
}

pub(super) fn driver(driver: CSIDriver<'_>, cx: &mut Context<'_>) {
    let spec = driver.spec();
    cx.choice(spec.fs_group_policy(), &["ReadWriteOnceWithFSType", "File", "None"]);
    for mode in spec.volume_lifecycle_modes().iter() {
        cx.required_choice(mode, &["Persistent", "Ephemeral"]);
    }
    let requests = spec.token_requests();
    cx.unique("audience", requests.iter().map(|request| (request.audience().as_str(), request.audience())));
    requests.iter().for_each(|request| _ = cx.within(request.expiration_seconds(), 600..=1 << 32));
    if let Some(period) =
        cx.gated(Gate::MutableCSINodeAllocatableCount, spec.node_allocatable_update_period_seconds())
    {
        cx.at_least(period, 10);
    }
    if let Some(flag) = cx.gated(Gate::CSIServiceAccountTokenSecrets, spec.service_account_token_in_secrets())
        && requests.is_empty()
        && let Some(draft) = cx.forbid(flag, "without `tokenRequests`")
    {
        draft.given(requests);
    }
}
