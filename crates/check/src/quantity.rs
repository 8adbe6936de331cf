//! Amounts such as `500m`, `1.5Gi` and `1e3`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

const NANOS: i128 = 1_000_000_000;
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// From 10^-9 up, in steps of 1000.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// An exact amount. As in Kubernetes, anything finer than `1n` is rounded away from zero.
///
/// Amounts compare by value, and print in the shortest form that keeps their family of suffixes.
/// They saturate near 10^29, ten orders of magnitude above what Kubernetes can count.
///
/// ```
/// use podwright_check::Quantity;
///
/// let memory: Quantity = "3072Mi".parse()?;
/// assert_eq!(memory.to_string(), "3Gi");
/// assert!(memory > "3G".parse()?);
/// # Ok::<(), podwright_check::QuantityError>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    is_binary: bool,
}

/// Why text is not a [`Quantity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantityError {
    /// There is no text.
    #[error("it is empty")]
    Empty,
    /// What follows the number is not a unit.
    #[error("it must be a number, and at most one of m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi or Ei")]
    Suffix,
}

impl Quantity {
    /// Nothing.
    pub const ZERO: Self = Self { nanos: 0, is_binary: false };

    /// This many thousandths, such as millicores.
    pub fn from_millis(millis: i64) -> Self {
        Self { nanos: i128::from(millis) * 1_000_000, is_binary: false }
    }

    /// This many bytes, printed with a binary suffix where one fits.
    pub fn from_bytes(bytes: i64) -> Self {
        Self { is_binary: true, ..Self::from(bytes) }
    }

    /// The amount in billionths, which is exact.
    pub fn nanos(self) -> i128 {
        self.nanos
    }

    /// The amount in thousandths, rounded away from zero.
    pub fn millis(self) -> i128 {
        divide_outward(self.nanos, 1_000_000)
    }

    /// The amount in whole units, rounded away from zero.
    pub fn units(self) -> i128 {
        divide_outward(self.nanos, NANOS)
    }

    /// Whether the amount is a whole number, once rounded to thousandths as the server does.
    pub fn is_whole(self) -> bool {
        self.millis() % 1000 == 0
    }
}

fn divide_outward(amount: i128, divisor: i128) -> i128 {
    amount / divisor + (amount % divisor).signum()
}

impl From<i64> for Quantity {
    fn from(units: i64) -> Self {
        Self { nanos: i128::from(units) * NANOS, is_binary: false }
    }
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        if text.is_empty() {
            return Err(QuantityError::Empty);
        }
        let (whole, rest) = leading_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), leading_digits);
        let (exponent, binary_power) = scale(suffix).ok_or(QuantityError::Suffix)?;

        // Beyond these digits, only whether any is not zero can matter.
        let most = if binary_power == 0 { 10_i128.pow(37) } else { 10_i128.pow(19) };
        let (mut mantissa, mut shift, mut has_more) = (0_i128, exponent + 9 - fraction.len() as i64, false);
        for digit in whole.bytes().chain(fraction.bytes()).map(|byte| i128::from(byte - b'0')) {
            if mantissa < most {
                mantissa = mantissa * 10 + digit;
            } else {
                (shift, has_more) = (shift + 1, has_more || digit != 0);
            }
        }
        let mantissa = (mantissa + i128::from(has_more)).saturating_mul(1 << (10 * binary_power));
        let power = 10_i128.saturating_pow(u32::try_from(shift.unsigned_abs()).unwrap_or(u32::MAX));
        let mut nanos =
            if shift < 0 { divide_outward(mantissa, power) } else { mantissa.saturating_mul(power) };
        if binary_power > 0 {
            nanos = nanos.min(i128::from(i64::MAX) * NANOS);
        }
        Ok(Self { nanos: if text.starts_with('-') { -nanos } else { nanos }, is_binary: binary_power > 0 })
    }
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The powers of 10 and of 1024 that a suffix stands for.
fn scale(suffix: &str) -> Option<(i64, usize)> {
    if let Some(step) = DECIMAL.iter().position(|&unit| unit == suffix) {
        return Some((3 * step as i64 - 9, 0));
    }
    if let Some(power) = BINARY.iter().position(|&unit| unit == suffix) {
        return Some((0, power));
    }
    Some((suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into(), 0))
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut amount, step, units) = match self.nanos {
            0 => return f.write_str("0"),
            nanos if self.is_binary && nanos % NANOS == 0 && nanos.abs() >= 1024 * NANOS => {
                (nanos / NANOS, 1024, &BINARY[..])
            }
            nanos => (nanos, 1000, &DECIMAL[..]),
        };
        let mut units = units.iter().peekable();
        while let Some(unit) = units.next() {
            if amount % step != 0 || units.peek().is_none() {
                return write!(f, "{amount}{unit}");
            }
            amount /= step;
        }
        Ok(())
    }
}

impl std::ops::Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let is_binary = if self.nanos == 0 { other.is_binary } else { self.is_binary };
        Self { nanos: self.nanos.saturating_add(other.nanos).max(-i128::MAX), is_binary }
    }
}

impl std::iter::Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, |sum, amount| sum + amount)
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}
