//! Gelenbe nets with each feature in turn, at moderate loads and with rates of one order.

use super::case::{Case, Fact, Truth, array};
use super::draft::{Batch, Draft, Effect};
use super::{Family, Kind::Ordinary, Kind::Undecided, log_uniform};
use rand::RngExt;
use spikewalk::Quantity;
use spikewalk_stats::Generator;

pub(super) const FAMILIES: &[Family] = &[
    Family::new("product-form", Ordinary, product_form),
    Family::new("many-neurons", Ordinary, many_neurons),
    Family::new("bipolar", Ordinary, bipolar),
    Family::new("batches-and-triggers", Ordinary, |random| with_every_signal(random, 8).case()),
    Family::new("capacities", Ordinary, capacities),
    Family::new("delays", Ordinary, delays),
    Family::new("general-firing", Ordinary, general_firing),
    Family::new("general-arrivals", Ordinary, general_arrivals),
    Family::new("cycles", Undecided, cycles),
    Family::new("transients", Ordinary, transients),
];

/// A recurrent net of up to `most` positive neurons.
pub(super) fn plain(random: &mut Generator, most: usize) -> Draft {
    let count = random.random_range(1..=most);
    Draft::random(random, count, 0.05..0.85, 0.3..3.0, 0.35)
}

/// A plain net, with one output that is linear and one that is not.
fn product_form(random: &mut Generator) -> Case {
    let mut draft = plain(random, 12);
    draft.balance();
    let last = draft.neurons.len() - 1;
    let (a, b) = (draft.neurons[0].q, draft.neurons[last].q);
    let outputs = [
        ("sum", format!("q(n0) + 2 * potential(n{last})"), a + 2.0 * b / (1.0 - b)),
        ("curve", format!("sqrt(q(n0)) / q(n{last})"), a.sqrt() / b),
    ];
    let tables = outputs.iter().map(|(name, formula, _)| format!("name = '{name}', value = '{formula}'"));
    let text = draft.text() + &array("outputs", tables);
    let values = outputs.map(|(name, _, value)| Fact { name: name.into(), quantity: Quantity::Value, value });
    Case::new(text, Truth::Known([draft.product_form(), values.into()].concat()))
}

fn many_neurons(random: &mut Generator) -> Case {
    let count = log_uniform(random, 20.0..200.0) as usize;
    Draft::random(random, count, 0.1..0.7, 0.5..2.0, 0.35).case()
}

fn with_negative_neurons(random: &mut Generator, most: usize) -> Draft {
    let mut draft = plain(random, most);
    draft.neurons.iter_mut().for_each(|neuron| neuron.negative = random.random_bool(0.4));
    draft
}

fn bipolar(random: &mut Generator) -> Case {
    with_negative_neurons(random, 10).case()
}

/// A bipolar net with batches of every kind, and triggers.
pub(super) fn with_every_signal(random: &mut Generator, most: usize) -> Draft {
    let mut draft = with_negative_neurons(random, most);
    let count = draft.neurons.len();
    for index in 0..count {
        let neuron = &mut draft.neurons[index];
        neuron.lowering = neuron.rate * random.random_range(0.05..0.5);
        neuron.batch = match random.random_range(0..4) {
            0 => Batch::One,
            1 => Batch::Fixed(random.random_range(2..6)),
            2 => Batch::Geometric(random.random_range(0.2..0.8)),
            _ => Batch::All,
        };
        if random.random_bool(0.5) {
            draft.link(index, random.random_range(0..count), Effect::Trigger, random.random_range(0.1..0.9));
        }
    }
    draft
}

/// A net small enough for its Markov chain, with outside signals that may overload it.
fn bounded(random: &mut Generator) -> Draft {
    let mut draft = with_every_signal(random, 3);
    draft.balance();
    for neuron in &mut draft.neurons {
        neuron.raising *= random.random_range(0.8..2.5);
        let capacity = random.random_range(1..10);
        neuron.keys = format!(", capacity = {capacity}, initial = {}", random.random_range(0..=capacity));
    }
    draft
}

fn capacities(random: &mut Generator) -> Case {
    Case::new(bounded(random).text(), Truth::Theory)
}

fn transients(random: &mut Generator) -> Case {
    let first = log_uniform(random, 0.1..1.0);
    Case::new(bounded(random).text(), Truth::Theory)
        .setting("at", format!("'{first},{},{}'", 3.0 * first, 10.0 * first))
}

/// Delays leave the product form as it is.
fn delays(random: &mut Generator) -> Case {
    let mut draft = plain(random, 8);
    for link in &mut draft.links {
        let mean = log_uniform(random, 0.1..20.0);
        link.keys = match random.random_range(0..4) {
            0 => format!(", delay = {mean}"),
            1 => format!(", delay = 'exponential({mean})'"),
            2 => format!(", delay = 'uniform(low = 0, high = {})'", 2.0 * mean),
            _ => format!(", delay = 'gamma(mean = {mean}, shape = 3)'"),
        };
    }
    draft.case()
}

/// Adds an M/G/1 queue to a net, fed from outside and by the first neuron. Its firing intervals have this
/// law and squared coefficient of variation, and the Pollaczek–Khinchine formula gives its mean potential.
pub(super) fn with_queue(mut draft: Draft, q: f64, (law, variation): (String, f64)) -> Case {
    let queue = draft.add(q, 1.0);
    draft.neurons[queue].keys = format!(", firing_intervals = '{law}'");
    if queue > 0 {
        draft.link(0, queue, Effect::Raise, 0.1);
    }
    draft.balance();
    let mut facts = draft.product_form();
    let potential = facts.last_mut().expect("the queue's potential is the last fact");
    potential.value = q + q * q * (1.0 + variation) / (2.0 * (1.0 - q));
    Case::new(draft.text(), Truth::Known(facts))
}

/// The lognormal law of intervals, with its squared coefficient of variation.
pub(super) fn lognormal(sigma: f64) -> (String, f64) {
    (format!("lognormal({sigma})"), (sigma * sigma).exp_m1())
}

/// A law of intervals with a light tail, and its squared coefficient of variation.
fn light_tailed(random: &mut Generator) -> (String, f64) {
    let (spread, shape) = (random.random_range(0.1..1.0), log_uniform(random, 0.5..10.0));
    match random.random_range(0..4) {
        0 => ("fixed".into(), 0.0),
        1 => (format!("uniform({spread})"), spread * spread / 3.0),
        2 => (format!("gamma({shape})"), 1.0 / shape),
        _ => lognormal(0.8 * spread),
    }
}

fn general_firing(random: &mut Generator) -> Case {
    with_queue(plain(random, 3), random.random_range(0.1..0.8), light_tailed(random))
}

/// Unconnected G/M/1 queues of rate 1 with gamma arrivals. The mean potential is q / (1 − σ), where σ is
/// the least root of σ = A(1 − σ), and A is the Laplace transform of the time between arrivals.
fn general_arrivals(random: &mut Generator) -> Case {
    let (mut draft, mut potentials) = (Draft::default(), Vec::new());
    for _ in 0..random.random_range(1..=3) {
        let (q, shape) = (random.random_range(0.1..0.8), log_uniform(random, 0.4..50.0));
        let queue = draft.add(q, 1.0);
        draft.neurons[queue].keys = format!(", excitation_intervals = 'gamma({shape})'");
        let root = (0..10_000).fold(0.0_f64, |root, _| (1.0 + (1.0 - root) / (q * shape)).powf(-shape));
        potentials.push(Fact::of_neuron(queue, Quantity::Potential, q / (1.0 - root)));
    }
    draft.balance();
    Case::new(draft.text(), Truth::Expected([draft.flows(), potentials].concat()))
}

/// A net that is driven in a cycle, and fires at intervals of any law. Where nothing inhibits, every unit
/// that comes is fired, so the flows follow from the mean rates. The potentials are not known.
fn cycles(random: &mut Generator) -> Case {
    let count = random.random_range(1..=5);
    let mut draft = Draft::random(random, count, 0.05..0.6, 0.3..3.0, 0.0);
    let half_period = log_uniform(random, 0.5..200.0).ceil();
    for neuron in &mut draft.neurons {
        let swing = random.random_range(-0.9..0.9);
        neuron.cycle = Some(([1.0 + swing, 1.0 - swing], half_period));
        neuron.keys = format!(", firing_intervals = '{}'", light_tailed(random).0);
    }
    draft.balance();
    Case::new(draft.text(), Truth::Expected(draft.flows()))
}
