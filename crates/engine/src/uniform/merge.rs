//! Applies a block's steps and the calendar's spikes in order of time, without a branch on which is next.
//!
//! A spike that is fired along a long delay is only marked, and filed with the others after the batch. That
//! is exact, since a batch is no longer than the lookahead, within which no such spike can arrive.

use super::{
    apply::Untimed, bounded::Potentials, cell::Move, table::BLOCK, ticks::Ticks, transitions::OWN_CELLS,
};
use crate::{
    signal::{Rules, Sender, Signal, State},
    timed::{Clocks, Pending, World},
    work::Work,
};
use rand::Rng;
use std::hint::select_unpredictable;

/// Scratch space for the spikes of one batch.
pub(super) struct Merge {
    /// The first of the engine's own cells.
    outside: usize,
    /// The places in the block of the steps that fired them.
    places: [u16; BLOCK],
    flights: [Pending; BLOCK],
}

impl Merge {
    pub(super) fn new(outside: usize) -> Self {
        Self { outside, places: [0; BLOCK], flights: [Pending::default(); BLOCK] }
    }

    /// Takes all that comes before `limit`, or before the first step that involves the agenda at once. It
    /// leaves the clock to be set.
    pub(super) fn run(
        &mut self,
        ticks: &mut Ticks,
        (world, counts): (&mut World, &mut [f64]),
        (clocks, rules): (&Clocks, &impl Rules),
        limit: f64,
        work: &mut Work,
    ) {
        let first = ticks.next;
        let [sent, arrived, launched] = self.apply(ticks, (world, counts), rules, limit);
        work.effort.steps += (ticks.next - first + arrived) as u64;
        work.effort.events += (sent - arrived) as u64;
        if clocks.delayed.is_empty() {
            return;
        }
        let places = self.places[..launched].iter().map(|&place| usize::from(place) % BLOCK);
        let spikes = places.map(|place| (ticks.times[place], ticks.steps[place].number()));
        world.launch_all(clocks, spikes, &mut self.flights);
        world.potentials[world.neurons] += launched as i64 - arrived as i64;
    }

    /// Returns how many signals were sent, how many of those came from the calendar, and how many are yet to
    /// be launched along long delays.
    #[inline(never)]
    fn apply<R: Rules>(
        &mut self,
        ticks: &mut Ticks,
        (world, counts): (&mut World, &mut [f64]),
        rules: &R,
        limit: f64,
    ) -> [usize; 3] {
        let World { potentials, clock, agenda, .. } = world;
        let spikes = agenda.calendar.as_ref().map_or(&[Pending::NEVER][..], |calendar| &calendar.today);
        let (mut next, mut spike, mut sent_count, limit) = (ticks.next, spikes.len() - 1, 0, limit.to_bits());
        let mut launched = 0;
        let last_cell = 4 * (self.outside + OWN_CELLS.len() - 1) as u32;
        Potentials::with(potentials, |potentials| {
            let mut state = Untimed { potentials, generator: &mut clock.generator, counts, luck: 0 };
            loop {
                let (tick_time, arrival) = (ticks.times[next].to_bits(), spikes[spike]);
                let is_tick = tick_time < arrival.bits;
                if select_unpredictable(is_tick, tick_time, arrival.bits) >= limit {
                    break;
                }
                let taken = select_unpredictable(is_tick, ticks.moves[next], Move::of_spike(arrival));
                let (flags, Signal { target, step }) = (taken.source().min(last_cell), taken.signal());
                let source = state.index(flags as usize / 4);
                if flags & 2 != 0 && state.potential(source) > 0 {
                    break;
                }
                if R::NEEDS_LUCK {
                    state.luck = state.generator.next_u32() as u8;
                }
                let (sent, signal) =
                    (rules.tick(&mut state, source), Signal { target: state.index(target), step });
                rules.deliver(&mut state, Sender(source.into()), signal, sent);
                self.places[launched % BLOCK] = next as u16;
                launched += (flags & u32::from(sent)) as usize;
                sent_count += usize::from(sent);
                (next, spike) = (next + usize::from(is_tick), spike - usize::from(!is_tick));
            }
        });
        let arrived = spikes.len() - 1 - spike;
        agenda.calendar.iter_mut().for_each(|calendar| calendar.today.truncate(spike + 1));
        ticks.next = next;
        [sent_count, arrived, launched]
    }
}
