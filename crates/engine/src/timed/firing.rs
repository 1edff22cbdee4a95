//! Starts and cancels the neurons' firing intervals.

use super::{
    agenda::{First, Slot},
    calendar::Pending,
    clocks::Clocks,
    route::Route,
    world::{NOT_RUNNING, World},
};
use crate::memory;
use spikewalk_stats::Generator;

impl World {
    /// Starts or cancels a neuron's firing interval, as its new potential demands. `running` tells whether
    /// it has one.
    #[inline(always)]
    pub(super) fn follow_potential(&mut self, clocks: &Clocks, neuron: usize, running: bool, potential: i64) {
        if (potential > 0) == running {
            return;
        }
        match clocks.neurons.get(neuron) {
            Some(source) if !running && source.pattern == clocks.commonest.0 => {
                let due = self.clock.next_common(clocks, source.mean);
                self.add_firing(clocks, neuron, self.clock.now, due);
            }
            _ => self.follow_otherwise(clocks, neuron, running),
        }
    }

    /// The rarer cases, apart so that the loops stay small.
    #[inline(never)]
    fn follow_otherwise(&mut self, clocks: &Clocks, neuron: usize, running: bool) {
        if !clocks.fires(neuron) {
            return;
        }
        if running {
            self.cancel_firing(neuron);
        } else {
            let source = &clocks.neurons[neuron];
            let due = self.clock.next(clocks, source.mean, source.pattern);
            self.add_firing(clocks, neuron, self.clock.now, due);
        }
    }

    pub(super) fn cancel_firing(&mut self, neuron: usize) {
        let timer = &mut self.timers[neuron];
        timer.due = NOT_RUNNING;
        if timer.slot != Slot::CALENDAR {
            self.agenda.cancel(timer.slot);
        }
    }

    /// Puts the end of a neuron's interval on the agenda.
    #[inline(always)]
    pub(super) fn add_firing(&mut self, clocks: &Clocks, neuron: usize, started: f64, due: f64) {
        let (rank, may_file) = (neuron as u32, clocks.needs_time.is_none());
        let filed = Pending { bits: due.to_bits(), rank, route: Route::UNDRAWN };
        // The route of an event that is filed is drawn when its day is opened.
        let slot = match self.agenda.calendar.is_some() && may_file && self.agenda.file(filed) {
            true => Slot::CALENDAR,
            false => {
                let route = self.take_route(clocks, neuron);
                self.agenda.add(due, rank, route, may_file)
            }
        };
        let timer = &mut self.timers[neuron];
        (timer.started, timer.due, timer.slot) = (started, filed.bits, slot);
    }

    /// The route of a neuron's next spike. It was drawn ahead, so that waiting for the table holds nothing up.
    #[inline(always)]
    fn take_route(&mut self, clocks: &Clocks, neuron: usize) -> Route {
        let (choice, generator) = (clocks.neurons[neuron].routes, &mut self.clock.generator);
        match std::mem::replace(&mut self.timers[neuron].route, clocks.routes.draw(choice, generator)) {
            Route::UNDRAWN => {
                std::hint::cold_path();
                clocks.routes.draw(choice, generator)
            }
            route => route,
        }
    }

    /// The earliest event on the agenda if it is at `limit` or sooner; otherwise one at some later time.
    #[inline(always)]
    pub(crate) fn first(&mut self, clocks: &Clocks, limit: f64) -> First {
        self.agenda.first(limit, |today| draw_routes(today, clocks, &mut self.clock.generator))
    }

    /// Ends the interval of a firing that has come off the agenda. Returns `false` if it was cancelled.
    #[inline(always)]
    pub(crate) fn end_interval(&mut self, firing: First) -> bool {
        firing.slot != Slot::CALENDAR || {
            let timer = &mut self.timers[firing.rank as usize];
            // A cancelled interval may end at the very time of the one that replaced it, but only one counts.
            let stands = timer.slot == Slot::CALENDAR && timer.due == firing.bits;
            timer.due = if stands { NOT_RUNNING } else { timer.due };
            stands
        }
    }

    /// Starts to load what a neuron's next change will need.
    #[inline(always)]
    pub(crate) fn prefetch(&self, clocks: &Clocks, neuron: usize) {
        memory::prefetch(self.potentials.as_ptr().wrapping_add(neuron));
        memory::prefetch(self.timers.as_ptr().wrapping_add(neuron));
        memory::prefetch(clocks.neurons.as_ptr().wrapping_add(neuron));
    }
}

/// Draws the routes of a day's firings. The look-ups overlap, which matters if the table outgrows the cache.
#[inline(never)]
fn draw_routes(today: &mut [Pending], clocks: &Clocks, generator: &mut Generator) {
    for event in today {
        if let Some(source) = clocks.neurons.get(event.rank as usize) {
            event.route = clocks.routes.draw(source.routes, generator);
            if !clocks.delayed.is_empty() {
                memory::prefetch(clocks.delayed.as_ptr().wrapping_add(event.route.delayed().unwrap_or(0)));
            }
        }
    }
}
