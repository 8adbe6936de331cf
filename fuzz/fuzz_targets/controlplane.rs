//! `export controlplane`.

#![no_main]

use podwright_check::Checker;
use podwright_convert::controlplane::{Checked, Options, WorkloadType, export};
use podwright_fuzz::{assert_sound, read};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let options = Options { workload_type: WorkloadType::Auto, ..Options::default() };
    let checker = Checker::default();
    let manifests = read(input).into_iter().map(|document| Checked::new(document, &checker)).collect();
    let exported = export(&manifests, &options);
    assert_sound(&exported.resources, &exported.findings);
});
