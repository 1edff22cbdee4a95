//! Time averages of the levels, from looks at a running net.

use spikewalk_stats::{Effort, Halt, Interrupt, Replica, Tally};

/// One realization of a net, whose state is the count of ones in each neuron's memory.
pub(crate) trait Process: Send {
    /// Runs for `time`. Now and then, and at the end if anything happened, it shows `look` the counts
    /// and the weight of the stretch since the last look.
    fn run(&mut self, time: f64, interrupt: &Interrupt, look: impl FnMut(f64, &[u32])) -> Result<(), Halt>;

    fn counts(&self) -> &[u32];

    fn effort(&self) -> Effort;
}

/// A process as a replica, with a state variable for each neuron's level.
pub(crate) struct Levels<P> {
    pub process: P,
    pub memory: f64,
}

impl<P: Process> Replica for Levels<P> {
    fn advance(&mut self, time: f64, tally: &mut Tally, interrupt: &Interrupt) -> Result<(), Halt> {
        let Tally { means, squares } = tally;
        means.fill(0.0);
        squares.fill(0.0);
        let mut add = |weight: f64, counts: &[u32]| {
            for ((mean, square), &count) in means.iter_mut().zip(squares.iter_mut()).zip(counts) {
                // The signed conversion is a single vector instruction.
                let count = f64::from(count as i32);
                *mean += weight * count;
                *square += weight * count * count;
            }
        };
        let mut total = 0.0;
        self.process.run(time, interrupt, |weight, counts| {
            total += weight;
            add(weight, counts);
        })?;
        if total == 0.0 {
            total = 1.0;
            add(total, self.process.counts());
        }
        means.iter_mut().for_each(|mean| *mean = (*mean / (total * self.memory)).min(1.0));
        squares.iter_mut().for_each(|square| *square /= total * self.memory * self.memory);
        Ok(())
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        self.process.run(time, interrupt, |_, _| {})?;
        let levels = self.process.counts().iter().map(|&count| f64::from(count) / self.memory);
        values.iter_mut().zip(levels).for_each(|(value, level)| *value = level);
        Ok(())
    }

    fn effort(&self) -> Effort {
        self.process.effort()
    }
}
