//! A profile's roles, rules and grants.

use podwright_check::schema::Type;
use podwright_document::view::{Field, Flag, Text, View};
use podwright_document::{Origin, Quoted};

use super::bounds::Bounds;
use super::expr::{Condition, Expr, Reader};
use super::format::{BOUNDS, suggest};
use super::pattern::FieldPattern;
use crate::layout::{CONTAINER_LISTS, Layout};
use crate::rules::INVALID_PROFILE;
use crate::slot::Slot;

const BUILT_IN_ROLES: [(&str, &[&str]); 4] = [
    ("all", &CONTAINER_LISTS),
    ("regular", &["containers"]),
    ("init", &["initContainers"]),
    ("ephemeral", &["ephemeralContainers"]),
];

const RESERVING_KEYS: [(&str, Reserved); 9] = [
    ("labels", Reserved::Label),
    ("annotations", Reserved::Annotation),
    ("nodeKeys", Reserved::NodeKey),
    ("env", Reserved::Variable),
    ("ports", Reserved::Port),
    ("volumes", Reserved::Volume),
    ("paths", Reserved::Path),
    ("allowHostPaths", Reserved::OtherHostPath),
    ("allowSecrets", Reserved::OtherSecret),
];

#[derive(Debug, Default)]
pub(crate) struct Policy {
    pub(crate) roles: Vec<Role>,
    pub(crate) rules: Vec<PolicyRule>,
    pub(crate) grants: Vec<Grant>,
}

/// A group of containers. Other parts of a profile refer to it by its index.
#[derive(Debug, Default)]
pub(crate) struct Role {
    title: String,
    pub(crate) name: Option<Expr>,
    pub(crate) lists: &'static [&'static str],
    pub(crate) except: Vec<usize>,
    pub(crate) required_at: Option<Origin>,
}

#[derive(Debug)]
pub(crate) struct PolicyRule {
    pub(crate) scope: Option<Vec<usize>>,
    pub(crate) fields: Vec<FieldPattern>,
    pub(crate) is_required: bool,
    pub(crate) bounds: Bounds,
    pub(crate) reserves: Vec<(Reserved, Expr)>,
    pub(crate) severity: Option<Expr>,
    pub(crate) message: Option<String>,
    pub(crate) when: Condition,
}

/// The sorts of name that a profile can keep for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reserved {
    Label,
    Annotation,
    NodeKey,
    Variable,
    Port,
    Volume,
    Claim,
    Path,
    /// Every host path but those listed.
    OtherHostPath,
    /// Every Secret but those listed.
    OtherSecret,
}

#[derive(Debug)]
pub(crate) struct Grant {
    pub(crate) to: Vec<usize>,
    pub(crate) volume: Expr,
    pub(crate) path: Expr,
    pub(crate) is_read_only: bool,
    pub(crate) other_fields: Vec<String>,
    pub(crate) when: Condition,
    pub(crate) origin: Origin,
}

impl Role {
    pub(crate) fn title(&self) -> &str {
        &self.title
    }
}

impl Reader<'_> {
    pub(super) fn policy(&mut self, profile: Field<'_>) -> Policy {
        let built_in = |(title, lists): (&str, _)| Role { title: title.to_owned(), lists, ..Role::default() };
        let mut roles = Vec::from(BUILT_IN_ROLES.map(built_in));
        for (_, field) in profile.child("roles").entries() {
            let role = self.new_role(&roles, field);
            roles.push(role);
        }
        let kind = profile.child("inject").child("object").get::<Text>("kind");
        let object = Layout::named(kind.as_str()).map(Layout::schema);
        Policy {
            rules: profile.child("rules").items().map(|rule| self.rule(&roles, object, rule)).collect(),
            grants: profile.child("grants").items().map(|grant| self.grant(&roles, grant)).collect(),
            roles,
        }
    }

    pub(super) fn role(&mut self, roles: &[Role], at: Field<'_>, title: &str) -> Option<usize> {
        let index = roles.iter().position(|role| role.title == title);
        if index.is_none() {
            let message = format!("no role {} is declared before this", Quoted(title));
            self.findings
                .error(INVALID_PROFILE, at, message)
                .help(suggest(title, roles.iter().map(Role::title)));
        }
        index
    }

    fn roles(&mut self, roles: &[Role], field: Field<'_>) -> Vec<usize> {
        let titles = field.items().chain([field]).filter_map(|at| Some((at, Text::new(at).get()?)));
        titles.filter_map(|(at, title)| self.role(roles, at, title)).collect()
    }

    fn new_role(&mut self, earlier: &[Role], role: Field<'_>) -> Role {
        if BUILT_IN_ROLES.iter().any(|(title, _)| *title == role.key()) {
            self.fault(role, format!("the role {} is built in", Quoted(role.key())));
        }
        let (place, required) = (role.get::<Text>("in").or("regular"), role.get::<Flag>("required"));
        Role {
            title: role.key().to_owned(),
            name: self.optional(role.child("name")),
            lists: BUILT_IN_ROLES.iter().find(|(title, _)| *title == place).map_or(&[], |(_, lists)| lists),
            except: self.roles(earlier, role.child("except")),
            required_at: required.is_true().then(|| required.origin().clone()),
        }
    }

    fn rule(&mut self, roles: &[Role], object: Option<Type>, rule: Field<'_>) -> PolicyRule {
        let scope = rule.child("in").present().map(|field| self.roles(roles, field));
        if rule.child("fields").items().len() == 0 {
            let has = |key| rule.child(key).exists();
            if let Some(key) = BOUNDS.into_iter().find(|key| has(key)) {
                self.fault(rule.child(key), format!("`{key}` needs `fields` to apply to"));
            } else if rule
                .entries()
                .all(|(entry, _)| matches!(&*entry.key, "in" | "fields" | "severity" | "message" | "when"))
            {
                self.fault(rule, "this rule names nothing to reserve or bound");
            }
        }
        let mut fields = Vec::new();
        for text in rule.child("fields").items().map(Text::new) {
            fields.extend(self.field_pattern(text, scope.is_some(), object));
            // The server takes the old name for the new one.
            if text == "spec.serviceAccountName" && !rule.get::<Flag>("required").is_true() {
                fields.extend(FieldPattern::parse("spec.serviceAccount", text.origin()));
            }
        }
        let reserves = RESERVING_KEYS.map(|(key, sort)| Some((sort, self.optional(rule.child(key))?)));
        PolicyRule {
            scope,
            fields,
            is_required: rule.get::<Flag>("required").is_true(),
            bounds: self.bounds(rule),
            reserves: reserves.into_iter().flatten().collect(),
            severity: self.optional(rule.child("severity")),
            message: rule.get::<Text>("message").get().map(str::to_owned),
            when: self.condition(rule.child("when")),
        }
    }

    fn field_pattern(
        &mut self,
        text: Text<'_>,
        is_scoped: bool,
        object: Option<Type>,
    ) -> Option<FieldPattern> {
        let pattern = FieldPattern::parse(text.get()?, text.origin());
        let flaw = match &pattern {
            None => Some((
                format!("{text} is not a path"),
                r#"write it like `a.b[].c`, `a["b.c"]`, `a.*.c` or `a.**.c`"#.into(),
            )),
            Some(pattern) if pattern.is_of_object && is_scoped => {
                Some(("the workload's fields are in no container".into(), "remove `in`".into()))
            }
            Some(pattern) if pattern.is_of_object => object.and_then(|object| pattern.flaw(object)),
            Some(pattern) => pattern.flaw(if is_scoped { Slot::CONTAINER.of } else { Slot::POD.of }),
        };
        if let Some((message, help)) = flaw {
            self.findings.error(INVALID_PROFILE, text, message).help(help);
        }
        pattern
    }

    fn grant(&mut self, roles: &[Role], grant: Field<'_>) -> Grant {
        let other_fields = grant.child("allow").items().map(Text::new);
        for key in other_fields.clone() {
            if !Slot::CONTAINER.child("volumeMounts").item().child(key.as_str()).is_known() {
                self.fault(key, format!("a mount has no field {key}"));
            }
        }
        Grant {
            to: self.roles(roles, grant.child("to")),
            volume: self.expr(grant.child("volume")),
            path: self.expr(grant.child("path")),
            is_read_only: grant.get::<Flag>("readOnly").is_true(),
            other_fields: other_fields.map(|key| key.as_str().to_owned()).collect(),
            when: self.condition(grant.child("when")),
            origin: grant.origin().clone(),
        }
    }
}
