//! Spreading files, and the documents of large ones, over all cores.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use podwright_document::{Source, Sources};

use crate::input::{Input, Unreadable};
use crate::parallel::for_each_in_order;

/// A task is about a millisecond of work, which makes handing it over cheap.
const FILES_PER_TASK: usize = 32;
const BYTES_PER_TASK: usize = 96 << 10;
/// A larger file is cut into several tasks.
const SMALL_FILE_BYTES: u64 = 256 << 10;

/// What came of some consecutive documents of one input.
pub(super) type Part<U> = Result<Vec<U>, Unreadable>;

/// Calls `work` for every document, on any core, and `consume` with what it made, in input order.
pub(super) fn for_each_document<U: Send, E>(
    inputs: &[Input],
    work: impl Fn(&Input, &Arc<Source>, &mut Vec<U>) + Sync,
    mut consume: impl FnMut(&Input, Part<U>) -> Result<(), E>,
) -> Result<(), E> {
    let work_on = |input: &Input, sources: io::Result<Vec<Arc<Source>>>| -> Part<U> {
        let mut made = Vec::new();
        for source in sources.map_err(|error| input.unreadable(error))? {
            work(input, &source, &mut made);
        }
        Ok(made)
    };
    let work_if_small = |input| (input, read_if_small(input).map(|sources| work_on(input, sources)));
    for_each_in_order(
        inputs.chunks(FILES_PER_TASK),
        |inputs| inputs.iter().map(work_if_small).collect::<Vec<_>>(),
        |files| {
            files.into_iter().try_for_each(|(input, part)| match part {
                Some(part) => consume(input, part),
                None => match input.open() {
                    Ok(sources) => for_each_in_order(
                        batches(sources),
                        |batch| work_on(input, batch),
                        |part| consume(input, part),
                    ),
                    Err(unreadable) => consume(input, Err(unreadable)),
                },
            })
        },
    )
}

/// Reads a small file in a single call.
fn read_if_small(input: &Input) -> Option<io::Result<Vec<Arc<Source>>>> {
    let path = input.path()?;
    let size = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    (1..=SMALL_FILE_BYTES).contains(&size).then(|| {
        let mut bytes = Vec::with_capacity(size as usize);
        File::open(path)?.take(size).read_to_end(&mut bytes)?;
        Sources::new(input.name(), bytes.as_slice()).collect()
    })
}

fn batches(
    sources: impl Iterator<Item = io::Result<Arc<Source>>>,
) -> impl Iterator<Item = io::Result<Vec<Arc<Source>>>> {
    let mut sources = sources.peekable();
    std::iter::from_fn(move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BYTES_PER_TASK
            && let Some(Ok(source)) = sources.next_if(Result::is_ok)
        {
            bytes += source.text().len();
            batch.push(source);
        }
        if batch.is_empty() { sources.next()?.err().map(Err) } else { Some(Ok(batch)) }
    })
}
