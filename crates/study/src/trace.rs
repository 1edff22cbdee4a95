//! The spikes and potentials of chosen neurons, as a stream of events.

mod pulses;

use crate::follow::{Follower, neurons_named};
use crate::observation::Goal;
use crate::{Control, Error, Instance, Remedy, Settings, pulse_simulation};
use pulses::Pulses;
use spikewalk_engine::{Cause, Event};
use spikewalk_model::Network;
use spikewalk_stats::{Generator, Halt};

/// What to trace.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct TraceOptions {
    /// A neuron or a population to follow; repeatable (default: all)
    #[cfg_attr(feature = "clap", arg(long = "neuron", value_name = "NAME"))]
    pub neurons: Vec<String>,
    /// The model time to trace
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub time: f64,
    /// Model time to run first without tracing
    #[cfg_attr(feature = "clap", arg(long, value_name = "T", default_value_t = 0.0))]
    pub warmup: f64,
    /// The seed (default: a fresh one, which is reported)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub seed: Option<u64>,
    /// Trace this many independent trials, one after another, with a first column `replica`
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub replicas: Option<usize>,
    /// Leave out the signals that the neurons receive
    #[cfg_attr(feature = "clap", arg(long))]
    pub spikes_only: bool,
}

/// One row of a trace.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change<'a> {
    /// The model time, from the start of the warm-up.
    pub time: f64,
    /// The neuron.
    pub name: &'a str,
    /// `spike`; `raise` or `lower` for a signal's effect on the potential's magnitude; or `start`
    /// for the potential with which the trace begins. An Eisman neuron has `spike` for an output
    /// of 1, and `rest` for one of 0.
    pub event: &'static str,
    /// The potential afterwards; negative for a negative neuron. For an Eisman neuron, the ones in its memory.
    pub potential: i64,
}

/// The chosen neurons of either model.
enum Followed<'n> {
    Spikes(Follower<'n>),
    Pulses(Pulses),
}

/// One or more realizations of a net, ready to be streamed in constant memory.
pub struct Trace<'n> {
    followed: Followed<'n>,
    goal: Goal<'n>,
    options: &'n TraceOptions,
}

impl<'n> Trace<'n> {
    /// The names of the columns.
    pub const COLUMNS: [&'static str; 4] = ["time", "name", "event", "potential"];

    /// Checks the options. An Eisman net whose memory is `"auto"` is run first, and gets the memory of that run.
    ///
    /// # Errors
    /// An unknown neuron, or an impossible time or number of replicas.
    pub fn new(instance: &'n Instance, options: &'n TraceOptions) -> Result<Self, Error> {
        let (time, warmup, seed) =
            (Some(options.time), Some(options.warmup), options.seed.or(instance.settings.seed));
        let goal = Goal::new(&Settings { time, warmup, seed, ..Settings::default() }, 0, instance)?;
        if options.replicas == Some(0) {
            return Err(Error::bad_setting(
                "`replicas` must be at least 1",
                Remedy::adjust("change", "replicas"),
            ));
        }
        let followed = match &instance.network {
            Network::Gelenbe(_) => Followed::Spikes(Follower::new(instance, &options.neurons)?),
            Network::Eisman(net) => {
                let (neurons, seed) =
                    (neurons_named(instance, &options.neurons)?, goal.settings.seed.unwrap_or_default());
                Followed::Pulses(Pulses {
                    simulation: pulse_simulation(instance, net, seed, Control::default())?,
                    neurons,
                })
            }
        };
        Ok(Self { followed, goal, options })
    }

    /// The names of this trace's columns, which start with `replica` if the options ask for replicas.
    pub fn columns(&self) -> Vec<&'static str> {
        self.options.replicas.map(|_| "replica").into_iter().chain(Self::COLUMNS).collect()
    }

    /// What a reader of the trace should know, one sentence each.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.goal.instance.notes();
        if let Followed::Pulses(Pulses { simulation, .. }) = &self.followed {
            notes.push(format!("`potential` counts the ones in a memory of {}", simulation.memory()));
        }
        notes
    }

    /// The seed that repeats this trace.
    pub fn seed(&self) -> u64 {
        self.goal.settings.seed.unwrap_or_default()
    }

    /// The neurons that it follows.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        let (Followed::Spikes(Follower { neurons, .. }) | Followed::Pulses(Pulses { neurons, .. })) =
            &self.followed;
        neurons.iter().map(|&neuron| &self.goal.instance.network.names()[neuron])
    }

    /// What it traces.
    pub fn options(&self) -> &TraceOptions {
        self.options
    }

    /// Shows `see` each change in order of time, replica by replica, until it returns `false`.
    ///
    /// # Errors
    /// An interrupt, or a limit of the engine. The changes up to then have been shown.
    pub fn stream(
        &self,
        control: Control,
        mut see: impl FnMut(Change<'n>) -> bool + Send,
    ) -> Result<(), Error> {
        self.stream_replicas(control, |_, change| see(change))
    }

    /// Like [`Trace::stream`], with the number of each change's replica, from 0.
    ///
    /// # Errors
    /// As for [`Trace::stream`].
    pub fn stream_replicas(
        &self,
        control: Control,
        mut see: impl FnMut(usize, Change<'n>) -> bool + Send,
    ) -> Result<(), Error> {
        let (TraceOptions { warmup, time, spikes_only, replicas, .. }, mut wanted) = (self.options, true);
        let names: &'n spikewalk_model::Names = self.goal.instance.network.names();
        let ended = (0..replicas.unwrap_or(1)).try_for_each(|replica| {
            let mut show = |time, neuron: usize, event, potential| {
                wanted = wanted && see(replica, Change { time, name: &names[neuron], event, potential });
                if wanted { Ok(()) } else { Err(Halt::Interrupted) }
            };
            let generator = self.goal.seed.stream(replica as u64);
            match &self.followed {
                Followed::Spikes(follower) => self.follow_spikes(follower, generator, control, &mut show),
                Followed::Pulses(pulses) => {
                    pulses.follow(generator, (*warmup, warmup + time), *spikes_only, control, &mut show)
                }
            }
        });
        if wanted { Ok(ended?) } else { Ok(()) }
    }

    /// Runs one replica of a Gelenbe net. `show` gets each row's time, neuron, event and potential.
    fn follow_spikes(
        &self,
        follower: &Follower,
        generator: Generator,
        control: Control,
        show: &mut (dyn FnMut(f64, usize, &'static str, i64) -> Result<(), Halt> + Send),
    ) -> Result<(), Halt> {
        let (Follower { net, neurons, .. }, TraceOptions { warmup, spikes_only, .. }) =
            (follower, self.options);
        let mut show = |time, neuron: usize, event, magnitude: u64| {
            show(time, neuron, event, net.neurons()[neuron].polarity.sign() as i64 * magnitude as i64)
        };
        // The potentials are tracked through the warm-up, and shown once when it is over.
        let mut start =
            (!spikes_only).then(|| net.neurons().iter().map(|n| u64::from(n.initial)).collect::<Vec<_>>());
        let mut next = |event: Option<Event>| {
            if let Some(early) = event.filter(|event| event.time < *warmup) {
                start.iter_mut().for_each(|potentials| potentials[early.neuron] = early.potential);
                return Ok(());
            }
            if let Some(potentials) = start.take() {
                neurons.iter().try_for_each(|&neuron| show(*warmup, neuron, "start", potentials[neuron]))?;
            }
            let Some(Event { time, neuron, cause, potential, .. }) = event else { return Ok(()) };
            match cause {
                Cause::Fired { .. } => show(time, neuron, "spike", potential),
                _ if *spikes_only => Ok(()),
                Cause::Raised { .. } => show(time, neuron, "raise", potential),
                Cause::Lowered { .. } => show(time, neuron, "lower", potential),
                Cause::Interrupted => Ok(()),
            }
        };
        follower.follow(generator, warmup + self.options.time, control, &mut |event| next(Some(event)))?;
        next(None)
    }
}
