//! Scenarios and tables, read as a user of the crate would read them.

mod builders;
mod documents;
mod edges;
mod fingerprints;
mod manual;
mod mutations;
mod networks;
mod refusals;
mod rounding;
mod rules;
mod tables;

use spikewalk_model::{Network, eisman, gelenbe};
use spikewalk_scenario::{Error, Instance, Scenario};

/// Loads a scenario from a folder that holds these other files.
fn load(text: &str, files: &[(&str, &str)]) -> Result<Scenario, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files.iter().chain(&[("net.toml", text)]) {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    Scenario::load(folder.path().join("net.toml"))
}

fn build(model: &str, body: &str, files: &[(&str, &str)]) -> Result<Instance, Error> {
    load(&format!("model = \"{model}\"\n{body}"), files)?.into_instance(&[])
}

fn gelenbe(body: &str, files: &[(&str, &str)]) -> gelenbe::Network {
    match build("gelenbe", body, files).unwrap_or_else(|error| panic!("{error}")).network {
        Network::Gelenbe(net) => net,
        Network::Eisman(_) => panic!("the wrong model"),
    }
}

fn eisman(body: &str) -> eisman::Network {
    match build("eisman", body, &[]).unwrap_or_else(|error| panic!("{error}")).network {
        Network::Eisman(net) => net,
        Network::Gelenbe(_) => panic!("the wrong model"),
    }
}

/// A neuron's synapses as (target, probability), which is negative where the synapse lowers.
fn synapses(net: &gelenbe::Network, source: usize) -> Vec<(u32, f64)> {
    let sign = |effect| if effect == gelenbe::Effect::Raise { 1.0 } else { -1.0 };
    net.synapses(source)
        .iter()
        .map(|synapse| (synapse.target, sign(synapse.effect) * synapse.probability))
        .collect()
}

/// Everything that a simulation of the scenario could depend on, as text.
fn content(scenario: &Scenario) -> String {
    described(&scenario.build(&[]).unwrap_or_else(|error| panic!("{error}")))
}

fn described(Instance { network, outputs, parameters, settings }: &Instance) -> String {
    let parts = match network {
        Network::Gelenbe(net) => {
            let links: Vec<_> =
                (0..net.neurons().len()).map(|from| (net.synapses(from), net.delays(from))).collect();
            format!("{:?}", (net.neurons(), links))
        }
        Network::Eisman(net) => {
            format!("{:?}", (&net.parts().neurons, &net.parts().inputs, net.parts().memory, net.units()))
        }
    };
    format!("{:?}", (network.names().iter().collect::<Vec<_>>(), parts, outputs, parameters, settings))
}

#[track_caller]
fn assert_says(error: &Error, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "wanted {parts:?} in:\n{message}");
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
