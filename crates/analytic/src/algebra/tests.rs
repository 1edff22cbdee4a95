//! Exact answers against known factors, closed forms, the paper's theorems and the numerical flow.

use super::{Budget, Polynomial, Real, Refusal, Stability, SteadyRatios, SymbolicPolynomial, simplest};
use crate::eisman::{Equations, Fate};
use crate::structure::{Feedback, Graph};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_model::eisman::{Input, Network, Parts, Sketch, Source};
use spikewalk_model::formula::{Formula, Symbol};

fn last(net: &Network) -> Result<SteadyRatios, Refusal> {
    SteadyRatios::at_inputs(net, net.names().len() as u32 - 1)
}

fn describe(ratios: &SteadyRatios) -> String {
    let roots = ratios.roots.iter().map(|root| format!("; {:.6} {:?}", root.ratio, root.stability));
    ratios.polynomial.iter().map(Polynomial::to_string).chain(roots).collect()
}

fn square_roots(ratio: f64, times: usize) -> Network {
    let mut net = Sketch::default();
    (0..times).fold(net.input(Input::Ratio(ratio)), |source, _| {
        let own = net.upcoming();
        net.neuron(1, &[(source, 1), (own, 1), (own, -1)])
    });
    net.finish().unwrap()
}

fn random_net(random: &mut ChaCha8Rng, neurons: u32) -> Network {
    let mut net = Sketch::default();
    let inputs = [2.0, 1.0 / 3.0].map(|ratio| net.input(Input::Ratio(ratio)));
    for _ in 0..neurons {
        let mut axons = vec![(inputs[random.random_range(0..2)], [-1, 1, 2][random.random_range(0..3)])];
        for _ in 0..random.random_range(1..=2) {
            axons.push((Source::Neuron(random.random_range(0..neurons)), [-1, 1][random.random_range(0..2)]));
        }
        net.neuron(random.random_range(0..=1), &axons);
    }
    net.finish().unwrap()
}

#[test]
fn a_product_falls_into_the_factors_that_made_it() {
    // The first two split modulo every prime, so only the search over products can keep them whole.
    let irreducible = [
        Polynomial::whole([1, 0, -10, 0, 1]),
        Polynomial::whole([576, 0, -960, 0, 352, 0, -40, 0, 1]),
        Polynomial::whole([-2, -2, 0, -2, 0, 1]),
        Polynomial::whole([-355, 113]),
        Polynomial::whole([0, 1]),
        Polynomial::whole([6, 1 << 62, -2, 1_000_003i64]),
    ];
    for chosen in 1..64usize {
        let factors = irreducible.iter().enumerate().filter(|(index, _)| chosen >> index & 1 == 1);
        let wanted: Vec<_> = factors.map(|(_, factor)| factor.monic()).collect();
        let product = wanted.iter().fold(-&wanted[0], |product, factor| &product * factor);
        let found = product.factors(&Budget::default()).unwrap();
        assert!(
            found.len() == wanted.len() && wanted.iter().all(|factor| found.contains(factor)),
            "{product}"
        );
    }
}

#[test]
fn roots_that_nearly_coincide_are_told_apart() {
    // Mignotte's x^9 − 2(100x − 1)² has two roots within 10^−10 of 1/100.
    let (close, budget) = (Polynomial::whole([-2, 400, -20_000, 0, 0, 0, 0, 0, 0, 1]), Budget::default());
    let roots = Real::roots(&close, &budget).unwrap();
    let mut roots: Vec<_> = roots.into_iter().map(|mut root| root.to_f64(&budget).unwrap()).collect();
    roots.sort_by(f64::total_cmp);
    assert_eq!(roots.len(), 3);
    assert!(((roots[1] - roots[0]) / (2f64.sqrt() * 1e-11) - 1.0).abs() < 1e-6, "{roots:?}");
}

#[test]
fn a_float_is_read_as_the_fraction_that_was_meant() {
    let meant = [0.0, 0.1, 2.0 / 3.0, 0.6667, 355.0 / 113.0, 1e20, 1e-7].map(|x| simplest(x).to_string());
    assert_eq!(meant, ["0", "1/10", "2/3", "6667/10000", "355/113", "100000000000000000000", "1/10000000"]);
}

#[test]
fn square_roots_have_their_minimal_polynomials() {
    let described = |ratio, times| describe(&last(&square_roots(ratio, times)).unwrap());
    assert_eq!(described(2.0, 1), "x^2 - 2; 1.414214 Some(Stable)");
    assert_eq!(described(2.25, 1), "x - 3/2; 1.500000 Some(Stable)");
    assert_eq!(described(4.0, 4), "x^8 - 2; 1.090508 Some(Stable)");
    let structural = SteadyRatios::structural(&square_roots(2.0, 1), 0).unwrap();
    assert_eq!(describe(&structural), "x; 0.000000 Some(Marginal)");
    assert!(last(&square_roots(2.0, 7)).is_err());
}

#[test]
fn a_majority_vote_is_bistable_and_a_relay_keeps_anything() {
    let looped = |threshold, reads| {
        let mut net = Sketch::default();
        net.neuron(threshold, &vec![(Source::Neuron(0), 1); reads]);
        last(&net.finish().unwrap()).unwrap()
    };
    let (vote, relay) = (looped(2, 3), looped(1, 1));
    assert_eq!(describe(&vote), "x^2 - x; 0.000000 Some(Stable); 1.000000 Some(Unstable)");
    assert_eq!((vote.saturated, vote.continuum), (Some(Stability::Stable), false));
    assert_eq!((relay.polynomial, relay.saturated, relay.continuum), (None, None, true));
}

#[test]
fn rank_bounds_the_degree_and_the_flow_ends_on_a_stable_root() {
    let (mut random, mut seen) = (ChaCha8Rng::seed_from_u64(3), [0; 4]);
    for trial in 0..600 {
        let net = random_net(&mut random, 1 + trial % 5);
        let ratios = last(&net).unwrap();
        let degree = ratios.polynomial.as_ref().map_or(0, Polynomial::degree);
        let Feedback { rank, ranks, .. } = Feedback::of(&Graph::of_units(&net).sections());
        if rank.high <= 1 {
            assert!(
                degree == 1 || degree == 0 && (ratios.saturated.is_some() || ratios.continuum),
                "{net:?}"
            );
            seen[0] += degree;
        } else if rank.high == 2 && ranks.iter().filter(|rank| rank.high == 2).count() == 1 {
            assert!(degree <= 2, "{net:?}");
            seen[1] += degree / 2;
        }
        seen[2] += usize::from(degree > 2);
        let Fate::Settles(end) = Equations::new(&net).unwrap().fate(&|| false).unwrap() else { continue };
        if end.growth() < -1e-6 {
            let frequency = end.frequency(net.names().len() - 1);
            let roots = ratios.roots.iter().map(|root| (root.ratio / (1.0 + root.ratio), root.stability));
            let is_end = |(root, stability): (f64, _)| {
                (root - frequency).abs() < 1e-8 && stability == Some(Stability::Stable)
            };
            assert!(roots.chain([(1.0, ratios.saturated)]).any(is_end), "{ratios:?} of {net:?}");
            seen[3] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 20), "{seen:?}");
}

/// The symbolic polynomial of the last neuron, with the inputs renamed a, b, ….
fn symbolic(net: &Network) -> Option<String> {
    let text = SymbolicPolynomial::of(net, net.names().len() as u32 - 1).unwrap()?.to_string();
    let names = net.parts().input_names.iter().zip('a'..);
    Some(
        names.fold(text, |text, (name, letter)| text.replace(&format!("ratio({name})"), &letter.to_string())),
    )
}

#[test]
fn the_symbolic_polynomial_has_a_factor_for_equilibria_that_exist_only_at_other_inputs() {
    assert_eq!(symbolic(&square_roots(4.0, 3)).unwrap(), "x^8 - a");
    // Pulses spread as in an epidemic: f = p·(1 − (1 − f)²). They can survive only if p > 1/2.
    let mut net = Sketch::default();
    let (input, own) = (net.input(Input::Ratio(0.1)), net.upcoming());
    net.neuron(3, &[(input, 2), (own, 1), (own, 1)]);
    let net = net.finish().unwrap();
    assert_eq!(describe(&last(&net).unwrap()), "x; 0.000000 Some(Stable)");
    assert_eq!(symbolic(&net).unwrap(), "x*(x - (a - 1))");
}

#[test]
fn the_symbolic_polynomial_of_a_random_net_vanishes_at_its_equilibria() {
    let (mut random, mut nonlinear) = (ChaCha8Rng::seed_from_u64(5), 0);
    for trial in 0..30 {
        let net = random_net(&mut random, 1 + trial % 3);
        let Some(text) = symbolic(&net) else { continue };
        let formula: Formula = text.parse().unwrap();
        let inputs = [0, 1].map(|_| f64::from(random.random_range(1..400)) / 37.0);
        let elsewhere =
            Network::new(Parts { inputs: inputs.map(Input::Ratio).into(), ..net.parts().clone() });
        for root in last(&elsewhere.unwrap()).unwrap().roots {
            let at = |x: f64| {
                formula.evaluate(&|symbol| match symbol {
                    Symbol::Name(name) if name == "x" => x,
                    other => inputs[usize::from(*other == Symbol::Name("b".into()))],
                })
            };
            let nearby = at(1.001 * root.ratio + 1e-3);
            assert!(at(root.ratio).abs() < 1e-8 * nearby.abs(), "{text} at {inputs:?} and {root:?}");
        }
        nonlinear += usize::from(text.starts_with("x^"));
    }
    assert!(nonlinear > 4, "{nonlinear}");
}

#[test]
fn large_nets_are_refused() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    assert_eq!(last(&random_net(&mut random, 500)), Err(Refusal::Unknowns));
    assert_eq!(last(&random_net(&mut random, 20_000)), Err(Refusal::Neurons));
}
