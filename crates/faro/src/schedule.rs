//! Runs jobs on several threads, and appends their fragments in source order. The output, and the
//! errors that are reported, are those of a run on one thread.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::Error;
use crate::inspect::Inspector;
use crate::session::{Job, Results, Session};
use crate::worker::{Outcome, Worker};

/// Less input than this does not pay for a thread, which starts with cold caches and no shuffle plans.
const BYTES_PER_THREAD: usize = 256 << 10;
/// A job starts early if it is more than this fraction of one thread's share.
const LARGE_SHARE: usize = 8;
const STACK_BYTES: usize = 8 << 20;

/// The outcomes that wait for an earlier one.
struct Queue<'o, 'a> {
    results: &'o mut Results<'a>,
    jobs: &'o [Job],
    waiting: Vec<Option<Result<Outcome, Error>>>,
    appended: usize,
}

impl Queue<'_, '_> {
    fn deliver(
        &mut self,
        index: usize,
        result: Result<Outcome, Error>,
        worker: &mut Worker,
        inspector: &mut Inspector,
    ) {
        self.waiting[index] = Some(result);
        while let Some(slot) = self.waiting.get_mut(self.appended)
            && let Some(Ok(outcome)) = slot.take_if(|result| result.is_ok())
        {
            match self.results.append(self.jobs[self.appended], outcome, worker, inspector) {
                Ok(()) => self.appended += 1,
                Err(error) => *slot = Some(Err(error)),
            }
        }
    }
}

/// Only a bug in faro ends the run early. Faults in the input are among the results.
pub fn run(session: &Session, jobs: &[Job], results: &mut Results) -> Result<(), Error> {
    let size = |index: usize| match jobs[index] {
        Job::Function(id, _) => {
            session.reader.module().global(id).header().and_then(|f| f.body_size).unwrap_or(0)
                as usize
        }
        Job::ModuleAssembly | Job::Data => 0,
    };
    let total: usize = (0..jobs.len()).map(size).sum();
    let threads = match (session.options.threads, 1 + total / BYTES_PER_THREAD) {
        (Some(asked), _) => asked.get().min(jobs.len()),
        (None, 1) => 1,
        (None, useful) => useful.min(thread::available_parallelism().map_or(1, NonZeroUsize::get)),
    };
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    if threads > 1 {
        let large = total / threads / LARGE_SHARE;
        order.sort_by_key(|&index| std::cmp::Reverse(size(index).max(large)));
    }

    let queue = Mutex::new(Queue {
        results,
        jobs,
        waiting: jobs.iter().map(|_| None).collect(),
        appended: 0,
    });
    let (taken, first_failure) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
    let work = || {
        let (mut worker, mut inspector) =
            (Worker::new(session), Inspector::new(&session.options.inspect));
        while let Some(&index) = order.get(taken.fetch_add(1, Relaxed)) {
            if index < first_failure.load(Relaxed) {
                let result = worker.run(jobs[index], None, &mut inspector);
                if result.is_err() {
                    first_failure.fetch_min(index, Relaxed);
                }
                queue.lock().expect("appending does not panic").deliver(
                    index,
                    result,
                    &mut worker,
                    &mut inspector,
                );
            }
        }
        worker.retire(total);
    };
    thread::scope(|scope| {
        // If the system has no more threads to give, those that it gave do the work.
        let spawn =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        (1..threads).map_while(spawn).for_each(drop);
        work();
    });
    let waiting = queue.into_inner().expect("appending does not panic").waiting;
    waiting.into_iter().flatten().try_for_each(|result| result.map(drop))
}
