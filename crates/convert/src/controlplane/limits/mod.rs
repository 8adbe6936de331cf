//! The platform's published limits, checked on the output and reported at the input that caused it.

mod container;
mod workload;

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use foldhash::HashMap;
use podwright_document::view::{Field, Int, Text, View};
use podwright_document::{Node, Origin, Source};

use super::context::Context;
use super::losses::children;
use super::rules;

const LONGEST_NAME: usize = 64;
const MOST_ROUTES: usize = 150;

/// What is wrong with the output, by the text of the input that it was made from.
#[derive(Default)]
struct Breaches(HashMap<(*const Source, Range<usize>), Vec<String>>);

pub(super) fn report(resources: &[Node], objects: &Node, cx: &mut Context<'_>) {
    let mut breaches = Breaches::default();
    for resource in resources.iter().map(Field::root) {
        check(resource, &mut breaches);
    }
    breaches.place(Field::root(objects), cx);
}

/// Checks the name of a secret that the output refers to but does not hold.
pub(super) fn report_secret_name(name: Text<'_>, cx: &mut Context<'_>) {
    let mut breaches = Breaches::default();
    breaches.name(name, LONGEST_NAME);
    breaches.place(name.field(), cx);
}

fn check(resource: Field<'_>, breaches: &mut Breaches) {
    let (name, spec) = (resource.get::<Text>("name"), resource.child("spec"));
    match resource.get::<Text>("kind").as_str() {
        "workload" => workload::check(resource, breaches),
        "secret" => {
            breaches.name(name, LONGEST_NAME);
            if resource.get::<Text>("type") == "docker" {
                docker_config(resource.get("data"), breaches);
            }
        }
        "volumeset" => {
            breaches.name(name, LONGEST_NAME);
            breaches.number(spec.get("initialCapacity"), "a volume set's size in GB", 10..=65_536);
        }
        "domain" => spec.child("ports").items().for_each(|port| routes(port.child("routes"), breaches)),
        // The rest of its name is its workload's, and checked there.
        "policy" => breaches.length(name, "the name of the workload's policy", LONGEST_NAME),
        _ => {}
    }
}

fn docker_config(data: Text<'_>, breaches: &mut Breaches) {
    let config: serde_json::Value = serde_json::from_str(data.as_str()).unwrap_or_default();
    if config.get("auths").is_none() {
        breaches.add(data, "the registry login has no `auths`, which Control Plane needs");
    }
}

fn routes(routes: Field<'_>, breaches: &mut Breaches) {
    breaches.count(routes, "routes for a domain", MOST_ROUTES);
    for prefix in routes.items().filter_map(|route| route.get::<Text>("prefix").present()) {
        if !prefix.as_str().starts_with('/') || !has_only(prefix.as_str(), "-._~/") {
            breaches.add(
                prefix,
                format_args!(
                    "a prefix on Control Plane is `/` and then letters, digits and `-._~/`, unlike {prefix}"
                ),
            );
        }
    }
}

/// Whether `text` is made of ASCII letters, digits and `others`.
fn has_only(text: &str, others: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

impl Breaches {
    /// Notes a breach, unless no input caused the value.
    fn add<'a>(&mut self, at: impl View<'a>, message: impl Display) {
        if let Some(place) = place_of(at.origin()) {
            self.0.entry(place).or_default().push(message.to_string());
        }
    }

    fn name(&mut self, name: Text<'_>, longest: usize) {
        let is_inner = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        let bytes = name.as_str().as_bytes();
        if !matches!(bytes, [b'a'..=b'z', .., b'a'..=b'z' | b'0'..=b'9']) || !bytes.iter().all(is_inner) {
            let rule = "two or more lower-case letters, digits and `-`, starting with a letter";
            self.add(name, format_args!("a name on Control Plane is {rule}, unlike {name}"));
        }
        self.length(name, "the name", longest);
    }

    fn length(&mut self, text: Text<'_>, subject: &str, longest: usize) {
        let length = text.as_str().chars().count();
        if length > longest {
            self.add(
                text,
                format_args!("{subject} has {length} characters, but Control Plane allows {longest}"),
            );
        }
    }

    fn count(&mut self, list: Field<'_>, things: &str, most: usize) {
        let count = list.items().len();
        if count > most {
            self.add(list, format_args!("Control Plane allows {most} {things}, not {count}"));
        }
    }

    fn number(&mut self, number: Int<'_>, subject: &str, range: RangeInclusive<i64>) {
        if number.get().is_some_and(|number| !range.contains(&number)) {
            let (least, most) = range.into_inner();
            self.add(number, format_args!("{subject} on Control Plane is {least} to {most}, not {number}"));
        }
    }

    /// Reports each breach at the first field that was written at its place.
    fn place(&mut self, field: Field<'_>, cx: &mut Context<'_>) {
        if self.0.is_empty() {
            return;
        }
        for message in place_of(field.origin()).and_then(|place| self.0.remove(&place)).unwrap_or_default() {
            cx.warning(rules::LIMIT, field, message);
        }
        children(field).for_each(|child| self.place(child, cx));
    }
}

fn place_of(origin: &Origin) -> Option<(*const Source, Range<usize>)> {
    Some((Arc::as_ptr(origin.source()?), origin.span()))
}
