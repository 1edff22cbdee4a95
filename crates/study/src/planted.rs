//! The tests of the product law can fail: here they meet nets that break it and keep every mean.

use crate::gelenbe::readout::Spikes;
use crate::model::Network;
use crate::observation::{Course, Evidence, Observation, Stride};
use crate::{Control, Mode, Outcome, Scenario, Settings, Study, Verdict};
use rand::RngExt;
use rayon::prelude::*;
use spikewalk_engine::{Probes, Simulation};
use spikewalk_stats::{Effort, Generator, Halt, Interrupt, Layout, Replica, Seed, Simulator, Tally};

/// Two neurons at q = 1/2. The synapse carries next to nothing, and makes them a watched pair.
const PAIR: &str = r#"
    model = "gelenbe"
    neurons = [{ name = "a", rate = 2, excitation = 1 }, { name = "b", rate = 2, excitation = 1 }]
    synapses = [{ from = "a", to = "b", excite = 1e-12 }]
"#;
const PACE: f64 = 6.0;

/// An impostor for that net.
#[derive(Clone, Copy)]
struct Planted<'a> {
    probes: &'a Probes,
    /// The share of arrivals that reach both neurons at once. Each alone is still the same queue.
    shared: f64,
    /// Whether to report the potentials 1, 2 and 3 as 2, 1 and 1, which keeps q and the mean.
    reshaped: bool,
}

struct Walk<'a> {
    planted: Planted<'a>,
    potentials: [u32; 2],
    generator: Generator,
    steps: u64,
}

impl Simulator for Planted<'_> {
    fn layout(&self) -> Layout {
        Layout { channels: self.probes.pairs().map(|pair| pair.2 + 1).max().unwrap(), state_variables: 2 }
    }

    fn total_rate(&self) -> f64 {
        PACE
    }

    fn episode_area(&self, _: usize) -> f64 {
        1.0
    }

    fn replica(&self, generator: Generator) -> Box<dyn Replica + '_> {
        Box::new(Walk { planted: *self, potentials: [0; 2], generator, steps: 0 })
    }
}

impl Walk<'_> {
    fn step(&mut self) {
        let (draw, [a, b]) = (PACE * self.generator.random::<f64>(), &mut self.potentials);
        match draw {
            _ if draw < self.planted.shared => (*a, *b) = (*a + 1, *b + 1),
            ..1.0 => *a += 1,
            ..2.0 => *b += u32::from(draw - 1.0 >= self.planted.shared),
            ..4.0 => *a = a.saturating_sub(1),
            _ => *b = b.saturating_sub(1),
        }
        self.steps += 1;
    }
}

impl Replica for Walk<'_> {
    fn advance(&mut self, time: f64, tally: &mut Tally, _: &Interrupt) -> Result<(), Halt> {
        let (probes, looks) = (self.planted.probes, (time * PACE / 12.0).ceil());
        *tally = Tally::new(self.planted.layout());
        for _ in 0..looks as u64 {
            (0..12).for_each(|_| self.step());
            let k = self
                .potentials
                .map(|k| if self.planted.reshaped && k <= 3 { [0, 2, 1, 1][k as usize] } else { k });
            let mut add = |channel: usize, value: u32| tally.means[channel] += f64::from(value) / looks;
            for (neuron, &k) in k.iter().enumerate() {
                add(probes.potential(neuron), k);
                add(probes.excited(neuron), k.min(1));
                tally.squares[neuron] += f64::from(k * k) / looks;
            }
            probes.tails().for_each(|(neuron, level, channel)| add(channel, (k[neuron] >= level).into()));
            probes.pairs().for_each(|(a, b, channel)| add(channel, k[a].min(k[b]).min(1)));
        }
        Ok(())
    }

    fn sample(&mut self, _: f64, _: &mut [f64], _: &Interrupt) -> Result<(), Halt> {
        Err(Halt::Limit("the impostor has no transients".into()))
    }

    fn effort(&self) -> Effort {
        Effort { events: self.steps, steps: self.steps }
    }
}

fn validate(shared: f64, reshaped: bool, seed: u64) -> Outcome {
    validate_as(PAIR, shared, reshaped, seed)
}

/// Holds the impostor against the theory of the net in `text`.
fn validate_as(text: &str, shared: f64, reshaped: bool, seed: u64) -> Outcome {
    let instance = Scenario::parse(text, ".").unwrap().build(&[]).unwrap();
    let Network::Gelenbe(net) = &instance.network else { panic!("a Gelenbe net") };
    let observe = |goal: &_| {
        let probes = Simulation::new(net, None, Seed::new(seed, 0)).unwrap().probes().clone();
        let (planted, readout) =
            (Planted { probes: &probes, shared, reshaped }, Spikes::new(net, probes.clone(), true));
        let course = Course::new(1e9, Stride::Unit(1.0));
        Ok(Observation::new(
            goal,
            Evidence::gather(&planted, &readout, goal, &course, Control::default())?,
            readout,
            "planted",
        ))
    };
    let settings = Settings { seed: Some(seed), precision: Some(0.01), ..Settings::default() };
    Study::new(Mode::Validate, &settings).evaluate_with(&instance, Control::default(), observe).unwrap()
}

/// Whether the verdict is "disagree", with this worst finding.
fn caught(outcome: &Outcome, subject: &str) -> bool {
    outcome.verdict == Some(Verdict::Disagree) && outcome.findings[0].subject.contains(subject)
}

#[test]
fn a_planted_correlation_is_caught() {
    assert_eq!(validate(0.0, false, 0).verdict, Some(Verdict::Agree));
    assert!(
        (0..400).into_par_iter().filter(|&seed| caught(&validate(0.2, false, seed), "both excited")).count()
            >= 380
    );
}

#[test]
fn a_law_that_is_not_geometric_is_caught() {
    assert!(caught(&validate(0.0, true, 0), "reaches 2"));
}

#[test]
fn a_difference_counts_only_if_the_theory_finds_it_surprising() {
    // Both nets have q = 0.6, and the impostor shows 0.5. The second is a million times slower, so by its
    // own theory a run of this length says next to nothing about q.
    let [quick, slow] = ["rate = 2, excitation = 1.2", "rate = 2e-6, excitation = 1.2e-6"]
        .map(|neuron| validate_as(&PAIR.replace("rate = 2, excitation = 1", neuron), 0.0, false, 0));
    assert_eq!((quick.verdict, slow.verdict), (Some(Verdict::Disagree), Some(Verdict::Inconclusive)));
    assert!(slow.retry().unwrap().time.unwrap() > 1e6, "{:?}", slow.doubts);
}
