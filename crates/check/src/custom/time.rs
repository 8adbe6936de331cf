//! Dates, times and durations as the server reads them.

use jiff::Timestamp;
use jiff::civil::Date;

pub(super) const SECOND: i64 = 1_000_000_000;
pub(super) const MINUTE: i64 = 60 * SECOND;
pub(super) const HOUR: i64 = 60 * MINUTE;

/// The short names of each unit, what its longer names start with, and its length.
const WORDED_UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "nano", 1),
    (&["us", "µs"], "micro", 1_000),
    (&["ms"], "milli", 1_000_000),
    (&["s"], "sec", SECOND),
    (&["m"], "min", MINUTE),
    (&["h", "hr"], "hour", HOUR),
    (&["d"], "day", 24 * HOUR),
    (&["w", "wk"], "week", 7 * 24 * HOUR),
];

/// `2025-01-31`.
pub(super) fn date(text: &str) -> Option<Date> {
    matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _]).then(|| text.parse().ok())?
}

/// RFC 3339 in either case, with any offset that has the right shape.
pub(super) fn is_date_time(text: &str) -> bool {
    let number = |digits: &[u8], most: &[u8]| digits.iter().all(u8::is_ascii_digit) && digits <= most;
    let mut parts = text.split(['t', 'T']);
    let (Some(_), Some(time)) = (parts.next().and_then(date), parts.next()) else { return false };
    let clock = match time.as_bytes() {
        [clock @ .., b'z' | b'Z'] => clock,
        [clock @ .., b'+' | b'-', a, b, b':', c, d] if number(&[*a, *b, *c, *d], b"9999") => clock,
        _ => return false,
    };
    let &[h, hh, b':', m, mm, b':', s, ss, ref fraction @ ..] = clock else { return false };
    number(&[h, hh], b"23")
        && number(&[m, mm], b"59")
        && number(&[s, ss], b"59")
        && fraction.len() != 1
        && fraction.iter().skip(1).all(u8::is_ascii_digit)
}

/// RFC 3339 as Go reads it, which is in capitals.
pub(super) fn timestamp(text: &str) -> Option<Timestamp> {
    text.parse().ok().filter(|_| is_date_time(text) && !text.contains(['t', 'z']))
}

/// The nanoseconds in Go's `1h30m` or `-1.5s`.
pub(super) fn go_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0_i128;
    loop {
        let (whole, after) = take(rest, |c| c.is_ascii_digit());
        let (fraction, after) =
            after.strip_prefix('.').map_or(("", after), |after| take(after, |c| c.is_ascii_digit()));
        let (unit, after) = take(after, |c| !c.is_ascii_digit() && c != '.');
        let unit = match unit {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            _ => return None,
        };
        let whole: u64 = if whole.is_empty() { 0 } else { whole.parse().ok()? };
        let part = fraction.bytes().rfold(0, |part, digit| (part + i64::from(digit - b'0') * unit) / 10);
        total = total.checked_add(i128::from(whole) * i128::from(unit) + i128::from(part))?;
        rest = after;
        if rest.is_empty() {
            return i64::try_from(if text.starts_with('-') { -total } else { total }).ok();
        }
    }
}

/// The nanoseconds in a field of the format `duration`, which may also be like `2 weeks`.
///
/// The server takes any text that has a number and a unit somewhere in it.
pub(super) fn duration(text: &str) -> Option<i64> {
    go_duration(text).or_else(|| {
        let (mut total, mut rest) = (None, text);
        while !rest.is_empty() {
            let (count, after) = take(take(rest, |c| !c.is_ascii_digit()).1, |c| c.is_ascii_digit());
            let (word, after) = take(after.trim_ascii_start(), |c| c.is_ascii_alphabetic() || c == 'µ');
            let word = word.to_ascii_lowercase();
            let unit = WORDED_UNITS
                .iter()
                .find(|(short, long, _)| short.contains(&&*word) || word.starts_with(long));
            if let Some(&(.., unit)) = unit {
                total = Some(count.parse::<i64>().ok()?.wrapping_mul(unit).wrapping_add(total.unwrap_or(0)));
            }
            rest = after;
        }
        total
    })
}

fn take(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}
