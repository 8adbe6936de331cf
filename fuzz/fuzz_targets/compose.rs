//! Profiles, merging and drift. The files are a template, overlays, values and a profile or a built-in's name.

#![no_main]

use std::sync::LazyLock;

use podwright_check::Checker;
use podwright_compose::merge::NodeAffinityPolicy;
use podwright_compose::{Composition, Parameters, Profile, Refusal, Request, plain};
use podwright_document::{Node, has_errors};
use podwright_fuzz::{assert_showable, assert_sound, files, trees};

static BUILT_IN: LazyLock<Vec<Profile>> =
    LazyLock::new(|| Profile::built_in_names().map(|name| Profile::load(name).unwrap()).collect());

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [template, overlays, values, profile] = files(input);
    let (objects, overlays) = (trees(template), trees(overlays));
    assert_outcome(plain(objects.clone(), &overlays, NodeAffinityPolicy::Intersect, &Checker::default()));

    let mut parameters = Parameters::default();
    for values in trees(values) {
        if let Err(refusal) = parameters.set_all(&values) {
            assert_showable(&refusal.findings);
        }
    }
    let request =
        Request { overlays, parameters, ..Request::new(objects.into_iter().next().unwrap_or_default()) };
    match BUILT_IN.iter().find(|built_in| built_in.name() == profile) {
        Some(profile) => apply(profile, request),
        None => match Profile::parse("profile", profile) {
            Ok(profile) => apply(&profile, request),
            Err(refusal) => assert_showable(&refusal.findings),
        },
    }
});

fn apply(profile: &Profile, request: Request) {
    let (template, parameters, checker) = (&request.template, &request.parameters, Checker::default());
    assert_showable(&profile.check(template, parameters, &checker).findings);
    for object in assert_outcome(profile.compose(request.clone(), &checker)) {
        assert_showable(&profile.drift(&object, template, parameters));
        // An object differs from itself in nothing, but lacks a server's `uid` and keeps its warnings.
        let mut changes = profile.drift(&object, &object, parameters);
        changes.retain(|change| change.field.to_string() != "metadata.uid");
        assert!(!has_errors(&changes), "{changes:?}");
    }
}

fn assert_outcome(outcome: Result<Composition, Refusal>) -> Vec<Node> {
    let (objects, findings) =
        outcome.map_or_else(|refusal| (Vec::new(), refusal.findings), |made| (made.objects, made.findings));
    assert_sound(&objects, &findings);
    objects
}
