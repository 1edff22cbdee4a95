//! Following chosen neurons of an Eisman net, output by output.

use crate::{Control, Progress};
use spikewalk_pulse::{Event, Replica, Simulation};
use spikewalk_stats::{Generator, Halt};
use std::ops::ControlFlow;

/// The stretches into which a replica is cut, only to report progress.
const STRETCHES: u32 = 100;

/// An Eisman net with some of its neurons chosen.
pub(super) struct Pulses {
    pub(super) simulation: Simulation,
    /// The chosen neurons, in order and distinct.
    pub(super) neurons: Vec<usize>,
}

impl Pulses {
    /// Runs one replica. From `start` to `end`, `show` gets each row's time, neuron, event and ones in memory.
    pub(super) fn follow(
        &self,
        generator: Generator,
        (start, end): (f64, f64),
        spikes_only: bool,
        control: Control,
        show: &mut dyn FnMut(f64, usize, &'static str, i64) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (mut replica, mut outcome) = (Replica::start(&self.simulation, generator), Ok(()));
        replica.run_until(start, control.interrupt)?;
        for &neuron in self.neurons.iter().filter(|_| !spikes_only) {
            show(start, neuron, "start", replica.ones()[neuron].into())?;
        }
        for done in 0..STRETCHES {
            let fraction = |done: u32| f64::from(done) / f64::from(STRETCHES);
            (control.progress)(Progress::measuring(fraction(done), replica.effort().events));
            let mut observer = |&Event { time, neuron, pulse, level, .. }: &Event| {
                if (pulse || !spikes_only) && outcome.is_ok() && self.neurons.binary_search(&neuron).is_ok() {
                    let ones = (level * f64::from(self.simulation.memory())).round() as i64;
                    outcome = show(time, neuron, if pulse { "spike" } else { "rest" }, ones);
                }
                if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            replica.observe_until(
                end - (end - start) * (1.0 - fraction(done + 1)),
                &mut observer,
                control.interrupt,
            )?;
            outcome.clone()?;
        }
        Ok(())
    }
}
