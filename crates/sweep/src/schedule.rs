//! Sharing one rayon pool between points and their replicas, in bounded memory.
//!
//! The calling thread keeps a few tasks queued on the pool. Each task claims one point after another for
//! some milliseconds, and then sends them all back. Rayon lets a thread that waits for a point's replicas
//! start another task meanwhile, on top of the first. A task that waited for any other task could
//! therefore deadlock, so all waiting is done by the calling thread.

use crate::order::Order;
use crate::point::{Plan, SweepPoint};
use crate::{Control, Error, Interrupt, Progress, Scenario};
use spikewalk_study::threads::pool;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// How long a task goes on claiming points. Short points then share the cost of sending them back.
const TASK_TIME: Duration = Duration::from_millis(10);
/// The longest time between checks of the interrupt.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The most rows that may wait for an earlier point. They take some 40 MB.
const WAITING_ROWS: usize = 250_000;
/// The most rows of all the points under way. A net of this size keeps every core busy by itself.
const WORKING_ROWS: usize = 1_000_000;

/// What the caller of a sweep is told.
pub enum Step<'a> {
    /// These points have just finished, in any order. While none finishes, this comes with an empty
    /// list several times a second.
    Finished(&'a [SweepPoint]),
    /// This point is the next in order.
    Next(SweepPoint),
}

/// Tells `take` that these points have finished, and then gives it each point whose turn has come.
pub(crate) fn hand_over(
    points: Vec<SweepPoint>,
    order: &mut Order,
    take: &mut impl FnMut(Step) -> Result<(), Error>,
) -> Result<(), Error> {
    take(Step::Finished(&points))?;
    points.into_iter().for_each(|point| order.add(point));
    std::iter::from_fn(|| order.take()).try_for_each(|point| take(Step::Next(point)))
}

/// A receiver of steps that keeps the points, in order.
pub(crate) fn gather(points: &mut Vec<SweepPoint>) -> impl FnMut(Step) -> Result<(), Error> {
    |step| {
        if let Step::Next(point) = step {
            points.push(point);
        }
        Ok(())
    }
}

/// The work of doing points on this machine.
pub(crate) struct Schedule<'a> {
    pub(crate) scenario: &'a Scenario,
    pub(crate) plan: &'a Plan,
    /// The values of the point at an index.
    pub(crate) values: &'a (dyn Fn(u64) -> Vec<f64> + Sync),
    pub(crate) threads: Option<usize>,
    /// An estimate of the number of rows of one point.
    pub(crate) rows: usize,
}

/// The points that tasks may claim.
struct Queue {
    next: AtomicU64,
    /// Points from here on must wait, so that few results pile up behind a slow point.
    limit: AtomicU64,
    /// The indices that an earlier attempt finished, in rising order.
    done: Vec<u64>,
    stop: Interrupt,
}

impl Queue {
    fn claim(&self) -> Option<u64> {
        let advance = |next| (next < self.limit.load(Relaxed)).then_some(next + 1);
        std::iter::from_fn(|| self.next.fetch_update(Relaxed, Relaxed, advance).ok())
            .find(|index| self.done.binary_search(index).is_err())
    }

    fn is_open(&self) -> bool {
        self.stop.check().is_ok() && self.next.load(Relaxed) < self.limit.load(Relaxed)
    }
}

impl Schedule<'_> {
    /// Does the points that `order` lacks, until it is complete, `take` fails or the interrupt is raised.
    pub(crate) fn run(
        &self,
        order: &mut Order,
        control: Control,
        mut take: impl FnMut(Step) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let pool = pool(self.threads)?;
        let queue = Queue {
            next: order.rest.start.into(),
            limit: 0.into(),
            done: order.done_early(),
            stop: Interrupt::new(),
        };
        let (sender, receiver) = mpsc::channel();
        let (mut tasks, mut rows, mut events) = (0, self.rows.max(1), 0);
        pool.in_place_scope(|scope| {
            let mut dispatch = || loop {
                (control.progress)(Progress::measuring(order.fraction(), events));
                if control.interrupt.check().is_err() {
                    queue.stop.raise();
                }
                let most_tasks = (WORKING_ROWS / rows).clamp(1, 2 * pool.current_num_threads());
                let window = (WAITING_ROWS / rows).max(4 * most_tasks) as u64;
                queue.limit.store(order.rest.end.min(order.rest.start + window), Relaxed);
                while tasks < most_tasks && queue.is_open() {
                    let (sender, queue) = (sender.clone(), &queue);
                    scope.spawn(move |_| {
                        drop(sender.send(catch_unwind(AssertUnwindSafe(|| self.task(queue)))))
                    });
                    tasks += 1;
                }
                if tasks == 0 && !queue.is_open() {
                    return Ok(());
                }
                let ended = receiver.recv_timeout(POLL_INTERVAL).inspect(|_| tasks -= 1);
                let points = ended.unwrap_or(Ok(Vec::new())).unwrap_or_else(|panic| {
                    queue.stop.raise();
                    resume_unwind(panic)
                });
                for point in &points {
                    rows = rows.max(point.rows().len());
                    events += point.events;
                }
                hand_over(points, order, &mut take)?;
            };
            dispatch().inspect_err(|_| queue.stop.raise())
        })
    }

    fn task(&self, queue: &Queue) -> Vec<SweepPoint> {
        let (start, mut points) = (Instant::now(), Vec::new());
        while (points.is_empty() || start.elapsed() < TASK_TIME)
            && queue.stop.check().is_ok()
            && let Some(index) = queue.claim()
        {
            points.extend(self.plan.evaluate(self.scenario, index, (self.values)(index), &queue.stop));
        }
        points
    }
}
