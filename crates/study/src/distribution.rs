//! The distributions behind the means: of potentials, of the intervals between spikes, and of the times that
//! units spend in a neuron or in the net.
//!
//! One simulation measures them all. The `instrument` turns its events into channels, so they get the warm-up
//! and the intervals of an ordinary run. `units` follows each unit for it, and `rows` reads the results.

mod instrument;
mod joint;
mod result;
mod rows;
mod units;

pub use result::{Distribution, Statistic};

use crate::follow::choose;
use crate::gelenbe::observe_with;
use crate::observation::Goal;
use crate::threads::with_threads;
use crate::{Control, Error, Instance, Mode, Remedy, RunRecord, Settings};
use instrument::Histograms;
use spikewalk_stats::{Halt, Measurement, criteria};

/// The most neurons that are followed. Each has some thousands of channels.
const MOST_NEURONS: usize = 128;

/// What to measure.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct DistributionOptions {
    /// A neuron to follow; repeatable (default: all)
    #[cfg_attr(feature = "clap", arg(long = "neuron", value_name = "NAME"))]
    pub neurons: Vec<String>,
    /// Also give how long units stay in each of them, and how long those that enter there stay in the net
    #[cfg_attr(feature = "clap", arg(long))]
    pub sojourn: bool,
    /// Also give the joint law of their potentials
    #[cfg_attr(feature = "clap", arg(long))]
    pub joint: bool,
}

/// Measures the distributions of potentials and intervals at the named neurons of a Gelenbe net, or at all
/// for no names. [`distribution_with`] offers more.
///
/// # Errors
/// A setting or a name is wrong, or the work was interrupted.
pub fn distribution(
    instance: &Instance,
    neurons: &[String],
    settings: &Settings,
    control: Control,
) -> Result<Distribution, Error> {
    distribution_with(
        instance,
        &DistributionOptions { neurons: neurons.to_vec(), ..Default::default() },
        settings,
        control,
    )
}

/// Measures the distributions that the options ask for, in the steady state of a Gelenbe net.
///
/// # Errors
/// A setting, an option or a name is wrong, or the work was interrupted.
pub fn distribution_with(
    instance: &Instance,
    options: &DistributionOptions,
    settings: &Settings,
    control: Control,
) -> Result<Distribution, Error> {
    // The times in the scenario's own `[run]` table are meant for other jobs, and are passed over.
    if settings.at.is_some() && settings.at != instance.settings.at {
        return Err(Error::bad_setting(
            "`distribution` gives steady states",
            Remedy::adjust("leave out", "at"),
        ));
    }
    if settings.by == Some(crate::scenario::By::Population) && settings.by != instance.settings.by {
        let remedy =
            Remedy::adjust("name the population as a neuron to get its members' laws, and leave out", "by");
        return Err(Error::unsupported("`distribution` gives the laws of single neurons", remedy));
    }
    let settings = Settings { at: None, by: None, quantities: None, ..settings.clone() };
    let (net, neurons) = choose(instance, &options.neurons, MOST_NEURONS)?;
    instance.with_memory_of(&settings)?;
    let goal = Goal::new(&settings, 0, instance)?;
    let histograms = Histograms::new(net, neurons, options.sojourn, options.joint, goal.seed)?;

    // A user who gives a precision or a time has said how long the run is to be.
    let is_open = settings.precision.is_none() && settings.time.is_none();
    let demands =
        |run: &Measurement| Vec::from_iter(is_open.then(|| criteria::quantiles(run.effort.events as f64)));
    let (observation, first) =
        with_threads(settings.threads, || observe_with(net, &goal, Some(&histograms), &demands, control))?;
    if let Some(halt) = observation.evidence.halt().filter(|&halt| *halt != Halt::Budget) {
        return Err(halt.clone().into());
    }

    let (results, own_notes) = rows::read(&histograms, &observation, first);
    let doubts = observation.all_doubts();
    let worded = doubts.iter().map(|doubt| doubt.worded(settings.front_end));
    let notes = instance
        .notes()
        .into_iter()
        .chain(observation.notes.clone())
        .chain(own_notes)
        .chain(worded)
        .collect();
    let (parameters, simulated) = (instance.parameters.iter().cloned().collect(), Some(observation.record()));
    let run = RunRecord { version: env!("CARGO_PKG_VERSION"), mode: Mode::Run, parameters, simulated };
    Ok(Distribution { notes, doubts, results, run })
}
