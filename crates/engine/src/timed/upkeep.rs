//! What is done to a world between its events: setting the clock back, rebuilding the agenda, and changes
//! from outside the model.

use super::{
    agenda::Agenda,
    clocks::Clocks,
    pool::Pool,
    world::{FIRST_FLIGHT, World},
};
use spikewalk_stats::Halt;

impl World {
    /// Sets a potential from outside the model, and wakes a net that had come to rest.
    pub(crate) fn set_potential(&mut self, clocks: &Clocks, neuron: usize, potential: i64) {
        // A stretch without events may have ended many laps on. If the clock cannot be set back that
        // far, the next event reports it.
        if self.clock.now > clocks.timebase.lap_end() {
            self.set_back(clocks).ok();
        }
        let old = std::mem::replace(&mut self.potentials[neuron], potential);
        self.follow(clocks, neuron, [old, potential], false);
        if self.pool.peek(0).time() == f64::INFINITY {
            self.pool.restart(clocks, &mut self.clock);
        }
    }

    /// Sets the clock back by whole laps, with all the times that refer to it, and returns by how much.
    #[cold]
    pub(crate) fn set_back(&mut self, clocks: &Clocks) -> Result<f64, Halt> {
        let shift = self.clock.set_back(&clocks.timebase)?;
        self.move_events(clocks, self.agenda.emptied(self.clock.now, shift), shift);
        self.pool.set_back(shift);
        self.services.iter_mut().for_each(|services| services.set_back(shift));
        self.streams.iter_mut().for_each(|stream| stream.started -= shift);
        for flight in &mut self.random_flights {
            (flight.started, flight.due) = (flight.started - shift, flight.due - shift);
        }
        Ok(shift)
    }

    /// Moves the events to an agenda that suits their recent flow better, if there is one.
    pub(crate) fn review_agenda(&mut self, clocks: &Clocks) {
        // Beside a table, even a few spikes in flight are best merged from a calendar.
        if let Some(empty) = self.agenda.review(self.clock.now, clocks.needs_time.as_ref().map(|_| 2)) {
            self.move_events(clocks, empty, 0.0);
        }
    }

    /// Stops the outside streams of a net in which they can no longer change anything.
    pub(crate) fn stop_streams(&mut self, clocks: &Clocks) {
        self.pool = Pool::STOPPED;
        if !clocks.streams.is_empty() {
            self.agenda = Agenda::new(clocks.has_ties, self.clock.now);
        }
    }

    /// Moves the events that still stand to an empty agenda, and takes `shift` off their times.
    fn move_events(&mut self, clocks: &Clocks, empty: Agenda, shift: f64) {
        let flow = empty.offered;
        let mut events: Vec<_> = std::mem::replace(&mut self.agenda, empty).events().collect();
        events.retain(|&event| event.rank as usize >= self.neurons || self.end_interval(event));
        for event in events {
            let (rank, due) = (event.rank as usize, event.time() - shift);
            if rank < self.neurons {
                self.add_firing(clocks, rank, self.timers[rank].started - shift, due);
            } else {
                self.agenda.add(
                    due,
                    event.rank,
                    event.route,
                    clocks.may_file(event.rank >= FIRST_FLIGHT, event.route),
                );
            }
        }
        // Events that were only moved are no part of the flow.
        self.agenda.offered = flow;
    }
}
