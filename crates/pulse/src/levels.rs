//! Time averages of the levels, from snapshots of a running net.

use spikewalk_stats::{BlindSpots, Effort, Halt, Interrupt, Replica, Tally};

/// The snapshots in the time of one memory. A level changes little between two of them.
pub(crate) const SNAPSHOTS_PER_MEMORY: usize = 8;

/// What any run at this memory may have missed: a pulse stays in a memory, and acts on the level, for a mean
/// time of as many readjustments as the memory has slots.
pub fn blind_spots(memory: u32) -> BlindSpots {
    BlindSpots { transit: memory.into(), circling: memory.into(), ..BlindSpots::default() }
}

/// When a process must stop short.
#[derive(Clone, Copy)]
pub(crate) struct Stop<'a> {
    pub interrupt: &'a Interrupt,
    /// The most steps since time 0.
    pub steps: u64,
}

impl Stop<'_> {
    /// Whether a process that has made this effort may go on.
    pub(crate) fn check(self, effort: Effort) -> Result<(), Halt> {
        self.interrupt.check()?;
        if effort.steps >= self.steps { Err(Halt::Budget) } else { Ok(()) }
    }
}

/// One realization of a net, whose state is the number of ones in each neuron's memory.
pub(crate) trait Process: Send {
    /// Runs for `time`. Now and then, and at the end if anything happened, it gives `snapshot` the weight of
    /// the stretch since the last snapshot, and the state.
    fn run(&mut self, time: f64, stop: Stop, snapshot: impl FnMut(f64, &[u32])) -> Result<(), Halt>;

    fn ones(&self) -> &[u32];

    fn effort(&self) -> Effort;
}

/// A process as the statistics see it, with a state variable for each neuron's level.
pub(crate) struct Levels<P> {
    process: P,
    memory: f64,
    most_steps: u64,
}

impl<P> Levels<P> {
    pub(crate) fn new(process: P, memory: u32) -> Self {
        Self { process, memory: memory.into(), most_steps: u64::MAX }
    }
}

impl<P: Process> Levels<P> {
    pub(crate) fn neurons(&self) -> usize {
        self.process.ones().len()
    }
}

impl<P: Process> Replica for Levels<P> {
    fn advance(&mut self, time: f64, tally: &mut Tally, interrupt: &Interrupt) -> Result<(), Halt> {
        let Tally { means, squares } = tally;
        means.fill(0.0);
        squares.fill(0.0);
        let mut add = |weight: f64, ones: &[u32]| {
            for ((mean, square), &ones) in means.iter_mut().zip(squares.iter_mut()).zip(ones) {
                // The signed conversion is a single vector instruction.
                let ones = f64::from(ones as i32);
                *mean += weight * ones;
                *square += weight * ones * ones;
            }
        };
        let mut total = 0.0;
        self.process.run(time, Stop { interrupt, steps: self.most_steps }, |weight, ones| {
            total += weight;
            add(weight, ones);
        })?;
        // If no clock ticked, the state held throughout.
        if total == 0.0 {
            total = 1.0;
            add(total, self.process.ones());
        }
        means.iter_mut().for_each(|mean| *mean = (*mean / (total * self.memory)).min(1.0));
        squares.iter_mut().for_each(|square| *square /= total * self.memory * self.memory);
        Ok(())
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        self.process.run(time, Stop { interrupt, steps: self.most_steps }, |_, _| {})?;
        let levels = self.process.ones().iter().map(|&ones| f64::from(ones) / self.memory);
        values.iter_mut().zip(levels).for_each(|(value, level)| *value = level);
        Ok(())
    }

    fn effort(&self) -> Effort {
        self.process.effort()
    }

    fn limit_steps(&mut self, most: u64) {
        self.most_steps = most;
    }
}
