//! The shell text of a Job.
//!
//! A shell does not act on a signal while it waits for a command, so the user's text runs in a
//! background worker and the first shell only passes signals on. Each piece of that text is quoted and
//! evaluated on its own: an open quote or here-document in one cannot swallow the next.

/// Calls the functions `podwright_part_<n>` in turn: the command with its `before` hooks, then each `after` hook.
const RUNNER: &str = include_str!("runner.sh");

/// What a Job runs, before escaping for Kubernetes. The hooks and the command are quoted shell words.
pub(super) struct Script<'a> {
    pub(super) title: &'a str,
    pub(super) log_id: &'a str,
    /// Prints the environment first, without the values of these variables.
    pub(super) dump_hiding: Option<Vec<&'a str>>,
    pub(super) before: Vec<String>,
    pub(super) command: String,
    pub(super) after: Vec<String>,
}

impl Script<'_> {
    pub(super) fn text(&self) -> String {
        let mut lines = vec![print(&format!("--- start: {}", self.title))];
        lines.extend(self.dump_hiding.iter().map(|secrets| {
            let masks: String = secrets.iter().map(|name| quote(&format!("{name}=***")) + " ").collect();
            format!("env -- {masks}env")
        }));
        lines.push(part(1, &self.before, &self.command));
        lines.extend((2..).zip(&self.after).map(|(number, hook)| part(number, &[], hook)));
        lines.push(format!("podwright_parts={}", 1 + self.after.len()));
        lines.push(RUNNER.trim_end().to_owned());
        lines.push(print(&format!("--- end: {}", self.title)));
        lines.push(print(&format!("---{}", self.log_id)));
        lines.push("exit \"$podwright_status\"\n".into());
        lines.join("\n")
    }
}

/// A function for the runner to call, which runs `command` unless one of the hooks `before` it fails.
fn part(number: usize, before: &[String], command: &str) -> String {
    // `eval ... || exit` would switch off a `set -e` in the text.
    let guarded = |hook: &String| format!("  {}\n  podwright_stop_on_failure \"$?\"\n", eval(hook));
    let before: String = before.iter().map(guarded).collect();
    format!("podwright_part_{number}() {{\n{before}  {}\n  podwright_go_on\n}}", eval(command))
}

fn print(line: &str) -> String {
    format!("printf '%s\\n' {}", quote(line))
}

/// The command that runs a quoted `word`, which some shells would take for an option after a hyphen.
pub(super) fn eval(word: &str) -> String {
    word.strip_prefix("'-").map_or_else(|| format!("eval {word}"), |rest| format!("eval ' -{rest}"))
}

/// One shell word that stands for exactly `text`.
pub(super) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
