//! The schedules that a CronJob accepts.

use std::ops::RangeInclusive;

use podwright_document::Quoted;

/// A CronJob's schedule.
///
/// ```
/// use podwright_check::cron::Schedule;
///
/// assert_eq!(Schedule::parse("@daily"), Ok(Schedule::Fields(["0", "0", "*", "*", "*"])));
/// assert!(Schedule::parse("0 0 * * 7").is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule<'a> {
    /// The minute, hour, day of the month, month and day of the week, as written or as a macro stands for them.
    Fields([&'a str; 5]),
    /// `@every` and a duration such as `1h30m`.
    Every(&'a str),
}

/// Why text is not a [`Schedule`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScheduleError {
    /// It names a time zone.
    #[error("a time zone belongs in `timeZone`")]
    TimeZone,
    /// It starts with `@`, but is no macro.
    #[error("the macros are @hourly, @daily, @midnight, @weekly, @monthly, @yearly, @annually and @every")]
    Macro,
    /// What follows `@every` is no duration.
    #[error("`@every` takes a duration such as `90s` or `1h30m`")]
    Duration,
    /// It has this many fields.
    #[error("it needs 5 fields (minute, hour, day of month, month, day of week), but has {0}")]
    FieldCount(usize),
    /// A part of a field is malformed or out of range.
    #[error("the {unit} {} is not `*`, a value from {} to {} or a rising range, with an optional step above 0", Quoted(part), range.start(), range.end())]
    Part {
        /// Which field.
        unit: &'static str,
        /// The part between commas.
        part: String,
        /// The field's values.
        range: RangeInclusive<i64>,
    },
}

struct Unit {
    name: &'static str,
    range: RangeInclusive<i64>,
    words: &'static [&'static str],
}

const UNITS: [Unit; 5] = [
    Unit { name: "minute", range: 0..=59, words: &[] },
    Unit { name: "hour", range: 0..=23, words: &[] },
    Unit { name: "day of the month", range: 1..=31, words: &[] },
    Unit {
        name: "month",
        range: 1..=12,
        words: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
    },
    Unit { name: "day of the week", range: 0..=6, words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] },
];

impl<'a> Schedule<'a> {
    /// Reads a schedule as the server does.
    pub fn parse(text: &'a str) -> Result<Self, ScheduleError> {
        let fields = match text {
            _ if text.contains("TZ") => return Err(ScheduleError::TimeZone),
            "@yearly" | "@annually" => "0 0 1 1 *",
            "@monthly" => "0 0 1 * *",
            "@weekly" => "0 0 * * 0",
            "@daily" | "@midnight" => "0 0 * * *",
            "@hourly" => "0 * * * *",
            _ if text.starts_with('@') => {
                let duration = text.strip_prefix("@every ").ok_or(ScheduleError::Macro)?;
                return if is_duration(duration) {
                    Ok(Self::Every(duration))
                } else {
                    Err(ScheduleError::Duration)
                };
            }
            _ => text,
        };
        let fields: Vec<&str> = fields.split_whitespace().collect();
        let fields: [&str; 5] =
            fields.try_into().map_err(|fields: Vec<_>| ScheduleError::FieldCount(fields.len()))?;
        for (field, unit) in fields.iter().zip(&UNITS) {
            if let Some(part) = field.split(',').find(|part| !part.is_empty() && !unit.accepts(part)) {
                return Err(ScheduleError::Part {
                    unit: unit.name,
                    part: part.into(),
                    range: unit.range.clone(),
                });
            }
        }
        Ok(Self::Fields(fields))
    }

    /// The five fields with numbers for names and `*` for `?`, which any cron reads. `@every` has no such form.
    ///
    /// ```
    /// use podwright_check::cron::Schedule;
    ///
    /// assert_eq!(Schedule::parse("0 3 ? jan MON-fri").unwrap().to_numeric().unwrap(), "0 3 * 1 1-5");
    /// ```
    pub fn to_numeric(self) -> Option<String> {
        let Self::Fields(fields) = self else { return None };
        let numeric = |(field, unit): (&&str, &Unit)| {
            let plain = field.to_ascii_lowercase().replace('?', "*");
            let named = unit.range.clone().zip(unit.words);
            named.fold(plain, |field, (value, word)| field.replace(word, &value.to_string()))
        };
        Some(fields.iter().zip(&UNITS).map(numeric).collect::<Vec<_>>().join(" "))
    }
}

impl Unit {
    fn accepts(&self, part: &str) -> bool {
        let (span, step) = part.split_once('/').unwrap_or((part, "1"));
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        let is_rising = || self.value(first).zip(self.value(last)).is_some_and(|(first, last)| first <= last);
        step.parse::<i64>().is_ok_and(|step| step > 0) && (matches!(first, "*" | "?") || is_rising())
    }

    fn value(&self, text: &str) -> Option<i64> {
        let named = self.range.clone().zip(self.words).find(|(_, word)| word.eq_ignore_ascii_case(text));
        named.map(|(value, _)| value).or_else(|| text.parse().ok()).filter(|value| self.range.contains(value))
    }
}

/// Go's syntax: numbers, each with a unit.
fn is_duration(text: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut numbers = text.split(|c| !is_numeric(c)).filter(|number| !number.is_empty());
    let mut units = text.split(is_numeric).filter(|unit| !unit.is_empty());
    text == "0"
        || text.starts_with(is_numeric)
            && !text.ends_with(is_numeric)
            && numbers.all(|number| number.parse::<f64>().is_ok())
            && units.all(|unit| matches!(unit, "ns" | "us" | "µs" | "μs" | "ms" | "s" | "m" | "h"))
}
