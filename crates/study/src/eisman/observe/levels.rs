//! Reading frequencies and ratios off the neurons' levels, and putting what the levels did into words.

use crate::eisman::named;
use crate::observation::{Channels, Goal, Map, Meter, Readout};
use crate::{Doubt, DoubtKind, Engine, Error, Mark, Quantity, Remedy};
use spikewalk_model::Reading;
use spikewalk_model::eisman::Network;
use spikewalk_pulse::Behaviour;
use spikewalk_stats::{Measurement, Scale};

/// Refuses a choice of engine, which an Eisman net does not have.
pub(super) fn check_engine(goal: &Goal) -> Result<(), Error> {
    if goal.settings.engine.is_none_or(|engine| engine == Engine::Auto) {
        return Ok(());
    }
    Err(Error::bad_setting(
        "only a Gelenbe net has a choice of engines",
        Remedy::adjust("leave out", "engine"),
    ))
}

/// Frequencies and ratios from the levels.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    /// How far after a level's channel its extrapolation stands; 0 at a fixed memory.
    pub(super) extrapolated: usize,
}

impl Readout for Levels {
    fn channel(&self, reading: Reading) -> usize {
        reading.neuron as usize
    }

    fn meter(&self, reading: Reading, channels: &dyn Channels) -> Result<Meter, Mark> {
        let (level, better) = (reading.neuron as usize, reading.neuron as usize + self.extrapolated);
        // With only a few rare pulses to go on, an extrapolation can leave the range of a frequency.
        let inside = |channel| channels.estimate(channel).mean > 0.0 && channels.estimate(channel).mean < 1.0;
        let channel = if inside(better) { better } else { level };
        let map = match reading.quantity {
            Quantity::Ratio if channels.estimate(channel).mean >= 1.0 => return Err(Mark::Undefined),
            Quantity::Ratio => Map::Odds,
            _ => Map::Times(1.0),
        };
        Ok(Meter { channel, scale: Scale::Share, map })
    }
}

/// The doubt about replicas that stay at different frequencies.
pub(super) fn split(net: &Network, behaviour: &Behaviour) -> Option<Doubt> {
    named(net, behaviour.split.iter().copied()).map(|names| {
        let cause = format!(
            "the replicas stay at different frequencies at {names}, as in a net with several equilibria; \
             the estimates average over them, and `initial` chooses one"
        );
        Doubt::new(DoubtKind::NoSteadyState, cause, None)
    })
}

/// Notes on the neurons that gave only zeros or only ones.
pub(super) fn frozen(net: &Network, behaviour: &Behaviour, measurement: &Measurement) -> Vec<String> {
    let ends = [(0.0, "0"), (1.0, "1, which has no ratio")].into_iter().filter_map(|(frequency, words)| {
        let stuck = behaviour.frozen.iter().copied().filter(|&at| measurement.estimate(at).mean == frequency);
        named(net, stuck).map(|names| format!("in the simulation, {names} froze at frequency {words}"))
    });
    ends.collect()
}
