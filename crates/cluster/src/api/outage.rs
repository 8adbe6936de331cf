//! Trying again while the server is out of reach.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::ApiError;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// A run of failures with no success in between.
pub(crate) struct Outage {
    patience: Duration,
    since: Option<Instant>,
}

impl Outage {
    pub(crate) fn new(patience: Duration) -> Self {
        Self { patience, since: None }
    }

    /// Repeats a request that is safe to repeat, until it is answered or `patience` runs out.
    pub(crate) async fn outlast<T, F>(patience: Duration, request: impl Fn() -> F) -> Result<T, ApiError>
    where
        F: Future<Output = Result<T, ApiError>>,
    {
        let mut outage = Self::new(patience);
        loop {
            match request().await {
                Ok(reply) => return Ok(reply),
                Err(error) => outage.endure(error).await?,
            }
        }
    }

    /// Returns when it is time to try again, or gives the error back if that is of no use.
    pub(crate) async fn endure(&mut self, error: ApiError) -> Result<(), ApiError> {
        if error.is_transient() && self.pause().await { Ok(()) } else { Err(error) }
    }

    /// Pauses for as long as the outage has lasted, within bounds. False once patience has run out.
    pub(crate) async fn pause(&mut self) -> bool {
        let lasted = self.since.get_or_insert_with(Instant::now).elapsed();
        let left = self.patience.saturating_sub(lasted);
        sleep(lasted.clamp(FIRST_PAUSE, LONGEST_PAUSE).min(left)).await;
        !left.is_zero()
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.since.is_some()
    }

    pub(crate) fn end(&mut self) {
        self.since = None;
    }
}
