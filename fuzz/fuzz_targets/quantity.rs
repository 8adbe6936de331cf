//! Quantities print as what they are, and sums keep their order.

#![no_main]

use podwright_check::Quantity;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut sum = Quantity::ZERO;
    for amount in input.split(' ').filter_map(|word| word.parse::<Quantity>().ok()) {
        assert_eq!(amount.to_string().parse(), Ok(amount));
        assert_eq!(amount.units().signum(), amount.millis().signum());
        assert!(if amount < Quantity::ZERO { sum + amount <= sum } else { sum + amount >= sum });
        sum = sum + amount;
    }
    assert!(sum.to_string().parse::<Quantity>().is_ok());
});
