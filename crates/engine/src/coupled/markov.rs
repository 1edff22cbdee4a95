//! Two Markov nets of single servers, on one table of joint steps.
//!
//! Nothing in such nets needs a time. The number of ticks in a stretch is Poisson, each is one look-up that says
//! what both nets do, and an average over ticks is one over time. The loop does not branch on the state.

use super::{
    luck::{Luck, Purpose},
    routes::{self, Namesakes, Way},
};
use crate::{
    alias::{Choice, Choices},
    averages::{Averages, add_count},
    memory, outside,
    rules::RuleSet,
    signal::{Change, Plain, Rules, Sender, Signal, State},
    simulation::Simulation,
    timed::Route,
    timeline::events_per_snapshot,
    work::Work,
};
use rand::{Rng, RngExt};
use rand_distr::Poisson;
use spikewalk_model::gelenbe::{Effect, Network, Servers};
use spikewalk_stats::{Bundle, Effort, Generator, Halt, Interrupt, Tally};
use std::mem::discriminant;

/// A net's own cells follow those of its neurons, its spikes in flight and its groups. They are the outside as a
/// source, which no run is long enough to use up; the outside as a sink; and a source that is always empty.
const OWN_CELLS: [i64; 3] = [1 << 50, 0, 0];
/// The most ticks that one Poisson draw covers on average.
const LONGEST_DRAW: f64 = 1e9;
/// The mean number of ticks between two checks of the interrupt, if no snapshots are due sooner.
const POLL: u64 = 1 << 12;
/// So many steps are drawn before any is taken, so that their look-ups in a big table overlap.
const DRAWN_AHEAD: usize = 64;
/// The cells of a bigger net outgrow the cache, and are fetched ahead too.
const CACHED_CELLS: usize = 1 << 12;

/// What a tick does in one net: the source fires if it is excited, and then sends the signal.
#[derive(Debug, Clone, Copy)]
struct Step {
    source: u32,
    signal: Route,
}

impl Step {
    /// The step along a route of a net, from one of its neurons or else from the outside.
    fn new(net: &Network, neuron: Option<usize>, route: Route) -> Self {
        let outside = first_own_cell(net);
        let signal = route.signal().unwrap_or(Signal::new(outside + 1, Effect::Lower));
        Self { source: neuron.unwrap_or(outside) as u32, signal: Route::direct(signal) }
    }

    fn idle(net: &Network) -> Self {
        Self::new(net, Some(first_own_cell(net) + 2), Route::DEPARTURE)
    }
}

fn first_own_cell(net: &Network) -> usize {
    net.neurons().len() + 1 + net.groups().len()
}

/// The joint steps of two nets.
#[derive(Debug)]
pub(super) struct Table {
    steps: Choices<[Step; 2]>,
    choice: Choice,
    /// Ticks per unit of time.
    rate: f64,
}

impl Table {
    /// Whether two nets can run on such a table. The loop is compiled only for nets with rules of the same level.
    pub(super) fn suits(simulations: &[Simulation; 2]) -> bool {
        let is_simple = |net: &Network| {
            net.is_markov() && net.neurons().iter().all(|neuron| neuron.features().servers == Servers::ONE)
        };
        let [first, second] = simulations.each_ref().map(|it| discriminant(&it.tables.rules));
        first == second && simulations.iter().all(|simulation| is_simple(simulation.net()))
    }

    pub(super) fn new(nets: [&Network; 2]) -> Self {
        let (namesakes, mut steps) = (Namesakes::of(nets), Vec::new());
        let idle = nets.map(Step::idle);
        for &neurons in &namesakes.neurons {
            let firing = [0, 1].map(|design| {
                let (net, Some(at)) = (nets[design], neurons[design]) else { return Vec::new() };
                let ways = namesakes.ways(net, design, at).into_iter();
                ways.map(|way| way.at_rate(net.neurons()[at].rate, |route| Step::new(net, Some(at), route)))
                    .collect()
            });
            let streams = [0, 1].map(|side| {
                [0, 1].map(|design| {
                    let stream = neurons[design].map(|at| outside::streams_to(nets[design], at)[side]);
                    let step = |signal| Step::new(nets[design], None, Route::direct(signal));
                    stream.map(|stream| Way::only(step(stream.signal), stream.rate)).into_iter().collect()
                })
            });
            for clock in [firing].into_iter().chain(streams) {
                steps.extend(routes::paired(routes::evened(clock, idle)));
            }
        }
        let (rate, mut table) = (steps.iter().map(|step| step.1).sum(), Choices::with_capacity(steps.len()));
        Self { choice: table.add(steps.into_iter()), steps: table, rate }
    }
}

/// The sums over the ticks of a stretch of a cell's potential, its excitation and its square, up to a tick.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
struct Integral {
    sums: [f64; 3],
    until: f64,
}

impl Integral {
    /// Extends the sums to the tick `now`, up to which the cell has had this potential.
    #[inline(always)]
    fn extend(&mut self, potential: i64, now: f64) {
        let (ticks, potential) = (now - self.until, potential as f64);
        let area = potential * ticks;
        self.sums = [
            self.sums[0] + area,
            self.sums[1] + if area < ticks { area } else { ticks },
            self.sums[2] + area * potential,
        ];
        self.until = now;
    }
}

/// One net while it takes ticks.
struct Cells<'a> {
    potentials: &'a mut [i64],
    integrals: &'a mut [Integral],
    counts: &'a mut [f64],
    /// The number of the present tick in the stretch, and the luck from which each tick has its own.
    now: f64,
    luck: Luck,
    /// The generator of the tick for which the rules last asked for one, with that tick's number.
    generator: &'a mut (f64, Generator),
}

impl Cells<'_> {
    #[inline(always)]
    fn prefetch(&self, Step { source, signal }: Step) {
        for cell in [source as usize, signal.direct_signal().target] {
            memory::prefetch(self.potentials.as_ptr().wrapping_add(cell));
            memory::prefetch(self.integrals.as_ptr().wrapping_add(cell));
        }
    }

    #[inline(always)]
    fn take(&mut self, rules: &impl Rules, Step { source, signal }: Step) -> u64 {
        self.now += 1.0;
        let fires = rules.tick(self, source as usize);
        rules.deliver(self, Sender(source as usize), signal.direct_signal(), fires);
        fires.into()
    }
}

impl State for Cells<'_> {
    type Index = usize;

    #[inline(always)]
    fn index(&self, neuron: usize) -> usize {
        neuron
    }

    #[inline(always)]
    fn potential(&self, neuron: usize) -> i64 {
        self.potentials[neuron]
    }

    #[inline(always)]
    fn set(&mut self, neuron: usize, potential: i64, _: Change) {
        let old = std::mem::replace(&mut self.potentials[neuron], potential);
        self.integrals[neuron].extend(old, self.now);
    }

    #[inline(always)]
    fn add_to_total(&mut self, cell: usize, units: i64) {
        self.potentials[cell] += units;
    }

    #[inline(always)]
    fn count(&mut self, place: usize, amount: i64) {
        add_count(self.counts, place, amount);
    }

    #[inline(always)]
    fn luck(&mut self) -> u8 {
        self.luck.nth(self.now as i64 as u64).of(Purpose::Bits).0 as u8
    }

    fn generator(&mut self) -> &mut Generator {
        if self.generator.0 != self.now {
            *self.generator = (self.now, self.luck.nth(self.now as u64).of(Purpose::Generator).generator());
        }
        &mut self.generator.1
    }
}

/// One replica of both nets.
pub(super) struct Run<'a> {
    table: &'a Table,
    simulations: &'a [Simulation; 2],
    potentials: [Vec<i64>; 2],
    generator: Generator,
    work: Work,
}

impl<'a> Run<'a> {
    pub(super) fn new(table: &'a Table, simulations: &'a [Simulation; 2], generator: Generator) -> Self {
        let potentials = simulations.each_ref().map(|simulation| {
            let initial = simulation.net().neurons().iter().map(|neuron| i64::from(neuron.initial));
            [&simulation.tables.potentials(initial)[..], &OWN_CELLS].concat()
        });
        Self { table, simulations, potentials, generator, work: Work::new() }
    }

    /// Runs both nets. `channels` receive each net's means and mean squares over the stretch, or its values at the
    /// end if there is no room for squares.
    fn run_for(
        &mut self,
        duration: f64,
        channels: [[&mut [f64]; 2]; 2],
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        let [first, second] = self.simulations.each_ref().map(|simulation| &*simulation.tables);
        let mut integrals = self.potentials.each_ref().map(|cells| vec![Integral::default(); cells.len()]);
        let [[means, squares], [other_means, other_squares]] = channels;
        let mut averages = [
            Averages::new(&first.probes, means, squares),
            Averages::new(&second.probes, other_means, other_squares),
        ];
        let stretch = (duration, &mut integrals, &mut averages, interrupt);
        let ticks = match (&first.rules, &second.rules) {
            (RuleSet::Plain, RuleSet::Plain) => self.run_with([&Plain; 2], stretch),
            (RuleSet::Removals(first), RuleSet::Removals(second)) => self.run_with([first, second], stretch),
            (RuleSet::Groups(first), RuleSet::Groups(second)) => self.run_with([first, second], stretch),
            (RuleSet::Full(first), RuleSet::Full(second)) => self.run_with([first, second], stretch),
            _ => unreachable!("the table suits the nets"),
        }?;
        averages
            .into_iter()
            .zip(&self.potentials)
            .for_each(|(averages, cells)| averages.finish(cells, duration));

        // Given their number, the ticks cut the stretch into parts of the same mean length, one more than they are.
        let parts = ticks + 1.0;
        let channels = [[means, squares], [other_means, other_squares]].into_iter();
        for (([means, squares], integrals), cells) in channels.zip(&mut integrals).zip(&self.potentials) {
            for (neuron, integral) in integrals.iter_mut().enumerate().take(squares.len()) {
                integral.extend(cells[neuron], parts);
                let excited = squares.len() + neuron;
                [means[neuron], means[excited], squares[neuron]] = integral.sums.map(|sum| sum / parts);
            }
        }
        Ok(())
    }

    /// Takes the ticks of a stretch, and returns their number.
    fn run_with<R: Rules>(
        &mut self,
        rules: [&R; 2],
        (duration, integrals, averages, interrupt): (
            f64,
            &mut [Vec<Integral>; 2],
            &mut [Averages; 2],
            &Interrupt,
        ),
    ) -> Result<f64, Halt> {
        // Only the members of groups and the tails need snapshots.
        let sampled = self
            .simulations
            .iter()
            .map(Simulation::probes)
            .filter(|it| it.sampled() > 0 && averages[0].is_averaging());
        let gap = sampled.map(|probes| events_per_snapshot(probes) as u64).min().unwrap_or(POLL);
        let luck = Luck(self.generator.next_u64());
        let mut generators = [(); 2].map(|()| (f64::NAN, luck.generator()));
        let (mut expected, mut now) = (duration * self.table.rate, 0.0);
        // The law is refused once no ticks are expected any more.
        while let Ok(law) = Poisson::new(expected.min(LONGEST_DRAW)) {
            expected = (expected - LONGEST_DRAW).max(0.0);
            let mut left = self.generator.sample(law) as u64;
            while left > 0 {
                self.work.check(interrupt)?;
                // Uneven gaps keep the snapshots out of step with a net that cycles.
                let ticks = self.generator.random_range(gap / 2..=gap + gap / 2).min(left);
                let mut nets =
                    self.potentials.iter_mut().zip(&mut *integrals).zip(&mut *averages).zip(&mut generators);
                let [first, second] = [(); 2].map(|()| {
                    let (((potentials, integrals), averages), generator) =
                        nets.next().expect("there are two nets");
                    let integrals = &mut integrals[..potentials.len()];
                    Cells { potentials, integrals, counts: &mut *averages.counts, now, luck, generator }
                });
                self.work.effort.events +=
                    take_ticks(self.table, rules, [first, second], ticks, &mut self.generator);
                self.work.effort.steps += 2 * ticks;
                for (averages, potentials) in
                    averages.iter_mut().zip(&self.potentials).filter(|it| it.0.is_averaging())
                {
                    averages.sample(potentials, ticks as f64);
                }
                (left, now) = (left - ticks, now + ticks as f64);
            }
        }
        Ok(now)
    }
}

/// Takes so many ticks, and returns the events in both nets.
#[inline(never)]
fn take_ticks<R: Rules>(
    table: &Table,
    rules: [&R; 2],
    [mut first, mut second]: [Cells; 2],
    ticks: u64,
    generator: &mut Generator,
) -> u64 {
    let (mut events, mut drawn) = (0, [[Step { source: 0, signal: Route::DEPARTURE }; 2]; DRAWN_AHEAD]);
    let is_big = first.potentials.len() > CACHED_CELLS;
    for taken in (0..ticks).step_by(DRAWN_AHEAD) {
        let drawn = &mut drawn[..DRAWN_AHEAD.min((ticks - taken) as usize)];
        drawn.fill_with(|| table.steps.draw(table.choice, generator));
        for steps in drawn.iter().take_while(|_| is_big) {
            first.prefetch(steps[0]);
            second.prefetch(steps[1]);
        }
        for steps in drawn {
            events += first.take(rules[0], steps[0]) + second.take(rules[1], steps[1]);
        }
    }
    events
}

impl Bundle for Run<'_> {
    fn advance(&mut self, time: f64, tallies: &mut [Tally], interrupt: &Interrupt) -> Result<(), Halt> {
        let [first, second] = tallies else { unreachable!("a pair has two tallies") };
        self.run_for(
            time,
            [first, second].map(|Tally { means, squares }| [&mut means[..], &mut squares[..]]),
            interrupt,
        )
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        let (first, second) = values.split_at_mut(self.simulations[0].probes().layout().channels);
        self.run_for(time, [[first, &mut []], [second, &mut []]], interrupt)
    }

    fn effort(&self) -> Effort {
        self.work.effort
    }

    fn limit_steps(&mut self, most: u64) {
        self.work.budget = most;
    }
}
