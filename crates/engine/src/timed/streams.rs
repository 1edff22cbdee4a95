//! The outside streams that are not Poisson processes of constant rate, and the phases of switching rates.

use super::{
    clocks::{Clocks, Pattern},
    route::Route,
    world::{StreamTimer, World},
};
use crate::signal::Signal;
use rand::RngExt;

impl World {
    /// Does what a timed stream's event does at its source, and schedules its next. Returns the signal
    /// that it sends, which is none if the event was a change of phase.
    #[inline(never)]
    pub(crate) fn renew_stream(&mut self, clocks: &Clocks, index: usize) -> Option<Signal> {
        let (stream, sent) = (&clocks.streams[index], self.streams[index].sent);
        let mut signal = stream.effect.map(|effect| Signal::new(stream.neuron, effect));
        let sent = match &clocks.patterns[stream.pattern as usize] {
            // Of two competing exponential clocks, each comes first with the share of its rate.
            Pattern::Switching(switching) => {
                let (phase, spot) = (switching.phases[sent], self.clock.generator.random::<f64>());
                signal = signal.filter(|_| spot * (1.0 + phase.rate * phase.duration) >= 1.0);
                (sent + usize::from(signal.is_none())) % switching.phases.len()
            }
            _ => sent + 1,
        };
        self.start_stream(clocks, index, 0.0, sent);
        if stream.effect.is_none()
            && let Some(station) = clocks.station_of(stream.neuron)
        {
            self.reschedule(clocks, station, self.potentials[stream.neuron] > 0);
        }
        signal
    }

    /// Schedules the next event of a stream whose last was `age` ago. `sent` is as in [`StreamTimer`].
    pub(super) fn start_stream(&mut self, clocks: &Clocks, index: usize, age: f64, sent: usize) {
        let stream = &clocks.streams[index];
        let due = match &clocks.patterns[stream.pattern as usize] {
            Pattern::Switching(switching) => {
                let phase = switching.phases[sent];
                let signals = if stream.effect.is_some() { phase.rate } else { 0.0 };
                self.clock.next_at_rate(signals + phase.duration.recip(), &clocks.timebase)
            }
            Pattern::Replay(times) => self.clock.next_replayed(times, sent, &clocks.timebase),
            _ => self.clock.next_given_age(clocks, stream.mean, stream.pattern, age),
        };
        self.streams[index] = StreamTimer { started: self.clock.now - age, sent };
        let route = Route::DEPARTURE;
        self.agenda.add(due, (self.neurons + index) as u32, route, clocks.may_file(false, route));
    }
}
