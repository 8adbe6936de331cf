//! Putting users' text into messages.

use std::fmt::{self, Write};

/// Longer text is cut short in a message; the excerpt shows where the rest is.
const LONGEST_QUOTE: usize = 80;

/// Text with control characters and direction overrides written as escapes, so that it stays one inert line.
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

/// [`Printable`] text in backticks, cut short if it is long.
#[derive(Clone, Copy, Debug)]
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_invisible = |c: char| {
            c.is_control()
                || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        };
        if !self.0.contains(is_invisible) {
            return f.write_str(self.0);
        }
        self.0.chars().try_for_each(|c| {
            if is_invisible(c) { write!(f, "{}", c.escape_default()) } else { f.write_char(c) }
        })
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.split_at(self.0.floor_char_boundary(LONGEST_QUOTE)) {
            ("", _) => f.write_str("`\"\"`"),
            (whole, "") => write!(f, "`{}`", Printable(whole)),
            (start, _) => write!(f, "`{}…`", Printable(start)),
        }
    }
}

/// The candidate that `written` is most likely a slip for, if any is close enough to suggest.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Bounds the work for each finding; nobody picks a name by eye from more than this.
    const MOST_CANDIDATES: usize = 200;
    if written.len() > LONGEST_QUOTE {
        return None;
    }
    let fold = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let written = fold(written);
    let allowed = (written.len() + 1) / 4;
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter(|candidate| candidate.len() <= LONGEST_QUOTE)
        .map(|candidate| (candidate, fold(candidate)))
        .filter(|(_, folded)| folded.len().abs_diff(written.len()) <= allowed)
        .map(|(candidate, folded)| (strsim::osa_distance(&written, &folded), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// `` `a`, `b` or `c` ``.
pub fn one_of<'a>(choices: impl IntoIterator<Item = &'a str>) -> String {
    let quoted: Vec<String> = choices.into_iter().map(|choice| Quoted(choice).to_string()).collect();
    match quoted.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}
