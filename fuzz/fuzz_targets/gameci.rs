//! `import gameci`, with no folder of hooks.

#![no_main]

use podwright_check::Checker;
use podwright_convert::{Input, gameci};
use podwright_fuzz::{assert_sound, assert_valid};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let caller = gameci::Caller { seed: Some(1), ..Default::default() };
    let imported = gameci::import(Input::new("build", input), &caller, &Checker::default());
    assert_sound(&imported.objects, &imported.findings);
    assert_valid(&imported.objects);
});
