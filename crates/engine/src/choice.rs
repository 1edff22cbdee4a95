//! Chooses between the engines, from a net's rates and two short random trials.
//!
//! The uniform engine pays for every tick of every clock, and the queue engine several times more for
//! the ticks that are events. So the question is the flow of events in the long run. A trial from the
//! empty start would miss it in a net that fills slowly, so both trials err on the busy side, and the
//! uniform engine is chosen only if neither finds the net quiet.
//!
//! Work is the only thing to weigh, since both engines reach about the same precision in the same model
//! time: the uniform engine takes its snapshots as often as the neurons that matter need them.

use crate::{averages::Averages, outside::counted_servers, process::Process, tables::Tables, uniform::Plan};
use rand::{RngExt, seq::SliceRandom};
use spikewalk_model::gelenbe::{Effect, Network};
use spikewalk_stats::{Generator, Interrupt, Seed};

/// The tables of the cheaper engine. `build` makes the uniform engine's from a plan, and else the queue's.
pub(crate) fn cheaper(
    net: &Network,
    plan: Plan,
    seed: Seed,
    build: impl Fn(Option<Plan>) -> Tables,
) -> Tables {
    let (raising, lowering) =
        net.neurons().iter().fold((0.0, 0.0), |sums, n| (sums.0 + n.raising().0, sums.1 + n.lowering().0));
    let (break_even, firing_needed) = (plan.break_even, plan.break_even - raising - lowering);
    if firing_needed <= 0.0 {
        return build(Some(plan));
    }
    let mut generator = seed.stream(0);
    let most_firing: f64 = net.neurons().iter().map(|neuron| neuron.rate * counted_servers(neuron)).sum();
    let units: f64 = net.neurons().iter().map(|n| n.raising().0 * n.features().excitation_batch.mean()).sum();
    if most_firing < firing_needed
        || (raising > 0.0 && units * spikes_per_unit(net, raising, &mut generator) < firing_needed)
    {
        return build(None);
    }
    // A net without input has only its initial potentials to live on.
    let busy = Some(build(Some(plan))).filter(|tables| trial(tables, raising > 0.0, generator) >= break_even);
    busy.unwrap_or_else(|| build(None))
}

/// The events per unit of time in the second half of a short run, which may start with every neuron excited.
fn trial(tables: &Tables, excite_all: bool, generator: Generator) -> f64 {
    let potentials =
        tables.net.neurons().iter().map(|neuron| i64::from(neuron.initial.max(excite_all.into())));
    let mut process = Process::new(tables, potentials, generator);
    let time = (16 * tables.net.neurons().len() + 512) as f64 / tables.totals.peak_rate;
    let [before, after] = [[0.0, time], [time, 2.0 * time]].map(|span| {
        // A limit that stops the trial will stop the run too, on either engine, and be reported then.
        process.run(tables, span, &mut Averages::none(&tables.probes), None, &Interrupt::new()).ok();
        process.work.effort.events
    });
    (after - before) as f64 / time
}

/// The mean number of spikes that a unit from outside causes if it never meets another. This sees
/// to the end of a long chain at once, but is blind to saturation and to inhibition among neurons.
fn spikes_per_unit(net: &Network, raising: f64, generator: &mut Generator) -> f64 {
    let neurons = net.neurons();
    let mut budget = 16 * (neurons.len() + net.synapse_count()) + 512;
    let (mut spikes, mut finished) = (0.0, 0.0);
    for mut place in entries(net, raising, neurons.len().clamp(64, 1024), generator) {
        loop {
            let (neuron, synapses) = (&neurons[place], net.synapses(place));
            let Some(left) = budget.checked_sub(1 + synapses.len()) else { return spikes / finished };
            budget = left;
            let mut spot = generator.random::<f64>() * (neuron.rate + neuron.lowering().0);
            if spot >= neuron.rate {
                break;
            }
            spikes += 1.0;
            let taken = synapses.iter().find(|synapse| {
                spot -= neuron.rate * synapse.probability;
                spot < 0.0
            });
            let Some(synapse) = taken.filter(|synapse| synapse.effect == Effect::Raise) else { break };
            place = synapse.target as usize;
        }
        finished += 1.0;
    }
    spikes / finished
}

/// About `count` neurons, each as often as its share of the outside's raising signals, in random order.
fn entries(net: &Network, raising: f64, count: usize, generator: &mut Generator) -> Vec<usize> {
    let (mut entries, mut owed) = (Vec::with_capacity(count + 1), generator.random::<f64>());
    for (index, neuron) in net.neurons().iter().enumerate() {
        owed += neuron.raising().0 / raising * count as f64;
        entries.resize(owed as usize, index);
    }
    entries.shuffle(generator);
    entries
}
