//! An instance's encrypted variables, whose values go only into a Secret.

use podwright_check::names::Name;
use podwright_document::view::{Field, Text, View};
use podwright_document::{Entry, Map, Node, Origin, map, parse_embedded_json};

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
pub type Decrypt<'a> = dyn Fn(&str) -> Option<String> + Sync + 'a;

/// An instance's variables, decrypted.
pub(super) struct Variables {
    values: Node,
    option: Origin,
}

/// The variables, if the instance has any.
pub(super) fn read(
    options: CreateOptions<'_>,
    decrypt: Option<&Decrypt<'_>>,
    report: &mut Report,
) -> Option<Variables> {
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
    let values = report.json_named("environment", &Node::from(plain).at(&written.origin), OBJECT)?;
    let option = options.node()?.as_map()?.entry(option.key())?.key_origin.clone();
    (!values.entries().is_empty()).then_some(Variables { values, option })
}

impl Variables {
    /// The key of the option that holds them.
    pub(super) fn option(&self) -> &Origin {
        &self.option
    }

    /// Gives `runtime` the variables, and returns the Secret that holds their values.
    pub(super) fn add(&self, pod_name: &str, draft: &mut Draft<'_>) -> Node {
        let secret = format!("{pod_name}-env");
        let outline = self.outline().unwrap_or_default();
        let mut public_names = outline.get("environment").map_or(&[][..], Node::entries).iter();
        let (mut env, mut names, mut data) = (Vec::new(), Vec::new(), Vec::new());
        for (index, variable) in sorted(&self.values).enumerate() {
            let public = is_plain(variable).then(|| public_names.next()).flatten();
            let name = key_of(public.unwrap_or(variable));
            let key = public.map_or_else(|| format!("-{index}"), |entry| entry.key.to_string());
            let source = map! { "secretKeyRef" => map! { "name" => &*secret, "key" => &*key } };
            env.push(map! { "name" => &name, "valueFrom" => source }.at(&name.origin));
            names.push(map! { "name" => name });
            let value = variable.node.as_str().map_or_else(|| compact_json(&variable.node), str::to_owned);
            data.push(Entry::new(key, Node::from(secret_data(&value)).at(&variable.node.origin)));
        }
        draft.make(RUNTIME, &["env"], Change::Append(Node::from(env).at(&self.option)));
        // The profile may reserve names, but this Secret is not one that it has to grant.
        draft.note(RUNTIME, &["env"], Change::Append(names.into()));
        map! {
            "apiVersion" => "v1",
            "kind" => "Secret",
            "metadata" => map! { "name" => secret, "namespace" => &draft.pod.namespace },
            "type" => "Opaque",
            "data" => Node::from(Map::from(data)).at(&self.option),
        }
    }

    /// The option without its values. The Pod shows the names anyway, so findings may, by pointing here.
    fn outline(&self) -> Option<Node> {
        let masked = |entry: &Entry| Entry::new(&*entry.key, "***");
        let names: Map = sorted(&self.values).filter(|entry| is_plain(entry)).map(masked).collect();
        let text = Node::from(compact_json(&map! { "environment" => names })).at(&self.option);
        parse_embedded_json("variables", &text)?.root
    }
}

/// Whether a variable's name can be its key in the Secret. Others get one that begins with `-`.
fn is_plain(variable: &Entry) -> bool {
    Name::DataKey.accepts(&variable.key) && !variable.key.starts_with('-')
}
