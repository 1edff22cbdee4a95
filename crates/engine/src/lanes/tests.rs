use super::*;
use spikewalk_model::Names;
use spikewalk_model::gelenbe::{Features, Link, Network, Neuron};
use spikewalk_stats::{Seed, Simulator};

fn simulation(neurons: Vec<Neuron>, links: impl Iterator<Item = Link> + Clone) -> Simulation {
    let net = Network::new(Names::numbered("n", neurons.len()), neurons, links).unwrap();
    let simulation = Simulation::new(&net, Some(Kind::Uniform), Seed::new(0, 0)).unwrap();
    assert!(suits(&simulation));
    simulation
}

/// A ring in which each neuron excites the next and inhibits itself, built so that neuron `i` has
/// q = `load(i)`.
fn ring(count: usize, load: impl Fn(usize) -> f64) -> Simulation {
    let neuron = |at: usize| {
        let (q, from_before) = (load(at), 0.1 * load((at + count - 1) % count));
        Neuron::new(1.0, q * (1.0 + 0.25 + 0.3 * q) - from_before, 0.25)
    };
    let last = count as u32;
    let links =
        (0..last).flat_map(|at| [Link::new(at, (at + 1) % last, 0.1, 0.0), Link::new(at, at, 0.0, 0.3)]);
    simulation((0..count).map(neuron).collect(), links)
}

fn averages(simulation: &Simulation, instructions: Level, time: f64) -> Vec<Tally> {
    let mut lanes = Lanes { instructions, ..Lanes::new(simulation, Seed::new(1, 0).stream(0), LANES) };
    let mut tallies = vec![Tally::new(simulation.layout()); LANES];
    for stretch in [time / 4.0, time] {
        lanes.advance(stretch, &mut tallies, &Interrupt::new()).unwrap();
    }
    tallies
}

/// Holds the mean of independent values against the truth, to 4.5 standard errors.
fn assert_mean(values: impl Iterator<Item = f64>, truth: f64) {
    let values: Vec<_> = values.collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let error =
        (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count * (count - 1.0))).sqrt();
    assert!((mean - truth).abs() <= 4.5 * error && error < 0.05 * truth, "{mean} ± {error} for {truth}");
}

#[test]
fn every_size_of_table_gives_the_product_form() {
    let load = |at: usize| 0.55 + 0.1 * (at % 3) as f64;
    for count in [2, 9, 20] {
        let simulation = ring(count, load);
        let (probes, tallies) = (simulation.probes(), averages(&simulation, Level::new(), 4000.0));
        let check =
            |channel: usize, truth| assert_mean(tallies.iter().map(|tally| tally.means[channel]), truth);
        for (at, q) in (0..count).map(|at| (at, load(at))) {
            check(probes.excited(at), q);
            check(probes.potential(at), q / (1.0 - q));
            assert_mean(tallies.iter().map(|tally| tally.squares[at]), q * (1.0 + q) / (1.0 - q).powi(2));
        }
        probes.tails().for_each(|(at, level, channel)| check(channel, load(at).powi(level as i32)));
        probes.pairs().for_each(|(a, b, channel)| check(channel, load(a) * load(b)));
    }
}

#[test]
fn every_instruction_set_gives_the_same_bytes() {
    for count in [2, 9, 20] {
        let simulation = ring(count, |at| if at == 0 { 1.5 } else { 0.6 });
        let best = averages(&simulation, Level::new(), 200.0);
        for (name, instructions) in crate::vectors::instruction_sets() {
            assert!(averages(&simulation, instructions, 200.0) == best, "{name}");
        }
    }
}

#[test]
fn a_potential_beyond_a_byte_keeps_its_law_and_its_capacity() {
    // At a load of 1.02 the room left below the capacity is geometric, with a mean of nearly 50.
    let features = Features { capacity: Some(200), ..Features::default() };
    let simulation = simulation(vec![Neuron::new(1.0, 1.02, 0.0).with(features)], [].into_iter());
    let weights = || (0..=200).map(|k| (f64::from(k), 1.02f64.powi(k)));
    let moment = |power| weights().map(|(k, weight)| k.powi(power) * weight).sum::<f64>();
    let tallies = averages(&simulation, Level::new(), 2e5);
    assert_mean(tallies.iter().map(|tally| tally.means[0]), moment(1) / moment(0));
    assert_mean(tallies.iter().map(|tally| tally.squares[0]), moment(2) / moment(0));
}

#[test]
fn a_rate_too_small_for_a_ticket_still_has_its_true_share() {
    let simulation =
        simulation(vec![Neuron::new(1.0, 1e-4, 0.0), Neuron::new(1.0, 0.5, 0.0)], [].into_iter());
    let tallies = averages(&simulation, Level::new(), 4e5);
    assert_mean(tallies.iter().map(|tally| tally.means[simulation.probes().excited(0)]), 1e-4);
}

#[test]
fn the_lanes_of_a_transient_are_independent_and_exact() {
    // A neuron that never fires counts its Poisson arrivals. Lanes that shared their number of steps would all agree.
    let counter = Neuron { initial: 300, ..Neuron::new(0.0, 2.0, 0.0) };
    let simulation = simulation(vec![counter], [].into_iter());
    let channels = simulation.layout().channels;
    let mut gains = Vec::new();
    for bundle in 0..100 {
        let (mut lanes, mut values) =
            (Lanes::new(&simulation, Seed::new(2, 0).stream(bundle), 50), vec![0.0; 50 * channels]);
        for stretch in [0.0, 0.5, 39.5] {
            lanes.sample(stretch, &mut values, &Interrupt::new()).unwrap();
        }
        gains.extend(values.iter().step_by(channels).map(|potential| potential - 300.0));
        assert_eq!(lanes.effort().events as f64, gains[gains.len() - 50..].iter().sum::<f64>());
    }
    assert_mean(gains.iter().copied(), 80.0);
    assert_mean(gains.chunks(2).map(|pair| (pair[0] - pair[1]).powi(2) / 2.0), 80.0);
}

#[test]
fn a_long_stretch_stops_at_the_limit_of_steps() {
    let simulation = ring(2, |_| 0.5);
    let mut lanes = Lanes::new(&simulation, Seed::new(3, 0).stream(0), LANES);
    lanes.limit_steps(100_000);
    let mut tallies = vec![Tally::new(simulation.layout()); LANES];
    assert_eq!(lanes.advance(1e15, &mut tallies, &Interrupt::new()), Err(Halt::Budget));
    assert!(lanes.effort().steps < 110_000);
}
