//! Work on all cores, with results in the order of the tasks and few of them in memory.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::num::NonZero;
use std::sync::LazyLock;
use std::thread;

use crossbeam_channel::{Sender, bounded, unbounded};

/// Enough to keep every core busy while one slow task holds up the results behind it.
const TASKS_PER_CORE: usize = 4;
/// As much as a main thread has, so that no input works on one thread and fails on another.
const STACK_BYTES: usize = 8 << 20;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// `work(item)` for each item, in order. A few items are done on the calling thread alone.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    const ITEMS_PER_TASK: usize = 64;
    let mut results = Vec::with_capacity(items.len());
    let work = |task: &[T]| task.iter().map(&work).collect::<Vec<_>>();
    let Ok(()) = for_each_in_order(items.chunks(ITEMS_PER_TASK), work, |mut done| {
        results.append(&mut done);
        Ok::<_, Infallible>(())
    });
    results
}

/// Passes `work(task)` to `consume` for each task, in order.
///
/// The calling thread draws the tasks, consumes the results and works in between. It is joined by one
/// thread for each further task, up to the number of cores, so a single task costs no thread.
pub(crate) fn for_each_in_order<T: Send, U: Send, E>(
    tasks: impl Iterator<Item = T>,
    work: impl Fn(T) -> U + Sync,
    mut consume: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    // A result has no receiver once `consume` has failed.
    let run = |(task, reply): (T, Sender<U>)| drop(reply.send(work(task)));
    let mut tasks = tasks.fuse().enumerate();
    thread::scope(|scope| {
        let (queue, jobs) = unbounded();
        let mut replies = VecDeque::new();
        loop {
            while (replies.len() < 2 || replies.len() < *CORES * TASKS_PER_CORE)
                && let Some((index, task)) = tasks.next()
            {
                let (reply, receiver) = bounded(1);
                drop(queue.send((task, reply)));
                replies.push_back(receiver);
                if index > 0 && index < *CORES {
                    let (jobs, helper) = (jobs.clone(), thread::Builder::new().stack_size(STACK_BYTES));
                    // If no thread can be had, this one does the work.
                    drop(helper.spawn_scoped(scope, move || jobs.into_iter().for_each(run)));
                }
            }
            let Some(reply) = replies.pop_front() else { return Ok(()) };
            while reply.is_empty()
                && let Ok(job) = jobs.try_recv()
            {
                run(job);
            }
            // Only a panic leaves no result, and the scope passes that on.
            reply.recv().map_or(Ok(()), &mut consume)?;
        }
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn results_keep_their_order_and_few_tasks_are_drawn_ahead() {
        let (drawn, mut results) = (Cell::new(0), Vec::new());
        let tasks = (0..2000_usize).inspect(|_| drawn.set(drawn.get() + 1));
        let uneven = |task: usize| (0..task % 7).map(|_| thread::yield_now()).count() * 10_000 + task;
        let outcome = for_each_in_order(tasks, uneven, |result| {
            assert!(drawn.get() - results.len() <= *CORES * TASKS_PER_CORE);
            results.push(result % 10_000);
            Ok::<_, ()>(())
        });
        assert_eq!((outcome, results), (Ok(()), (0..2000).collect()));
    }

    #[test]
    fn a_failure_ends_endless_tasks() {
        let outcome = for_each_in_order(0.., |task| task, |task| if task < 50 { Ok(()) } else { Err(task) });
        assert_eq!(outcome, Err(50));
    }

    #[test]
    fn one_task_runs_on_the_calling_thread() {
        let outcome = for_each_in_order([()].into_iter(), |()| thread::current().id(), Err);
        assert_eq!(outcome, Err(thread::current().id()));
    }
}
