//! `import yuanrong` and `relabel`. The files are a record, a template, a pod and a pool's record.

#![no_main]

use podwright_check::Checker;
use podwright_convert::Input;
use podwright_convert::yuanrong::{self, Event, Outcome, Platform};
use podwright_fuzz::{assert_showable, assert_sound, assert_valid, assert_writable, files};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [record, template, pod, pool] = files(input);
    let (record, checker) = (Input::new("record", record), Checker::default());

    let pool = (!pool.is_empty()).then(|| Input::new("pool", pool));
    let platform = Platform { pool, seed: Some(1), ..Platform::new(Input::new("template", template)) };
    let imported = yuanrong::import(record.clone(), &platform, &checker);
    assert_sound(&imported.objects, &imported.findings);
    assert_valid(&imported.objects);

    for (is_deleted, live) in [(false, None), (true, None), (false, Some(Vec::new()))] {
        let event = Event { record: Some(record.clone()), is_deleted, live };
        let relabelled = yuanrong::relabel(Input::new("pod", pod), event, &checker);
        assert_showable(&relabelled.findings);
        if let Some(Outcome::Keep(pod)) = &relabelled.outcome {
            assert_writable(pod);
        }
    }
});
