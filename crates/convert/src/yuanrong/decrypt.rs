//! An instance's encrypted variables, whose values go only into a Secret.

use podwright_check::names::Name;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Entry, Map, Node, map};

use super::options::{CreateOptions, DECRYPT, ENCRYPT};
use super::pod::{Change, Draft, RUNTIME};
use super::record::OBJECT;
use super::report::Report;
use super::strings::{compact_json, sorted};
use crate::objects::{key_of, secret_data};
use crate::rules::IMPORT_VALUE;
use crate::shape::Shape;

/// Turns the `environment` of `DELEGATE_DECRYPT` into the text of a JSON object, or gives `None` if it
/// cannot. There is no error to show, since its text might hold the secret.
pub type Decrypt = dyn Fn(&str) -> Option<String> + Sync;

/// The variables as a map, if the instance has any.
pub(super) fn read(
    options: CreateOptions<'_>,
    decrypt: Option<&Decrypt>,
    report: &mut Report,
) -> Option<Node> {
    let mut given = [DECRYPT, ENCRYPT].into_iter().filter_map(|option| options.text(option).non_empty());
    let option = given.next()?;
    if let Some(unused) = given.next() {
        report.ignored(unused.origin(), format!("`{ENCRYPT}` is ignored, as `{DECRYPT}` is set"));
    }
    let envelope = report.json(option, OBJECT).filter(|envelope| envelope.as_map().is_some())?;
    let environment: Text = Field::root(&envelope).get("environment");
    let Some(written) = environment.node() else {
        report.ignored(
            option.origin(),
            format!("`{}` has no `environment`, so it sets no variable", option.key()),
        );
        return None;
    };
    if !report.fits(written, Shape::Text) || environment.is_empty() {
        return None;
    }
    let cipher_text = environment.as_str();
    let Some(plain) = decrypt.map_or_else(|| Some(cipher_text.to_owned()), |decrypt| decrypt(cipher_text))
    else {
        report.error(IMPORT_VALUE, option.origin(), "the `environment` could not be decrypted");
        return None;
    };
    // The origin is secret, which keeps all of the plain text out of findings.
    let variables = report.json_named("environment", &Node::from(plain).at(&written.origin), OBJECT)?;
    (!variables.entries().is_empty()).then_some(variables)
}

/// Gives `runtime` the variables, and returns the Secret that holds their values.
pub(super) fn add(variables: &Node, pod_name: &str, draft: &mut Draft<'_>) -> Node {
    let secret = format!("{pod_name}-env");
    let (mut env, mut names, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for (index, variable) in sorted(variables).enumerate() {
        // A variable's name may have characters that a Secret's key may not. The prefix keeps the two sorts apart.
        let is_fit = Name::DataKey.accepts(&variable.key) && !variable.key.starts_with('-');
        let key = if is_fit { variable.key.to_string() } else { format!("-{index}") };
        let source = map! { "secretKeyRef" => map! { "name" => &*secret, "key" => &*key } };
        env.push(map! { "name" => key_of(variable), "valueFrom" => source }.at(&variable.key_origin));
        names.push(map! { "name" => key_of(variable) });
        let value = variable.node.as_str().map_or_else(|| compact_json(&variable.node), str::to_owned);
        data.push(Entry::new(key, Node::from(secret_data(&value)).at(&variable.node.origin)));
    }
    draft.make(RUNTIME, &["env"], Change::Append(Node::from(env).at(&variables.origin)));
    // The profile may reserve names, but this Secret is not one that it has to grant.
    draft.note(RUNTIME, &["env"], Change::Append(names.into()));
    map! {
        "apiVersion" => "v1",
        "kind" => "Secret",
        "metadata" => map! { "name" => secret, "namespace" => &draft.pod.namespace },
        "type" => "Opaque",
        "data" => Node::from(Map::from(data)).at(&variables.origin),
    }
}
