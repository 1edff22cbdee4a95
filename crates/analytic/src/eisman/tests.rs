//! The theory against closed forms and brute force.

use super::{Equations, Equilibrium, Fate, MemoryChain};
use rand::{RngExt, SeedableRng};
use spikewalk_model::eisman::{Input, Network, Sketch, Source};

fn fate(net: &Network) -> Fate {
    Equations::new(net).unwrap().fate(&|| false).unwrap()
}

fn settled(net: &Network) -> Equilibrium {
    match fate(net) {
        Fate::Settles(equilibrium) => equilibrium,
        other => panic!("{other:?}"),
    }
}

fn last_ratio(sketch: Sketch) -> f64 {
    let net = sketch.finish().unwrap();
    settled(&net).ratio(net.names().len() - 1).unwrap()
}

fn close(found: f64, wanted: f64, within: f64) {
    assert!((found / wanted - 1.0).abs() < within, "{found} is not {wanted}");
}

fn root(net: &mut Sketch, a: Source) -> Source {
    let own = net.upcoming();
    net.neuron(1, &[(a, 1), (own, 1), (own, -1)])
}

fn product(net: &mut Sketch, a: Source, b: Source) -> Source {
    let own = net.upcoming();
    net.neuron(2, &[(a, 1), (b, 1), (own, 1)])
}

fn sum(net: &mut Sketch, a: Source, b: Source) -> Source {
    let gates = net.block(&[(1, &[(a, 1), (b, 1)]), (2, &[(a, 1), (b, 1)])]);
    let own = net.upcoming();
    net.neuron(2, &[(gates[0], 2), (gates[1], -1), (own, 1)])
}

#[test]
fn arithmetic_is_accurate_over_eight_decades() {
    let ratios = [1e-4, 0.03, 1.0, 2.0, 700.0, 1e4];
    for (a, b) in ratios.into_iter().flat_map(|a| ratios.map(|b| (a, b))) {
        let mut net = Sketch::default();
        let (x, y) = (net.input(Input::Ratio(a)), net.input(Input::Ratio(b)));
        let (square, inverse) = (product(&mut net, x, x), net.neuron(0, &[(y, -1)]));
        let (total, both) = (sum(&mut net, square, inverse), product(&mut net, x, y));
        let all = product(&mut net, total, both);
        root(&mut net, all);
        close(last_ratio(net), ((a * a + 1.0 / b) * a * b).sqrt(), 1e-7);
    }
}

#[test]
fn the_quintic_net_finds_its_root() {
    let mut net = Sketch::default();
    let [one, two, three] = [1.0, 2.0, 3.0].map(|ratio| net.input(Input::Ratio(ratio)));
    let inverse = net.neuron(0, &[(Source::Neuron(9), -1)]);
    let quotient = product(&mut net, two, inverse);
    let inner = sum(&mut net, quotient, three);
    let inner = root(&mut net, inner);
    let outer = sum(&mut net, inner, one);
    root(&mut net, outer);
    let x = last_ratio(net);
    close(x.powi(5), 2.0 * x.powi(3) + 2.0 * x + 2.0, 1e-12);
}

#[test]
fn equation_one_matches_the_sum_over_all_pulses() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..200 {
        let mut net = Sketch::default();
        let shares: [f64; 6] = random.random();
        let inputs = shares.map(|share| net.input(Input::Frequency(share)));
        let rules: [_; 3] = std::array::from_fn(|_| {
            (random.random_range(-3..5), inputs.map(|input| (input, random.random_range(-4..6))))
        });
        net.block(&rules.each_ref().map(|(threshold, axons)| (*threshold, &axons[..])));
        let (net, laws, mut wanted) = (net.finish().unwrap(), shares.map(|f| [1.0 - f, f]), [0.0; 8]);
        for pulses in 0..64 {
            let fires = |(threshold, axons): &(i32, [(Source, i32); 6])| {
                (0..6).map(|i| axons[i].1 * (pulses >> i & 1)).sum::<i32>() >= *threshold
            };
            let pattern = rules.iter().rfold(0, |bits, rule| bits << 1 | usize::from(fires(rule)));
            wanted[pattern] += (0..6).map(|i| laws[i][pulses as usize >> i & 1]).product::<f64>();
        }
        let found = Equations::new(&net).unwrap().respond(0, |origin| match origin {
            super::Origin::Input(input) => &laws[input][..],
            super::Origin::Unit(_) => unreachable!(),
        });
        assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-14));
    }
}

#[test]
fn a_large_net_with_fan_in_100_reaches_its_binomial_equilibrium() {
    // Each neuron fires when at most 2 of its 100 sources do, so all share one frequency.
    let (mut net, mut random) = (Sketch::default(), rand_chacha::ChaCha8Rng::seed_from_u64(2));
    for _ in 0..300 {
        net.neuron(-2, &[(); 100].map(|()| (Source::Neuron(random.random_range(0..300)), -1)));
    }
    let equilibrium = settled(&net.finish().unwrap());
    let (f, g) = (equilibrium.frequency(7), 1.0 - equilibrium.frequency(7));
    close(f, g.powi(100) + 100.0 * f * g.powi(99) + 4950.0 * f * f * g.powi(98), 1e-11);
}

fn ring(length: u32, fan: usize) -> Network {
    let mut net = Sketch::default();
    for neuron in 0..length {
        net.neuron(-(fan as i32) / 2, &vec![(Source::Neuron((neuron + 1) % length), -1); fan]);
    }
    net.finish().unwrap()
}

#[test]
fn a_ring_of_three_inverters_oscillates_once_its_gain_passes_two() {
    // The gain of a majority of 5 is 15/8, and the eigenvalues are gain·(1 ± i√3)/2 − 1.
    close(settled(&ring(3, 5)).growth(), -1.0 / 16.0, 1e-3);
    assert_eq!(fate(&ring(3, 7)), Fate::Oscillates(vec![0, 1, 2]));
}

#[test]
fn a_flip_flop_started_on_its_edge_has_no_prediction() {
    let Fate::Undecided(ends) = fate(&ring(2, 3)) else { panic!() };
    assert_eq!(ends.len(), 2);
    assert!(ends.iter().all(|end| end.frequency(0) + end.frequency(1) == 1.0 && end.frozen().count() == 2));
}

#[test]
fn the_start_chooses_among_equilibria() {
    for (initial, end) in [(0.4999, 0.0), (0.5001, 1.0)] {
        let mut net = Sketch::default();
        net.neuron(2, &[(Source::Neuron(0), 1); 3]);
        net.parts.neurons[0].initial = initial;
        let net = net.finish().unwrap();
        let (reached, equations) = (settled(&net), Equations::new(&net).unwrap());
        assert_eq!(reached.frequency(0), end);
        assert_eq!(reached.ratio(0), (end == 0.0).then_some(0.0));
        let rivals = equations.rivals(&reached, &|| false).unwrap();
        assert_eq!(rivals.iter().map(|rival| rival.frequency(0)).collect::<Vec<_>>(), [1.0 - end]);
    }
}

#[test]
fn a_neuron_that_only_copies_itself_is_neutral() {
    let mut net = Sketch::default();
    net.neuron(1, &[(Source::Neuron(0), 1)]);
    assert_eq!(fate(&net.finish().unwrap()), Fate::Neutral(vec![0]));
}

#[test]
fn roots_of_zero_freeze_and_roots_of_little_do_not() {
    for ratio in [0.0, 1e-12] {
        let mut net = Sketch::default();
        let x = net.input(Input::Ratio(ratio));
        let once = root(&mut net, x);
        root(&mut net, once);
        let found = last_ratio(net);
        assert!((found - ratio.powf(0.25)).abs() <= 1e-8 * found, "{found}");
    }
}

#[test]
fn the_exact_chain_gives_the_birth_and_death_law_of_the_square_root() {
    for (ratio, memory, wanted) in
        [(2.0, 1, 2.0), (2.0, 2, 22.0 / 13.0), (9.0, 8, 3.845243), (100.0, 4096, 10.06121)]
    {
        let mut net = Sketch::default();
        let x = net.input(Input::Ratio(ratio));
        root(&mut net, x);
        let net = net.finish().unwrap();
        let f = MemoryChain::new(&Equations::new(&net).unwrap(), memory).unwrap().stationary().unwrap()[0];
        close(f / (1.0 - f), wanted, 1e-6);
    }
}

#[test]
fn a_relay_forgets_its_start_in_one_memory() {
    let mut net = Sketch::default();
    let x = net.input(Input::Frequency(0.9));
    net.block(&[(1, &[(x, 1)]), (0, &[(x, -1)])]);
    net.parts.neurons[0].initial = 0.2;
    let net = net.finish().unwrap();
    let equations = Equations::new(&net).unwrap();
    let levels = MemoryChain::new(&equations, 5).unwrap().transient(&[0.0, 5.0]).unwrap();
    close(levels[0][0].frequency(), 0.2, 1e-10);
    close(levels[1][0].frequency(), 0.9 - 0.7 / std::f64::consts::E, 1e-10);
    assert!(MemoryChain::new(&equations, 1000).is_err());
}

#[test]
fn a_tiny_root_is_right_to_its_stated_error() {
    for exponent in (2..=60).step_by(2) {
        let mut net = Sketch::default();
        let x = net.input(Input::Ratio(10f64.powi(-exponent)));
        root(&mut net, x);
        let level = settled(&net.finish().unwrap()).levels()[0];
        let (found, wanted) = (level.ratio().unwrap(), 10f64.powi(-exponent / 2));
        assert!((found - wanted).abs() <= level.ratio_error() * found, "{exponent}: {level:?}");
        assert!(exponent > 14 || level.ratio_error() < crate::ACCURACY, "{exponent}: {level:?}");
    }
}

#[test]
fn tiny_and_huge_products_keep_their_digits() {
    for ratio in [1e-120, 1e-40, 1e-9, 1e9, 1e40] {
        let mut net = Sketch::default();
        let x = net.input(Input::Ratio(ratio));
        let y = net.input(Input::Ratio(3.0));
        let once = product(&mut net, x, y);
        product(&mut net, once, x);
        let level = settled(&net.finish().unwrap()).levels()[1];
        close(level.ratio().unwrap(), 3.0 * ratio * ratio, 1e-12);
        assert!(level.ratio_error() < 1e-12, "{level:?}");
    }
}

fn all_to_all(size: u32, threshold: i32, weight: i32) -> Network {
    let mut net = Sketch::default();
    for neuron in 0..size {
        let others = (0..size).filter(|&other| other != neuron).map(|other| (Source::Neuron(other), weight));
        net.neuron(threshold, &others.collect::<Vec<_>>());
    }
    net.finish().unwrap()
}

#[test]
fn alike_neurons_are_followed_as_one_and_still_judged_apart() {
    // Each fires when at most one other does. A disturbance that sums to 0 feels the slope of a single axon.
    let equilibrium = settled(&all_to_all(300, -1, -1));
    let (f, g) = (equilibrium.frequency(7), 1.0 - equilibrium.frequency(7));
    close(f, g.powi(299) + 299.0 * f * g.powi(298), 1e-11);
    close(equilibrium.growth(), 298.0 * f * g.powi(297) - 1.0, 1e-3);

    let Fate::Undecided(ends) = fate(&all_to_all(300, 150, 1)) else { panic!("a majority vote is on edge") };
    assert_eq!(ends[0].frequency(0) + ends[1].frequency(0), 1.0);
}

#[test]
fn a_transient_keeps_the_digits_of_a_level_near_0_or_1() {
    let mut net = Sketch::default();
    let (never, always) = (net.input(Input::Frequency(0.0)), net.input(Input::Frequency(1.0)));
    net.neuron(1, &[(never, 1)]);
    net.neuron(1, &[(always, 1)]);
    let net = net.finish().unwrap();
    let levels = MemoryChain::new(&Equations::new(&net).unwrap(), 2).unwrap().transient(&[400.0]).unwrap();
    close(levels[0][0].frequency(), 0.5 * (-200f64).exp(), 1e-9);
    close(levels[0][1].ratio().unwrap(), 2.0 * 200f64.exp(), 1e-9);
}

#[test]
fn a_large_block_in_a_loop_is_solved() {
    // Every member fires on a pulse of x that the reader does not block, and the reader follows them: f = x·(1 − f).
    let mut net = Sketch::default();
    let x = net.input(Input::Frequency(0.9));
    let axons = [(x, 1), (Source::Neuron(12), -1)];
    let members = net.block(&[(1, &axons[..]); 12]);
    net.neuron(12, &members.iter().map(|&member| (member, 1)).collect::<Vec<_>>());
    let equilibrium = settled(&net.finish().unwrap());
    close(equilibrium.frequency(12), 0.9 / 1.9, 1e-13);
}
