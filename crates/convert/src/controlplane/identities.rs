//! The identities and policies that let workloads read their secrets.

use foldhash::HashMap;
use podwright_check::api::core_v1::{LocalObjectReference, ServiceAccount};
use podwright_document::view::List;
use podwright_document::{Node, Printable, map};

use super::Gvc;
use super::context::Context;
use super::inputs::{Kind, Object};
use super::values::{caused_by, cover, first_of_each, glance};
use super::workload::Workload;

/// One identity and one policy for each distinct set of secrets.
#[derive(Default)]
pub(super) struct Identities {
    /// The link to each identity, by its secrets in name order.
    links: HashMap<Vec<String>, String>,
    identities: Vec<Node>,
    policies: Vec<Node>,
}

impl Identities {
    /// The link to an identity that can read exactly `secrets`, if there are any.
    pub(super) fn link(
        &mut self,
        workload: &Workload<'_>,
        secrets: Vec<String>,
        gvc: &Gvc,
    ) -> Option<String> {
        if secrets.is_empty() {
            return None;
        }
        let secrets = first_of_each(secrets, String::clone);
        let mut sorted = secrets.clone();
        sorted.sort_unstable();
        let link = self.links.entry(sorted).or_insert_with(|| {
            let name = format!("identity-{}", workload.name());
            let link = format!("//gvc/{gvc}/identity/{name}");
            self.policies.push(map! {
                "kind" => "policy",
                "name" => caused_by(workload.object.name, format!("policy-{name}")),
                "targetKind" => "secret",
                "targetLinks" => secrets.iter().map(|secret| secret_link(secret)).collect::<Node>(),
                "bindings" => vec![map! { "permissions" => vec!["reveal"], "principalLinks" => vec![&*link] }],
            });
            self.identities.push(map! { "kind" => "identity", "name" => name });
            link
        });
        Some(link.clone())
    }

    pub(super) fn into_resources(self) -> impl Iterator<Item = Node> {
        self.identities.into_iter().chain(self.policies)
    }
}

/// Pull secrets belong to the GVC, which only its owner can fetch and change.
pub(super) fn report_pull_secrets<'a>(workload: &Workload<'a>, cx: &mut Context<'a>) {
    let of_account =
        service_account(workload, cx).map(|account| account.read::<ServiceAccount>().image_pull_secrets());
    let lists = [workload.pod.image_pull_secrets()].into_iter().chain(of_account);
    for list in lists.filter(|list: &List<LocalObjectReference>| !list.is_empty()) {
        let links: Vec<_> = list.iter().map(|secret| secret_link(secret.name().as_str())).collect();
        let links = Printable(&links.join(", ")).to_string();
        cx.skip(list, format!("pull secrets are set on the GVC: add {links} to its `spec.pullSecretLinks`"));
    }
}

fn service_account<'a>(workload: &Workload<'a>, cx: &mut Context<'a>) -> Option<&'a Object<'a>> {
    let (name, old_field) = (workload.pod.service_account_name(), workload.pod.service_account());
    if name.or("default") != "default" {
        if glance(old_field) == name.as_str() {
            cover(old_field);
        }
        return cx.require(Kind::ServiceAccount, "ServiceAccount", name, workload.object);
    }
    let account = cx.inputs.find(Kind::ServiceAccount, name.or(glance(old_field).or("default")));
    if account.is_some() || glance(old_field) == "default" {
        cover(old_field);
    }
    account.filter(|account| !account.is_apart_from(workload.object))
}

fn secret_link(name: &str) -> String {
    format!("//secret/{name}")
}
