//! A schedule's numeric form is a schedule too, and is its own numeric form.

#![no_main]

use podwright_check::cron::Schedule;

libfuzzer_sys::fuzz_target!(|input: &str| {
    match Schedule::parse(input).map(Schedule::to_numeric) {
        Ok(Some(numeric)) => assert_eq!(Schedule::parse(&numeric).unwrap().to_numeric().unwrap(), numeric),
        Ok(None) => assert!(input.starts_with("@every ")),
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
});
