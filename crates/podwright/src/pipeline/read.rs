//! Spreading files, and the documents of large ones, over all cores.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use podwright_document::{Source, Sources};

use super::Resource;
use super::stream::{self, Documents, Stream};
use crate::input::{Input, Unreadable};
use crate::parallel::for_each_in_order;

/// A task is about a millisecond of work, which makes handing it over cheap.
const FILES_PER_TASK: usize = 64;
const BYTES_PER_TASK: usize = 96 << 10;
const DOCUMENTS_PER_TASK: usize = 512;
/// The trees of this much text fit in the processor's cache.
const BYTES_PER_RUN: usize = 48 << 10;
/// A larger file is cut into several tasks.
const SMALL_FILE_BYTES: u64 = 256 << 10;
const USUAL_FILE_BYTES: usize = 8 << 10;

/// An input of a run.
pub(super) struct Feed {
    pub(super) input: Input,
    /// All that is reported of a file that is not read.
    pub(super) passed_over: Option<Box<Resource>>,
    stream: Option<Box<Mutex<Stream>>>,
}

/// What the inputs are read for.
#[derive(Clone, Copy)]
pub(super) enum Pass {
    Verdicts,
    /// Streams give only what may be a definition, and lose nothing by it.
    Definitions,
    /// Only files in folders are read.
    Surroundings,
}

/// What came of some consecutive documents of one input.
pub(super) type Part<U> = Result<Vec<U>, Unreadable>;

/// Passes every document through `prepare`, and each input's next few through `work`, on any core. Then calls
/// `consume` with what that made, in input order.
///
/// A task reads all of its files, and prepares a run of documents before it works on any. Staying with one
/// kind of work for a while keeps its code in the processor's cache, which saves about a tenth of the time.
pub(super) fn for_each_batch<'f, P, U: Send, E>(
    feeds: &'f [Feed],
    pass: Pass,
    prepare: impl Fn(Arc<Source>) -> P + Sync,
    work: impl Fn(&Input, &mut dyn Iterator<Item = P>) -> Vec<U> + Sync,
    mut consume: impl FnMut(&'f Feed, Part<U>) -> Result<(), E>,
) -> Result<(), E> {
    let work_on_batch = |input: &Input, batch: io::Result<Vec<Arc<Source>>>| -> Part<U> {
        let batch = batch.map_err(|error| input.unreadable(error))?;
        let count = batch.len();
        Ok(work(input, &mut in_runs(batch, &prepare).take(count)))
    };
    let work_on_small = |feeds: &'f [Feed]| {
        let (mut bytes, mut sources) = (Vec::with_capacity(USUAL_FILE_BYTES), Vec::new());
        let counts: Vec<_> =
            feeds.iter().map(|feed| feed.read_if_small(pass, &mut bytes, &mut sources)).collect();
        let mut prepared = in_runs(sources, &prepare);
        let mut work_on_file = |input: &Input, count: usize| -> Part<U> {
            let mut own = prepared.by_ref().take(count);
            let made = work(input, &mut own);
            own.for_each(drop);
            Ok(made)
        };
        let part = |(feed, count): (&'f Feed, Option<_>)| {
            (feed, count.map(|count| work_on_file(&feed.input, count)))
        };
        feeds.iter().zip(counts).map(part).collect::<Vec<_>>()
    };
    for_each_in_order(feeds.chunks(FILES_PER_TASK), work_on_small, |files| {
        files.into_iter().try_for_each(|(feed, part)| match part {
            Some(part) => consume(feed, part),
            None => for_each_in_order(
                batches(feed.open(pass)),
                |batch| work_on_batch(&feed.input, batch),
                |part| consume(feed, part),
            ),
        })
    })
}

fn in_runs<P>(sources: Vec<Arc<Source>>, prepare: impl Fn(Arc<Source>) -> P) -> impl Iterator<Item = P> {
    let (mut sources, mut run) = (sources.into_iter(), VecDeque::new());
    std::iter::from_fn(move || {
        let mut bytes = if run.is_empty() { 0 } else { BYTES_PER_RUN };
        while bytes < BYTES_PER_RUN
            && let Some(source) = sources.next()
        {
            bytes += source.text().len();
            run.push_back(prepare(source));
        }
        run.pop_front()
    })
}

impl Feed {
    pub(super) fn new(input: Input, passed_over: Option<Resource>) -> Self {
        let is_stream = match &input {
            Input::Stdin => true,
            Input::Named(path) => !path.is_file(),
            Input::Found(_) => false,
        };
        let stream = is_stream.then(|| Box::new(Mutex::new(Stream::new(input.clone()))));
        Self { input, passed_over: passed_over.map(Box::new), stream }
    }

    /// Adds the documents of a small file to `sources`, and returns their number. `bytes` is only for its room.
    fn read_if_small(
        &self,
        pass: Pass,
        bytes: &mut Vec<u8>,
        sources: &mut Vec<Arc<Source>>,
    ) -> Option<usize> {
        let is_wanted =
            matches!((pass, &self.input), (Pass::Verdicts | Pass::Definitions, _) | (_, Input::Found(_)));
        if self.passed_over.is_some() || !is_wanted {
            return Some(0);
        }
        // An error is met again, and reported, when the file is read as a large one.
        let file = File::open(self.input.path().filter(|_| self.stream.is_none())?).ok()?;
        bytes.clear();
        let size = file.take(SMALL_FILE_BYTES).read_to_end(bytes).ok()?;
        ((size as u64) < SMALL_FILE_BYTES).then(|| {
            let before = sources.len();
            sources.extend(Sources::new(self.input.name(), bytes.as_slice()).flatten());
            sources.len() - before
        })
    }

    fn open(&self, pass: Pass) -> Documents<'_> {
        let Some(stream) = &self.stream else { return stream::open(&self.input) };
        let lock = || stream.lock().unwrap_or_else(PoisonError::into_inner);
        match pass {
            Pass::Definitions => lock().take_definitions(),
            Pass::Verdicts | Pass::Surroundings => Box::new(std::iter::from_fn(move || lock().next())),
        }
    }
}

fn batches(documents: Documents<'_>) -> impl Iterator<Item = io::Result<Vec<Arc<Source>>>> {
    let mut documents = documents.fuse().peekable();
    std::iter::from_fn(move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BYTES_PER_TASK
            && batch.len() < DOCUMENTS_PER_TASK
            && let Some(Ok(source)) = documents.next_if(Result::is_ok)
        {
            bytes += source.text().len();
            batch.push(source);
        }
        if batch.is_empty() { documents.next()?.err().map(Err) } else { Some(Ok(batch)) }
    })
}
