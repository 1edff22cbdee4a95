//! `solve --sensitivities`, against derivatives worked out by hand.

use crate::support::scenario;
use spikewalk::{Control, Settings};

/// For each parameter, the derivatives of the rows: q, potential and firing rate of each neuron, then outputs.
#[track_caller]
fn assert_derivatives(text: &str, expected: &[&[f64]]) {
    let found =
        spikewalk::sensitivities(&scenario(text), &[], &Settings::default(), Control::default()).unwrap();
    assert_eq!(found.derivatives.len(), expected.len());
    for ((name, found), expected) in found.derivatives.iter().zip(expected) {
        let near =
            |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * b.abs() + 1e-9 || (a.is_nan() && b.is_nan());
        assert!(found.len() == expected.len() && found.iter().zip(*expected).all(near), "{name}: {found:?}");
    }
}

#[test]
fn they_stay_exact_near_saturation_and_at_the_end_of_a_range() {
    let text = "model = 'gelenbe'
        parameters = { drive = 0.99999, block = 0, speed = 1 }
        neurons = [{ name = 'a', rate = 'speed', excitation = 'drive', inhibition = 'block' }]
        outputs = [{ name = 'y', value = 'drive * q(a)' }]";
    let q = 0.99999;
    let slower = |firing| [-q, -q * 1e10, firing, -q * q];
    assert_derivatives(text, &[&[1.0, 1e10, 1.0, 2.0 * q], &slower(-q), &slower(0.0)]);
}

#[test]
fn a_probability_of_one_has_its_derivative_from_below() {
    let text = "model = 'gelenbe'
        parameters = { p = 1 }
        neurons = [{ name = 'a', rate = 1, excitation = 3 }, { name = 'b', rate = 2, polarity = 'negative' }]
        synapses = [{ from = 'a', to = 'b', inhibit = 'p' }]";
    assert_derivatives(text, &[&[0.0, f64::NAN, 0.0, 0.5, -2.0, 1.0]]);
}

#[test]
fn other_theories_have_them_too_but_a_kink_or_a_count_has_none() {
    let text = "model = 'gelenbe'
        parameters = { drive = 1, room = 1, bend = 1 }
        neurons = [{ name = 'a', rate = 'max(1, bend)', excitation = 'drive', capacity = 'room' }]";
    assert_derivatives(text, &[&[0.25; 3], &[f64::NAN; 3], &[f64::NAN; 3]]);
}

#[test]
fn a_long_chain_of_parameters_follows_the_chain_rule() {
    const LENGTH: i32 = 30_000;
    let chain: String = (1..LENGTH).map(|at| format!("p{at} = 'p{} * 1.00001'\n", at - 1)).collect();
    let text = format!(
        "model = 'gelenbe'\nneurons = [{{ name = 'a', rate = 1, excitation = 'p{}' }}]\n[parameters]\np0 = 0.5\n{chain}",
        LENGTH - 1
    );
    let found = spikewalk::sensitivities(&scenario(&text), &[], &Settings::default(), Control::default());
    for ((name, slopes), later) in found.unwrap().derivatives.iter().zip((0..LENGTH).rev()) {
        assert!((slopes[0] / 1.00001f64.powi(later) - 1.0).abs() < 1e-9, "{name}: {slopes:?}");
    }
}

#[test]
fn a_parameter_acts_through_all_that_use_it() {
    let text = "model = 'gelenbe'
        parameters = { x = 0.5, stay = 'x^2', leave = '1 - stay', unused = 3, y = 2, r = 'y', s = '2 * y' }
        neurons = [{ name = 'a', rate = 'r', excitation = 0.3 }, { name = 'b', rate = 's' }]
        synapses = [{ from = 'a', to = 'a', excite = 'stay' }, { from = 'a', to = 'b', excite = 'leave' }]";
    // q(a) = 0.3 / (r·(1 − stay)) = 0.2, and q(b) = r·q(a)·leave / s = 0.075.
    let rows = |a: f64, fired_a, b: f64, fired_b| [a, a / 0.64, fired_a, b, b / 0.925f64.powi(2), fired_b];
    let by_stay = rows(0.2 / 0.75, 0.4 / 0.75, 0.0, 0.0);
    let (by_r, by_s) = (rows(-0.1, 0.0, 0.0, 0.0), rows(0.0, 0.0, -0.075 / 4.0, 0.0));
    let (by_leave, by_y) = (rows(0.0, 0.0, 0.1, 0.4), rows(-0.1, 0.0, -0.075 / 2.0, 0.0));
    assert_derivatives(text, &[&by_stay, &by_stay, &by_leave, &[0.0; 6], &by_y, &by_r, &by_s]);
}
