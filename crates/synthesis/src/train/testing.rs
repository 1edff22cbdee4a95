//! What the tests of training share.

use super::{Options, Trained, train};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_analytic::gelenbe::product_form;
use spikewalk_model::{Network, Quantity, Reading, Sets};
use spikewalk_scenario::{Columns, Scenario, Table};

pub(super) fn scenario(text: &str) -> Scenario {
    Scenario::parse(text, ".").unwrap_or_else(|error| panic!("{error}"))
}

pub(super) fn table(text: &str) -> Table {
    Table::parse("data.csv", text, Columns::default()).unwrap()
}

pub(super) fn learning(target: &str) -> Options {
    Options { target: vec![target.into()], ..Options::default() }
}

pub(super) fn trained(scenario: Option<&Scenario>, data: &Table, options: &Options) -> Trained {
    train(scenario, data, None, options, &|_| true).unwrap_or_else(|error| panic!("{error}"))
}

/// The first output of a scenario, and its highest load, by the ordinary route.
pub(super) fn answer(scenario: &Scenario, overrides: &[(String, f64)]) -> (f64, f64) {
    let instance = scenario.build(overrides).unwrap();
    let Network::Gelenbe(net) = &instance.network else { panic!("a Gelenbe net") };
    let neurons = product_form(net).unwrap().neurons;
    let own = |at: Reading| match (at.quantity, at.neuron as usize) {
        (Quantity::Potential, i) => Some(net.neurons()[i].polarity.sign() * neurons[i].potential?),
        (Quantity::FiringRate, i) => Some(neurons[i].firing_rate),
        (_, i) => Some(neurons[i].q),
    };
    let sets = Sets::of(&instance.network);
    let value = instance.outputs[0].value(|at| {
        let total: f64 = sets.parts(at).into_iter().map(own).sum::<Option<f64>>()?;
        Some(total * sets.aggregate(at).map_or(1.0, |set| set.weight))
    });
    (value.unwrap(), neurons.iter().map(|neuron| neuron.load).fold(0.0, f64::max))
}

pub(super) fn at(x: f64, z: f64) -> [(String, f64); 2] {
    [("x".into(), x), ("z".into(), z)]
}

/// Random points of the unit square, with a column `y`.
pub(super) fn square(rows: usize, y: impl Fn(f64, f64) -> String) -> Table {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    let points = (0..rows).map(|_| (rng.random(), rng.random()));
    table(&points.fold("x,z,y\n".into(), |text: String, (x, z)| text + &format!("{x},{z},{}\n", y(x, z))))
}
