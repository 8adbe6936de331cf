//! `import juju` and its `--upgrade`. The files are a pod spec and its resources.

#![no_main]

use podwright_check::Checker;
use podwright_convert::{Input, juju};
use podwright_fuzz::{assert_sound, assert_valid, files};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [spec, resources] = files(input);
    let spec = Input::new("spec", spec);
    let resources = (!resources.is_empty()).then(|| Input::new("resources", resources));

    let upgraded = juju::upgrade(spec.clone(), resources.clone(), &Checker::default());
    assert_sound(&upgraded.objects, &upgraded.findings);

    let imported = juju::import(spec, resources, &juju::Application::new("web", "shop"), Checker::default());
    assert_sound(&imported.objects, &imported.findings);
    assert_valid(&imported.objects);
});
