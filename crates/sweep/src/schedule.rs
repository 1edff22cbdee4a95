//! Sharing one rayon pool between points and their replicas, in bounded memory.
//!
//! The calling thread keeps a few *shifts* queued on the pool. Each claims the next points for some
//! milliseconds and hands them back. A thread that waits on a point's replicas may take up a shift on
//! top of it, so a shift never waits for anything but its own points.

use crate::{Control, Error, Interrupt, Progress, Scenario, SweepPoint};
use crate::{order::Order, point::Terms};
use spikewalk_study::threads::pool;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// How long a shift claims new points. It spreads the cost of handing back over many short ones.
const SHIFT: Duration = Duration::from_millis(10);
/// The longest time between looks at the interrupt.
const TICK: Duration = Duration::from_millis(50);
/// The rows that may wait for an earlier point, which is some 40 MB.
const WAITING_ROWS: usize = 250_000;
/// The rows of the points under way. A net of this size keeps every core busy by itself.
const WORKING_ROWS: usize = 1_000_000;

/// What the caller of a sweep is told.
pub enum Step<'a> {
    /// These points have just finished. It also comes with none, as time passes.
    Finished(&'a [SweepPoint]),
    /// This point is the next in order.
    Next(SweepPoint),
}

pub(super) struct Schedule<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) terms: &'a Terms,
    /// The values of the point at an index.
    pub(super) values: &'a (dyn Fn(u64) -> Vec<f64> + Sync),
    pub(super) threads: Option<usize>,
    /// A guess at the rows of one point.
    pub(super) rows: usize,
}

/// The points that shifts may claim.
struct Queue {
    next: AtomicU64,
    limit: AtomicU64,
    /// The indices, in order, that an earlier run finished.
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
    pub(super) fn run(
        &self,
        order: &mut Order,
        control: Control,
        mut take: impl FnMut(Step) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let pool = pool(self.threads)?;
        let queue = Queue {
            next: order.rest.start.into(),
            limit: 0.into(),
            done: order.waiting().collect(),
            stop: Interrupt::new(),
        };
        let (sender, receiver) = mpsc::channel();
        let (mut shifts, mut rows, mut events) = (0, self.rows.max(1), 0);
        pool.in_place_scope(|scope| {
            let mut direct = || loop {
                (control.progress)(Progress::measuring(order.fraction(), events));
                if control.interrupt.check().is_err() {
                    queue.stop.raise();
                }
                let most = (WORKING_ROWS / rows).clamp(1, 2 * pool.current_num_threads());
                let window = (WAITING_ROWS / rows).max(4 * most) as u64;
                queue.limit.store(order.rest.end.min(order.rest.start + window), Relaxed);
                while shifts < most && queue.is_open() {
                    let (sender, queue) = (sender.clone(), &queue);
                    scope.spawn(move |_| {
                        drop(sender.send(catch_unwind(AssertUnwindSafe(|| self.shift(queue)))))
                    });
                    shifts += 1;
                }
                if shifts == 0 && !queue.is_open() {
                    return Ok(());
                }
                let ended = receiver.recv_timeout(TICK).inspect(|_| shifts -= 1);
                let points = ended.unwrap_or(Ok(Vec::new())).unwrap_or_else(|panic| {
                    queue.stop.raise();
                    resume_unwind(panic)
                });
                take(Step::Finished(&points))?;
                for point in points {
                    (rows, events) = (rows.max(point.rows().len()), events + point.events);
                    order.add(point);
                }
                std::iter::from_fn(|| order.take()).try_for_each(|point| take(Step::Next(point)))?;
            };
            direct().inspect_err(|_| queue.stop.raise())
        })
    }

    /// The points in order, up to the first that an interrupt left undone.
    pub(super) fn collect(&self, order: &mut Order, control: Control) -> Result<Vec<SweepPoint>, Error> {
        let mut points = Vec::new();
        self.run(order, control, |step| {
            if let Step::Next(point) = step {
                points.push(point);
            }
            Ok(())
        })?;
        Ok(points)
    }

    fn shift(&self, queue: &Queue) -> Vec<SweepPoint> {
        let (start, mut points) = (Instant::now(), Vec::new());
        while (points.is_empty() || start.elapsed() < SHIFT)
            && queue.stop.check().is_ok()
            && let Some(index) = queue.claim()
        {
            points.extend(self.terms.evaluate(self.scenario, index, (self.values)(index), &queue.stop));
        }
        points
    }
}
