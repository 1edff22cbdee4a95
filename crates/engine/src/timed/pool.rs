//! The Poisson streams from outside, which add up to one stream.

use super::{calendar::Pending, clock::Clock, clocks::Clocks, route::Route};

const BATCH: usize = 32;
const NONE: Pending = Pending { bits: f64::INFINITY.to_bits(), rank: 0, route: Route::DEPARTURE };

/// The pool's next few arrivals. They do not depend on the state, so they need no place on the agenda,
/// and a big net draws them in batches.
#[derive(Debug, Clone)]
pub(crate) struct Pool {
    arrivals: [Pending; BATCH],
    next: usize,
    count: usize,
}

impl Pool {
    /// A pool from which nothing comes until it is [restarted](Self::restart).
    pub(super) const STOPPED: Self = Self { arrivals: [NONE; BATCH], next: 0, count: 1 };

    /// The next arrival, or with `ahead` some later one. Its time is infinite if there is none.
    #[inline(always)]
    pub(crate) fn peek(&self, ahead: usize) -> Pending {
        self.arrivals[(self.next + ahead) % BATCH]
    }

    /// Moves on from the arrival that is due now.
    #[inline(always)]
    pub(crate) fn advance(&mut self, clocks: &Clocks, clock: &mut Clock) {
        match &clocks.pool {
            // While the table stays in the cache, a lone draw overlaps with the event's other work.
            Some(pool) if !clocks.is_big() => {
                let route = clocks.routes.draw(pool.routes, &mut clock.generator);
                let time = clock.now + pool.mean * clock.exponential();
                self.arrivals[0] = Pending { bits: time.to_bits(), rank: 0, route };
            }
            _ if self.next + 1 < self.count => self.next += 1,
            _ => self.restart(clocks, clock),
        }
    }

    /// Draws a batch of arrivals from now on.
    #[inline(never)]
    pub(super) fn restart(&mut self, clocks: &Clocks, clock: &mut Clock) {
        let Some(pool) = &clocks.pool else { return };
        (self.next, self.count) = (0, if clocks.is_big() { BATCH } else { 1 });
        let (arrivals, mut time) = (&mut self.arrivals[..self.count], clock.now);
        for arrival in arrivals.iter_mut() {
            time += pool.mean * clock.exponential();
            arrival.bits = time.to_bits();
        }
        // In a loop of their own, the look-ups in a large table overlap.
        for arrival in arrivals {
            arrival.route = clocks.routes.draw(pool.routes, &mut clock.generator);
        }
    }

    pub(super) fn set_back(&mut self, shift: f64) {
        for arrival in &mut self.arrivals[self.next..self.count] {
            arrival.bits = (arrival.time() - shift).to_bits();
        }
    }
}
