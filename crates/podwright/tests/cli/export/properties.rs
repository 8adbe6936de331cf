//! What holds for any change to the example.

use std::fs;

use podwright::check::Checker;
use podwright::check::api::core_v1::{Container, PodSpec};
use podwright::check::schema::Type;
use podwright::convert::controlplane::{Checked, Exported, Manifests, Options, export};
use podwright::document::{has_errors, parse_str};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::{Value, json};

use super::{WEB, documents};
use crate::support::repository;

fn example() -> Vec<Value> {
    documents(&fs::read_to_string(repository().join("examples/controlplane/shop.yaml")).unwrap())
}

fn convert(objects: &[Value]) -> Exported {
    let text = serde_json::to_string_pretty(objects).unwrap();
    let checked = Checked::new(parse_str("input.json", &text).remove(0), &Checker::default());
    export(&Manifests::from_iter([checked]), &Options::default())
}

fn pointers(value: &Value, here: &str) -> Vec<String> {
    let below: Vec<_> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Value::Object(map) => map.iter().map(|(key, item)| (key.replace('/', "~1"), item)).collect(),
        _ => Vec::new(),
    };
    below
        .into_iter()
        .flat_map(|(step, item)| pointers(item, &format!("{here}/{step}")))
        .chain([here.to_owned()])
        .collect()
}

#[test]
fn every_simple_field_of_a_pod_changes_the_output_or_is_reported() {
    let base = documents(&WEB.text());
    let plain = convert(&base).resources;
    let mut tried = 0;
    for (pointer, of) in
        [("/spec/template/spec", PodSpec::SCHEMA), ("/spec/template/spec/containers/0", Container::SCHEMA)]
    {
        let Type::Object(of) = of else { panic!("not an object") };
        for field in of.fields {
            let value = match field.of {
                Type::Boolean => json!(true),
                Type::Int32 | Type::Int64 => json!(77),
                Type::String => json!("other"),
                Type::List(Type::String) => json!(["other"]),
                Type::Map(Type::String) => json!({"a": "b"}),
                _ => continue,
            };
            let mut changed = base.clone();
            changed[0].pointer_mut(pointer).unwrap()[field.name] = value;
            let Exported { resources, findings } = convert(&changed);
            let is_reported = findings.iter().any(|finding| finding.field.to_string().ends_with(field.name));
            assert!(is_reported || resources != plain, "{} is lost in silence", field.name);
            tried += 1;
        }
    }
    assert!(tried > 30, "{tried}");
}

#[test]
fn the_order_of_objects_changes_only_the_order_of_resources() {
    let (mut objects, mut random) = (example(), StdRng::seed_from_u64(5));
    let expected = convert(&objects).resources;
    assert!(expected.len() > 4);
    for _ in 0..20 {
        objects.shuffle(&mut random);
        let resources = convert(&objects).resources;
        assert!(
            resources.len() == expected.len() && resources.iter().all(|resource| expected.contains(resource))
        );
    }
}

#[test]
fn any_damage_gives_either_resources_or_placed_errors() {
    let (objects, mut random) = (Value::from(example()), StdRng::seed_from_u64(5));
    let places = pointers(&objects, "");
    let junk = json!([null, "", "é/", 0, -1, i64::MAX, 1e30, true, [], [null], {}, "9Ei", "shop"]);
    for _ in 0..500 {
        let mut damaged = objects.clone();
        for place in places[..places.len() - 1].sample(&mut random, 2) {
            if let Some(value) = damaged.pointer_mut(place) {
                value.clone_from(junk.as_array().unwrap().choose(&mut random).unwrap());
            }
        }
        let Exported { resources, findings } = convert(damaged.as_array().unwrap());
        assert_eq!(resources.is_empty(), has_errors(&findings), "{damaged}");
        assert!(findings.iter().all(|finding| finding.origin.position().is_some()), "{damaged}");
    }
}
