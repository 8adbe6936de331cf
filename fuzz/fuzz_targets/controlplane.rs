//! `export controlplane`.

#![no_main]

use podwright_check::Checker;
use podwright_convert::controlplane::{Options, WorkloadType, export};
use podwright_fuzz::{assert_sound, read};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let options = Options { workload_type: WorkloadType::Auto, ..Options::default() };
    let exported = export(read(input), &Checker::default(), &options);
    assert_sound(&exported.resources, &exported.findings);
});
