//! ServiceAccounts and their roles.

use podwright_document::Node;
use podwright_document::view::{Field, Flag, Text, View};

use super::Renderer;
use super::metadata::{NO_AUTHOR, Scope, Winner};
use super::resources::name_of;
use crate::objects::{self, copy, derived};

impl Renderer<'_> {
    pub(super) fn add_accounts(&mut self, spec: Field<'_>) {
        if let Some(primary) = spec.child("serviceAccount").present() {
            self.add_account(&derived(self.app_name(), primary), primary);
        }
        for account in spec.child("kubernetesResources").child("serviceAccounts").items() {
            self.add_account(&name_of(account), account);
        }
    }

    fn add_account(&mut self, name: &Node, account: Field<'_>) {
        let metadata = self.plain_metadata(name.clone());
        self.objects
            .push(objects::service_account(metadata, copy(account.child("automountServiceAccountToken"))));

        let account_name = name.as_str().unwrap_or_default();
        for (index, role) in account.child("roles").items().enumerate() {
            let own_name = match (role.get::<Text>("name").non_empty(), index) {
                (Some(given), _) => copy(given),
                (None, 0) => name.clone(),
                (None, _) => derived(format!("{account_name}{index}"), role),
            };
            let (kind, scope, role_name) = match role.get::<Flag>("global").is_true() {
                true => ("ClusterRole", Scope::Cluster, self.prefixed(&own_name)),
                false => ("Role", Scope::Namespace, own_name),
            };
            let binding_name = match role_name.as_str().unwrap_or_default() {
                same if same == account_name => role_name.clone(),
                other => Node::from(format!("{account_name}-{other}")).at(&role_name.origin),
            };
            let [of_role, of_binding] = [role_name.clone(), binding_name]
                .map(|it| self.metadata(it, NO_AUTHOR, scope, Winner::Application));
            self.objects.push(objects::role(kind, of_role, copy(role.child("rules"))));
            self.objects.push(objects::binding(kind, &role_name, of_binding, name, &self.namespace));
        }
    }
}
