//! The spikes and potentials of chosen neurons, as a stream of events.

use crate::follow::Follower;
use crate::observation::Goal;
use crate::{Control, Error, Instance, Settings};
use spikewalk_engine::{Cause, Event};
use spikewalk_stats::Halt;

/// What to trace.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct TraceOptions {
    /// A neuron to follow; repeatable (default: all)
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
    /// for the potential with which the trace begins.
    pub event: &'static str,
    /// The potential afterwards; negative for a negative neuron.
    pub potential: i64,
}

/// One realization of a Gelenbe net, ready to be streamed in constant memory.
pub struct Trace<'n> {
    follower: Follower<'n>,
    goal: Goal<'n>,
    options: &'n TraceOptions,
}

impl<'n> Trace<'n> {
    /// The names of the columns.
    pub const COLUMNS: [&'static str; 4] = ["time", "name", "event", "potential"];

    /// Checks the options.
    ///
    /// # Errors
    /// An unknown neuron, an impossible time, or an Eisman net.
    pub fn new(instance: &'n Instance, options: &'n TraceOptions) -> Result<Self, Error> {
        let (time, warmup, seed) =
            (Some(options.time), Some(options.warmup), options.seed.or(instance.settings.seed));
        let goal = Goal::new(&Settings { time, warmup, seed, ..Settings::default() }, 0, instance)?;
        Ok(Self { follower: Follower::new(instance, &options.neurons)?, goal, options })
    }

    /// The seed that repeats this trace.
    pub fn seed(&self) -> u64 {
        self.goal.settings.seed.unwrap_or_default()
    }

    /// The neurons that it follows.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.follower.neurons.iter().map(|&neuron| &self.follower.net.names()[neuron])
    }

    /// What it traces.
    pub fn options(&self) -> &TraceOptions {
        self.options
    }

    /// Shows `see` each change in order of time, until it returns `false`.
    ///
    /// # Errors
    /// An interrupt, or a limit of the engine. The changes up to then have been shown.
    pub fn stream(
        &self,
        control: Control,
        mut see: impl FnMut(Change<'n>) -> bool + Send,
    ) -> Result<(), Error> {
        let (Follower { net, neurons, .. }, TraceOptions { warmup, spikes_only, .. }) =
            (&self.follower, self.options);
        let mut wanted = true;
        let mut show = |time, neuron: usize, event, magnitude: u64| {
            let potential = net.neurons()[neuron].polarity.sign() as i64 * magnitude as i64;
            wanted = wanted && see(Change { time, name: &net.names()[neuron], event, potential });
            if wanted { Ok(()) } else { Err(Halt::Interrupted) }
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
        let (generator, end) = (self.goal.seed.stream(0), warmup + self.options.time);
        let ended = self.follower.follow(generator, end, control, &mut |event| next(Some(event)));
        let ended = ended.and_then(|()| next(None));
        if wanted { Ok(ended?) } else { Ok(()) }
    }
}
