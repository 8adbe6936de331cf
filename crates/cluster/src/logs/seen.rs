//! Telling new lines from replayed ones.
//!
//! A log can be resumed only from a whole second, so some lines come again. Their timestamps tell them
//! apart, but two lines can share one, and those of stdout and stderr can be slightly out of order. So
//! the stamps of the last few seconds are all kept, and anything older counts as seen.

use std::collections::{HashMap, VecDeque};

use jiff::Timestamp;

/// How many seconds a line's stamp may lag behind that of the line before it.
const DISORDER: i64 = 1;

/// The lines of one container that have been passed on.
#[derive(Debug, Default)]
pub(super) struct Seen {
    stretches: Vec<Stretch>,
    count: u64,
}

/// Lines that follow each other without a gap. A restart or a rotated file begins another stretch.
#[derive(Debug)]
struct Stretch {
    first: Timestamp,
    latest: Timestamp,
    recent: VecDeque<Timestamp>,
}

/// One reading of the log.
#[derive(Debug)]
pub(super) struct Reading<'a> {
    seen: &'a mut Seen,
    /// Settled by the first line.
    stretch: Option<usize>,
    /// Lines from before this second were passed on by an earlier reading.
    old_before: i64,
    /// So were this many lines with each of these stamps.
    replays: HashMap<Timestamp, usize>,
    follows_gap: bool,
}

impl Seen {
    /// Where a reading must start, to overlap the last lines seen.
    pub(super) fn resume_from(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.stretches.iter().map(Stretch::window_start).max()?).ok()
    }

    /// How many lines that were passed on a new reading would bring again.
    pub(super) fn overlap(&self) -> usize {
        self.stretches.last().map_or(0, |stretch| stretch.recent.len())
    }

    /// Whether `tail`, the stamps of a log's last lines, shows that all of the log was passed on.
    pub(super) fn ends_with(&self, tail: &[Timestamp]) -> bool {
        // Stamps that repeat in a pattern would also match a few lines too early.
        let is_telling = tail.last().is_some_and(|last| tail.first().is_some_and(|first| first < last))
            && tail.is_sorted();
        let recent = self.stretches.last().into_iter().flat_map(|stretch| stretch.recent.iter().rev());
        is_telling && recent.take(tail.len()).eq(tail.iter().rev())
    }

    /// How many lines there were.
    pub(super) fn count(&self) -> u64 {
        self.count
    }

    /// At least one for each try that was read and had something to say.
    pub(super) fn stretch_count(&self) -> i64 {
        self.stretches.len().try_into().unwrap_or(i64::MAX)
    }

    pub(super) fn read(&mut self) -> Reading<'_> {
        Reading {
            seen: self,
            stretch: None,
            old_before: i64::MIN,
            replays: HashMap::new(),
            follows_gap: false,
        }
    }
}

impl Stretch {
    fn window_start(&self) -> i64 {
        self.latest.as_second() - DISORDER
    }

    fn push(&mut self, stamp: Timestamp) {
        self.first = self.first.min(stamp);
        self.latest = self.latest.max(stamp);
        self.recent.push_back(stamp);
        let window_start = self.window_start();
        while self.recent.pop_front_if(|old| old.as_second() < window_start).is_some() {}
    }
}

impl Reading<'_> {
    /// Whether the next line of this reading, which has this stamp, has yet to be passed on.
    pub(super) fn is_new(&mut self, stamp: Timestamp) -> bool {
        let stretch = self.stretch.unwrap_or_else(|| self.begin(stamp));
        if stamp.as_second() < self.old_before {
            return false;
        }
        if let Some(count) = self.replays.remove(&stamp) {
            self.replays.extend((count > 1).then_some((stamp, count - 1)));
            return false;
        }
        if self.replays.is_empty() {
            // All replays are past, so an old stamp now means that the node's clock was set back.
            self.old_before = i64::MIN;
        }
        if let Some(stretch) = self.seen.stretches.get_mut(stretch) {
            stretch.push(stamp);
        }
        self.seen.count += 1;
        true
    }

    /// What has been passed on, by this reading too.
    pub(super) fn seen(&self) -> &Seen {
        self.seen
    }

    /// Whether the reading did not join up with what was seen before it.
    pub(super) fn follows_gap(&self) -> bool {
        self.follows_gap
    }

    fn begin(&mut self, stamp: Timestamp) -> usize {
        let stretches = &mut self.seen.stretches;
        let known =
            stretches.iter().enumerate().find(|(_, known)| (known.first..=known.latest).contains(&stamp));
        if let Some((index, stretch)) = known {
            self.old_before = stretch.window_start();
            for &old in stretch.recent.iter().filter(|old| old.as_second() >= self.old_before) {
                *self.replays.entry(old).or_default() += 1;
            }
            return *self.stretch.insert(index);
        }
        self.follows_gap = !stretches.is_empty();
        stretches.push(Stretch { first: stamp, latest: stamp, recent: VecDeque::new() });
        *self.stretch.insert(stretches.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn at(millisecond: i64) -> Timestamp {
        Timestamp::from_millisecond(1_000_000 + millisecond).unwrap()
    }

    /// The positions of the new lines among the first `count` that a kubelet would send.
    fn read(seen: &mut Seen, log: &[Timestamp], since: Option<Timestamp>, count: usize) -> Vec<usize> {
        let sent = (0..log.len()).filter(|&line| Some(log[line]) >= since).take(count);
        let mut reading = seen.read();
        sent.filter(|&line| reading.is_new(log[line])).collect()
    }

    proptest! {
        #[test]
        fn every_line_is_passed_on_once_however_the_stream_is_cut(
            steps in prop::collection::vec((prop_oneof![Just(0), 0..900_i64], prop_oneof![Just(0), 0..300_i64]), 0..80),
            cuts in prop::collection::vec((0..40_usize, any::<bool>()), 0..10),
        ) {
            let mut clock = 0;
            let log: Vec<_> = steps.iter().map(|&(step, lag)| { clock += step; at(clock - lag) }).collect();
            let (mut seen, mut passed) = (Seen::default(), Vec::new());
            for (count, resumes) in cuts.into_iter().chain([(usize::MAX, true)]) {
                let since = seen.resume_from().filter(|_| resumes);
                passed.extend(read(&mut seen, &log, since, count));
            }
            prop_assert_eq!(passed, (0..log.len()).collect::<Vec<_>>());
        }

        #[test]
        fn a_tail_vouches_only_for_a_log_that_was_read_to_its_end(
            mut stamps in prop::collection::vec(0..4_i64, 4..12),
            unread in 0..3_usize,
        ) {
            stamps.sort_unstable();
            let log: Vec<_> = stamps.into_iter().map(at).collect();
            let (mut seen, tail) = (Seen::default(), &log[log.len() - 3..]);
            read(&mut seen, &log, None, log.len() - unread);
            prop_assert_eq!(seen.ends_with(tail), unread == 0 && tail[0] < tail[2]);
        }
    }

    #[test]
    fn an_attempt_can_be_finished_after_the_next_was_begun() {
        let (first, second) = ([0, 10, 5000].map(at), [9000, 9010].map(at));
        let mut seen = Seen::default();
        assert_eq!(read(&mut seen, &first, None, 1), [0]);
        assert_eq!(read(&mut seen, &second, None, 1), [0]);
        assert_eq!(read(&mut seen, &first, None, 9), [1, 2]);
        let since = seen.resume_from();
        assert_eq!(read(&mut seen, &second, since, 9), [1]);
    }

    #[test]
    fn a_rotated_file_is_a_gap_and_loses_none_of_its_own_lines() {
        let mut seen = Seen::default();
        read(&mut seen, &[0, 10].map(at), None, 2);
        let mut reading = seen.read();
        assert!(reading.is_new(at(30)) && reading.follows_gap());
    }
}
