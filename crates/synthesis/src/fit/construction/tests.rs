//! Each lemma and theorem: its net is written out, solved by the general solver, and its layers counted.

use super::builder::{Factor, Outputs, Series, Term};
use crate::fit::{
    Options, Variable, document,
    tests::{Net, box_of, fitted, unit_box},
};
use proptest::{collection::vec, prelude::*};

fn term(coefficient: f64, rising: bool, factors: &[(usize, f64)]) -> Term {
    Term {
        coefficient,
        rising,
        factors: factors.iter().map(|&(variable, a)| Factor { variable, a }).collect(),
    }
}

/// The net with the paper's own load and scale.
fn as_printed(constant: f64, terms: Vec<Term>, outputs: Outputs) -> Net {
    let design = Series { constant, terms }.build(outputs, 1.0, 1.0);
    Net::new(&document::of_design(&design, &unit_box(3), 17))
}

/// Inside the box, because at its edges the paper's nets have a q of 1.
const INSIDE: [[f64; 3]; 3] = [[0.05, 0.9, 0.3], [0.5, 0.2, 0.7], [0.95, 0.6, 0.1]];

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-10, "{found} is not {expected}");
}

#[test]
fn lemma_2_a_chain_of_v_neurons_ends_with_the_v_th_power() {
    for (v, point) in [1, 2, 5].into_iter().zip(INSIDE) {
        let net = as_printed(0.0, vec![term(1.0, false, &vec![(0, 1.0); v])], Outputs::Clamped);
        assert_close(net.q(&format!("h1_{v}"), &point), (1.0 + point[0]).powi(-(v as i32)));
        assert_eq!(net.hidden_layers(), v);
    }
}

#[test]
fn lemma_4_a_rising_start_multiplies_the_power_by_x() {
    for (v, point) in [1, 2, 5].into_iter().zip(INSIDE) {
        let net = as_printed(0.0, vec![term(1.0, true, &vec![(0, 1.0); v])], Outputs::Clamped);
        assert_close(net.q(&format!("h1_{v}"), &point), point[0] / (1.0 + point[0]).powi(v as i32));
        assert_eq!(net.hidden_layers(), v);
    }
}

#[test]
fn lemmas_3_and_5_one_output_has_a_positive_polynomial_as_its_potential() {
    for rising in [false, true] {
        let terms = vec![term(3.0, false, &[(0, 1.0)]), term(0.5, rising, &[(0, 1.0); 3])];
        let net = as_printed(0.25, terms, Outputs::Bipolar);
        for point @ [x, ..] in INSIDE {
            let sum = 0.25 + 3.0 / (1.0 + x) + 0.5 * if rising { x } else { 1.0 } / (1.0 + x).powi(3);
            assert_close(net.q("out_plus", &point), sum / (1.0 + sum));
        }
        assert_eq!(net.hidden_layers(), 3);
    }
}

#[test]
fn remark_1_a_potential_is_scaled_and_raised_without_another_neuron() {
    let (b, c) = (2.5, 0.75);
    let series = Series { constant: c / b, terms: vec![term(1.0, false, &[(0, 1.0)])] };
    let net = Net::new(&document::of_design(&series.build(Outputs::Bipolar, 1.0, 1.0 / b), &unit_box(1), 17));
    let q = net.q("out_plus", &[0.6]);
    assert_close(q / (1.0 - q), b / 1.6 + c);
    assert_eq!(net.hidden_layers(), 1);
}

#[test]
fn lemma_8_a_chain_multiplies_powers_of_several_variables() {
    let factors = [(0, 1.0), (1, 1.0), (1, 1.0), (1, 1.0), (2, 1.0), (2, 1.0)];
    let net = as_printed(0.0, vec![term(1.0, false, &factors)], Outputs::Clamped);
    for point @ [x, y, z] in INSIDE {
        assert_close(net.q("h1_6", &point), 1.0 / ((1.0 + x) * (1.0 + y).powi(3) * (1.0 + z).powi(2)));
    }
    assert_eq!(net.hidden_layers(), 6);
}

/// Fits by a theorem, and checks the net against `truth` and its outputs' polarities.
fn check(
    number: u8,
    formula: &str,
    domain: Vec<Variable>,
    truth: fn(&[f64]) -> f64,
    outputs: &[f64],
) -> (usize, usize) {
    let options =
        Options { domain, theorem: number.try_into().ok(), tolerance: Some(1e-3), ..Options::default() };
    let (fit, net) = fitted(formula, &options);
    let (error, q) = net.worst(&options.domain, truth);
    assert!(error <= 1e-3 && error <= 1.02 * fit.summary.error && q <= 0.9, "Theorem {number}: {error}, {q}");
    assert_eq!(net.output_signs(), outputs);
    assert_eq!(net.hidden_layers(), fit.summary.hidden_layers);
    (net.hidden_layers(), fit.summary.degree.unwrap())
}

#[test]
fn lemma_1_and_theorems_3_5_and_6_need_as_many_layers_as_the_degree() {
    for (number, outputs) in [(3, &[1.0, -1.0][..]), (5, &[1.0, 1.0]), (6, &[1.0])] {
        let (layers, degree) =
            check(number, "sin(x) - 2", box_of(&["x=-1:3"]), |v| v[0].sin() - 2.0, outputs);
        assert!(degree > 3 && layers == degree);
    }
}

#[test]
fn lemmas_6_and_7_and_theorems_4_and_7_need_one_hidden_layer() {
    for (number, outputs) in [(4, &[1.0, -1.0][..]), (7, &[1.0])] {
        assert_eq!(check(number, "(1 + x)^-6", unit_box(1), |v| (1.0 + v[0]).powi(-6), outputs).0, 1);
        assert_eq!(check(number, "sin(x) - 2", box_of(&["x=-1:3"]), |v| v[0].sin() - 2.0, outputs).0, 1);
    }
}

#[test]
fn theorems_8_and_10_need_as_many_layers_as_the_degree() {
    for (number, outputs) in [(8, &[1.0, -1.0][..]), (10, &[1.0])] {
        let (layers, degree) = check(number, "x*y - x", unit_box(2), |v| v[0] * v[1] - v[0], outputs);
        assert!(degree > 2 && layers == degree);
    }
}

#[test]
fn lemma_9_and_theorems_9_and_11_need_one_hidden_layer_per_variable() {
    for (number, outputs) in [(9, &[1.0, -1.0][..]), (11, &[1.0])] {
        assert_eq!(check(number, "cos(x + y)", unit_box(2), |v| (v[0] + v[1]).cos(), outputs).0, 2);
    }
    assert_eq!(check(11, "exp(-x - y - z)", unit_box(3), |v| (-v[0] - v[1] - v[2]).exp(), &[1.0]).0, 3);
}

#[test]
fn the_degree_stops_rising_when_floating_point_gives_out() {
    let options = Options {
        domain: unit_box(1),
        theorem: 3.try_into().ok(),
        tolerance: Some(1e-9),
        ..Options::default()
    };
    let (fit, net) = fitted("abs(x - 0.5)", &options);
    let (error, _) = net.worst(&options.domain, |v| (v[0] - 0.5).abs());
    assert!(
        (8..20).contains(&fit.summary.degree.unwrap()) && error < 0.025 && error < 1.2 * fit.summary.error
    );
    assert!(fit.summary.shortfall.unwrap().contains("floating point"));
}

#[test]
fn a_function_that_is_in_the_basis_gets_no_terms_of_rounding_noise() {
    for (number, formula, variables, tolerance, neurons) in [
        (3, "1/(1+x)^3", 1, None, 6),
        (6, "2 + 1/(1+x)^3", 1, None, 5),
        (3, "(1+x)^-8 - (1+x)^-2", 1, Some(1e-10), 13),
        (3, "1e-9/(1+x) + 1/(1+x)^3", 1, None, 6),
        (8, "1/(1+x)^2/(1+y)", 2, None, 7),
        (10, "1/(1+x)/(1+y)/(1+z)/(1+u)", 4, None, 9),
    ] {
        let domain = unit_box(variables);
        let (fit, net) = fitted(
            formula,
            &Options { domain, theorem: number.try_into().ok(), tolerance, ..Options::default() },
        );
        assert!(fit.summary.shortfall.is_none(), "{formula}");
        assert!(fit.summary.neurons == neurons, "{formula}: {:?}", fit.summary);
        let network = net.network();
        let rates = network.neurons().iter().flat_map(|n| [n.rate, n.excitation, n.inhibition]);
        assert!(rates.into_iter().all(|rate| rate == 0.0 || rate > 1e-7), "{formula}");
    }
}

#[test]
fn a_chosen_degree_is_used_and_the_error_falls_with_it() {
    let error = |degree| {
        let options = Options {
            domain: unit_box(2),
            theorem: 8.try_into().ok(),
            degree: Some(degree),
            ..Options::default()
        };
        let (fit, net) = fitted("exp(x*y)", &options);
        assert_eq!((fit.summary.degree, net.hidden_layers()), (Some(degree), degree));
        net.worst(&options.domain, |v| (v[0] * v[1]).exp()).0
    };
    let [low, middle, high] = [2, 5, 9].map(error);
    assert!(low > 3.0 * middle && middle > 3.0 * high, "{low}, {middle}, {high}");
}

#[test]
fn theorems_9_and_11_fit_five_variables_that_do_not_separate() {
    for number in [9, 11] {
        let options = Options {
            domain: unit_box(5),
            theorem: number.try_into().ok(),
            tolerance: Some(0.01),
            ..Options::default()
        };
        let (fit, net) = fitted("1/(1 + x*y + z*u*v)", &options);
        let (error, q) = net.worst(&options.domain, |v| 1.0 / (1.0 + v[0] * v[1] + v[2] * v[3] * v[4]));
        assert!(
            error <= 1.001 * fit.summary.error && fit.summary.error <= 0.01 && q <= 0.9,
            "{error}, {:?}",
            fit.summary
        );
        assert!(net.hidden_layers() <= 5);
    }
}

#[test]
fn many_variables_get_only_the_terms_that_matter() {
    let domain = (0..16).map(|v| format!("x{v}=0:1").parse().unwrap()).collect();
    let formula = (0..8).map(|v| format!("x{v}*sin(x{})", v + 8)).collect::<Vec<_>>().join(" + ");
    let options =
        Options { domain, theorem: 9.try_into().ok(), tolerance: Some(0.005), ..Options::default() };
    let summary = fitted(&formula, &options).0.summary;
    assert!(summary.error <= 0.005 && summary.neurons < 1000, "{summary:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_series_is_the_result_of_each_wiring(
        constant in -2.0..2.0,
        terms in vec((-3.0..3.0, vec((0..3_usize, 0.1..10.0), 1..4)), 1..6),
        point in [0.0..1.0, 0.0..1.0, 0.0..1.0],
    ) {
        let product = |factors: &[(usize, f64)]| factors.iter().map(|&(v, a)| a / (a + point[v])).product::<f64>();
        let expected = constant + terms.iter().map(|(b, factors)| b * product(factors)).sum::<f64>();
        let longest = terms.iter().map(|(_, factors)| factors.len()).max();
        let series = Series { constant, terms: terms.iter().map(|(b, factors)| term(*b, false, factors)).collect() };
        for outputs in [Outputs::Bipolar, Outputs::Clamped, Outputs::ClampedPair] {
            let net = Net::new(&document::of_design(&super::scaled(series.clone(), outputs), &unit_box(3), 17));
            assert_close(net.solve(&point).result, expected);
            prop_assert_eq!(Some(net.hidden_layers()), longest);
        }
    }
}
