//! The signals that ask a run to stop. SIGHUP is not among them, since catching it would undo `nohup`.

use std::io;

/// What a shell reports for a program that the signal ended.
const AFTER_SIGINT: u8 = 130;
#[cfg(unix)]
const AFTER_SIGTERM: u8 = 143;

/// Once this exists, the signals no longer end the process.
#[cfg(unix)]
pub(crate) struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    pub(crate) fn catch() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    /// Waits for a signal, and returns the exit status that stands for it.
    pub(crate) async fn next(&mut self) -> u8 {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => AFTER_SIGINT,
            _ = terminate.recv() => AFTER_SIGTERM,
        }
    }
}

#[cfg(windows)]
pub(crate) struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    pub(crate) fn catch() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub(crate) async fn next(&mut self) -> u8 {
        self.0.recv().await;
        AFTER_SIGINT
    }
}
