//! Roles and their bindings. The cluster-wide kinds have all the fields of the namespaced ones.

use podwright_document::view::View;

use super::require_items;
use crate::api::meta_v1::ObjectMeta;
use crate::api::rbac_v1::{ClusterRole, ClusterRoleBinding, PolicyRule, Subject};
use crate::context::Context;
use crate::kinds::selectors;
use crate::names::Name;
use crate::rules;

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn role(role: ClusterRole<'_>, namespaced: bool, cx: &mut Context<'_>) {
    prefix(role.metadata(), cx);
    role.rules().iter().for_each(|item| rule(item, namespaced, cx));
    if let Some(aggregation) = role.aggregation_rule().present().filter(|_| !namespaced) {
        require_items(aggregation.cluster_role_selectors(), cx);
        aggregation
            .cluster_role_selectors()
            .iter()
            .for_each(|selector| selectors::label_selector(selector, cx));
    }
}

/// In this group, `generateName` must be a valid name as it stands.
fn prefix(metadata: ObjectMeta<'_>, cx: &mut Context<'_>) {
    cx.optional_name(metadata.generate_name(), Name::PathSegment);
}

fn rule(rule: PolicyRule<'_>, namespaced: bool, cx: &mut Context<'_>) {
    require_items(rule.verbs(), cx);
    let urls = rule.non_resource_ur_ls();
    if urls.is_empty() {
        if rule.api_groups().is_empty() {
            cx.missing(rule.api_groups()).given(urls).help("the core group is written `apiGroups: [\"\"]`");
        }
        if rule.resources().is_empty() {
            cx.missing(rule.resources()).given(urls);
        }
    } else if namespaced {
        cx.forbid(urls, "in a Role, only in a ClusterRole");
    } else if let Some(other) =
        [rule.resources(), rule.api_groups(), rule.resource_names()].into_iter().find(|list| !list.is_empty())
    {
        cx.at_most_one([other.field(), urls.field()]);
    }
}

pub(super) fn binding(binding: ClusterRoleBinding<'_>, namespaced: bool, cx: &mut Context<'_>) {
    prefix(binding.metadata(), cx);
    let role = binding.role_ref();
    cx.optional_choice(role.api_group(), &[GROUP]);
    cx.required_choice(role.kind(), if namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
    cx.required_name(role.name(), Name::PathSegment);
    binding.subjects().iter().for_each(|item| subject(item, namespaced, cx));
}

fn subject(subject: Subject<'_>, namespaced: bool, cx: &mut Context<'_>) {
    let (kind, group) = (subject.kind(), subject.api_group());
    cx.require(subject.name());
    if kind == "ServiceAccount" {
        cx.optional_name(subject.name(), Name::Subdomain);
        if !group.is_empty() {
            cx.error(
                rules::UNSUPPORTED_VALUE,
                group,
                format!("a ServiceAccount is not in the group {group}"),
            )
            .help("remove `apiGroup`");
        }
        if !namespaced && subject.namespace().is_empty() {
            cx.missing(subject.namespace()).help("a ClusterRoleBinding has no namespace to fall back on");
        }
    } else if cx.required_choice(kind, &["ServiceAccount", "User", "Group"]) {
        cx.optional_choice(group, &[GROUP]);
    }
}
