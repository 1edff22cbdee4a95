//! Simulations as the statistics see them: numbered channels, to which an observer can add its own.

use crate::{
    event::{Event, Observer},
    lanes::{self, LANES, Lanes},
    probes::Subject,
    replica::Replica,
    simulation::Simulation,
};
use spikewalk_stats::{self as stats, Bundle, Effort, Generator, Halt, Interrupt, Layout, Simulator, Tally};
use std::ops::{ControlFlow, Range};

impl Simulator for Simulation {
    fn layout(&self) -> Layout {
        self.probes().layout()
    }

    fn plotted(&self) -> usize {
        self.net().neurons().len()
    }

    fn total_rate(&self) -> f64 {
        self.tables.totals.rate
    }

    fn episode_area(&self, channel: usize) -> f64 {
        self.tables.episode_area(channel)
    }

    fn variable_of(&self, channel: usize) -> Option<usize> {
        match self.probes().subject(channel) {
            // A group's total is no state variable.
            Subject::Neuron(cell) | Subject::Tail(cell) | Subject::Sampled(cell) | Subject::Count(cell) => {
                Some(cell).filter(|&cell| cell < self.net().neurons().len())
            }
            Subject::InFlight => Some(self.net().neurons().len()),
            Subject::Pair(_) => None,
        }
    }

    fn replica(&self, generator: Generator) -> Box<dyn stats::Replica + '_> {
        Box::new(Measured { replica: Replica::start(self, generator), recorder: None })
    }

    fn lanes(&self) -> usize {
        if lanes::suits(self) { LANES } else { 1 }
    }

    fn bundle(&self, generator: Generator, count: usize) -> Box<dyn Bundle + '_> {
        Box::new(Lanes::new(self, generator, count))
    }
}

/// Measures quantities of its own from the events of each replica, such as a histogram of intervals.
/// Its channels get the warm-up, the batches, the intervals and the stopping rules of any others.
pub trait Instrument: Sync {
    /// The number of its channels.
    fn channels(&self) -> usize;

    /// About what one rare episode adds to the time integral of one of its channels, counted from 0: 1 for
    /// a channel that counts events. See [`Simulator::episode_area`].
    fn episode_area(&self, channel: usize) -> f64;

    /// The neuron whose potential one of its channels follows, if there is one. See
    /// [`Simulator::variable_of`].
    fn neuron_of(&self, _channel: usize) -> Option<usize> {
        None
    }

    /// The recorder for a replica that is at its start.
    fn recorder(&self, replica: &Replica) -> Box<dyn Recorder + '_>;
}

/// What an [`Instrument`] keeps for one replica.
pub trait Recorder: Send {
    /// Takes the next event in order of time.
    fn record(&mut self, event: &Event);

    /// Overwrites the instrument's channels with their averages over a stretch of model time, all of
    /// whose events have been recorded, and starts on the next. A count is given per unit of time.
    fn read(&mut self, stretch: Range<f64>, channels: &mut [f64]);
}

/// A simulation with an instrument, whose channels follow the simulation's own.
pub struct Instrumented<'a> {
    simulation: Simulation,
    instrument: &'a dyn Instrument,
}

impl<'a> Instrumented<'a> {
    /// Attaches an instrument. The replicas run on the queue engine, which alone gives events their times.
    pub fn new(simulation: &Simulation, instrument: &'a dyn Instrument) -> Self {
        Self { simulation: simulation.queued().clone(), instrument }
    }

    /// The simulation that runs.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The number among all channels of one of the instrument's.
    pub fn channel(&self, own: usize) -> usize {
        self.simulation.layout().channels + own
    }
}

impl Simulator for Instrumented<'_> {
    fn layout(&self) -> Layout {
        Layout { channels: self.channel(self.instrument.channels()), ..self.simulation.layout() }
    }

    fn plotted(&self) -> usize {
        self.simulation.plotted()
    }

    fn total_rate(&self) -> f64 {
        self.simulation.total_rate()
    }

    fn episode_area(&self, channel: usize) -> f64 {
        match channel.checked_sub(self.channel(0)) {
            Some(own) => self.instrument.episode_area(own),
            None => self.simulation.episode_area(channel),
        }
    }

    fn variable_of(&self, channel: usize) -> Option<usize> {
        match channel.checked_sub(self.channel(0)) {
            Some(own) => self.instrument.neuron_of(own),
            None => self.simulation.variable_of(channel),
        }
    }

    fn replica(&self, generator: Generator) -> Box<dyn stats::Replica + '_> {
        let replica = Replica::start(&self.simulation, generator);
        Box::new(Measured { recorder: Some(self.instrument.recorder(&replica)), replica })
    }
}

/// A replica in the hands of the statistics.
struct Measured<'a> {
    replica: Replica,
    recorder: Option<Box<dyn Recorder + 'a>>,
}

impl Measured<'_> {
    fn run(
        &mut self,
        duration: f64,
        [channels, squares]: [&mut [f64]; 2],
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        let (start, until) = (self.replica.time(), self.replica.time_after(duration));
        let (means, own) = channels.split_at_mut(self.replica.simulation().layout().channels);
        let Some(recorder) = &mut self.recorder else {
            return self.replica.run(until, Some([means, squares]), None, interrupt);
        };
        let observer: &mut dyn Observer = &mut |event: &Event| {
            recorder.record(event);
            ControlFlow::Continue(())
        };
        self.replica.run(until, Some([means, squares]), Some(observer), interrupt)?;
        recorder.read(start..until.0, own);
        Ok(())
    }
}

impl stats::Replica for Measured<'_> {
    fn advance(&mut self, time: f64, tally: &mut Tally, interrupt: &Interrupt) -> Result<(), Halt> {
        self.run(time, [&mut tally.means, &mut tally.squares], interrupt)
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        self.run(time, [values, &mut []], interrupt)
    }

    fn effort(&self) -> Effort {
        self.replica.effort()
    }

    fn limit_steps(&mut self, most: u64) {
        self.replica.limit_steps(most);
    }
}
