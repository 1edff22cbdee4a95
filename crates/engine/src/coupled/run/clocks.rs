//! When the clocks of two coupled nets strike next.

use super::Run;
use crate::coupled::{
    luck::Purpose,
    plan::Times,
    state::{Due, Shared},
};
use rand::RngExt;
use rand_distr::Exp1;

impl Run<'_> {
    pub(super) fn start_clocks(&mut self) {
        if self.plan.tick_interval.is_finite() {
            self.next_tick = self.after(self.plan.tick_interval);
        }
        for clock in 0..self.timers.len() as u32 {
            self.follow_rate(clock);
            self.schedule_switch(clock);
            (0..2).for_each(|design| self.schedule_step(design, clock));
        }
        for (design, tables) in (0..).zip(&self.plan.designs) {
            for station in 0..tables.stations.len() as u32 {
                self.nets[usize::from(design)].begin_services(design, tables, station, &mut self.shared);
            }
            (0..tables.streams.len() as u32).for_each(|stream| self.schedule_stream(design, stream));
        }
    }

    /// The end of an exponential wait that starts now, and has this mean in clock units.
    #[inline(always)]
    pub(super) fn after(&mut self, mean: f64) -> f64 {
        self.shared.clock.now + mean * self.shared.clock.generator.sample::<f64, _>(Exp1)
    }

    /// Makes a varying clock tick at the larger of the two nets' present rates.
    #[inline(always)]
    pub(super) fn follow_rate(&mut self, clock: u32) {
        let (varying, timer) = (&self.plan.varying[clock as usize], self.timers[clock as usize]);
        let of = |design: usize| {
            varying.rates[design].bound(timer.phases[design]) * self.copies(varying.tick, design)
        };
        let rate = of(0).max(of(1));
        if rate == timer.rate {
            return;
        }
        if timer.rate > 0.0 {
            self.shared.agenda.cancel(timer.slot);
        }
        self.timers[clock as usize].rate = rate;
        if rate > 0.0 {
            let due = self.after(self.plan.timebase.scale / rate);
            self.timers[clock as usize].slot = self.shared.agenda.add(due, 0, Due::Tick { clock });
        }
    }

    /// For each net, the range of spots at which a [`Due::Switch`] ends its phase. Nets in the same phase switch
    /// together. Those in different phases never do, so that they come to be in the same one again.
    fn switching(&self, clock: u32) -> [std::ops::Range<f64>; 2] {
        let (rates, phases) = (&self.plan.varying[clock as usize].rates, self.timers[clock as usize].phases);
        let [(own, first), (other, second)] =
            [0, 1].map(|at| rates[at].switch(phases[at]).unwrap_or_default());
        let start = if own == other { 0.0 } else { first };
        [0.0..first, start..start + second]
    }

    fn schedule_switch(&mut self, clock: u32) {
        let [first, second] = self.switching(clock);
        let rate = first.end.max(second.end);
        if rate > 0.0 {
            let due = self.after(self.plan.timebase.scale / rate);
            self.shared.agenda.add(due, 0, Due::Switch { clock });
        }
    }

    pub(super) fn switch(&mut self, clock: u32) {
        let ranges = self.switching(clock);
        let spot = self.shared.clock.generator.random::<f64>() * ranges[0].end.max(ranges[1].end);
        for (phase, range) in self.timers[clock as usize].phases.iter_mut().zip(ranges) {
            *phase += usize::from(range.contains(&spot));
        }
        self.shared.changed.push(clock);
        self.schedule_switch(clock);
    }

    pub(super) fn schedule_step(&mut self, design: u8, clock: u32) {
        let (at, rates) = (usize::from(design), &self.plan.varying[clock as usize].rates);
        if let Some(time) = rates[at].end_of_step(self.timers[clock as usize].phases[at]) {
            let due = self.shared.clock.reading_at(time, &self.plan.timebase);
            self.shared.agenda.add(due, 0, Due::Step { design, clock });
        }
    }

    /// Schedules the next signal of a stream that a net has to itself.
    pub(super) fn schedule_stream(&mut self, design: u8, stream: u32) {
        let (tables, Shared { clock, agenda, .. }) =
            (&self.plan.designs[usize::from(design)], &mut self.shared);
        let (own, (span, begun)) =
            (&tables.streams[stream as usize], &mut self.streams[usize::from(design)][stream as usize]);
        if let Times::Renewal { span: length, .. } = own.times {
            let present = (clock.time(&self.plan.timebase) / length) as u64;
            if present > *span {
                (*span, *begun) = (present, 0);
            }
        }
        let luck = self.stream_luck.nth(own.common).nth(*span).nth(*begun);
        let due = match &own.times {
            Times::Renewal { intervals, .. } => {
                clock.now + intervals.mean * luck.of(Purpose::Interval).draw(&intervals.law)
            }
            Times::Replay(times) => clock.next_replayed(times, *begun as usize, &self.plan.timebase),
        };
        *begun += 1;
        if due.is_finite() {
            agenda.add(due, tables.firing.len() as u32 + stream, Due::Stream { design, stream, luck });
        }
    }
}
