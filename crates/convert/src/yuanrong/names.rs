//! Names made from an instance's identity. One that fits is left alone, and any other is shortened
//! to a valid form with a hash of the original, so that different originals stay different.

use podwright_check::names::Name;
use sha2::{Digest, Sha256};

use super::labels::CLAIM_PREFIX;
use crate::random::Random;

const LONGEST: usize = 63;
const HASH_DIGITS: usize = 8;
const RANDOM_DIGITS: usize = 20;

/// `parts` joined by `-`, and then a random part that is never cut.
pub(super) fn pod<'a>(parts: impl IntoIterator<Item = &'a str>, seed: Option<u64>) -> String {
    let written = parts.into_iter().collect::<Vec<_>>().join("-");
    let random = Random::new(seed).text_of(b"0123456789abcdef", RANDOM_DIGITS);
    let stem = replace_others(&written, ".").to_ascii_lowercase();
    let name = format!("{stem}-{random}");
    if name.len() <= LONGEST && Name::Subdomain.accepts(&name) {
        return name;
    }
    let stem: String =
        replace_others(&stem, "").chars().take(LONGEST - RANDOM_DIGITS - HASH_DIGITS - 2).collect();
    format!("{}-{}-{random}", stem.trim_end_matches('-'), hash(&written))
}

/// The `app` label of the pod of this agent. An agent's name ends in its random part, so the end is kept.
pub(super) fn app_label(agent: &str) -> String {
    if Name::LabelValue.accepts(agent) {
        return agent.to_owned();
    }
    let plain = replace_others(agent, "._");
    let end: String = plain.chars().skip(plain.len().saturating_sub(LONGEST - HASH_DIGITS - 1)).collect();
    format!("{}-{end}", hash(agent)).trim_end_matches(['-', '.', '_']).to_owned()
}

/// The key of the annotation that records the labels of this instance.
pub(super) fn claim_key(instance: &str) -> String {
    let key = format!("{CLAIM_PREFIX}{instance}");
    if Name::LabelValue.accepts(&key) {
        return key;
    }
    let start: String = replace_others(&key, "._").chars().take(LONGEST - HASH_DIGITS - 1).collect();
    format!("{start}-{}", hash(instance))
}

/// `text` with `-` for all but ASCII letters, digits and the characters of `kept`.
fn replace_others(text: &str, kept: &str) -> String {
    text.chars().map(|c| if c.is_ascii_alphanumeric() || kept.contains(c) { c } else { '-' }).collect()
}

fn hash(text: &str) -> String {
    Sha256::digest(text).iter().take(HASH_DIGITS / 2).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_identity_gives_valid_names(id in "[a-cA-C0-2./_ éİ-]{1,90}") {
            let name = pod(["function-agent", &id], Some(1));
            prop_assert!(name.len() <= LONGEST && Name::Subdomain.accepts(&name), "{name}");
            prop_assert!(name.ends_with(pod(["x"], Some(1)).trim_start_matches('x')), "{name}");
            prop_assert!(Name::LabelValue.accepts(&app_label(&id)));
            prop_assert!(Name::Qualified.accepts(&claim_key(&id)));
            prop_assert_ne!(claim_key(&format!("{id}a")), claim_key(&format!("{id}b")));
            prop_assert_ne!(app_label(&format!("a{id}")), app_label(&format!("b{id}")));
        }
    }
}
