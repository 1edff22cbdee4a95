//! Nets that are built in code are those that the same scenario file gives.

use super::*;
use spikewalk_model::{
    Reading,
    formula::Formula,
    gelenbe::{Batch, Delay, Neuron, Polarity, Shape, Timing},
};
use spikewalk_scenario::{EismanBuilder, GelenbeBuilder};

/// Checks that the nets are the same, and that the outputs are at some arbitrary readings.
fn assert_same(mut built: Instance, mut read: Instance) {
    let reading =
        |Reading { quantity, neuron }| Some(0.3 + f64::from(neuron) + 0.17 * quantity.name().len() as f64);
    let values = |instance: &mut Instance| -> Vec<_> {
        instance.outputs.drain(..).map(|output| (output.value(reading).unwrap(), output.name)).collect()
    };
    assert_eq!(values(&mut built), values(&mut read));
    assert_eq!(described(&built), described(&read));
}

#[test]
fn a_gelenbe_net() {
    let mut net = GelenbeBuilder::new();
    let a = Neuron::firing_at(2.0).excitation(1.0).inhibition(0.3).batch(Batch::All).initial(2);
    let a = net.neuron("a", a.firing_timing(Timing::Renewal(Shape::Fixed)));
    let group = net.population("P", 2, Neuron::firing_at(1.5).capacity(4).polarity(Polarity::Negative));
    net.excite(a, group[0], 0.4).delay(Delay::exponential(0.5));
    net.inhibit(group[1], a, 0.25);
    net.trigger(group[0], a, 0.5);
    net.output("y", -a.q() + 2.0 * group[1].potential() / a.firing_rate() - 1.0);
    let text = "
        neurons = [{ name = 'a', rate = 2, excitation = 1, inhibition = 0.3, batch = 'all', initial = 2, firing_intervals = 'fixed' }]
        populations = [{ name = 'P', size = 2, rate = 1.5, capacity = 4, polarity = 'negative' }]
        synapses = [
            { from = 'a', to = 'P[0]', excite = 0.4, delay = 'exponential(0.5)' },
            { from = 'P[1]', to = 'a', inhibit = 0.25 },
        ]
        triggers = [{ from = 'P[0]', to = 'a', probability = 0.5 }]
        outputs = [{ name = 'y', value = '-q(a) + 2 * potential(P[1]) / firing_rate(a) - 1' }]";
    assert_same(net.build().unwrap(), build("gelenbe", text, &[]).unwrap());
}

#[test]
fn an_eisman_net() {
    let mut net = EismanBuilder::new();
    net.memory(eisman::Memory::Fixed(8));
    let x = net.input("x", eisman::Input::Frequency(0.25));
    let sum = net.neuron("sum", eisman::Neuron::new(2).initial(0.125));
    let gate = net.population("G", 2, eisman::Neuron::new(1).block("gate"));
    net.axon(x, gate[1], 1);
    net.axon(gate[1], sum, -3);
    net.output("y", sum.ratio() - gate[0].frequency());
    let text = "
        memory = 8
        inputs = [{ name = 'x', frequency = 0.25 }]
        neurons = [{ name = 'sum', threshold = 2, initial = 0.125 }]
        populations = [{ name = 'G', size = 2, threshold = 1, block = 'gate' }]
        axons = [{ from = 'x', to = 'G[1]', weight = 1 }, { from = 'G[1]', to = 'sum', weight = -3 }]
        outputs = [{ name = 'y', value = 'ratio(sum) - frequency(G[0])' }]";
    assert_same(net.build().unwrap(), build("eisman", text, &[]).unwrap());
}

#[test]
fn mistakes_are_reported_at_the_end() {
    let foreign = GelenbeBuilder::new().population("other", 9, Neuron::default())[8];
    let refusal = |mistake: &dyn Fn(&mut GelenbeBuilder, _)| {
        let mut net = GelenbeBuilder::new();
        let a = net.neuron("a", Neuron::firing_at(1.0));
        mistake(&mut net, a);
        net.build().unwrap_err()
    };
    assert_says(&refusal(&|net, _| _ = net.neuron("a", Neuron::default())), &["`a` is used twice"]);
    assert_says(&refusal(&|net, a| net.trigger(foreign, a, 0.5)), &["another net"]);
    assert_says(&refusal(&|net, _| net.output("y", foreign.q())), &["another net"]);
    assert_says(&refusal(&|net, a| _ = net.excite(a, a, 1.5)), &["\"a\" sum to 1.5"]);
}

#[test]
fn an_output_may_sum_many_neurons() {
    let mut net = GelenbeBuilder::new();
    let all = net.population("P", 100_001, Neuron::firing_at(1.0));
    net.output("total", all.iter().map(|neuron| neuron.q()).sum::<Formula<_>>());
    assert_eq!(net.build().unwrap().outputs[0].value(|_| Some(0.5)), Some(50_000.5));
}
