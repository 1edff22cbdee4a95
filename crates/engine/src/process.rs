//! The part of a replica that an engine changes, and the way into each engine's loop.

use crate::{
    audience::Watched,
    averages::Averages,
    event::Observer,
    queue::Stretch,
    rules::RuleSet,
    signal::{Plain, Rules},
    tables::Tables,
    timed::World,
    timeline::{Timeline, events_per_snapshot},
    uniform::{Mode, Ticker},
    work::Work,
};
use rand::SeedableRng;
use spikewalk_model::gelenbe::Timing;
use spikewalk_stats::{Generator, Halt, Interrupt};

/// One realization, which runs on [`Tables`] that it does not hold.
#[derive(Debug, Clone)]
pub(crate) struct Process {
    pub(crate) world: World,
    pub(crate) work: Work,
    ticker: Ticker,
    /// The random stream that picks the moments of snapshots. It is apart from the world's, so that how a
    /// run on the queue engine is cut into stretches does not change its path.
    snapshots: Generator,
}

impl Process {
    /// At time 0, with these potentials of the neurons.
    pub(crate) fn new(
        tables: &Tables,
        potentials: impl ExactSizeIterator<Item = i64>,
        mut generator: Generator,
    ) -> Self {
        let snapshots = Generator::from_rng(&mut generator);
        let world = World::new(&tables.clocks, potentials.len(), tables.potentials(potentials), generator);
        Self::assemble(tables, world, snapshots, Work::new())
    }

    /// See [`World::carry_over`].
    pub(crate) fn carry_over(
        &self,
        [old, new]: [&Tables; 2],
        time: f64,
        potentials: impl ExactSizeIterator<Item = i64>,
        mut generator: Generator,
    ) -> Self {
        let snapshots = Generator::from_rng(&mut generator);
        let world =
            self.world.carry_over([&old.clocks, &new.clocks], time, new.potentials(potentials), generator);
        Self::assemble(new, world, snapshots, self.work)
    }

    fn assemble(tables: &Tables, mut world: World, snapshots: Generator, work: Work) -> Self {
        let ticker = tables.uniform.as_ref().map(|uniform| uniform.ticker(&mut world.clock.generator));
        Self { world, work, ticker: ticker.unwrap_or_default(), snapshots }
    }

    /// Runs over a `span` of model time, and tells whether it reached the end. An observer needs the tables
    /// of the queue engine.
    pub(crate) fn run(
        &mut self,
        tables: &Tables,
        span: [f64; 2],
        averages: &mut Averages<'_>,
        observer: Option<&mut dyn Observer>,
        interrupt: &Interrupt,
    ) -> Result<bool, Halt> {
        self.world.check_memory()?;
        match &tables.rules {
            RuleSet::Plain => self.run_with(tables, &Plain, span, averages, observer, interrupt),
            RuleSet::Removals(rules) => self.run_with(tables, rules, span, averages, observer, interrupt),
            RuleSet::Servers(rules) => self.run_with(tables, rules, span, averages, observer, interrupt),
            RuleSet::Groups(rules) => self.run_with(tables, rules, span, averages, observer, interrupt),
            RuleSet::Full(rules) => self.run_with(tables, rules, span, averages, observer, interrupt),
        }
    }

    /// [`read_firing_rates`] at this instant, which is the model `time`.
    pub(crate) fn read_firing_rates(&self, tables: &Tables, time: f64, channels: &mut [f64]) {
        let phase = |neuron| self.world.firing_phase(&tables.clocks, neuron);
        read_firing_rates(tables, time, &self.world.potentials, phase, channels);
    }

    fn run_with(
        &mut self,
        tables: &Tables,
        rules: &impl Rules,
        [start, until]: [f64; 2],
        averages: &mut Averages<'_>,
        observer: Option<&mut dyn Observer>,
        interrupt: &Interrupt,
    ) -> Result<bool, Halt> {
        let (Self { world, work, ticker, snapshots }, clocks) = (self, &tables.clocks);
        let end = world.clock.reading_at(until, &clocks.timebase);
        let (count, cadence) = match &tables.uniform {
            Some(uniform) if uniform.plan().mode == Mode::Markov => {
                return uniform
                    .run_markov(rules, (world, ticker, work), end, averages, interrupt)
                    .map(|()| true);
            }
            Some(uniform) => (uniform.step_rate() / uniform.cadence.steps as f64, Some(&uniform.cadence)),
            None => {
                let seen_flow = if start > 0.0 { work.effort.events as f64 / start } else { 0.0 };
                (tables.totals.least_flow.max(seen_flow) / events_per_snapshot(&tables.probes), None)
            }
        };
        // Stopping a timed stream loses its phase, which matters if the user may still inject units.
        let may_rest = (clocks.streams.is_empty() || averages.is_measuring()) && !averages.counts_flows();
        let (may_rest, readings) =
            (may_rest.then_some(&tables.net), [world.clock.now, end, clocks.timebase.lap_end()]);
        let timeline = &mut Timeline::new(averages, snapshots, readings, count * (until - start), cadence);
        if let Some(observer) = observer {
            let audience = &mut Watched::new(observer);
            return Stretch { clocks, world, timeline, audience, may_rest }.run(rules, work, interrupt);
        }
        let mut stretch = Stretch { clocks, world, timeline, audience: &mut (), may_rest };
        if let Some(uniform) = &tables.uniform {
            uniform.run_timed(rules, &mut stretch, (ticker, work), interrupt)?;
        }
        stretch.run(rules, work, interrupt)
    }
}

/// Overwrites the spike counts of the neurons whose intervals have no memory with their rates of firing at a model
/// `time`. `phase` counts the phases that a neuron whose rate switches has been through.
pub(crate) fn read_firing_rates(
    tables: &Tables,
    time: f64,
    potentials: &[i64],
    phase: impl Fn(usize) -> usize,
    channels: &mut [f64],
) {
    let counted = tables.net.neurons().iter().enumerate().take_while(|_| tables.probes.spike_counts() > 0);
    for (index, neuron) in counted.filter(|(_, neuron)| !neuron.features().firing.is_renewal()) {
        let Some(channel) = tables.probes.spikes(index) else { continue };
        let rate = match &neuron.features().firing {
            Timing::Switching(it) => it.phases[phase(index) % it.phases.len()].rate,
            timing => timing.rate_at(time).unwrap_or(neuron.rate),
        };
        // For a member of a group, being excited is its share of the one server.
        let busy = neuron.features().servers.busy(potentials[index] as u64) as f64;
        channels[channel] = rate * busy * channels[tables.probes.excited(index)];
    }
}
