//! Following the log of one container, through its restarts and through broken connections.

use std::time::Duration;

use http::StatusCode;
use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::timeout;

use super::seen::{Reading, Seen};
use crate::api::{Action, ApiError, Cluster, Failure, Outage, Resource, with_query};
use crate::lines::Lines;
use crate::run::Output;

/// A quiet container cannot be told from a dead connection, except by connecting again.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// The kubelet can take a second to close the log of a container that has ended. Reading it again is faster.
const DRAINED_AFTER: Duration = Duration::from_millis(30);
/// How long a log that is known to hold more may pause, once its container has ended.
const LONGEST_STALL: Duration = Duration::from_secs(2);
/// Up to this many lines are sooner read again than asked about.
const CHEAP_OVERLAP: usize = 500;
const TAIL_LINES: usize = 4;
/// How long to ask again for a finished log that the cluster says it does not have.
const LAST_READ_PATIENCE: Duration = Duration::from_secs(2);

/// Where a container is in its life, as far as its log is concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Life {
    pub(super) restarts: i64,
    pub(super) is_running: bool,
}

/// Copies a container's log to the output.
pub(super) struct Follower<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) output: &'a Output<'a>,
    pub(super) pod: String,
    pub(super) container: String,
    /// Put before each line.
    pub(super) prefix: String,
    pub(super) may_restart: bool,
    pub(super) patience: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// The running attempt, as it is written.
    Live,
    /// What the latest attempt has written so far.
    Latest,
    /// All that the attempt before it wrote.
    Previous,
}

/// How a reading ended, short of an error.
#[derive(PartialEq, Eq)]
enum End {
    Complete,
    Abandoned,
    /// The kubelet sent these words of its own in place of the log.
    Complaint(String),
}

impl Follower<'_> {
    /// Follows until the sender of `life` is dropped, and then reads what is left.
    pub(super) async fn run(self, mut life: watch::Receiver<Life>) -> Result<(), ApiError> {
        let (mut seen, mut outage) = (Seen::default(), Outage::new(Duration::MAX));
        let (mut restarts_read, mut is_complete) = (0, false);
        loop {
            let is_last = life.has_changed().is_err();
            let Life { restarts, is_running } = *life.borrow_and_update();
            if restarts > restarts_read {
                restarts_read = restarts;
                self.read_to_end(Part::Previous, &mut seen, is_complete).await?;
                is_complete = false;
            }
            if is_last || !is_running {
                self.read_to_end(Part::Latest, &mut seen, is_complete).await?;
                is_complete = true;
                if is_last || life.changed().await.is_err() {
                    if (1..=restarts).contains(&seen.stretch_count()) {
                        self.warn_of_loss("the node keeps no log of a try once the next has ended");
                    }
                    return Ok(());
                }
                continue;
            }

            let (mut watcher, count) = (life.clone(), seen.count());
            let moved_on = async move { drop(watcher.changed().await) };
            let end = self.read(Part::Live, &mut seen, moved_on).await;
            is_complete = matches!(end, Ok(End::Complete));
            if seen.count() > count {
                outage.end();
            }
            // Whether the cluster is lost for good is for the watch on the pod to say.
            tokio::select! {
                _ = life.changed() => {}
                _ = outage.pause() => {}
            }
        }
    }

    /// Reads a part that no longer grows. If the cluster has lost it, says so unless it `is_complete`.
    async fn read_to_end(&self, part: Part, seen: &mut Seen, is_complete: bool) -> Result<(), ApiError> {
        let (mut outage, mut absence) = (Outage::new(self.patience), Outage::new(LAST_READ_PATIENCE));
        let cause = loop {
            if part == Part::Latest && self.tail(seen).await.is_some_and(|tail| seen.ends_with(&tail)) {
                return Ok(());
            }
            let count = seen.count();
            let end = self.read(part, seen, std::future::pending::<()>()).await;
            if seen.count() > count {
                outage.end();
            }
            let cause = match end {
                Ok(End::Complete) => return Ok(()),
                Ok(End::Abandoned) => continue,
                Ok(End::Complaint(words)) => words,
                // A node that has gone shows as an internal error, and waiting would not bring it back.
                Err(error)
                    if error.is_transient() && error.code() != Some(StatusCode::INTERNAL_SERVER_ERROR) =>
                {
                    outage.endure(error).await?;
                    continue;
                }
                Err(error) if error.is_not_found() => break error.cause(),
                Err(error) => error.cause(),
            };
            if is_complete || !absence.pause().await {
                break cause;
            }
        };
        if !is_complete {
            self.warn_of_loss(&cause);
        }
        Ok(())
    }

    /// Reads one reply. Once `moved_on` is ready, it is abandoned as soon as it runs dry.
    async fn read(&self, part: Part, seen: &mut Seen, moved_on: impl Future) -> Result<End, ApiError> {
        let mut moved_on = std::pin::pin!(moved_on);
        let path = self.path_of(part, seen);
        let mut stream = tokio::select! {
            stream = self.cluster.stream(Action::READ_LOG, &path) => stream?,
            _ = &mut moved_on => return Ok(End::Abandoned),
        };
        let (mut lines, mut reading) = (Lines::default(), seen.read());
        let (mut has_moved_on, mut tail, mut complaint) = (false, None::<Vec<_>>, None);
        let end = loop {
            let longest_silence = match &tail {
                _ if !has_moved_on => LONGEST_SILENCE,
                Some(tail) if !reading.seen().ends_with(tail) => LONGEST_STALL,
                _ => DRAINED_AFTER,
            };
            let next = tokio::select! {
                next = timeout(longest_silence, stream.next()) => next,
                _ = &mut moved_on, if !has_moved_on => {
                    (has_moved_on, tail) = (true, self.tail(reading.seen()).await);
                    continue;
                }
            };
            match next {
                Ok(Ok(Some(bytes))) => complaint = self.pass_on(lines.push(&bytes), &mut reading).await,
                Ok(Ok(None)) => {
                    // While the container runs, a line without its newline may yet go on.
                    let rest = Some(lines.rest()).filter(|rest| !rest.is_empty());
                    let rest = rest.filter(|rest| part != Part::Live || split_stamp(rest).is_none());
                    let complaint = self.pass_on(rest.into_iter(), &mut reading).await.or(complaint);
                    break Ok(complaint.map_or(End::Complete, End::Complaint));
                }
                Ok(Err(failure)) => break Err(failure),
                Err(_) if part == Part::Live => break Ok(End::Abandoned),
                Err(_) => break Err(Failure::Silent),
            }
        };
        if reading.follows_gap() && !self.may_restart {
            self.warn_of_loss("the node rotated the file between two reads");
        }
        end.map_err(|failure| self.cluster.error(Action::READ_LOG, failure))
    }

    /// The stamps of the log's last lines, if knowing them could save reading a burst a second time.
    async fn tail(&self, seen: &Seen) -> Option<Vec<Timestamp>> {
        if seen.overlap() <= CHEAP_OVERLAP {
            return None;
        }
        let path = self.path(&[("tailLines", &TAIL_LINES.to_string())]);
        let fetch = async {
            let (mut stream, mut text) =
                (self.cluster.stream(Action::READ_LOG, &path).await.ok()?, Vec::new());
            while let Some(bytes) = stream.next().await.ok()? {
                text.extend_from_slice(&bytes);
            }
            text.split_inclusive(|&byte| byte == b'\n')
                .map(|line| Some(split_stamp(line)?.0))
                .collect::<Option<Vec<_>>>()
        };
        let tail = timeout(LONGEST_STALL, fetch).await.ok()??;
        // A reply that was cut short could end at the last line seen.
        (tail.len() == TAIL_LINES).then_some(tail)
    }

    /// Writes the lines that are new. Returns the last line if it is not the container's.
    async fn pass_on<'l>(
        &self,
        lines: impl Iterator<Item = &'l [u8]>,
        reading: &mut Reading<'_>,
    ) -> Option<String> {
        let (mut batch, mut unstamped) = (Vec::new(), None);
        for line in lines {
            let stamped = split_stamp(line);
            unstamped = stamped.is_none().then_some(line);
            if let Some((_, text)) = stamped.filter(|&(stamp, _)| reading.is_new(stamp)) {
                batch.extend_from_slice(self.prefix.as_bytes());
                batch.extend_from_slice(&self.output.mask().bytes(text.strip_suffix(b"\n").unwrap_or(text)));
                batch.push(b'\n');
            }
        }
        self.output.log(&batch).await;
        unstamped.map(|words| String::from_utf8_lossy(words.trim_ascii()).into_owned())
    }

    fn path_of(&self, part: Part, seen: &Seen) -> String {
        let since = seen.resume_from().map(|since| since.to_string()).unwrap_or_default();
        match part {
            Part::Live => self.path(&[("sinceTime", &since), ("follow", "true")]),
            Part::Latest => self.path(&[("sinceTime", &since)]),
            Part::Previous => self.path(&[("previous", "true")]),
        }
    }

    fn path(&self, options: &[(&str, &str)]) -> String {
        let query = [("container", &*self.container), ("timestamps", "true")];
        let path = Resource::POD.object_path(self.cluster.namespace(), &self.pod) + "/log";
        with_query(path, query.iter().chain(options).copied())
    }

    fn warn_of_loss(&self, cause: &str) {
        let Self { pod, container, .. } = self;
        self.output.warn(format_args!("lines of pod/{pod}, container {container}, may be missing: {cause}"));
    }
}

fn split_stamp(line: &[u8]) -> Option<(Timestamp, &[u8])> {
    let (stamp, text) = line.split_at_checked(memchr::memchr(b' ', line)?)?;
    Some((str::from_utf8(stamp).ok()?.parse().ok()?, text.get(1..)?))
}
