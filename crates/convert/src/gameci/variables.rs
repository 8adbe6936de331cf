//! The environment of a Job.

use std::collections::BTreeMap;

use foldhash::HashMap;
use podwright_document::view::{Field, View};
use podwright_document::{Findings, Node, Quoted, map};

use super::inputs::{Inputs, PASSED_ON, Setting};
use super::secrets::{Recogniser, SecretData, is_sensitive};
use super::shell::quote;
use super::{Caller, endpoints};
use crate::objects::{derived, key_of, literal};
use crate::rules::{IMPORT_CONFLICT, IMPORT_IGNORED, IMPORT_REFERENCE};

/// Passed on from the caller's environment, as the endpoints are.
const INHERITED: [&str; 10] = [
    "GITHUB_TOKEN",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
    "UNITY_SERIAL",
    "UNITY_EMAIL",
    "UNITY_PASSWORD",
    "GIT_PRIVATE_TOKEN",
];

/// Of two variables of one name, the higher wins, and of equals the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Default,
    Written,
    Secret,
    StepSecret,
}

#[derive(Clone)]
pub(super) struct Variable<'a> {
    name: Node,
    value: &'a str,
    /// Its key in the Secret, if it is known to be secret.
    key: Option<Node>,
    rank: Rank,
    /// Where the file gives it.
    source: Option<Field<'a>>,
}

/// What turns variables into a container's `env`.
pub(super) struct Environment<'a> {
    pub(super) secret_name: Node,
    pub(super) data: SecretData,
    pub(super) recogniser: Recogniser,
    pub(super) endpoint_host: Option<&'a str>,
}

/// `awsS3Endpoint` becomes `AWS_S3_ENDPOINT`. A name with no lower-case letter stays as it is.
pub(super) fn upper_snake(name: &str) -> String {
    if !name.contains(char::is_lowercase) {
        return name.to_owned();
    }
    let separator = |at: usize, c: char| (at > 0 && c.is_uppercase()).then_some('_');
    name.char_indices().flat_map(|(at, c)| separator(at, c).into_iter().chain(c.to_uppercase())).collect()
}

impl<'a> Variable<'a> {
    fn plain(name: Node, value: &'a str, source: Option<Field<'a>>) -> Self {
        let key = is_sensitive(&upper_snake(name.as_str().unwrap_or_default())).then(|| name.clone());
        Self { name, value, key, rank: if source.is_some() { Rank::Written } else { Rank::Default }, source }
    }

    fn written(name: Node, setting: Setting<'a>) -> Option<Self> {
        Some(Self::plain(name, setting.text()?, Some(setting.field())))
    }

    fn name(&self) -> &str {
        self.name.as_str().unwrap_or_default()
    }

    pub(super) fn secret_value(&self) -> Option<&'a str> {
        self.key.as_ref().map(|_| self.value)
    }
}

/// The variables that every Job of a run has, in order.
pub(super) fn common<'a>(
    inputs: Inputs<'a>,
    defaults: [(&str, &'a str); 2],
    caller: &'a Caller,
    findings: &mut Findings,
) -> Vec<Variable<'a>> {
    let input = |variable: &str, name| Variable::written(variable.into(), inputs.get(name));
    let unwritten = |(name, value): (&str, &'a str)| Variable::plain(name.into(), value, None);
    let passed_on = PASSED_ON.iter().filter_map(|key| input(&upper_snake(key.name), key.name));
    let env = inputs.field().child("env").entries();
    let inherited = INHERITED.iter().chain(&endpoints::VARIABLES);

    let mut variables = Vec::from_iter(input("BUILD_TARGET", "targetPlatform"));
    variables.extend(defaults.map(unwritten));
    variables.extend(input("UNITY_VERSION", "unityVersion"));
    variables.extend(passed_on);
    variables.extend(env.filter_map(|(entry, value)| Variable::written(key_of(entry), Setting::new(value))));
    variables.extend(inherited.filter_map(|&name| Some(unwritten((name, caller.ambient(name)?)))));
    variables.extend(secrets(inputs.field(), Rank::Secret, caller, findings));
    variables.extend(input("LOG_SERVICE_IP", "logServiceIp"));
    variables
}

/// The `secrets` of the file, a hook or a step.
pub(super) fn secrets<'a>(
    owner: Field<'a>,
    rank: Rank,
    caller: &'a Caller,
    findings: &mut Findings,
) -> Vec<Variable<'a>> {
    let read = |secret: Field<'a>| {
        let key: Setting = secret.get("name");
        let name = (secret.get::<Setting>("variable").copy())
            .or_else(|| Some(derived(upper_snake(key.text()?), key)))?;
        let value = secret_value(secret, name.as_str()?, caller, findings).unwrap_or_default();
        Some(Variable { name, value, key: Some(key.copy()?), rank, source: Some(key.field()) })
    };
    owner.child("secrets").items().filter_map(read).collect()
}

fn secret_value<'a>(
    secret: Field<'a>,
    variable: &str,
    caller: &'a Caller,
    findings: &mut Findings,
) -> Option<&'a str> {
    let [name, value, from_env]: [Setting; 3] = ["name", "value", "fromEnv"].map(|key| secret.get(key));
    if value.is_set() && from_env.is_set() {
        (findings.error(IMPORT_CONFLICT, from_env, "a secret has either `value` or `fromEnv`"))
            .see(value, "the value");
    }
    let (asker, wanted) = from_env.text().map_or((name, variable), |wanted| (from_env, wanted));
    let found = value.text().or_else(|| caller.named(asker.text()?)).or_else(|| caller.named(wanted));
    if found.is_none() {
        let message = format!("the secret has no value, and the variable {} is not set", Quoted(wanted));
        findings.error(IMPORT_REFERENCE, asker, message).given(value);
    }
    found
}

/// One variable of each name, in the order of first mention.
pub(super) fn distinct<'v, 'a>(
    variables: impl Iterator<Item = &'v Variable<'a>>,
    findings: &mut Findings,
) -> Vec<&'v Variable<'a>> {
    let mut places = HashMap::default();
    let mut kept: Vec<&Variable> = Vec::new();
    for variable in variables {
        let place = *places.entry(variable.name()).or_insert(kept.len());
        let Some(winner) = kept.get_mut(place) else {
            kept.push(variable);
            continue;
        };
        let loser = if variable.rank > winner.rank { std::mem::replace(winner, variable) } else { variable };
        // For a step to have its own value is no slip.
        let is_meant = winner.rank == Rank::StepSecret && loser.rank < winner.rank;
        if let (Some(lost), Some(won)) = (loser.source, winner.source)
            && loser.value != winner.value
            && !is_meant
        {
            let message = format!("the variable {} gets another value", Quoted(loser.name()));
            findings.warning(IMPORT_IGNORED, lost, message).see(won, "from here");
        }
    }
    kept
}

impl<'a> Environment<'a> {
    /// The entry of `env` for `variable`, whose value goes into the Secret if it is or holds a secret.
    pub(super) fn entry(&mut self, variable: &Variable<'a>) -> Node {
        let Variable { name, value, key, .. } = variable;
        let rewritten = (self.endpoint_host.filter(|_| endpoints::VARIABLES.contains(&variable.name())))
            .and_then(|host| endpoints::rewrite(value, host));
        let key = key.as_ref().or_else(|| self.recogniser.finds_secret_in(value).then_some(name));
        let value = rewritten.as_deref().unwrap_or(value);
        let Some(key) = key else {
            return map! { "name" => name, "value" => literal(value) };
        };
        self.secret_entry(name, key, value)
    }

    /// One shell word for `text`. A secret's value in it is read from a variable, which joins `pasted`.
    pub(super) fn shell_word(&mut self, text: &str, pasted: &mut BTreeMap<usize, Node>) -> String {
        let part = |range| text.get(range).unwrap_or_default();
        let (mut word, mut done) = (String::new(), 0);
        for (range, number) in Vec::from_iter(self.recogniser.secrets_in(text)) {
            let name = format!("PODWRIGHT_SECRET_{number}");
            word += &format!("{}\"${name}\"", quote(part(done..range.start)));
            done = range.end;
            let name = Node::from(name);
            pasted.insert(number, self.secret_entry(&name, &name, part(range)));
        }
        word + &quote(part(done..text.len()))
    }

    fn secret_entry(&mut self, name: &Node, key: &Node, value: &str) -> Node {
        let reference = map! { "name" => &self.secret_name, "key" => self.data.store(key, value) };
        map! { "name" => name, "valueFrom" => map! { "secretKeyRef" => reference } }
    }
}
