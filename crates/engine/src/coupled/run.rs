//! One replica of two coupled nets, and the loop that runs them.

mod clocks;

use super::{
    luck::{Luck, Purpose},
    plan::{Constant, Design, Firing, Plan, Stroke, Tick},
    state::{Due, Own, Shared, Turn, Units},
};
use crate::{
    averages::Averages,
    signal::{Sender, Signal},
    timed::{Clock, Tournament},
    timeline::{Timeline, events_per_snapshot},
    work::Work,
};
use rand::{Rng, SeedableRng};
use spikewalk_stats::{Bundle, Effort, Generator, Halt, Interrupt, Tally};

/// Steps between two checks of the interrupt and the budget.
const POLL: u64 = 1 << 12;
/// Each net may have this many spikes in flight, or units in service at one neuron, and
/// [`PENDING_PER_NEURON`] more for each neuron.
const PENDING: usize = 1_000_000;
const PENDING_PER_NEURON: usize = 8;

type Timelines<'t, 'b> = [Timeline<'t, 'b>; 2];

/// The state of a shared clock whose rate varies.
#[derive(Debug, Clone, Copy, Default)]
struct Timer {
    /// The rate at which its next tick was drawn, and that tick's place on the agenda. It has none at a rate of 0.
    rate: f64,
    slot: u32,
    phases: [usize; 2],
}

/// How far a net has got with an outside stream: the span of time, and the intervals that have begun in it.
type Numbering = (u64, u64);

pub(super) struct Run<'a> {
    plan: &'a Plan,
    shared: Shared,
    nets: [Own; 2],
    timers: Vec<Timer>,
    streams: [Vec<Numbering>; 2],
    /// The luck of all outside streams that a net has to itself.
    stream_luck: Luck,
    /// When the next constant clock ticks.
    next_tick: f64,
    /// The stream that picks the moments of snapshots, which are the same in both nets.
    snapshots: Generator,
    time: f64,
    work: Work,
}

impl<'a> Run<'a> {
    pub(super) fn new(plan: &'a Plan, mut generator: Generator) -> Self {
        let snapshots = Generator::from_rng(&mut generator);
        let (spare_luck, stream_luck) = (Luck(generator.next_u64()), Luck(generator.next_u64()));
        let nets = plan.designs.each_ref().map(|design| {
            let initial = design.simulation.net().neurons().iter().map(|neuron| i64::from(neuron.initial));
            Own {
                potentials: design.simulation.tables.potentials(initial),
                stations: design
                    .stations
                    .iter()
                    .map(|it| Units::new(spare_luck.nth(it.common.into())))
                    .collect(),
                launched: 0,
            }
        });
        let neurons = plan.designs[0].firing.len().max(plan.designs[1].firing.len());
        let has_own_clocks = |it: &Design| it.stations.len() + it.streams.len() + it.delayed.len() > 0;
        let mut run = Self {
            plan,
            shared: Shared {
                clock: Clock::at(0.0, &plan.timebase, generator),
                agenda: Tournament::new(plan.designs.iter().any(has_own_clocks)),
                changed: Vec::new(),
                most_pending: PENDING + PENDING_PER_NEURON * neurons,
                is_overloaded: false,
            },
            nets,
            timers: vec![Timer::default(); plan.varying.len()],
            streams: plan.designs.each_ref().map(|design| vec![(0, 0); design.streams.len()]),
            stream_luck,
            next_tick: f64::INFINITY,
            snapshots,
            time: 0.0,
            work: Work::new(),
        };
        run.start_clocks();
        run
    }

    /// Runs both nets. `channels` receive each net's means and mean squares over the stretch, or its values at the
    /// end if there is no room for squares.
    pub(super) fn run_for(
        &mut self,
        duration: f64,
        channels: Option<[[&mut [f64]; 2]; 2]>,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        let (plan, [first, second]) =
            (self.plan, self.plan.designs.each_ref().map(|it| &*it.simulation.tables));
        let mut averages = match channels {
            Some([[a, b], [c, d]]) => {
                [Averages::new(&first.probes, a, b), Averages::new(&second.probes, c, d)]
            }
            None => [Averages::none(&first.probes), Averages::none(&second.probes)],
        };
        // Potentials and excitations are exact integrals. Only groups and tails need snapshots.
        let seen_flow = if self.time > 0.0 { 0.5 * self.work.effort.events as f64 / self.time } else { 0.0 };
        let snapshot_rates = [first, second].into_iter().filter(|tables| tables.probes.sampled() > 0);
        let snapshot_rates =
            snapshot_rates.map(|it| it.totals.least_flow.max(seen_flow) / events_per_snapshot(&it.probes));
        let snapshots = snapshot_rates.fold(0.0, f64::max) * duration;

        let end = self.shared.clock.reading_at(self.time + duration, &plan.timebase);
        let readings = [self.shared.clock.now, end, plan.timebase.lap_end()];
        let [mut moments, mut same_moments] = [self.snapshots.clone(), self.snapshots.clone()];
        let [of_first, of_second] = &mut averages;
        let mut timelines = [
            Timeline::new(of_first, &mut moments, readings, snapshots, None),
            Timeline::new(of_second, &mut same_moments, readings, snapshots, None),
        ];
        self.poll(interrupt)?;
        while self.step(&mut timelines)? {
            if self.work.effort.steps >= self.work.next_poll {
                self.poll(interrupt)?;
            }
        }
        self.poll_memory()?;
        timelines.iter_mut().zip(&self.nets).for_each(|(timeline, net)| timeline.close(&net.potentials));
        self.shared.clock.move_to_end(timelines[0].end);
        (self.snapshots, self.time) = (moments, self.time + duration);
        for (averages, net) in averages.into_iter().zip(&self.nets).filter(|(it, _)| it.is_measuring()) {
            averages.finish(&net.potentials, duration);
        }
        Ok(())
    }

    fn poll(&mut self, interrupt: &Interrupt) -> Result<(), Halt> {
        self.work.next_poll = self.work.effort.steps + POLL;
        self.work.check(interrupt)?;
        self.poll_memory()
    }

    fn poll_memory(&self) -> Result<(), Halt> {
        if !self.shared.is_overloaded {
            return Ok(());
        }
        Err(Halt::Limit(format!(
            "a design has more than {} spikes in flight, or units in service at one neuron; shorten the delays, \
             lower the rates or give the neuron fewer servers",
            self.shared.most_pending
        )))
    }

    /// Takes the next step if the stretch has one.
    #[inline(always)]
    fn step(&mut self, timelines: &mut Timelines) -> Result<bool, Halt> {
        let (first, due) = self.shared.agenda.first();
        let time = f64::from_bits(first.bits()).min(self.next_tick);
        if time > timelines[0].alarm {
            return self.pass(time, timelines);
        }
        self.shared.clock.now = time;
        // A step is one for each net.
        self.work.effort.steps += 2;
        if time == self.next_tick {
            self.constant_tick(timelines);
        } else {
            self.shared.agenda.take(first.slot());
            self.happen(due, timelines);
        }
        while let Some(clock) = self.shared.changed.pop() {
            self.follow_rate(clock);
        }
        Ok(true)
    }

    /// Takes the snapshots and sets the clock back, as far as that is due before an event at this time. Returns
    /// `false` if the time is past the end of the stretch.
    #[cold]
    fn pass(&mut self, time: f64, timelines: &mut Timelines) -> Result<bool, Halt> {
        if time > timelines[0].end || time == f64::INFINITY {
            return Ok(false);
        }
        self.shared.clock.now = time;
        timelines.iter_mut().zip(&self.nets).for_each(|(timeline, net)| timeline.pass(time, &net.potentials));
        if time > timelines[0].lap_end {
            let shift = self.shared.clock.set_back(&self.plan.timebase)?;
            self.shared.agenda.set_back(shift);
            self.next_tick -= shift;
            for (timeline, net) in timelines.iter_mut().zip(&self.nets) {
                timeline.set_back(time, shift, &net.potentials);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn constant_tick(&mut self, timelines: &mut Timelines) {
        let (table, choice) = &self.plan.table;
        let Constant { tick, shares } =
            self.plan.constant[table.draw(*choice, &mut self.shared.clock.generator) as usize];
        self.next_tick = self.after(self.plan.tick_interval);
        self.tick(tick, shares, timelines);
    }

    /// Lets each net take a tick, with its `share` of the clock's rate for each copy of the clock that it has.
    #[inline(always)]
    fn tick(&mut self, tick: Tick, shares: [f64; 2], timelines: &mut Timelines) {
        let luck = Luck(self.shared.clock.generator.next_u64());
        let spot = luck.of(Purpose::Thinning).fraction();
        for (design, share) in shares.into_iter().enumerate() {
            if spot >= share * self.copies(tick, design) {
                continue;
            }
            let (plan, neuron) = (self.plan, tick.neurons[design] as usize);
            let mut turn = self.turn(design as u8, luck, timelines);
            let is_event = match tick.stroke {
                Stroke::Fire(routes) => {
                    turn.fire_along(neuron, plan.routes.pick(routes, luck.of(Purpose::Route).0)[design])
                }
                Stroke::Signal(effect) => {
                    turn.deliver(Sender::OUTSIDE, Signal::new(neuron, effect));
                    true
                }
            };
            drop(turn);
            self.work.effort.events += u64::from(is_event);
        }
    }

    /// The copies of a clock that a net now has: one for each busy server, or the one of an outside stream.
    #[inline(always)]
    fn copies(&self, tick: Tick, design: usize) -> f64 {
        let Stroke::Fire(_) = tick.stroke else { return 1.0 };
        let potential = self.nets[design].potentials[tick.neurons[design] as usize];
        (potential as u64).min(tick.servers[design]) as i64 as f64
    }

    #[inline(always)]
    fn turn<'r, 't, 'b>(
        &'r mut self,
        design: u8,
        luck: Luck,
        timelines: &'r mut Timelines<'t, 'b>,
    ) -> Turn<'r, 't, 'b> {
        let at = usize::from(design);
        let (tables, own, shared) = (&self.plan.designs[at], &mut self.nets[at], &mut self.shared);
        Turn { design, tables, own, shared, timeline: &mut timelines[at], luck, generator: None }
    }

    /// Does what has come off the agenda.
    #[inline(never)]
    fn happen(&mut self, due: Due, timelines: &mut Timelines) {
        let plan = self.plan;
        match due {
            Due::Nothing => {}
            Due::Tick { clock } => {
                let (varying, timer) = (&plan.varying[clock as usize], &mut self.timers[clock as usize]);
                let (larger, time) =
                    (std::mem::take(&mut timer.rate), || self.shared.clock.time(&plan.timebase));
                let shares =
                    [0, 1].map(|design| varying.rates[design].at(timer.phases[design], time) / larger);
                self.shared.changed.push(clock);
                self.tick(varying.tick, shares, timelines);
            }
            Due::Switch { clock } => self.switch(clock),
            Due::Step { design, clock } => {
                self.timers[clock as usize].phases[usize::from(design)] += 1;
                self.shared.changed.push(clock);
                self.schedule_step(design, clock);
            }
            Due::Service { design, station, number } => {
                let at = usize::from(design);
                let luck = self.nets[at].stations[station as usize].finish(number);
                let station = &plan.designs[at].stations[station as usize];
                let route = plan.routes.pick(station.routes, luck.of(Purpose::Route).0)[at];
                self.turn(design, luck, timelines).fire_along(station.neuron as usize, route);
                self.work.effort.events += 1;
            }
            Due::Stream { design, stream, luck } => {
                self.schedule_stream(design, stream);
                let signal = plan.designs[usize::from(design)].streams[stream as usize].signal;
                self.turn(design, luck, timelines).deliver(Sender::OUTSIDE, signal);
                self.work.effort.events += 1;
            }
            Due::Flight { design, sender, route, luck } => {
                let mut turn = self.turn(design, luck, timelines);
                turn.count_flights(-1);
                turn.deliver(Sender(sender as usize), route.direct_signal());
            }
        }
    }

    /// Overwrites the spike counts of the neurons whose intervals have no memory with their present rates of firing.
    fn read_firing_rates(&self, design: usize, channels: &mut [f64]) {
        let tables = &self.plan.designs[design];
        let phase = |neuron: usize| match tables.firing[neuron] {
            Firing::Varying(clock) => self.timers[clock as usize].phases[design],
            Firing::Constant | Firing::Station(_) => 0,
        };
        let potentials = &self.nets[design].potentials;
        crate::process::read_firing_rates(&tables.simulation.tables, self.time, potentials, phase, channels);
    }
}

impl Bundle for Run<'_> {
    fn advance(&mut self, time: f64, tallies: &mut [Tally], interrupt: &Interrupt) -> Result<(), Halt> {
        let [first, second] = tallies else { unreachable!("a pair has two tallies") };
        let channels = [first, second].map(|Tally { means, squares }| [&mut means[..], &mut squares[..]]);
        self.run_for(time, Some(channels), interrupt)
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        let (first, second) = values.split_at_mut(self.plan.designs[0].simulation.probes().layout().channels);
        self.run_for(time, Some([[first, &mut []], [second, &mut []]]), interrupt)?;
        self.read_firing_rates(0, first);
        self.read_firing_rates(1, second);
        Ok(())
    }

    fn effort(&self) -> Effort {
        self.work.effort
    }

    fn limit_steps(&mut self, most: u64) {
        self.work.budget = most;
    }
}
