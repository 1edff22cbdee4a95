//! The distributions behind the means: of potentials, of the intervals between spikes, and of the times that
//! units spend in a neuron or in the net.
//!
//! One simulation measures them all. The `instrument` turns its events into channels, so they get the warm-up
//! and the intervals of an ordinary run. `units` follows each unit for it, and `rows` reads the results. Only the
//! `rare` tails need runs of their own.

mod followed;
mod instrument;
mod joint;
mod rare;
mod result;
mod rows;
mod units;

pub use result::{Distribution, Statistic};

use crate::gelenbe::observe_with;
use crate::observation::Goal;
use crate::scenario::By;
use crate::threads::with_threads;
use crate::{Control, Error, Instance, Mode, Remedy, RunRecord, Settings};
use followed::Followed;
use instrument::Histograms;
use spikewalk_stats::{Halt, Measurement, criteria};

/// What to measure.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct DistributionOptions {
    /// A neuron or a population to follow; repeatable (default: all)
    #[cfg_attr(feature = "clap", arg(long = "neuron", value_name = "NAME"))]
    pub neurons: Vec<String>,
    /// Also give how long units stay in each of them, and how long those that enter there stay in the net
    #[cfg_attr(feature = "clap", arg(long))]
    pub sojourn: bool,
    /// Also give the joint law of their potentials
    #[cfg_attr(feature = "clap", arg(long))]
    pub joint: bool,
    /// Follow the tails of their potentials down to this share of time, such as 1e-12, by splitting
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE", allow_hyphen_values = true))]
    pub down_to: Option<f64>,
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
    // So is its `by`, for the jobs that only single neurons have.
    let needs_singles = options.joint || options.down_to.is_some();
    if needs_singles && settings.by == Some(By::Population) && settings.by != instance.settings.by {
        let cause =
            "joint laws and rare tails are those of single neurons, and cannot be pooled over a population";
        return Err(Error::unsupported(cause, Remedy::adjust("name some members, and leave out", "by")));
    }
    let by = settings.by.filter(|_| !needs_singles);
    let settings = Settings { at: None, by, quantities: None, ..settings.clone() };
    let (net, followed) = Followed::named(instance, &options.neurons, by.unwrap_or_default())?;
    options.down_to.map(|share| rare::check(net, followed.len(), share)).transpose()?;
    instance.with_memory_of(&settings)?;
    let goal = Goal::new(&settings, 0, instance)?;
    let histograms = Histograms::new(net, followed, options.sojourn, options.joint, goal.seed)?;

    // A user who gives a precision or a time has said how long the run is to be. One who asks for rare
    // tails is waiting for those.
    let is_open = settings.precision.is_none() && settings.time.is_none() && options.down_to.is_none();
    let demands =
        |run: &Measurement| Vec::from_iter(is_open.then(|| criteria::quantiles(run.effort.events as f64)));
    let (observation, first) =
        with_threads(settings.threads, || observe_with(net, &goal, Some(&histograms), &demands, control))?;
    if let Some(halt) = observation.evidence.halt().filter(|&halt| *halt != Halt::Budget) {
        return Err(halt.clone().into());
    }

    let (mut doubts, mut record) = (observation.all_doubts(), observation.record());
    let (mut rare_rows, mut rare_notes) = (Vec::new(), Vec::new());
    if let Some(share) = options.down_to {
        let ordinary = rare::Ordinary::of(net, &observation);
        for neuron in histograms.followed.iter().filter_map(Followed::single) {
            let descended =
                with_threads(settings.threads, || rare::descend(net, neuron, share, &ordinary, control))?;
            rare_rows.push(descended.rows);
            rare_notes.extend(descended.notes);
            doubts.extend(descended.doubts);
            record.events += descended.events;
        }
    }

    let (results, own_notes) = rows::read(&histograms, &observation, first, &rare_rows);
    let worded = doubts.iter().map(|doubt| doubt.worded(settings.front_end));
    let notes = instance
        .notes()
        .into_iter()
        .chain(observation.notes.clone())
        .chain(own_notes)
        .chain(rare_notes)
        .chain(worded)
        .collect();
    let (parameters, simulated) = (instance.parameters.iter().cloned().collect(), Some(record));
    let run = RunRecord { version: env!("CARGO_PKG_VERSION"), mode: Mode::Run, parameters, simulated };
    Ok(Distribution { notes, doubts, down_to: options.down_to, results, run })
}
