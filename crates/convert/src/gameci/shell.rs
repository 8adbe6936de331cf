//! The shell text of a Job.
//!
//! A shell does not act on a signal while it waits for a command, so the user's text runs in a
//! background worker and the first shell only passes signals on. Each piece of that text is quoted and
//! evaluated on its own: an open quote or here-document in one cannot swallow the next.

const PRELUDE: &str = include_str!("prelude.sh");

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
        let mut lines = vec![PRELUDE.trim_end().to_owned(), print(&format!("--- start: {}", self.title))];
        lines.extend(self.dump_hiding.iter().map(|secrets| {
            let masks: String = secrets.iter().map(|name| quote(&format!("{name}=***")) + " ").collect();
            format!("env -- {masks}env")
        }));
        lines.push(format!("podwright_after_hooks={}", self.after.len()));
        lines.extend((1..).zip(&self.after).map(|(n, hook)| format!("podwright_after_{n}={}", code(hook))));

        lines.push("(\ntrap podwright_finish EXIT".into());
        lines.push("trap 'podwright_stop_on_failure $?; exit 143' TERM".into());
        // `eval ... || exit` would switch off a `set -e` in the text.
        lines.extend(
            self.before.iter().map(|hook| format!("eval {}\npodwright_stop_on_failure $?", code(hook))),
        );
        lines.push(format!("eval {}\npodwright_finish\n) &", code(&self.command)));
        // The signal may come before this shell has learnt the worker's id.
        lines.push(
            "podwright_worker=$!\n[ -z \"$podwright_stopped\" ] || podwright_pass_on\npodwright_wait".into(),
        );
        if !self.after.is_empty() {
            lines.push("# After `exec`, or `exit` with its own EXIT trap, the worker ran no hooks.".into());
            lines.push("if [ -z \"$podwright_hooks_started\" ]; then".into());
            lines.push("  (:; podwright_finish) &\n  podwright_worker=$!\n  podwright_wait\nfi".into());
        }
        lines.push(print(&format!("--- end: {}", self.title)));
        lines.push(print(&format!("---{}", self.log_id)));
        lines.push("exit $podwright_status\n".into());
        lines.join("\n")
    }
}

fn print(line: &str) -> String {
    format!("printf '%s\\n' {}", quote(line))
}

/// The argument of `eval`, which some shells would take for an option if it began with a hyphen.
pub(super) fn code(word: &str) -> String {
    word.strip_prefix("'-").map_or_else(|| word.to_owned(), |rest| format!("' -{rest}"))
}

/// One shell word that stands for exactly `text`.
pub(super) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
