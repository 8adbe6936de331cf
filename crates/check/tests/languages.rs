//! Quantities, names and schedules.

#![allow(clippy::unwrap_used)]

use podwright_check::Quantity;
use podwright_check::cron::Schedule;
use podwright_check::names::Name;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn quantities_are_exact() {
    let nanos = |text: &str| text.parse::<Quantity>().unwrap().nanos();
    assert_eq!(nanos("0.1") + nanos("0.2"), nanos("300m"));
    assert_eq!(nanos("1.5Gi"), nanos("1610612736"));
    assert_eq!(nanos("9007199254740993") - nanos("9007199254740992"), nanos("1"));
    assert_eq!([nanos("1e3"), nanos("1E"), nanos("1e-30")], [nanos("1k"), nanos("1000P"), 1]);
    for malformed in ["", "1000ms", "1GB", "1K", "1 Gi", "1e", "1..2"] {
        assert!(malformed.parse::<Quantity>().is_err(), "{malformed}");
    }
}

#[test]
fn schedules_are_those_of_a_cron_job() {
    for valid in ["*/5 * * * *", "0 0 ? JAN-mar sun", "5/10 1,2 31 2 *", "@every 1h30m", "@weekly"] {
        assert!(Schedule::parse(valid).is_ok(), "{valid}");
    }
    for invalid in ["* * * *", "60 * * * *", "*/0 * * * *", "5-1 * * * *", "0 0 L * *", "@reboot", "@every 5"]
    {
        assert!(Schedule::parse(invalid).is_err(), "{invalid}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_printed_quantity_reads_back_the_same(text in "-?[0-9]{1,12}(\\.[0-9]{1,12})?([numkMG]|[KMG]i|e-?[0-9])?") {
        let amount: Quantity = text.parse().unwrap();
        prop_assume!(amount.units().abs() < i64::MAX.into());
        prop_assert_eq!(amount.to_string().parse(), Ok(amount));
    }

    #[test]
    fn a_label_is_what_its_pattern_matches(valid in "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", stray in "[A-Z_. /é]") {
        prop_assert!(Name::Label.accepts(&valid));
        for invalid in [format!("{valid}{stray}a"), format!("{valid}-"), format!("{valid:a<64}")] {
            prop_assert!(!Name::Label.accepts(&invalid), "{}", invalid);
        }
    }
}
