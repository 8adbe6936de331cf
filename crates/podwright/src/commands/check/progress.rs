//! A count on the terminal, for a run that is taking a while.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Progress {
    /// Never, unless standard error is a terminal.
    due: Option<Instant>,
    /// Of what is on the screen.
    width: usize,
}

impl Progress {
    pub(super) fn start() -> Self {
        Self { due: io::stderr().is_terminal().then(|| Instant::now() + DELAY), width: 0 }
    }

    pub(super) fn show(&mut self, resources: usize) {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            self.due = Some(Instant::now() + INTERVAL);
            self.replace(&format!("Checking: {resources} resources so far"));
        }
    }

    pub(super) fn clear(&mut self) {
        if self.width > 0 {
            self.replace("");
        }
    }

    fn replace(&mut self, line: &str) {
        let width = std::mem::replace(&mut self.width, line.len());
        // Progress that cannot be shown is no failure.
        let _ = write!(io::stderr(), "{line:width$}\r");
    }
}
