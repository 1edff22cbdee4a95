//! The loop for a net in which many steps need a time, as when most synapses have delays.
//!
//! Each block of steps gets times, and is merged with the calendar's spikes without a branch. A spike
//! with a long delay cannot arrive within the *lookahead*, so the loop only notes it, and files the
//! spikes of a whole lookahead together.

use super::{
    apply::Untimed,
    bounded::Potentials,
    cell::{Step, Timed},
    gaps,
    table::{BLOCK, Block, Table},
    transitions::{OUTSIDE, Transitions},
};
use crate::{
    memory, outside,
    queue::Stretch,
    signal::{Rules, Signal, State},
    timed::{Pending, World},
    work::Work,
};
use rand::RngExt;
use spikewalk_model::gelenbe::Effect;
use spikewalk_stats::{Generator, Halt, Interrupt};
use std::hint::select_unpredictable;

/// A block of steps with their times, and room for one more that never comes.
struct Ticks {
    steps: [Step; BLOCK + 1],
    times: [f64; BLOCK + 1],
    count: usize,
    next: usize,
    /// The places of the steps whose spikes are yet to be filed. It doubles as scratch space.
    noted: [u16; BLOCK],
}

pub(super) fn run(
    table: &Table,
    rules: &impl Rules,
    stretch: &mut Stretch<'_, '_, ()>,
    (gap, work): (&mut usize, &mut Work),
    interrupt: &Interrupt,
) -> Result<(), Halt> {
    let (transitions, timebase) = (&table.transitions, &stretch.clocks.timebase);
    let (mean_gap, lookahead) =
        (timebase.scale / table.total_rate(), transitions.plan.lookahead * timebase.scale);
    let mut block = Block::new();
    let (steps, times) = ([Step::default(); BLOCK + 1], [f64::INFINITY; BLOCK + 1]);
    let mut ticks = Ticks { steps, times, count: 0, next: 0, noted: [0; BLOCK] };
    while stretch.poll(work, interrupt)? {
        let clock = &mut stretch.world.clock;
        if ticks.next == ticks.count {
            let wanted = ((stretch.timeline.end - clock.now) / mean_gap + 4.0) as u64;
            let drawn = table.draw(wanted, &mut block, gap, &mut clock.generator).as_slice();
            (ticks.next, ticks.count) = (0, drawn.len());
            ticks.steps[..drawn.len()].copy_from_slice(drawn);
            gaps::fill(
                &mut ticks.times[..ticks.count],
                clock.now,
                mean_gap,
                &mut block.bytes,
                &mut clock.generator,
            );
            ticks.times[ticks.count] = f64::INFINITY;
            if transitions.plan.thins {
                let (start, now) = (clock.time(timebase), clock.now);
                ticks.thin(transitions, |time| start + (time - now) / timebase.scale, &mut clock.generator);
            }
        }

        // The margin keeps a rounded arrival time from falling before the end of its batch.
        let (now, last) = (clock.now, ticks.times[ticks.count - 1]);
        let stop = stretch.timeline.alarm.min(stretch.world.agenda.first_outside_calendar());
        let soonest = stop.min(now + 0.99 * lookahead);
        let limit = soonest.min(stretch.world.agenda.sorted_until(now));
        let noted = ticks.merge(stretch.world, transitions, rules, limit.min(last.next_up()), work);
        ticks.file(noted, stretch);

        if ticks.next == ticks.count {
            stretch.world.clock.now = last;
        } else if ticks.times[ticks.next] < limit {
            let step = ticks.steps[ticks.next];
            let Some(Timed::Route(route)) = step.timed() else { unreachable!("the merge takes any other") };
            stretch.world.clock.now = ticks.times[ticks.next];
            stretch.take_tick(rules, step.source(), route);
            ticks.next += 1;
            work.effort.steps += 1;
            work.effort.events += 1;
        } else if limit < stop {
            stretch.world.clock.now = limit;
        } else if !stretch.stop_at(limit, rules, work)? {
            break;
        } else if stretch.world.clock.now < limit {
            // The clock was set back. The steps that were drawn ahead have had no effect, and can go.
            ticks.next = ticks.count;
        }
    }
    Ok(())
}

impl Ticks {
    /// Lewis and Shedler's thinning (1979): a stream whose rate varies ticks at its peak rate, and each
    /// tick counts with the share of that rate which holds at its time.
    fn thin(
        &mut self,
        transitions: &Transitions,
        model_time: impl Fn(f64) -> f64,
        generator: &mut Generator,
    ) {
        let mut count = 0;
        for (place, step) in self.steps[..self.count].iter().enumerate() {
            self.noted[count % BLOCK] = place as u16;
            count += usize::from(step.is_thinned());
        }
        for place in self.noted[..count].iter().map(|&place| usize::from(place)) {
            let step = self.steps[place];
            let Some(Timed::Thinned(route)) = step.timed() else { continue };
            let signal = route.direct_signal();
            let stream = outside::stream_of(&transitions.net, signal);
            let share = outside::share_of_peak(stream.timing, model_time(self.times[place]));
            let counts = share >= 1.0 || generator.random::<f64>() < share;
            self.steps[place] =
                select_unpredictable(counts, transitions.sending(step.source(), signal), transitions.idle());
        }
    }

    /// Applies the steps and the calendar's spikes before `limit` in order of time, up to the first step
    /// that involves the agenda. Returns how many steps it has noted.
    #[inline(never)]
    fn merge(
        &mut self,
        world: &mut World,
        transitions: &Transitions,
        rules: &impl Rules,
        limit: f64,
        work: &mut Work,
    ) -> usize {
        let World { potentials, clock, agenda, neurons, .. } = world;
        let spikes = agenda.calendar.as_ref().map_or(&[Pending::NEVER][..], |calendar| &calendar.today);
        let (outside, limit) = (transitions.first_own_cell(), limit.to_bits());
        let (mut next, mut spike, mut noted, mut sends) = (self.next, spikes.len() - 1, 0, 0);
        Potentials::with(potentials, |potentials| {
            let mut state = Untimed { potentials, generator: &mut clock.generator };
            loop {
                let (tick_time, arrival) = (self.times[next].to_bits(), spikes[spike]);
                let is_tick = tick_time < arrival.bits;
                if tick_time.min(arrival.bits) >= limit {
                    break;
                }
                // An arrival is a step from the outside, and a step that is noted sends its spike there.
                let outside = outside + next % OUTSIDE;
                let arrival = Step::new(outside, arrival.route.direct_signal());
                let step = select_unpredictable(is_tick, self.steps[next], arrival);
                if step.stops() && state.potential(state.index(step.source())) > 0 {
                    break;
                }
                let Signal { target, step: units } = step.signal_or(Signal::new(outside, Effect::Raise));
                let sent = state.fire(state.index(step.source()));
                let signal = Signal { target: state.index(target), step: units };
                rules.deliver(&mut state, signal, sent);
                self.noted[noted % BLOCK] = next as u16;
                noted += usize::from(sent & step.is_timed());
                sends += u64::from(sent);
                (next, spike) = (next + usize::from(is_tick), spike - usize::from(!is_tick));
            }
        });
        let arrived = spikes.len() - 1 - spike;
        agenda.calendar.iter_mut().for_each(|calendar| calendar.today.truncate(spike + 1));
        potentials[*neurons] += noted as i64 - arrived as i64;
        work.effort.steps += (next - self.next + arrived) as u64;
        work.effort.events += sends - arrived as u64;
        self.next = next;
        noted
    }

    /// Launches the spikes of the steps that were noted.
    fn file(&self, noted: usize, stretch: &mut Stretch<'_, '_, ()>) {
        let places = self.noted[..noted].iter().map(|&place| usize::from(place));
        let delayed = stretch.clocks.delayed.as_ptr();
        places.clone().for_each(|place| memory::prefetch(delayed.wrapping_add(self.steps[place].number())));
        for place in places {
            stretch.world.clock.now = self.times[place];
            stretch.world.launch(stretch.clocks, self.steps[place].number());
        }
    }
}
