//! A container's environment.

use podwright_check::api::core_v1::{Container, EnvFromSource, EnvVar};
use podwright_document::view::{Field, Flag, Text, View};
use podwright_document::{Node, map};

use super::container::Pod;
use super::context::Context;
use super::inputs::Kind;
use super::rules;
use super::values::{caused_by, cover, last_of_each, text};

/// One variable, and the secret that its value comes from.
struct Variable {
    name: Node,
    /// `None` if it is left out, which still hides an earlier variable of its name.
    value: Option<Node>,
    secret: Option<String>,
}

impl<'a> Pod<'_, 'a> {
    pub(super) fn env(&mut self, container: Container<'a>, cx: &mut Context<'a>) -> Option<Node> {
        let mut variables: Vec<_> =
            container.env_from().iter().flat_map(|source| self.expand(source, cx)).collect();
        variables.extend(container.env().iter().filter_map(|variable| self.variable(variable, cx)));

        let mut env = Vec::new();
        for Variable { name, value, secret } in
            last_of_each(variables, |each| each.name.as_str().map(str::to_owned))
        {
            self.uses.secrets.extend(secret);
            env.extend(value.map(|value| map! { "name" => name, "value" => value }));
        }
        let is_empty_list = container.env().is_set() && container.env().is_empty();
        (is_empty_list || !env.is_empty()).then(|| env.into())
    }

    /// One variable for each key, as the platform has no `envFrom`.
    fn expand(&self, source: EnvFromSource<'a>, cx: &mut Context<'a>) -> Vec<Variable> {
        let Some((kind, reference)) = either(source.field(), ["configMapRef", "secretRef"]) else {
            return Vec::new();
        };
        let secret = self.secrets.refer(kind, reference.get("name"), self.workload.object, cx);
        let prefix = source.prefix().as_str();
        let variable = |key: &&str| Variable {
            name: caused_by(secret.written, format!("{prefix}{key}")),
            value: Some(secret.uri_of(key).into()),
            secret: Some(secret.name.clone()),
        };
        secret.keys_or_report(reference, cx).iter().map(variable).collect()
    }

    fn variable(&self, variable: EnvVar<'a>, cx: &mut Context<'a>) -> Option<Variable> {
        let (name, source) = (variable.name(), variable.value_from());
        // A variable that is left out is reported once, at its source.
        cover(name);
        let literal = variable.value();
        if literal.as_str().starts_with("cpln://") {
            let message = format!("Control Plane will read the value of {name} as a reference, not as text");
            cx.warning(rules::CHANGE, literal, message);
        }

        let (value, secret) = if !source.is_set() {
            (Some(text(literal)), None)
        } else if let Some((kind, reference)) = either(source.field(), ["configMapKeyRef", "secretKeyRef"]) {
            Some(self.key_reference(kind, reference, cx)?).unzip()
        } else if let Some(field) = source.field_ref().present() {
            cover(field.api_version());
            let path = field.field_path();
            (Some(caused_by(path, format!("cpln://reference/{}", path.as_str()))), None)
        } else {
            cx.skip(source, format!("variable {name} is left out: Control Plane has no such source"));
            (None, None)
        };
        Some(Variable { name: text(name), value, secret })
    }

    fn key_reference(
        &self,
        kind: Kind,
        reference: Field<'a>,
        cx: &mut Context<'a>,
    ) -> Option<(Node, String)> {
        let (name, key): (Text, Text) = (reference.get("name"), reference.get("key"));
        let secret = self.secrets.refer(kind, name, self.workload.object, cx);
        let optional: Flag = reference.get("optional");
        match secret.has(key.as_str()) {
            Some(true) => cover(optional),
            // It may be made on the platform, and `optional` is then reported as lost.
            None if kind == Kind::Secret => {}
            _ if optional.is_true() => {
                cx.skip(
                    reference,
                    format!("the variable is left out: optional key {key} of {secret} is not in the input"),
                );
                return None;
            }
            Some(false) => {}
            None => {
                cx.require(kind, "ConfigMap", name, self.workload.object);
            }
        }
        Some((secret.checked_uri_of(key, cx).into(), secret.name))
    }
}

/// The reference under the key for a ConfigMap or the key for a Secret, whichever is set.
pub(super) fn either<'a>(parent: Field<'a>, keys: [&'static str; 2]) -> Option<(Kind, Field<'a>)> {
    [Kind::ConfigMap, Kind::Secret]
        .into_iter()
        .zip(keys)
        .find_map(|(kind, key)| Some((kind, parent.child(key).present()?)))
}
