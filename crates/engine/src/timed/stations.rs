//! Neurons whose firing needs more than one plain interval: those with several servers, those whose
//! removals interrupt a service, and those whose rate switches.
//!
//! Such a *station* still has one event on the agenda, for whichever of its units will fire first.

use super::{
    clocks::{Clocks, EXPONENTIAL, Pattern, Station},
    world::World,
};
use rand::RngExt;
use spikewalk_model::gelenbe::Removes;

impl World {
    /// Starts or cancels firing intervals as a change of a neuron's potential demands. If the neuron
    /// `fired`, its event has just come off the agenda.
    #[inline(always)]
    pub(crate) fn follow(&mut self, clocks: &Clocks, neuron: usize, [old, new]: [i64; 2], fired: bool) {
        if !clocks.stations.is_empty()
            && let Some(index) = clocks.station_of(neuron)
        {
            return self.follow_station(clocks, index, [old as u64, new as u64], fired);
        }
        // A firing has used up its neuron's interval; a signal leaves a running one alone.
        self.follow_potential(clocks, neuron, old > 0 && !fired, new);
    }

    #[inline(never)]
    fn follow_station(&mut self, clocks: &Clocks, index: usize, [old, new]: [u64; 2], fired: bool) {
        let station = &clocks.stations[index];
        self.ended.clear();
        let unchanged = if is_memoryless(clocks, station) {
            station.servers.busy(old) == station.servers.busy(new)
        } else {
            let before = self.services[index].next_due();
            if fired {
                self.ended.extend(self.services[index].end_first());
            } else if new < old {
                self.interrupt(station.removes, index, [old, new]);
            }
            self.begin_services(clocks, index, &[]);
            self.services[index].next_due() == before
        };
        if fired || !unchanged {
            self.reschedule(clocks, index, old > 0 && !fired);
        }
    }

    /// Puts a station's next firing on the agenda, in place of any that is `pending`.
    pub(super) fn reschedule(&mut self, clocks: &Clocks, index: usize, pending: bool) {
        let station = &clocks.stations[index];
        if pending {
            self.cancel_firing(station.neuron);
        }
        let busy = station.servers.busy(self.potentials[station.neuron] as u64) as f64;
        if busy == 0.0 {
            return;
        }
        // Servers without a memory add up to one clock that is as many times as fast.
        let due = match &clocks.patterns[station.pattern as usize] {
            _ if station.pattern == EXPONENTIAL => {
                self.clock.now + station.mean * self.clock.exponential() / busy
            }
            Pattern::Renewal(_) => self.services[index].next_due().unwrap_or(f64::INFINITY),
            Pattern::Switching(switching) => {
                let rate = switching.phases[self.firing_phase(clocks, station.neuron)].rate;
                self.clock.next_at_rate(rate * busy, &clocks.timebase)
            }
            pattern => self.clock.next_varying(pattern, station.mean, busy, &clocks.timebase),
        };
        self.add_firing(clocks, station.neuron, self.clock.now, due);
    }

    /// The phase of a neuron's firing rate, which must be one that switches.
    pub(crate) fn firing_phase(&self, clocks: &Clocks, neuron: usize) -> usize {
        clocks.stream_at((neuron, None)).map_or(0, |index| self.streams[index].sent)
    }

    /// Takes units into service while a server is free. The first of them keep the numbers and the
    /// `ages` of services that are carried over.
    pub(super) fn begin_services(&mut self, clocks: &Clocks, index: usize, ages: &[(u64, f64)]) {
        let station = &clocks.stations[index];
        let busy = station.servers.busy(self.potentials[station.neuron] as u64);
        if is_memoryless(clocks, station) {
            return;
        }
        self.is_overloaded |= busy > self.most_pending();
        let mut ages = ages.iter();
        while (self.services[index].len() as u64) < busy.min(self.most_pending()) {
            let (number, age) = ages.next().copied().unwrap_or((self.services[index].begun, 0.0));
            let due = self.clock.next_given_age(clocks, station.mean, station.pattern, age);
            self.services[index].begin(number, self.clock.now - age, due);
        }
    }

    /// Ends the services of those units that a lowering signal has taken, of `old` leaving `new`.
    fn interrupt(&mut self, removes: Removes, index: usize, [old, new]: [u64; 2]) {
        let (services, generator) = (&mut self.services[index], &mut self.clock.generator);
        // The units in service are the oldest.
        let (numbers, taken) = (services.numbers(), old - new);
        match removes {
            Removes::Newest => {
                self.ended.extend(numbers.rev().take(services.len().saturating_sub(new as usize)))
            }
            Removes::Oldest => self.ended.extend(numbers.take(taken as usize)),
            // Selection sampling: each is taken with the share of the rest that is still to be taken.
            Removes::Random => {
                for (number, left) in numbers.zip((1..=old).rev()) {
                    if generator.random_range(0..left) < taken - self.ended.len() as u64 {
                        self.ended.push(number);
                    }
                }
            }
        }
        self.ended.iter().for_each(|&number| services.end(number));
    }
}

fn is_memoryless(clocks: &Clocks, station: &Station) -> bool {
    station.pattern == EXPONENTIAL
        || !matches!(clocks.patterns[station.pattern as usize], Pattern::Renewal(_))
}
