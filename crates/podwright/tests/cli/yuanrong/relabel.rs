//! The life cycle of a pod's labels.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{Made, refusal};
use crate::support::{Folder, Outcome};

const CREATING: i32 = 2;
const RUNNING: i32 = 3;
const FATAL: i32 = 6;
const SAFE_TO_EVICT: &str = "cluster-autoscaler.kubernetes.io/safe-to-evict";

fn pod(labels: Value) -> Value {
    let spec = json!({"containers": [{"name": "agent", "image": "agent:1"}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "uid": "u", "labels": labels}, "spec": spec})
}

fn shared(id: &str, code: i32, labels: &Value) -> Value {
    json!({"instanceID": id, "instanceStatus": {"code": code}, "createOptions": {"DELEGATE_POD_LABELS": labels.to_string()}})
}

fn monopoly(code: i32) -> Value {
    let mut record = shared("a", code, &json!({"tier": "web"}));
    record["scheduleOption"]["schedPolicyName"] = "monopoly".into();
    record["functionAgentID"] = "agent-1".into();
    record
}

fn run(pod: &Value, record: Option<&Value>, args: &[&str]) -> Outcome {
    let folder = Folder::with(&[("pod.json", &pod.to_string())]);
    let record = record
        .map(|record| folder.write("record.json", record.to_string()))
        .map(|_| ["--record", "record.json"]);
    folder.run(
        ["relabel", "pod.json", "-o", "json"]
            .into_iter()
            .chain(record.into_iter().flatten())
            .chain(args.iter().copied()),
    )
}

#[track_caller]
fn after(pod: &Value, record: &Value, args: &[&str]) -> Value {
    Made::of(run(pod, Some(record), args)).objects.remove(0)
}

fn labels(pod: &Value) -> &Value {
    &pod["metadata"]["labels"]
}

fn annotations(pod: &Value) -> &Value {
    &pod["metadata"]["annotations"]
}

#[test]
fn each_state_labels_a_monopoly_pod() {
    for (code, mut expected) in [
        (RUNNING, json!({"tier": "web", "instanceStatus": "running"})),
        (11, json!({"instanceStatus": "subHealth"})),
        (5, json!({"instanceStatus": "exiting", "gracefulTerminating": "true"})),
        (9, json!({"instanceStatus": "evicting", "gracefulTerminating": "true"})),
    ] {
        let relabelled = after(&pod(json!({"app": "pool"})), &monopoly(code), &[]);
        expected["app"] = "agent-1".into();
        assert_eq!(
            (labels(&relabelled), annotations(&relabelled)),
            (&expected, &json!({SAFE_TO_EVICT: "false"}))
        );
    }
    let reusable = pod(json!({"app": "pool", "yr-reuse": "true"}));
    let expected = json!({"app": "pool", "yr-reuse": "true", "schedule-policy": "monopoly"});
    assert_eq!(*labels(&after(&reusable, &monopoly(CREATING), &[])), expected);
    for code in [0, 1, 4, 8, 12, 13] {
        assert_eq!(after(&reusable, &monopoly(code), &[]), reusable);
    }
}

#[test]
fn a_monopoly_pod_ends_with_its_instance() {
    let (pod, delete) = (
        pod(json!({"app": "a"})),
        json!({"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": "u"}}),
    );
    for code in [FATAL, 7, 10] {
        let mut record = monopoly(code);
        assert_eq!(after(&pod, &record, &[]), delete);
        record["functionProxyID"] = "InstanceManagerOwner".into();
        assert_eq!(after(&pod, &record, &[]), pod);
        assert_eq!(after(&pod, &record, &["--deleted"]), delete);
    }
}

#[test]
fn creating_keeps_the_precedence_of_creation() {
    let mut record = monopoly(CREATING);
    record["labels"] = json!(["kept", "bare", "twice:1", "twice:2", "init:listed"]);
    record["createOptions"]["DELEGATE_POD_INIT_LABELS"] = r#"{"init": "wins"}"#.into();
    let relabelled = after(&pod(json!({"kept": "yes", "init": "wins"})), &record, &[]);
    assert_eq!(
        *labels(&relabelled),
        json!({"app": "agent-1", "kept": "yes", "bare": "", "twice": "2", "init": "wins"})
    );
}

#[test]
fn malformed_and_reserved_labels_are_refused() {
    let record = shared("a", RUNNING, &json!({"app": "mine", "a": "b c"}));
    refusal(
        run(&pod(json!({})), Some(&record), &[]),
        &["`app` belongs to the platform", "DELEGATE_POD_LABELS.a\n"],
    );
    refusal(run(&json!({"kind": "Job"}), None, &[]), &["must be `Pod`"]);
}

#[test]
fn long_identities_give_valid_labels_and_annotations() {
    let mut record = monopoly(RUNNING);
    record["functionAgentID"] = format!("function-agent-{}", "a".repeat(62)).into();
    let relabelled = after(&pod(json!({})), &record, &[]);
    let app = labels(&relabelled)["app"].as_str().unwrap();
    assert!(app.len() == 63 && !app.starts_with('-') && app.ends_with("aaaa"));

    let id = "i".repeat(54);
    let claimed = after(&pod(json!({})), &shared(&id, RUNNING, &json!({"a": "b"})), &[]);
    assert!(annotations(&claimed).as_object().unwrap().keys().all(|key| key.len() <= 63));
    assert_eq!(Made::of(run(&claimed, None, &["--live", &id])).objects, [claimed]);
}

#[test]
fn two_instances_share_a_label_until_both_have_ended() {
    let (of_a, of_b) = (json!({"tier": "web", "canary": "yes"}), json!({"tier": "web"}));
    let both =
        after(&after(&pod(json!({})), &shared("a", RUNNING, &of_a), &[]), &shared("b", RUNNING, &of_b), &[]);
    assert_eq!(*labels(&both), of_a);
    let recorded =
        json!({"yr-labels-a": of_a.to_string(), "yr-labels-b": of_b.to_string(), SAFE_TO_EVICT: "false"});
    assert_eq!(*annotations(&both), recorded);

    let only_b = after(&both, &shared("a", FATAL, &json!({"changed": "since"})), &[]);
    assert_eq!((labels(&only_b), annotations(&only_b).get("yr-labels-a")), (&of_b, None));
    let neither = after(&only_b, &shared("b", RUNNING, &of_b), &["--deleted"]);
    assert_eq!((labels(&neither), annotations(&neither)), (&Value::Null, &json!({SAFE_TO_EVICT: "false"})));

    let conflict = shared("c", RUNNING, &json!({"tier": "db"}));
    refusal(run(&only_b, Some(&conflict), &[]), &["the instance `b` needs the label `tier` to be `web`"]);
}

#[test]
fn a_sweep_ends_the_claims_of_unknown_instances() {
    let mut pod = pod(json!({"app": "pool", "tier": "db", "old": "x"}));
    pod["metadata"]["annotations"] =
        json!({"yr-labels-a": r#"{"tier":"web"}"#, "yr-labels-b": r#"{"tier":"db","old":"x","app":"pool"}"#});
    let swept = Made::of(run(&pod, None, &["--live", "a"])).objects.remove(0);
    assert_eq!(*labels(&swept), json!({"app": "pool", "tier": "web"}));
    assert_eq!(*annotations(&swept), json!({"yr-labels-a": r#"{"tier":"web"}"#}));
}

#[test]
fn whatever_instances_do_the_pods_own_labels_come_back() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let own = json!({"app": "pool", "x": "own", "y": "1"});
    for _ in 0..8 {
        let mut current = pod(own.clone());
        for _ in 0..8 {
            let mut pick = |choices: [&'static str; 3]| *choices.choose(&mut random).unwrap();
            let (id, wanted) = (pick(["a", "b", "c"]), json!({pick(["x", "y", "z"]): pick(["1", "1", "2"])}));
            let code = if random.random_bool(0.7) { RUNNING } else { FATAL };
            let outcome = run(&current, Some(&shared(id, code, &wanted)), &[]);
            if !outcome.stderr.contains("needs the label") {
                current = Made::of(outcome).objects.remove(0);
            }
            let claims = annotations(&current).as_object().into_iter().flatten();
            for (_, claim) in claims.filter(|(key, _)| key.starts_with("yr-labels-")) {
                let claim: serde_json::Map<_, _> = serde_json::from_str(claim.as_str().unwrap()).unwrap();
                assert!(claim.iter().all(|(key, value)| labels(&current)[key] == *value), "{current}");
            }
        }
        let swept = Made::of(run(&current, None, &[])).objects.remove(0);
        assert_eq!((labels(&swept), annotations(&swept)), (&own, &json!({SAFE_TO_EVICT: "false"})));
    }
}

#[test]
fn the_claim_of_an_instance_that_has_gone_is_no_conflict() {
    let claimed = after(&pod(json!({})), &shared("a", RUNNING, &json!({"tier": "web"})), &[]);
    let record = shared("b", RUNNING, &json!({"tier": "db"}));
    assert_eq!(*labels(&after(&claimed, &record, &["--live", "c"])), json!({"tier": "db"}));
    refusal(run(&claimed, Some(&record), &["--live", "c,a"]), &["the instance `a` needs"]);
}
